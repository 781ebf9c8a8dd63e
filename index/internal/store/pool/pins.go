package pool

import (
	"context"
	"fmt"
	"os"
	"sync"

	"github.com/gofrs/flock"
)

// A writer pins each segment that it writes or takes over, by sharing a lock of
// that name. Collection deletes a segment only while it holds that lock alone.
// Neither waits for the other, so a suspended one holds up only its own segments.
func pinName(id uint64) string { return fmt.Sprintf("%s%016x", pinPrefix, id) }

// pins are those of this process. One lasts until all who were writing when it was taken have ended.
type pins struct {
	mu      sync.Mutex
	writers map[*writing]bool
}

type writing struct{ held map[uint64]*flock.Flock }

// Share makes the caller a writer: until unlock is called, collection spares the
// segments that it writes or finds. Hold it until a manifest names them.
func (p *Pool) Share(ctx context.Context, wait Wait) (unlock func(), err error) {
	// The first release knows no pins, and collects only while it has this lock alone.
	release, err := p.LockShared(ctx, poolLock, wait)
	if err != nil {
		return nil, err
	}
	w := &writing{held: map[uint64]*flock.Flock{}}
	p.pins.mu.Lock()
	defer p.pins.mu.Unlock()
	if p.pins.writers == nil {
		p.pins.writers = map[*writing]bool{}
	}
	p.pins.writers[w] = true
	return func() {
		p.pins.mu.Lock()
		delete(p.pins.writers, w)
		p.pins.mu.Unlock()
		for id, lock := range w.held {
			_ = lock.Close()
			p.DeleteLock(pinName(id))
		}
		release()
	}, nil
}

// pin fails if collection is deleting the segment, or no lock file can be made.
func (p *Pool) pin(id uint64) bool {
	p.pins.mu.Lock()
	defer p.pins.mu.Unlock()
	for w := range p.pins.writers {
		if w.held[id] == nil {
			lock := p.shareSoon(pinName(id))
			if lock == nil {
				return false
			}
			w.held[id] = lock
		}
	}
	return true
}

// pinStored pins a segment that was opened earlier, and reports whether it is still in the pool.
func (p *Pool) pinStored(id uint64) bool {
	if !p.pin(id) {
		return false
	}
	_, err := os.Stat(p.segmentPath(id))
	return err == nil
}
