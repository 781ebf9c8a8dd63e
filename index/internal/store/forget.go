package store

import (
	"context"
	"errors"
	"fmt"

	"github.com/codeindex-go/indexer/index/internal/report"
	"github.com/codeindex-go/indexer/index/internal/store/pool"
	"github.com/codeindex-go/indexer/index/internal/wait"
	"github.com/codeindex-go/indexer/internal/model/retry"
)

// Forget deletes the index, and at once all data that no other root uses.
func (r *Root) Forget(ctx context.Context, tracker *report.Tracker) error {
	if err := r.delete(ctx, tracker); err != nil {
		return err
	}
	briefly := retry.Policy{First: holderCheck, Longest: holderCheck, Attempts: int(wait.ForProcess / holderCheck)}
	err := briefly.Do(ctx, func() error {
		err := r.Collect(ctx, pool.Collection{Forget: true})
		if errors.As(err, new(pool.Holder)) {
			return err
		}
		return retry.Permanent(err)
	})
	if errors.As(err, new(pool.Holder)) {
		r.Log.Warn(fmt.Sprintf("the data of %s is left for a later collection: %v", r.Path, err))
		return nil
	}
	return r.Explain(err)
}

func (r *Root) delete(ctx context.Context, tracker *report.Tracker) error {
	unlock, err := r.Lock(ctx, wait.Forever(r.Log, r.Path), tracker)
	if err != nil {
		return err
	}
	defer unlock()
	if err := r.CheckVersion(); err != nil {
		return err
	}
	defer r.Close()
	return r.Dir.Delete()
}
