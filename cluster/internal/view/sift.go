package view

import (
	"context"
	"strings"

	"github.com/codeindex-go/indexer/cluster/internal/heads"
	"github.com/codeindex-go/indexer/cluster/internal/rest"
	"github.com/codeindex-go/indexer/cluster/internal/schema"
	"github.com/codeindex-go/indexer/internal/format/ngram"
	"github.com/codeindex-go/indexer/rerank"
	"github.com/codeindex-go/indexer/retrieve"
)

// mostScanned is how many files a grep downloads. A cluster has no n-grams to pick them by.
const mostScanned = 20_000

// Sift implements [retrieve.Corpus].
func (v *View) Sift(ctx context.Context, q retrieve.Query, _ ngram.Need, most int) (all []retrieve.File, unsearched []retrieve.Unsearched, err error) {
	if most > 0 {
		return nil, nil, nil
	}
	if q, err = v.resolvePaths(ctx, v.heads, q); err != nil {
		return nil, nil, err
	}
	v.note("a cluster lacks the files that its publishers' indexes leave out; `indexer status --skipped` in a checkout lists them")
	for _, head := range v.heads {
		s := v.selectionOf([]*heads.Head{head}, q)
		body := schema.Select(s.filter, mostFiles, "record", "path")
		body["sort"] = []string{"path"}
		for {
			files, found, err := s.files(ctx, body)
			if err != nil {
				return nil, nil, err
			}
			if len(files) > 0 && len(all) >= mostScanned {
				whole := v.selectionOf(v.heads, q)
				counted, err := rest.One[struct{}](ctx, v.Store.Client, whole.scope.Search(v.Store.Files, schema.Count(whole.filter)))
				reason := "past the 20,000 files that one grep reads from a cluster; narrow it by repository, path or language"
				return all, []retrieve.Unsearched{{Reason: reason, Count: counted.Hits.Total.Value - len(all), Example: head.Name + "/" + files[0].Path}}, err
			}
			if all = append(all, asFiles(files)...); len(files) < mostFiles {
				break
			}
			body["search_after"] = found.Hits.Hits[len(files)-1].Fields.Path
		}
	}
	return all, nil, nil
}

// Texts implements [retrieve.Corpus]. Blank lines have lost their spaces, and those that end a file are missing.
func (v *View) Texts(ctx context.Context, files []retrieve.File, use func(i int, text []byte)) error {
	spans := make([]rerank.Candidate, len(files))
	for i, f := range files {
		spans[i] = f.Span(0, f.Len())
	}
	spans, _, err := v.Load(ctx, spans)
	if err != nil {
		return err
	}
	for i, span := range spans {
		use(i, []byte(strings.Repeat("\n", max(span.StartLine-1, 0))+span.Content))
	}
	return nil
}
