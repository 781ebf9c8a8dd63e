package retrieve

import (
	"cmp"
	"context"
	"slices"

	"github.com/codeindex-go/indexer/internal/search/filekind"
	"github.com/codeindex-go/indexer/internal/search/query"
	"github.com/codeindex-go/indexer/rerank"
)

// addFormats finds by its exact text the code that could print the query, if the ranking has met none.
func (r *Retrieved) addFormats(ctx context.Context, corpus Corpus, q Query) error {
	const mostFiles, mostLoaded = 200, 100
	message := query.Parse(q.Text).Message()
	if message == nil || len(r.Candidates) == 0 || message.PrintedBy(r.Candidates[0].Content) > 0 {
		return nil
	}
	runs := message.Runs()
	if len(runs) == 0 {
		return nil
	}
	holders, _, err := holdersOf(ctx, corpus, q, GrepQuery{Patterns: runs, Fixed: true}, mostFiles)
	if err != nil || len(holders) == 0 {
		return err
	}
	loaded, warnings, err := corpus.Load(ctx, firstOf(holders, mostLoaded))
	r.Warnings = append(r.Warnings, warnings...)
	for _, c := range loaded {
		if filekind.Of(c.Path) == 0 && message.PrintedBy(c.Content) > 0 {
			r.Candidates = slices.DeleteFunc(r.Candidates, func(other rerank.Candidate) bool { return spotOf(&other) == spotOf(&c) })
			r.Candidates = append(r.Candidates, c)
		}
	}
	if raiseFormats(q.Text, r.Candidates) {
		r.Guess, r.Warnings = false, slices.DeleteFunc(r.Warnings, func(warning string) bool { return warning == fewWords || warning == noLead })
	}
	return err
}

// raiseFormats puts first the source code that could print the query, and reports whether there is any.
func raiseFormats(text string, ranked []rerank.Candidate) bool {
	message := query.Parse(text).Message()
	if message == nil {
		return false
	}
	printed := map[spot]int{}
	for i := range ranked {
		if c := &ranked[i]; c.Behind == 0 && filekind.Of(c.Path) == 0 {
			if bytes := message.PrintedBy(c.Content); bytes > 0 {
				printed[spotOf(c)] = bytes
			}
		}
	}
	if len(printed) == 0 {
		return false
	}
	top := ranked[0].Score
	slices.SortStableFunc(ranked, func(a, b rerank.Candidate) int {
		return cmp.Compare(printed[spotOf(&b)], printed[spotOf(&a)])
	})
	for i := range len(printed) {
		raise(&ranked[i], top, "format string")
	}
	return true
}
