package vectorfile

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
)

// A code holds a level from 0 to 63 for each rotated coordinate, standing for the
// value 2*level - 63. The top bits of all levels are the code's signs; the rest,
// and the scale that gives the values unit length, are its detail.
const (
	maxDimension = 4096
	maxLevel     = 63

	groupDims    = 128           // coordinates are packed in groups of this many
	groupSigns   = groupDims / 8 // bytes of a group's top bits, and of its bottom bits
	groupNibbles = groupDims / 2 // bytes of its four middle bits
	groupDetail  = groupNibbles + groupSigns
	scaleSize    = 4

	// Most models fit a small stack buffer, which is cheaper to clear.
	commonWidth = 512

	eachByte = 0x0101010101010101
)

// shape is the number of groups in a code.
type shape int

func shapeOf(dim int) shape { return shape((dim + groupDims - 1) / groupDims) }

func (s shape) width() int      { return int(s) * groupDims }
func (s shape) signSize() int   { return int(s) * groupSigns }
func (s shape) detailSize() int { return int(s)*groupDetail + scaleSize }

func checkDimension(dim int) error {
	if dim < 1 || dim > maxDimension {
		return fmt.Errorf("vectors of %d dimensions cannot be stored: use a model with 1 to %d", dim, maxDimension)
	}
	return nil
}

// CodeSize returns the bytes in the code of a vector of dim dimensions, or zero if
// dim is not from 1 to 4096.
func CodeSize(dim int) int {
	if dim < 1 || dim > maxDimension {
		return 0
	}
	return shapeOf(dim).signSize() + shapeOf(dim).detailSize()
}

// Quantize appends the code of vector to dst. The code depends on that vector
// alone, and keeps only its direction. A vector that has none, because it is zero
// or not finite, gets a code that never matches. Nothing is appended if the
// vector's [CodeSize] is zero; a [Writer] of that dimension reports the error.
func Quantize(dst []byte, vector []float32) []byte {
	size := CodeSize(len(vector))
	if size == 0 {
		return dst
	}
	dst = slices.Grow(dst, size)[:len(dst)+size]
	code := dst[len(dst)-size:]
	clear(code)
	if width := shapeOf(len(vector)).width(); width <= commonWidth {
		var scratch [commonWidth]float32
		encode(code, vector, scratch[:width])
	} else {
		var scratch [maxDimension]float32
		encode(code, vector, scratch[:width])
	}
	return dst
}

func encode(code []byte, vector, rotated []float32) {
	peak := rotate(rotated, vector)
	if peak == 0 {
		return
	}
	sh := shapeOf(len(vector))
	signs, detail := code[:sh.signSize()], code[sh.signSize():]
	// Slightly under 32 steps, so that the peak itself falls in the last level.
	perStep := 31.999 / peak
	var levels [groupDims]byte
	squares := 0
	for g := range int(sh) {
		for i, x := range (*[groupDims]float32)(rotated[g*groupDims:]) {
			level := int(float32(x*perStep) + 32)
			levels[i] = byte(level)
			squares += (2*level - maxLevel) * (2*level - maxLevel)
		}
		pack((*[groupSigns]byte)(signs[g*groupSigns:]), (*[groupDetail]byte)(detail[g*groupDetail:]), &levels)
	}
	scale := float32(1 / math.Sqrt(float64(squares)))
	binary.LittleEndian.PutUint32(detail[len(detail)-scaleSize:], math.Float32bits(scale))
}

// pack lays a group out so that shifts and masks alone restore runs of levels.
// Level i has its top and bottom bits at bit i/16 of byte i%16 of their planes, and
// its middle bits in nibble i/32%2 of byte i/64*32 + i%32.
func pack(signs *[groupSigns]byte, detail *[groupDetail]byte, levels *[groupDims]byte) {
	le := binary.LittleEndian
	for half := 0; half < groupSigns; half += 8 {
		var top, bottom uint64
		for bit := range 8 {
			eight := le.Uint64(levels[bit*16+half:])
			top |= (eight >> 5 & eachByte) << bit
			bottom |= (eight & eachByte) << bit
		}
		le.PutUint64(signs[half:], top)
		le.PutUint64(detail[groupNibbles+half:], bottom)
	}
	for at := 0; at < groupNibbles; at += 8 {
		i := at/32*64 + at%32
		low, high := le.Uint64(levels[i:]), le.Uint64(levels[i+32:])
		le.PutUint64(detail[at:], low>>1&(0x0f*eachByte)|high<<3&(0xf0*eachByte))
	}
}

// scaleOf returns a row's scale, which is zero if the row never matches.
func scaleOf(detail []byte) float32 {
	scale := math.Float32frombits(binary.LittleEndian.Uint32(detail[len(detail)-scaleSize:]))
	if scale > 0 && scale <= 1 {
		return scale
	}
	return 0
}

// decode appends the unit vector, or the zero vector, that a code stands for.
func decode(dst []float32, dim int, signs, detail []byte) []float32 {
	start, width := len(dst), shapeOf(dim).width()
	if scaleOf(detail) == 0 {
		return append(dst, make([]float32, dim)...)
	}
	var scratch [maxDimension]float32
	values := scratch[:width]
	for at := range values {
		g, i := at/groupDims, at%groupDims
		top := signs[g*groupSigns+i%16] >> (i / 16) & 1
		middle := detail[g*groupDetail+i/64*32+i%32] >> (i / 32 % 2 * 4) & 0x0f
		bottom := detail[g*groupDetail+groupNibbles+i%16] >> (i / 16) & 1
		values[at] = float32(2*int(top<<5|middle<<1|bottom) - maxLevel)
	}
	unrotate(values)
	dst = append(dst, values[:dim]...)
	var squares float64
	for _, x := range dst[start:] {
		squares += float64(x) * float64(x)
	}
	if squares > 0 {
		scale := float32(1 / math.Sqrt(squares))
		for i := range dst[start:] {
			dst[start+i] *= scale
		}
	}
	return dst
}
