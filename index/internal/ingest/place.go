package ingest

import (
	"context"
	"errors"
	"slices"

	"github.com/codeindex-go/indexer/index/internal/store/pool"
	"github.com/codeindex-go/indexer/index/internal/store/snapshot"
	"github.com/codeindex-go/indexer/internal/format/bitmap"
	"github.com/codeindex-go/indexer/internal/format/blockfile"
)

// Gaps are the live rows of a snapshot that have no vector of some model.
type Gaps struct {
	Rows int // in all
	// Unseen says that the pool has vectors which the snapshot lacks, such as another root's.
	Unseen bool

	pool  *pool.Pool
	model string
	parts []gap
}

type gap struct {
	snapshot.Part
	rows bitmap.Bitmap
}

// FindGaps looks at the pool as it is now. Keep the snapshot while the result is in use.
func FindGaps(p *pool.Pool, snap *snapshot.Snapshot, model string) (g Gaps, err error) {
	defer blockfile.Guard(&err)()
	g = Gaps{pool: p, model: model}
	for i, scope := range snap.Scopes(nil) {
		part, answering := snap.Parts[i], snap.Model.ID == model
		if answering && scope.MissingVectors == 0 {
			continue
		}
		rows, count, err := lacking(p, part.ID, model, scope.Rows)
		if err != nil {
			return g, err
		}
		if g.Unseen = g.Unseen || answering && count < scope.MissingVectors; count > 0 {
			g.parts, g.Rows = append(g.parts, gap{part, rows}), g.Rows+count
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

// Place writes the codes that lookup has into sidecars, and returns how many
// rows got one. The caller holds [pool.Pool.Share].
func (g Gaps) Place(ctx context.Context, dimension int, lookup func(hash uint64) []byte) (placed int, err error) {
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

// Reuse gives the new segments of a snapshot the vectors that the pool has for
// their unchanged fragments. It needs no model, so it works in an outage.
func Reuse(ctx context.Context, p *pool.Pool, snap *snapshot.Snapshot, model string, oldSegments []uint64) (placed int, err error) {
	g, err := FindGaps(p, snap, model)
	g.parts = slices.DeleteFunc(g.parts, func(part gap) bool { return slices.Contains(oldSegments, part.ID) })
	if err != nil || len(g.parts) == 0 {
		return 0, err
	}
	finder, err := p.NewFinder(model, snap.Segments)
	if err != nil {
		return 0, err
	}
	defer finder.Close()
	return g.Place(ctx, finder.Dimension(), func(hash uint64) []byte {
		code, _ := finder.Code(nil, hash)
		return code
	})
}
