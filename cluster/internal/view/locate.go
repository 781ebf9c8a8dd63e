package view

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/codeindex-go/indexer/cluster/internal/heads"
	"github.com/codeindex-go/indexer/cluster/internal/rest"
	"github.com/codeindex-go/indexer/cluster/internal/schema"
	"github.com/codeindex-go/indexer/internal/search/symbols"
	"github.com/codeindex-go/indexer/retrieve"
)

// mostMapped is how many files of a directory are listed.
const mostMapped = 300

// place is a file, or without a Record a directory.
type place struct {
	file
	path string
}

// Locate implements [retrieve.Corpus]. Of a large directory it lists source code first, and short paths.
func (v *View) Locate(ctx context.Context, path string) (retrieve.Listing, error) {
	at, err := v.locate(ctx, path)
	if err != nil {
		return retrieve.Listing{}, err
	}
	if at.Record != nil {
		return retrieve.Listing{Repo: at.head.Name, Files: []retrieve.File{at.file}, Single: true}, nil
	}
	s := v.selectionOf([]*heads.Head{at.head}, retrieve.Query{})
	body := schema.Select(rest.All(below(at.path), rest.Range("symbols", "gt", 0), s.filter), mostMapped, "record")
	body["sort"], body["track_total_hits"] = []string{"role", "cost", "path"}, true
	body["aggs"] = rest.Object{"symbols": rest.Object{"sum": rest.Object{"field": "symbols"}}}
	files, found, err := s.files(ctx, body)
	listing := retrieve.Listing{Repo: at.head.Name, Files: asFiles(files)}
	if total := found.Hits.Total.Value; total > len(files) {
		v.note("the map is of the %d files nearest the top, of %d; name a subdirectory for the others", len(files), total)
		listing.Unseen = int(found.Aggregations["symbols"].Value)
		for _, f := range files {
			listing.Unseen -= len(symbols.Outlined(f.Symbols()))
		}
	}
	return listing, err
}

// locate finds the one repository that has a path. As in results, the path may start with that repository's name.
func (v *View) locate(ctx context.Context, name string) (place, error) {
	name = cleanPath(name)
	at, err := v.locateIn(ctx, v.heads, name)
	for _, head := range slices.Backward(v.heads) { // the longest name first
		if inside, ok := strings.CutPrefix(name+"/", cleanPath(head.Name)+"/"); ok && at.head == nil && err == nil {
			at, err = v.locateIn(ctx, []*heads.Head{head}, cleanPath(inside))
		}
	}
	if at.head == nil && err == nil {
		err = fmt.Errorf("%w: %s: nothing is published there; check the path, which is relative to the repository's root", retrieve.ErrInvalid, cmp.Or(name, "."))
	}
	return at, err
}

func (v *View) locateIn(ctx context.Context, repos []*heads.Head, name string) (at place, err error) {
	s := v.selectionOf(repos, retrieve.Query{})
	body := schema.Select(rest.All(rest.Any([]any{rest.Term("path", schema.Escape(name)), below(name)}), s.filter), 2, "record")
	body["collapse"] = rest.Object{"field": "repo"}
	files, _, err := s.files(ctx, body)
	switch {
	case err != nil || len(files) == 0:
		return at, err
	case len(files) > 1:
		return at, fmt.Errorf("%w: both %s and %s have %q; name the repository", retrieve.ErrInvalid, files[0].head.Name, files[1].head.Name, cmp.Or(name, "."))
	case files[0].Path != name:
		files[0].Record = nil
	}
	return place{files[0], name}, nil
}
