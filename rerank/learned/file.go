package learned

import (
	"cmp"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/codeindex-go/indexer/internal/search/filekind"
	"github.com/codeindex-go/indexer/internal/search/query"
	"github.com/codeindex-go/indexer/internal/search/terms"
	"github.com/codeindex-go/indexer/rerank"
)

// file holds the signals that a file's candidates share.
type file struct {
	*rerank.Candidate // any of them
	nameParts         []string
	kinds             filekind.Kind // none if the query asks for that kind of file
	values            values
	frames            []query.Frame
	candidates        []int32
	ranked            []int // the first lines of its results so far
}

// place returns how many of the file's results rank above a candidate. Call it
// in the order of rank. The parts of one function share a place.
func (f *file) place(c *rerank.Candidate) int {
	line := cmp.Or(c.Function, c.StartLine)
	if !slices.Contains(f.ranked, line) {
		f.ranked = append(f.ranked, line)
	}
	return slices.Index(f.ranked, line)
}

var kindSignals = [...]struct {
	kind   filekind.Kind
	signal int
}{
	{filekind.Test, testFile}, {filekind.Example, exampleFile}, {filekind.Document, documentFile},
	{filekind.Data, dataFile}, {filekind.Generated, generatedFile}, {filekind.Foreign, foreignFile},
}

// packageFiles stand for their directory.
var packageFiles = map[string]bool{"index": true, "mod": true, "init": true, "__init__": true, "lib": true, "main": true, "package": true}

func (r *reader) readFile(f *file) {
	row, evidence := &f.values, &f.Evidence
	row[fileSimilarity], row[bestSimilarity] = r.standout(evidence.File.Similarity), r.standout(evidence.Best.Similarity)
	row[fileSize] = (log(evidence.Fragments) - r.meanSize) / 3
	row[tinyFile], row[unusualSize] = flag(evidence.Fragments <= 2), row[fileSize]*row[fileSize]
	row[depth] = max(-1, min(1, (float32(strings.Count(f.Path, "/"))-r.meanDepth)/3))

	dir, name := path.Split(f.Path)
	extension := path.Ext(name)
	if stem := strings.TrimSuffix(name, extension); stem != "" {
		name = stem
	}
	if f.kinds = filekind.Of(f.Path); f.kinds&r.query.Wants != 0 {
		row[askedFor], f.kinds = 1, 0
	}
	row[headerFile] = flag(extension == ".h" || extension == ".hpp")
	row[migrationFile], row[fileOffers] = flag(strings.Contains(dir, "igrat")), log(len(f.candidates)-1)/2
	if packageFiles[name] {
		if row[entryFile] = 1; dir != "" {
			dir, name = path.Split(strings.TrimSuffix(dir, "/"))
		}
	}
	if r.stage == Read {
		row[nameSoft] = r.words.near(path.Base(dir) + " " + name)
	}
	if r.mode == rerank.Semantic {
		return
	}

	row[fileScore], row[fileWords] = ratio(evidence.File.BM25, r.topFile.BM25), evidence.File.Words
	row[bestScore], row[bestWords] = ratio(evidence.Best.BM25, r.top.BM25), evidence.Best.Words
	row[fileSymbols], row[bestSymbols] = evidence.File.Symbols, evidence.Best.Symbols
	row[fileLead], row[fileSymbolsLead] = row[fileScore]*row[fileScore]*row[fileScore], ratio(evidence.File.Symbols, r.topFile.Symbols)
	row[fileDefines], row[fileSpells] = r.definition(evidence.File.Defines, r.topFile.Defines), r.definition(evidence.File.Spells, r.topFile.Spells)

	row[fileTitle], row[fileCompounds] = ratio(evidence.File.Title, r.topFile.Title), ratio(evidence.File.Compounds, max(r.topFile.Compounds, r.topFile.BM25/4))

	f.nameParts = terms.Parts(name)
	match := r.words.match(name)
	row[nameWords], row[nameCovered], row[nameComplete], row[nameFirst] = match.share, match.covered, flag(match.covered > 0.99), match.early
	row[nameMatches], row[nameAndText] = flag(match.words != 0), match.covered*row[fileScore]
	row[nameAndSize], row[nameOfPackage] = match.covered*row[fileSize], match.covered*row[entryFile]
	if t := r.query.Find(terms.Whole(name)); t != nil {
		row[nameExact], row[fileInTitle] = min(1, t.Name+t.Guess/2), flag(t.InTitle)
	}
	row[directoryWords], row[directoryCovered] = r.words.match(dir).shareBeyond(match, &r.words), r.words.match(path.Base(dir)).covered
	r.readMentions(f)
}

// compareFiles adds the signals that depend on the other candidates.
func (r *reader) compareFiles(files []*file) {
	var topName, topSource float32
	namesakes := make(map[string]int, 2*len(files))
	languages := make(map[string]float32, 8)
	for _, f := range files {
		languages[f.Language] += 1 / float32(len(files))
		if topName = max(topName, f.values[nameWords]); f.kinds == 0 {
			topSource = max(topSource, f.Evidence.Best.BM25)
		}
		for _, part := range f.nameParts {
			namesakes[part]++
		}
	}
	// A test or a document is held back only as far as source code matches too.
	penalty := float32(1)
	if r.top.BM25 > 0 {
		penalty = min(1, topSource/fullPenaltyShare/r.top.BM25)
	}
	for _, f := range files {
		row := &f.values
		row[usualLanguage] = languages[f.Language]
		for _, s := range kindSignals {
			row[s.signal] = penalty * flag(f.kinds&s.kind != 0)
		}
		// A part that many file names share counts less: Handler in FooHandler and BarHandler.
		var covered, total float32
		for _, part := range f.nameParts {
			weight := 1 / float32(math.Sqrt(float64(namesakes[part])))
			covered, total = covered+weight*r.words.matchPart(part).covered, total+weight
		}
		row[nameLead], row[nameDistinctive], row[nameSurplus] = ratio(row[nameWords], topName), ratio(covered, total), min(total-covered, 2)/2
	}
}

// fullPenaltyShare is the share of the best score that source code needs for other files to be penalised in full.
const fullPenaltyShare = 0.5

func (r *reader) readMentions(f *file) {
	// A bare file name is weaker evidence than one with its directory.
	strength := func(stem string) float32 { return float32(min(query.SharedTail(stem, f.Path), 2)) / 2 }
	for _, stem := range r.query.Stems {
		f.values[mentioned] = max(f.values[mentioned], strength(stem))
	}
	for _, frame := range r.query.Frames {
		if s := strength(strings.TrimSuffix(frame.Path, path.Ext(frame.Path))); s == 1 || s > 0 && (!strings.Contains(frame.Path, "/") || !strings.Contains(f.Path, "/")) {
			f.frames = append(f.frames, frame)
			f.values[inTrace] = max(f.values[inTrace], 1/(1+float32(frame.Depth)/2))
		}
	}
}
