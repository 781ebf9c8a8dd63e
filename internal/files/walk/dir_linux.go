//go:build linux && !portable

package walk

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io/fs"

	"golang.org/x/sys/unix"
)

// A directory is an open descriptor, so that the kernel resolves one name for
// each stat and not a whole path.
type directory int

func openDirectory(abs string) (directory, error) {
	for {
		fd, err := unix.Open(abs, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
		if !errors.Is(err, unix.EINTR) {
			return directory(fd), err
		}
	}
}

func (d directory) close() { _ = unix.Close(int(d)) }

func (d directory) lstat(name string) (Stat, fs.FileMode, error) {
	var st unix.Stat_t
	for {
		err := unix.Fstatat(int(d), name, &st, unix.AT_SYMLINK_NOFOLLOW)
		if err == nil {
			return Stat{Size: st.Size, ModTime: st.Mtim.Nano(), ChangeTime: st.Ctim.Nano(), Inode: st.Ino}, kindOf(st.Mode), nil
		}
		if !errors.Is(err, unix.EINTR) {
			return Stat{}, 0, err
		}
	}
}

// lookup returns the kind of a name that did not come from a listing.
func (d directory) lookup(name string) (fs.FileMode, error) {
	_, kind, err := d.lstat(name)
	if errors.Is(err, unix.ENAMETOOLONG) || errors.Is(err, unix.EINVAL) {
		err = fs.ErrNotExist
	}
	return kind, err
}

func kindOf(mode uint32) fs.FileMode {
	switch mode & unix.S_IFMT {
	case unix.S_IFREG:
		return 0
	case unix.S_IFDIR:
		return fs.ModeDir
	case unix.S_IFLNK:
		return fs.ModeSymlink
	case unix.S_IFIFO:
		return fs.ModeNamedPipe
	case unix.S_IFSOCK:
		return fs.ModeSocket
	}
	return fs.ModeDevice
}

// A lister reads directories with one allocation each: the string that all
// their paths share.
type lister struct {
	records  []byte
	paths    []byte
	ends     []int
	children []child
}

// list returns the children of dir, valid until the next call.
func (l *lister) list(dir directory, prefix string) ([]child, error) {
	if l.records == nil {
		l.records = make([]byte, 32<<10)
	}
	l.paths, l.ends, l.children = l.paths[:0], l.ends[:0], l.children[:0]
	for {
		n, err := unix.Getdents(int(dir), l.records)
		if errors.Is(err, unix.EINTR) {
			continue
		}
		if err != nil {
			return nil, err
		}
		if n == 0 {
			break
		}
		l.addRecords(dir, prefix, l.records[:n])
	}
	paths, start := string(l.paths), 0
	for i, end := range l.ends {
		l.children[i].path, start = paths[start:end], end
	}
	return l.children, nil
}

// addRecords parses the linux_dirent64 records of getdents64(2).
func (l *lister) addRecords(dir directory, prefix string, records []byte) {
	const lengthAt, typeAt, nameAt, typeToMode = 16, 18, 19, 12
	for len(records) > 0 {
		record := records[:binary.NativeEndian.Uint16(records[lengthAt:])]
		records = records[len(record):]
		name := record[nameAt : nameAt+bytes.IndexByte(record[nameAt:], 0)]
		if string(name) == "." || string(name) == ".." {
			continue
		}
		kind := kindOf(uint32(record[typeAt]) << typeToMode)
		if record[typeAt] == unix.DT_UNKNOWN {
			// On failure it passes for a file, whose own stat reports the error.
			_, kind, _ = dir.lstat(string(name))
		}
		l.paths = append(append(l.paths, prefix...), name...)
		l.ends = append(l.ends, len(l.paths))
		l.children = append(l.children, child{kind: kind})
	}
}
