package secrets

import (
	"math"
	"strings"
)

// Classes of bytes.
const (
	lower uint8 = 1 << iota
	upper
	digit
	namePunct
	base64Punct
	tokenPunct

	letter     = lower | upper
	alnum      = letter | digit
	nameChar   = alnum | namePunct
	base64Char = alnum | base64Punct
	tokenChar  = nameChar | base64Char | tokenPunct
)

var classes = func() (table [256]uint8) {
	for c := range byte(26) {
		table['a'+c], table['A'+c], table['0'+c%10] = lower, upper, digit
	}
	table['_'], table['.'], table['-'] = namePunct, namePunct, namePunct
	table['+'], table['/'], table['='] = base64Punct, base64Punct, base64Punct
	table['~'], table['%'], table['|'], table[':'], table['@'] = tokenPunct, tokenPunct, tokenPunct, tokenPunct, tokenPunct
	return table
}()

func is(c, class uint8) bool { return classes[c]&class != 0 }

func isQuote(c byte) bool { return c == '"' || c == '\'' || c == '`' }

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\n' || c == '\r' }

// byteAt is text[i], or a line break outside the text.
func byteAt(text string, i int) byte {
	if i < 0 || i >= len(text) {
		return '\n'
	}
	return text[i]
}

func skip(text string, at int, class uint8) int {
	for at < len(text) && is(text[at], class) {
		at++
	}
	return at
}

func skipBack(text string, at int, class uint8) int {
	for at > 0 && is(text[at-1], class) {
		at--
	}
	return at
}

func skipBlanks(text string, at int) int {
	for at < len(text) && (text[at] == ' ' || text[at] == '\t') {
		at++
	}
	return at
}

func skipSpace(text string, at int) int {
	for at < len(text) && isSpace(text[at]) {
		at++
	}
	return at
}

// until is the offset of the first of chars from at on, or the text's length.
func until(text string, at int, chars string) int {
	if i := strings.IndexAny(text[at:], chars); i >= 0 {
		return at + i
	}
	return len(text)
}

func lineEnd(text string, at int) int { return until(text, at, "\r\n") }

// lineBefore is the end of the line up to at, of a bounded length.
func lineBefore(text string, at int) string {
	before := text[max(at-256, 0):at]
	return before[strings.LastIndexByte(before, '\n')+1:]
}

func has(text string, class uint8) bool {
	for i := range len(text) {
		if is(text[i], class) {
			return true
		}
	}
	return false
}

func only(text string, class uint8) bool { return skip(text, 0, class) == len(text) }

func isBase64(text string) bool { return text != "" && len(text)%4 == 0 && only(text, base64Char) }

func hasAnyPrefix(text string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(text, prefix) {
			return true
		}
	}
	return false
}

func hasAnySuffix(text string, suffixes ...string) bool {
	for _, suffix := range suffixes {
		if strings.HasSuffix(text, suffix) {
			return true
		}
	}
	return false
}

func containsAny(text string, parts ...string) bool {
	for _, part := range parts {
		if strings.Contains(text, part) {
			return true
		}
	}
	return false
}

// hasPrefixFold takes a prefix in small letters. It is on the hot path, where
// strings.EqualFold took a quarter of the time.
func hasPrefixFold(text, prefix string) bool {
	if len(text) < len(prefix) {
		return false
	}
	for i := range len(prefix) {
		if c := text[i]; c != prefix[i] && (!is(c, upper) || c|fold != prefix[i]) {
			return false
		}
	}
	return true
}

// isRandom reports whether text changes between digits, small letters and
// capitals more often than words do. Random hex or base64 changes at over four
// places in ten, and camelCase at under two.
func isRandom(text string) bool {
	changes := 0
	for i := 1; i < len(text); i++ {
		a, b := classes[text[i-1]]&alnum, classes[text[i]]&alnum
		if a != b && a != 0 && b != 0 && (a != upper || b != lower) {
			changes++
		}
	}
	return changes >= 4 && changes*5 >= len(text)
}

// isScrambled is like isRandom for text with punctuation in it.
func isScrambled(text string) bool {
	changes := 0
	for i := 1; i < len(text); i++ {
		a, b := classes[text[i-1]]&alnum, classes[text[i]]&alnum
		if a != b && (a != upper || b != lower) {
			changes++
		}
	}
	return changes*3 >= len(text) && has(text, digit) && !strings.Contains(text, " ")
}

// entropy is Shannon's, in bits per byte.
func entropy(text string) float64 {
	var counts [256]int
	for i := range len(text) {
		counts[text[i]]++
	}
	bits := 0.0
	for _, count := range &counts {
		if count > 0 {
			share := float64(count) / float64(len(text))
			bits -= share * math.Log2(share)
		}
	}
	return bits
}
