package verbs

import (
	"fmt"
	"strings"

	"github.com/codeindex-go/indexer/internal/render"
	"github.com/codeindex-go/indexer/retrieve"
)

type outlines struct{ retrieve.Outlines }

func newOutlines(result retrieve.Outlines) Answer { return &outlines{result} }

func (a *outlines) Text(s Style) string { return s.Outlines(a.Outlines) }
func (a *outlines) Notes() *[]string    { return &a.Warnings }

func (a *outlines) Empty() string {
	if len(a.Files) == 0 && a.Omitted == 0 {
		return "no symbols"
	}
	return ""
}

func (a *outlines) Edit(keep func(repo, path string) bool, edit func(path, text string) string) {
	kept := []retrieve.FileOutline{}
	for _, file := range a.Files {
		if keep(a.Repo, file.Path) {
			kept = append(kept, retrieve.FileOutline{Path: file.Path, Symbols: editSymbols(file.Symbols, file.Path, edit)})
		}
	}
	a.Files = kept
}

// Outlines writes each file's symbols under its path.
func (s Style) Outlines(outlines retrieve.Outlines) string {
	var out strings.Builder
	for _, file := range outlines.Files {
		out.WriteString(s.paint(render.Heading, s.path(outlines.Repo, file.Path)) + s.note(outlines.Repo, file.Path) + "\n")
		s.writeSymbols(&out, file.Symbols)
	}
	if outlines.Omitted > 0 {
		fmt.Fprintf(&out, "\n%d more symbols are not shown\n", outlines.Omitted)
	}
	return out.String()
}
