package index

import (
	"context"
	"errors"
	"slices"

	"github.com/codeindex-go/indexer/index/internal/store/manifest"
	"github.com/codeindex-go/indexer/index/internal/store/snapshot"
)

// begin finds the version that the sync starts from, and returns it as it was published.
func (s *syncer) begin(ctx context.Context) (*manifest.Manifest, error) {
	if s.checkBytes = s.checkBytes || s.full || s.dir.Damaged(); s.checkBytes {
		return s.salvage(ctx)
	}
	snap, err := s.acquire()
	if err != nil {
		return nil, err
	}
	defer snap.Release()
	s.m = snap.Manifest
	// What this process has mapped may no longer be on disk.
	again, err := snapshot.Open(s.engine.pool, s.m)
	if err != nil {
		return nil, err
	}
	defer again.Release()
	if !slices.Equal(snap.Parts, again.Parts) { // such as vectors that another root has added
		s.unsaved = true
	}
	return s.m, nil
}

// salvage checks every byte of the index, deletes what is damaged, and drops
// the files that relied on it, so that the sync reads them again.
func (s *syncer) salvage(ctx context.Context) (*manifest.Manifest, error) {
	found := func(damage error) {
		s.warn("repaired damage in the index: %v", damage)
		s.unsaved = true
	}
	before, err := s.loadManifest(nil)
	if err == nil {
		err = before.VerifyTree()
	}
	if errors.Is(err, ErrDamaged) {
		found(err)
		before = manifest.Empty(s.root) // the pool still has the entries
		if meta, err := manifest.ReadMeta(string(s.dir)); err == nil {
			before.Model = meta.Model
		}
	} else if err != nil {
		return nil, err
	}
	var lost []manifest.File
	for _, id := range before.Segments {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		damage, sound, err := s.engine.pool.Purge(id, before.Model.ID)
		if err != nil {
			return nil, err
		}
		for _, fault := range damage {
			found(fault)
		}
		if !sound {
			before.EachHolder(id, func(file, _ int) { lost = append(lost, manifest.File{Path: before.Path(file), Removed: true}) })
		}
	}
	if s.m = before; len(lost) > 0 {
		s.m = before.With(lost)
	}
	return before, nil
}
