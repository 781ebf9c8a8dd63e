//go:build !linux || portable

package walk

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
)

// A directory is read through package os. The build tag "portable" selects this
// on Linux too, to test it there.
type directory struct {
	file  *os.File
	names func() ([]string, error)
}

func openDirectory(abs string) (directory, error) {
	info, err := os.Lstat(abs)
	if err != nil {
		return directory{}, err
	}
	if !info.IsDir() {
		return directory{}, syscall.ENOTDIR
	}
	file, err := os.Open(abs)
	if err != nil {
		return directory{}, err
	}
	return directory{file, sync.OnceValues(func() ([]string, error) {
		names, err := file.Readdirnames(0)
		slices.Sort(names)
		return names, err
	})}, nil
}

func (d directory) close() { _ = d.file.Close() }

func (d directory) lstat(name string) (Stat, fs.FileMode, error) {
	info, err := os.Lstat(filepath.Join(d.file.Name(), name))
	if err != nil {
		return Stat{}, 0, err
	}
	return StatOf(info), info.Mode().Type(), nil
}

// lookup returns the kind of a name that did not come from a listing. It checks
// the spelling, since a file system that ignores case would still find a file
// under its old name after a rename from a.go to A.go.
func (d directory) lookup(name string) (fs.FileMode, error) {
	_, kind, statErr := d.lstat(name)
	if isGone(statErr) {
		return 0, statErr
	}
	names, err := d.names()
	if err != nil {
		return 0, err
	}
	if _, listed := slices.BinarySearch(names, name); !listed {
		return 0, fs.ErrNotExist
	}
	return kind, statErr
}

type lister struct{ children []child }

// list returns the children of dir, valid until the next call.
func (l *lister) list(dir directory, prefix string) ([]child, error) {
	entries, err := dir.file.ReadDir(0)
	l.children = l.children[:0]
	for _, entry := range entries {
		l.children = append(l.children, child{prefix + entry.Name(), entry.Type()})
	}
	return l.children, err
}
