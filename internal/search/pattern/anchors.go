package pattern

import (
	"bytes"
	"encoding/binary"
	"iter"
	"slices"

	"github.com/codeindex-go/indexer/internal/format/ngram"
)

// Finding a plain text is ten times as quick as the automaton, which therefore sees only the lines that have one.

// mostAnchors bounds the passes over a text.
const mostAnchors = 6

// foldedAnchors returns long texts of which every match holds one, as [fold] makes them. There may be none.
func foldedAnchors(need ngram.Need) (anchors [][]byte) {
	offer := func(others [][]byte) {
		if len(others) <= mostAnchors && shortest(others) > shortest(anchors) {
			anchors = others
		}
	}
	if len(need.Text) > 1 {
		anchors = [][]byte{fold(nil, []byte(need.Text))}
	}
	for _, part := range need.All {
		offer(foldedAnchors(part))
	}
	var choices [][]byte
	for _, choice := range need.Any {
		found := foldedAnchors(choice)
		if len(found) == 0 {
			return anchors
		}
		choices = append(choices, found...)
	}
	slices.SortFunc(choices, bytes.Compare)
	offer(slices.CompactFunc(choices, bytes.Equal))
	return anchors
}

func shortest(texts [][]byte) int {
	if len(texts) == 0 {
		return 0
	}
	return len(slices.MinFunc(texts, func(a, b []byte) int { return len(a) - len(b) }))
}

// fold copies text into dst with bit 5 of each byte set, which makes ASCII letters lower case.
func fold(dst, text []byte) []byte {
	dst = slices.Grow(dst[:0], len(text))[:len(text)]
	i := 0
	for ; i+8 <= len(text); i += 8 {
		binary.LittleEndian.PutUint64(dst[i:], binary.LittleEndian.Uint64(text[i:])|0x2020202020202020)
	}
	for ; i < len(text); i++ {
		dst[i] = text[i] | 0x20
	}
	return dst
}

// Likely yields every line that could match, whatever a [Blank] hides, and also some others.
func (m *Matcher) Likely(text []byte) iter.Seq2[int, int] {
	if find := m.anchorFinder(text); find != nil {
		return linesBy(text, find)
	}
	return linesBy(text, func([]byte) int { return 0 })
}

// anchorFinder returns what finds the next anchor in the rest of a text, or nil if none is worth the jumps.
func (m *Matcher) anchorFinder(text []byte) func(rest []byte) int {
	if len(m.anchor) > 1 && 2*len(m.anchor) >= shortest(m.anchors) {
		return func(rest []byte) int { return bytes.Index(rest, m.anchor) }
	}
	if len(m.anchors) == 0 || ngram.HasFoldingLetters(text) {
		return nil
	}
	m.folded = fold(m.folded, text)
	next := slices.Repeat([]int{-1}, len(m.anchors)) // where each was last found; past the end for nowhere
	return func(rest []byte) int {
		from := len(text) - len(rest)
		for i, anchor := range m.anchors {
			if next[i] >= from {
				continue
			}
			next[i] = len(text)
			if at := bytes.Index(m.folded[from:], anchor); at >= 0 {
				next[i] = from + at
			}
		}
		if at := slices.Min(next); at < len(text) {
			return at - from
		}
		return -1
	}
}
