package index

import (
	"context"
	"errors"

	"github.com/codeindex-go/indexer/index/internal/read"
	"github.com/codeindex-go/indexer/index/internal/watch"
	"github.com/codeindex-go/indexer/rerank"
	"github.com/codeindex-go/indexer/retrieve"
)

// readerOf returns the [retrieve.Reader] of some indexes. It keeps them open for the length of each query.
func (e *engine) readerOf(all func(repos ...string) ([]*Index, error)) retrieve.Reader {
	return func(ctx context.Context, query retrieve.Query, use func(context.Context, retrieve.Corpus) (bool, error)) (warnings []string, err error) {
		indexes, err := all(query.Repos...)
		if err != nil {
			return nil, err
		}
		var repos []*watch.Repo
		for _, ix := range indexes {
			callCtx, done, err := ix.calls.begin(ctx)
			if errors.Is(err, ErrClosed) && len(indexes) > 1 {
				continue // removed from its manager meanwhile
			}
			if err != nil {
				return nil, err
			}
			defer done()
			repos = append(repos, ix.repo)
			if len(indexes) == 1 {
				ctx = callCtx
			}
		}
		return e.reader.Read(ctx, repos, query.Buffers, use)
	}
}

func (ix *Index) itself(repos ...string) ([]*Index, error) { return choose([]*Index{ix}, repos) }

// Candidates is the first stage of a search: with [Index.Load] it makes the index a [retrieve.Source].
func (ix *Index) Candidates(ctx context.Context, query retrieve.Query) (retrieve.Retrieved, error) {
	return ix.engine.readerOf(ix.itself).Candidates(ctx, query)
}

// Load reads and checks the text of candidates from [Index.Candidates]. Their secrets are masked.
func (ix *Index) Load(ctx context.Context, candidates []rerank.Candidate) (loaded []rerank.Candidate, warnings []string, err error) {
	return read.Load(ctx, []*watch.Repo{ix.repo}, candidates)
}

// Candidates is the first stage of a search: with [Manager.Load] it makes the manager a [retrieve.Source].
func (m *Manager) Candidates(ctx context.Context, query retrieve.Query) (retrieve.Retrieved, error) {
	return m.engine.readerOf(m.Indexes).Candidates(ctx, query)
}

// Load reads and checks the text of candidates from [Manager.Candidates]. Their secrets are masked.
func (m *Manager) Load(ctx context.Context, candidates []rerank.Candidate) (loaded []rerank.Candidate, warnings []string, err error) {
	indexes, err := m.Indexes()
	if err != nil {
		return nil, nil, err
	}
	repos := make([]*watch.Repo, len(indexes))
	for i, ix := range indexes {
		repos[i] = ix.repo
	}
	return read.Load(ctx, repos, candidates)
}
