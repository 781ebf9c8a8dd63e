package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/codeindex-go/indexer/index/internal/report"
	"github.com/codeindex-go/indexer/index/internal/store/pool"
	"github.com/codeindex-go/indexer/index/internal/wait"
	"github.com/codeindex-go/indexer/internal/format/blockfile"
	"github.com/codeindex-go/indexer/internal/model/retry"
)

// Collect deletes the indexes of roots that are gone, and the data that no root uses.
func (s *Store) Collect(ctx context.Context, c pool.Collection) error {
	c.Mark, c.Paid = s.mark, s.IsPaid
	goneErr := s.deleteGone(ctx)
	err := errors.Join(goneErr, s.Pool.Collect(ctx, c))
	if errors.Is(err, blockfile.ErrNewer) { // of another root, so it must not pass for this one's
		return errors.New("unused data is kept, as a newer release shares the data directory (" + err.Error() + "); upgrade indexer")
	}
	return err
}

// Presence says whether a root's directory is there.
type Presence int

// The presences.
const (
	Present   Presence = iota
	Deleted            // or moved
	Unmounted          // its parent is missing too, so it may be on a disk that comes back
)

// Presence looks for the root's directory.
func (r Record) Presence() Presence {
	if _, err := os.Stat(r.Root); !errors.Is(err, fs.ErrNotExist) {
		return Present
	}
	if exists(filepath.Dir(r.Root)) {
		return Deleted
	}
	return Unmounted
}

// missingFor returns the time since the root was first found missing, and notes that if this is the first time.
func (r Record) missingFor() time.Duration {
	path := filepath.Join(string(r.Dir), "missing")
	if info, err := os.Stat(path); err == nil && !info.ModTime().Before(r.LastSync()) {
		return time.Since(info.ModTime())
	}
	r.note(path)
	return 0
}

// Expired reports whether the index of a root that is gone should go too.
func (s *Store) Expired(r Record) bool {
	switch presence := r.Presence(); {
	case presence == Present:
		return false
	case s.IsPaid(r.Model.ID) || s.IsPaid(r.NextModel):
		return r.missingFor() > pool.PaidGrace
	default:
		return presence == Deleted || time.Since(r.LastSync()) > pool.Grace
	}
}

// deleteGone deletes the indexes of roots that are gone, and what roots without an index have left.
func (s *Store) deleteGone(ctx context.Context) error {
	records, err := s.Records()
	for _, r := range records {
		if r.Err != nil || !s.Expired(r) {
			continue
		}
		unlock, taken := s.Pool.Lock(ctx, r.ID(), pool.NoWait)
		if taken != nil {
			continue
		}
		for _, id := range r.Segments {
			s.Pool.Touch(id) // a moved repository finds its files again
		}
		err = errors.Join(err, r.Delete())
		unlock()
	}
	s.deleteLeftovers()
	return err
}

// deleteLeftovers is best effort: what stays goes with the next collection.
func (s *Store) deleteLeftovers() {
	indexed := func(id string) bool { return Dir(filepath.Join(s.Home, "roots", id)).Exists() }
	names, _ := s.Pool.LockNames()
	for _, name := range names {
		// A root's other locks are left alone while it is being built.
		if id, _, _ := strings.Cut(name, "."); IsShortHash(id) && !indexed(id) && !s.Pool.Locked(id) {
			s.Pool.DeleteLock(name)
		}
	}
	deleteEach(filepath.Join(s.Home, "suspects"), func(id string, age time.Duration) bool {
		return age > pool.Grace && !indexed(id) // a first build that crashed needs them
	})
	deleteEach(filepath.Join(s.Home, "cookies"), func(name string, age time.Duration) bool {
		if id, _, _ := strings.Cut(name, "."); IsShortHash(id) && !s.Pool.Shared(id+pool.WatchLock) {
			return true
		}
		return age > 24*time.Hour // a live owner makes another
	})
}

func deleteEach(dir string, unwanted func(name string, age time.Duration) bool) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && unwanted(entry.Name(), time.Since(info.ModTime())) {
			_ = os.RemoveAll(filepath.Join(dir, entry.Name()))
		}
	}
}

// mark returns the segments that heads name. The error is a [pool.Holder] while
// a writer of the first release is at work, since it may rely on any segment.
func (s *Store) mark() (pool.Marks, error) {
	// Locks are looked at before heads, so a writer that has unlocked meanwhile has its segments in a head.
	names, err := s.Pool.LockNames()
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		if IsShortHash(name) && s.heldWithoutNote(name) {
			return nil, pool.Holder{Lock: name}
		}
	}
	used, err := s.Pool.Used()
	if err != nil {
		return nil, err
	}
	records, err := s.Records()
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

// heldWithoutNote recognises a writer of the first release. It looks several times, as every holder lacks a note for a moment.
func (s *Store) heldWithoutNote(name string) bool {
	for range 4 {
		if !s.Pool.Locked(name) || s.Pool.Announced(name) {
			return false
		}
		time.Sleep(5 * time.Millisecond)
	}
	return true
}

// Forget deletes the index, and at once all data that no other root uses.
func (r *Root) Forget(ctx context.Context, tracker *report.Tracker) error {
	if err := r.delete(ctx, tracker); err != nil {
		return err
	}
	briefly := retry.Policy{First: holderCheck, Longest: holderCheck, Attempts: int(wait.ForProcess / holderCheck)}
	err := briefly.Do(ctx, func() error {
		err := r.Collect(ctx, pool.Collection{Forget: true})
		if errors.As(err, new(pool.Holder)) {
			return err
		}
		return retry.Permanent(err)
	})
	if errors.As(err, new(pool.Holder)) {
		r.Log.Warn(fmt.Sprintf("the data of %s is left for a later collection: %v", r.Path, err))
		return nil
	}
	return r.Explain(err)
}

func (r *Root) delete(ctx context.Context, tracker *report.Tracker) error {
	unlock, err := r.Lock(ctx, wait.Forever(r.Log, r.Path), tracker)
	if err != nil {
		return err
	}
	defer unlock()
	if err := r.CheckVersion(); err != nil {
		return err
	}
	defer r.Close()
	return r.Dir.Delete()
}
