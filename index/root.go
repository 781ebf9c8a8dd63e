package index

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"github.com/codeindex-go/indexer/index/internal/store/roots"
	"github.com/codeindex-go/indexer/index/internal/tree"
	"github.com/codeindex-go/indexer/internal/git/checkout"
	"github.com/codeindex-go/indexer/internal/settings"
)

// FindRoot returns the root that dir belongs to: the nearest directory upward
// that is the top of a git repository or worktree, or holds .indexer.toml. With
// neither, it is the nearest indexed one, else dir. It never chooses the home
// directory or the top of the file system.
func FindRoot(dir string, options ...Option) (string, error) {
	e, err := newEngine(options)
	if err != nil {
		return "", err
	}
	if dir, err = tree.Canonical(dir); err != nil {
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
