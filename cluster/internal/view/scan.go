package view

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/codeindex-go/indexer/cluster/internal/rest"
	"github.com/codeindex-go/indexer/cluster/internal/schema"
	"github.com/codeindex-go/indexer/internal/format/postings"
	"github.com/codeindex-go/indexer/internal/search/bm25"
	"github.com/codeindex-go/indexer/internal/search/query"
	"github.com/codeindex-go/indexer/retrieve"
)

// leastDepth is the smallest limit used for candidates, so that the top result does not depend on a small limit.
const leastDepth = 10

// scan is the first stage of one search. OpenSearch picks candidate files as a local
// index would, and they are then scored from their records by the same code.
type scan struct {
	*source
	*selection
	bm25.Weights
	bm25.Leaders
	query        *query.Query
	mode         retrieve.Mode
	limit, depth int
}

func (s *source) Candidates(ctx context.Context, q retrieve.Query) (found retrieve.Retrieved, err error) {
	if q, err = s.resolvePaths(ctx, s.heads, q); err != nil {
		return found, err
	}
	sc := &scan{source: s, selection: s.selectionOf(s.members, q), query: query.Parse(q.Text), mode: q.Mode, limit: max(q.Limit, leastDepth)}
	if sc.depth = bm25.Depth(sc.query.Kind, sc.limit); s.vector == nil && usesVectors(q.Mode) {
		sc.mode = retrieve.Lexical
	}
	var corpus bm25.Corpus
	unembedded := 0
	for _, head := range s.members {
		corpus.Rows, corpus.Files, corpus.Length = corpus.Rows+head.Rows, corpus.Files+head.Files, corpus.Length+head.Length
		unembedded += head.Unembedded
	}
	if found.Mode = sc.mode; s.vector != nil {
		if found.Model, found.Embed = s.members[0].Model.Name, s.word; unembedded > 0 {
			found.Warnings = append(found.Warnings, fmt.Sprintf(
				"%d of %d fragments have no vectors yet, and are found only by their words; the next publish with the model adds them", unembedded, corpus.Rows))
		}
	}
	if corpus.Rows == 0 {
		return found, nil
	}

	var forTerms, forVector []pick
	group, groupCtx := errgroup.WithContext(ctx)
	if sc.mode != retrieve.Semantic {
		group.Go(func() (err error) {
			if err = sc.weigh(groupCtx, corpus); err == nil {
				forTerms, err = sc.pickByTerms(groupCtx)
			}
			return err
		})
	}
	group.Go(func() (err error) {
		forVector, err = sc.pickByVector(groupCtx)
		return err
	})
	if err := group.Wait(); err != nil {
		return found, err
	}
	found.Rarity = sc.ByWord()
	picks, err := sc.favourSource(ctx, append(forTerms, forVector...))
	if err != nil {
		return found, err
	}
	found.Candidates, err = sc.examine(ctx, picks)
	return found, err
}

func (s *scan) picksOf(hits []schema.Hit, by reason) (picks []pick, err error) {
	for i := range hits {
		head, err := s.scope.Owner(&hits[i])
		if err != nil {
			return nil, err
		}
		picks = append(picks, pick{head, hits[i].Fields.File.Get(), hits[i].Fields.Key.Get(), by, hits[i].Score})
	}
	return picks, nil
}

// fragmentSearch searches the fragments that pass a filter.
type fragmentSearch func(filter any) rest.Search

// pickFragments takes the hits of a search. If copies of a few fragments fill
// them, as in forks and vendored code, it searches on without those.
func (s *scan) pickFragments(ctx context.Context, hits []schema.Hit, by reason, search fragmentSearch) (picks []pick, err error) {
	const mostRounds, mostCopies = 12, 4
	copies := map[int64]int{}
	for round := 1; ; round++ {
		found, err := s.picksOf(hits, by)
		if err != nil {
			return nil, err
		}
		for _, p := range found {
			if copies[p.key]++; copies[p.key] <= mostCopies {
				picks = append(picks, p)
			}
		}
		if len(hits) < s.hitsFor(by) || len(copies) >= s.limit || round == mostRounds {
			return picks, nil
		}
		fresh := rest.Object{"bool": rest.Object{"filter": s.filter, "must_not": rest.Terms("key", slices.Sorted(maps.Keys(copies)))}}
		more, err := rest.One[schema.Hit](ctx, s.Store.Client, search(fresh))
		if hits = more.Hits.Hits; err != nil {
			return nil, err
		}
	}
}

func (s *scan) pickByVector(ctx context.Context) ([]pick, error) {
	vector := schema.AppendVector(nil, s.vector)
	if !slices.ContainsFunc(vector, func(x byte) bool { return x != 0 }) {
		return nil, nil
	}
	search := func(filter any) rest.Search {
		nearest := rest.Object{"knn": rest.Object{schema.VectorField(len(vector)): rest.Object{
			"vector": json.RawMessage(schema.AppendNumbers(nil, vector)), "k": s.hitsFor(byVector), "filter": filter,
			"method_parameters": rest.Object{"ef_search": max(s.hitsFor(byVector), 100)},
		}}}
		return s.scope.Search(s.Store.Fragments, schema.Select(nearest, s.hitsFor(byVector), "file", "key"))
	}
	found, err := rest.One[schema.Hit](ctx, s.Store.Client, search(s.filter))
	if err != nil {
		return nil, err
	}
	return s.pickFragments(ctx, found.Hits.Hits, byVector, search)
}

// sum is a query whose score adds up weighted tokens.
type sum []any

func (q *sum) add(field, token string, weight float32) {
	if weight > 0 {
		*q = append(*q, rest.Term(field, rest.Object{"value": token, "boost": weight}))
	}
}

func (q sum) among(filter any) rest.Object {
	return rest.Object{"bool": rest.Object{"must": rest.Any(q), "filter": filter}}
}

// addTerm scores a term in a fragment, or in a file, whose definitions count for a share.
func (s *scan) addTerm(q *sum, t *bm25.Term, rarity, share float32) {
	if s.mode == retrieve.Outline {
		q.add("marks", schema.InSymbol.Of(t.Hash), t.TextWeight()*rarity*0.6) // about what a name alone earns in BM25
	} else {
		q.add("terms", schema.Token(t.Hash), t.TextWeight()*rarity)
	}
	q.add("marks", schema.DefinesMajor.Of(t.Hash), t.DefinitionBonus(postings.Major)*rarity*share)
	q.add("marks", schema.DefinesMinor.Of(t.Hash), t.DefinitionBonus(0)*rarity*share)
}

// mostStems bounds the paths of a stack trace that each get a search.
const mostStems = 48

func (s *scan) pickByTerms(ctx context.Context) ([]pick, error) {
	var rows, files, paths sum
	for i := range s.Terms {
		t := &s.Terms[i]
		s.addTerm(&rows, t, t.Rarity, 1)
		s.addTerm(&files, t, t.FileRarity, 0.5)
		paths.add("marks", schema.InDirectory.Of(t.Hash), t.PathScore(0))
		paths.add("marks", schema.InFileName.Of(t.Hash), t.PathScore(postings.InName))
		paths.add("marks", schema.IsFileName.Of(t.Hash), t.PathScore(postings.Names)-t.PathScore(0))
	}
	searchPaths := func(q sum, size int) rest.Search {
		body := schema.Select(q.among(s.filter), size, "file")
		body["sort"] = []string{"_score", "cost", "file"}
		return s.scope.Search(s.Store.Files, body)
	}
	searchRows := func(filter any) rest.Search {
		return s.scope.Search(s.Store.Fragments, schema.Select(rows.among(filter), s.hitsFor(byText), "file", "key"))
	}
	searches := []rest.Search{
		byText:     searchRows(s.filter),
		byFileText: s.scope.Search(s.Store.Files, schema.Select(files.among(s.filter), s.hitsFor(byFileText), "file")),
		byPath:     searchPaths(paths, s.hitsFor(byPath)),
	}
	for _, stem := range s.query.Stems[:min(len(s.query.Stems), mostStems)] {
		var tails sum
		for _, tail := range schema.Tails(stem) {
			tails.add("marks", tail, 1)
		}
		searches = append(searches, searchPaths(tails, 2))
	}
	found, err := rest.Many[schema.Hit](ctx, s.Store.Client, searches)
	if err != nil {
		return nil, err
	}
	picks, err := s.pickFragments(ctx, found[byText].Hits.Hits, byText, searchRows)
	for i := 1; i < len(found) && err == nil; i++ {
		var more []pick
		more, err = s.picksOf(found[i].Hits.Hits, min(reason(i), byMention))
		picks = append(picks, more...)
	}
	return picks, err
}
