// Package walk lists the files of a tree that are worth indexing, and gives a
// reason for all that it leaves out. It follows git's ignore rules without
// running git, and reads no file but those that hold rules.
//
// It reads git's index itself, to know which files are tracked. go-git's reader
// refuses split and sparse indexes, and allocates for every entry.
package walk

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
)

// Stat tells whether a file may have changed. Times are in nanoseconds since
// 1970. A field is zero where the platform lacks it.
type Stat struct {
	Size, ModTime, ChangeTime int64
	Inode                     uint64
}

// StatOf returns the Stat that Walk reports for the same file.
func StatOf(info fs.FileInfo) Stat {
	stat := Stat{Size: info.Size(), ModTime: info.ModTime().UnixNano()}
	stat.ChangeTime, stat.Inode = changeTimeAndInode(info)
	return stat
}

// Entry is a file to index, or something that is left out.
type Entry struct {
	Path string // relative to the root, with slashes
	Stat Stat   // zero when Skip is set
	Dir  bool   // a directory that is left out with all that it holds
	Skip string // why it is left out; "" for a file to index
}

// Options tune a Walker. The zero value is ready to use.
type Options struct {
	// The patterns of the user's file, the repository's file and the user's variable act, in this
	// order, as if they began the root's .indexerignore. But what the user's leave out, no repository brings back.
	Ignore, RepoIgnore, EnvIgnore []string
	// FollowLinks walks what symbolic links lead to outside the root.
	FollowLinks bool
	// Exclude holds absolute directories that are never entered.
	Exclude []string
	// Workers is how many directories are read at once; 0 means GOMAXPROCS.
	Workers int
	// EnterDir, if set, is called before a directory is read, possibly
	// concurrently; "" is the root. That includes a directory which then proves
	// unreadable or is left out for what it holds, such as a virtualenv.
	EnterDir func(rel string)
}

// Walker walks one root. It is safe for concurrent use, and each call sees the
// rules as they are on disk at that time.
type Walker struct {
	root    string
	opts    Options
	indexes indexCache
	parsed  parseCache
	dirs    dirCache

	mu       sync.Mutex
	sources  map[string]bool
	warnings map[string]bool
}

// New returns a Walker for the directory root, which may be a symbolic link.
func New(root string, opts Options) (*Walker, error) {
	abs, err := filepath.Abs(root)
	if err != nil {
		return nil, fmt.Errorf("cannot locate %s: %w", root, err)
	}
	if _, err := resolveRoot(abs); err != nil {
		return nil, err
	}
	if opts.Workers <= 0 {
		opts.Workers = runtime.GOMAXPROCS(0)
	}
	opts.Ignore, opts.RepoIgnore, opts.EnvIgnore = slices.Clone(opts.Ignore), slices.Clone(opts.RepoIgnore), slices.Clone(opts.EnvIgnore)
	opts.Exclude = slices.Clone(opts.Exclude)
	return &Walker{root: abs, opts: opts, sources: map[string]bool{}, warnings: map[string]bool{}}, nil
}

// Walk reports every file, and everything left out, except .git. It calls visit
// concurrently, with one directory's entries sorted by path; a directory that
// is left out only once it has been opened comes in a batch of its own. A batch
// is never empty and is valid only during the call, but its strings may be kept.
// The first error from visit ends the walk and is returned.
func (w *Walker) Walk(ctx context.Context, visit func(batch []Entry) error) error {
	p, err := w.begin()
	if err != nil {
		return err
	}
	p.whole = true
	err = p.run(ctx, []task{{scope: p.rootScope()}}, visit)
	w.record(p, err == nil)
	return err
}

// RuleSources returns the absolute paths, whether or not they exist, of files
// that affect the result but that a walk does not report: git's index,
// configuration and exclude files, ignore files above the root, and the targets
// of linked ignore files and of followed links to files. Those that belong to
// something inside the root are known once a walk has met it.
func (w *Walker) RuleSources() []string {
	if p, err := w.begin(); err == nil {
		p.rootScope()
		w.record(p, false)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Sorted(maps.Keys(w.sources))
}

// Warnings describes the rule files that could not be read in the last Walk or
// since. Each makes the result differ from what its author meant.
func (w *Walker) Warnings() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Sorted(maps.Keys(w.warnings))
}

// record keeps what a pass learned. Only a whole walk knows what is obsolete.
func (w *Walker) record(p *pass, whole bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if whole {
		clear(w.sources)
		clear(w.warnings)
		w.indexes.keepOnly(p.sources)
	}
	maps.Copy(w.sources, p.sources)
	maps.Copy(w.warnings, p.warnings)
}
