//go:build !amd64 || purego

package vec

// Sum sets dst to the sum of the terms, which must lie within rows.
func Sum(dst, rows []float32, terms []Term) { sumPortable(dst, rows, terms) }

// Add adds the start of x, times factor, to dst.
func Add(dst, x []float32, factor float32) { addPortable(dst, x, factor) }

// Dot is the inner product of a and the start of b.
func Dot(a, b []float32) float32 { return dotPortable(a, b) }

func tile(dst []float32, stride int, rows, panel []float32) { tilePortable(dst, stride, rows, panel) }
