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
	"github.com/codeindex-go/indexer/rerank"
	"github.com/codeindex-go/indexer/retrieve"
)

// examine reads the records of the picked files, and returns their best fragments with the scores that ranking needs.
func (s *scan) examine(ctx context.Context, picks []pick) (candidates []rerank.Candidate, err error) {
	byFile, owners := map[int64][]pick{}, map[*heads.Head]bool{}
	for _, p := range picks {
		byFile[p.file], owners[p.head] = append(byFile[p.file], p), true
	}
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
	for i, f := range files {
		candidates = s.appendBest(candidates, f, matches[i], byFile[schema.FileKey(f.head.ID, f.Path)])
	}
	return candidates, nil
}

// appendBest takes the rows with their similarities set.
func (s *scan) appendBest(candidates []rerank.Candidate, f file, rows []bm25.Match, picks []pick) []rerank.Candidate {
	found := rerank.Evidence{Fragments: len(rows)}
	found.File = rerank.Match(s.Match(rows, f.Segment, 0, func(term int) []postings.Posting {
		if s.mode != retrieve.Outline {
			return f.postings(s.Terms[term].Hash, ^postings.Use(0))
		}
		list := f.postings(s.Terms[term].Hash, ^postings.MaxCount)
		for i := range list {
			list[i] &^= postings.Posting(postings.MaxCount)
		}
		return list
	}))
	for _, row := range rows {
		found.Best, found.File.Similarity = found.Best.Highest(rerank.Match(row)), found.File.Similarity+row.Similarity/float32(len(rows))
	}
	chosen := s.AppendPromising(nil, rows, 0, slices.ContainsFunc(picks, func(p pick) bool { return p.byPath }))
	for _, p := range picks {
		if row := slices.Index(f.Keys, uint64(p.key)); row >= 0 {
			chosen = append(chosen, row)
		}
	}
	slices.Sort(chosen)
	for _, row := range slices.Compact(chosen) {
		c := f.Span(row, row+1)
		c.Evidence, c.Evidence.Match = found, rerank.Match(rows[row])
		candidates = append(candidates, c)
	}
	return candidates
}
