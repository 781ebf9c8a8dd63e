package index

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/codeindex-go/indexer/index/internal/report"
	"github.com/codeindex-go/indexer/index/internal/store"
	"github.com/codeindex-go/indexer/index/internal/store/pool"
	"github.com/codeindex-go/indexer/index/internal/store/snapshot"
	"github.com/codeindex-go/indexer/internal/format/blockfile"
	"github.com/codeindex-go/indexer/retrieve"
)

// Status describes the index as it is, without a sync. It also sees the syncs and watchers of other processes.
func (ix *Index) Status(ctx context.Context) (retrieve.Repo, error) {
	_, done, err := ix.calls.begin(ctx)
	if err != nil {
		return retrieve.Repo{}, err
	}
	defer done()
	root, syncs, fills := ix.repo.Root, &ix.repo.Tracker, &ix.repo.Vectors.Tracker
	status := retrieve.Repo{Root: root.Path, Name: filepath.Base(root.Path), State: retrieve.NeverSynced, SkippedFiles: []retrieve.SkippedFile{}}
	pending := 0
	snap, failure := root.Acquire()
	if failure == nil {
		defer snap.Release()
		pending, failure = snap.Pending, describe(root, snap, &status)
	}
	failure = ix.repo.HandleError(failure)
	if failure == nil && root.Dir.Damaged() {
		failure = root.Explain(ErrDamaged)
	}
	if failure == nil {
		failure = root.Explain(ix.repo.Failure())
	}
	if failure != nil {
		status.State, status.Error = retrieve.Failed, failure.Error()
	}
	status.Progress = cmp.Or(syncs.Progress(), fills.Progress())
	if status.Progress != nil || root.Pool.Locked(root.Dir.ID()) || root.IsShared(pool.FillLock) {
		status.State = retrieve.Syncing
		if status.Progress == nil && pending > 0 { // another process's first build
			status.Progress = new(report.Counted(retrieve.Indexing, int64(status.Files), int64(status.Files+pending)))
		}
	}
	status.Warnings = slices.Concat(syncs.Warnings(), fills.Warnings())
	status.Watching, status.Polling = ix.repo.WatchState()
	return status, nil
}

func describe(root *store.Root, snap *snapshot.Snapshot, status *retrieve.Repo) (err error) {
	defer blockfile.Guard(&err)()
	if snap.Generation == 0 {
		return nil
	}
	status.State = retrieve.Ready
	if snap.Pending > 0 {
		status.State = retrieve.Incomplete
	}
	lastSync := root.Dir.LastSync()
	status.MerkleRoot, status.Model, status.LastSync = snap.MerkleRoot, snap.Model.Name, &lastSync
	status.Files, status.Fragments, status.Skipped = snap.Files, snap.Fragments, snap.Skipped
	status.Bytes = snap.Size() + root.Pool.Size(snap.Segments, snap.Model.ID)
	if snap.Model.ID != "" {
		status.Vectors = snap.Fragments - snap.MissingVectors()
	}
	const mostFallbacks = 20
	files := fallbacks(snap)
	status.Fallbacks, status.FallbackFiles = len(files), files[:min(len(files), mostFallbacks)]
	return nil
}

// fallbacks lists the files that were cut without their grammar, in order of path.
func fallbacks(snap *snapshot.Snapshot) (files []retrieve.SkippedFile) {
	for _, part := range snap.Parts {
		for entry, reason := range part.Segment.Fallbacks() {
			for _, id := range snap.AppendHolders(nil, part.ID, entry) {
				files = append(files, retrieve.SkippedFile{Path: strings.Clone(snap.Path(id)), Reason: reason})
			}
		}
	}
	slices.SortFunc(files, func(a, b retrieve.SkippedFile) int { return cmp.Compare(a.Path, b.Path) })
	return files
}

// Skipped lists what the latest sync left out, in order of path.
func (ix *Index) Skipped(ctx context.Context) ([]retrieve.SkippedFile, error) {
	_, done, err := ix.calls.begin(ctx)
	if err != nil {
		return nil, err
	}
	defer done()
	snap, err := ix.repo.Root.Acquire()
	if err != nil {
		return nil, ix.repo.HandleError(err)
	}
	defer snap.Release()
	skipped := make([]retrieve.SkippedFile, 0, snap.Skipped)
	for id := range snap.WithPrefix("") {
		if file := snap.File(id); file.Skip != "" {
			skipped = append(skipped, retrieve.SkippedFile{Path: strings.Clone(file.Path), Reason: file.Skip})
		}
	}
	return skipped, nil
}

// Fault is something wrong that [Index.Verify] found. The next sync mends it.
type Fault struct {
	// Path is the repository's file that the index does not match. It is empty
	// for damage to the index itself.
	Path    string `json:"path"`
	Problem string `json:"problem"`
}

// Verify checks every byte of the index against its checksums, and the index
// against the files. It waits for a sync in progress, and runs none.
func (ix *Index) Verify(ctx context.Context) ([]Fault, error) {
	faults := []Fault{}
	err := ix.calls.run(ctx, func(ctx context.Context) error {
		if !ix.repo.Root.Dir.Exists() {
			return fmt.Errorf("%s has no index to verify; run `indexer index %[1]s`", ix.Root())
		}
		found, err := ix.repo.Verify(ctx)
		for _, fault := range found {
			faults = append(faults, Fault(fault))
		}
		return err
	})
	return faults, err
}
