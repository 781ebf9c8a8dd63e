package vectorfile

import (
	"math"
	"math/bits"
	"sync"
)

// The rotation spreads a vector's energy evenly over its coordinates, so that one
// step size suits them all and every sign bit tells as much as any other. It flips
// fixed signs, then applies the Kronecker product of a Hadamard matrix (the
// width's largest power of two) and a Hartley matrix (its odd factor). It is part
// of the stored format. It scales lengths by the square root of the width.

const maxOddFactor = maxDimension / groupDims

// flips holds +1 or -1 for each coordinate, from SplitMix64 with seed zero.
var flips = sync.OnceValue(func() *[maxDimension]float32 {
	var signs [maxDimension]float32
	var state uint64
	for word := range maxDimension / 64 {
		state += 0x9e3779b97f4a7c15
		z := (state ^ state>>30) * 0xbf58476d1ce4e5b9
		z = (z ^ z>>27) * 0x94d049bb133111eb
		z ^= z >> 31
		for bit := range 64 {
			signs[word*64+bit] = 1 - 2*float32(z>>bit&1)
		}
	}
	return &signs
})

// hartleyTerms[m][i] is cos + sin of 2πi/m, for odd m.
var hartleyTerms = sync.OnceValue(func() *[maxOddFactor][maxOddFactor]float32 {
	var terms [maxOddFactor][maxOddFactor]float32
	for m := 3; m < maxOddFactor; m += 2 {
		for i := range m {
			sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(m))
			terms[m][i] = float32(sin + cos)
		}
	}
	return &terms
})

// rotate fills dst, whose length is the padded width, with the rotated vector at an
// arbitrary scale, and returns its largest magnitude. That is zero if the vector is
// zero or not finite.
func rotate(dst, vector []float32) float32 {
	if peak := rotateScaled(dst, vector, 1); peak > 0x1p-64 && peak < 0x1p64 {
		return peak
	}
	// Huge and tiny vectors are first brought well within float32.
	switch peak := peakOf(vector); {
	case peak > 0 && peak < 1:
		return rotateScaled(dst, vector, 0x1p96)
	case peak >= 1 && peak <= math.MaxFloat32:
		return rotateScaled(dst, vector, 0x1p-64)
	}
	return 0
}

func rotateScaled(dst, vector []float32, scale float32) float32 {
	signs, head := flips()[:len(vector)], dst[:len(vector)]
	for i, x := range vector {
		head[i] = x * signs[i] * scale
	}
	clear(dst[len(vector):])
	mix(dst)
	return peakOf(dst)
}

// unrotate undoes rotate in place, up to scale.
func unrotate(v []float32) {
	mix(v)
	for i, sign := range flips()[:len(v)] {
		v[i] *= sign
	}
}

// peakOf returns the largest magnitude in v, or NaN if v holds one.
func peakOf(v []float32) float32 {
	size := func(x float32) uint32 { return math.Float32bits(x) << 1 }
	var peak uint32
	for ; len(v) >= 4; v = v[4:] {
		peak = max(peak, max(max(size(v[0]), size(v[1])), max(size(v[2]), size(v[3]))))
	}
	for _, x := range v {
		peak = max(peak, size(x))
	}
	return math.Float32frombits(peak >> 1)
}

// mix is its own inverse, up to scale.
func mix(v []float32) {
	size := 1 << bits.TrailingZeros(uint(len(v)))
	for at := 0; at < len(v); at += size {
		hadamard(v[at : at+size])
	}
	if size < len(v) {
		hartley(v, size)
	}
}

// hadamard transforms v, whose length is a power of two of at least 8.
func hadamard(v []float32) {
	for rest := v; len(rest) >= 8; rest = rest[8:] {
		a, b, c, d := butterfly(rest[0], rest[1], rest[2], rest[3])
		e, f, g, h := butterfly(rest[4], rest[5], rest[6], rest[7])
		rest[0], rest[1], rest[2], rest[3] = a+e, b+f, c+g, d+h
		rest[4], rest[5], rest[6], rest[7] = a-e, b-f, c-g, d-h
	}
	step := 8
	for ; 4*step <= len(v); step *= 4 {
		for at := 0; at < len(v); at += 4 * step {
			a, b, c, d := v[at:][:step], v[at+step:][:step], v[at+2*step:][:step], v[at+3*step:][:step]
			for i := range a {
				a[i], b[i], c[i], d[i] = butterfly(a[i], b[i], c[i], d[i])
			}
		}
	}
	if step < len(v) {
		a, b := v[:step], v[step:][:step]
		for i := range a {
			a[i], b[i] = a[i]+b[i], a[i]-b[i]
		}
	}
}

func butterfly(a, b, c, d float32) (_, _, _, _ float32) {
	a, b, c, d = a+b, a-b, c+d, c-d
	return a + c, b + d, a - c, b - d
}

// hartley mixes the runs of the given size in v with one another.
func hartley(v []float32, size int) {
	m := len(v) / size
	terms := &hartleyTerms()[m]
	var columns [maxOddFactor][4]float32
	for i := 0; i < size; i += 4 {
		for j := range m {
			columns[j] = [4]float32(v[j*size+i:])
		}
		for j := range m {
			var a, b, c, d float32
			angle := 0
			for n := range columns[:m] {
				// The conversions forbid a fused multiply-add, which would make codes differ by CPU.
				x, t := &columns[n], terms[angle]
				a, b, c, d = a+float32(x[0]*t), b+float32(x[1]*t), c+float32(x[2]*t), d+float32(x[3]*t)
				if angle += j; angle >= m {
					angle -= m
				}
			}
			out := v[j*size+i:][:4]
			out[0], out[1], out[2], out[3] = a, b, c, d
		}
	}
}
