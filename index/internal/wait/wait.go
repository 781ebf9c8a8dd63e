// Package wait decides how long a query waits for writers, and how much of their work it does itself instead.
package wait

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/codeindex-go/indexer/index/internal/store/pool"
)

const (
	// ForWatcher is how long a query waits for earlier saves to be synced.
	ForWatcher = 250 * time.Millisecond
	// ForProcess is how long it waits for another process's sync, if it can do without.
	ForProcess = 2 * time.Second
	// LargeTree is the number of files from which a walk takes about [ForWatcher].
	LargeTree = 20_000

	// A sync with more than this to read takes longer than a query waits.
	largeSyncFiles = 2000
	largeSyncBytes = 8 << 20
)

// IsLargeSync reports whether reading so much takes longer than a query waits.
func IsLargeSync(files int, bytes int64) bool {
	return files > largeSyncFiles || bytes > largeSyncBytes
}

// Budget is how much changed text one query may still cut in memory. The zero value is spent.
type Budget struct {
	files int
	bytes int64
}

// FullBudget is as much as the largest sync that a query would wait for.
func FullBudget() Budget { return Budget{largeSyncFiles, largeSyncBytes} }

// SmallBudget is for changes that a sync is reading too, and faster.
func SmallBudget() Budget { return Budget{256, 2 << 20} }

// Spend reports whether a file fits. The last may overdraw, so that one of any size does.
func (b *Budget) Spend(size int64) bool {
	if b.files < 1 || b.bytes < 1 {
		return false
	}
	b.files, b.bytes = b.files-1, b.bytes-size
	return true
}

// IsLong reports whether a wait for another process's lock has lasted long enough to act on.
func IsLong(holder pool.Holder) bool {
	return holder.Stalled || holder.Waited > ForProcess && !holder.IsSelf()
}

// AsQuery gives up on a lock whose holder is suspended, and on one that is busy if the query can do without.
func AsQuery(canDoWithout func() bool) pool.Wait {
	canDoWithout = sync.OnceValue(canDoWithout)
	return func(holder pool.Holder) error {
		if holder.Stalled || IsLong(holder) && canDoWithout() {
			return holder
		}
		return nil
	}
}

// Forever never gives up on a lock, and logs whom it waits for.
func Forever(log *slog.Logger, root string) pool.Wait {
	logged := ""
	return func(holder pool.Holder) error {
		if IsLong(holder) && holder.Error() != logged {
			logged = holder.Error()
			log.Warn(fmt.Sprintf("waiting for the index of %s: %s", root, logged))
		}
		return nil
	}
}

// How long a query waits for missing vectors, in query time-outs.
const (
	timeoutsPerBatch = 2
	timeoutsPerFill  = 5
)

// Fill times a fill of vectors for the queries that wait for it.
type Fill struct {
	Deadline time.Time // after which no query waits

	timeout time.Duration // of a query
	over    context.Context
	release context.CancelFunc
	stallAt atomic.Pointer[time.Time]
}

// NewFill starts the clock.
func NewFill(queryTimeout time.Duration) *Fill {
	now := time.Now()
	f := &Fill{Deadline: now.Add(timeoutsPerFill * queryTimeout), timeout: queryTimeout}
	f.over, f.release = context.WithCancel(context.Background())
	f.stallAt.Store(new(now.Add(queryTimeout)))
	return f
}

// Advance notes progress, which puts off the time at which the fill counts as stalled.
func (f *Fill) Advance() { f.stallAt.Store(new(time.Now().Add(timeoutsPerBatch * f.timeout))) }

// Release ends every [Fill.Await]: the fill is over, or is for a model that does not answer yet.
func (f *Fill) Release() { f.release() }

// Stalls waits until the fill makes no progress. It returns false if ctx ends first.
func (f *Fill) Stalls(ctx context.Context) bool {
	for time.Now().Before(*f.stallAt.Load()) {
		select {
		case <-time.After(time.Until(*f.stallAt.Load())):
		case <-ctx.Done():
			return false
		}
	}
	return true
}

// Await waits as long as a query should. It returns ctx's error.
func (f *Fill) Await(ctx context.Context) error {
	limited, cancel := context.WithDeadline(ctx, f.Deadline)
	defer cancel()
	defer context.AfterFunc(f.over, cancel)()
	f.Stalls(limited)
	return ctx.Err()
}
