package bm25

import (
	"cmp"
	"slices"

	"github.com/codeindex-go/indexer/internal/search/filekind"
	"github.com/codeindex-go/indexer/internal/search/query"
)

const (
	otherPrior  = 0.6
	mostOffers  = 32  // of one file
	keptPerPick = 5   // candidates, for each place of a query's depth
	titleShare  = 0.3 // of an offer's promise
)

// Prior is what the score of a kind of file counts for when candidate files are picked.
// It keeps tests, translations and changelogs from taking all the places.
func Prior(kind filekind.Kind, q *query.Query) float32 {
	if kind == 0 || kind&q.Wants != 0 {
		return 1
	}
	return otherPrior
}

// OtherPlaces is how many of the nearest vectors may be of files with a lower [Prior].
// Similarities have no scale that a prior could weigh.
func OtherPlaces(depth int) int { return depth / 3 }

// Leaders is the best scores that any fragment or file had when it was picked.
type Leaders struct{ Text, File, Similarity float32 }

func (l Leaders) offer(f *File, rows []Match, first int, foundByPath bool) {
	text, similarity := max(l.Text, 1e-6), max(l.Similarity, 1e-6)
	f.Offers = make([]Offer, 0, min(len(rows), mostOffers)+1)
	for i := range rows {
		m := &rows[i]
		promise := (m.BM25+2*m.Defines+m.Spells/2)/text + max(m.Similarity, 0)/similarity + m.Symbols/2 + titleShare*m.Title/max(f.Best.Title, 1e-6)
		if i == 0 && foundByPath {
			promise += 1e-6 // a file found by its path alone still has something to show
		}
		if promise <= 0 {
			continue
		}
		promise = f.Prior * (promise + f.Whole.BM25/max(l.File, 1e-6))
		at := len(f.Offers)
		for at > 0 && f.Offers[at-1].promise < promise {
			at--
		}
		if at < mostOffers {
			f.Offers = slices.Insert(f.Offers, at, Offer{*m, first + i, promise})
			f.Offers = f.Offers[:min(len(f.Offers), mostOffers)]
		}
	}
	for _, row := range f.Picked {
		if !slices.ContainsFunc(f.Offers, func(o Offer) bool { return o.Row == row }) {
			f.Offers = append(f.Offers, Offer{Match: rows[row-first], Row: row})
		}
	}
}

// KeepBest leaves the offers that become candidates: the best of each file, the rows that
// were picked, and the most promising of all, so that a strong file has several.
func KeepBest(files []*File, depth int) {
	var promises []float32
	for _, f := range files {
		for _, o := range f.Offers {
			promises = append(promises, o.promise)
		}
	}
	n := keptPerPick * depth
	if len(promises) <= n {
		return
	}
	slices.SortFunc(promises, func(a, b float32) int { return cmp.Compare(b, a) })
	for _, f := range files {
		if len(f.Offers) > 1 {
			rest := slices.DeleteFunc(f.Offers[1:], func(o Offer) bool { return o.promise <= promises[n] && !slices.Contains(f.Picked, o.Row) })
			f.Offers = f.Offers[:1+len(rest)]
		}
	}
}
