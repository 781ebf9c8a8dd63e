package outline

import (
	"encoding/binary"
	"slices"
)

type packer struct {
	lines []int32  // those that are not blank
	seams []uint64 // weakness, hash and index of the seam above each of lines
	other []int32  // for each end of a run of joined lines, its other end
}

// pack cuts lines into fragments. A seam is the gap between two lines, and it is weak
// if it is a bad place to cut. pack joins neighbours greedily, from the weakest seam to the
// strongest, while they fit. So a construct that fits stays whole.
// Equal seams go in the order of their lines' hashes, not of their positions,
// which keeps the effect of an edit local.
func (c *cutter) pack(p piece) {
	if p = c.trim(p); p.first > p.last {
		return
	}
	if c.Size(p.first, p.last) <= MaxFragment {
		c.emit(p)
		return
	}
	const indexBits, hashBits = 32, 21
	lines, seams, other := c.packer.lines[:0], c.packer.seams[:0], c.packer.other[:0]
	for i := p.first; i <= p.last; i++ {
		if c.isBlank(i) {
			continue
		}
		if n := len(lines); n > 0 {
			weakness := c.weakness(i)
			if c.Size(p.first, i-1) < scrap/2 || c.Size(i, p.last) < scrap/2 {
				weakness = glued
			}
			order := uint64(glued-weakness)<<hashBits | hash(c.Line(i))>>(64-hashBits)
			seams = append(seams, order<<indexBits|uint64(n))
		}
		other = append(other, int32(len(lines)))
		lines = append(lines, int32(i))
	}
	slices.Sort(seams)
	top := p.first
	if c.holds {
		top = c.held.first
	}
	for _, seam := range seams {
		below := uint32(seam)
		first, last := other[below-1], other[below]
		from := int(lines[first])
		if first == 0 {
			from = top
		}
		if c.Size(from, int(lines[last])) <= MaxFragment {
			other[first], other[last] = last, first
		}
	}
	for i := int32(0); int(i) < len(lines); i = other[i] + 1 {
		c.emit(piece{int(lines[i]), int(lines[other[i]]), p.owner})
	}
	c.packer = packer{lines, seams, other}
}

// Bands of weakness. Syntax boundaries are below them all.
const (
	afterBlank = 1024
	afterText  = 1280
	glued      = 1536
)

// weakness says how bad a place to cut the seam above a line is.
func (c *cutter) weakness(line int) int {
	role, above := c.Roles[line], c.Roles[line-1]
	blank := c.isBlank(line - 1)
	opensBlock := !blank && c.depths[line-1] <= c.depths[line] && c.Indent(line) > c.Indent(line-1)
	switch {
	case role == Closer, above == Opener, above == Attribute && role != Attribute:
		return glued
	case above == Comment && role != Comment:
		return glued
	case c.depths[line] == 0 || above == Comment || above == Attribute || opensBlock:
		if blank {
			return afterBlank + min(c.Indent(line), 255)
		}
		return afterText + min(c.Indent(line), 255)
	case blank:
		return 2 * int(c.depths[line])
	}
	return 2*int(c.depths[line]) + 1
}

// hash is fixed, unlike hash/maphash: boundaries must agree between processes.
func hash(line []byte) uint64 {
	const odd = 0x9e3779b97f4a7c15
	h := uint64(len(line))
	for ; len(line) >= 8; line = line[8:] {
		h = (h ^ binary.LittleEndian.Uint64(line)) * odd
		h ^= h >> 29
	}
	for _, c := range line {
		h = (h ^ uint64(c)) * odd
	}
	return (h ^ h>>32) * odd
}
