package index

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/codeindex-go/indexer/index/internal/store/roots"
	"github.com/codeindex-go/indexer/internal/git/checkout"
	"github.com/codeindex-go/indexer/internal/settings"
)

func canonicalRoot(dir string) (string, error) {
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

// formerRoot is canonicalRoot for a directory that may have been deleted.
func formerRoot(dir string) (string, error) {
	root, err := canonicalRoot(dir)
	if !errors.Is(err, fs.ErrNotExist) {
		return root, err
	}
	if root, err = filepath.Abs(dir); err != nil || filepath.Dir(root) == root {
		return root, err
	}
	parent, err := formerRoot(filepath.Dir(root))
	return filepath.Join(parent, filepath.Base(root)), err
}

// FindRoot returns the root that dir belongs to: the nearest directory upward
// that is the top of a git repository or worktree, or holds .indexer.toml. With
// neither, it is the nearest indexed one, else dir. It never chooses the home
// directory or the top of the file system.
func FindRoot(dir string, options ...Option) (string, error) {
	e, err := newEngine(options)
	if err != nil {
		return "", err
	}
	if dir, err = canonicalRoot(dir); err != nil {
		return "", err
	}
	home, _ := os.UserHomeDir()
	home, _ = filepath.EvalSymlinks(home)
	tooWide := func(dir string) bool { return dir == home || filepath.Dir(dir) == dir }
	if tooWide(dir) {
		return "", fmt.Errorf("%s is too wide to index unasked; change to a repository, or name the directory", dir)
	}
	indexed := ""
	for at := dir; !tooWide(at); at = filepath.Dir(at) {
		if _, err := os.Lstat(filepath.Join(at, settings.RepoFile)); err == nil || checkout.IsTop(at) {
			return at, nil
		}
		if indexed == "" && roots.Of(e.home, at).Exists() {
			indexed = at
		}
	}
	return cmp.Or(indexed, dir), nil
}
