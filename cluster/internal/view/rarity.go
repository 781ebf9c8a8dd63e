package view

import (
	"context"

	"github.com/codeindex-go/indexer/cluster/internal/heads"
	"github.com/codeindex-go/indexer/cluster/internal/rest"
	"github.com/codeindex-go/indexer/cluster/internal/schema"
	"github.com/codeindex-go/indexer/internal/search/bm25"
	"github.com/codeindex-go/indexer/internal/search/terms"
	"github.com/codeindex-go/indexer/retrieve"
)

// mostCounted bounds the terms of a long query whose frequency is looked up.
const mostCounted = 4 * bm25.MostTerms

// weigh finds how rare the query's terms are in the repositories that it is about.
func (s *scan) weigh(ctx context.Context, corpus bm25.Corpus) error {
	s.Select(s.query.Terms, mostCounted, func(terms.Term) float32 { return 1 })
	inFiles := map[terms.Term]int{}
	inRows := map[terms.Term]int{}
	if len(s.Terms) > bm25.MostTerms {
		if err := s.count(ctx, s.scope, s.holds, s.hashes(), termCounts{s.Store.Fragments, corpus.Rows, inRows}); err != nil {
			return err
		}
		s.Select(s.query.Terms, bm25.MostTerms, func(term terms.Term) float32 {
			return bm25.RarityOf(inRows[term], corpus.Rows) * float32(min(inRows[term], 1))
		})
	}
	err := s.count(ctx, s.scope, s.holds, s.hashes(), termCounts{s.Store.Fragments, corpus.Rows, inRows}, termCounts{s.Store.Files, corpus.Files, inFiles})
	s.Weigh(corpus, func(i int) (rows, files int) { return inRows[s.Terms[i].Hash], inFiles[s.Terms[i].Hash] })
	return err
}

func (s *scan) hashes() []terms.Term {
	hashes := make([]terms.Term, len(s.Terms))
	for i, t := range s.Terms {
		hashes[i] = t.Hash
	}
	return hashes
}

func (s *scan) holds(term terms.Term) any {
	if s.mode == retrieve.Outline {
		return rest.Terms("marks", []string{schema.InSymbol.Of(term), schema.DefinesMajor.Of(term), schema.DefinesMinor.Of(term)})
	}
	return inText(term)
}

func inText(term terms.Term) any { return rest.Term("terms", schema.Token(term)) }

// termCounts is how many of a scope's documents in one index hold each term.
type termCounts struct {
	index   string
	total   int
	holders map[terms.Term]int
}

// count fills in the terms that each termCounts lacks. A wide scope takes its share
// of the whole index, whose counts Lucene has ready.
func (v *View) count(ctx context.Context, scope *heads.Scope, holds func(terms.Term) any, wanted []terms.Term, counts ...termCounts) error {
	within := func(query any) any { return query }
	if !scope.Wide() {
		filter := encoded(scope.Filter())
		within = func(query any) any { return rest.All(query, filter) }
	}
	var searches []rest.Search
	var store []func(count int)
	for _, c := range counts {
		whole := c.total
		if scope.Wide() {
			searches = append(searches, scope.Search(c.index, schema.Count(below(""))))
			store = append(store, func(count int) { whole = count })
		}
		for _, term := range wanted {
			if _, known := c.holders[term]; !known {
				searches = append(searches, scope.Search(c.index, schema.Count(within(holds(term)))))
				store = append(store, func(count int) { c.holders[term] = min(c.total, (count*c.total+whole-1)/max(whole, 1)) })
			}
		}
	}
	found, err := rest.Many[struct{}](ctx, v.Store.Client, searches)
	for i := 0; i < len(found) && err == nil; i++ {
		store[i](found[i].Hits.Total.Value)
	}
	return err
}
