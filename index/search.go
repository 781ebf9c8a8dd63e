package index

import (
	"context"
	"errors"
	"fmt"

	"github.com/codeindex-go/indexer/rerank"
	"github.com/codeindex-go/indexer/retrieve"
)

// reader returns the [retrieve.Reader] of some indexes.
func (e *engine) reader(all func(repos ...string) ([]*Index, error)) retrieve.Reader {
	return func(ctx context.Context, query retrieve.Query, use func(context.Context, retrieve.Corpus) (bool, error)) (warnings []string, err error) {
		indexes, err := all(query.Repos...)
		if err != nil {
			return nil, err
		}
		err = e.read(ctx, indexes, query.Buffers, func(ctx context.Context, r *reading) error {
			last, err := r.untilFresh(ctx, func() (pass retrieve.Retrieved, err error) {
				c := &corpus{reading: r}
				defer c.release()
				found, err := use(ctx, c)
				if pass.Warnings = c.notes; found {
					pass.Candidates = make([]rerank.Candidate, 1)
				}
				return pass, err
			})
			warnings = last.Warnings
			return err
		})
		return warnings, err
	}
}

func (ix *Index) itself(repos ...string) ([]*Index, error) { return choose([]*Index{ix}, repos) }

// Candidates is the first stage of a search: with [Index.Load] it makes the index a [retrieve.Source].
func (ix *Index) Candidates(ctx context.Context, query retrieve.Query) (retrieve.Retrieved, error) {
	return ix.engine.reader(ix.itself).Candidates(ctx, query)
}

// Load reads and checks the text of candidates from [Index.Candidates]. Their secrets are masked.
func (ix *Index) Load(ctx context.Context, candidates []rerank.Candidate) (loaded []rerank.Candidate, warnings []string, err error) {
	return loadMasked(ctx, []*Index{ix}, candidates)
}

// Candidates is the first stage of a search: with [Manager.Load] it makes the manager a [retrieve.Source].
func (m *Manager) Candidates(ctx context.Context, query retrieve.Query) (retrieve.Retrieved, error) {
	return m.engine.reader(m.Indexes).Candidates(ctx, query)
}

// Load reads and checks the text of candidates from [Manager.Candidates]. Their secrets are masked.
func (m *Manager) Load(ctx context.Context, candidates []rerank.Candidate) (loaded []rerank.Candidate, warnings []string, err error) {
	indexes, err := m.Indexes()
	if err != nil {
		return nil, nil, err
	}
	return loadMasked(ctx, indexes, candidates)
}

// blame explains an error from reading several indexes, of which any may be the damaged one.
func blame(indexes []*Index, err error) error {
	if len(indexes) == 1 {
		return indexes[0].explain(err)
	}
	if errors.Is(err, ErrDamaged) {
		for _, ix := range indexes {
			_ = ix.explain(err)
		}
		return fmt.Errorf("an index is damaged: %w; the next sync of each repairs it", err)
	}
	return err
}
