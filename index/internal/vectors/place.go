package vectors

import (
	"context"
	"errors"
	"slices"

	"github.com/codeindex-go/indexer/index/internal/report"
	"github.com/codeindex-go/indexer/index/internal/store"
	"github.com/codeindex-go/indexer/index/internal/store/pool"
	"github.com/codeindex-go/indexer/index/internal/store/snapshot"
	"github.com/codeindex-go/indexer/internal/format/bitmap"
	"github.com/codeindex-go/indexer/internal/format/blockfile"
)

// gaps are the live rows of a snapshot that have no vector of some model.
type gaps struct {
	missing int // rows in all
	// unseen says that the pool has vectors which the snapshot lacks, such as another root's.
	unseen bool

	pool  *pool.Pool
	model string
	parts []gap
}

type gap struct {
	snapshot.Part
	rows bitmap.Bitmap
}

// findGaps looks at the pool as it is now. Keep the snapshot while the result is in use.
func findGaps(p *pool.Pool, snap *snapshot.Snapshot, model string) (g gaps, err error) {
	defer blockfile.Guard(&err)()
	g = gaps{pool: p, model: model}
	for i, scope := range snap.Scopes(nil) {
		part, answering := snap.Parts[i], snap.Model.ID == model
		if answering && scope.MissingVectors == 0 {
			continue
		}
		rows, count, err := lacking(p, part.ID, model, scope.Rows)
		if err != nil {
			return g, err
		}
		if g.unseen = g.unseen || answering && count < scope.MissingVectors; count > 0 {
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
			if err := g.pool.AddVectors(ctx, part.ID, g.model, dimension, codes); err != nil {
				return before, err
			}
		}
	}
	return placed, nil
}

// reuseAll gives a sync's new segments the vectors that the pool has for their unchanged
// fragments, and publishes them. It needs no model, so it works in an outage.
func reuseAll(ctx context.Context, tx *store.Tx, snap *snapshot.Snapshot, oldSegments []uint64, warnings *report.Warnings) error {
	for _, model := range []string{tx.Manifest.NextModel, tx.Manifest.Model.ID} {
		if model == "" || !tx.Wrote {
			continue
		}
		placed, err := reuse(ctx, tx.Root.Pool, snap, model, oldSegments)
		if errors.As(err, new(pool.Holder)) {
			warnings.Addf(lacksVectors, err)
			return nil
		}
		if err == nil && placed > 0 && model == tx.Manifest.Model.ID {
			err = tx.Publish(tx.Manifest.With(nil))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func reuse(ctx context.Context, p *pool.Pool, snap *snapshot.Snapshot, model string, oldSegments []uint64) (placed int, err error) {
	g, err := findGaps(p, snap, model)
	g.parts = slices.DeleteFunc(g.parts, func(part gap) bool { return slices.Contains(oldSegments, part.ID) })
	if err != nil || len(g.parts) == 0 {
		return 0, err
	}
	finder, err := p.NewFinder(model, snap.Segments)
	if err != nil {
		return 0, err
	}
	defer finder.Close()
	return g.place(ctx, finder.Dimension(), func(hash uint64) []byte {
		code, _ := finder.Code(nil, hash)
		return code
	})
}
