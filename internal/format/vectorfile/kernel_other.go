//go:build !(amd64 || arm64) || purego

package vectorfile

const simdScan, simdDot = false, false

// Scan is scanPortable, on the fastest kernel that the CPU has.
func Scan(t *SignTables, signs []byte, floor int, estimates []uint16, passed []uint64) {
	scanPortable(t, signs, floor, estimates, passed)
}

func dot(w *weights, signs, detail []byte) int { return dotPortable(w, signs, detail) }

// Prefetch does nothing without assembly.
func Prefetch([]byte) {}
