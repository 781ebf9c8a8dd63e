package read

import (
	"context"
	"errors"
	"fmt"

	"github.com/codeindex-go/indexer/embed"
	"github.com/codeindex-go/indexer/index/internal/read/scan"
	"github.com/codeindex-go/indexer/index/internal/store/snapshot"
	"github.com/codeindex-go/indexer/internal/search/query"
	"github.com/codeindex-go/indexer/internal/settings"
	"github.com/codeindex-go/indexer/retrieve"
)

// source is the [retrieve.Source] over views that share a model.
type source struct {
	*corpus
	members []*view
}

// leastDepth keeps a search for one result from finding a worse one than a search for ten.
const leastDepth = 10

func (s *source) Candidates(ctx context.Context, q retrieve.Query) (found retrieve.Retrieved, err error) {
	request := scan.Request{Query: query.Parse(q.Text), Mode: q.Mode, Limit: max(q.Limit, leastDepth), Store: s.VectorStore}
	if request.Filter, err = s.filterOf(q); err != nil {
		return found, err
	}
	if q.Mode != retrieve.Lexical && q.Mode != retrieve.Outline {
		request.Vector, found.Embed, err = s.embed(ctx, request.Query.Gist)
		switch {
		case err == nil:
			found.Model = s.members[0].Model.Name
		case q.Mode == retrieve.Semantic || ctx.Err() != nil:
			return found, fmt.Errorf("a semantic search needs vectors: %w", err)
		default:
			request.Mode = retrieve.Lexical
			if !errors.Is(err, settings.ErrNoModel) {
				found.Warnings = append(found.Warnings, fmt.Sprintf("only words and symbols were searched: %v", err))
			}
		}
	}
	snapshots := make([]snapshot.View, len(s.members))
	for i, v := range s.members {
		snapshots[i] = v.View
	}
	scanned, err := scan.Run(ctx, snapshots, request)
	if err != nil {
		return found, err
	}
	found.Candidates, found.Rarity, found.Mode = scanned.Candidates, scanned.Rarity, request.Mode
	if request.Vector != nil && scanned.MissingVectors > 0 {
		found.Warnings = append(found.Warnings, fmt.Sprintf(
			"%d of %d fragments have no vectors yet, and are found only by their words; the next sync adds them", scanned.MissingVectors, scanned.Rows))
	}
	return found, nil
}

func (s *source) embed(ctx context.Context, text string) (vector []float32, word func(string) []float32, err error) {
	vector, word, err = s.Models.EmbedQuery(ctx, s.members[0].Meta, text)
	if errors.Is(err, embed.ErrChanged) { // the endpoint has another model now
		for _, v := range s.members {
			v.repo.Refill()
		}
	}
	return vector, word, err
}
