package tree

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/codeindex-go/indexer/internal/files/regular"
	"github.com/codeindex-go/indexer/internal/files/walk"
)

// Canonical returns the name under which a directory is indexed: absolute, with links resolved.
func Canonical(dir string) (string, error) {
	root, err := filepath.Abs(dir)
	if err == nil {
		root, err = filepath.EvalSymlinks(root)
	}
	var info fs.FileInfo
	if err == nil {
		info, err = os.Stat(root)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", missingRoot(dir)
	case err != nil:
		return "", fmt.Errorf("cannot open the directory %s: %w", dir, err)
	case !info.IsDir():
		return "", fmt.Errorf("%s is not a directory; name the repository's root, such as %s", dir, filepath.Dir(root))
	}
	return root, nil
}

type missingRoot string

func (dir missingRoot) Error() string {
	return fmt.Sprintf("the directory %s does not exist; check the path", string(dir))
}

func (missingRoot) Unwrap() error { return fs.ErrNotExist }

// Former is Canonical for a directory that may have been deleted.
func Former(dir string) (string, error) {
	root, err := Canonical(dir)
	if !errors.Is(err, fs.ErrNotExist) {
		return root, err
	}
	if root, err = filepath.Abs(dir); err != nil || filepath.Dir(root) == root {
		return root, err
	}
	parent, err := Former(filepath.Dir(root))
	return filepath.Join(parent, filepath.Base(root)), err
}

// Relative returns the root-relative form of a path that is absolute, or already relative to the root.
func (t *Tree) Relative(name string) (path string, inside bool) {
	if filepath.IsAbs(name) {
		dir, err := Former(filepath.Dir(name))
		if name == t.Root || err != nil {
			return ".", name == t.Root
		}
		if name, err = filepath.Rel(t.Root, filepath.Join(dir, filepath.Base(name))); err != nil {
			return "", false
		}
	}
	return filepath.ToSlash(filepath.Clean(name)), filepath.IsLocal(name)
}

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
