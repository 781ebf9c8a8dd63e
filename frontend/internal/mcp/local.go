package mcp

import (
	"context"
	"errors"
	"sync"

	"github.com/codeindex-go/indexer/index"
	"github.com/codeindex-go/indexer/retrieve"
)

// Local is the [Backend] of a manager that is watching.
type Local struct {
	*index.Manager
	caughtUp sync.Map // of indexes that have been up to date once
}

// Await waits for each index's first sync in this process. From then on a query's own short wait is enough.
func (l *Local) Await(ctx context.Context, query string, repos ...string) error {
	indexes, err := l.Indexes(repos...)
	for _, ix := range indexes {
		if _, ok := l.caughtUp.Load(ix); ok {
			continue
		}
		ix.Prefer(query)
		failure := ix.Await(ctx)
		if failure == nil {
			l.caughtUp.Store(ix, true)
		}
		err = errors.Join(err, failure)
	}
	return err
}

// Skipped implements [SkipLister].
func (l *Local) Skipped(ctx context.Context, repo string) ([]retrieve.SkippedFile, error) {
	indexes, err := l.Indexes(repo)
	if err != nil {
		return nil, err
	}
	return indexes[0].Skipped(ctx)
}
