package pool

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"iter"
	"os"
	"slices"
	"time"

	"github.com/codeindex-go/indexer/internal/format/blockfile"
	"github.com/codeindex-go/indexer/internal/format/segment"
)

// Grace is how long unused data stays, so that going back to a recent branch costs nothing.
const Grace = 7 * 24 * time.Hour

// Every save leaves a small unused segment behind, and every sync looks into
// all of them, so they are merged once there are too many.
const (
	smallSegment   = 2 << 20
	mostSmallSpare = 12
)

// PaidGrace is how long vectors that cost money or hours stay, whatever the limit,
// after their root has gone or has taken another model.
const PaidGrace = 90 * 24 * time.Hour

// Marks holds the segments in use, each with the models whose vectors are.
type Marks map[uint64][]string

func (m Marks) has(id uint64) bool {
	_, used := m[id]
	return used
}

// Collection says what [Pool.Collect] may keep.
type Collection struct {
	// Mark is called several times. It returns a [Holder] as its error while a writer that takes no pins is at work.
	Mark       func() (Marks, error)
	Paid       func(model string) bool
	Limit      int64    // bytes of unused data
	Superseded []uint64 // segments whose live entries were just copied
	Forget     bool     // keep no journal
}

// Collect deletes what no root uses, beyond the limit or the days of grace. It
// waits for nobody: the error is a [Holder] if one keeps it from its work.
func (p *Pool) Collect(ctx context.Context, c Collection) error {
	var repackErr error
	if c.Limit > 0 {
		// On a full disk, deleting matters all the more. A file that is missing was taken by another collection.
		if repackErr = p.repack(ctx, c); errors.Is(repackErr, fs.ErrNotExist) {
			repackErr = nil
		}
	}
	journalAge := PaidGrace
	if c.Forget {
		journalAge = 0
	}
	return cmp.Or(p.sweep(ctx, c), repackErr, p.sweepJournals(journalAge))
}

// inventory lists the pool before it marks, so that the marks know of whoever wrote a file.
func (p *Pool) inventory(c Collection) (list map[uint64]Stored, marks Marks, err error) {
	if list, err = p.List(); err == nil {
		marks, err = c.Mark()
	}
	return list, marks, err
}

// repack replaces superseded and small unused segments by one that holds only
// the entries found nowhere else.
func (p *Pool) repack(ctx context.Context, c Collection) error {
	unshare, err := p.Share(ctx, NoWait)
	if err != nil {
		return err
	}
	defer unshare()
	list, marks, err := p.inventory(c)
	if err != nil {
		return err
	}
	var inputs []uint64
	due := false
	for id, stored := range list {
		if marks.has(id) || stored.Size == 0 || p.Shared(pinName(id)) {
			continue
		}
		if slices.Contains(c.Superseded, id) {
			inputs, due = append(inputs, id), true
		} else if stored.Size < smallSegment && time.Since(stored.LastUsed) < 24*time.Hour {
			inputs = append(inputs, id)
		}
	}
	if !due && len(inputs) <= mostSmallSpare {
		return nil
	}
	inUse := &Finder{}
	defer inUse.Close()
	for id := range marks {
		if ref, err := p.Segment(id); err == nil {
			inUse.sources = append(inUse.sources, &source{id: id, segment: ref, preferred: true, usable: func() bool { return true }})
		}
	}
	var selections []Selection
	seen := map[segment.Key]bool{}
	for _, id := range inputs {
		entries, err := p.uniqueEntries(id, inUse, seen)
		if unlessDamage(err) != nil {
			return err
		}
		if len(entries) > 0 {
			selections = append(selections, Selection{id, entries})
		}
	}
	if _, err := p.Merge(ctx, selections); unlessDamage(err) != nil {
		return err
	}
	return p.deleteUnused(inputs, list, c.Mark)
}

func (p *Pool) uniqueEntries(id uint64, inUse *Finder, seen map[segment.Key]bool) (entries []int, err error) {
	defer blockfile.Guard(&err)()
	ref, err := p.Segment(id)
	if err != nil {
		return nil, err
	}
	defer ref.Release()
	for entry := range ref.Value.Entries() {
		key := ref.Value.Key(entry)
		if _, _, used := inUse.Entry(key, func(Place) bool { return true }); !used && !seen[key] {
			entries, seen[key] = append(entries, entry), true
		}
	}
	return entries, nil
}

// spare is unused data: a whole segment, or one model's vectors for a segment in use.
type spare struct {
	id       uint64
	model    string // empty for a whole segment
	size     int64
	lastUsed time.Time
}

func (p *Pool) spares(list map[uint64]Stored, marks Marks, paid func(model string) bool) (spares []spare) {
	for id, stored := range list {
		if !marks.has(id) {
			spares = append(spares, spare{id, "", stored.totalSize(), stored.LastUsed})
			continue
		}
		for model, size := range stored.Sidecars {
			if slices.Contains(marks[id], model) {
				continue
			}
			if info, err := os.Stat(p.vectorsPath(id, model)); err == nil && (!paid(model) || time.Since(info.ModTime()) > PaidGrace) {
				spares = append(spares, spare{id, model, size, info.ModTime()})
			}
		}
	}
	slices.SortFunc(spares, func(a, b spare) int { return cmp.Or(b.lastUsed.Compare(a.lastUsed), cmp.Compare(a.size, b.size)) })
	return spares
}

func (p *Pool) sweep(ctx context.Context, c Collection) error {
	unshare, err := p.Share(ctx, NoWait)
	if err != nil {
		return err
	}
	defer unshare()
	failures := []error{p.sweepLeftovers(c.Mark)}
	list, marks, err := p.inventory(c)
	if err != nil {
		return err
	}
	var segments []uint64
	room := c.Limit
	for _, s := range p.spares(list, marks, c.Paid) {
		switch {
		case s.size < room && time.Since(s.lastUsed) < Grace:
			room -= s.size
		case s.model == "":
			segments = append(segments, s.id)
		default:
			failures = append(failures, remove(p.vectorsPath(s.id, s.model)))
		}
	}
	return errors.Join(append(failures, p.deleteUnused(segments, list, c.Mark))...)
}

func (p *Pool) delete(id uint64, models iter.Seq[string]) error {
	failures := []error{remove(p.segmentPath(id))}
	for model := range models {
		failures = append(failures, remove(p.vectorsPath(id, model)))
	}
	return errors.Join(failures...)
}
