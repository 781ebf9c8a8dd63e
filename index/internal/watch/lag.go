package watch

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/codeindex-go/indexer/index/internal/store/pool"
	"github.com/codeindex-go/indexer/index/internal/wait"
)

// Lag is what an index may lack when a query begins. The zero value is nothing.
type Lag struct {
	Paths   []string // files and directories that may have changed
	Whole   bool     // any may have
	Rules   bool     // what is left out may have changed
	Sync    SyncState
	Warning string
}

// SyncState says whether a sync is about to end a [Lag].
type SyncState int

// The states.
const (
	NoSync    SyncState = iota
	SmallSync           // it will soon have the changes
	LargeSync           // it is reading more than a query could
)

// CatchUp gives the repositories' watchers a moment to sync earlier saves, and returns what each index lacks after that.
func CatchUp(ctx context.Context, repos []*Repo) []Lag {
	lags := make([]Lag, len(repos))
	if !slices.ContainsFunc(repos, func(r *Repo) bool { return r.Watched() || r.BlockedBy() != nil }) {
		return lags
	}
	ctx, cancel := context.WithTimeout(ctx, wait.ForWatcher)
	defer cancel()
	var others sync.WaitGroup
	for i := 1; i < len(repos); i++ {
		others.Go(func() { lags[i] = repos[i].catchUp(ctx) })
	}
	lags[0] = repos[0].catchUp(ctx)
	others.Wait()
	return lags
}

func (r *Repo) catchUp(ctx context.Context) Lag {
	if w := r.watcher.Load(); w != nil {
		return w.awaitChanges(ctx)
	}
	holder := r.BlockedBy()
	if holder == nil {
		return Lag{}
	}
	if !r.Root.Pool.Locked(holder.Lock) { // its sync began before ours, and so may lack what ours would have seen
		return Lag{Whole: true}
	}
	return Lag{Whole: true, Warning: r.BlockedWarning(*holder)}
}

func (w *watcher) awaitChanges(ctx context.Context) Lag {
	w.markChanges(ctx)
	err := w.dirty.await(ctx, func(load workload, holder *pool.Holder) error {
		if holder != nil {
			return *holder
		}
		if load != small {
			return context.DeadlineExceeded
		}
		return nil
	})
	if err == nil {
		_ = w.fills.await(ctx) // the search itself says what has no vectors
		return Lag{}
	}
	l := w.dirty.unsettled()
	holder, blocked := errors.AsType[pool.Holder](err)
	switch {
	case blocked:
		l.Warning = w.BlockedWarning(holder)
	case !errors.Is(err, context.DeadlineExceeded):
		l.Whole, l.Warning = true, fmt.Sprintf("%s could not be synced, so its latest changes may be missing: %v", w.Root.Path, err)
	case !w.Root.Dir.Exists(): // the search says that it is not indexed yet
		if l.Whole {
			l.Sync = LargeSync
		}
	case l.Sync == LargeSync:
		l.Warning = fmt.Sprintf("%s is still being synced, so its latest changes may be missing; search again shortly", w.Root.Path)
	default:
		l.Sync = SmallSync
	}
	return l
}

// markChanges returns once every change that finished before the call is marked.
func (w *watcher) markChanges(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, wait.ForWatcher)
	defer cancel()
	tree := w.events.Load()
	_, replaced := w.rootReplaced()
	if _, failed := w.dirty.state(); failed || replaced || tree == nil || !w.Root.Dir.Exists() || !tree.Flush(ctx) {
		w.markAll()
	}
	w.lookForChanges(w.links.Few())
}
