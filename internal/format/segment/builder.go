package segment

import (
	"encoding/binary"
	"io"
	"slices"

	"github.com/codeindex-go/indexer/internal/format/blockfile"
	"github.com/codeindex-go/indexer/internal/format/postings"
	"github.com/codeindex-go/indexer/internal/search/terms"
)

// The limits of one segment bound the memory of a build and the cost of a
// compaction, and keep a query's scores for one segment in the CPU's cache.
const (
	FullRows     = 1 << 16
	fullEntries  = 1 << 15 // an owner is 16 bits
	fullPostings = 5 << 20
)

// Builder gathers entries into a segment. The zero value is ready.
type Builder struct {
	columns
	postings postings.Builder
}

type columns struct {
	keys                                   []Key
	firstRows, entryLengths, symbolOffsets []uint32
	hashes                                 []uint64
	lengths, owners                        []uint16
	ranges                                 []uint32
	symbols, labels, fallbacks             []byte
	kinds                                  []string
	last                                   Fragment
	lastLabel                              uint32
}

// Entries returns the number of entries so far.
func (b *Builder) Entries() int { return len(b.keys) }

// Full reports whether the segment should be written before more is added.
func (b *Builder) Full() bool {
	return len(b.hashes) >= FullRows || len(b.keys) >= fullEntries || b.postings.Len() >= fullPostings
}

// Fits reports whether that many more entries and rows may be added at once.
func (b *Builder) Fits(entries, rows int) bool {
	return len(b.keys) == 0 || len(b.keys)+entries <= fullEntries && len(b.hashes)+rows <= FullRows
}

// Add appends an entry and returns its number.
func (b *Builder) Add(e *Entry) int {
	entry := b.startEntry(e.Key, e.symbols, e.Fallback)
	start := 0
	for i, f := range e.Fragments {
		row := b.addRow(f, e.Hashes[i], e.lengths[i])
		for _, use := range e.uses[start:e.useEnds[i]] {
			b.postings.Add(use.Term(), postings.Of(row, use.Use()))
		}
		start = e.useEnds[i]
	}
	return entry
}

// Copy appends entries of another segment, which must be in rising order.
func (b *Builder) Copy(from *Segment, entries []int) {
	moved := make([]int, from.Rows()) // the new row, from 1
	lengths, fallbacks := from.Lengths(), from.Fallbacks()
	for _, entry := range entries {
		b.startEntry(from.Key(entry), from.encodedSymbols(entry), fallbacks[entry])
		for row, end := from.RowsOf(entry); row < end; row++ {
			moved[row] = 1 + b.addRow(from.Fragment(row), from.Hash(row), lengths[row])
		}
	}
	var decoded []postings.Posting
	from.Postings.Each(func(term terms.Term, list postings.List) {
		decoded = from.Postings.Decode(decoded[:0], list)
		for _, p := range decoded {
			if row := moved[p.Document()]; row > 0 {
				b.postings.Add(term, postings.Of(row-1, p.Use()))
			}
		}
	})
}

func (c *columns) startEntry(key Key, symbols []byte, fallback string) int {
	if fallback != "" {
		c.fallbacks = blockfile.AppendText(binary.AppendUvarint(c.fallbacks, uint64(len(c.keys))), fallback)
	}
	c.keys = append(c.keys, key)
	c.firstRows = append(c.firstRows, uint32(len(c.hashes)))
	c.entryLengths = append(c.entryLengths, 0)
	c.symbolOffsets = append(c.symbolOffsets, uint32(len(c.symbols)))
	c.symbols = append(c.symbols, symbols...)
	return len(c.keys) - 1
}

func (c *columns) addRow(f Fragment, hash uint64, length uint16) int {
	if len(c.labels) == 0 || f.Symbol != c.last.Symbol || f.Kind != c.last.Kind {
		kind := slices.Index(c.kinds, f.Kind)
		if kind < 0 {
			kind, c.kinds = len(c.kinds), append(c.kinds, f.Kind)
		}
		c.last, c.lastLabel = f, uint32(len(c.labels))
		c.labels = blockfile.AppendText(binary.AppendUvarint(c.labels, uint64(kind)), f.Symbol)
	}
	entry := len(c.keys) - 1
	c.entryLengths[entry] += uint32(length)
	c.ranges = append(c.ranges, uint32(f.StartByte), uint32(f.EndByte), uint32(f.StartLine), uint32(f.EndLine), c.lastLabel)
	c.hashes, c.lengths, c.owners = append(c.hashes, hash), append(c.lengths, length), append(c.owners, uint16(entry))
	return len(c.hashes) - 1
}

// WriteTo writes the segment and empties the builder.
func (b *Builder) WriteTo(w io.Writer) (int64, error) {
	c := b.columns
	b.columns = columns{}
	sections := make([][]byte, listsSection+1)
	for _, key := range c.keys {
		sections[keysSection] = append(sections[keysSection], key[:]...)
	}
	for _, kind := range c.kinds {
		sections[kindsSection] = blockfile.AppendText(sections[kindsSection], kind)
	}
	sections[keyTableSection] = buildTable(len(c.keys), func(entry int) uint64 { return c.keys[entry].hash() })
	sections[firstRowsSection] = blockfile.Bytes(append(c.firstRows, uint32(len(c.hashes))))
	sections[entryLengthsSection] = blockfile.Bytes(c.entryLengths)
	sections[symbolOffsetsSection] = blockfile.Bytes(append(c.symbolOffsets, uint32(len(c.symbols))))
	sections[symbolsSection] = c.symbols
	sections[hashesSection] = blockfile.Bytes(c.hashes)
	sections[hashTableSection] = buildTable(len(c.hashes), func(row int) uint64 { return c.hashes[row] })
	sections[lengthsSection] = blockfile.Bytes(c.lengths)
	sections[ownersSection] = blockfile.Bytes(c.owners)
	sections[rangesSection] = blockfile.Bytes(c.ranges)
	sections[labelsSection] = c.labels
	sections[bucketsSection], sections[listsSection] = b.postings.Encode()
	if len(c.fallbacks) > 0 {
		sections = append(sections, c.fallbacks)
	}
	return blockfile.Write(w, format, sections...)
}
