//go:build unix

package events

import (
	"io/fs"
	"syscall"
)

func hasOtherLinks(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && stat.Nlink > 1
}
