package learned

import (
	"math"
	"strings"

	"github.com/codeindex-go/indexer/internal/format/segment"
	"github.com/codeindex-go/indexer/internal/search/query"
	"github.com/codeindex-go/indexer/rerank"
)

// reader computes the signals of one query's candidates.
type reader struct {
	query      *query.Query
	mode       rerank.Mode
	stage      Stage
	candidates []rerank.Candidate
	files      []*file // by candidate
	words      vocabulary

	// What the evidence is measured against.
	top, topFile rerank.Match
	background   float32 // the similarity of an average file among the candidates
	topRarity    float32
	meanSize     float32
	meanDepth    float32
}

func newReader(q rerank.Query, candidates []rerank.Candidate, stage Stage) *reader {
	r := &reader{query: query.Parse(q.Text), mode: q.Mode, stage: stage, candidates: candidates, files: make([]*file, len(candidates))}
	r.words.init(r.query, q)
	r.topRarity, r.top.Similarity = 1, -1
	for _, rarity := range q.Rarity {
		r.topRarity = max(r.topRarity, rarity)
	}
	known := make(map[fileKey]*file, len(candidates)/2)
	var all []*file
	for i := range candidates {
		c := &candidates[i]
		key := fileKey{c.Repo, c.Path}
		if r.files[i] = known[key]; r.files[i] == nil {
			r.files[i] = &file{Candidate: c}
			known[key], all = r.files[i], append(all, r.files[i])
			r.top, r.topFile = r.top.Highest(c.Evidence.Best), r.topFile.Highest(c.Evidence.File)
			r.background += c.Evidence.File.Similarity
			r.meanSize += log(c.Evidence.Fragments)
			r.meanDepth += float32(strings.Count(c.Path, "/"))
		}
		r.top = r.top.Highest(c.Evidence.Match)
	}
	n := float32(max(1, len(all)))
	r.background, r.meanSize, r.meanDepth = r.background/n, r.meanSize/n, r.meanDepth/n
	for _, f := range all {
		r.readFile(f)
	}
	r.compareFiles(all)
	return r
}

func log(n int) float32 { return float32(math.Log1p(float64(n))) }

func ratio(value, top float32) float32 {
	if top <= 0 {
		return 0
	}
	return value / top
}

func flag(set bool) float32 {
	if set {
		return 1
	}
	return 0
}

// standout is how far a similarity rises from the background towards the best.
func (r *reader) standout(similarity float32) float32 {
	return max(-1, ratio(similarity-r.background, r.top.Similarity-r.background))
}

// definition scales a value by the best one, or by half the top rarity if the best is a common name.
func (r *reader) definition(value, top float32) float32 { return value / max(top, r.topRarity/2) }

func (r *reader) read(i int, row *values) {
	c := &r.candidates[i]
	*row = r.files[i].values
	row[similarity] = r.standout(c.Evidence.Similarity)
	switch c.Kind {
	case "class", "struct", "interface", "enum", "type", "module", "trait":
		row[typeKind] = 1
	case "function", "method":
		row[functionKind] = 1
	case "import":
		row[importKind] = 1
	case "comment":
		row[commentKind] = 1
	case "":
		row[noSymbol] = 1
	}
	row[lineCount] = min(log(c.EndLine-c.StartLine), 4) / 4
	if r.mode == rerank.Semantic {
		return
	}
	row[textScore], row[textWords] = ratio(c.Evidence.BM25, r.top.BM25), c.Evidence.Words
	row[symbolWords], row[noWords] = c.Evidence.Symbols, flag(c.Evidence.Words == 0)
	row[defines], row[spells] = r.definition(c.Evidence.Defines, r.top.Defines), r.definition(c.Evidence.Spells, r.top.Spells)
	r.readSymbol(c, row)
	for _, frame := range r.files[i].frames {
		if c.StartLine <= frame.Line && frame.Line <= c.EndLine {
			row[atTraceLine] = 1
		}
	}
	if r.stage == Read && r.mode != rerank.Outline {
		r.readText(c, row)
	}
}

func (r *reader) readSymbol(c *rerank.Candidate, row *values) {
	if c.Symbol == "" {
		return
	}
	bare := segment.BareName(c.Symbol)
	if r.stage == Read {
		match := r.words.match(bare)
		row[symbolCovered], row[symbolSoft] = match.covered, r.words.near(c.Symbol)
	}
	if c.Evidence.Defines == 0 {
		return
	}
	for _, name := range r.query.Names {
		if name.Bare != bare {
			continue
		}
		row[exactSymbol], row[definesType] = row[defines], row[defines]*row[typeKind]
		if name.Qualifier != "" && containsFold(c.Symbol[:len(c.Symbol)-len(bare)]+" "+c.Path, name.Qualifier) {
			row[qualified] = 1
		}
	}
}

func containsFold(text, part string) bool {
	return strings.Contains(strings.ToLower(text), strings.ToLower(part))
}
