// Package compare lists the files that differ between a commit and another, or the
// working tree. Like package checkout, it has git run nothing that the repository names.
package compare

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/codeindex-go/indexer/internal/files/walk"
	"github.com/codeindex-go/indexer/internal/git/checkout"
)

// Why two versions cannot be compared.
var (
	ErrNoGit    = errors.New("is not in a git repository")
	ErrRevision = errors.New("is no commit")
)

// Comparison is what differs between a commit and another, or the working tree.
type Comparison struct {
	Changes   []Change // in order of path
	InWorking bool     // the new version is the working tree
	Unborn    bool     // there is no commit yet, so every file is new
}

// Change is a regular file that differs. Old and New name its blobs, and are empty where it is absent.
type Change struct {
	Path     string // from the root
	Old, New string
}

// Working stands in [Change.New] for a file of the working tree.
const Working = "working"

// Versions takes REV, A..B, or A...B for what B has added since it parted from A. Where there is no B,
// the new version is the working tree with its untracked files. The paths in unsaved count as changed there.
func Versions(ctx context.Context, root, revisions string, unsaved []string) (Comparison, error) {
	if !slices.ContainsFunc(slices.Collect(checkout.Upward(root)), checkout.IsTop) {
		return Comparison{}, fmt.Errorf("%s %w", root, ErrNoGit)
	}
	if _, err := checkout.Git(ctx, root, "rev-parse", "--git-dir"); err != nil {
		return Comparison{}, err
	}
	from, to, err := endsOf(ctx, root, revisions)
	result := Comparison{InWorking: to == "", Unborn: errors.Is(err, ErrRevision) && cmp.Or(revisions, "HEAD") == "HEAD"}
	if err != nil && !result.Unborn {
		return result, err
	}
	old, err := blobsOf(ctx, root, from)
	if err != nil {
		return result, err
	}
	var current map[string]string
	if result.InWorking {
		current, err = workingBlobs(ctx, root, old)
	} else {
		current, err = blobsOf(ctx, root, to)
		unsaved = nil
	}
	if err != nil {
		return result, err
	}
	for _, path := range unsaved {
		current[path] = Working
	}
	all := maps.Clone(old)
	maps.Copy(all, current)
	for path := range all {
		if old[path] != current[path] {
			result.Changes = append(result.Changes, Change{path, old[path], current[path]})
		}
	}
	slices.SortFunc(result.Changes, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
	return result, nil
}

// endsOf returns the commits of a range. From here on git is given only their IDs.
func endsOf(ctx context.Context, root, revisions string) (from, to string, err error) {
	commit := func(name string) (string, error) {
		id, err := checkout.Git(ctx, root, "rev-parse", "--quiet", "--verify", "--end-of-options", cmp.Or(name, "HEAD")+"^{commit}")
		if id = bytes.TrimSpace(id); err != nil || bytes.ContainsAny(id, "^\n") {
			return "", cmp.Or(ctx.Err(), fmt.Errorf("%q %w of %s", name, ErrRevision, root))
		}
		return string(id), nil
	}
	first, second, _ := strings.Cut(revisions, "..")
	second, sinceParting := strings.CutPrefix(second, ".")
	if from, err = commit(first); err == nil && second != "" {
		to, err = commit(second)
	}
	if err != nil || !sinceParting {
		return from, to, err
	}
	base, err := checkout.Git(ctx, root, "merge-base", from, cmp.Or(to, "HEAD"))
	if err != nil {
		return "", "", cmp.Or(ctx.Err(), fmt.Errorf("there %w that both ends of %q descend from in %s", ErrRevision, revisions, root))
	}
	return string(bytes.TrimSpace(base)), to, nil
}

func isRegular(mode string) bool { return strings.HasPrefix(mode, "100") }

// blobsOf returns the regular files of a commit that lie below root.
func blobsOf(ctx context.Context, root, commit string) (map[string]string, error) {
	blobs := map[string]string{}
	if commit == "" {
		return blobs, nil
	}
	listing, err := checkout.Git(ctx, root, "ls-tree", "-r", "-z", commit)
	for line := range strings.SplitSeq(string(listing), "\x00") {
		about, path, _ := strings.Cut(line, "\t")
		if fields := strings.Fields(about); len(fields) == 3 && isRegular(fields[0]) {
			blobs[path] = fields[2]
		}
	}
	return blobs, err
}

// largestHashed is the size from which a file that was touched counts as changed.
const largestHashed = 64 << 20

// workingBlobs returns the working tree's files: with their old blob if they still hold it, else as Working.
// git diff and git status would run the repository's filters, so it takes only the timestamps from git.
func workingBlobs(ctx context.Context, root string, old map[string]string) (map[string]string, error) {
	staged, err := stagedFiles(ctx, root)
	if err != nil {
		return nil, err
	}
	untracked, err := checkout.Git(ctx, root, "ls-files", "-z", "--others", "--exclude-standard")
	if err != nil {
		return nil, err
	}
	for _, path := range slices.AppendSeq(strings.Split(string(untracked), "\x00"), maps.Keys(old)) {
		if _, ok := staged[path]; !ok {
			staged[path] = stagedFile{}
		}
	}
	gitDir, err := checkout.Git(ctx, root, "rev-parse", "--absolute-git-dir")
	if err != nil {
		return nil, err
	}
	var written int64 // a file that changed in the tick in which it was staged looks the same
	if info, err := os.Stat(filepath.Join(strings.TrimSuffix(string(gitDir), "\n"), "index")); err == nil {
		written = info.ModTime().UnixNano()
	}
	blobs := map[string]string{}
	for path, entry := range staged {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		file := filepath.Join(root, filepath.FromSlash(path))
		info, err := os.Lstat(file)
		switch {
		case err != nil && entry.isSparse && old[path] != "":
			blobs[path] = old[path]
		case err != nil || !info.Mode().IsRegular():
		case entry.blob == old[path] && entry.describes(walk.StatOf(info)) && info.ModTime().UnixNano() < written,
			info.Size() <= largestHashed && checkout.Holds(file, old[path]):
			blobs[path] = old[path]
		default:
			blobs[path] = Working
		}
	}
	return blobs, nil
}

// stagedFile is an entry of git's index.
type stagedFile struct {
	blob, stat string
	isSparse   bool // it is not checked out
}

// describes reports whether a file is as it was staged. Should git word its entries otherwise, every file is hashed.
func (f stagedFile) describes(stat walk.Stat) bool {
	const second = 1e9
	times := fmt.Sprintf("  ctime: %d:%d\n  mtime: %d:%d\n", stat.ChangeTime/second, stat.ChangeTime%second, stat.ModTime/second, stat.ModTime%second)
	return strings.HasPrefix(f.stat, times) && strings.Contains(f.stat, fmt.Sprintf("size: %d\t", stat.Size))
}

func stagedFiles(ctx context.Context, root string) (map[string]stagedFile, error) {
	listing, err := checkout.Git(ctx, root, "ls-files", "-z", "-t", "--stage", "--debug")
	files := map[string]stagedFile{}
	for rest := string(listing); rest != ""; {
		var entry string
		entry, rest, _ = strings.Cut(rest, "\x00")
		stat := rest
		for strings.HasPrefix(rest, "  ") {
			_, rest, _ = strings.Cut(rest, "\n")
		}
		about, path, _ := strings.Cut(entry, "\t")
		if fields := strings.Fields(about); len(fields) == 4 && isRegular(fields[1]) {
			files[path] = stagedFile{fields[2], stat[:len(stat)-len(rest)], fields[0] == "S"}
		}
	}
	return files, err
}

// Blobs returns the bytes of some blobs, as they are stored. It leaves out one that is
// missing, as in a partial clone, or larger than each, and all that come after total bytes.
func Blobs(ctx context.Context, root string, ids []string, each, total int64) (map[string][]byte, error) {
	blobs := map[string][]byte{}
	if len(ids) == 0 {
		return blobs, nil
	}
	ctx, cancel := context.WithCancel(ctx)
	command := checkout.Command(ctx, root, "cat-file", "--batch")
	command.Stdin = strings.NewReader(strings.Join(ids, "\n") + "\n")
	pipe, err := command.StdoutPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		cancel()
		return nil, fmt.Errorf("git cat-file: %w", err)
	}
	defer func() { cancel(); _ = command.Wait() }() // what it did not give is missing
	for out := bufio.NewReader(pipe); total > 0; {
		head, err := out.ReadString('\n')
		if err != nil {
			break
		}
		var id string
		var size int64
		if _, err := fmt.Sscanf(head, "%s blob %d", &id, &size); err != nil {
			continue
		}
		if size > each {
			_, _ = io.CopyN(io.Discard, out, size+1)
			continue
		}
		data := make([]byte, size+1)
		if _, err := io.ReadFull(out, data); err == nil {
			blobs[id], total = data[:size], total-size
		}
	}
	return blobs, ctx.Err()
}
