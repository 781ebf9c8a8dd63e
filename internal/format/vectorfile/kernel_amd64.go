//go:build !purego

package vectorfile

import "golang.org/x/sys/cpu"

var simdScan, simdDot = cpu.X86.HasAVX2, cpu.X86.HasAVX2

// Scan is scanPortable, on the fastest kernel that the CPU has.
func Scan(t *SignTables, signs []byte, floor int, estimates []uint16, passed []uint64) {
	if !simdScan {
		scanPortable(t, signs, floor, estimates, passed)
		return
	}
	rows, size := len(passed)*WordRows, len(t.nibbles)
	_, _ = signs[rows*size-1], estimates[rows-1]
	scanAVX2(&t.nibbles[0], &signs[0], size, rows, floor, &estimates[0], &passed[0])
}

func dot(w *weights, signs, detail []byte) int {
	if !simdDot {
		return dotPortable(w, signs, detail)
	}
	groups := len(signs) / groupSigns
	_, _ = w.values[groups*groupDims-1], detail[groups*groupDetail-1]
	return dotAVX2(&w.values[0], &signs[0], &detail[0], groups)
}

//go:noescape
func scanAVX2(tables *[32]byte, signs *byte, size, rows, floor int, estimates *uint16, passed *uint64)

//go:noescape
func dotAVX2(values *int8, signs, detail *byte, groups int) int

// Prefetch starts loading b into the cache. It never faults.
//
//go:noescape
func Prefetch(b []byte)
