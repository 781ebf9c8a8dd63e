package bm25

import (
	"path"
	"slices"
	"strings"

	"github.com/codeindex-go/indexer/internal/format/postings"
	"github.com/codeindex-go/indexer/internal/format/segment"
	"github.com/codeindex-go/indexer/internal/search/terms"
)

// Match says how well some text fits a query. It converts to rerank.Match, which describes the fields.
type Match struct {
	BM25, Similarity, Words, Symbols, Defines, Spells float32
}

// Match adds the evidence of the terms to the rows of a segment's entry, and
// returns that of the whole file. listOf returns the postings of one of Terms.
func (w *Weights) Match(rows []Match, seg *segment.Segment, entry int, listOf func(term int) []postings.Posting) (whole Match) {
	first, end := seg.RowsOf(entry)
	lengths, fileLength := seg.Lengths(), float32(seg.EntryLengths()[entry])
	for i := range w.Terms {
		t, list := &w.Terms[i], listOf(i)
		at, _ := slices.BinarySearch(list, postings.Of(first, 0))
		var inFile float32
		var uses postings.Use
		for ; at < len(list) && list[at].Document() < end; at++ {
			row, use := list[at].Document(), list[at].Use()
			match := &rows[row-first]
			match.BM25 += t.TextWeight() * t.Rarity * w.RowNorm.Saturate(Frequency[use], float32(lengths[row]))
			w.addUse(match, t, use)
			inFile, uses = inFile+Frequency[use], uses|use
		}
		if uses != 0 {
			whole.BM25 += t.TextWeight() * t.FileRarity * w.FileNorm.Saturate(inFile, fileLength)
			w.addUse(&whole, t, uses)
		}
	}
	return whole
}

// minorDefinition is what a prototype, macro or variable is worth beside a function or type.
const minorDefinition = 0.5

func (w *Weights) addUse(match *Match, t *Term, use postings.Use) {
	if t.Word > 0 {
		share := t.Word * t.Rarity / w.wordWeight
		if Frequency[use] > 0 {
			match.Words += share
		}
		if use&postings.InName != 0 {
			match.Symbols += share
		}
	}
	if use&postings.Names != 0 {
		strength := t.Rarity
		if use&postings.Major == 0 {
			strength *= minorDefinition
		}
		match.Defines += t.Name * strength
		match.Spells += t.Guess * strength
	}
}

// Leaders is the best scores among the fragments that were picked as candidates.
type Leaders struct{ Text, Similarity float32 }

// AppendPromising appends the two rows of a file that become candidates beside
// those that were picked by their own scores. The rows count from first.
func (l Leaders) AppendPromising(dst []int, rows []Match, first int, foundByPath bool) []int {
	var best [2]struct {
		promise float32
		row     int
	}
	text, similarity := max(l.Text, 1e-6), max(l.Similarity, 1e-6)
	for i, m := range rows {
		promise := (m.BM25+2*m.Defines+m.Spells/2)/text + max(m.Similarity, 0)/similarity + m.Symbols/2
		if i == 0 && foundByPath {
			promise += 1e-6 // a file found by its path alone still has something to show
		}
		if promise > best[1].promise {
			if best[1].promise, best[1].row = promise, i; promise > best[0].promise {
				best[0], best[1] = best[1], best[0]
			}
		}
	}
	for _, b := range best {
		if b.promise > 0 {
			dst = append(dst, first+b.row)
		}
	}
	return dst
}

// CountPath gives counter the terms of a path: those of its directories are
// counted, those of its name are InName, and its whole name Names. It returns scratch for reuse.
func CountPath(counter *postings.Counter, scratch []terms.Term, file string) []terms.Term {
	dir, name := path.Split(file)
	if stem := strings.TrimSuffix(name, path.Ext(name)); stem != "" {
		name = stem
	}
	scratch = terms.Append(scratch[:0], []byte(dir))
	counter.Count(scratch)
	scratch = terms.Append(scratch[:0], []byte(name))
	counter.Flag(postings.InName, scratch...)
	counter.Flag(postings.Names, terms.Whole(name))
	return scratch
}

// PathCost breaks ties in favour of short paths, which have less in them that does not match.
func PathCost(file string) int { return len(file) + 8*strings.Count(file, "/") }
