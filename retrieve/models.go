package retrieve

import (
	"cmp"
	"context"
	"slices"

	"github.com/codeindex-go/indexer/rerank"
)

// acrossModels runs find on each source of a corpus. Scores from different models do not compare, so those lists take turns.
func acrossModels(ctx context.Context, corpus Corpus, query Query, find func(Source) (Retrieved, error)) (Retrieved, error) {
	sources, err := corpus.Sources(ctx, query)
	if err != nil {
		return Retrieved{}, err
	}
	var merged Retrieved
	var lists [][]rerank.Candidate
	for _, source := range sources {
		found, err := find(source)
		if err != nil {
			return Retrieved{}, err
		}
		if len(sources) == 1 {
			merged = found
			break
		}
		lists, merged.Warnings = append(lists, found.Candidates), append(merged.Warnings, found.Warnings...)
	}
	if len(lists) > 1 {
		merged.Candidates = takeTurns(lists)
		merged.Warnings = append(merged.Warnings,
			"these repositories have different models, so their results are merged by rank; index them with one INDEXER_MODEL for scores that compare")
	}
	if len(merged.Candidates) == 0 {
		why, err := corpus.WhyNone(ctx, query)
		if why != "" {
			merged.Warnings = append(merged.Warnings, why)
		}
		return merged, err
	}
	return merged, nil
}

// takeTurns merges lists by rank. The list with the best score goes first.
func takeTurns(lists [][]rerank.Candidate) (merged []rerank.Candidate) {
	lists = slices.DeleteFunc(lists, func(list []rerank.Candidate) bool { return len(list) == 0 })
	slices.SortStableFunc(lists, func(a, b []rerank.Candidate) int { return cmp.Compare(b[0].Score, a[0].Score) })
	for _, list := range lists {
		for rank, c := range list {
			c.Score, c.Signals = 1/float64(rank+1), nil
			merged = append(merged, c)
		}
	}
	slices.SortStableFunc(merged, func(a, b rerank.Candidate) int { return cmp.Compare(b.Score, a.Score) })
	return merged
}

// Candidates is that of [Source]. One list cannot hold the evidence of several
// models, so where the repositories have different ones, it goes by words.
func (read Reader) Candidates(ctx context.Context, query Query) (found Retrieved, err error) {
	if err := query.Validate(); err != nil {
		return found, err
	}
	warnings, err := read(ctx, query, func(ctx context.Context, corpus Corpus) (bool, error) {
		query := query.withDefaults()
		var notes []string
		sources, err := corpus.Sources(ctx, query)
		if len(sources) > 1 {
			query.Mode, notes = Lexical, []string{"these repositories have different models, so only words and symbols were searched"}
			sources, err = corpus.Sources(ctx, query)
		}
		if err != nil || len(sources) == 0 {
			return false, err
		}
		found, err = sources[0].Candidates(ctx, query)
		found.Warnings = append(notes, found.Warnings...)
		return len(found.Candidates) > 0, err
	})
	found.Warnings = append(warnings, found.Warnings...)
	return found, err
}
