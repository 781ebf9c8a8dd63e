//go:build !linux && !openbsd && !darwin && !freebsd && !netbsd

package walk

import "io/fs"

func changeTimeAndInode(fs.FileInfo) (int64, uint64) { return 0, 0 }
