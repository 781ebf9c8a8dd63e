package index

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/codeindex-go/indexer/index/internal/store/pool"
)

// longestWait is how long a search waits for earlier saves to be synced.
const longestWait = 250 * time.Millisecond

// Await returns once searches see every change that finished before the call,
// however long that takes. It waits for the watcher, or else syncs. For vectors,
// and for another process that holds the index, it waits only as long as a [Hurried] sync would.
func (ix *Index) Await(ctx context.Context) error {
	w := ix.watcher.Load()
	if w == nil {
		_, err := ix.Sync(ctx, Hurried())
		return err
	}
	w.markChanges(ctx)
	wait := ix.waitForQuery(ctx)
	err := w.backlog.await(ctx, func(_ bool, holder *pool.Holder) error {
		if holder == nil {
			return nil
		}
		return wait(*holder)
	})
	if errors.As(err, new(pool.Holder)) {
		return nil // each search cuts the changes in memory, and says why
	}
	if err != nil {
		return err
	}
	return w.filling.await(ctx)
}

// markChanges returns once every change that finished before the call is in the backlog.
func (w *watcher) markChanges(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, longestWait)
	defer cancel()
	tree := w.tree.Load()
	_, replaced := w.rootReplaced()
	if _, failed := w.backlog.state(); failed || replaced || tree == nil || !w.ix.dir.Exists() || !tree.Flush(ctx) {
		w.markAll()
	}
	w.lookForChanges(w.links.Few())
}

// lag is what an index may lack when a query begins. The zero value is nothing.
type lag struct {
	paths   []string // files and directories that may have changed
	whole   bool     // any may have
	syncing bool     // a sync will soon have them
	long    bool     // a sync is reading more than a query could
	rules   bool     // what is left out may have changed
	warning string
}

// lagOf lets an index's watcher catch up, for as long as ctx allows.
func (ix *Index) lagOf(ctx context.Context) lag {
	w := ix.watcher.Load()
	if w == nil {
		holder := ix.heldUpBy.Load()
		if holder == nil {
			return lag{}
		}
		if !ix.engine.pool.Locked(holder.Lock) { // its sync began before ours, and so may lack what ours would have seen
			return lag{whole: true}
		}
		return lag{whole: true, warning: heldUpWarning(ix.root, *holder)}
	}
	w.markChanges(ctx)
	err := w.backlog.await(ctx, func(long bool, holder *pool.Holder) error {
		if holder != nil {
			return *holder
		}
		if long {
			return context.DeadlineExceeded
		}
		return nil
	})
	if err == nil {
		_ = w.filling.await(ctx) // the search itself says what has no vectors
		return lag{}
	}
	l := w.backlog.unsettled()
	holder, heldUp := errors.AsType[pool.Holder](err)
	switch {
	case heldUp:
		l.warning = heldUpWarning(ix.root, holder)
	case !errors.Is(err, context.DeadlineExceeded):
		l.whole, l.warning = true, fmt.Sprintf("%s could not be synced, so its latest changes may be missing: %v", ix.root, err)
	case !ix.dir.Exists(): // the search says that it is not indexed yet
		l.long = l.long || l.whole
	case l.long:
		l.warning = fmt.Sprintf("%s is still being synced, so its latest changes may be missing; search again shortly", ix.root)
	default:
		l.syncing = true
	}
	return l
}

// awaitWrites lets the watchers among indexes catch up, and returns what each index lacks after that.
func awaitWrites(ctx context.Context, indexes []*Index) []lag {
	lags := make([]lag, len(indexes))
	if !slices.ContainsFunc(indexes, func(ix *Index) bool { return ix.watcher.Load() != nil || ix.heldUpBy.Load() != nil }) {
		return lags
	}
	ctx, cancel := context.WithTimeout(ctx, longestWait)
	defer cancel()
	var others sync.WaitGroup
	for i := 1; i < len(indexes); i++ {
		others.Go(func() { lags[i] = indexes[i].lagOf(ctx) })
	}
	lags[0] = indexes[0].lagOf(ctx)
	others.Wait()
	return lags
}
