package postings

import (
	"encoding/binary"
	"slices"

	"github.com/codeindex-go/indexer/internal/format/blockfile"
	"github.com/codeindex-go/indexer/internal/search/terms"
)

const (
	idBits         = 64 - terms.Bits
	idMask         = 1<<idBits - 1
	termsPerBucket = 8
)

// Builder collects the postings of a [Table]. The zero value is ready.
type Builder struct {
	slots  []uint64 // open addressing: a term in the high bits, its id (from 1) in the low
	unique int
	added  []added

	ends   []uint32 // kept between segments, as are the two below
	sorted []Posting
	lists  []byte
}

type added struct {
	id      uint32
	posting Posting
}

// Len returns the number of postings so far.
func (b *Builder) Len() int { return len(b.added) }

// Add records a posting. Each term's documents must come in rising order.
func (b *Builder) Add(term terms.Term, posting Posting) {
	b.added = append(b.added, added{b.id(term), posting})
}

func (b *Builder) id(term terms.Term) uint32 {
	if 2*b.unique >= len(b.slots) {
		b.grow()
	}
	mask := uint64(len(b.slots) - 1)
	for i := uint64(term) & mask; ; i = (i + 1) & mask {
		if b.slots[i] == 0 {
			b.unique++
			b.slots[i] = uint64(term)<<idBits | uint64(b.unique)
		}
		if slot := b.slots[i]; terms.Term(slot>>idBits) == term {
			return uint32(slot & idMask)
		}
	}
}

func (b *Builder) grow() {
	old := b.slots
	b.slots = make([]uint64, max(256, 2*len(old)))
	mask := uint64(len(b.slots) - 1)
	for _, slot := range old {
		if slot != 0 {
			i := slot >> idBits & mask
			for b.slots[i] != 0 {
				i = (i + 1) & mask
			}
			b.slots[i] = slot
		}
	}
}

// Encode returns the two sections of a [Table] and empties the builder.
// They are valid until the next Encode.
func (b *Builder) Encode() (buckets, lists []byte) {
	b.groupByTerm()
	order := slices.DeleteFunc(b.slots, func(slot uint64) bool { return slot == 0 })
	slices.Sort(order)

	count := len(order)/termsPerBucket + 1
	offsets := make([]uint32, 0, count+1)
	lists = b.lists[:0]
	var list []byte
	for _, slot := range order {
		term, id := terms.Term(slot>>idBits), slot&idMask
		for len(offsets) <= bucketOf(term, count) {
			offsets = append(offsets, uint32(len(lists)))
		}
		list = appendList(list[:0], b.sorted[b.ends[id-1]:b.ends[id]])
		lists = append(binary.LittleEndian.AppendUint32(lists, uint32(term)), byte(term>>32))
		lists = append(binary.AppendUvarint(lists, uint64(len(list))), list...)
	}
	for len(offsets) <= count {
		offsets = append(offsets, uint32(len(lists)))
	}
	clear(b.slots)
	b.unique, b.added, b.lists = 0, b.added[:0], lists
	return blockfile.Bytes(offsets), lists
}

// groupByTerm is a counting sort, which keeps each term's documents in order.
func (b *Builder) groupByTerm() {
	b.ends = slices.Grow(b.ends[:0], b.unique+2)[:b.unique+2]
	clear(b.ends)
	for _, a := range b.added {
		b.ends[a.id+1]++
	}
	for id := 1; id < len(b.ends); id++ {
		b.ends[id] += b.ends[id-1]
	}
	b.sorted = slices.Grow(b.sorted[:0], len(b.added))[:len(b.added)]
	for _, a := range b.added {
		b.sorted[b.ends[a.id]] = a.posting
		b.ends[a.id]++
	}
}

func appendList(dst []byte, postings []Posting) []byte {
	previous := 0
	for _, p := range postings {
		gap := uint64(p.Document()-previous) << 2
		previous = p.Document()
		if code := p.Use() - 1; code < explicitUse {
			dst = binary.AppendUvarint(dst, gap|uint64(code))
		} else {
			dst = append(binary.AppendUvarint(dst, gap|explicitUse), byte(p.Use()))
		}
	}
	return dst
}
