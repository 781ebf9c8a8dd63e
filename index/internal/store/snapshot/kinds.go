package snapshot

import (
	"sync/atomic"

	"github.com/codeindex-go/indexer/internal/search/filekind"
)

// kindKnown marks a slot of Snapshot.kinds that has been filled.
const kindKnown = 1 << 8

// KindOf returns the kinds that all paths with an entry's content have in common.
// Queries ask for thousands, so each answer is kept.
func (s *Snapshot) KindOf(part *Part, entry int) filekind.Kind {
	s.kindsOnce.Do(func() {
		s.kinds = make(map[uint64][]atomic.Uint32, len(s.Parts))
		for _, p := range s.Parts {
			s.kinds[p.ID] = make([]atomic.Uint32, p.Segment.Entries())
		}
	})
	slot := &s.kinds[part.ID][entry]
	if known := slot.Load(); known != 0 {
		return filekind.Kind(known)
	}
	kind := ^filekind.Kind(0)
	for _, id := range s.AppendHolders(make([]int, 0, 4), part.ID, entry) {
		kind &= filekind.Of(s.Path(id))
	}
	slot.Store(kindKnown | uint32(kind))
	return kind
}
