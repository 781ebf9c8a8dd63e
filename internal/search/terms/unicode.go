package terms

import (
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) }

// IsUnspaced reports whether r belongs to a script that does not mark where words end.
func IsUnspaced(r rune) bool {
	return r >= 0x0e00 && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai))
}

func stepRune(hash uint64, r rune) uint64 {
	var buf [utf8.UTFMax]byte
	for _, c := range utf8.AppendRune(buf[:0], unicode.ToLower(r)) {
		hash = step(hash, c)
	}
	return hash
}

// appendUnicode takes a run that holds bytes beyond ASCII. Unspaced scripts
// yield each character and each pair of neighbours.
func appendUnicode(dst []Term, run []byte) []Term {
	run = norm.NFC.Bytes(run)
	start, ascii := 0, true
	var previous rune
	flush := func(end int) {
		switch {
		case start == end:
		case ascii:
			dst = appendWord(dst, run[start:end])
		default:
			dst = appendForeignWord(dst, run[start:end])
		}
	}
	for i := 0; i < len(run); {
		r, size := utf8.DecodeRune(run[i:])
		unspaced := IsUnspaced(r)
		switch {
		case r < utf8.RuneSelf:
		case isWordRune(r) && !unspaced:
			ascii = false
		default:
			flush(i)
			start, ascii = i+size, true
		}
		if unspaced {
			if previous != 0 {
				dst = append(dst, finish(stepRune(stepRune(seed, previous), r)))
			}
			dst, previous = append(dst, finish(stepRune(seed, r))), r
		} else {
			previous = 0
		}
		i += size
	}
	flush(len(run))
	return dst
}

// appendForeignWord splits like an ASCII identifier, and stems its ASCII and Cyrillic parts.
func appendForeignWord(dst []Term, word []byte) []Term {
	start, parts, afterLower := 0, 0, false
	flush := func(end int) {
		part := word[start:end]
		switch {
		case len(part) == 0:
			return
		case utf8.RuneCount(part) == len(part):
			dst = appendWord(dst, part)
		default:
			dst = appendSpellings(dst, part, true)
		}
		parts++
	}
	for i, r := range string(word) {
		if r == '_' {
			flush(i)
			start = i + 1
		} else if afterLower && unicode.IsUpper(r) {
			flush(i)
			start = i
		}
		afterLower = unicode.IsLower(r)
	}
	flush(len(word))
	if parts > 1 {
		dst = appendSpellings(dst, word, false)
	}
	return dst
}
