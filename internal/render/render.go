// Package render writes results as text, for a terminal or an agent. Whatever
// comes from a repository passes through [Safe].
package render

import (
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/codeindex-go/indexer/retrieve"
)

// Style says how to write. The zero Style is compact and plain.
type Style struct {
	Colour      bool
	LineNumbers bool
	ShowRepo    bool // paths are absolute, as there are several roots
	HeadersOnly bool
}

const (
	bold    = "1"
	dim     = "2"
	magenta = "1;35"
)

func (s Style) paint(code, text string) string {
	if !s.Colour || text == "" {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}

// Safe spells out the characters that could command a terminal or reorder a line. Tabs and line feeds stay.
func Safe(text string) string { return escape(text, "\t\n") }

// SafeLine is [Safe] for a name, which must stay on its line.
func SafeLine(text string) string { return escape(text, "") }

func escape(text, allowed string) string {
	var out strings.Builder
	for i, r := range text {
		switch {
		case r == utf8.RuneError && !strings.HasPrefix(text[i:], string(utf8.RuneError)):
			fmt.Fprintf(&out, `\x%02x`, text[i])
		case isUnsafe(r) && !strings.ContainsRune(allowed, r):
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

// JSON writes an indented document. It also escapes those characters of [Safe] that JSON would let through.
func JSON(w io.Writer, document any) error {
	var encoded, out strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(document); err != nil {
		return err
	}
	out.Grow(encoded.Len())
	for _, r := range encoded.String() {
		if r > '~' && isUnsafe(r) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func isUnsafe(r rune) bool { return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) }

func (s Style) path(repo, path string) string {
	if s.ShowRepo {
		path = filepath.Join(repo, path)
	}
	return SafeLine(path)
}

// Result writes each fragment under its place and symbol. It leaves the warnings to the caller.
func (s Style) Result(result retrieve.Result) string {
	var out strings.Builder
	for i, f := range result.Fragments {
		if i > 0 && !s.HeadersOnly {
			out.WriteByte('\n')
		}
		out.WriteString(s.paint(magenta, fmt.Sprintf("%s:%d-%d", s.path(f.Repo, f.Path), f.StartLine, f.EndLine)))
		if f.Symbol != "" {
			out.WriteString("  " + s.paint(bold, SafeLine(f.Symbol)))
		}
		if f.Redacted {
			out.WriteString(s.paint(dim, "  (a secret is masked)"))
		}
		out.WriteString(s.paint(dim, at(f.Commit)) + "\n")
		for _, other := range f.Copies {
			out.WriteString(s.paint(dim, fmt.Sprintf("  also at %s:%d%s", s.path(other.Repo, other.Path), other.StartLine, at(other.Commit))) + "\n")
		}
		if len(f.Signals) > 0 {
			out.WriteString(s.paint(dim, explanation(f)) + "\n")
		}
		if !s.HeadersOnly {
			s.writeCode(&out, f)
			s.writeRest(&out, f)
		}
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
	return "  @" + SafeLine(commit[:min(len(commit), shown)])
}

func explanation(f retrieve.Fragment) string {
	shares := make([]string, len(f.Signals))
	for i, signal := range f.Signals {
		shares[i] = fmt.Sprintf("%s %+.2f", SafeLine(signal.Name), signal.Share)
	}
	return fmt.Sprintf("  score %.2f = %s", f.Score, strings.Join(shares, ", "))
}

func (s Style) writeCode(out *strings.Builder, f retrieve.Fragment) {
	width := max(4, len(strconv.Itoa(f.EndLine)))
	for i, line := range strings.Split(Safe(f.Content), "\n") {
		if s.LineNumbers {
			out.WriteString(s.paint(dim, fmt.Sprintf("%*d", width, f.StartLine+i)))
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
	out.WriteString(s.paint(dim, rest) + "\n")
	s.writeSymbols(out, f.Members)
}

func (s Style) writeSymbols(out *strings.Builder, symbols []retrieve.Symbol) {
	for _, symbol := range symbols {
		fmt.Fprintf(out, "  %s %s\n", s.paint(dim, fmt.Sprintf("%d-%d %s", symbol.StartLine, symbol.EndLine, symbol.Kind)), SafeLine(symbol.Qualified()))
	}
}

// Outlines writes each file's symbols under its path.
func (s Style) Outlines(outlines retrieve.Outlines) string {
	var out strings.Builder
	for _, file := range outlines.Files {
		out.WriteString(s.paint(magenta, s.path(outlines.Repo, file.Path)) + "\n")
		s.writeSymbols(&out, file.Symbols)
	}
	if outlines.Omitted > 0 {
		fmt.Fprintf(&out, "\n%d more symbols are not shown\n", outlines.Omitted)
	}
	return out.String()
}
