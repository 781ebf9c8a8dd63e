package codebase

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/codeindex-go/indexer/contextlib/internal/mask"
	"github.com/codeindex-go/indexer/contextlib/internal/toolkit"
	"github.com/codeindex-go/indexer/contextlib/workspace"
	"github.com/codeindex-go/indexer/internal/files/secrets"
	"github.com/codeindex-go/indexer/retrieve"
)

// answer is the text of a code tool's result.
type answer struct {
	strings.Builder
	workspace  string // its root, or "" if there is none
	hasOutside bool
}

// scopeNote marks a file that is outside the workspace.
func (a *answer) scopeNote(root, file string) string {
	if a.workspace == "" || isInside(a.workspace, root, file) {
		return ""
	}
	a.hasOutside = true
	return " (" + workspace.Outside + ")"
}

// fragments writes a path in full unless it counts from the directory.
func (a *answer) fragments(v *View, result retrieve.Result) string {
	for _, f := range result.Fragments {
		notes, content := a.scopeNote(f.Repo, f.Path), mask.File(f.Path, f.Content)
		if secrets.HasMask(content) {
			notes += " (redacted)"
		}
		if f.Repo != v.root || v.root != v.dir {
			f.Path = filepath.Join(f.Repo, f.Path)
		}
		fmt.Fprintf(a, "%s:%d-%d %s%s\n%s\n", f.Path, f.StartLine, f.EndLine, f.Symbol, notes, content)
		if f.ContinuesAt > 0 {
			fmt.Fprintf(a, "It continues at line %d, up to line %d.\n", f.ContinuesAt, f.LastLine)
		}
		if len(f.Members) > 0 {
			a.WriteString("Its members:\n")
		}
		for _, member := range f.Members {
			a.WriteString(symbolLine(member))
		}
		a.WriteString("\n")
	}
	if result.Total > len(result.Fragments) {
		fmt.Fprintf(a, "There are %d in all.\n", result.Total)
	}
	return a.finish(result.Warnings)
}

func (a *answer) outlines(v *View, outlines retrieve.Outlines) string {
	for _, file := range outlines.Files {
		if !v.admits(outlines.Repo, file.Path) {
			continue
		}
		fmt.Fprintln(a, file.Path+a.scopeNote(outlines.Repo, file.Path))
		for _, symbol := range file.Symbols {
			a.WriteString(symbolLine(symbol))
		}
	}
	if outlines.Omitted > 0 {
		fmt.Fprintf(a, "%d more symbols are not shown.\n", outlines.Omitted)
	}
	return a.finish(outlines.Warnings)
}

func symbolLine(symbol retrieve.Symbol) string {
	name := mask.Text(strings.TrimPrefix(symbol.Parent+"."+symbol.Name, "."))
	return fmt.Sprintf("  %d-%d %s %s\n", symbol.StartLine, symbol.EndLine, symbol.Kind, name)
}

// finish puts the scope on the first line, and the warnings last.
func (a *answer) finish(warnings []string) string {
	text := strings.Join(append([]string{cmp.Or(a.String(), "Nothing was found.")}, warnings...), "\nWarning: ")
	switch {
	case a.workspace == "":
		return text
	case a.hasOutside:
		return toolkit.JSON(scopeHeader{Scope: workspace.Outside}) + "\n" + text
	}
	return toolkit.JSON(scopeHeader{Scope: workspace.Inside}) + "\n" + text
}
