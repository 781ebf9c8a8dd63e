// Package watch keeps an index up to date as files change, and tells a query
// what the index may lack. It calls down into build, which knows nothing of it.
package watch

import (
	"cmp"
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/codeindex-go/indexer/index/internal/build"
	"github.com/codeindex-go/indexer/index/internal/store/pool"
)

// Repo is one indexed repository, with or without a watcher. It is safe for concurrent use.
type Repo struct {
	*build.Builder
	Config

	watcher atomic.Pointer[watcher]
}

// Config says how to watch.
type Config struct {
	Debounce, FullInterval time.Duration
	Poll                   time.Duration // zero for events

	// Tests inject faults here; see [events.Config].
	AdmitWatch  func(dir string) error
	BeforeEvent func()
}

// Watched reports whether this process watches the repository.
func (r *Repo) Watched() bool { return r.watcher.Load() != nil }

// WatchState reports whether any process watches the repository and, if it polls, why.
func (r *Repo) WatchState() (watching bool, polling string) {
	if w := r.watcher.Load(); w != nil {
		return true, *cmp.Or(w.polling.Load(), new(string))
	}
	if r.Root.IsShared(pool.PollLock) {
		polling = "the watcher's log says why"
	}
	return r.Root.IsShared(pool.WatchLock), polling
}

// HandleError adds the cure to an error. If that is of damage, it also leaves a
// note on disk that has the next sync repair the index, and wakes the watcher.
func (r *Repo) HandleError(err error) error {
	r.Root.NoteDamage(err)
	if w := r.watcher.Load(); w != nil {
		w.checkDamage()
	}
	return r.Root.Explain(err)
}

// Mark tells the watcher, if there is one, of changed files that it may not have heard of.
func (r *Repo) Mark(paths []string) {
	if w := r.watcher.Load(); w != nil {
		for _, path := range paths {
			w.dirty.mark(path)
		}
	}
}

// Refill has the watcher, if there is one, fill in vectors.
func (r *Repo) Refill() {
	if w := r.watcher.Load(); w != nil {
		w.fills.start(r.Vectors)
	}
}

// AfterMiss calls walk if a save may have raised no event, unless there have been too many such walks.
func (r *Repo) AfterMiss(walk func()) {
	if w := r.watcher.Load(); w != nil && w.reliesOnEvents() {
		w.missWalks.run(walk)
	}
}

// Await returns once the watcher has synced every change that finished before the call. Without a watcher it syncs.
func (r *Repo) Await(ctx context.Context) error {
	w := r.watcher.Load()
	if w == nil {
		_, err := r.Sync(ctx, build.Request{ForQuery: true})
		return err
	}
	w.markChanges(ctx)
	asQuery := r.WaitAsQuery(ctx)
	err := w.dirty.await(ctx, func(_ workload, holder *pool.Holder) error {
		if holder == nil {
			return nil
		}
		return asQuery(*holder)
	})
	if errors.As(err, new(pool.Holder)) {
		return nil // each search cuts the changes in memory, and says why
	}
	if err != nil {
		return err
	}
	return w.fills.await(ctx)
}
