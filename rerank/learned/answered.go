package learned

import (
	"math/bits"
	"path"
	"slices"
	"strings"

	"github.com/codeindex-go/indexer/internal/search/query"
	"github.com/codeindex-go/indexer/rerank"
)

// Below these shares of a query's words, in the best fragment and the best file, nothing is taken to answer it.
const (
	leastWords     = 0.25
	leastFileWords = 0.45
)

// Answered reports whether some candidate holds enough of the query to be a
// likely answer. Similarity has no say, since its scale depends on the model.
func Answered(q rerank.Query, candidates []rerank.Candidate) bool {
	if q.Mode == rerank.Semantic {
		return true
	}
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
