package builder

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/codeindex-go/indexer/internal/files/secrets"
)

// The tags are rare in real text, so that escaping them rarely changes any.
const (
	tagPrefix = "context_"
	dataTag   = tagPrefix + "data"
	rulesTag  = tagPrefix + "rules"
)

// wrap marks content as data. The attributes are names and values in turn; empty
// values are left out. The content lies in a code fence longer than any run of
// backticks in it, so that none of it is Markdown.
func wrap(kind, content string, attributes ...string) string {
	var out strings.Builder
	out.WriteString("<" + dataTag + ` kind="` + kind + `"`)
	for i := 0; i < len(attributes); i += 2 {
		if attributes[i+1] != "" {
			out.WriteString(" " + attributes[i] + "=" + attribute(attributes[i+1]))
		}
	}
	if content == "" {
		return out.String() + "/>"
	}
	if secrets.HasMask(content) {
		out.WriteString(` redacted="true"`)
	}
	fence := strings.Repeat("`", max(longestRun(content, '`')+1, 3))
	return out.String() + ">\n" + fence + "\n" + escapeMarkup(strings.TrimSuffix(content, "\n")) + "\n" + fence + "\n</" + dataTag + ">"
}

func longestRun(text string, c byte) (longest int) {
	for {
		start := strings.IndexByte(text, c)
		if start < 0 {
			return longest
		}
		end := start
		for end < len(text) && text[end] == c {
			end++
		}
		longest, text = max(longest, end-start), text[end:]
	}
}

// attribute quotes a value on one line, with no angle brackets.
func attribute(value string) string {
	return strings.ReplaceAll(strings.ReplaceAll(strconv.Quote(value), "<", `\x3c`), ">", `\x3e`)
}

// escapeMarkup puts a backslash in whatever imitates one of our tags or headings. All else stays exact.
func escapeMarkup(text string) string {
	var out strings.Builder
	copied := 0
	for at := 0; ; at++ {
		next := strings.IndexAny(text[at:], "<#")
		if next < 0 {
			break
		}
		insert := -1
		switch at += next; {
		case text[at] == '<' && isOurTag(text[at+1:]):
			insert = at + 1
		case text[at] == '#' && startsLine(text[:at]) && isOurHeading(text[at:]):
			insert = at
		}
		if insert >= 0 {
			out.WriteString(text[copied:insert] + `\`)
			copied = insert
		}
	}
	if out.Len() == 0 {
		return text
	}
	return out.String() + text[copied:]
}

func isOurTag(afterBracket string) bool {
	name := strings.TrimLeftFunc(afterBracket, func(r rune) bool { return r == '/' || isBlank(r) })
	return hasPrefixFold(name, dataTag) || hasPrefixFold(name, rulesTag)
}

func isBlank(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) }

func isLineBreak(r rune) bool { return strings.ContainsRune("\n\r\v\f\u0085\u2028\u2029", r) }

func isIndent(r rune) bool { return isBlank(r) && !isLineBreak(r) }

func startsLine(before string) bool {
	before = strings.TrimRightFunc(before, isIndent)
	return before == "" || len(strings.TrimRightFunc(before, isLineBreak)) < len(before)
}

func isOurHeading(line string) bool {
	title := strings.TrimLeftFunc(strings.TrimLeft(line, "#"), isIndent)
	for _, heading := range [...]string{headingPrompt, headingAgentRules, headingProjectRules, headingSkills, headingProviders} {
		if hasPrefixFold(title, heading) {
			rest := strings.TrimLeftFunc(title[len(heading):], func(r rune) bool { return r == '#' || r == ':' || isIndent(r) })
			return rest == "" || len(strings.TrimLeftFunc(rest, isLineBreak)) < len(rest)
		}
	}
	return false
}

func hasPrefixFold(text, prefix string) bool {
	return len(text) >= len(prefix) && strings.EqualFold(text[:len(prefix)], prefix)
}
