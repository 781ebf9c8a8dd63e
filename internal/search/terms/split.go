package terms

import "unicode/utf8"

const (
	lowerCase = 1 << iota
	upperCase
	digit
	underscore
	nonASCII

	letter       = lowerCase | upperCase
	alphanumeric = letter | digit
)

var classes = func() (table [256]uint8) {
	for c := range table {
		switch {
		case 'a' <= c && c <= 'z':
			table[c] = lowerCase
		case 'A' <= c && c <= 'Z':
			table[c] = upperCase
		case '0' <= c && c <= '9':
			table[c] = digit
		case c == '_':
			table[c] = underscore
		case c >= utf8.RuneSelf:
			table[c] = nonASCII
		}
	}
	return table
}()

// lower lower-cases an ASCII letter, and leaves digits alone.
func lower(c byte) byte { return c | 0x20 }

// longestWord bounds a word; longer runs are encoded data, not names.
const longestWord = 200

// Append appends the terms of text in reading order, repeats included.
func Append(dst []Term, text []byte) []Term {
	for i := 0; i < len(text); {
		seen := classes[text[i]]
		if seen == 0 {
			i++
			continue
		}
		start := i
		for i++; i < len(text) && classes[text[i]] != 0; i++ {
			seen |= classes[text[i]]
		}
		if seen&nonASCII != 0 {
			dst = appendUnicode(dst, text[start:i])
		} else {
			dst = appendWord(dst, text[start:i])
		}
	}
	return dst
}

// appendWord takes one run of ASCII letters, digits and underscores.
func appendWord(dst []Term, word []byte) []Term {
	if len(word) > longestWord {
		return dst
	}
	if classes[word[0]] == digit { // a literal: its parts mean nothing
		return append(dst, Whole(string(word)))
	}
	whole, parts, before := uint64(seed), 0, len(dst)
	for at := 0; ; parts++ {
		start, letters, end := nextPart(word, at)
		if start == end {
			break
		}
		hash := uint64(seed)
		for _, c := range word[start:letters] {
			hash, whole = step(hash, lower(c)), step(whole, lower(c))
		}
		if letters-start > 1 {
			dst = append(dst, stemTerm(hash, word[start:letters]))
		}
		if letters < end { // utf8 is found as utf and as utf8
			for _, c := range word[letters:end] {
				hash, whole = step(hash, c), step(whole, c)
			}
			if end-start > 1 {
				dst = append(dst, finish(hash))
			}
		}
		at = end
	}
	if parts > 1 || parts == 1 && len(dst) == before {
		dst = append(dst, finish(whole))
	}
	return dst
}

// nextPart finds the first part of word at or after at: letters from start,
// then digits from letters to end.
func nextPart(word []byte, at int) (start, letters, end int) {
	for at < len(word) && word[at] == '_' {
		at++
	}
	start = at
	for at < len(word) && classes[word[at]] == upperCase {
		at++
	}
	if at-start > 1 && at < len(word) && classes[word[at]] == lowerCase {
		// HTTPServer ends its first part before the S, but URLs and IPv6 are one.
		if at+1 < len(word) && classes[word[at+1]] == lowerCase {
			return start, at - 1, at - 1
		}
	}
	for at < len(word) && classes[word[at]] == lowerCase {
		at++
	}
	letters = at
	for at < len(word) && classes[word[at]] == digit {
		at++
	}
	return start, letters, at
}

// Parts splits an ASCII identifier at underscores and changes of case.
func Parts(identifier string) []string {
	var parts []string
	word := []byte(identifier)
	for at := 0; at < len(word); {
		start, _, end := nextPart(word, at)
		if start < end {
			parts = append(parts, identifier[start:end])
		}
		at = max(end, at+1)
	}
	return parts
}
