package view

import (
	"context"
	"fmt"
	"slices"

	"github.com/codeindex-go/indexer/cluster/internal/heads"
	"github.com/codeindex-go/indexer/cluster/internal/rest"
	"github.com/codeindex-go/indexer/cluster/internal/schema"
	"github.com/codeindex-go/indexer/internal/format/segment"
	"github.com/codeindex-go/indexer/internal/search/symbols"
	"github.com/codeindex-go/indexer/internal/search/terms"
	"github.com/codeindex-go/indexer/retrieve"
)

// These limits are lower than an index's: each file read is a download, and each name counted is a search.
const (
	mostFiles = 1000
	mostNames = 400
)

// Holders implements [retrieve.Corpus].
func (v *View) Holders(ctx context.Context, q retrieve.Query, name string, defined bool) ([]retrieve.File, error) {
	q, err := v.resolvePaths(ctx, v.heads, q)
	if err != nil {
		return nil, err
	}
	spelling, _ := symbols.Spelling(name) // no file holds the zero term
	match := inText(spelling)
	var likely sum // files that come first, should there be too many
	if defined {
		match = rest.Terms("marks", []string{
			schema.DefinesMajor.Of(terms.Whole(name)), schema.DefinesMinor.Of(terms.Whole(name)), schema.DefinesMinor.Of(segment.DetailTerm(name)),
		})
		component := rest.All(rest.Term("marks", schema.IsFileName.Of(terms.Whole(name))), rest.Terms("language", symbols.ComponentLanguages()))
		match = rest.Any([]any{match, component})
		if qualifier := symbols.ParseName(q.Text).Qualifier(); qualifier != "" {
			for _, mark := range []schema.Mark{schema.DefinesMajor, schema.InSymbol, schema.IsFileName, schema.InDirectory} {
				likely.add("marks", mark.Of(terms.Whole(qualifier)), 1)
			}
		}
	}
	s := v.selectionOf(v.heads, q)
	body := schema.Select(rest.Object{"bool": rest.Object{"filter": []any{match, s.filter}, "should": rest.Any(likely)}}, mostFiles, "record")
	body["sort"], body["track_total_hits"] = []string{"_score", "role", "path", "file"}, true
	files, found, err := s.files(ctx, body)
	if total := found.Hits.Total.Value; total > len(files) {
		v.note("the total is of the first %d of %d files that may hold the name; narrow the search by repository or path", len(files), total)
	}
	if len(files) == 0 {
		v.note("a cluster lacks the files that its publishers' indexes leave out, such as generated tables; `indexer status --skipped` in a checkout lists them")
	}
	for i := range files {
		files[i].name = name
	}
	return asFiles(files), err
}

// Code implements [retrieve.Corpus]. A reader has no parser, and would have to download whole files.
func (v *View) Code(context.Context, retrieve.Query) ([]retrieve.Code, error) { return nil, nil }

// Usage implements [retrieve.Corpus]. An index also reads files to tell real uses from chance words; that would cost too much here.
func (v *View) Usage(ctx context.Context, among []retrieve.File, names []string, rough bool) ([]retrieve.Usage, error) {
	usage := make([]retrieve.Usage, len(names))
	if rough || len(names) == 0 {
		return usage, nil
	}
	head := among[0].(file).head
	spellings, users := make([]terms.Term, min(len(names), mostNames)), termCounts{v.Store.Files, head.Files, map[terms.Term]int{}}
	for i := range spellings {
		spellings[i], _ = symbols.Spelling(names[i])
	}
	err := v.count(ctx, v.scopeOf([]*heads.Head{head}), inText, slices.Compact(slices.Sorted(slices.Values(spellings))), users)
	for i, spelling := range spellings {
		usage[i].Users = float64(users.holders[spelling])
	}
	return usage, err
}

// WhyNone implements [retrieve.Corpus].
func (v *View) WhyNone(ctx context.Context, q retrieve.Query) (string, error) {
	if len(v.heads) == 0 {
		return "there is no repository to search: " + noRepositories, nil
	}
	q, err := v.resolvePaths(ctx, v.heads, q)
	s := v.selectionOf(v.heads, q)
	if err != nil || !s.filtered {
		return "", err
	}
	found, err := rest.One[struct{}](ctx, s.store.Client, s.scope.Search(s.store.Files, schema.Count(s.filter)))
	if err != nil || found.Hits.Total.Value > 0 {
		return "", err
	}
	return "no published file passes the filters; paths are relative to the repository's root", nil
}

func (v *View) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(v.notes, note) {
		v.notes = append(v.notes, note)
	}
}
