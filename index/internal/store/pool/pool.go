// Package pool keeps the segments and sidecars that all roots share.
package pool

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/codeindex-go/indexer/internal/format/atomicfile"
	"github.com/codeindex-go/indexer/internal/format/ngram"
	"github.com/codeindex-go/indexer/internal/format/segment"
	"github.com/codeindex-go/indexer/internal/format/vectorfile"
)

const segmentSuffix = ".seg"

// Sidecar names a file of data that is derived from one segment: ID.NAME.KIND. It is deleted
// with its segment, whatever its kind. A new kind needs a checker, a place in [sidecarsInUse], and
// code in [Writer] that writes it, also when segments are merged.
type Sidecar struct{ Kind, Name string }

// vectorsKind is the kind of sidecar that is named by a model's ID.
const vectorsKind = "vec"

// grams is the sidecar that tells which entries may hold a text.
var grams = Sidecar{"gram", "text"}

// checkers verify every byte of a sidecar, by kind.
var checkers = map[string]func(path string) error{
	vectorsKind: func(path string) error { return verifyFile(path, vectorfile.Open) },
	grams.Kind:  func(path string) error { return verifyFile(path, ngram.Open) },
}

// VectorsOf names a model's sidecar.
func VectorsOf(model string) Sidecar { return Sidecar{vectorsKind, model} }

// sidecarsInUse returns those that a root with a model reads.
func sidecarsInUse(model string) []Sidecar { return []Sidecar{VectorsOf(model), grams} }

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
	mapped   cache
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

func (p *Pool) sidecarPath(id uint64, s Sidecar) string {
	return filepath.Join(p.dir(), fmt.Sprintf("%016x.%s.%s", id, s.Name, s.Kind))
}

// Segment opens a segment. Release it after use.
func (p *Pool) Segment(id uint64) (*Ref[*segment.Segment], error) {
	return acquire(&p.mapped, p.segmentPath(id), segment.Open)
}

// Vectors opens a segment's sidecar for a model, or returns nil if there is none.
func (p *Pool) Vectors(id uint64, model string) (*Ref[*vectorfile.Shard], error) {
	return openSidecar(p, id, VectorsOf(model), vectorfile.Open)
}

// Grams opens a segment's n-grams, or returns nil if it has none.
func (p *Pool) Grams(id uint64) (*Ref[*ngram.Table], error) {
	return openSidecar(p, id, grams, ngram.Open)
}

// WriteGrams writes a segment's n-grams, from a filter for each entry.
func (p *Pool) WriteGrams(id uint64, filters []ngram.Filter) error {
	return p.Disk.Write(p.sidecarPath(id, grams), ngram.Filters(filters))
}

func openSidecar[T io.Closer](p *Pool, id uint64, s Sidecar, open func(path string) (T, error)) (*Ref[T], error) {
	ref, err := acquire(&p.mapped, p.sidecarPath(id, s), open)
	return ref, unlessMissing(err)
}

func unlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// Stored describes one segment on disk.
type Stored struct {
	Size     int64             // of the segment alone; 0 if only sidecars are left
	LastUsed time.Time         // when it was written, or last dropped by a root
	Sidecars map[Sidecar]int64 // their sizes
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
	if unlessMissing(err) != nil {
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
		switch ext := filepath.Ext(rest); {
		case "."+rest == segmentSuffix:
			stored.Size, stored.LastUsed = info.Size(), info.ModTime()
		case ext == "" || ext == asideSuffix || ext == journalSuffix || ext == atomicfile.TempSuffix:
			continue
		default:
			if stored.Sidecars == nil {
				stored.Sidecars = map[Sidecar]int64{}
			}
			stored.Sidecars[Sidecar{ext[1:], strings.TrimSuffix(rest, ext)}] = info.Size()
		}
		list[id] = stored
	}
	return list, nil
}

// Size returns the bytes that some segments take, with the sidecars of a root that has a model.
func (p *Pool) Size(ids []uint64, model string) (size int64) {
	for _, id := range ids {
		for path := range p.filesOf(id, model) {
			if info, err := os.Stat(path); err == nil {
				size += info.Size()
			}
		}
	}
	return size
}

// filesOf returns the paths of a segment and its sidecars in use, each with its checker.
func (p *Pool) filesOf(id uint64, model string) map[string]func(string) error {
	files := map[string]func(string) error{p.segmentPath(id): func(path string) error { return verifyFile(path, segment.Open) }}
	for _, s := range sidecarsInUse(model) {
		files[p.sidecarPath(id, s)] = func(path string) error { return unlessMissing(checkers[s.Kind](path)) }
	}
	return files
}

// Touch starts the [Grace] of a segment that a root gives up. If it fails, that is only shorter.
func (p *Pool) Touch(id uint64) { touch(p.segmentPath(id)) }

// TouchSidecar does the same for a sidecar.
func (p *Pool) TouchSidecar(id uint64, s Sidecar) { touch(p.sidecarPath(id, s)) }

func touch(path string) {
	now := time.Now()
	_ = os.Chtimes(path, now, now)
}
