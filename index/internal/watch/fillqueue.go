package watch

import (
	"context"
	"sync"
	"time"

	"github.com/codeindex-go/indexer/index/internal/vectors"
	"github.com/codeindex-go/indexer/index/internal/wait"
	"github.com/codeindex-go/indexer/internal/model/endpoint"
)

// fillQueue runs a watcher's fills of vectors one at a time, beside its syncs.
type fillQueue struct {
	wake chan struct{}

	mu      sync.Mutex
	timer   *wait.Fill // nil while idle
	failing bool       // the last fill failed, so the next is not worth waiting for
}

// start has a fill run soon, after the one under way.
func (q *fillQueue) start(filler *vectors.Filler) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.timer == nil {
		q.timer = filler.NewTimer()
	}
	signal(q.wake)
}

func (q *fillQueue) state() (timer *wait.Fill, failing bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.timer, q.failing
}

func (q *fillQueue) finish(failed bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.failing = failed
	if len(q.wake) == 0 && q.timer != nil {
		q.timer.Release()
		q.timer = nil
	}
}

func (q *fillQueue) await(ctx context.Context) error {
	if timer, failing := q.state(); timer != nil && !failing {
		return timer.Await(ctx)
	}
	return nil
}

// keepFilling runs the watcher's fills, and retries those that fail.
func (w *watcher) keepFilling() {
	var again <-chan time.Time
	var warned []string
	pauses := retries.Schedule()
	for {
		select {
		case <-w.ctx.Done():
			return
		case <-again:
			w.fills.start(w.Vectors)
			continue
		case <-w.fills.wake:
		}
		start := time.Now()
		timer, _ := w.fills.state()
		result, err := w.Vectors.Fill(w.ctx, timer)
		if w.ctx.Err() != nil {
			return
		}
		if err != nil {
			result.Fail(w.HandleError(err))
		}
		w.checkDamage()
		w.Vectors.Tracker.SetWarnings(result.Warnings)
		warned = w.logOnce(warned, result.Warnings)
		if result.Embedded > 0 {
			w.log.Info("embedded", "model", result.Model, "fragments", result.Embedded, "elapsed_ms", time.Since(start).Milliseconds())
		}
		if result.Failure != nil && !result.Invalid { // invalid vectors cost money too, so they wait for the next sync
			again = time.After(max(pauses.NextBackOff(), endpoint.RetryAfter(result.Failure)))
		} else {
			again = nil
			pauses.Reset()
		}
		w.fills.finish(result.Failure != nil)
	}
}
