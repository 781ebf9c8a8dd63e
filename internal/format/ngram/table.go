package ngram

import (
	"encoding/binary"
	"io"
	"math/bits"
	"slices"

	"github.com/codeindex-go/indexer/internal/format/bitmap"
	"github.com/codeindex-go/indexer/internal/format/blockfile"
)

var format = blockfile.Format{Kind: "gram", Version: 1}

const (
	sectionClasses = iota
	sectionBits
)

// classes counts the sizes of filters. Class 0 is the empty filter, and class c has 2^(c-1) words.
const classes = 19

func wordsOf(class int) int { return 1 << class >> 1 }

// Filters is those of a segment's entries, in order.
type Filters []Filter

// WriteTo writes them as a table.
func (all Filters) WriteTo(out io.Writer) (int64, error) {
	var members [classes][]Filter
	classOf, total := make([]byte, len(all)), 0
	for entry, filter := range all {
		class := bits.Len(uint(len(filter)))
		classOf[entry], members[class], total = byte(class), append(members[class], filter), total+len(filter)
	}
	words := make([]uint64, total+1) // one more, so that a reader may take 8 bytes from anywhere
	matrix := bitmap.Bitmap(words)
	for class, filters := range members {
		for i := range wordsOf(class) { // row by row, which keeps the writes near each other
			for lane, filter := range filters {
				for word := filter[i]; word != 0; word &= word - 1 {
					matrix.Add((64*i+bits.TrailingZeros64(word))*len(filters) + lane)
				}
			}
		}
		matrix = matrix[wordsOf(class)*len(filters):]
	}
	return blockfile.Write(out, format, classOf, blockfile.Bytes(words))
}

// Table is the filters of a segment's entries. It is safe for concurrent use.
// Its methods panic on damage, for [blockfile.Guard] to catch.
type Table struct {
	*blockfile.File
	classOf  []byte
	matrices [classes]matrix
}

// matrix holds the filters of one size. It has a row for each bit, and in each row a lane for each entry.
type matrix struct {
	entries []int
	start   int // in bits
}

// Open maps the table that [Filters.WriteTo] wrote to path.
func Open(path string) (*Table, error) {
	file, err := blockfile.Open(path, format)
	if err != nil {
		return nil, err
	}
	t := &Table{File: file}
	if err := t.load(); err != nil {
		_ = file.Close()
		return nil, err
	}
	return t, nil
}

func (t *Table) load() (err error) {
	defer blockfile.Guard(&err)()
	t.classOf = slices.Clone(t.Section(sectionClasses))
	for entry, class := range t.classOf {
		if class >= classes {
			t.Malformed("a filter is too large")
		}
		t.matrices[class].entries = append(t.matrices[class].entries, entry)
	}
	words := 0
	for class := range t.matrices {
		t.matrices[class].start = 64 * words
		words += wordsOf(class) * len(t.matrices[class].entries)
	}
	if t.Len(sectionBits) != 8*(words+1) {
		t.Malformed("the filters do not match their sizes")
	}
	return nil
}

// Filter returns an entry's filter, as it was added.
func (t *Table) Filter(entry int) Filter {
	if entry >= len(t.classOf) {
		t.Malformed("there are fewer filters than entries")
	}
	class := int(t.classOf[entry])
	m, filter := t.matrices[class], make(Filter, wordsOf(class))
	lane, _ := slices.BinarySearch(m.entries, entry)
	data := t.Slice(sectionBits, m.start/8, 8*len(filter)*len(m.entries))
	for bit := range 64 * len(filter) {
		at := bit*len(m.entries) + lane
		filter[bit/64] |= uint64(data[at/8]>>(at%8)&1) << (bit % 64)
	}
	return filter
}

// lanesPerWord is how many lanes a read of 8 bytes gives, wherever in the first byte they start.
const lanesPerWord = 56

// Meeting returns the entries that may meet a need, in no order.
func (t *Table) Meeting(need Need) []int {
	entries := slices.Clone(t.matrices[0].entries)
	for class := 1; class < classes; class++ {
		members := t.matrices[class].entries
		lanes := make([]uint64, (len(members)+lanesPerWord-1)/lanesPerWord)
		for i := range lanes {
			lanes[i] = 1<<min(lanesPerWord, len(members)-i*lanesPerWord) - 1
		}
		t.narrow(class, need, lanes)
		for i, word := range lanes {
			for ; word != 0; word &= word - 1 {
				entries = append(entries, members[i*lanesPerWord+bits.TrailingZeros64(word)])
			}
		}
	}
	return entries
}

// narrow clears the lanes that do not meet a need.
func (t *Table) narrow(class int, need Need, lanes []uint64) {
	m, left := t.matrices[class], slices.ContainsFunc(lanes, func(word uint64) bool { return word != 0 })
	for text := []byte(need.Text); len(text) >= Size && left; text = text[1:] {
		start := m.start + int(hashAt(text)&uint32(64*wordsOf(class)-1))*len(m.entries)
		row := t.Slice(sectionBits, start/8, (len(lanes)-1)*lanesPerWord/8+8)
		left = false
		for i := range lanes {
			lanes[i] &= binary.LittleEndian.Uint64(row[i*lanesPerWord/8:]) >> (start % 8)
			left = left || lanes[i] != 0
		}
	}
	if !left {
		return
	}
	for _, part := range need.All {
		t.narrow(class, part, lanes)
	}
	if len(need.Any) == 0 {
		return
	}
	before, met := slices.Clone(lanes), make([]uint64, len(lanes))
	clear(lanes)
	for _, choice := range need.Any {
		copy(met, before)
		t.narrow(class, choice, met)
		for i := range lanes {
			lanes[i] |= met[i]
		}
	}
}
