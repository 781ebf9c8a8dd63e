package tree

import (
	"errors"
	"io"
	"io/fs"

	"golang.org/x/sys/unix"

	"github.com/codeindex-go/indexer/internal/files/regular"
	"github.com/codeindex-go/indexer/internal/files/walk"
)

// handle is a bare descriptor. A query opens some thirty files, and an os.File takes twice the system calls.
type handle int

const openFlags = unix.O_RDONLY | unix.O_NOFOLLOW | unix.O_NONBLOCK | unix.O_NOCTTY | unix.O_CLOEXEC

// openBelow is open for a path with no link in it. Where openat2 works, the check costs no system call.
func openBelow(root, path string) (handle, walk.Stat, error) {
	abs := join(root, path)
	fd, err := unix.Openat2(unix.AT_FDCWD, abs, &unix.OpenHow{Flags: openFlags | unix.O_LARGEFILE, Resolve: unix.RESOLVE_NO_SYMLINKS})
	if err == nil || errors.Is(err, unix.ENOENT) {
		return adopt(abs, fd, err)
	}
	// An old kernel or a sandbox lacks the call, and a link above the root is no fault.
	if err := checkParents(root, path); err != nil {
		return -1, walk.Stat{}, err
	}
	return open(abs)
}

func open(path string) (handle, walk.Stat, error) {
	fd, err := unix.Open(path, openFlags, 0)
	for errors.Is(err, unix.EINTR) {
		fd, err = unix.Open(path, openFlags, 0)
	}
	return adopt(path, fd, err)
}

// adopt turns the result of opening path into a handle, if that is a regular file.
func adopt(path string, fd int, err error) (handle, walk.Stat, error) {
	if errors.Is(err, unix.ELOOP) {
		err = regular.ErrNotRegular
	}
	if err == nil {
		var stat unix.Stat_t
		if err = unix.Fstat(fd, &stat); err == nil && stat.Mode&unix.S_IFMT == unix.S_IFREG {
			return handle(fd), walk.Stat{Size: stat.Size, ModTime: stat.Mtim.Nano(), ChangeTime: stat.Ctim.Nano(), Inode: stat.Ino}, nil
		}
		_ = unix.Close(fd)
		if err == nil {
			err = regular.ErrNotRegular
		}
	}
	return -1, walk.Stat{}, &fs.PathError{Op: "open", Path: path, Err: err}
}

func (h handle) ReadAt(buf []byte, offset int64) (done int, err error) {
	for done < len(buf) {
		switch n, err := unix.Pread(int(h), buf[done:], offset+int64(done)); {
		case errors.Is(err, unix.EINTR):
		case err != nil:
			return done, err
		case n == 0:
			return done, io.EOF
		default:
			done += n
		}
	}
	return done, nil
}

func (h handle) Close() error { return unix.Close(int(h)) }
