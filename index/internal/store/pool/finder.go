package pool

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"
	"sync"

	"github.com/codeindex-go/indexer/internal/format/bitmap"
	"github.com/codeindex-go/indexer/internal/format/blockfile"
	"github.com/codeindex-go/indexer/internal/format/segment"
	"github.com/codeindex-go/indexer/internal/format/vectorfile"
)

// Finder looks for work that is already done, in every segment that the pool
// held when it was made. Damage there is a miss: the work is done again.
// It is safe for concurrent use.
type Finder struct {
	sources []*source
}

type source struct {
	id        uint64
	segment   *Ref[*segment.Segment]
	vectors   *Ref[*vectorfile.Shard]
	preferred bool
	usable    func() bool // pins it, and verifies one that is not preferred
	twins     func() map[uint64]int
}

// NewFinder opens the pool for lookups. The preferred segments, a root's own,
// are tried first; any other is verified before an entry of it is handed out.
func (p *Pool) NewFinder(model string, preferred []uint64) (*Finder, error) {
	list, err := p.List()
	if err != nil {
		return nil, err
	}
	rank := func(id uint64) int64 {
		if slices.Contains(preferred, id) {
			return 1 << 62
		}
		return list[id].Size // large ones first, so that a root ends up with few
	}
	ids := slices.SortedFunc(maps.Keys(list), func(a, b uint64) int { return cmp.Or(cmp.Compare(rank(b), rank(a)), cmp.Compare(a, b)) })
	f := &Finder{}
	for _, id := range ids {
		ref, err := p.Segment(id)
		if errors.Is(err, fs.ErrNotExist) && list[id].Size > 0 { // collected meanwhile, perhaps into a segment that is not listed
			if _, err := os.Lstat(p.segmentPath(id)); errors.Is(err, fs.ErrNotExist) {
				f.Close()
				return p.NewFinder(model, preferred)
			}
		}
		if err != nil {
			continue
		}
		s := &source{id: id, segment: ref, preferred: slices.Contains(preferred, id)}
		s.usable = sync.OnceValue(func() bool {
			if pinned := p.pinStored(id); !pinned || s.preferred {
				return pinned
			}
			_, sound, _ := p.Purge(id, model)
			return sound
		})
		if _, ok := list[id].Sidecars[VectorsOf(model)]; ok {
			s.vectors, _ = p.Vectors(id, model)
			s.twins = sync.OnceValue(s.findTwins)
		}
		f.sources = append(f.sources, s)
	}
	return f, nil
}

// Close releases the segments.
func (f *Finder) Close() {
	for _, s := range f.sources {
		s.segment.Release()
		s.vectors.Release()
	}
}

// Entry finds a file's entry, and its number of fragments. Of several copies
// in the preferred segments it takes the one that is in use, so that a root's
// statistics never count a content twice.
func (f *Finder) Entry(key segment.Key, inUse func(Place) bool) (place Place, fragments int, ok bool) {
	for _, s := range f.sources {
		if ok && !s.preferred {
			break
		}
		entry, n, found := s.findEntry(key)
		if !found || !s.usable() {
			continue
		}
		if inUse(Place{s.id, entry}) {
			return Place{s.id, entry}, n, true
		}
		if !ok {
			place, fragments, ok = Place{s.id, entry}, n, true
		}
	}
	return place, fragments, ok
}

func (s *source) findEntry(key segment.Key) (entry, fragments int, ok bool) {
	var damage error
	defer blockfile.Guard(&damage)()
	entry, found := s.segment.Value.FindEntry(key)
	if !found {
		return 0, 0, false
	}
	first, end := s.segment.Value.RowsOf(entry)
	return entry, end - first, true
}

// Code appends the vector code of a fragment's text, if any segment has it.
func (f *Finder) Code(dst []byte, hash uint64) (_ []byte, ok bool) {
	for _, s := range f.sources {
		if s.vectors != nil {
			if code := s.findCode(dst, hash); len(code) > len(dst) {
				return code, true
			}
		}
	}
	return dst, false
}

func (s *source) findCode(dst []byte, hash uint64) (code []byte) {
	var damage error
	defer blockfile.Guard(&damage)()
	if row, ok := s.segment.Value.FindRow(hash); ok {
		if !s.hasVector(row) {
			if twin, ok := s.twins()[hash]; ok {
				row = twin
			}
		}
		code, _ = s.vectors.Value.Code(dst, row)
	}
	return code
}

func (s *source) hasVector(row int) bool {
	present := bitmap.Bitmap(s.vectors.Value.Present())
	return row < 64*len(present) && present.Has(row)
}

// findTwins returns the rows that have a vector while the row that stands for their text has none.
func (s *source) findTwins() map[uint64]int {
	var damage error
	defer blockfile.Guard(&damage)()
	twins, seg := map[uint64]int{}, s.segment.Value
	for row := range seg.Rows() {
		if s.hasVector(row) {
			if first, _ := seg.FindRow(seg.Hash(row)); !s.hasVector(first) {
				twins[seg.Hash(row)] = row
			}
		}
	}
	return twins
}

// Dimension returns that of the model's vectors, or 0 if the pool has none.
func (f *Finder) Dimension() int {
	for _, s := range f.sources {
		if s.vectors != nil {
			return s.vectors.Value.Dimension()
		}
	}
	return 0
}
