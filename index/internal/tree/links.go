package tree

import (
	"io/fs"
	"os"
	"path/filepath"

	"github.com/codeindex-go/indexer/internal/files/regular"
	"github.com/codeindex-go/indexer/internal/files/walk"
)

// linkTarget returns where path leads, if that may be read. The link may have changed since the walk judged it.
func linkTarget(root, path string) (target string, ok bool) {
	target, err := filepath.EvalSymlinks(join(root, path))
	if err != nil {
		return "", false
	}
	rel, err := filepath.Rel(root, target)
	inside := err == nil && filepath.IsLocal(rel)
	return target, !inside && walk.SecretReason(target, false) == ""
}

// checkParents refuses a path of which a directory below root is a link.
func checkParents(root, path string) error {
	for end := range len(path) {
		if path[end] != '/' {
			continue
		}
		info, err := os.Lstat(join(root, path[:end]))
		if err != nil {
			return err
		}
		if !info.IsDir() {
			return &fs.PathError{Op: "open", Path: join(root, path), Err: regular.ErrNotRegular}
		}
	}
	return nil
}

func join(root, path string) string {
	return root + string(filepath.Separator) + filepath.FromSlash(path)
}
