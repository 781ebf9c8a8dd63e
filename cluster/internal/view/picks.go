package view

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/codeindex-go/indexer/cluster/internal/heads"
	"github.com/codeindex-go/indexer/cluster/internal/rest"
	"github.com/codeindex-go/indexer/cluster/internal/schema"
	"github.com/codeindex-go/indexer/internal/search/bm25"
	"github.com/codeindex-go/indexer/internal/search/filekind"
	"github.com/codeindex-go/indexer/retrieve"
)

// reason is the search that put a file forward.
type reason int

const (
	byVector reason = iota - 1
	byText          // this and the next are in the order of the searches by terms
	byFileText
	byPath
	byMention
)

// pick is a file that is put forward, perhaps for one of its fragments.
type pick struct {
	head  *heads.Head
	file  int64
	key   int64 // of the fragment, or 0
	by    reason
	score float32
}

// places is how many picks a search has in the end.
func (s *scan) places(by reason) int {
	if by == byPath {
		return s.depth / 2
	}
	return s.depth
}

// hitsFor is how many hits a search asks for, so that favourSource has a choice.
func (s *scan) hitsFor(by reason) int {
	if by == byVector {
		return 2 * s.places(by)
	}
	return 3 * s.places(by)
}

// favourSource cuts the picks as an index does, where source code goes before tests and
// documents. A fragment's document does not say what its file is, so that takes a request.
func (s *scan) favourSource(ctx context.Context, picks []pick) ([]pick, error) {
	byFile, owners := groupPicks(picks)
	if len(byFile) == 0 {
		return nil, nil
	}
	narrow := s.selectionOf(byName(owners), retrieve.Query{})
	body := schema.Select(rest.All(rest.Terms("file", slices.Sorted(maps.Keys(byFile))), narrow.filter), len(byFile), "file", "path")
	found, err := rest.One[schema.Hit](ctx, s.Store.Client, narrow.scope.Search(s.Store.Files, body))
	if err != nil {
		return nil, err
	}
	priors := map[int64]float32{}
	for _, hit := range found.Hits.Hits {
		priors[hit.Fields.File.Get()] = bm25.Prior(filekind.Of(schema.Unescape(hit.Fields.Path.Get())), s.query)
	}
	for i := range picks {
		if p := &picks[i]; p.by != byVector {
			p.score *= priors[p.file]
		}
	}
	slices.SortStableFunc(picks, func(a, b pick) int { return cmp.Compare(b.score, a.score) })
	taken, others := map[reason]map[int64]bool{byVector: {}, byText: {}, byFileText: {}, byPath: {}}, 0
	return slices.DeleteFunc(picks, func(p pick) bool {
		switch p.by {
		case byMention:
			return false
		case byText:
			s.Text = max(s.Text, p.score)
		case byFileText:
			s.File = max(s.File, p.score)
		}
		identity := cmp.Or(p.key, p.file) // copies of a fragment share a place
		if taken[p.by][identity] {
			return false
		}
		if p.by == byVector && priors[p.file] < 1 {
			if others++; others > bm25.OtherPlaces(s.depth) {
				return true
			}
		}
		if len(taken[p.by]) == s.places(p.by) {
			return true
		}
		taken[p.by][identity] = true
		return false
	}), nil
}
