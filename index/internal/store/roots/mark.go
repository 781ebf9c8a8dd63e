package roots

import (
	"errors"
	"time"

	"github.com/codeindex-go/indexer/index/internal/store/pool"
	"github.com/codeindex-go/indexer/internal/format/blockfile"
)

// Mark returns the segments that heads name. The error is a [pool.Holder] while
// a writer of the first release is at work, since it may rely on any segment.
func Mark(home string, p *pool.Pool) (pool.Marks, error) {
	// Locks are looked at before heads: a writer that has let go has published.
	names, err := p.LockNames()
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		if isID(name) && heldWithoutNote(p, name) {
			return nil, pool.Holder{Lock: name}
		}
	}
	used, err := p.Used()
	if err != nil {
		return nil, err
	}
	records, err := All(home)
	if err != nil {
		return nil, err
	}
	marks := pool.Marks{}
	for _, r := range records {
		if r.Err != nil && !errors.Is(r.Err, blockfile.ErrDamaged) { // after damage, its next sync starts afresh
			return nil, r.Err // what it uses is unknown, so nothing may go
		}
		for _, id := range r.Segments {
			marks[id] = append(append(marks[id], r.Model.ID, r.NextModel), used[r.ID()]...)
		}
	}
	return marks, nil
}

// heldWithoutNote looks again, as every holder is without one for a moment.
func heldWithoutNote(p *pool.Pool, name string) bool {
	for range 4 {
		if !p.Locked(name) || p.Announced(name) {
			return false
		}
		time.Sleep(5 * time.Millisecond)
	}
	return true
}
