// Package index keeps the index of a repository up to date, and searches it.
//
// An [Index] is one repository and a [Manager] is many. Their data lies in one
// directory (INDEXER_HOME), which any number of processes may use at once.
// Nothing is ever written in a repository.
package index

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/codeindex-go/indexer/export"
	"github.com/codeindex-go/indexer/index/internal/tree"
	"github.com/codeindex-go/indexer/index/internal/watch"
	"github.com/codeindex-go/indexer/internal/format/blockfile"
	"github.com/codeindex-go/indexer/internal/git/checkout"
	"github.com/codeindex-go/indexer/internal/settings"
	"github.com/codeindex-go/indexer/retrieve"
)

var (
	// ErrDamaged matches errors from an index whose files are damaged. The next sync repairs it.
	ErrDamaged = blockfile.ErrDamaged
	// ErrNewer matches errors from an index that a newer release wrote. It is left untouched.
	ErrNewer = blockfile.ErrNewer
	// ErrNoIndex is returned for a directory that has no index to forget.
	ErrNoIndex = errors.New("no index")
	// ErrClosed is returned by every call after Close.
	ErrClosed = errors.New("the index is closed")
)

// Index is the index of one directory tree. It is safe for concurrent use.
type Index struct {
	retrieve.Verbs

	engine     *engine
	ownsEngine bool
	repo       *watch.Repo
	calls      calls
}

// Open opens the index of dir, which is empty until the first [Index.Sync].
// Settings come from the options, then the environment, then the settings files.
func Open(ctx context.Context, dir string, options ...Option) (*Index, error) {
	e, err := newEngine(options)
	if err != nil {
		return nil, err
	}
	ix, err := e.open(ctx, dir)
	if err != nil {
		return nil, err
	}
	ix.ownsEngine = true
	return ix, nil
}

// Root returns the directory that is indexed: absolute, with links resolved.
func (ix *Index) Root() string { return ix.repo.Root.Path }

// Close stops the calls in progress, waits for them, and releases the index.
// A sync that it interrupts keeps its finished work.
func (ix *Index) Close() error {
	if !ix.calls.close() {
		return nil
	}
	ix.repo.Root.Close()
	if ix.ownsEngine {
		return ix.engine.close()
	}
	return nil
}

// Watch keeps the index up to date until ctx ends or the index is closed, and
// then returns nil. It syncs at once, after each change, and fully every 20
// minutes. Where events are not to be had it polls, and says so in
// [Index.Status], which also shows a failed sync while Watch keeps retrying.
// Missing vectors, as after an outage or a change of model, are added in the background.
func (ix *Index) Watch(ctx context.Context) error {
	run, err := ix.startWatcher(ctx)
	if err == nil {
		return run()
	} else if ctx.Err() == nil {
		return err
	}
	return nil
}

// startWatcher makes searches wait for a watcher from now on. The caller must then call run.
func (ix *Index) startWatcher(ctx context.Context) (run func() error, err error) {
	ctx, done, err := ix.calls.begin(ctx)
	if err != nil {
		return nil, err
	}
	watch, err := ix.repo.Start(ctx)
	if err != nil {
		done()
		return nil, err
	}
	return func() error {
		defer done()
		return watch()
	}, nil
}

// Await returns once searches see every change that finished before the call,
// however long that takes. It waits for the watcher, or else syncs. For vectors,
// and for another process that holds the index, it waits only as long as a [Hurried] sync would.
func (ix *Index) Await(ctx context.Context) error { return ix.calls.run(ctx, ix.repo.Await) }

// Export calls use with the latest synced version, with its secrets masked, as a
// cluster does to publish it. The version can be read only during the call.
func (ix *Index) Export(ctx context.Context, use func(context.Context, export.Version) error) error {
	return ix.calls.run(ctx, func(ctx context.Context) error {
		return ix.repo.HandleError(ix.engine.reader.Export(ctx, ix.repo, use))
	})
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
		if indexed == "" && e.store.DirOf(at).Exists() {
			indexed = at
		}
	}
	return cmp.Or(indexed, dir), nil
}
