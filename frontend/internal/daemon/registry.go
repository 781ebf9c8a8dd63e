package daemon

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/codeindex-go/indexer/index"
)

// registry decides which repositories the daemon watches.
type registry struct {
	manager *index.Manager
	options []index.Option
	log     *slog.Logger

	mu       sync.Mutex
	found    map[string]bool // roots that are watched only because they have an index
	removed  map[string]bool // roots that are not watched although they have one
	troubles []string        // of the latest look at the stored indexes
}

func newRegistry(options []index.Option, log *slog.Logger) (*registry, error) {
	manager, err := index.NewManager(options...)
	return &registry{manager: manager, options: options, log: log, found: map[string]bool{}, removed: map[string]bool{}}, err
}

func (r *registry) add(ctx context.Context, dir string) (*index.Index, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	ix, err := r.manager.Add(ctx, dir)
	if err != nil {
		return nil, err
	}
	delete(r.found, ix.Root())
	delete(r.removed, ix.Root())
	r.log.Info("watching", "root", ix.Root())
	return ix, nil
}

// remove takes an absolute path, and reports whether it was watched.
func (r *registry) remove(dir string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	indexes, err := r.manager.Indexes(dir)
	if err != nil {
		return false
	}
	r.removed[indexes[0].Root()] = true
	r.drop(indexes[0].Root())
	return true
}

func (r *registry) drop(root string) {
	delete(r.found, root)
	r.manager.Remove(root)
	r.log.Info("no longer watching", "root", root)
}

func (r *registry) followStoredEvery(ctx context.Context, interval time.Duration) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			r.followStored(ctx)
		case <-ctx.Done():
			return
		}
	}
}

// followStored watches the indexes that are new in the data directory, and lets go of those that have left it.
func (r *registry) followStored(ctx context.Context) {
	r.mu.Lock()
	defer r.mu.Unlock()
	stored, troubles, err := Stored(ctx, r.options...)
	if err != nil {
		troubles = append(troubles, "cannot list the stored indexes: "+err.Error())
	} else {
		troubles = append(troubles, r.follow(ctx, stored)...)
	}
	for _, trouble := range troubles {
		if !slices.Contains(r.troubles, trouble) && ctx.Err() == nil {
			r.log.Warn(trouble)
		}
	}
	r.troubles = troubles
}

func (r *registry) follow(ctx context.Context, stored []string) (troubles []string) {
	maps.DeleteFunc(r.removed, func(root string, _ bool) bool { return !slices.Contains(stored, root) })
	for root := range r.found {
		if !slices.Contains(stored, root) {
			r.drop(root)
		}
	}
	for _, root := range stored {
		if _, err := r.manager.Indexes(root); err == nil || r.removed[root] {
			continue
		}
		if _, err := r.manager.Add(ctx, root); err != nil {
			troubles = append(troubles, "a stored index is not watched for now: "+err.Error())
			continue
		}
		r.found[root] = true
		r.log.Info("watching", "root", root)
	}
	return troubles
}

// Stored returns the roots that have an index, and a warning for each index that cannot be read.
func Stored(ctx context.Context, options ...index.Option) (roots, warnings []string, err error) {
	manager, err := index.NewManager(options...)
	if err != nil {
		return nil, nil, err
	}
	warnings, err = manager.AddStored(ctx)
	indexes, failure := manager.Indexes()
	for _, ix := range indexes {
		roots = append(roots, ix.Root())
	}
	return roots, warnings, errors.Join(err, failure, manager.Close())
}
