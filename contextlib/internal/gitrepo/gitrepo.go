// Package gitrepo reads the state of a git repository without running anything
// that the repository names: no hook, monitor, filter, diff driver or transport.
package gitrepo

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/codeindex-go/indexer/contextlib/entry"
	"github.com/codeindex-go/indexer/contextlib/internal/files"
	"github.com/codeindex-go/indexer/internal/git/checkout"
)

// Repo is a working tree.
type Repo struct {
	Root string
	// own holds the worktree's HEAD, and common the refs that worktrees share.
	own, common string
}

// Find returns the repository around the canonical directory dir.
func Find(dir string) (Repo, bool) {
	for top := range checkout.Upward(dir) {
		if dirs, ok := checkout.DirsAt(top, func(path string) string { line, _ := readLine(path); return line }); ok {
			return Repo{Root: top, own: dirs.Own, common: dirs.Common}, true
		}
	}
	return Repo{}, false
}

// IsWorktree reports whether this is a linked worktree.
func (r Repo) IsWorktree() bool { return r.own != r.common }

// State returns the head and branch. It reads files, and asks git only about a layout that it does not know.
func (r Repo) State(ctx context.Context) (entry.Git, error) {
	if err := r.checkOwner(); err != nil {
		return entry.Git{}, err
	}
	if state, ok := r.stateFromFiles(); ok {
		return state, nil
	}
	ref, refErr := r.git(ctx, "symbolic-ref", "--quiet", "HEAD")
	head, headErr := r.git(ctx, "rev-parse", "--quiet", "--verify", "HEAD")
	if refErr != nil && headErr != nil {
		return entry.Git{}, refErr
	}
	return entry.Git{Head: string(bytes.TrimSpace(head)), Branch: strings.TrimPrefix(string(bytes.TrimSpace(ref)), "refs/heads/")}, nil
}

func (r Repo) stateFromFiles() (entry.Git, bool) {
	head, err := readLine(files.From(r.own, "HEAD"))
	branch, onBranch := strings.CutPrefix(head, "ref: refs/heads/")
	if err != nil || !onBranch {
		return entry.Git{Head: head}, isHash(head)
	}
	if branch == ".invalid" || !filepath.IsLocal(branch) { // ".invalid" means that the refs are in a reftable
		return entry.Git{}, false
	}
	hash, err := readLine(files.From(r.common, "refs/heads/"+branch))
	if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
		return entry.Git{Head: hash, Branch: branch}, isHash(hash)
	}
	packed, err := files.Read(files.From(r.common, "packed-refs"), files.MaxText)
	before, _, found := bytes.Cut(packed, []byte(" refs/heads/"+branch+"\n"))
	if !found {
		return entry.Git{Branch: branch}, err == nil || errors.Is(err, fs.ErrNotExist)
	}
	hash = string(before[bytes.LastIndexByte(before, '\n')+1:])
	return entry.Git{Head: hash, Branch: branch}, isHash(hash)
}

func isHash(s string) bool {
	return (len(s) == 40 || len(s) == 64) && strings.Trim(s, "0123456789abcdef") == ""
}

func readLine(path string) (string, error) {
	raw, err := files.Read(path, 8<<10)
	return strings.TrimSpace(string(raw)), err
}

func (r Repo) git(ctx context.Context, args ...string) ([]byte, error) {
	return checkout.Git(ctx, r.Root, args...)
}
