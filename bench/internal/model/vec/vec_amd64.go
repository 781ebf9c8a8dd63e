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

func tile(dst []float32, stride int, rows, panel []float32) {
	if !hasAVX2 {
		tilePortable(dst, stride, rows, panel)
		return
	}
	tileAVX2(dst[:(tileRows-1)*stride+tileColumns], stride, rows[:len(panel)/tileColumns*tileRows], panel)
}

//go:noescape
func tileAVX2(dst []float32, stride int, rows, panel []float32)
