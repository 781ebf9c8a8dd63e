package retrieve

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/codeindex-go/indexer/internal/search/query"
	"github.com/codeindex-go/indexer/rerank"
)

// Similar returns code like the fragment at Text, which is PATH:LINE. Mode is ignored.
func (v Verbs) Similar(ctx context.Context, query Query) (Result, error) {
	return run(ctx, v, "similar", query.withDefaults(), similar)
}

func similar(ctx context.Context, corpus Corpus, query Query) (Result, bool, error) {
	origin, err := fragmentAtPlace(ctx, corpus, query.Text)
	if err != nil {
		return Result{}, false, err
	}
	loaded, warnings, err := corpus.Load(ctx, []rerank.Candidate{origin})
	if len(loaded) == 0 {
		return Fragments(query, Retrieved{Warnings: warnings}), false, err
	}
	query.Text, query.Mode = loaded[0].Content, Hybrid
	found, err := acrossModels(ctx, corpus, query, func(source Source) (Retrieved, error) {
		found, err := source.Candidates(ctx, query)
		if err != nil {
			return found, err
		}
		others := alike(origin, found.Candidates)
		found.Candidates, warnings, err = source.Load(ctx, others[:min(len(others), 3*query.Limit)])
		found.Warnings = append(found.Warnings, warnings...)
		return found, err
	})
	return Fragments(query, found), len(found.Candidates) > 0, err
}

func fragmentAtPlace(ctx context.Context, corpus Corpus, place string) (rerank.Candidate, error) {
	path, line, err := query.Place(place)
	if err != nil {
		return rerank.Candidate{}, fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	at, err := corpus.Locate(ctx, path)
	if err != nil {
		return rerank.Candidate{}, err
	}
	if !at.Single {
		return rerank.Candidate{}, fmt.Errorf("%w: %s is a directory; name a file", ErrInvalid, path)
	}
	file := at.Files[0]
	i := fragmentAt(file, line)
	if i == file.Len() {
		return rerank.Candidate{}, fmt.Errorf("%w: %s has no code at or after line %d", ErrInvalid, pathOf(file), line)
	}
	return file.Span(i, i+1), nil
}

// vectorShare is the weight of the vectors, against shared terms, in how alike two fragments are.
const vectorShare = 0.6

// alike orders the candidates that a fragment's own text found, without that fragment.
func alike(origin rerank.Candidate, candidates []rerank.Candidate) []rerank.Candidate {
	var bestText float32 = 1e-6
	for _, c := range candidates {
		bestText = max(bestText, c.Evidence.BM25)
	}
	others := slices.DeleteFunc(candidates, func(c rerank.Candidate) bool {
		return c.Repo == origin.Repo && c.Path == origin.Path && c.Position == origin.Position
	})
	for i := range others {
		evidence := others[i].Evidence
		others[i].Score = float64(vectorShare*evidence.Similarity + (1-vectorShare)*evidence.BM25/bestText)
	}
	slices.SortFunc(others, func(a, b rerank.Candidate) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.Path, b.Path), a.Position-b.Position, cmp.Compare(a.Repo, b.Repo))
	})
	return others
}
