//go:build !linux

package tree

import (
	"errors"
	"os"

	"github.com/codeindex-go/indexer/internal/files/regular"
	"github.com/codeindex-go/indexer/internal/files/walk"
)

type handle struct{ *os.File }

// openBelow is open for a path with no link in it.
func openBelow(root, path string) (handle, walk.Stat, error) {
	if err := checkParents(root, path); err != nil {
		return handle{}, walk.Stat{}, err
	}
	return open(join(root, path))
}

func open(path string) (handle, walk.Stat, error) {
	file, err := regular.Open(path)
	if err != nil {
		return handle{}, walk.Stat{}, err
	}
	info, err := file.Stat()
	if err != nil {
		return handle{}, walk.Stat{}, errors.Join(err, file.Close())
	}
	return handle{file}, walk.StatOf(info), nil
}
