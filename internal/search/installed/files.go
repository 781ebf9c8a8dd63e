package installed

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/codeindex-go/indexer/internal/files/regular"
	"github.com/codeindex-go/indexer/internal/files/text"
	"github.com/codeindex-go/indexer/internal/files/walk"
	"github.com/codeindex-go/indexer/internal/format/segment"
	"github.com/codeindex-go/indexer/internal/search/facts"
	"github.com/codeindex-go/indexer/internal/search/language"
	"github.com/codeindex-go/indexer/internal/search/terms"
)

// The most that is read of one library.
const (
	largestFile = 4 << 20
	mostFiles   = 3000
	mostBytes   = 32 << 20
)

// files is a library as the resolver reads it. It meets [resolve.Repo].
type files struct {
	library
	finder *Finder

	mu    sync.Mutex
	texts map[string][]byte
	bytes int
}

func newFiles(f *Finder, lib library) *files {
	return &files{library: lib, finder: f, texts: map[string][]byte{}}
}

func (d *files) Language(file string) string {
	if file != d.probePath && (!d.admits(path.Base(file)) || d.Text(file) == nil) {
		return ""
	}
	return language.Detect(file, nil)
}

func (d *files) Facts(file string) (*facts.File, error) {
	if name := d.Language(file); name != "" {
		return d.Parse(name, d.Text(file))
	}
	return nil, nil
}

func (d *files) Parse(name string, src []byte) (*facts.File, error) { return d.finder.Parse(name, src) }

func (d *files) Text(file string) []byte {
	if file == d.probePath {
		return []byte(d.probe)
	}
	if own, ok := d.manifest[file]; ok {
		return []byte(own)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	src, known := d.texts[file]
	if isWanted := d.admits(path.Base(file)) || path.Base(file) == "package.json"; !known && isWanted && filepath.IsLocal(file) {
		if d.bytes > mostBytes {
			d.finder.warn("only the first %d MiB of %s were read", mostBytes>>20, d.label)
			return nil
		}
		src = d.finder.read(filepath.Join(d.dir, file), path.Join(d.label, file))
		d.texts[file], d.bytes = src, d.bytes+len(src)
	}
	return src
}

// Symbols returns none: a library has no index, and its languages need none.
func (d *files) Symbols(string) []segment.Symbol { return nil }

// Holders serves Go alone, whose packages are spread over files.
func (d *files) Holders(name string, _ bool) []string {
	if d.family != "go" {
		return nil
	}
	return d.forThisPlatform(d.holding(context.Background(), name))
}

// holding returns the files that have a word: those named after it first, and then the shallowest.
func (d *files) holding(ctx context.Context, word string) (holders []string) {
	if d.searched == "" {
		return nil
	}
	var all []string
	_ = fs.WalkDir(os.DirFS(d.dir), d.searched, func(file string, entry fs.DirEntry, err error) error {
		switch {
		case len(all) == mostFiles || ctx.Err() != nil:
			return fs.SkipAll
		case err != nil: // a directory that cannot be read has nothing to offer
			return fs.SkipDir
		case file == d.searched && entry.IsDir():
		case entry.IsDir() && (d.family == "go" || slices.Contains([]string{"node_modules", "test", "tests"}, entry.Name())):
			return fs.SkipDir
		case d.admits(entry.Name()):
			all = append(all, file)
		}
		return nil
	})
	rank := func(file string) int {
		if strings.HasPrefix(path.Base(file), word+".") {
			return strings.Count(file, "/") - mostFiles
		}
		return strings.Count(file, "/")
	}
	slices.SortStableFunc(all, func(a, b string) int { return cmp.Compare(rank(a), rank(b)) })
	for _, file := range all {
		if src := d.Text(file); bytes.Contains(src, []byte(word)) && terms.CountInCode(string(src), word) > 0 {
			holders = append(holders, file)
		}
	}
	return holders
}

func (d *files) Named(name string) []string {
	if d.Text(name) != nil {
		return []string{name}
	}
	return nil
}

func (d *files) Has(dir, _ string) bool {
	return filepath.IsLocal(dir) && isDir(filepath.Join(d.dir, dir))
}

func (d *files) Admits(string) bool { return true }

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// trust lets a directory be read that the user's environment names, and the repository has no say in.
func (f *Finder) trust(dir string) {
	if resolved, err := filepath.EvalSymlinks(dir); err == nil && filepath.IsAbs(dir) && !slices.Contains(f.trusted, resolved) {
		f.trusted = append(f.trusted, resolved)
	}
}

func below(dir, file string) (rel string, ok bool) {
	rel, err := filepath.Rel(dir, file)
	return filepath.ToSlash(rel), err == nil && filepath.IsLocal(rel)
}

// read returns the decoded text of a file, or nil. The label is its path for the user's patterns, if it lies outside the root.
func (f *Finder) read(file, label string) []byte {
	resolved, err := filepath.EvalSymlinks(file)
	if err != nil {
		return nil
	}
	if why := f.refusal(file, resolved, label); why != "" {
		f.warn("%s is not read: %s", label, why)
		return nil
	}
	src, skip := text.Source(file, readRegular(resolved), largestFile)
	if skip != "" {
		f.warn("%s is not read: %s", label, skip)
		return nil
	}
	return src
}

func (f *Finder) refusal(file, resolved, label string) string {
	isTrusted := slices.ContainsFunc(f.trusted, func(dir string) bool { _, ok := below(dir, resolved); return ok })
	if !isTrusted && !f.FollowLinks {
		return "the repository leads to it, outside any place where packages are installed; set follow_links in your own settings to allow that"
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, name := range []string{file, resolved} {
		rel, inside := below(f.Root, name)
		if !inside {
			rel = label
		}
		if why := cmp.Or(walk.SecretReason(name, false), f.Excluded(rel)); why != "" {
			return why
		}
	}
	return ""
}

// readRegular returns nothing for what is no regular file, and one byte too many of one that is too large.
func readRegular(file string) []byte {
	source, err := regular.Open(file)
	if err != nil {
		return nil
	}
	defer source.Close()
	raw, _ := io.ReadAll(io.LimitReader(source, largestFile+1)) // what was read may have the name
	return raw
}

// upward returns a directory and those above it.
func upward(dir string) []string {
	dirs := []string{dir}
	for ; filepath.Dir(dir) != dir; dir = filepath.Dir(dir) {
		dirs = append(dirs, filepath.Dir(dir))
	}
	return dirs
}
