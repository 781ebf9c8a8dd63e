package wait

import (
	"context"
	"sync/atomic"
	"time"
)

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
