package terms

import (
	"iter"
	"strings"
)

// CountWord counts the places where text has word as a whole identifier, in the same case.
func CountWord(text, word string) (count int) {
	for range WordOffsets(text, word) {
		count++
	}
	return count
}

// WordOffsets yields where each of those places starts.
func WordOffsets(text, word string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for at := 0; word != ""; {
			i := strings.Index(text[at:], word)
			if i < 0 {
				return
			}
			start := at + i
			at = start + len(word)
			const inWord = alphanumeric | underscore
			if (start == 0 || classes[text[start-1]]&inWord == 0) && (at == len(text) || classes[text[at]]&inWord == 0) && !yield(start) {
				return
			}
		}
	}
}

// CountInCode is [CountWord] over the lines that are not comments.
func CountInCode(text, word string) int {
	count := 0
	for line := range strings.Lines(text) {
		if n := CountWord(line, word); n > 0 && !IsComment(line) {
			count += n
		}
	}
	return count
}

// IsComment reports whether a line starts as comments do in the common languages.
func IsComment(line string) bool {
	line = strings.TrimLeft(line, " \t")
	for _, start := range [...]string{"//", "/*", "* ", "*/", "# ", "##", "--", ";", `"""`, "%"} {
		if strings.HasPrefix(line, start) {
			return true
		}
	}
	return false
}
