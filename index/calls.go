package index

import (
	"context"
	"sync"
)

// calls lets Close interrupt the calls in progress, and wait for them before memory is unmapped.
type calls struct {
	parent  *calls // counts these calls too, if set
	mu      sync.Mutex
	running sync.WaitGroup
	life    context.Context
	end     context.CancelFunc
}

func (c *calls) init(parent *calls) {
	c.parent = parent
	c.life, c.end = context.WithCancel(context.Background())
}

// begin returns a context that also ends on close. Call done when the call returns.
func (c *calls) begin(ctx context.Context) (_ context.Context, done func(), err error) {
	if err := ctx.Err(); err != nil {
		return nil, nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.life.Err() != nil {
		return nil, nil, ErrClosed
	}
	parentDone := func() {}
	if c.parent != nil {
		if ctx, parentDone, err = c.parent.begin(ctx); err != nil {
			return nil, nil, err
		}
	}
	c.running.Add(1)
	ctx, cancel := context.WithCancel(ctx)
	stop := context.AfterFunc(c.life, cancel)
	return ctx, func() {
		stop()
		cancel()
		parentDone()
		c.running.Done()
	}, nil
}

// run makes do one call.
func (c *calls) run(ctx context.Context, do func(context.Context) error) error {
	ctx, done, err := c.begin(ctx)
	if err != nil {
		return err
	}
	defer done()
	return do(ctx)
}

// close reports whether it was the first.
func (c *calls) close() bool {
	c.mu.Lock()
	first := c.life.Err() == nil
	c.end()
	c.mu.Unlock()
	c.running.Wait()
	return first
}
