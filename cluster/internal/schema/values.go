package schema

import (
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/zeebo/xxh3"

	"github.com/codeindex-go/indexer/internal/search/terms"
)

// Mark is the first letter of a token in the field marks. It says what the term after it is.
type Mark string

// The marks. Only files have those of a path.
const (
	InSymbol     Mark = "n"
	DefinesMinor Mark = "d"
	DefinesMajor Mark = "D"
	InDirectory  Mark = "p"
	InFileName   Mark = "f"
	IsFileName   Mark = "w"
	IsPathTail   Mark = "t"
)

// Token is a term as the field terms holds it.
func Token(term terms.Term) string { return strconv.FormatUint(uint64(term), 32) }

// Of returns the token that marks a term.
func (m Mark) Of(term terms.Term) string { return string(m) + Token(term) }

// Tails returns a token for each suffix of a path: its last element, its last two, and so on. The path has no extension.
func Tails(stem string) (tokens []string) {
	stem = strings.ToLower(stem)
	for end := len(stem); end >= 0 && len(tokens) < 6; {
		end = strings.LastIndexByte(stem[:end], '/')
		tokens = append(tokens, IsPathTail.Of(terms.Term(xxh3.HashString(stem[end+1:])>>(64-terms.Bits))))
	}
	return tokens
}

// Stamp names one generation of one repository.
func Stamp(repo string, generation int64) string {
	return repo + "." + strconv.FormatInt(generation, 10)
}

// FileKey identifies a path of a repository, in whatever generation.
func FileKey(repo, path string) int64 { return int64(xxh3.HashString(repo+"/"+path) >> 1) }

// FileID is the ID of a file's document.
func FileID(repo string, born, file int64) string {
	return Stamp(repo, born) + "." + strconv.FormatInt(file, 32)
}

// FragmentID is the ID of a fragment's document.
func FragmentID(repo string, born, file, key int64) string {
	return FileID(repo, born, file) + "." + strconv.FormatInt(key, 32)
}

// rawBytes starts 256 private-use characters, which stand for bytes that JSON cannot carry.
const rawBytes = 0x10ff00

// Escape makes any bytes valid UTF-8, in a way that [Unescape] undoes.
func Escape(text string) string {
	if utf8.ValidString(text) && strings.IndexByte(text, 0xf4) < 0 {
		return text
	}
	var out strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if r >= rawBytes || r == utf8.RuneError && size == 1 {
			r, size = rawBytes+rune(text[0]), 1
		}
		out.WriteRune(r)
		text = text[size:]
	}
	return out.String()
}

// Unescape undoes [Escape].
func Unescape(text string) string {
	if strings.IndexByte(text, 0xf4) < 0 {
		return text
	}
	var out []byte
	for _, r := range text {
		if r >= rawBytes {
			out = append(out, byte(r-rawBytes))
		} else {
			out = utf8.AppendRune(out, r)
		}
	}
	return string(out)
}

// vectorScale makes a unit vector fit in signed bytes. Rounding moves a cosine by about 0.002.
const vectorScale = 127

// AppendVector appends a unit vector as signed bytes.
func AppendVector(dst []byte, vector []float32) []byte {
	for _, x := range vector {
		dst = append(dst, byte(int8(max(-vectorScale, min(vectorScale, math.Floor(float64(x)*vectorScale+0.5))))))
	}
	return dst
}

// Cosine compares a unit vector with one that [AppendVector] wrote.
func Cosine(vector []float32, stored []byte) float32 {
	var a, b, c, d float32
	for stored = stored[:len(vector)]; len(vector) >= 4 && len(stored) >= 4; vector, stored = vector[4:], stored[4:] {
		a, b = a+vector[0]*byteValues[stored[0]], b+vector[1]*byteValues[stored[1]]
		c, d = c+vector[2]*byteValues[stored[2]], d+vector[3]*byteValues[stored[3]]
	}
	for i, x := range vector {
		a += x * byteValues[stored[i]]
	}
	return a + b + c + d
}

var byteValues = func() (table [256]float32) {
	for i := range table {
		table[i] = float32(int8(i)) / vectorScale
	}
	return table
}()

// AppendNumbers appends what [AppendVector] wrote as a JSON array.
func AppendNumbers(dst, stored []byte) []byte {
	separator := byte('[')
	for _, x := range stored {
		dst, separator = strconv.AppendInt(append(dst, separator), int64(int8(x)), 10), ','
	}
	return append(dst, ']')
}
