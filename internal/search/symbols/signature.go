package symbols

import (
	"strings"
	"unicode/utf8"

	"github.com/codeindex-go/indexer/internal/format/segment"
	"github.com/codeindex-go/indexer/internal/search/terms"
)

const (
	mostHeadLines    = 12
	longestSignature = 100 // bytes
)

// Head returns the offsets of the lines that declare a symbol, within the text of its own lines.
// They are equal if no line of code has its name.
func Head(symbol segment.Symbol, text string) (start, end int) {
	name, open, lines := segment.BareName(symbol.Name), 0, 0
	inComment := false
	for line := range strings.Lines(text) {
		end += len(line)
		isComment := inComment || terms.IsComment(line)
		inComment = (inComment || strings.HasPrefix(strings.TrimSpace(line), "/*")) && !strings.Contains(line, "*/")
		if lines == 0 && (isComment || isAnnotation(line) || terms.CountWord(line, name) == 0) {
			start = end
			continue
		}
		if open, lines = open+strings.Count(line, "(")-strings.Count(line, ")"), lines+1; open <= 0 || lines == mostHeadLines {
			break
		}
	}
	if strings.HasPrefix(strings.TrimSpace(text[start:end]), "}") { // C names a type after its body
		return 0, 0
	}
	return start, end
}

// isAnnotation reports whether a line holds a decorator or an attribute, and nothing else.
func isAnnotation(line string) bool {
	line = strings.TrimSpace(line)
	isMarked := strings.HasPrefix(line, "@") || strings.HasPrefix(line, "[") || strings.HasPrefix(line, "#[")
	return isMarked && (!strings.Contains(line, " ") || strings.HasSuffix(line, ")") || strings.HasSuffix(line, "]"))
}

var tighten = strings.NewReplacer("( ", "(", ", )", ")", " )", ")")

// Signature puts a symbol's head on one short line, without the start of its body.
func Signature(head string) string {
	line, open := tighten.Replace(strings.Join(strings.Fields(head), " ")), 0
	for i := 0; i < len(line); i++ {
		switch {
		case line[i] == '(':
			open++
		case line[i] == ')':
			open--
		case open == 0 && (strings.HasPrefix(line[i:], " {") || strings.HasPrefix(line[i:], " //") || strings.HasPrefix(line[i:], " # ")):
			line = line[:i]
		}
	}
	if line = strings.TrimRight(line, " :;{="); len(line) <= longestSignature {
		return line
	}
	end := strings.LastIndex(line[:longestSignature], ", ") + len(", ")
	if end < longestSignature/2 {
		for end = longestSignature; !utf8.RuneStart(line[end]); {
			end--
		}
	}
	return line[:end] + "…"
}
