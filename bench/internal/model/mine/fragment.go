package mine

import (
	"strings"

	"github.com/codeindex-go/indexer/internal/search/terms"
)

// maxPerFragment bounds the comments, messages or sentences taken from one fragment.
const maxPerFragment = 2

// appendPair adds a pair, unless its description or its text says too little.
func appendPair(pairs []Pair, kind Kind, query, body string, f Fragment) []Pair {
	if query == "" || len(body) < 400 && len(strings.Fields(body)) < 8 {
		return pairs
	}
	return append(pairs, Pair{kind, query, body, f.Path, f.Symbol, f.StartLine})
}

func appendSourcePairs(pairs []Pair, f Fragment, kind string) []Pair {
	if kind == "import" || kind == "comment" {
		return pairs
	}
	name, inner := ownName(f.Symbol), 0
	for i, c := range comments(f.Text) {
		rest := f.Text[:c.start] + f.Text[c.end:]
		if i == 0 && name != "" && (c.isDocstring || strings.Count(f.Text[:c.start], "\n") == 0) {
			// Go's comments start with the name, which a question would not know.
			pairs = appendPair(pairs, Doc, description(strings.TrimPrefix(c.text, name+" "), 3), rest, f)
		} else if query := description(c.text, 4); query != "" && inner < maxPerFragment {
			pairs = appendPair(pairs, Comment, query, rest, f)
			inner++
		}
	}
	if words := terms.Parts(name); (kind == "function" || kind == "method") && len(words) >= 2 && strings.Contains(f.Text, name) {
		pairs = appendPair(pairs, Name, strings.ToLower(strings.Join(words, " ")), strings.ReplaceAll(f.Text, name, ""), f)
	}
	for _, message := range messages(f.Text) {
		pairs = appendPair(pairs, Message, description(message, 4), strings.ReplaceAll(f.Text, message, ""), f)
	}
	return pairs
}

func appendTestPair(pairs []Pair, f Fragment, kind string) []Pair {
	name := ownName(f.Symbol)
	if kind != "test" && kind != "function" && kind != "method" || name == "" || !strings.Contains(f.Text, name) {
		return pairs
	}
	query := name
	if !strings.Contains(name, " ") {
		query = strings.ToLower(strings.Join(terms.Parts(name), " "))
	}
	query = strings.TrimPrefix(strings.TrimPrefix(query, "test "), "should ")
	return appendPair(pairs, Test, description(query, 3), strings.ReplaceAll(f.Text, name, ""), f)
}

func appendProsePairs(pairs []Pair, f Fragment) []Pair {
	limit := len(pairs) + maxPerFragment
	for paragraph := range strings.SplitSeq(f.Text, "\n\n") {
		if len(pairs) == limit || paragraph == "" || paragraph[0] < 'A' || paragraph[0] > 'Z' {
			continue
		}
		sentence, _, _ := strings.Cut(paragraph, ". ")
		if rest := strings.Replace(f.Text, sentence, "", 1); len(rest) > 150 {
			pairs = appendPair(pairs, Prose, description(sentence, 5), rest, f)
		}
	}
	return pairs
}

// ownName drops a symbol's parents.
func ownName(symbol string) string { return symbol[strings.LastIndexByte(symbol, '.')+1:] }

// A comment is a run of whole lines. Its text has no comment marks.
type comment struct {
	start, end  int
	text        string
	isDocstring bool
}

func comments(code string) []comment {
	var found []comment
	var at int
	var inDocstring, inRun bool
	var previous string
	for line := range strings.Lines(code) {
		trimmed := strings.TrimSpace(line)
		quotes := strings.Count(trimmed, `"""`)
		opens := !inDocstring && (strings.HasPrefix(trimmed, `"""`) && strings.HasSuffix(previous, ":") ||
			strings.HasPrefix(trimmed, `@doc """`) || strings.HasPrefix(trimmed, `@moduledoc """`))
		isComment := opens || inDocstring || trimmed == "*" || trimmed == "#" || quotes == 0 && terms.IsComment(trimmed)
		if isComment && !inRun {
			found = append(found, comment{start: at, isDocstring: opens})
		}
		at += len(line)
		if isComment {
			c := &found[len(found)-1]
			if opens {
				_, trimmed, _ = strings.Cut(trimmed, `"""`)
			}
			c.end, c.text = at, c.text+strings.Trim(trimmed, "/*#-!;%\" \t")+"\n"
		}
		inDocstring = opens && quotes == 1 || inDocstring && quotes == 0
		inRun, previous = isComment, trimmed
	}
	return found
}

// messages returns the first string literals that read as sentences.
func messages(code string) []string {
	var found []string
	for line := range strings.Lines(code) {
		at := strings.IndexAny(line, `"'`)
		if at < 0 || terms.IsComment(line) {
			continue
		}
		literal, _, closed := strings.Cut(line[at+1:], line[at:at+1])
		if closed && strings.Count(literal, " ") >= 3 && description(literal, 4) != "" {
			if found = append(found, literal); len(found) == maxPerFragment {
				break
			}
		}
	}
	return found
}
