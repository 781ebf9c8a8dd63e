package mine

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// A description has whole sentences until it has enoughWords, and is cut at maxWords.
const enoughWords, maxWords = 8, 32

var (
	markup = regexp.MustCompile(`</?[a-zA-Z][^>]*>|https?://\S+|\(?#\d+\)?|%[-+#.\d]*[a-z]+|[@\\](brief|link|code)\b`)
	// notices are parts of texts that do not describe the code beside them.
	notices = strings.Fields("copyright licensed spdx- eslint noqa pylint nolint rubocop inheritdoc @ts- phpcs swiftlint clang-format signed-off-by co-authored-by")
)

// description returns the opening of a text on one line, or "" if that is not
// English prose of at least minWords.
func description(text string, minWords int) string {
	if strings.ContainsAny(text, `<#%@\:`) {
		text = markup.ReplaceAllString(text[:min(len(text), 600)], "")
	}
	words := openingWords(text)
	plain := 0
	for _, word := range words {
		if isPlainWord(word) {
			plain++
		}
	}
	joined := strings.Join(words, " ")
	lower := strings.ToLower(joined)
	if plain < minWords || plain*10 < len(words)*7 || strings.HasSuffix(joined, ";") || strings.HasSuffix(joined, "{") ||
		!utf8.ValidString(joined) || slices.ContainsFunc(notices, func(n string) bool { return strings.Contains(lower, n) }) {
		return ""
	}
	return joined
}

// openingWords stops at the end of the first paragraph, and at tags such as @param.
func openingWords(text string) []string {
	var words []string
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if line == "" && len(words) > 0 || line != "" && strings.IndexByte(`@:\`, line[0]) >= 0 {
			break
		}
		for word := range strings.FieldsSeq(line) {
			words = append(words, word)
			if len(words) == maxWords || len(words) >= enoughWords && strings.HasSuffix(word, ".") {
				return words
			}
		}
	}
	return words
}

func isPlainWord(word string) bool {
	word = strings.Trim(word, ".,:!?()'\"`")
	return word != "" && !strings.ContainsFunc(word, func(r rune) bool {
		return (r|0x20 < 'a' || r|0x20 > 'z') && r != '-' && r != '\''
	})
}
