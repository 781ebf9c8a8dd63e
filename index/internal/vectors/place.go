package vectors

import (
	"context"
	"errors"
	"slices"

	"github.com/codeindex-go/indexer/index/internal/store"
	"github.com/codeindex-go/indexer/index/internal/store/pool"
	"github.com/codeindex-go/indexer/index/internal/store/snapshot"
	"github.com/codeindex-go/indexer/internal/format/bitmap"
	"github.com/codeindex-go/indexer/internal/format/blockfile"
)

// gaps are the live rows of a version that have no vector of some model.
type gaps struct {
	*snapshot.Snapshot
	missing int  // rows in all
	unseen  bool // the pool has vectors which the version lacks, such as another root's

	pool    *pool.Pool
	modelID string
	parts   []gap
}

type gap struct {
	snapshot.Part
	rows bitmap.Bitmap
}

// findGaps compares the latest version with the pool as it is now. Unless it fails, release the result.
func findGaps(root *store.Root, model string) (g gaps, err error) {
	snap, err := root.Acquire()
	if err != nil {
		return g, err
	}
	defer func() {
		if err != nil {
			snap.Release()
		}
	}()
	defer blockfile.Guard(&err)()
	g = gaps{Snapshot: snap, pool: root.Pool, modelID: model}
	for i, scope := range snap.Scopes(nil) {
		part, answering := snap.Parts[i], snap.Model.ID == model
		if answering && scope.MissingVectors == 0 {
			continue
		}
		rows, count, err := lacking(g.pool, part.ID, model, scope.Rows)
		if err != nil {
			return g, err
		}
		g.unseen = g.unseen || answering && count < scope.MissingVectors
		if count > 0 {
			g.parts, g.missing = append(g.parts, gap{part, rows}), g.missing+count
		}
	}
	// Small segments hold the latest saves.
	slices.SortStableFunc(g.parts, func(a, b gap) int { return a.Segment.Rows() - b.Segment.Rows() })
	return g, nil
}

func lacking(p *pool.Pool, segment uint64, model string, live bitmap.Bitmap) (rows bitmap.Bitmap, count int, err error) {
	ref, err := p.Vectors(segment, model)
	if err != nil && !errors.Is(err, blockfile.ErrDamaged) { // a damaged one is about to be replaced
		return nil, 0, err
	}
	defer ref.Release()
	var present bitmap.Bitmap
	if ref != nil {
		present = ref.Value.Present()
	}
	rows = slices.Clone(live)
	for i := range min(len(rows), len(present)) {
		rows[i] &^= present[i]
	}
	return rows, live.CountMissing(present), nil
}

// place is the one way by which existing segments get vectors. Within a transaction, it
// writes the codes that lookup has into sidecars, and returns how many rows got one.
func (g gaps) place(ctx context.Context, dimension int, lookup func(hash uint64) []byte) (placed int, err error) {
	defer blockfile.Guard(&err)()
	for _, part := range g.parts {
		codes, before := make([][]byte, part.Segment.Rows()), placed
		for row := range codes {
			if part.rows.Has(row) {
				if codes[row] = lookup(part.Segment.Hash(row)); len(codes[row]) > 0 {
					placed++
				}
			}
		}
		if placed > before {
			if err := g.pool.AddVectors(ctx, part.ID, g.modelID, dimension, codes); err != nil {
				return before, err
			}
		}
	}
	return placed, nil
}

// reuse gives a sync's new segments the vectors that the pool has for their unchanged
// fragments, and publishes them. It needs no model, so it works in an outage.
func reuse(ctx context.Context, tx *store.Tx, model string, oldSegments []uint64) error {
	if model == "" || !tx.Wrote {
		return nil
	}
	g, err := findGaps(tx.Root, model)
	if err != nil {
		return err
	}
	defer g.Release()
	g.parts = slices.DeleteFunc(g.parts, func(part gap) bool { return slices.Contains(oldSegments, part.ID) })
	if len(g.parts) == 0 {
		return nil
	}
	finder, err := g.pool.NewFinder(model, g.Segments)
	if err != nil {
		return err
	}
	defer finder.Close()
	placed, err := g.place(ctx, finder.Dimension(), func(hash uint64) []byte {
		code, _ := finder.Code(nil, hash)
		return code
	})
	if err == nil && placed > 0 && model == tx.Manifest.Model.ID {
		err = tx.Publish(tx.Manifest.With(nil))
	}
	return err
}
