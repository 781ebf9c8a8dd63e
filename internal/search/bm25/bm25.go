// Package bm25 is the arithmetic of a search's first stage. An index and a
// cluster share it, so that one reranker fits both.
package bm25

import (
	"cmp"
	"math"
	"slices"

	"github.com/codeindex-go/indexer/internal/format/postings"
	"github.com/codeindex-go/indexer/internal/search/query"
	"github.com/codeindex-go/indexer/internal/search/terms"
)

// BM25's parameters. A fragment's length says less about its subject than a file's does.
const (
	RowSaturation  = 1.2
	RowLengthBias  = 0.5
	FileSaturation = 1.6
	FileLengthBias = 0.6
	nameBoost      = 2 // occurrences that a place in a symbol's name is worth
)

// MostTerms bounds the work of a pasted report, which keeps its rarest and most repeated terms.
const MostTerms = 96

// Depth is how many candidates each of terms, vectors and paths contributes, for limit results.
func Depth(kind query.Kind, limit int) int {
	if kind == query.Report { // its many words match more widely
		return 2*limit + 60
	}
	return 2*limit + 10
}

// Term is a term of the query, with its rarity among fragments and among files.
type Term struct {
	query.Term
	Rarity, FileRarity float32
}

// TextWeight is the term's weight in BM25.
func (t *Term) TextWeight() float32 { return t.Word + t.Compound }

// DefinitionBonus lifts a definition into the candidates, however little else it matches.
func (t *Term) DefinitionBonus(use postings.Use) float32 {
	if use&postings.Major != 0 {
		return 3*t.Name + t.Guess/2
	}
	return 1.5 * t.Name
}

// PathScore is what the term gives a path that uses it as [CountPath] tells.
func (t *Term) PathScore(use postings.Use) float32 {
	weight := t.TextWeight() / 2
	if use&postings.InName != 0 {
		weight *= 2
	}
	if use&postings.Names != 0 {
		weight += 2*t.Name + t.Guess
	}
	return weight * t.Rarity
}

// Frequency is by Use: the occurrences, with a name's boost.
var Frequency = func() (table [256]float32) {
	for use := range table {
		table[use] = float32(postings.Use(use).Count())
		if postings.Use(use)&postings.InName != 0 {
			table[use] += nameBoost
		}
	}
	return table
}()

// Norm is BM25's denominator, less the frequency, as a line in the length.
type Norm struct{ base, slope float32 }

// Saturate returns the share of a term's weight that a text earns.
func (n Norm) Saturate(frequency, length float32) float32 {
	return frequency / (frequency + n.base + n.slope*length)
}

// RarityOf is the inverse document frequency.
func RarityOf(holders, total int) float32 {
	return float32(math.Log1p((float64(total-holders) + 0.5) / (float64(holders) + 0.5)))
}

// Corpus is the size of what a query may see.
type Corpus struct {
	Rows, Files int
	Length      int64 // terms in all of it
}

// Weights is a query's terms, weighed for one corpus.
type Weights struct {
	Terms             []Term
	RowNorm, FileNorm Norm
	wordWeight        float32 // of all the query's words
}

// Select sets Terms, up to most. It asks for a rough rarity only if it must choose.
func (w *Weights) Select(all []query.Term, most int, rarity func(terms.Term) float32) {
	w.Terms = make([]Term, len(all))
	for i, t := range all {
		w.Terms[i].Term = t
	}
	if len(all) <= most {
		return
	}
	for i := range w.Terms {
		w.Terms[i].Rarity = rarity(w.Terms[i].Hash)
	}
	worth := func(t Term) float32 { return t.Rarity * (t.TextWeight() + t.Name) }
	slices.SortStableFunc(w.Terms, func(a, b Term) int { return cmp.Compare(worth(b), worth(a)) })
	w.Terms = w.Terms[:most]
}

// Weigh sets the rarities and norms. holders counts the fragments and files that have one of Terms.
func (w *Weights) Weigh(corpus Corpus, holders func(term int) (rows, files int)) {
	rowLength, fileLength := max(1, float32(corpus.Length)/float32(corpus.Rows)), max(1, float32(corpus.Length)/float32(corpus.Files))
	w.RowNorm = Norm{RowSaturation * (1 - RowLengthBias), RowSaturation * RowLengthBias / rowLength}
	w.FileNorm = Norm{FileSaturation * (1 - FileLengthBias), FileSaturation * FileLengthBias / fileLength}
	for i := range w.Terms {
		rows, files := holders(i)
		// A word that is nowhere counts as the rarest: it is what a match lacks.
		t := &w.Terms[i]
		t.Rarity, t.FileRarity = RarityOf(max(rows, 1), corpus.Rows), RarityOf(max(files, 1), corpus.Files)
		w.wordWeight += t.Word * t.Rarity
	}
}

// ByWord returns the rarities as a reranker takes them.
func (w *Weights) ByWord() map[string]float32 {
	rarity := make(map[string]float32, len(w.Terms))
	for _, t := range w.Terms {
		if _, known := rarity[t.Text]; !known || t.Word > 0 {
			rarity[t.Text] = t.Rarity
		}
	}
	return rarity
}
