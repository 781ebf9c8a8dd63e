// Package pool keeps the segments and vector sidecars that all roots share.
package pool

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/codeindex-go/indexer/internal/format/atomicfile"
	"github.com/codeindex-go/indexer/internal/format/segment"
	"github.com/codeindex-go/indexer/internal/format/vectorfile"
)

const (
	segmentSuffix = ".seg"
	vectorsSuffix = ".vec"
)

// Place is where an entry lies.
type Place struct {
	Segment uint64
	Entry   int
}

// Pool is the pool of one data directory. It is safe for concurrent use.
type Pool struct {
	Disk atomicfile.Disk

	home     string
	fullRows int
	probing  sync.Mutex
	pins     pins
	segments cache[*segment.Segment]
	shards   cache[*vectorfile.Shard]
}

// New returns the pool in home, whose segments are full at fullRows at the
// latest. Nothing is created until something is written.
func New(home string, disk atomicfile.Disk, fullRows int) *Pool {
	return &Pool{home: home, Disk: disk, fullRows: fullRows}
}

func (p *Pool) dir() string { return filepath.Join(p.home, "pool") }

func (p *Pool) segmentPath(id uint64) string {
	return filepath.Join(p.dir(), fmt.Sprintf("%016x%s", id, segmentSuffix))
}

func (p *Pool) vectorsPath(id uint64, model string) string {
	return filepath.Join(p.dir(), fmt.Sprintf("%016x.%s%s", id, model, vectorsSuffix))
}

// Segment opens a segment. Release it after use.
func (p *Pool) Segment(id uint64) (*Ref[*segment.Segment], error) {
	return p.segments.acquire(p.segmentPath(id), segment.Open)
}

// Vectors opens a segment's sidecar for a model, or returns nil if there is none.
func (p *Pool) Vectors(id uint64, model string) (*Ref[*vectorfile.Shard], error) {
	ref, err := p.shards.acquire(p.vectorsPath(id, model), vectorfile.Open)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return ref, err
}

// Stored describes one segment on disk.
type Stored struct {
	Size     int64            // of the segment alone; 0 if only sidecars are left
	LastUsed time.Time        // when it was written, or last dropped by a root
	Sidecars map[string]int64 // sizes by model
}

func (s Stored) totalSize() int64 {
	size := s.Size
	for _, sidecar := range s.Sidecars {
		size += sidecar
	}
	return size
}

// List returns what the pool holds now.
func (p *Pool) List() (map[uint64]Stored, error) {
	entries, err := os.ReadDir(p.dir())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	list := map[uint64]Stored{}
	for _, entry := range entries {
		name, rest, _ := strings.Cut(entry.Name(), ".")
		id, err := strconv.ParseUint(name, 16, 64)
		if err != nil {
			continue
		}
		info, err := entry.Info()
		if err != nil {
			continue // collected meanwhile
		}
		stored := list[id]
		if model, ok := strings.CutSuffix(rest, vectorsSuffix); ok {
			if stored.Sidecars == nil {
				stored.Sidecars = map[string]int64{}
			}
			stored.Sidecars[model] = info.Size()
		} else if "."+rest == segmentSuffix {
			stored.Size, stored.LastUsed = info.Size(), info.ModTime()
		} else {
			continue
		}
		list[id] = stored
	}
	return list, nil
}

// Size returns the bytes that some segments take, with their vectors for a model.
func (p *Pool) Size(ids []uint64, model string) int64 {
	var size int64
	for _, id := range ids {
		for _, path := range []string{p.segmentPath(id), p.vectorsPath(id, model)} {
			if info, err := os.Stat(path); err == nil {
				size += info.Size()
			}
		}
	}
	return size
}

// Touch starts a segment's days of grace. If it fails they are only shorter.
func (p *Pool) Touch(id uint64) {
	now := time.Now()
	_ = os.Chtimes(p.segmentPath(id), now, now)
}

// TouchVectors does the same for the vectors of a model that a root gives up.
func (p *Pool) TouchVectors(id uint64, model string) {
	now := time.Now()
	_ = os.Chtimes(p.vectorsPath(id, model), now, now)
}
