package view

import (
	"context"
	"maps"
	"slices"

	"github.com/codeindex-go/indexer/cluster/internal/heads"
	"github.com/codeindex-go/indexer/cluster/internal/rest"
	"github.com/codeindex-go/indexer/cluster/internal/schema"
	"github.com/codeindex-go/indexer/internal/format/postings"
	"github.com/codeindex-go/indexer/internal/search/bm25"
	"github.com/codeindex-go/indexer/internal/search/filekind"
	"github.com/codeindex-go/indexer/rerank"
	"github.com/codeindex-go/indexer/retrieve"
)

// examine reads the records of the picked files, and returns their best fragments with the scores that ranking needs.
func (s *scan) examine(ctx context.Context, picks []pick) (candidates []rerank.Candidate, err error) {
	byFile, owners := groupPicks(picks)
	if len(byFile) == 0 {
		return nil, nil
	}
	fields := []string{"record"}
	if s.vector != nil {
		fields = append(fields, "vectors")
	}
	narrow := s.selectionOf(byName(owners), retrieve.Query{})
	files, _, err := narrow.files(ctx, schema.Select(rest.All(rest.Terms("file", slices.Sorted(maps.Keys(byFile))), narrow.filter), len(byFile), fields...))
	if err != nil {
		return nil, err
	}
	if len(files) != len(byFile) {
		return nil, schema.Damaged("fragments in %s have no file", some(byName(owners)))
	}
	matches := make([][]bm25.Match, len(files))
	for i, f := range files {
		matches[i] = make([]bm25.Match, f.Rows())
		for row := 0; row < f.Rows() && len(f.vectors) > 0; row++ {
			matches[i][row].Similarity = schema.Cosine(s.vector, f.vectors[row*len(s.vector):])
			s.Similarity = max(s.Similarity, matches[i][row].Similarity)
		}
	}
	examined := make([]*bm25.File, len(files))
	for i, f := range files {
		examined[i] = s.examineFile(f, matches[i], byFile[schema.FileKey(f.head.ID, f.Path)])
	}
	bm25.KeepBest(examined, s.depth)
	for i, f := range files {
		for _, offer := range examined[i].Offers {
			c, part := f.Span(offer.Row, offer.Row+1), s.PartOf(examined[i], offer.Row, f.Fragment(offer.Row))
			c.Function, c.Adjoins = part.Start, part.Adjoins
			c.Evidence = rerank.Evidence{
				Match: rerank.Match(offer.Match), File: rerank.Match(examined[i].Whole), Best: rerank.Match(examined[i].Best),
				Whole: rerank.Match(part.Whole), Fragments: f.Rows(), Lines: part.End - part.Start,
			}
			candidates = append(candidates, c)
		}
	}
	return candidates, nil
}

func groupPicks(picks []pick) (byFile map[int64][]pick, owners map[*heads.Head]bool) {
	byFile, owners = map[int64][]pick{}, map[*heads.Head]bool{}
	for _, p := range picks {
		byFile[p.file], owners[p.head] = append(byFile[p.file], p), true
	}
	return byFile, owners
}

// examineFile takes the rows with their similarities set.
func (s *scan) examineFile(f file, rows []bm25.Match, picks []pick) *bm25.File {
	lists := make([][]postings.Posting, len(s.Terms))
	for term := range lists {
		if s.mode != retrieve.Outline {
			lists[term] = f.postings(s.Terms[term].Hash, ^postings.Use(0))
			continue
		}
		lists[term] = f.postings(s.Terms[term].Hash, ^postings.MaxCount)
		for i := range lists[term] {
			lists[term][i] &^= postings.Posting(postings.MaxCount)
		}
	}
	examined := &bm25.File{Segment: f.Segment, Postings: func(term int) []postings.Posting { return lists[term] }, Prior: bm25.Prior(filekind.Of(f.Path), s.query)}
	for _, row := range rows {
		examined.Whole.Similarity += row.Similarity / float32(len(rows))
	}
	for _, p := range picks {
		if row := slices.Index(f.Keys, uint64(p.key)); row >= 0 {
			examined.Picked = append(examined.Picked, row)
		}
	}
	s.Examine(examined, rows, s.Leaders, slices.ContainsFunc(picks, func(p pick) bool { return p.by >= byPath }))
	return examined
}
