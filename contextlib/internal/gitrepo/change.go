package gitrepo

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/codeindex-go/indexer/contextlib/internal/files"
	"github.com/codeindex-go/indexer/contextlib/internal/mask"
)

// ErrNoFile is why a path has no changes at all.
var ErrNoFile = errors.New("there is no such file, in the working tree or in HEAD")

// Change returns the hunks, against HEAD, that change lines start to end of the
// working tree's file rel. The diff is made here, since git's would run filters.
func (r Repo) Change(ctx context.Context, rel string, start, end int) (string, error) {
	switch {
	case files.IsSecret(rel):
		return "", files.ErrSecret
	case files.InGit(rel):
		return "", errors.New("the file is git's own")
	}
	root, err := os.OpenRoot(r.Root)
	if err != nil {
		return "", err
	}
	defer root.Close()
	now, err := files.ReadTextIn(root, rel, files.MaxText)
	deleted := errors.Is(err, fs.ErrNotExist)
	if err != nil && !deleted {
		return "", files.Cause(err)
	}
	rel = filepath.ToSlash(rel)
	before, err := r.committed(ctx, rel)
	switch {
	case err != nil:
		return "", err
	case deleted && before == "":
		return "", ErrNoFile
	case before == now:
		return "", errors.New("the file is the same as in HEAD")
	}
	// Masked whole, since a hunk may show only the middle of a key.
	if before, now = mask.File(rel, before), mask.File(rel, now); before == now {
		return "", errors.New("only a secret in the file has changed")
	}
	var chosen, ranges []string
	for _, hunk := range strings.Split(string(diff.Diff("a", []byte(before), "b", []byte(now))), "\n@@ ")[1:] {
		first, last := changedLines(hunk)
		if ranges = append(ranges, fmt.Sprintf("%d-%d", first, last)); deleted || first <= end && start <= last {
			chosen = append(chosen, "@@ "+strings.TrimSuffix(hunk, "\n"))
		}
	}
	if len(chosen) == 0 {
		return "", fmt.Errorf("those lines are the same as in HEAD; the changes are at %s", strings.Join(ranges[:min(len(ranges), 20)], ", "))
	}
	return fmt.Sprintf("--- a/%s\n+++ b/%s\n%s\n", rel, rel, strings.Join(chosen, "\n")), nil
}

// changedLines returns the span of a hunk's changes in the new file. A removal counts as the line after it.
func changedLines(hunk string) (first, last int) {
	header, body, _ := strings.Cut(hunk, "\n")
	var line, unused int
	_, _ = fmt.Sscanf(header, "-%d,%d +%d", &unused, &unused, &line)
	for text := range strings.Lines(body) {
		switch text[0] {
		case '-', '+':
			if first == 0 {
				first = max(line, 1)
			}
			last = max(line, 1)
		}
		if text[0] == ' ' || text[0] == '+' {
			line++
		}
	}
	return first, last
}

// committed returns a file's text in HEAD, which is empty if it is not there.
func (r Repo) committed(ctx context.Context, rel string) (string, error) {
	state, err := r.State(ctx)
	if err != nil || state.Head == "" {
		return "", err
	}
	listing, err := r.git(ctx, "ls-tree", "--long", state.Head, "--", rel)
	if err != nil || len(listing) == 0 {
		return "", err
	}
	var mode, hash string
	var size int64
	if _, err := fmt.Sscanf(string(listing), "%s blob %s %d", &mode, &hash, &size); err != nil || size > files.MaxText {
		return "", fmt.Errorf("HEAD has no file there that is at hand and under %d bytes", files.MaxText)
	}
	raw, err := r.git(ctx, "cat-file", "blob", hash)
	if err != nil {
		return "", err
	}
	return files.Text(raw)
}
