package retrieve

import (
	"context"
	"fmt"
	"slices"

	"github.com/codeindex-go/indexer/internal/format/segment"
	"github.com/codeindex-go/indexer/internal/search/symbols"
	"github.com/codeindex-go/indexer/internal/search/terms"
	"github.com/codeindex-go/indexer/rerank"
)

// mostReferences bounds the fragments that are read to count a name's uses.
const mostReferences = 20_000

// References returns the fragments that use the name in Text. It matches by
// name alone, not by type or scope. Mode is ignored.
func (v Verbs) References(ctx context.Context, query Query) (Result, error) {
	return run(ctx, v, "references", query.WithDefaults(), references)
}

func references(ctx context.Context, corpus Corpus, query Query) (Result, bool, error) {
	name := symbols.ParseName(query.Text).Bare
	files, err := corpus.Holders(ctx, query, name, false)
	if err != nil {
		return Result{}, false, err
	}
	var mentions []rerank.Candidate
	total := 0
	for _, file := range files {
		holding, _ := file.Holding()
		if total += len(holding); len(mentions) < mostReferences {
			mentions = appendMentions(mentions, file, name)
		}
	}
	read := len(mentions)
	var found Retrieved
	if found.Candidates, found.Warnings, err = corpus.Load(ctx, mentions); err != nil {
		return Result{}, false, err
	}
	found.Candidates = slices.DeleteFunc(found.Candidates, func(c rerank.Candidate) bool { return !uses(c, name) })
	note := fmt.Sprintf("matched by the name %q alone: other things of that name, comments and strings are included", name)
	if found.Total = len(found.Candidates); found.Total == 0 {
		note, err = explainNone(ctx, corpus, query, fmt.Sprintf("nothing uses exactly the name %q; a search finds it in other forms", name))
	}
	if found.Warnings = append(found.Warnings, note); total > read {
		found.Warnings = append(found.Warnings, fmt.Sprintf(
			"the total is of the first %d of %d fragments that may hold the name; narrow the search by repository or path", read, total))
	}
	return Fragments(query, found), found.Total > 0, err
}

// appendMentions adds the fragments of a file that may hold a name. Evidence.Defines is how often each defines it.
func appendMentions(mentions []rerank.Candidate, file File, name string) []rerank.Candidate {
	holding, defining := file.Holding()
	definitions := map[int]float32{}
	if len(defining) > 0 {
		for _, symbol := range file.Symbols() {
			if segment.BareName(symbol.Name) == name {
				// The declaration may follow fragments that hold only its doc comment.
				at, _ := slices.BinarySearch(defining, fragmentAt(file, symbol.StartLine))
				definitions[defining[min(at, len(defining)-1)]]++
			}
		}
	}
	for _, i := range holding {
		c := file.Span(i, i+1)
		c.Score, c.Evidence.Defines = 1, definitions[i]
		mentions = append(mentions, c)
	}
	return mentions
}

// uses reports whether a loaded mention uses the name, other than by defining or documenting it.
func uses(c rerank.Candidate, name string) bool {
	if c.Evidence.Defines == 0 && segment.BareName(c.Symbol) != name {
		return terms.CountWord(c.Content, name) > 0
	}
	return terms.CountInCode(c.Content, name) > int(c.Evidence.Defines)
}
