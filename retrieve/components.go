package retrieve

import (
	"slices"

	"github.com/codeindex-go/indexer/internal/search/query"
	"github.com/codeindex-go/indexer/internal/search/symbols"
	"github.com/codeindex-go/indexer/internal/search/terms"
	"github.com/codeindex-go/indexer/rerank"
)

// definedIn returns a file's symbols, after the component that the file itself is, if any.
func definedIn(file File) []Symbol {
	name := symbols.Component(pathOf(file))
	if name == "" || file.Len() == 0 {
		return file.Symbols()
	}
	whole := file.Span(0, file.Len())
	return append([]Symbol{{Name: name, Kind: "component", StartLine: whole.StartLine, EndLine: whole.EndLine}}, file.Symbols()...)
}

// isNamedBy reports whether a candidate is of a component that a query writes like code.
func isNamedBy(q *query.Query, c *rerank.Candidate) bool {
	name := symbols.Component(c.Path)
	return name != "" && slices.ContainsFunc(q.Names, func(n query.Name) bool { return terms.Whole(n.Bare) == terms.Whole(name) })
}

// creditComponents counts a component's file as the definition of its name.
func creditComponents(text string, found Retrieved) {
	var strongest float32
	for _, rarity := range found.Rarity {
		strongest = max(strongest, rarity)
	}
	for i := range found.Candidates {
		strongest = max(strongest, found.Candidates[i].Evidence.File.Defines)
	}
	for i, q := 0, query.Parse(text); i < len(found.Candidates); i++ {
		if c := &found.Candidates[i]; isNamedBy(q, c) {
			c.Evidence.Defines, c.Evidence.File.Defines = strongest, strongest
		}
	}
}

// raiseComponent puts a component first if the query is just its name, and reports whether it did.
// Its own text seldom has that name, so the files that use it would win.
func raiseComponent(text string, ranked []rerank.Candidate) bool {
	q := query.Parse(text)
	i := slices.IndexFunc(ranked, func(c rerank.Candidate) bool { return isNamedBy(q, &c) })
	if i < 0 || q.Kind != query.Identifier {
		return false
	}
	moveUp(ranked, i, 0, "component")
	return true
}
