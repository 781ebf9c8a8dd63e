package view

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/codeindex-go/indexer/cluster/internal/heads"
	"github.com/codeindex-go/indexer/cluster/internal/rest"
	"github.com/codeindex-go/indexer/cluster/internal/schema"
	"github.com/codeindex-go/indexer/internal/format/postings"
	"github.com/codeindex-go/indexer/internal/format/segment"
	"github.com/codeindex-go/indexer/internal/search/symbols"
	"github.com/codeindex-go/indexer/internal/search/terms"
	"github.com/codeindex-go/indexer/rerank"
	"github.com/codeindex-go/indexer/retrieve"
)

// selection is the documents that a query may return.
type selection struct {
	store    schema.Store
	scope    *heads.Scope
	filter   json.RawMessage
	filtered bool // by path or language
}

func (v *View) selectionOf(repos []*heads.Head, q retrieve.Query) *selection {
	scope, filters := v.scopeOf(repos), filtersOf(q)
	return &selection{v.Store, scope, encoded(rest.All(append(filters, scope.Filter())...)), len(filters) > 0}
}

func encoded(query rest.Object) json.RawMessage {
	data, _ := json.Marshal(query) // it holds only strings and integers
	return data
}

// file is a file's document.
type file struct {
	*schema.Record
	head    *heads.Head
	vectors []byte // row after row; empty if they were not asked for, or there are none
	name    string // that it was found by
}

func asFiles(files []file) []retrieve.File {
	all := make([]retrieve.File, len(files))
	for i, f := range files {
		all[i] = f
	}
	return all
}

func (f file) Len() int { return f.Rows() }

func (f file) Symbols() []retrieve.Symbol { return f.Segment.Symbols(0) }

func (f file) Holding() (holding, defining []int) {
	spelling, _ := symbols.Spelling(f.name)
	for _, p := range f.postings(spelling, postings.MaxCount) {
		holding = append(holding, p.Document())
	}
	for _, p := range slices.Concat(f.postings(terms.Whole(f.name), postings.Names), f.postings(segment.DetailTerm(f.name), postings.Names)) {
		defining = append(defining, p.Document())
	}
	slices.Sort(defining)
	return holding, slices.Compact(defining)
}

// files runs a search that selects the field record. It also returns the whole reply.
func (s *selection) files(ctx context.Context, body rest.Object) (files []file, found rest.Found[schema.Hit], err error) {
	if found, err = rest.One[schema.Hit](ctx, s.store.Client, s.scope.Search(s.store.Files, body)); err != nil {
		return nil, found, err
	}
	for i := range found.Hits.Hits {
		hit := &found.Hits.Hits[i]
		f := file{vectors: hit.Fields.Vectors.Get()}
		if f.head, err = s.scope.Owner(hit); err != nil {
			return nil, found, err
		}
		if f.Record, err = schema.DecodeRecord(hit.Fields.Record.Get()); err != nil {
			return nil, found, err
		}
		if len(f.vectors) > 0 && len(f.vectors) != f.Rows()*f.head.Model.Dimension {
			return nil, found, schema.Damaged("the vectors of %s in %s are cut short", f.Path, f.head.Name)
		}
		files = append(files, f)
	}
	return files, found, nil
}

// postings returns those of a term that have any of the bits in use.
func (f file) postings(term terms.Term, use postings.Use) []postings.Posting {
	return slices.DeleteFunc(f.Postings.Decode(nil, f.Postings.Find(term)), func(p postings.Posting) bool { return p.Use()&use == 0 })
}

func (f file) Span(first, end int) rerank.Candidate {
	at := &ref{head: f.head}
	c := rerank.Candidate{Repo: f.head.Name, Path: f.Path, Language: f.Language, Commit: f.head.CommitOf(f.Path), Position: first, Ref: at}
	for row := first; row < end; row++ {
		fragment := f.Fragment(row)
		if row == first {
			c.Symbol, c.Kind, c.StartLine, c.EndLine = fragment.Symbol, fragment.Kind, fragment.StartLine, fragment.StartLine
		}
		at.pieces = append(at.pieces, piece{f.FragmentID(f.head.ID, row), f.Hash(row), max(fragment.StartLine-c.EndLine, 0)})
		c.EndLine = fragment.EndLine
	}
	return c
}

func byName(set map[*heads.Head]bool) []*heads.Head {
	return slices.SortedFunc(maps.Keys(set), func(a, b *heads.Head) int { return cmp.Compare(a.Name, b.Name) })
}
