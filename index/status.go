package index

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"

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
	status := retrieve.Repo{Root: ix.root, Name: filepath.Base(ix.root), State: retrieve.NeverSynced, SkippedFiles: []retrieve.SkippedFile{}}
	pending := 0
	snap, failure := ix.acquire()
	if failure == nil {
		defer snap.Release()
		pending, failure = snap.Pending, ix.describe(snap, &status)
	}
	if failure = ix.explain(failure); failure == nil && ix.dir.Damaged() {
		failure = ix.withCure(ErrDamaged)
	}
	if last := ix.failure.Load(); failure == nil && last != nil {
		failure = ix.withCure(*last)
	}
	if failure != nil {
		status.State, status.Error = retrieve.Failed, failure.Error()
	}
	status.Progress = cmp.Or(ix.progress.Load(), ix.fillProgress.Load())
	if status.Progress != nil || ix.engine.pool.Locked(ix.dir.ID()) || ix.engine.pool.Shared(ix.dir.ID()+fillLock) {
		if status.State = retrieve.Syncing; status.Progress == nil && pending > 0 {
			done, total := int64(status.Files), int64(status.Files+pending)
			status.Progress = &retrieve.Progress{Phase: retrieve.Indexing, Done: done, Total: total, Fraction: float64(done) / float64(total)}
		}
	}
	for _, warnings := range []*[]string{ix.warnings.Load(), ix.fillWarnings.Load()} {
		if warnings != nil {
			status.Warnings = append(status.Warnings, *warnings...)
		}
	}
	status.Watching, status.Polling = ix.watchState()
	return status, nil
}

func (ix *Index) describe(snap *snapshot.Snapshot, status *retrieve.Repo) (err error) {
	defer blockfile.Guard(&err)()
	if snap.Generation == 0 {
		return nil
	}
	if status.State = retrieve.Ready; snap.Pending > 0 {
		status.State = retrieve.Incomplete
	}
	lastSync := ix.dir.LastSync()
	status.MerkleRoot, status.Model, status.LastSync = snap.MerkleRoot, snap.Model.Name, &lastSync
	status.Files, status.Fragments, status.Skipped = snap.Files, snap.Fragments, snap.Skipped
	status.Bytes = snap.Size() + ix.engine.pool.Size(snap.Segments, snap.Model.ID)
	if snap.Model.ID != "" {
		status.Vectors = snap.Fragments - snap.MissingVectors()
	}
	return nil
}

// Skipped lists what the latest sync left out, in order of path.
func (ix *Index) Skipped(ctx context.Context) ([]retrieve.SkippedFile, error) {
	_, done, err := ix.calls.begin(ctx)
	if err != nil {
		return nil, err
	}
	defer done()
	snap, err := ix.acquire()
	if err != nil {
		return nil, ix.explain(err)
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
