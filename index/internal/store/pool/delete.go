package pool

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gofrs/flock"

	"github.com/codeindex-go/indexer/internal/format/atomicfile"
)

// asideSuffix ends the name of a segment that collection is about to delete.
const asideSuffix = ".aside"

// deleteUnused deletes those of the segments that no writer has pinned and that mark still finds unused.
func (p *Pool) deleteUnused(ids []uint64, list map[uint64]Stored, mark func() (Marks, error)) error {
	const mostLocks = 128 // each holds a descriptor
	var failures []error
	for batch := range slices.Chunk(ids, mostLocks) {
		failures = append(failures, p.deleteBatch(batch, list, mark))
	}
	return errors.Join(failures...)
}

func (p *Pool) deleteBatch(ids []uint64, list map[uint64]Stored, mark func() (Marks, error)) error {
	var locked []uint64
	for _, id := range ids {
		lock, err := p.tryLock(pinName(id), (*flock.Flock).TryLock)
		if err != nil {
			return err
		}
		if lock != nil {
			defer deleteLock(lock)
			locked = append(locked, id)
		}
	}
	if len(locked) == 0 {
		return nil
	}
	marks, err := mark() // a writer may have come and gone
	if err != nil {
		return err
	}
	locked = slices.DeleteFunc(locked, marks.has)
	// A writer of the first release takes no pin, and may start at any moment. So
	// the segments are put out of its sight, and come back if mark then meets one.
	var failures []error
	for _, id := range locked {
		failures = append(failures, rename(p.segmentPath(id), p.segmentPath(id)+asideSuffix))
	}
	marks, err = mark()
	for _, id := range locked {
		if aside := p.segmentPath(id) + asideSuffix; err != nil || marks.has(id) {
			failures = append(failures, rename(aside, p.segmentPath(id)))
		} else {
			failures = append(failures, remove(aside), p.delete(id, maps.Keys(list[id].Sidecars)))
		}
	}
	return errors.Join(append(failures, err)...)
}

func rename(from, to string) error {
	if err := os.Rename(from, to); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// sweepLeftovers deletes what killed processes were writing, and puts back what they had set aside.
func (p *Pool) sweepLeftovers(mark func() (Marks, error)) error {
	entries, err := os.ReadDir(p.dir())
	failures := []error{err}
	var dead []string
	for _, entry := range entries {
		name, path := entry.Name(), filepath.Join(p.dir(), entry.Name())
		owner, _, _ := strings.Cut(name, ".")
		id, _ := strconv.ParseUint(owner, 16, 64)
		switch filepath.Ext(name) {
		case asideSuffix:
			if lock, _ := p.tryLock(pinName(id), (*flock.Flock).TryLock); lock != nil {
				failures = append(failures, rename(path, p.segmentPath(id)))
				deleteLock(lock)
			}
		case atomicfile.TempSuffix:
			model, _, isJournal := strings.Cut(name, journalSuffix)
			isSidecar := strings.Contains(name, vectorsSuffix+".")
			beingWritten := p.Shared(pinName(id)) || isJournal && p.Locked(journalLock+model) || isSidecar && p.Locked(vectorsLock)
			if !beingWritten {
				dead = append(dead, path)
			}
		}
	}
	if len(dead) > 0 {
		if _, err := mark(); err != nil { // they may be a writer's that takes no pins
			return err
		}
	}
	for _, path := range dead {
		failures = append(failures, remove(path))
	}
	names, err := p.LockNames()
	for _, name := range names {
		if strings.HasPrefix(name, pinPrefix) {
			p.DeleteLock(name)
		}
	}
	return errors.Join(append(failures, err)...)
}
