package index

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/codeindex-go/indexer/index/internal/ingest"
	"github.com/codeindex-go/indexer/index/internal/quarantine"
	"github.com/codeindex-go/indexer/index/internal/store/snapshot"
	"github.com/codeindex-go/indexer/internal/format/blockfile"
	"github.com/codeindex-go/indexer/retrieve"
)

// reading is one query's hold on some indexes.
type reading struct {
	engine   *engine
	views    []*view
	warnings []string
}

// view is one index as a query sees it.
type view struct {
	ix        *Index
	published *snapshot.Snapshot
	snap      *snapshot.Snapshot // published, with overrides
	overrides map[string][]byte  // unsaved and changed files; nil for one that is gone
	stale     []string           // files found changed since the overrides were applied
	lag       lag
	room      allowance
	walked    bool     // the whole tree was compared for this query
	unread    []string // changed files that did not fit the room
}

// read calls do with the latest version of each index, under the caller's unsaved buffers.
func (e *engine) read(ctx context.Context, indexes []*Index, buffers map[string]string, do func(context.Context, *reading) error) (err error) {
	r := &reading{engine: e}
	if len(indexes) == 0 {
		r.warnings = []string{"there is no repository to search; index one with `indexer index DIR`"}
	}
	var open []*Index
	for _, ix := range indexes {
		callCtx, done, err := ix.calls.begin(ctx)
		if errors.Is(err, ErrClosed) && len(indexes) > 1 {
			continue // removed from its manager meanwhile
		}
		if err != nil {
			return err
		}
		defer done()
		if open = append(open, ix); len(indexes) == 1 {
			ctx = callCtx
		}
	}
	indexes = open
	lags := awaitWrites(ctx, indexes)
	defer e.slots.Hush()()
	defer r.release()
	for i, ix := range indexes {
		if lags[i].warning != "" {
			r.warnings = append(r.warnings, lags[i].warning)
		}
		snap, err := ix.acquire()
		if err != nil && len(indexes) == 1 {
			return ix.explain(err)
		}
		if err != nil {
			r.warnings = append(r.warnings, fmt.Sprintf("%s was not searched: %v", ix.root, ix.explain(err)))
			continue
		}
		if ix.watcher.Load() == nil {
			_, _ = ix.loadRules() // for whether links are followed
		}
		r.views = append(r.views, &view{ix: ix, published: snap, snap: snap.Retain(), overrides: map[string][]byte{}, lag: lags[i], room: fullAllowance()})
		if warning := ix.incompleteness(snap); warning != "" {
			r.warnings = append(r.warnings, warning)
		}
	}
	return blame(indexes, func() (err error) {
		defer blockfile.Guard(&err)()
		if err := r.applyOverrides(ctx, buffers); err != nil {
			return err
		}
		return do(ctx, r)
	}())
}

func (r *reading) release() {
	for _, v := range r.views {
		v.snap.Release()
		v.published.Release()
	}
}

// incompleteness says how far an unfinished index is, or nothing.
func (ix *Index) incompleteness(snap *snapshot.Snapshot) string {
	if snap.Generation > 0 && snap.Pending == 0 {
		return ""
	}
	state := "run `indexer index` to finish it"
	if p := ix.progress.Load(); p != nil {
		state = fmt.Sprintf("a sync is %s", p.Phase)
		if p.Total > 0 {
			state += fmt.Sprintf(", %.0f%% done", 100*p.Fraction)
		}
	}
	if snap.Generation == 0 {
		return fmt.Sprintf("%s is not indexed yet; %s", ix.root, state)
	}
	return fmt.Sprintf("the index of %s is incomplete: %d files can be searched and %d are yet to be read; %s", ix.root, snap.Files, snap.Pending, state)
}

func (r *reading) applyOverrides(ctx context.Context, buffers map[string]string) error {
	for _, name := range slices.Sorted(maps.Keys(buffers)) {
		if !filepath.IsAbs(name) && len(r.views) > 1 {
			return fmt.Errorf("%w: the buffer %s could be in any of the repositories; give its absolute path", retrieve.ErrInvalid, name)
		}
		placed := false
		for _, v := range r.views {
			path, inside := v.ix.relative(name)
			if !inside {
				continue
			}
			placed = true
			rules, err := v.ix.loadRules()
			if err != nil {
				return err
			}
			if skip := rules.walker.Allows(path); skip != "" {
				r.warnings = append(r.warnings, fmt.Sprintf("the buffer %s is not searched: %s", name, skip))
			} else {
				v.overrides[path] = append([]byte{}, buffers[name]...)
			}
		}
		if !placed {
			r.warnings = append(r.warnings, fmt.Sprintf("the buffer %s is not searched: it lies outside the repository", name))
		}
	}
	for _, v := range r.views {
		v.catchUp(ctx)
		if len(v.overrides) > 0 {
			if err := r.overlay(ctx, v); err != nil {
				return err
			}
		}
	}
	return nil
}

// relative returns the root-relative form of a path that is absolute, or already relative to the root.
func (ix *Index) relative(name string) (path string, inside bool) {
	if filepath.IsAbs(name) {
		dir, err := formerRoot(filepath.Dir(name))
		if name == ix.root || err != nil {
			return ".", name == ix.root
		}
		if name, err = filepath.Rel(ix.root, filepath.Join(dir, filepath.Base(name))); err != nil {
			return "", false
		}
	}
	return filepath.ToSlash(filepath.Clean(name)), filepath.IsLocal(name)
}

func (r *reading) overlay(ctx context.Context, v *view) error {
	model := r.engine.staticOf(ctx, v.published.Meta) // the search itself reports a missing model
	maxFileSize := max(v.published.Recipe.MaxFileSize, r.engine.settings.MaxFileSize)
	snap, warnings, err := ingest.Overlay(ctx, v.published, v.overrides, maxFileSize, model, quarantine.Read(v.ix.dir.Suspects()))
	if err != nil {
		return err
	}
	v.snap.Release()
	v.snap = snap
	for _, warning := range warnings {
		if !slices.Contains(r.warnings, warning) {
			r.warnings = append(r.warnings, warning)
		}
	}
	return nil
}
