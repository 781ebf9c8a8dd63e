package vec

import (
	"math"
	"slices"
)

// The kernel computes a tile of this size at once.
const tileRows, tileColumns = 8, 16

// A Matrix holds rows in the order that [Matrix.Dots] reads them.
type Matrix struct {
	// Width is the number of rows, rounded up to suit the kernel.
	Width  int
	length int
	panels []float32
}

// Set copies rows, each of the given length.
func (m *Matrix) Set(rows []float32, length int) {
	m.Width, m.length = (len(rows)/length+tileColumns-1)/tileColumns*tileColumns, length
	m.panels = Resize(m.panels, m.Width*length)
	clear(m.panels)
	for i := range len(rows) / length {
		panel := m.panels[i/tileColumns*tileColumns*length+i%tileColumns:]
		for k, x := range rows[i*length:][:length] {
			panel[k*tileColumns] = x
		}
	}
}

// Dots returns, for each of rows, its Width inner products with the matrix's rows. It reuses dst.
func (m *Matrix) Dots(dst, rows []float32) []float32 {
	const block = 8 * tileRows // rows that stay in the CPU's cache
	n := len(rows) / m.length
	whole := n / tileRows * tileRows
	dst = Resize(dst, (whole+tileRows)*m.Width)
	multiply := func(dst, rows []float32) {
		for j := 0; j < m.Width; j += tileColumns {
			panel := m.panels[j*m.length:][:tileColumns*m.length]
			for i := 0; i*m.length < len(rows); i += tileRows {
				tile(dst[i*m.Width+j:], m.Width, rows[i*m.length:], panel)
			}
		}
	}
	for i := 0; i < whole; i += block {
		multiply(dst[i*m.Width:], rows[i*m.length:min(i+block, whole)*m.length])
	}
	if whole < n {
		last := make([]float32, tileRows*m.length)
		copy(last, rows[whole*m.length:])
		multiply(dst[whole*m.Width:], last)
	}
	return dst[:n*m.Width]
}

func tilePortable(dst []float32, stride int, rows, panel []float32) {
	length := len(panel) / tileColumns
	for i := range tileRows {
		out := dst[i*stride:][:tileColumns]
		clear(out)
		for k, x := range rows[i*length:][:length] {
			addPortable(out, panel[k*tileColumns:], x)
		}
	}
}

// Resize returns a slice of length n, which is s if that has room.
func Resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// Transpose returns the columns of rows of the given length.
func Transpose(rows []float32, length int) []float32 {
	n, columns := len(rows)/length, make([]float32, len(rows))
	for i := range n {
		for k, x := range rows[i*length:][:length] {
			columns[k*n+i] = x
		}
	}
	return columns
}

// Exp is within 0.02% of e to the x, for x within ±80, and several times as quick as math.Exp.
func Exp(x float32) float32 {
	power := x*math.Log2E + 127
	whole := int32(power)
	f := power - float32(whole)
	return math.Float32frombits(uint32(whole)<<23) * (1 + f*(0.695502+f*(0.226270+f*0.078024)))
}
