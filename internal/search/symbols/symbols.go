// Package symbols judges how well a symbol fits a name, and how much it matters.
package symbols

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/codeindex-go/indexer/internal/format/segment"
	"github.com/codeindex-go/indexer/internal/search/filekind"
	"github.com/codeindex-go/indexer/internal/search/terms"
	"github.com/codeindex-go/indexer/internal/search/tokens"
)

// Spelling returns the most specific term that a text with this bare name must hold.
func Spelling(bare string) (term terms.Term, ok bool) {
	spelled := terms.Append(nil, []byte(bare))
	if len(spelled) == 0 {
		return 0, false
	}
	return spelled[len(spelled)-1], true
}

// Outlined returns the symbols that an outline may show.
func Outlined(all []segment.Symbol) []segment.Symbol {
	return slices.DeleteFunc(slices.Clone(all), segment.Symbol.IsDetail)
}

// Standing scores a definition against others of the same name: the higher comes first.
func Standing(symbol segment.Symbol, r filekind.Kind) float64 {
	score := 1.0
	switch {
	case symbol.Kind == "declaration" || symbol.Kind == "extension" || symbol.Kind == "namespace" || symbol.Kind == "key" || symbol.Kind == "section":
		score = 0.4
	case symbol.Kind == "local":
		score = 0.55
	case symbol.Kind == "field":
		score = 0.6
	case !symbol.IsMajor():
		score = 0.7
	case symbol.Parent != "":
		score = 0.9
	}
	if r != 0 {
		score /= 2
	}
	return score
}

// Weight scales a symbol's count of mentions, to choose those for a directory's outline. It is
// lower where mentions overstate importance: for a name that variables have too, a method or a helper.
func Weight(symbol segment.Symbol, r filekind.Kind) float64 {
	w, name := 1.0, segment.BareName(symbol.Name)
	switch {
	case !symbol.IsMajor():
		w = 0.35
	case symbol.Kind == "method":
		w = 0.6
	case symbol.Kind == "function":
		w = 0.8
	}
	if !unicode.IsUpper(rune(name[0])) && len(terms.Parts(name)) < 2 {
		w *= 0.5
	}
	if strings.HasPrefix(name, "_") {
		w *= 0.6
	}
	if r != 0 {
		w *= 0.25
	}
	return w * math.Pow(float64(min(symbol.EndLine-symbol.StartLine+2, 200)), 0.1)
}

// Cost is the tokens of a symbol's line in an outline.
func Cost(symbol segment.Symbol) int {
	return tokens.Count(fmt.Sprintf("  %d-%d %s\n", symbol.StartLine, symbol.EndLine, Label(symbol)))
}

// Label is how an outline shows a symbol.
func Label(symbol segment.Symbol) string {
	switch {
	case symbol.Signature == "":
		return symbol.Kind + " " + symbol.Qualified()
	case symbol.Parent == "" || terms.CountWord(symbol.Signature, segment.BareName(symbol.Parent)) > 0:
		return symbol.Signature
	}
	return symbol.Parent + ": " + symbol.Signature
}
