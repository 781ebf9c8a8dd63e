package quality

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/codeindex-go/indexer/index"
	"github.com/codeindex-go/indexer/rerank"
	"github.com/codeindex-go/indexer/rerank/learned"
	"github.com/codeindex-go/indexer/retrieve"
)

// recording is a query's first stage with every text loaded, so that any model can rank it again.
type recording struct {
	*labelled
	rerank.Query
	candidates []rerank.Candidate
}

func (l *labelled) request(mode retrieve.Mode) retrieve.Query {
	return retrieve.Query{Text: l.query[:min(len(l.query), retrieve.MaxQueryBytes)], Mode: mode, Limit: cutoff, Files: l.files}
}

func (w *workspace) record(ctx context.Context, corpora []*corpus, mode retrieve.Mode) (recordings []*recording, err error) {
	for _, c := range corpora {
		if err := w.withIndex(ctx, c, func(ix *index.Index) error {
			for _, l := range c.cases {
				found, err := ix.Candidates(ctx, l.request(mode))
				if err != nil {
					return err
				}
				r := &recording{labelled: l, Query: rerank.Query{Text: l.query, Mode: found.Mode, Rarity: found.Rarity, Embed: found.Embed}}
				if r.candidates, _, err = ix.Load(ctx, found.Candidates); err != nil {
					return err
				}
				recordings = append(recordings, r)
			}
			return nil
		}); err != nil {
			return nil, err
		}
	}
	return recordings, nil
}

func (r *recording) shortlist(model *learned.Model) []rerank.Candidate {
	return model.Shortlist(r.Query, slices.Clone(r.candidates), cutoff, r.files)
}

// replay runs the rest of the search as the product does, with another model.
func (r *recording) replay(ctx context.Context, model *learned.Model) ([]retrieve.Fragment, error) {
	request := r.request(r.Mode)
	ranked, err := retrieve.Rank(ctx, model, request, retrieve.Retrieved{Candidates: r.shortlist(model), Mode: r.Mode, Rarity: r.Rarity, Embed: r.Embed})
	return retrieve.Fragments(request, ranked).Fragments, err
}

// answer names what a candidate counts as: its file, or itself where labels have lines.
func (r *recording) answer(c *rerank.Candidate) (name string, right bool) {
	for i, t := range r.targets {
		if t.hitBy(c.Path, c.StartLine, c.EndLine) {
			return fmt.Sprint(i), true
		}
	}
	if r.targets[0].EndLine > 0 {
		return fmt.Sprint(c.Path, ":", c.StartLine), false
	}
	return c.Path + ":", false
}

// search asks the product itself, with another reranker if that is not nil.
func (w *workspace) search(ctx context.Context, name string, corpora []*corpus, mode retrieve.Mode, reranker rerank.Reranker) (system, error) {
	found := system{name: name, answers: answers{}}
	for _, c := range corpora {
		if err := w.withIndex(ctx, c, func(ix *index.Index) error {
			search := ix.Search
			if reranker != nil {
				search = func(ctx context.Context, query retrieve.Query) (retrieve.Result, error) {
					return retrieve.Search(ctx, ix, reranker, query)
				}
			}
			for _, l := range c.cases {
				start := time.Now()
				result, err := search(ctx, l.request(mode))
				found.answers[l], found.times = result.Fragments, append(found.times, time.Since(start))
				if err := cmp.Or(err, failedServer(result.Warnings)); err != nil {
					return err
				}
			}
			return nil
		}); err != nil {
			return system{}, err
		}
	}
	return found, nil
}
