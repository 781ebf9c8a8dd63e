//go:build darwin || freebsd || netbsd

package walk

import (
	"io/fs"
	"syscall"
)

func changeTimeAndInode(info fs.FileInfo) (int64, uint64) {
	if st, ok := info.Sys().(*syscall.Stat_t); ok {
		return st.Ctimespec.Nano(), st.Ino
	}
	return 0, 0
}
