package daemon

import (
	"fmt"
	"io"
	"sync/atomic"

	"github.com/codeindex-go/indexer/internal/wire"
)

const (
	// smallMessage is what any request or answer may take, so that large ones which stall cannot keep it out.
	smallMessage  = 128 << 10
	defaultMemory = 128 << 20
)

// budget bounds the bytes of large bodies, or of large answers, that are on their way.
type budget struct {
	limit int64
	used  atomic.Int64
}

// charge is one message's share of a budget.
type charge struct {
	budget      *budget
	size, taken int64
}

// grow fails if the budget was spent already, so that one answer of any size passes when no other is waiting.
func (c *charge) grow(bytes int) error {
	c.size += int64(bytes)
	more := c.size - smallMessage - c.taken
	if more <= 0 {
		return nil
	}
	if c.budget.used.Add(more)-more >= c.budget.limit {
		c.budget.used.Add(-more)
		return fmt.Errorf("%w: slow clients hold the %d bytes that it has for large messages; try again", wire.ErrBusy, c.budget.limit)
	}
	c.taken += more
	return nil
}

func (c *charge) release() {
	c.budget.used.Add(-c.taken)
	c.size, c.taken = 0, 0
}

// chargedReader charges for bytes as they arrive, not as they are promised.
type chargedReader struct {
	io.Reader
	charge *charge
}

func (r chargedReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if spent := r.charge.grow(n); spent != nil {
		return n, spent
	}
	return n, err
}
