// Package bitmap is a set of small integers, laid out as the vector kernels read it.
package bitmap

import "math/bits"

// Bitmap holds bit i in word i/64.
type Bitmap []uint64

// New returns an empty set with room for the numbers below n.
func New(n int) Bitmap { return make(Bitmap, (n+63)/64) }

// Has reports whether i is in the set.
func (b Bitmap) Has(i int) bool { return b[i>>6]&(1<<(i&63)) != 0 }

// Add puts i in the set.
func (b Bitmap) Add(i int) { b[i>>6] |= 1 << (i & 63) }

// AddRange puts the numbers from start up to, but not including, end in the set.
func (b Bitmap) AddRange(start, end int) {
	for start < end {
		n := min(end-start, 64-start&63)
		b[start>>6] |= ^uint64(0) >> (64 - n) << (start & 63)
		start += n
	}
}

// CountMissing returns how many members of b are not in other.
func (b Bitmap) CountMissing(other Bitmap) int {
	missing := 0
	for i, word := range b {
		if i < len(other) {
			word &^= other[i]
		}
		missing += bits.OnesCount64(word)
	}
	return missing
}
