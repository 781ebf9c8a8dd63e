package endpoint

import (
	"unicode/utf8"

	"github.com/codeindex-go/indexer/internal/search/tokens"
)

// Start returns at most the first n bytes of text, in whole characters.
func Start(text string, n int) string {
	if n >= len(text) {
		return text
	}
	for back := 1; back < utf8.UTFMax && n > 0 && !utf8.RuneStart(text[n]); back++ {
		n--
	}
	return text[:n]
}

// Fit returns a start of text that is estimated at no more than limit tokens.
func Fit(text string, limit int) string {
	for count := tokens.Count(text); count > limit; count = tokens.Count(text) {
		text = Start(text, len(text)*limit/count)
	}
	return text
}
