package vectorfile

import "encoding/binary"

// The two inner loops, in portable Go. Both are in integers, so the assembly
// versions give exactly the same results.

const (
	// WordRows is the rows in one word of a bitmap: the unit of a scan.
	WordRows = 64

	// maxEntry lets eight table entries add up in a byte, and all of them in an int16.
	maxEntry = 31
)

// SignTables gives, for each byte of a row's signs, what its low nibble (entries
// 0-15) and its high nibble (16-31) add to the row's estimate.
type SignTables struct {
	nibbles [][32]byte
	bytes   [][256]uint16 // both nibbles at once, for the portable scan
}

// MaxEstimate bounds the estimate of any row.
func (t *SignTables) MaxEstimate() int { return 2 * maxEntry * len(t.nibbles) }

func (t *SignTables) widen() {
	t.bytes = make([][256]uint16, len(t.nibbles))
	for i := range t.nibbles {
		for b := range 256 {
			t.bytes[i][b] = uint16(t.nibbles[i][b&15]) + uint16(t.nibbles[i][16+b>>4])
		}
	}
}

// scanPortable estimates WordRows rows of signs for each word of passed, and sets
// the bits of those whose estimate is floor or more.
func scanPortable(t *SignTables, signs []byte, floor int, estimates []uint16, passed []uint64) {
	size := len(t.bytes)
	estimates = estimates[:len(passed)*WordRows]
	clear(estimates)
	for at := 0; at < size; at += groupSigns {
		table := (*[groupSigns][256]uint16)(t.bytes[at:])
		for row := range estimates {
			s := (*[groupSigns]byte)(signs[row*size+at:])
			estimates[row] += (table[0][s[0]] + table[1][s[1]] + table[2][s[2]] + table[3][s[3]]) +
				(table[4][s[4]] + table[5][s[5]] + table[6][s[6]] + table[7][s[7]]) +
				(table[8][s[8]] + table[9][s[9]] + table[10][s[10]] + table[11][s[11]]) +
				(table[12][s[12]] + table[13][s[13]] + table[14][s[14]] + table[15][s[15]])
		}
	}
	for w := range passed {
		var word uint64
		for _, estimate := range (*[WordRows]uint16)(estimates[w*WordRows:]) {
			word = word>>1 | uint64(floor-1-int(estimate))&(1<<63)
		}
		passed[w] = word
	}
}

// weights is a rotated query, rounded to integers from -127 to 127.
type weights struct {
	values []int8
	// lanes holds value+128 in 16-bit lanes, last first: for each eight values, a
	// word of the even ones and a word of the odd ones.
	lanes []uint64
}

func (w *weights) widen() {
	w.lanes = make([]uint64, len(w.values)/4)
	for i, value := range w.values {
		w.lanes[i/8*2+i%2] |= uint64(int(value)+128) << (48 - i%8/2*16)
	}
}

// dotPortable returns the sum of weight times level over a row. One multiplication
// of two words leaves the sum of four products in the top lane; no lane overflows,
// as 4 * 63 * 255 is under 65536.
func dotPortable(w *weights, signs, detail []byte) int {
	const evenBytes = 0x00ff00ff00ff00ff
	le := binary.LittleEndian
	var products, levels uint64
	for g := range len(signs) / groupSigns {
		s := (*[groupSigns]byte)(signs[g*groupSigns:])
		d := (*[groupDetail]byte)(detail[g*groupDetail:])
		lanes := (*[groupDims / 4]uint64)(w.lanes[g*groupDims/4:])
		var sums uint64
		for half := range 2 {
			top, bottom := le.Uint64(s[half*8:]), le.Uint64(d[groupNibbles+half*8:])
			for run := range 4 {
				// One word of nibbles serves two runs of eight levels, 32 apart.
				bit := run/2*4 + run%2
				middle := le.Uint64(d[run*16+half*8:])
				t, b := top>>(bit&7), bottom>>(bit&7)
				x := t&eachByte<<5 | middle<<1&(0x1e*eachByte) | b&eachByte
				y := t<<3&(0x20*eachByte) | middle>>3&(0x1e*eachByte) | b>>2&eachByte
				at := (bit*4 + half*2) & 0x16
				products += x&evenBytes*lanes[at]>>48 + x>>8&evenBytes*lanes[at+1]>>48 +
					y&evenBytes*lanes[at+8]>>48 + y>>8&evenBytes*lanes[at+9]>>48
				sums += (x+y)&evenBytes + (x+y)>>8&evenBytes
			}
		}
		levels += sums * 0x0001000100010001 >> 48
	}
	return int(products) - 128*int(levels)
}
