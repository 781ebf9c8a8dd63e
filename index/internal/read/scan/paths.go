package scan

import (
	"path"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/codeindex-go/indexer/index/internal/store/snapshot"
	"github.com/codeindex-go/indexer/internal/format/postings"
	"github.com/codeindex-go/indexer/internal/search/bm25"
	"github.com/codeindex-go/indexer/internal/search/query"
	"github.com/codeindex-go/indexer/internal/search/terms"
)

// chooseByPath puts forward the files whose paths hold the query's terms, and those that it names.
func (s *scan) chooseByPath(chosen *choice) {
	byTerms := top{size: s.depth() / 2}
	for i := range s.snapshots {
		s.scorePaths(i, &byTerms)
	}
	best := byTerms.best()
	for _, stem := range s.Query.Stems {
		byMention := top{size: 2}
		for i := range s.snapshots {
			s.scoreMention(i, stem, &byMention)
		}
		best = append(best, byMention.best()...)
	}
	for _, item := range best {
		snap := s.snapshots[item.part]
		file := snap.File(item.number)
		if i := slices.IndexFunc(s.parts, func(p *part) bool { return p.snapshot == snap && p.ID == file.Segment }); i >= 0 {
			entry := chosen.addEntry(s.parts[i], file.Entry)
			entry.named = append(entry.named, item.number)
		}
	}
}

func (s *scan) scorePaths(snapshotIndex int, best *top) {
	snap := s.snapshots[snapshotIndex]
	acc := accumulatorPool.Get().(*accumulators)
	acc.files = sized(acc.files, snap.Len())
	var all []postings.Posting
	for i := range s.Terms {
		t, start := &s.Terms[i], len(all)
		all = snap.AppendPathPostings(all, t.Hash)
		for _, posting := range all[start:] {
			acc.files[posting.Document()] += t.PathScore(posting.Use())
		}
	}
	for _, posting := range all {
		id := posting.Document()
		if best.wants(acc.files[id]) {
			file := snap.File(id)
			prior := bm25.Prior(snap.KindOf(snap.Part(file.Segment), file.Entry), s.Query)
			s.offerFile(snap, best, scored{score: prior * acc.files[id], part: snapshotIndex, number: id})
		}
		acc.files[id] = 0
	}
	accumulatorPool.Put(acc)
}

func (s *scan) scoreMention(snapshotIndex int, stem string, best *top) {
	snap := s.snapshots[snapshotIndex]
	for _, posting := range snap.AppendPathPostings(nil, terms.Whole(path.Base(stem))) {
		if id := posting.Document(); posting.Use()&postings.Names != 0 {
			s.offerFile(snap, best, scored{score: float32(query.SharedTail(stem, snap.Path(id))), part: snapshotIndex, number: id})
		}
	}
}

func (s *scan) offerFile(snap snapshot.View, best *top, item scored) {
	if file := snap.Path(item.number); best.wants(item.score) && s.Filter.Admits(file, snap.Language(item.number)) {
		item.tie = uint64(bm25.PathCost(file))<<32 | xxh3.HashString(file)>>32
		best.add(item)
	}
}
