package verbs

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/codeindex-go/indexer/internal/files/secrets"
	"github.com/codeindex-go/indexer/internal/render"
	"github.com/codeindex-go/indexer/retrieve"
)

type fragments struct{ retrieve.Result }

func newFragments(result retrieve.Result) Answer { return &fragments{result} }

func (a *fragments) Text(s Style) string { return s.Result(a.Result) }
func (a *fragments) Notes() *[]string    { return &a.Warnings }

func (a *fragments) Empty() string {
	if len(a.Fragments) == 0 {
		return "no results"
	}
	return ""
}

const withheld = "a dependency defines it, in a place that may not be read from here"

func (a *fragments) Edit(keep func(repo, path string) bool, edit func(path, text string) string) {
	kept := []retrieve.Fragment{}
	for _, f := range a.Fragments {
		if keep(f.Repo, f.Path) {
			f.Copies = slices.DeleteFunc(slices.Clone(f.Copies), func(c retrieve.Location) bool { return !keep(c.Repo, c.Path) })
			f.Symbol, f.Content, f.Members = edit(f.Path, f.Symbol), edit(f.Path, f.Content), editSymbols(f.Members, f.Path, edit)
			f.Redacted = f.Redacted || secrets.HasMask(f.Content)
			kept = append(kept, f)
		} else if f.External && !slices.Contains(a.Warnings, withheld) {
			a.Warnings = append(a.Warnings, withheld)
		}
	}
	a.Total, a.Fragments = max(a.Total-len(a.Fragments)+len(kept), 0), kept
}

// Result writes each fragment under its place and symbol, or of references only the lines with uses. It leaves the warnings to the caller.
func (s Style) Result(result retrieve.Result) string {
	if result.Counts != nil {
		return s.uses(result)
	}
	var out strings.Builder
	for i, f := range result.Fragments {
		if i > 0 {
			out.WriteByte('\n')
		}
		s := s
		if f.External {
			s.FullPaths = true
		}
		out.WriteString(s.paint(render.Heading, fmt.Sprintf("%s:%d-%d", s.path(f.Repo, f.Path), f.StartLine, f.EndLine)))
		if f.Symbol != "" {
			out.WriteString("  " + s.paint(render.Bold, render.SafeLine(f.Symbol)))
		}
		if f.External {
			out.WriteString(s.paint(render.Dim, "  (external)"))
		}
		if f.Redacted {
			out.WriteString(s.paint(render.Dim, "  (a secret is masked)"))
		}
		out.WriteString(s.paint(render.Dim, at(f.Commit)+s.note(f.Repo, f.Path)) + "\n")
		for _, other := range f.Copies {
			out.WriteString(s.paint(render.Dim, fmt.Sprintf("  also at %s:%d%s", s.path(other.Repo, other.Path), other.StartLine, at(other.Commit))) + "\n")
		}
		if len(f.Signals) > 0 {
			out.WriteString(s.paint(render.Dim, explanation(f)) + "\n")
		}
		s.writeCode(&out, f)
		s.writeRest(&out, f)
	}
	if result.Total > 0 {
		fmt.Fprintf(&out, "\n%d shown of %d\n", len(result.Fragments), result.Total)
	}
	return out.String()
}

func at(commit string) string {
	const shown = 12
	if commit == "" {
		return ""
	}
	return "  @" + render.SafeLine(commit[:min(len(commit), shown)])
}

func explanation(f retrieve.Fragment) string {
	shares := make([]string, len(f.Signals))
	for i, signal := range f.Signals {
		shares[i] = fmt.Sprintf("%s %+.2f", render.SafeLine(signal.Name), signal.Share)
	}
	return fmt.Sprintf("  score %.2f = %s", f.Score, strings.Join(shares, ", "))
}

func (s Style) writeCode(out *strings.Builder, f retrieve.Fragment) {
	width := max(4, len(strconv.Itoa(f.EndLine)))
	for i, line := range strings.Split(render.Safe(f.Content), "\n") {
		if s.LineNumbers {
			out.WriteString(s.paint(render.Dim, fmt.Sprintf("%*d", width, f.StartLine+i)))
			if line != "" {
				out.WriteString("  ")
			}
		}
		out.WriteString(line + "\n")
	}
}

// writeRest says where a definition goes on, and lists a large type's members.
func (s Style) writeRest(out *strings.Builder, f retrieve.Fragment) {
	if f.ContinuesAt == 0 {
		return
	}
	rest := fmt.Sprintf("... continues at %s:%d-%d", s.path(f.Repo, f.Path), f.ContinuesAt, f.LastLine)
	if len(f.Members) > 0 {
		rest += ", with these members:"
	}
	out.WriteString(s.paint(render.Dim, rest) + "\n")
	s.writeSymbols(out, f.Members)
}
