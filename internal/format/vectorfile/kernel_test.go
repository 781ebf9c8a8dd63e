package vectorfile

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// fills are the extremes that could overflow a lane, and noise.
func fills(r *rand.Rand) map[string]func() byte {
	return map[string]func() byte{
		"zeros": func() byte { return 0 },
		"ones":  func() byte { return 0xff },
		"noise": func() byte { return byte(r.Uint32()) },
	}
}

func filled(n int, next func() byte) []byte {
	data := make([]byte, n)
	for i := range data {
		data[i] = next()
	}
	return data
}

func TestScanKernelsEqualThePlainSum(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for sh := shape(1); sh <= shapeOf(maxDimension); sh++ {
		for name, fill := range fills(r) {
			size, words := sh.signSize(), 1+r.IntN(3)
			tables := &SignTables{nibbles: make([][32]byte, size)}
			for i := range tables.nibbles {
				copy(tables.nibbles[i][:], filled(32, func() byte { return fill() % (maxEntry + 1) }))
			}
			tables.widen()
			signs := filled(1+words*WordRows*size, fills(r)["noise"])[1:] // unaligned
			want := make([]uint16, words*WordRows)
			for i, b := range signs {
				want[i/size] += uint16(tables.nibbles[i%size][b&15] + tables.nibbles[i%size][16+b>>4])
			}
			for _, floor := range []int{0, int(want[0]), int(want[0]) + 1} {
				wantPassed := make([]uint64, words)
				for row, estimate := range want {
					if int(estimate) >= floor {
						wantPassed[row/WordRows] |= 1 << (row % WordRows)
					}
				}
				for kind, kernel := range map[string]func(*SignTables, []byte, int, []uint16, []uint64){"chosen": Scan, "portable": scanPortable} {
					got, passed := slices.Repeat([]uint16{7}, len(want)), slices.Repeat([]uint64{7}, words)
					kernel(tables, signs, floor, got, passed)
					if !slices.Equal(got, want) || !slices.Equal(passed, wantPassed) {
						t.Fatalf("%s kernel, %d groups of %s, floor %d:\ngot  %v %x\nwant %v %x", kind, sh, name, floor, got, passed, want, wantPassed)
					}
				}
			}
		}
	}
}

func TestDotKernelsEqualThePlainSum(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	weightKinds := []func() int{func() int { return 127 }, func() int { return -127 }, func() int { return r.IntN(255) - 127 }}
	for sh := shape(1); sh <= shapeOf(maxDimension); sh++ {
		for name, fill := range fills(r) {
			for _, weight := range weightKinds {
				levels := filled(sh.width(), func() byte { return fill() & maxLevel })
				signs, detail := make([]byte, sh.signSize()), make([]byte, sh.detailSize())
				for g := range int(sh) {
					pack((*[groupSigns]byte)(signs[g*groupSigns:]), (*[groupDetail]byte)(detail[g*groupDetail:]), (*[groupDims]byte)(levels[g*groupDims:]))
				}
				w, want := &weights{values: make([]int8, len(levels))}, 0
				for i, level := range levels {
					w.values[i] = int8(weight())
					want += int(w.values[i]) * int(level)
				}
				w.widen()
				if chosen, portable := dot(w, signs, detail), dotPortable(w, signs, detail); chosen != want || portable != want {
					t.Fatalf("%d groups of %s: chosen kernel %d, portable %d, want %d", sh, name, chosen, portable, want)
				}
			}
		}
	}
}
