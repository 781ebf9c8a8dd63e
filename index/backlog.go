package index

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/codeindex-go/indexer/index/internal/events"
	"github.com/codeindex-go/indexer/index/internal/store/pool"
)

// mostPaths is the number of changed paths from which one walk of the tree is cheaper.
const mostPaths = 2048

// wideTree is the number of files from which a walk takes about as long as a search waits.
const wideTree = 20_000

// backlog is the paths that a watcher has yet to sync. Marks are numbered, so
// that a search can wait for just those that came before it.
type backlog struct {
	wake chan struct{}

	mu          sync.Mutex
	paths       map[string]bool
	taken       []string // by the sync in progress
	hot         events.Hot
	held        map[string]time.Time // hot files that have changed, and when each is due
	holder      *pool.Holder         // another process that the sync has long been waiting for
	rulesMark   uint64               // the latest for a change of rules
	first, last time.Time            // of the marks in paths
	urgent      bool                 // a search is waiting
	long        bool                 // the sync in progress, or due, will be a while
	flooded     bool                 // paths gave way to the whole tree
	wide        bool                 // a walk of that tree is itself about as long as a search waits
	marked      uint64
	settled     uint64        // marks that a sync has published, or failed on
	failure     error         // of that sync
	progress    chan struct{} // closed when settled, long or holder changes
}

func newBacklog() *backlog {
	return &backlog{wake: make(chan struct{}, 1), paths: map[string]bool{}, held: map[string]time.Time{}, progress: make(chan struct{})}
}

func (b *backlog) mark(path string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if _, held := b.held[path]; held {
		return
	}
	if next := b.hot.Next(path); next.After(time.Now()) {
		b.held[path] = next
		b.signal()
		return
	}
	b.add(path)
}

// markRules marks the whole tree, for a change of what is left out.
func (b *backlog) markRules() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.add(events.Everything)
	b.rulesMark = b.marked
}

// releaseHot marks the hot files that have changed, due or not.
func (b *backlog) releaseHot() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.release(func(time.Time) bool { return true })
}

func (b *backlog) release(isDue func(time.Time) bool) {
	for path, due := range b.held {
		if isDue(due) {
			delete(b.held, path)
			b.add(path)
		}
	}
}

// noteSynced counts a sync of each file towards its being hot.
func (b *backlog) noteSynced(root string, paths []string) {
	for _, path := range paths {
		if info, err := os.Lstat(filepath.Join(root, filepath.FromSlash(path))); err == nil && info.Mode().IsRegular() {
			b.mu.Lock()
			b.hot.Synced(path, info.Size(), time.Now())
			b.mu.Unlock()
		}
	}
}

func (b *backlog) add(path string) {
	b.marked++
	if b.last = time.Now(); len(b.paths) == 0 {
		b.first = b.last
		b.signal()
	}
	if len(b.paths) >= mostPaths && b.wide {
		b.flooded, b.long = true, true
		b.notify()
	}
	if path == events.Everything || len(b.paths) >= mostPaths {
		b.paths = map[string]bool{events.Everything: true}
	} else if !b.paths[events.Everything] {
		b.paths[path] = true
	}
}

func (b *backlog) signal() {
	select {
	case b.wake <- struct{}{}:
	default:
	}
}

// longestDebounce keeps a steady stream of changes from putting the sync off for ever.
const longestDebounce = time.Second

// due returns when the marked paths should be synced, if there are any.
func (b *backlog) due(debounce time.Duration) (at time.Time, ok bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.held) > 0 {
		b.release(time.Now().After)
	}
	if len(b.paths) == 0 {
		for _, due := range b.held {
			if !ok || due.Before(at) {
				at, ok = due, true
			}
		}
		return at, ok
	}
	at = b.last.Add(debounce)
	if latest := b.first.Add(max(longestDebounce, debounce)); latest.Before(at) {
		at = latest
	}
	if b.urgent {
		at = b.first
	}
	return at, true
}

// take empties the backlog, and returns the number of its last mark.
func (b *backlog) take() (paths []string, upTo uint64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.release(time.Now().After)
	paths = slices.Sorted(maps.Keys(b.paths))
	b.paths, b.taken, b.urgent, b.flooded = map[string]bool{}, paths, false, false
	return paths, b.marked
}

func (b *backlog) settle(upTo uint64, failure error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.settled, b.failure, b.taken, b.holder = upTo, failure, nil, nil
	b.notify()
}

func (b *backlog) notify() {
	close(b.progress)
	b.progress = make(chan struct{})
}

func (b *backlog) setLong(long bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if long = long || b.flooded; b.long != long {
		b.long = long
		b.notify()
	}
}

func (b *backlog) setTreeSize(files int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.wide = files > wideTree
}

// setHolder takes nil for none.
func (b *backlog) setHolder(holder *pool.Holder) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if holder != nil || b.holder != nil {
		b.holder = holder
		b.notify()
	}
}

// unsettled returns what no sync has published yet. Behind a long sync, that is only the paths that wait, if they are few.
func (b *backlog) unsettled() lag {
	const few = 16
	b.mu.Lock()
	defer b.mu.Unlock()
	l := lag{long: b.long && b.holder == nil, rules: b.rulesMark > b.settled, paths: slices.Collect(maps.Keys(b.paths))}
	if !l.long {
		l.paths = append(l.paths, b.taken...)
	}
	if l.whole = slices.Contains(l.paths, events.Everything); l.whole || l.long && len(l.paths) > few {
		l.paths = nil
	}
	return l
}

// await hurries the marks so far, and waits until a sync has dealt with them, or giveUp returns an error.
func (b *backlog) await(ctx context.Context, giveUp func(long bool, holder *pool.Holder) error) error {
	b.releaseHot()
	b.mu.Lock()
	target := b.marked
	if len(b.paths) > 0 {
		b.urgent = true
		b.signal()
	}
	for b.settled < target {
		progress, long, holder := b.progress, b.long, b.holder
		b.mu.Unlock()
		if err := giveUp(long, holder); err != nil {
			return err
		}
		select {
		case <-progress:
		case <-ctx.Done():
			return ctx.Err()
		}
		b.mu.Lock()
	}
	defer b.mu.Unlock()
	return b.failure
}

func (b *backlog) state() (marked uint64, failed bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.marked, b.failure != nil
}
