//go:build !purego

package vectorfile

const simdScan, simdDot = true, false

// Scan is scanPortable, on the fastest kernel that the CPU has.
func Scan(t *SignTables, signs []byte, floor int, estimates []uint16, passed []uint64) {
	rows, size := len(passed)*WordRows, len(t.nibbles)
	_, _ = signs[rows*size-1], estimates[rows-1]
	scanNEON(&t.nibbles[0], &signs[0], size, rows, floor, &estimates[0], &passed[0])
}

func dot(w *weights, signs, detail []byte) int { return dotPortable(w, signs, detail) }

//go:noescape
func scanNEON(tables *[32]byte, signs *byte, size, rows, floor int, estimates *uint16, passed *uint64)

// Prefetch starts loading b into the cache. It never faults.
//
//go:noescape
func Prefetch(b []byte)
