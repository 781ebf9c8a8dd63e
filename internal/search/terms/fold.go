package terms

import (
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// plainLetters spells the letters that Unicode does not take apart.
var plainLetters = map[rune]string{
	'ß': "ss", 'æ': "ae", 'œ': "oe", 'ø': "o", 'đ': "d", 'ð': "d", 'þ': "th", 'ł': "l", 'ħ': "h", 'ı': "i", 'ς': "σ",
}

// isAccent reports whether a mark is one that writers leave off. The vowel signs of Indic scripts are not.
func isAccent(r rune) bool {
	const latin, latinEnd, hebrew, arabicEnd = 0x300, 0x36f, 0x591, 0x6ff
	return latin <= r && r <= latinEnd || hebrew <= r && r <= arabicEnd && unicode.Is(unicode.Mn, r)
}

// fold appends a word in lower case and without accents, ligatures or wide letters.
func fold(dst, word []byte) []byte {
	for _, r := range string(norm.NFKD.Bytes(word)) {
		r = unicode.ToLower(r)
		if plain, ok := plainLetters[r]; ok {
			dst = append(dst, plain...)
		} else if !isAccent(r) && isWordRune(r) {
			dst = utf8.AppendRune(dst, r)
		}
	}
	return dst
}

// appendSpellings appends a word's term without its accents, and then as it is written,
// so that "releve" finds "relevé", and "año" prefers "año" to "ano".
func appendSpellings(dst []Term, word []byte, stem bool) []Term {
	var buf [64]byte
	plain, written := fold(buf[:0], word), Whole(string(word))
	if first, _ := utf8.DecodeRune(word); stem && unicode.Is(unicode.Cyrillic, first) {
		if term := Whole(stemRussian(string(word))); term != written {
			dst = append(dst, term)
		}
	}
	switch folded := Whole(string(plain)); {
	case len(plain) == 0 || folded == written:
	case stem && utf8.RuneCount(plain) == len(plain):
		dst = appendWord(dst, plain)
	default:
		dst = append(dst, folded)
	}
	return append(dst, written)
}
