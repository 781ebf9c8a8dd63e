package roots

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/codeindex-go/indexer/index/internal/store/pool"
)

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
	if _, err := os.Stat(filepath.Dir(r.Root)); err == nil {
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
func (r Record) Expired(paid func(model string) bool) bool {
	switch presence := r.Presence(); {
	case presence == Present:
		return false
	case paid(r.Model.ID) || paid(r.NextModel):
		return r.missingFor() > pool.PaidGrace
	default:
		return presence == Deleted || time.Since(r.LastSync()) > pool.Grace
	}
}

// DeleteGone deletes the indexes of roots that are gone, and what roots without an index have left.
func DeleteGone(ctx context.Context, home string, p *pool.Pool, paid func(model string) bool) error {
	records, err := All(home)
	for _, r := range records {
		if r.Err != nil || !r.Expired(paid) {
			continue
		}
		unlock, taken := p.Lock(ctx, r.ID(), pool.NoWait)
		if taken != nil {
			continue
		}
		for _, id := range r.Segments {
			p.Touch(id) // a moved repository finds its files again
		}
		err = errors.Join(err, r.Delete())
		unlock()
	}
	deleteLeftovers(home, p)
	return err
}

// deleteLeftovers is best effort: what stays goes with the next collection.
func deleteLeftovers(home string, p *pool.Pool) {
	indexed := func(id string) bool { return Dir(filepath.Join(home, "roots", id)).Exists() }
	names, _ := p.LockNames()
	for _, name := range names {
		// A root's other locks are left alone while it is being built.
		if id, _, _ := strings.Cut(name, "."); isID(id) && !indexed(id) && !p.Locked(id) {
			p.DeleteLock(name)
		}
	}
	deleteEach(filepath.Join(home, "suspects"), func(id string, age time.Duration) bool {
		return age > pool.Grace && !indexed(id) // a first build that crashed needs them
	})
	deleteEach(filepath.Join(home, "cookies"), func(name string, age time.Duration) bool {
		if id, _, _ := strings.Cut(name, "."); isID(id) && !p.Shared(id+pool.WatchLock) {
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

func isID(name string) bool { return len(name) == 16 && strings.Trim(name, "0123456789abcdef") == "" }
