// Package vec is the float32 arithmetic of training. All lengths are multiples of [Lanes].
package vec

import "math"

// Lanes is the number of elements that the kernels take at once.
const Lanes = 64

// A Term is a weighted row, named by the index of its first element. The
// assembly knows its layout.
type Term struct {
	Offset uint32
	Weight float32
}

// Normalize scales x to unit length, unless it is zero, and returns the factor.
func Normalize(x []float32) float32 {
	squared := Dot(x, x)
	if squared == 0 {
		return 0
	}
	factor := float32(1 / math.Sqrt(float64(squared)))
	for i := range x {
		x[i] *= factor
	}
	return factor
}

func sumPortable(dst, rows []float32, terms []Term) {
	clear(dst)
	for _, t := range terms {
		addPortable(dst, rows[t.Offset:], t.Weight)
	}
}

func addPortable(dst, x []float32, factor float32) {
	for i, v := range x[:len(dst)] {
		dst[i] += factor * v
	}
}

func dotPortable(a, b []float32) (sum float32) {
	for i, v := range b[:len(a)] {
		sum += a[i] * v
	}
	return sum
}
