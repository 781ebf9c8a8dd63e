package gitrepo

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/codeindex-go/indexer/contextlib/internal/files"
)

// checkOwner refuses git data that a link or a .git file borrows from outside
// the root, through which another repository's files could be read.
func (r Repo) checkOwner() error {
	own, common := files.Resolved(r.own), files.Resolved(r.common)
	_, ownInside := files.Within(r.Root, own)
	if !ownInside && !r.isNamedBy(own) {
		return fmt.Errorf("its .git leads to %s, which does not name this directory as its working tree; "+
			"run `git worktree repair`, or set core.worktree", own)
	}
	if !ownInside {
		return nil
	}
	paths := []string{common, filepath.Join(own, "HEAD")}
	for _, name := range []string{"refs", "refs/heads", "packed-refs", "reftable"} {
		paths = append(paths, filepath.Join(common, name))
	}
	for _, path := range paths {
		if _, inside := files.Within(r.Root, files.Resolved(path)); !inside {
			return fmt.Errorf("its git data leads to %s, outside %s; use `git worktree` to share a repository", files.Resolved(path), r.Root)
		}
	}
	return nil
}

// isNamedBy reports whether a git directory points back at the root, as those of worktrees and submodules do.
func (r Repo) isNamedBy(gitDir string) bool {
	if back, err := readLine(filepath.Join(gitDir, "gitdir")); err == nil {
		return files.Resolved(filepath.Dir(files.From(gitDir, back))) == r.Root
	}
	config, _ := files.Read(filepath.Join(gitDir, "config"), files.MaxText)
	match := regexp.MustCompile(`(?im)^\s*worktree\s*=(.*)$`).FindSubmatch(config)
	return match != nil && files.Resolved(files.From(gitDir, strings.Trim(string(match[1]), " \t\r\""))) == r.Root
}
