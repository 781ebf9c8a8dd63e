package store

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/codeindex-go/indexer/index/internal/report"
	"github.com/codeindex-go/indexer/index/internal/store/manifest"
	"github.com/codeindex-go/indexer/index/internal/store/pool"
	"github.com/codeindex-go/indexer/index/internal/store/snapshot"
	"github.com/codeindex-go/indexer/internal/format/blockfile"
)

// When segments are compacted.
const (
	leastLive       = 0.7 // of a segment that only this root uses
	leastLiveShared = 0.1 // of one that others use too, where a copy costs disk
	smallShare      = 4   // a segment is small below a quarter of a full one
	mostSmall       = 8
	tinyRows        = 256 // always merged with the other small ones
	tierRatio       = 4   // a larger one joins once the smaller are worth a quarter of it
)

// Tidy compacts and collects, as the last step of a transaction. Its changes are published by now, so a failure is a warning.
func (tx *Tx) Tidy(ctx context.Context, warnings *report.Warnings) {
	tx.unpin() // collection spares pinned segments
	superseded, err := tx.compact(ctx)
	collectErr := tx.Root.Collect(ctx, pool.Collection{Limit: tx.Root.CacheLimit, Superseded: superseded})
	err = errors.Join(unlessBlocked(err), unlessBlocked(collectErr))
	if err != nil && ctx.Err() == nil {
		tx.Root.NoteDamage(err)
		warnings.Addf("the index is up to date, but tidying it failed: %v", tx.Root.Explain(err))
	}
}

// unlessBlocked drops the error that a process of the first release is in the way. A later sync tidies up.
func unlessBlocked(err error) error {
	if errors.As(err, new(pool.Holder)) {
		return nil
	}
	return err
}

// compact copies the live entries of sparse and small segments into new ones, and returns the old.
func (tx *Tx) compact(ctx context.Context) (superseded []uint64, err error) {
	defer blockfile.Guard(&err)()
	unshare, err := tx.Root.Pool.Share(ctx, pool.NoWait)
	if err != nil {
		return nil, err
	}
	defer unshare()
	snap, err := tx.Root.Acquire()
	if err != nil {
		return nil, err
	}
	defer snap.Release()
	if superseded, err = tx.Root.dueForCompaction(snap); len(superseded) == 0 {
		return nil, err
	}
	selections := make([]pool.Selection, len(superseded))
	for i, id := range superseded {
		var entries []int
		snap.EachHolder(id, func(_, entry int) { entries = append(entries, entry) })
		slices.Sort(entries)
		selections[i] = pool.Selection{Segment: id, Entries: slices.Compact(entries)}
	}
	moved, err := tx.Root.Pool.Merge(ctx, selections)
	if err != nil {
		return nil, err
	}
	var changes []manifest.File
	for _, id := range superseded {
		snap.EachHolder(id, func(holder, entry int) {
			file, to := snap.File(holder), moved[pool.Place{Segment: id, Entry: entry}]
			file.Segment, file.Entry = to.Segment, to.Entry
			changes = append(changes, file)
		})
	}
	return superseded, tx.Publish(snap.With(changes))
}

func (r *Root) dueForCompaction(snap *snapshot.Snapshot) ([]uint64, error) {
	type sized struct {
		id   uint64
		rows int
	}
	var due []uint64
	var small []sized
	for i, scope := range snap.Scopes(nil) {
		part := snap.Parts[i]
		rows := scope.RowCount + scope.EntryCount + scope.EmptyEntries
		live := float64(rows) / float64(part.Segment.Rows()+part.Segment.Entries())
		sparse := live < leastLiveShared
		if !sparse && live < leastLive {
			shared, err := r.usedByOthers(part.ID)
			if err != nil {
				return nil, err
			}
			sparse = !shared
		}
		if sparse {
			due = append(due, part.ID)
		} else if rows < r.SegmentRows/smallShare {
			small = append(small, sized{part.ID, rows})
		}
	}
	if len(small) <= mostSmall {
		return due, nil
	}
	slices.SortFunc(small, func(a, b sized) int { return cmp.Compare(a.rows, b.rows) })
	merged := 0
	for i, next := range small {
		if i >= mostSmall/2 && next.rows > max(tinyRows, tierRatio*merged) {
			break
		}
		due, merged = append(due, next.id), merged+next.rows
	}
	return due, nil
}

func (r *Root) usedByOthers(id uint64) (bool, error) {
	records, err := r.Records()
	return slices.ContainsFunc(records, func(other Record) bool { return other.Dir != r.Dir && slices.Contains(other.Segments, id) }), err
}
