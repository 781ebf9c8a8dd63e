// Package ngram tells which files may hold a text, from the runs of four bytes in each.
//
// Each file has a Bloom filter of its runs, with letter case folded. A [Table] stores the filters
// of one size side by side, so a query reads a few short rows whatever the number of files.
// docs/format.md gives the format.
package ngram

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
)

const (
	// Size is the length of a run. A shorter text may be in any file.
	Size = 4

	mostWords = 1 << 17 // of a filter: 1 MiB

	// A filter is halved while no more than this share of its bits would then be set.
	mostSet = 0.4
)

// Filter is a set of runs, in a number of words that is a power of two. The empty one may hold anything.
type Filter []uint64

// hashAt hashes the run that text starts with. Setting bit 5 folds ASCII letters, and does no harm to other bytes.
func hashAt(text []byte) uint32 {
	return uint32(uint64(binary.LittleEndian.Uint32(text)|0x20202020) * 0x9e3779b97f4a7c15 >> 38)
}

// Builder makes filters, for one goroutine. The zero value is ready.
type Builder struct{ words []uint64 }

// The two letters outside ASCII that equal one inside it when case is ignored.
var kelvin, longS = []byte("\u212a"), []byte("\u017f")

// HasFoldingLetters reports whether a text has one of them.
func HasFoldingLetters(text []byte) bool {
	return bytes.Contains(text, kelvin) || bytes.Contains(text, longS)
}

// Filter returns the filter of a text.
func (b *Builder) Filter(text []byte) Filter {
	size := min(1<<bits.Len(uint(len(text)/32)), mostWords)
	words := slices.Grow(b.words[:0], size)[:size]
	b.words = words
	clear(words)
	add(words, text)
	if HasFoldingLetters(text) {
		add(words, bytes.ReplaceAll(bytes.ReplaceAll(text, kelvin, []byte("k")), longS, []byte("s")))
	}
	for len(words) > 1 {
		low, high, set := words[:len(words)/2], words[len(words)/2:], 0
		for i := range low {
			set += bits.OnesCount64(low[i] | high[i])
		}
		if float64(set) > mostSet*64*float64(len(low)) {
			break
		}
		for i := range low {
			low[i] |= high[i]
		}
		words = low
	}
	return slices.Clone(words)
}

func add(words []uint64, text []byte) {
	mask := uint32(len(words) - 1)
	for ; len(text) >= Size; text = text[1:] {
		hash := hashAt(text)
		words[hash>>6&mask] |= 1 << (hash & 63)
	}
}

// Need is what a file must hold, whatever the case of its ASCII letters: Text, all
// of All, and one of Any if there are some. Every file meets the zero Need.
type Need struct {
	Text     string
	All, Any []Need
}
