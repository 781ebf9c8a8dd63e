package index

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"math"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/codeindex-go/indexer/index/internal/events"
	"github.com/codeindex-go/indexer/index/internal/store/manifest"
	"github.com/codeindex-go/indexer/index/internal/store/pool"
	"github.com/codeindex-go/indexer/index/internal/store/roots"
)

const (
	// Without events the tree is compared this often, or less if that would take over a twentieth of a core.
	fallbackPoll = 2 * time.Second
	pollRest     = 20

	firstRetry   = time.Second
	longestRetry = time.Minute
)

// Watch keeps the index up to date until ctx ends or the index is closed, and
// then returns nil. It syncs at once, after each change, and fully every 20
// minutes. Where events are not to be had it polls, and says so in
// [Index.Status], which also shows a failed sync while Watch keeps retrying.
// Missing vectors, as after an outage or a change of model, are added in the background.
func (ix *Index) Watch(ctx context.Context) error {
	w, err := ix.newWatcher(ctx)
	if ctx.Err() != nil && err != nil {
		return nil
	} else if err != nil {
		return err
	}
	return w.run()
}

type watcher struct {
	ix      *Index
	ctx     context.Context
	done    func()
	log     *slog.Logger
	backlog *backlog
	filling background
	claim   claim

	ruleFiles events.Stamps
	links     events.Links
	missWalks walkLimit

	tree     atomic.Pointer[events.Tree] // nil while polling
	polling  atomic.Pointer[string]      // why
	rootInfo atomic.Pointer[fs.FileInfo] // the directory that the watches are on

	unlocks            []func()
	nextFull, nextWalk time.Time // nextWalk is zero unless polling or retrying
	retry              time.Duration
	warned             []string
	foundLinks         bool
}

// newWatcher makes searches wait for the watcher from now on; run must follow.
func (ix *Index) newWatcher(ctx context.Context) (*watcher, error) {
	ctx, done, err := ix.calls.begin(ctx)
	if err != nil {
		return nil, err
	}
	w := &watcher{ix: ix, ctx: ctx, done: done, log: ix.engine.log.With("root", ix.root), backlog: newBacklog()}
	w.filling.wake = make(chan struct{}, 1)
	if w.markAll(); ix.dir.Exists() {
		w.backlog.markRules() // they may have changed while nobody watched
	}
	if !ix.watcher.CompareAndSwap(nil, w) {
		done()
		return nil, fmt.Errorf("%s is already being watched; call Watch once", ix.root)
	}
	return w, nil
}

func (w *watcher) markAll() { w.backlog.mark(events.Everything) }

func (w *watcher) run() error {
	defer w.stop()
	if err := w.announce(roots.WatchLock); err != nil && w.ctx.Err() == nil {
		return err
	}
	w.listen()
	if rules, err := w.ix.loadRules(); err == nil { // else the sync says why
		w.ruleFiles.Follow(rules.sources(), time.Now())
	}
	var helpers sync.WaitGroup
	defer helpers.Wait()
	helpers.Go(w.keepFilling)
	helpers.Go(w.keepLooking)
	settings := w.ix.engine.settings
	w.nextFull = time.Now().Add(settings.FullInterval)
	timer := time.NewTimer(0)
	defer timer.Stop()
	for w.ctx.Err() == nil {
		next := w.nextFull
		if !w.nextWalk.IsZero() && w.nextWalk.Before(next) {
			next = w.nextWalk
		}
		if due, ok := w.backlog.due(settings.Debounce); ok && due.Before(next) {
			next = due
		}
		if !next.After(time.Now()) {
			w.sync()
			continue
		}
		timer.Reset(time.Until(next))
		select {
		case <-timer.C:
		case <-w.backlog.wake:
		case <-w.ctx.Done():
		}
	}
	return nil
}

func (w *watcher) stop() {
	w.ix.watcher.Store(nil)
	w.claim.replace(manifest.Model{}, nil)
	if tree := w.tree.Swap(nil); tree != nil {
		tree.Close()
	}
	w.backlog.settle(math.MaxUint64, errors.New("the watcher has stopped"))
	for _, unlock := range w.unlocks {
		unlock()
	}
	w.done()
}

// pollLock is shared like [roots.WatchLock], so that any process can tell that a watcher polls.
const pollLock = ".poll"

func (w *watcher) announce(lock string) error {
	unlock, err := w.ix.engine.pool.LockShared(w.ctx, w.ix.dir.ID()+lock, w.waitForLock())
	if err == nil {
		w.unlocks = append(w.unlocks, unlock)
	}
	return err
}

// waitForLock never gives up, and tells the queries that wait for the watcher whom it waits for.
func (w *watcher) waitForLock() pool.Wait {
	aloud := w.ix.waitAloud()
	return func(holder pool.Holder) error {
		if isNotable(holder) {
			w.backlog.setHolder(&holder)
		} else {
			w.backlog.setHolder(nil)
		}
		return aloud(holder)
	}
}

// reliesOnEvents reports whether queries trust events instead of comparing the tree.
func (w *watcher) reliesOnEvents() bool { return events.Ordered && w.tree.Load() != nil }

func (ix *Index) watchState() (watching bool, polling string) {
	if w := ix.watcher.Load(); w != nil {
		if reason := w.polling.Load(); reason != nil {
			polling = *reason
		}
		return true, polling
	}
	if ix.engine.pool.Shared(ix.dir.ID() + pollLock) {
		polling = "the watcher's log says why"
	}
	return ix.engine.pool.Shared(ix.dir.ID() + roots.WatchLock), polling
}

func (w *watcher) listen() {
	if w.ix.engine.settings.Poll > 0 {
		w.poll("polling was asked for")
		return
	}
	tree, err := events.Watch(events.Config{
		Root: w.ix.root, CookieDir: filepath.Join(w.ix.engine.home, "cookies"), Name: w.ix.dir.ID(), Mark: w.backlog.mark,
		Admit: w.ix.engine.admitWatch, BeforeEvent: w.ix.engine.beforeEvent,
	})
	if err != nil {
		w.poll(err.Error())
		return
	}
	w.tree.Store(tree)
}

// poll gives events up for good.
func (w *watcher) poll(reason string) {
	w.log.Warn("polling for changes instead of using events", "reason", reason)
	w.polling.Store(&reason)
	if tree := w.tree.Swap(nil); tree != nil {
		tree.Close()
	}
	w.markAll()
	_ = w.announce(pollLock) // only other processes' status would suffer
}

// enterDir is called by every walk of the root.
func (ix *Index) enterDir(rel string) {
	if w := ix.watcher.Load(); w != nil {
		if tree := w.tree.Load(); tree != nil {
			tree.Enter(rel)
		}
	}
}

// rootReplaced notices what raises no event: a move of an ancestor, or a mount.
func (w *watcher) rootReplaced() (now fs.FileInfo, replaced bool) {
	before := w.rootInfo.Load()
	now, err := os.Stat(w.ix.root)
	return now, err != nil || before == nil || *before == nil || !os.SameFile(*before, now)
}

func (w *watcher) sync() {
	start, tree := time.Now(), w.tree.Load()
	if now, replaced := w.rootReplaced(); replaced && tree != nil {
		tree.Reset()
		w.rootInfo.Store(&now)
	}
	request := syncRequest{full: !start.Before(w.nextFull), wait: w.waitForLock(), locked: func() { w.backlog.setHolder(nil) }}
	if request.full {
		w.backlog.releaseHot()
	}
	w.ruleFiles.Check(w.backlog.markRules) // so that a change which an event has told of costs one walk
	paths, upTo := w.backlog.take()
	request.paths = paths
	_, failedBefore := w.backlog.state()
	if request.full || failedBefore || len(paths) == 0 || slices.Contains(paths, events.Everything) {
		request.paths = nil
	}
	if tree != nil {
		tree.BeginWalk(request.paths == nil)
	}
	request.long = w.backlog.setLong
	defer w.backlog.setLong(false)
	published := false
	request.published = func(rules rules, read []string, fill bool) {
		if fill {
			w.filling.start(w.ix.engine)
		}
		ruleFiles := rules.sources()
		if w.ruleFiles.Follow(ruleFiles, start) {
			w.backlog.markRules()
		}
		if published = true; tree != nil {
			walked := request.paths
			if walked == nil {
				walked = []string{events.Everything}
			}
			tree.EndWalk(walked, ruleFiles)
			if err := tree.Failure(); err != nil {
				w.poll(err.Error())
			}
		}
		settle := sync.OnceFunc(func() {
			w.backlog.settle(upTo, nil)
			w.backlog.setLong(false)
		})
		w.backlog.noteSynced(w.ix.root, request.paths)
		w.followLinks(request.full || !w.foundLinks, slices.Concat(paths, read), settle)
		w.foundLinks = true
		settle()
	}
	stats, err := w.ix.sync(w.ctx, request)
	if w.ctx.Err() != nil {
		return
	}
	if !published {
		w.backlog.settle(upTo, err)
	}
	w.backlog.setTreeSize(stats.Files)
	w.schedule(request.full, time.Since(start), err)
	w.logSync(request.full, stats, err)
	rebuilt := stats.Added == stats.Files && stats.Removed == 0 // the index was lost, which raises no event
	if request.full && len(paths) == 0 && !failedBefore && !rebuilt && stats.Added+stats.Changed+stats.Removed > 0 {
		w.checkEvents(upTo)
	}
}

func (w *watcher) schedule(wasFull bool, took time.Duration, err error) {
	settings, now := w.ix.engine.settings, time.Now()
	if wasFull {
		w.nextFull, took = now.Add(settings.FullInterval), 0
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		w.nextWalk = now.Add(firstRetry) // looking for the root costs nothing
	case err != nil:
		w.retry = min(max(2*w.retry, firstRetry), longestRetry)
		w.nextWalk = now.Add(w.retry)
	case w.polling.Load() != nil:
		w.retry, w.nextWalk = 0, now.Add(cmp.Or(settings.Poll, min(max(fallbackPoll, pollRest*took), longestRetry)))
	default:
		w.retry, w.nextWalk = 0, time.Time{}
	}
}

// checkEvents follows a full reindex that found changes. If no event has told of any, events do not work here.
func (w *watcher) checkEvents(markedBefore uint64) {
	ctx, cancel := context.WithTimeout(w.ctx, time.Second)
	defer cancel()
	if tree := w.tree.Load(); tree != nil && tree.Flush(ctx) {
		w.backlog.releaseHot()
		w.ruleFiles.Check(w.backlog.markRules)
		if marked, _ := w.backlog.state(); marked == markedBefore {
			w.poll("the full reindex found changes that raised no event")
		}
	}
}

// logOnce says each trouble once, however often it recurs. It returns what to pass as said the next time.
func (w *watcher) logOnce(said, troubles []string) []string {
	for _, trouble := range troubles {
		if !slices.Contains(said, trouble) {
			w.log.Warn(trouble)
		}
	}
	return troubles
}

func (w *watcher) logSync(full bool, stats Stats, err error) {
	troubles := slices.Clone(stats.Warnings)
	if err != nil {
		troubles = append(troubles, "the sync failed and will be retried: "+err.Error())
	}
	w.warned = w.logOnce(w.warned, troubles)
	if err == nil && (full || stats.Added+stats.Changed+stats.Removed+stats.Embedded > 0) {
		w.log.Info("synced", "full", full, "files", stats.Files, "added", stats.Added, "changed", stats.Changed,
			"removed", stats.Removed, "parsed", stats.Parsed, "embedded", stats.Embedded, "elapsed_ms", stats.Elapsed.Milliseconds())
	}
}
