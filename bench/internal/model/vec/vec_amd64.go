//go:build !purego

package vec

import "golang.org/x/sys/cpu"

var hasAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasFMA

// Sum sets dst to the sum of the terms, which must lie within rows.
func Sum(dst, rows []float32, terms []Term) {
	if !hasAVX2 || len(terms) == 0 {
		sumPortable(dst, rows, terms)
		return
	}
	sumAVX2(dst, rows, terms)
}

// Add adds the start of x, times factor, to dst.
func Add(dst, x []float32, factor float32) {
	if !hasAVX2 {
		addPortable(dst, x, factor)
		return
	}
	addAVX2(dst, x[:len(dst)], factor)
}

// Dot is the inner product of a and the start of b.
func Dot(a, b []float32) float32 {
	if !hasAVX2 {
		return dotPortable(a, b)
	}
	return dotAVX2(a, b[:len(a)])
}

//go:noescape
func sumAVX2(dst, rows []float32, terms []Term)

//go:noescape
func addAVX2(dst, x []float32, factor float32)

//go:noescape
func dotAVX2(a, b []float32) float32

// Both kernels add in the same order, so they give the same bits.
func tile(dst []float32, stride int, rows, panel []float32) {
	length := len(panel) / tileColumns
	dst, rows = dst[:(tileRows-1)*stride+tileColumns], rows[:tileRows*length]
	switch {
	case cpu.X86.HasAVX512F:
		tileAVX512(dst, stride, rows, panel)
	case hasAVX2:
		halfTileAVX2(dst, stride, rows, panel)
		halfTileAVX2(dst[tileRows/2*stride:], stride, rows[tileRows/2*length:], panel)
	default:
		tilePortable(dst, stride, rows, panel)
	}
}

//go:noescape
func halfTileAVX2(dst []float32, stride int, rows, panel []float32)

//go:noescape
func tileAVX512(dst []float32, stride int, rows, panel []float32)
