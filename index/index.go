// Package index keeps the index of a repository up to date, and searches it.
//
// An [Index] is one repository and a [Manager] is many. Their data lies in one
// directory (INDEXER_HOME), which any number of processes may use at once.
// Nothing is ever written in a repository.
package index

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"sync"
	"sync/atomic"

	"github.com/codeindex-go/indexer/index/internal/store/manifest"
	"github.com/codeindex-go/indexer/index/internal/store/pool"
	"github.com/codeindex-go/indexer/index/internal/store/roots"
	"github.com/codeindex-go/indexer/index/internal/store/snapshot"
	"github.com/codeindex-go/indexer/internal/format/blockfile"
	"github.com/codeindex-go/indexer/retrieve"
)

var (
	// ErrDamaged matches errors from an index whose files are damaged. The next sync repairs it.
	ErrDamaged = blockfile.ErrDamaged
	// ErrNewer matches errors from an index that a newer release wrote. It is left untouched.
	ErrNewer = blockfile.ErrNewer
	// ErrClosed is returned by every call after Close.
	ErrClosed = errors.New("the index is closed")
)

// Index is the index of one directory tree. It is safe for concurrent use.
type Index struct {
	retrieve.Verbs

	engine     *engine
	ownsEngine bool
	root       string
	dir        roots.Dir
	rules      rulesCache
	calls      calls

	writing  chan struct{} // holds a token during a sync
	progress atomic.Pointer[retrieve.Progress]
	failure  atomic.Pointer[error]    // of the latest sync
	warnings atomic.Pointer[[]string] // of the latest sync
	wanted   atomic.Pointer[string]   // see Prefer
	watcher  atomic.Pointer[watcher]
	heldUpBy atomic.Pointer[pool.Holder] // for whom the latest sync did not wait

	fillProgress atomic.Pointer[retrieve.Progress] // a fill may go on beside a sync
	fillWarnings atomic.Pointer[[]string]

	mu      sync.Mutex
	current *snapshot.Snapshot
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

func (e *engine) open(ctx context.Context, dir string) (*Index, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	root, err := canonicalRoot(dir)
	if err != nil {
		return nil, err
	}
	ix := e.indexOf(root)
	if _, err := manifest.ReadMeta(string(ix.dir)); errors.Is(err, ErrNewer) {
		return nil, ix.explain(err)
	}
	return ix, nil
}

func (e *engine) indexOf(root string) *Index {
	ix := &Index{engine: e, root: root, dir: roots.Of(e.home, root), writing: make(chan struct{}, 1)}
	ix.Verbs = retrieve.Over(e.reader(ix.itself), e.reranker)
	ix.calls.init(&e.calls)
	return ix
}

// Root returns the directory that is indexed: absolute, with links resolved.
func (ix *Index) Root() string { return ix.root }

// Close stops the calls in progress, waits for them, and releases the index.
// A sync that it interrupts keeps its finished work.
func (ix *Index) Close() error {
	if !ix.calls.close() {
		return nil
	}
	ix.install(nil)
	if ix.ownsEngine {
		return ix.engine.close()
	}
	return nil
}

// acquire returns the latest published version, by any process. Release it after use.
func (ix *Index) acquire() (*snapshot.Snapshot, error) {
	ix.mu.Lock()
	defer ix.mu.Unlock()
	if ix.current == nil || !ix.current.Current(string(ix.dir)) {
		latest, err := ix.openLatest()
		if err != nil {
			return nil, err
		}
		ix.replace(latest)
	}
	return ix.current.Retain(), nil
}

func (ix *Index) openLatest() (*snapshot.Snapshot, error) {
	var previous *manifest.Manifest
	if ix.current != nil {
		previous = ix.current.Manifest
	}
	for {
		m, err := ix.loadManifest(previous)
		if err != nil {
			return nil, err
		}
		// Readers take no lock, so a writer may have collected what m names.
		snap, err := snapshot.Open(ix.engine.pool, m)
		if err == nil && !snap.LacksSidecar() || m.Current(string(ix.dir)) {
			return snap, err
		}
		if err == nil {
			snap.Release()
		}
		previous = m
	}
}

func (ix *Index) loadManifest(previous *manifest.Manifest) (*manifest.Manifest, error) {
	m, err := manifest.Load(string(ix.dir), previous)
	if errors.Is(err, fs.ErrNotExist) {
		return manifest.Empty(ix.root), nil
	}
	if err != nil {
		return nil, err
	}
	return ix.claimed(m), nil
}

// install makes snap the current version, and takes it over.
func (ix *Index) install(snap *snapshot.Snapshot) {
	ix.mu.Lock()
	defer ix.mu.Unlock()
	ix.replace(snap)
}

func (ix *Index) replace(snap *snapshot.Snapshot) {
	if ix.current != nil {
		ix.current.Release()
	}
	ix.current = snap
}

// explain adds the cure to an error about the index's own files, and sees to it that a sync is one.
func (ix *Index) explain(err error) error {
	if errors.Is(err, ErrDamaged) {
		ix.dir.NoteDamage()
		if w := ix.watcher.Load(); w != nil {
			w.markAll()
		}
	}
	return ix.withCure(err)
}

func (ix *Index) withCure(err error) error {
	switch {
	case errors.Is(err, ErrNewer):
		return fmt.Errorf("the index of %s cannot be used: %w; upgrade indexer, or set INDEXER_HOME to another directory", ix.root, err)
	case errors.Is(err, ErrDamaged):
		return fmt.Errorf("the index of %s is damaged: %w; run `indexer index %s` to repair it", ix.root, err, ix.root)
	}
	return err
}
