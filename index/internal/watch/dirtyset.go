package watch

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/codeindex-go/indexer/index/internal/store/pool"
	"github.com/codeindex-go/indexer/index/internal/wait"
	"github.com/codeindex-go/indexer/index/internal/watch/events"
)

// mostPaths is the number of changed paths from which one walk of the tree is cheaper.
const mostPaths = 2048

// workload is how much the sync in progress, or the one that is due, has to do.
type workload int

const (
	small   workload = iota
	large            // more than a query waits for
	flooded          // large, and not yet begun: so many paths of a large tree changed that all of it must be walked
)

// dirtySet is the paths that a watcher has yet to sync. Marks are numbered, so
// that a query can wait for just those that came before it.
type dirtySet struct {
	wake      chan struct{}
	treeFiles atomic.Int64

	mu          sync.Mutex
	paths       map[string]bool
	first, last time.Time // of the marks in paths
	awaited     bool      // by a query, so the debounce is cut short
	taken       []string  // by the sync in progress
	hot         events.Hot
	held        map[string]time.Time // hot files that have changed, and when each is due

	workload  workload
	holder    *pool.Holder  // another process that the sync has long been waiting for
	marked    uint64        // the latest mark
	rulesMark uint64        // the latest for a change of ignore rules or settings
	settled   uint64        // the latest that a sync has published, or failed on
	failure   error         // of that sync
	progress  chan struct{} // closed when settled, workload or holder changes
}

func newDirtySet() *dirtySet {
	return &dirtySet{wake: make(chan struct{}, 1), paths: map[string]bool{}, held: map[string]time.Time{}, progress: make(chan struct{})}
}

func (d *dirtySet) mark(path string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if _, held := d.held[path]; held {
		return
	}
	if next := d.hot.Next(path); next.After(time.Now()) {
		d.held[path] = next
		signal(d.wake)
		return
	}
	d.add(path)
}

// markRules marks the whole tree, for a change of what is left out.
func (d *dirtySet) markRules() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.add(events.Everything)
	d.rulesMark = d.marked
}

// releaseHot marks the hot files that have changed, due or not.
func (d *dirtySet) releaseHot() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.release(func(time.Time) bool { return true })
}

func (d *dirtySet) release(isDue func(time.Time) bool) {
	for path, due := range d.held {
		if isDue(due) {
			delete(d.held, path)
			d.add(path)
		}
	}
}

// noteSynced counts a sync of each file towards its being hot.
func (d *dirtySet) noteSynced(root string, paths []string) {
	for _, path := range paths {
		if info, err := os.Lstat(filepath.Join(root, filepath.FromSlash(path))); err == nil && info.Mode().IsRegular() {
			d.mu.Lock()
			d.hot.Synced(path, info.Size(), time.Now())
			d.mu.Unlock()
		}
	}
}

func (d *dirtySet) add(path string) {
	d.marked++
	d.last = time.Now()
	if len(d.paths) == 0 {
		d.first = d.last
		signal(d.wake)
	}
	if len(d.paths) >= mostPaths && d.treeFiles.Load() > wait.LargeTree {
		d.workload = flooded
		d.notify()
	}
	if path == events.Everything || len(d.paths) >= mostPaths {
		d.paths = map[string]bool{events.Everything: true}
	} else if !d.paths[events.Everything] {
		d.paths[path] = true
	}
}

// signal wakes the goroutine that waits on a channel with room for one.
func signal(wake chan struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}

// longestDebounce keeps a steady stream of changes from putting the sync off for ever.
const longestDebounce = time.Second

// due returns when the marked paths should be synced, if there are any.
func (d *dirtySet) due(debounce time.Duration) (at time.Time, ok bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.release(time.Now().After)
	if len(d.paths) == 0 {
		for _, due := range d.held {
			if !ok || due.Before(at) {
				at, ok = due, true
			}
		}
		return at, ok
	}
	at = d.last.Add(debounce)
	if latest := d.first.Add(max(longestDebounce, debounce)); latest.Before(at) {
		at = latest
	}
	if d.awaited {
		at = d.first
	}
	return at, true
}

// take empties the set, and returns the number of its last mark.
func (d *dirtySet) take() (paths []string, upTo uint64) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.release(time.Now().After)
	paths = slices.Sorted(maps.Keys(d.paths))
	d.paths, d.taken, d.awaited, d.workload = map[string]bool{}, paths, false, min(d.workload, large)
	return paths, d.marked
}

func (d *dirtySet) settle(upTo uint64, failure error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.settled, d.failure, d.taken, d.holder = upTo, failure, nil, nil
	d.notify()
}

func (d *dirtySet) notify() {
	close(d.progress)
	d.progress = make(chan struct{})
}

// setLarge records what the sync in progress has found, or with false that it is over.
func (d *dirtySet) setLarge(isLarge bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	next := small
	if isLarge {
		next = large
	}
	if d.workload != flooded && d.workload != next {
		d.workload = next
		d.notify()
	}
}

// setHolder takes nil for none.
func (d *dirtySet) setHolder(holder *pool.Holder) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if holder != nil || d.holder != nil {
		d.holder = holder
		d.notify()
	}
}

// unsettled returns what no sync has published yet. Behind a large sync, that is only the paths that wait, if they are few.
func (d *dirtySet) unsettled() Lag {
	const few = 16
	d.mu.Lock()
	defer d.mu.Unlock()
	l := Lag{Rules: d.rulesMark > d.settled, Paths: slices.Collect(maps.Keys(d.paths))}
	if d.workload != small && d.holder == nil {
		l.Sync = LargeSync
	} else {
		l.Paths = append(l.Paths, d.taken...)
	}
	l.Whole = slices.Contains(l.Paths, events.Everything)
	if l.Whole || l.Sync == LargeSync && len(l.Paths) > few {
		l.Paths = nil
	}
	return l
}

// await has the marks so far synced at once, and waits until that is done, or giveUp returns an error.
func (d *dirtySet) await(ctx context.Context, giveUp func(workload, *pool.Holder) error) error {
	d.releaseHot()
	d.mu.Lock()
	target := d.marked
	if len(d.paths) > 0 {
		d.awaited = true
		signal(d.wake)
	}
	for d.settled < target {
		progress, load, holder := d.progress, d.workload, d.holder
		d.mu.Unlock()
		if err := giveUp(load, holder); err != nil {
			return err
		}
		select {
		case <-progress:
		case <-ctx.Done():
			return ctx.Err()
		}
		d.mu.Lock()
	}
	defer d.mu.Unlock()
	return d.failure
}

func (d *dirtySet) state() (marked uint64, failed bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.marked, d.failure != nil
}
