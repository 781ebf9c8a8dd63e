package tokens

import "strings"

type class uint8

// The classes of bytes. Each is packed in four bits, so there can be no more.
const (
	newline class = iota
	space
	vowel
	consonant
	rare // a consonant that English words seldom have, and random text often
	upper
	digit
	ruler  // punctuation that draws lines
	joiner // punctuation within names
	mark
	control
	continuation // of a character in UTF-8; the rest begin one
	twoByte
	cyrillic
	cjk
	otherWide
)

func classOf(b byte) class {
	among := func(set string) bool { return strings.IndexByte(set, b) >= 0 }
	switch {
	case b >= 0xe3 && b <= 0xed || b == 0xef:
		return cjk
	case b >= 0xe0:
		return otherWide
	case b == 0xd0 || b == 0xd1:
		return cyrillic
	case b >= 0xc0:
		return twoByte
	case b >= 0x80:
		return continuation
	case among("\n\r"):
		return newline
	case among(" \t"):
		return space
	case among("aeiouy"):
		return vowel
	case among("jkqvwxz"):
		return rare
	case 'a' <= b && b <= 'z':
		return consonant
	case 'A' <= b && b <= 'Z':
		return upper
	case '0' <= b && b <= '9':
		return digit
	case among("-=*#~"):
		return ruler
	case among("._"):
		return joiner
	case b < ' ' || b == 0x7f:
		return control
	}
	return mark
}

func (c class) isLetter() bool    { return vowel <= c && c <= upper }
func (c class) isConsonant() bool { return c == consonant || c == rare }
func (c class) isMark() bool      { return ruler <= c && c <= mark }

// price returns the cost of a byte of class c that follows bytes of the classes a and b.
func price(a, b, c class) uint8 {
	switch {
	case c.isLetter() && b.isLetter():
		return withinWord(a, b, c)
	case c.isLetter():
		return startOfWord(a, b, c)
	case c == digit:
		return ofDigit(a, b)
	case c.isMark():
		return ofMark(a, b, c)
	case c == space || c == newline:
		return ofBlank(a, b, c)
	}
	return [...]uint8{control: 32, continuation: 0, twoByte: 43, cyrillic: 20, cjk: 43, otherWide: 96}[c]
}

func startOfWord(a, b, c class) uint8 {
	switch {
	case b == joiner && a.isLetter():
		return 13
	case b == digit:
		return 29
	case c == upper:
		return 27
	}
	return 23
}

func withinWord(a, b, c class) uint8 {
	switch {
	case c == upper && b != upper: // a new word in camelCase
		return 16
	case c == upper && a != upper:
		return 12
	case c == upper:
		return 8
	case a == upper && b == upper: // as in base64
		return 110
	case c == rare && b == vowel:
		return 11
	case c == rare, b == rare && c == consonant:
		return 24
	case a.isConsonant() && b.isConsonant() && c.isConsonant():
		return 9
	}
	return 2
}

// ofDigit follows tokenizers that take digits three at a time, and never with a space.
func ofDigit(a, b class) uint8 {
	switch {
	case b == space:
		return 69
	case b != digit:
		return 35
	case a == digit:
		return 12
	}
	return 0
}

func ofMark(a, b, c class) uint8 {
	switch {
	case a == c && b == c && c != mark:
		return 4
	case a.isMark() && b.isMark():
		return 13
	case b.isMark():
		return 7
	case c == joiner && b.isLetter():
		return 17
	}
	return 28
}

func ofBlank(a, b, c class) uint8 {
	switch {
	case c == newline && b == newline:
		return 4
	case c == newline && !b.isMark():
		return 44
	case c == newline, b != space:
		return 7
	case a != space: // an indent
		return 14
	}
	return 1
}
