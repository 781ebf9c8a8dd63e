package events

import (
	"io/fs"
	"syscall"

	"golang.org/x/sys/unix"
)

// remoteFileSystem names the file system of dir if others can change it behind this kernel's back.
func remoteFileSystem(dir string) string {
	var info unix.Statfs_t
	if unix.Statfs(dir, &info) != nil {
		return ""
	}
	return map[uint32]string{
		unix.NFS_SUPER_MAGIC:  "NFS",
		unix.SMB_SUPER_MAGIC:  "SMB",
		unix.SMB2_SUPER_MAGIC: "SMB",
		unix.CIFS_SUPER_MAGIC: "SMB",
		unix.V9FS_MAGIC:       "9P",
		unix.CEPH_SUPER_MAGIC: "Ceph",
		unix.AFS_FS_MAGIC:     "AFS",
		unix.FUSE_SUPER_MAGIC: "FUSE",
	}[uint32(info.Type)]
}

func hasOtherLinks(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && stat.Nlink > 1
}
