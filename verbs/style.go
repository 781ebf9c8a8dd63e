package verbs

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/codeindex-go/indexer/internal/render"
	"github.com/codeindex-go/indexer/internal/search/symbols"
	"github.com/codeindex-go/indexer/retrieve"
)

// Style says how to write an answer. The zero Style is compact and plain.
// A repository's text is always written so that it cannot command a terminal.
type Style struct {
	Colour      bool
	LineNumbers bool
	// Flat starts each line of a grep with its path, and ends it with its symbol unless NoSymbols.
	Flat, NoSymbols bool
	// FullPaths writes each path after its root, unless that is Home.
	FullPaths bool
	Home      string
	// Note returns what to add to a file's heading. It may be nil.
	Note func(repo, path string) string
}

func (s Style) paint(look render.Look, text string) string { return look.Paint(s.Colour, text) }

func (s Style) path(repo, path string) string {
	if s.FullPaths && repo != s.Home {
		path = filepath.Join(repo, path)
	}
	return render.SafeLine(path)
}

func (s Style) note(repo, path string) string {
	if s.Note == nil {
		return ""
	}
	return s.Note(repo, path)
}

func (s Style) writeSymbols(out *strings.Builder, list []retrieve.Symbol) {
	for _, symbol := range list {
		fmt.Fprintf(out, "  %s %s\n", s.paint(render.Dim, fmt.Sprintf("%d-%d", symbol.StartLine, symbol.EndLine)), render.SafeLine(symbols.Label(symbol)))
	}
}

func editSymbols(list []retrieve.Symbol, path string, edit func(path, text string) string) []retrieve.Symbol {
	var edited []retrieve.Symbol
	for _, symbol := range list {
		symbol.Name, symbol.Parent, symbol.Signature = edit(path, symbol.Name), edit(path, symbol.Parent), edit(path, symbol.Signature)
		edited = append(edited, symbol)
	}
	return edited
}
