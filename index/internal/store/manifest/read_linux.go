package manifest

import (
	"errors"
	"io"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// readLarge is [os.ReadFile] into huge pages, where they can be had. Faulting
// in small ones is a fifth of a new process's search of a large repository.
func readLarge(path string) ([]byte, error) {
	const hugePage = 2 << 20
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	data := make([]byte, info.Size())
	if start := int(-uintptr(unsafe.Pointer(unsafe.SliceData(data))) % hugePage); start+hugePage <= len(data) {
		_ = unix.Madvise(data[start:start+(len(data)-start)/hugePage*hugePage], unix.MADV_HUGEPAGE)
	}
	n, err := file.ReadAt(data, 0)
	if errors.Is(err, io.EOF) { // it shrank, which its checksums will show
		err = nil
	}
	return data[:n], err
}
