package scan

import (
	"context"
	"slices"
	"sync"

	"github.com/codeindex-go/indexer/internal/format/postings"
	"github.com/codeindex-go/indexer/internal/search/bm25"
	"github.com/codeindex-go/indexer/internal/search/terms"
	"github.com/codeindex-go/indexer/rerank"
)

// matches holds the visible postings of one part, term after term.
type matches struct {
	all   []postings.Posting
	ends  []int
	files []int // by term: how many entries hold it
}

var matchesPool = sync.Pool{New: func() any { return new(matches) }}

func (m *matches) of(term int) []postings.Posting { return m.all[m.ends[term]:m.ends[term+1]] }

func (s *scan) releaseMatches() {
	for _, p := range s.parts {
		if p.matches != nil {
			matchesPool.Put(p.matches)
		}
	}
}

func (s *scan) chooseByTerms(ctx context.Context, chosen *choice) error {
	s.Select(s.Query.Terms, bm25.MostTerms, s.roughRarity)
	if err := s.each(ctx, len(s.parts), func(_, i int) error { s.gather(s.parts[i]); return nil }); err != nil {
		return err
	}
	s.Weigh(s.corpus, s.holdersOf)

	rows, files := make([]top, s.workers()), make([]top, s.workers())
	for i := range rows {
		rows[i].size, files[i].size = s.depth(), s.depth()
	}
	if err := s.each(ctx, len(s.parts), func(worker, i int) error {
		s.score(i, &rows[worker], &files[worker])
		return nil
	}); err != nil {
		return err
	}
	for _, best := range merged(rows) {
		chosen.addRow(s.parts[best.part], best.number)
		chosen.Text = max(chosen.Text, best.score)
	}
	for _, best := range merged(files) {
		chosen.addEntry(s.parts[best.part], best.number)
		chosen.File = max(chosen.File, best.score)
	}
	return nil
}

// roughRarity goes by the size of a term's postings, which take about two bytes each.
func (s *scan) roughRarity(term terms.Term) float32 {
	size := 0
	for _, p := range s.parts {
		size += len(p.Segment.Postings.Find(term))
	}
	if size == 0 {
		return 0
	}
	return bm25.RarityOf(min(size/2, s.corpus.Rows), s.corpus.Rows)
}

// gather decodes each term's postings in a part, and keeps those that the query may see.
func (s *scan) gather(p *part) {
	m := matchesPool.Get().(*matches)
	m.all, m.ends, m.files, p.matches = m.all[:0], append(m.ends[:0], 0), m.files[:0], m
	table, owners := p.Segment.Postings, p.Segment.Owners()
	mask := ^postings.Posting(0)
	if s.Mode == rerank.Outline {
		mask &^= postings.Posting(postings.MaxCount)
	}
	filtered := p.RowCount < p.Segment.Rows() || s.Mode == rerank.Outline
	for i := range s.Terms {
		start := len(m.all)
		m.all = table.Decode(m.all, table.Find(s.Terms[i].Hash))
		if filtered {
			kept := m.all[:start]
			for _, posting := range m.all[start:] {
				if posting &= mask; posting.Use() != 0 && p.Rows.Has(posting.Document()) {
					kept = append(kept, posting)
				}
			}
			m.all = kept
		}
		files, last := 0, -1
		for _, posting := range m.all[start:] {
			owner := int(owners[posting.Document()])
			files += min(owner-last, 1)
			last = owner
		}
		m.ends, m.files = append(m.ends, len(m.all)), append(m.files, files)
	}
}

func (s *scan) holdersOf(term int) (rows, files int) {
	for _, p := range s.parts {
		rows, files = rows+len(p.of(term)), files+p.files[term]
	}
	return rows, files
}

// accumulators are all zero between uses.
type accumulators struct {
	rows, files []float32
	runs        []fileRun
}

// fileRun sums one term's postings in one file.
type fileRun struct {
	entry            uint16
	frequency, bonus float32
}

var accumulatorPool = sync.Pool{New: func() any { return new(accumulators) }}

func sized[T any](values []T, n int) []T { return slices.Grow(values[:0], n)[:n] }

// denseShare is the number of postings per row from which a pass over all rows is quicker than one over the postings.
const denseShare = 4

// score adds up BM25 for the fragments and the files of one part, term by term.
func (s *scan) score(partIndex int, bestRows, bestFiles *top) {
	p := s.parts[partIndex]
	seg := p.Segment
	acc := accumulatorPool.Get().(*accumulators)
	acc.rows, acc.files, acc.runs = sized(acc.rows, seg.Rows()), sized(acc.files, seg.Entries()), sized(acc.runs, seg.Entries())
	fileLengths := seg.EntryLengths()
	for i := range s.Terms {
		t := &s.Terms[i]
		runs, weight := acc.addRows(t, s.RowNorm, p.of(i), seg.Lengths(), seg.Owners()), t.TextWeight()
		for _, run := range runs {
			acc.files[run.entry] += t.FileRarity * (weight*s.FileNorm.Saturate(run.frequency, float32(fileLengths[run.entry])) + run.bonus/2)
		}
		clear(runs)
	}

	offerRow := func(row int, score float32) {
		if score *= s.rowPrior(p, row); bestRows.wants(score) {
			bestRows.add(scored{score, p.rowIdentity(row), partIndex, row})
		}
	}
	if len(p.all)*denseShare > len(acc.rows) {
		bestRows.offerAll(acc.rows, offerRow)
	} else {
		for _, posting := range p.all {
			row := posting.Document()
			if score := acc.rows[row]; bestRows.wants(score) {
				offerRow(row, score)
			}
			acc.rows[row] = 0
		}
	}
	bestFiles.offerAll(acc.files, func(entry int, score float32) {
		if score *= s.prior(p, entry); bestFiles.wants(score) {
			bestFiles.add(scored{score, p.identity(entry), partIndex, entry})
		}
	})
	accumulatorPool.Put(acc) // not deferred: after a panic it is not zero
}

// addRows scores one term's rows, and returns its files. It has no branch for the end of a file, which the processor could not predict.
func (acc *accumulators) addRows(t *bm25.Term, norm bm25.Norm, list []postings.Posting, lengths, owners []uint16) []fileRun {
	rows, runs, weight := acc.rows, acc.runs, t.TextWeight()*t.Rarity
	n, last := -1, -1
	for _, posting := range list {
		row, use := posting.Document(), posting.Use()
		entry, frequency := owners[row], bm25.Frequency[use]
		n, last = n+min(int(entry)-last, 1), int(entry)
		run := &runs[n]
		run.entry, run.frequency = entry, run.frequency+frequency
		rows[row] += weight * norm.Saturate(frequency, float32(lengths[row]))
		if use&postings.Names != 0 {
			rows[row] += t.DefinitionBonus(use) * t.Rarity
			run.bonus = max(run.bonus, t.DefinitionBonus(use))
		}
	}
	return runs[:n+1]
}
