package vectorstore

import (
	"context"
	"math/bits"
	"slices"

	"github.com/codeindex-go/indexer/internal/format/vectorfile"
)

const (
	batchWords = 8   // scanned with one floor
	scoreBatch = 128 // rows that a goroutine takes to score at once
	lookahead  = 16  // rows being prefetched while one is scored
)

// scanAll lists at least want of the best estimates, with their ties.
func (s *search) scanAll(ctx context.Context, tables *vectorfile.SignTables, want int) error {
	for i := range s.workers {
		s.lists[i].reset(want, tables.MaxEstimate())
	}
	err := s.each(ctx, len(s.tasks), func(worker, item int) { s.scanTask(tables, s.tasks[item], &s.lists[worker]) })
	if err == nil {
		s.mergeLists()
	}
	return err
}

func (s *search) scanTask(tables *vectorfile.SignTables, t task, list *shortlist) {
	p := s.parts[t.part]
	var live, passed [batchWords]uint64
	var estimates [batchWords * vectorfile.WordRows]uint16
	for word := t.from; word < t.to; {
		first := word * vectorfile.WordRows
		// Words with nothing allowed are never read, and a shard's partial last word goes alone.
		n, most := 0, min(batchWords, t.to-word, max(1, (p.Shard.Len()-first)/vectorfile.WordRows))
		for ; n < most; n++ {
			if live[n] = p.live(word + n); live[n] == 0 {
				break
			}
		}
		if n == 0 {
			word++
			continue
		}
		signs := p.Shard.file().Signs(first, min(n*vectorfile.WordRows, p.Shard.Len()-first))
		if size := n * vectorfile.WordRows * p.Shard.file().SignSize(); len(signs) < size {
			list.padded = slices.Grow(append(list.padded[:0], signs...), size-len(signs))
			signs = list.padded[:size]
		}
		vectorfile.Scan(tables, signs, list.floor, estimates[:], passed[:n])
		for w := range n {
			for set := passed[w] & live[w]; set != 0; set &= set - 1 {
				i := w*vectorfile.WordRows + bits.TrailingZeros64(set)
				list.add(candidate{uint32(t.part), uint32(first + i), estimates[i]})
			}
		}
		list.raiseFloor()
		word += n
	}
}

// mergeLists orders the shortlists' candidates by estimate, best first, as far down
// as all the lists are complete. It is a counting sort.
func (s *search) mergeLists() {
	lists, floor := s.lists[:s.workers], 0
	for i := range lists {
		floor = max(floor, lists[i].floor)
	}
	next, total := lists[0].counts, int32(0)
	for estimate := len(next) - 1; estimate >= floor; estimate-- {
		start := total
		for i := range lists {
			total += lists[i].counts[estimate]
		}
		next[estimate] = start
	}
	// Those under the floor are all put in one extra place, which saves a mispredicted branch.
	for estimate := range floor {
		next[estimate] = total
	}
	order := slices.Grow(s.order[:0], int(total)+1)[:total+1]
	for i := range lists {
		for _, c := range lists[i].list {
			order[next[c.estimate]] = c
			next[c.estimate] += reaches(c, floor)
		}
	}
	s.order = order[:total]
}

// listAll lists every live row, without estimates.
func (s *search) listAll() {
	s.order = s.order[:0]
	for _, t := range s.tasks {
		for word := t.from; word < t.to; word++ {
			for set := s.parts[t.part].live(word); set != 0; set &= set - 1 {
				s.order = append(s.order, candidate{part: uint32(t.part), row: uint32(word*vectorfile.WordRows + bits.TrailingZeros64(set))})
			}
		}
	}
}

// scoreBand scores the band's rows and offers them to each of tops.
func (s *search) scoreBand(ctx context.Context, band []candidate, tops ...*best) error {
	s.scores = slices.Grow(s.scores[:0], len(band))[:len(band)]
	err := s.each(ctx, (len(band)+scoreBatch-1)/scoreBatch, func(_, item int) {
		from, to := item*scoreBatch, min((item+1)*scoreBatch, len(band))
		s.scoreRows(band[from:to], s.scores[from:to])
	})
	if err != nil {
		return err
	}
	for _, top := range tops {
		for i, score := range s.scores {
			if score >= top.floor {
				top.offer(Hit{int(band[i].part), int(band[i].row), score})
			}
		}
	}
	return nil
}

func (s *search) scoreRows(rows []candidate, scores []float32) {
	var ring [lookahead]struct{ signs, detail []byte }
	for i := range len(rows) + lookahead {
		slot := &ring[i%lookahead]
		if i >= lookahead {
			scores[i-lookahead] = s.scorer.ScoreCode(slot.signs, slot.detail)
		}
		if i < len(rows) {
			shard, row := s.parts[rows[i].part].Shard.file(), int(rows[i].row)
			slot.signs, slot.detail = shard.Signs(row, 1), shard.Detail(row)
			vectorfile.Prefetch(slot.signs)
			vectorfile.Prefetch(slot.detail)
		}
	}
}
