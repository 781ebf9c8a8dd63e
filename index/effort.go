package index

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/codeindex-go/indexer/internal/model/endpoint"
)

// How long a query waits for missing vectors, in query time-outs.
const (
	patienceForOne = 2 // batch
	patienceForAll = 5
)

// effort is a fill as those who wait for it see it.
type effort struct {
	timeout time.Duration // of a query
	began   time.Time
	ended   chan struct{}
	moot    chan struct{} // closed once it turns out to be a change of model, for which nobody need wait

	mu    sync.Mutex
	stall time.Time // when it counts as stalled, unless more is done
}

func (e *engine) newEffort() *effort {
	timeout, now := e.settings.QueryTimeout, time.Now()
	return &effort{timeout: timeout, began: now, stall: now.Add(timeout), ended: make(chan struct{}), moot: make(chan struct{})}
}

func (e *effort) advance() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.stall = time.Now().Add(patienceForOne * e.timeout)
}

func (e *effort) connected(changingModel bool) {
	e.advance()
	e.mu.Lock()
	defer e.mu.Unlock()
	select {
	case <-e.moot:
	default:
		if changingModel {
			close(e.moot)
		}
	}
}

func (e *effort) limit() time.Time { return e.began.Add(patienceForAll * e.timeout) }

// stalls waits until the fill stalls, ends, or quit is closed.
func (e *effort) stalls(quit <-chan struct{}) bool {
	for {
		e.mu.Lock()
		left := time.Until(e.stall)
		e.mu.Unlock()
		if left <= 0 {
			return true
		}
		select {
		case <-time.After(left):
		case <-e.ended:
			return false
		case <-quit:
			return false
		}
	}
}

// await waits for a fill in the background, as long as a query should. It returns ctx's error.
func (e *effort) await(ctx context.Context) error {
	waitCtx, cancel := context.WithDeadline(ctx, e.limit())
	defer cancel()
	go func() {
		select {
		case <-e.moot:
			cancel()
		case <-waitCtx.Done():
		}
	}()
	e.stalls(waitCtx.Done())
	return ctx.Err()
}

// fillNow fills while the caller waits.
func (ix *Index) fillNow(ctx context.Context, hurried bool, stats *Stats) error {
	f := &filler{Index: ix, effort: ix.engine.newEffort(), hurried: hurried}
	fillCtx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	if hurried {
		if _, ok := ctx.Deadline(); !ok {
			f.stopAt = f.effort.limit()
		}
		f.effort.advance() // connecting has its own limit
		go func() {
			if f.effort.stalls(fillCtx.Done()) {
				giveUp(errHurried)
			}
		}()
	}
	err := f.run(fillCtx)
	if errors.Is(err, context.Canceled) && ctx.Err() == nil {
		f.warn(lacksVectors, errHurried)
		err = nil
	}
	stats.Embedded, stats.Warnings = stats.Embedded+f.Embedded, append(stats.Warnings, f.warnings...)
	ix.fillWarnings.Store(&f.warnings)
	if now, err := ix.meta(); err == nil {
		stats.Model = now.Model.Name
	}
	return err
}

// background is a watcher's filling, which never holds up its syncs.
type background struct {
	wake chan struct{}

	mu      sync.Mutex
	current *effort // nil while idle
	failing bool    // the last fill failed, so the next is not worth waiting for
}

// start has a fill run soon, after the one under way.
func (b *background) start(e *engine) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.current == nil {
		b.current = e.newEffort()
	}
	select {
	case b.wake <- struct{}{}:
	default:
	}
}

func (b *background) effort() (e *effort, failing bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.current, b.failing
}

func (b *background) finish(failed bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.failing = failed; len(b.wake) == 0 && b.current != nil {
		close(b.current.ended)
		b.current = nil
	}
}

func (b *background) await(ctx context.Context) error {
	if e, failing := b.effort(); e != nil && !failing {
		return e.await(ctx)
	}
	return nil
}

// keepFilling runs the watcher's fills, and retries those that fail.
func (w *watcher) keepFilling() {
	var retry <-chan time.Time
	var pause time.Duration
	var warned []string
	for {
		select {
		case <-w.ctx.Done():
			return
		case <-retry:
			w.filling.start(w.ix.engine)
			continue
		case <-w.filling.wake:
		}
		start, f := time.Now(), &filler{Index: w.ix}
		f.effort, _ = w.filling.effort()
		err := w.ix.explain(f.run(w.ctx))
		if w.ctx.Err() != nil {
			return
		}
		if err != nil {
			f.warn(lacksVectors, err)
		}
		w.ix.fillWarnings.Store(&f.warnings)
		warned = w.logOnce(warned, f.warnings)
		if f.Embedded > 0 {
			w.log.Info("embedded", "model", f.model.Name, "fragments", f.Embedded, "elapsed_ms", time.Since(start).Milliseconds())
		}
		failed := err != nil || f.failure != nil
		if retry = nil; failed && f.Bad.Count == 0 { // spoilt vectors cost money, and wait for the next sync
			pause = min(max(2*pause, firstRetry), longestRetry)
			retry = time.After(max(pause, endpoint.RetryAfter(f.failure)))
		} else {
			pause = 0
		}
		w.filling.finish(failed)
	}
}
