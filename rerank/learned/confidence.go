package learned

import (
	"math"
	"math/bits"
	"path"
	"slices"
	"strings"

	"github.com/codeindex-go/indexer/internal/search/query"
	"github.com/codeindex-go/indexer/rerank"
)

// Confidence is how likely the first results are to hold the answer.
type Confidence int

// The levels, rising.
const (
	NoWords  Confidence = iota // no file holds more than a trace of the query's words
	FewWords                   // none holds much of them
	NoLead                     // no result stands out
	Likely
)

// Shares of a query's words. Similarity has no say, since its scale depends on the model.
const (
	leastWords     = 0.25  // in the best fragment
	leastFileWords = 0.45  // in the best file
	traceOfWords   = 0.125 // likewise
)

// mostDoubt is by kind of query. Many results for one name are no reason for doubt.
var mostDoubt = [...]float64{query.Prose: 0.06, query.Identifier: 1, query.Report: 0.15}

// Judge returns the confidence in what [Model.Rerank] returned. It does not depend on how many results are wanted.
func Judge(q rerank.Query, ranked []rerank.Candidate) Confidence {
	if q.Mode == rerank.Semantic {
		return Likely
	}
	if behind := slices.IndexFunc(ranked, func(c rerank.Candidate) bool { return c.Behind > 0 }); behind >= 0 {
		ranked = ranked[:behind]
	}
	switch {
	case holdsWords(q, ranked):
		if q.Mode != rerank.Outline && doubt(ranked, q.Files) > mostDoubt[query.Parse(q.Text).Kind] {
			return NoLead
		}
		return Likely
	case slices.ContainsFunc(ranked, func(c rerank.Candidate) bool { return c.Evidence.File.Words >= traceOfWords }):
		return FewWords
	}
	return NoWords
}

// doubt is the probability that the model gives to the results after the tenth, times
// the share of the query's words that the first result lacks. Scores are log odds.
func doubt(ranked []rerank.Candidate, byFile bool) float64 {
	const shown = 10
	var all, late float64
	seen := map[fileKey]bool{}
	results := 0
	for i := range ranked {
		c := &ranked[i]
		if file := (fileKey{c.Repo, c.Path}); !byFile || !seen[file] {
			odds := math.Exp(c.Score - ranked[0].Score)
			if all, results, seen[file] = all+odds, results+1, true; results > shown {
				late += odds
			}
		}
	}
	first := &ranked[0].Evidence
	return late / all * float64(1-max(first.Words, first.Whole.Words))
}

// holdsWords reports whether some candidate holds enough of the query to be a likely answer.
func holdsWords(q rerank.Query, candidates []rerank.Candidate) bool {
	parsed := query.Parse(q.Text)
	if parsed.Kind == query.Report { // mostly words that no code has
		return slices.ContainsFunc(candidates, func(c rerank.Candidate) bool { return c.Evidence.File.BM25 > 0 })
	}
	var words vocabulary
	words.init(parsed, q)
	return slices.ContainsFunc(candidates, func(c rerank.Candidate) bool {
		inPath := words.match(strings.TrimSuffix(c.Path, path.Ext(c.Path))).share
		return c.Evidence.Best.Words+inPath >= leastWords && c.Evidence.File.Words+inPath >= leastFileWords || words.mostlyIn(c.Content)
	})
}

// mostlyIn reports whether text holds two thirds of the words. In a short query, one rare word that is missing outweighs the rest.
func (v *vocabulary) mostlyIn(text string) bool {
	var held wordSet
	for _, term := range v.terms(text) {
		if i, ok := v.find(term); ok {
			held |= 1 << i
		}
	}
	return held != 0 && 3*bits.OnesCount64(uint64(held)) >= 2*len(v.words)
}
