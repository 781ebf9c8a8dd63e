package segment

import (
	"crypto/sha256"
	"fmt"
	"math"

	"github.com/zeebo/xxh3"

	"github.com/codeindex-go/indexer/internal/format/postings"
	"github.com/codeindex-go/indexer/internal/search/terms"
)

// Key identifies an entry by everything that it was made from.
type Key [16]byte

// KeyOf returns the key of a file's content, cut as a language by one version of the chunker.
func KeyOf(content [32]byte, language string, chunkerVersion int) Key {
	var buf [96]byte
	sum := sha256.Sum256(fmt.Appendf(append(buf[:0], content[:]...), "%s/%d/%d", language, chunkerVersion, terms.Version))
	return Key(sum[:])
}

// Fragment is a range of a file's decoded text.
type Fragment struct {
	StartByte, EndByte, StartLine, EndLine int
	Symbol, Kind                           string
}

// TextHash identifies a fragment's text.
func TextHash(text []byte) uint64 { return xxh3.Hash(text) }

// Entry is one analysed file, ready for a [Builder].
type Entry struct {
	Key       Key
	Fragments []Fragment
	Hashes    []uint64 // of each fragment's text
	Fallback  string   // why it was cut without its grammar, if it was

	symbols []byte
	lengths []uint16
	uses    []postings.TermUse
	useEnds []int
}

// Analyzer makes entries. Keep one for each goroutine; the zero value is ready.
type Analyzer struct {
	counter postings.Counter
	found   []terms.Term
	name    []byte
	uses    []postings.TermUse
}

// Entry analyses a file. Fragments and symbols are in source order.
func (a *Analyzer) Entry(key Key, src []byte, fragments []Fragment, symbols []Symbol) *Entry {
	e := &Entry{
		Key: key, Fragments: fragments, symbols: encodeSymbols(symbols),
		Hashes: make([]uint64, len(fragments)), lengths: make([]uint16, len(fragments)), useEnds: make([]int, len(fragments)),
	}
	a.uses = a.uses[:0]
	later := map[int][]Symbol{}
	for i, f := range fragments {
		text := src[f.StartByte:f.EndByte]
		a.found = terms.Append(a.found[:0], text)
		a.counter.Count(a.found)
		e.Hashes[i], e.lengths[i] = TextHash(text), uint16(min(len(a.found), math.MaxUint16))

		a.flagName(f.Symbol)
		for ; len(symbols) > 0 && symbols[0].StartLine <= f.EndLine; symbols = symbols[1:] {
			if ahead := declaredIn(symbols[0], src, fragments[i:]); ahead == 0 {
				a.flagDefinition(symbols[0])
			} else {
				later[i+ahead] = append(later[i+ahead], symbols[0])
			}
		}
		for _, symbol := range later[i] {
			a.flagDefinition(symbol)
		}
		a.uses = a.counter.Drain(a.uses)
		e.useEnds[i] = len(a.uses)
	}
	e.uses = append(e.uses, a.uses...)
	return e
}

// declaredIn returns which of the fragments, from the one in which a symbol
// starts, has its declaration. A long doc comment fills fragments of its own.
func declaredIn(symbol Symbol, src []byte, fragments []Fragment) int {
	if symbol.EndLine <= fragments[0].EndLine {
		return 0
	}
	for i, f := range fragments {
		if f.StartLine > symbol.EndLine {
			break
		}
		if terms.CountInCode(string(src[f.StartByte:f.EndByte]), BareName(symbol.Name)) > 0 {
			return i
		}
	}
	return 0
}

func (a *Analyzer) flagDefinition(symbol Symbol) {
	if symbol.IsDetail() {
		if symbol.Kind != "package" {
			a.counter.Flag(postings.Names, DetailTerm(BareName(symbol.Name)))
		}
		return
	}
	flags := postings.Names
	if symbol.IsMajor() {
		flags |= postings.Major
		a.flagName(symbol.Name)
	}
	a.counter.Flag(flags, terms.Whole(BareName(symbol.Name)))
}

func (a *Analyzer) flagName(name string) {
	a.name = append(a.name[:0], name...)
	a.found = terms.Append(a.found[:0], a.name)
	a.counter.Flag(postings.InName, a.found...)
}
