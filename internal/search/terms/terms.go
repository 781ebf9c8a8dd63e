// Package terms turns code and queries into the terms of the lexical index.
//
// An identifier yields the stem of each of its parts and, when it has several,
// the whole of it without case or underscores, so that getUser, get_user and
// "getting users" all match. A word with accents also yields its term without
// them. Terms are hashes, so the index stores no words.
package terms

import (
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Version changes whenever the same text would yield other terms.
const Version = 2

// Term is the hash of a normalised word, in its low [Bits] bits.
type Term uint64

// Bits is the width of a Term. Among ten million distinct terms, one query
// term in 100,000 collides with another word.
const Bits = 40

const (
	seed  = 14695981039346656037 // FNV-1a
	prime = 1099511628211
)

func step(hash uint64, c byte) uint64 { return (hash ^ uint64(c)) * prime }

func finish(hash uint64) Term {
	hash = (hash ^ hash>>32) * 0x9e3779b97f4a7c15
	hash = (hash ^ hash>>29) * 0xbf58476d1ce4e5b9
	return Term(hash >> (64 - Bits))
}

// Whole returns the unstemmed term of a name, ignoring case and punctuation.
func Whole(name string) Term {
	hash := uint64(seed)
	for i := range len(name) {
		switch c := name[i]; {
		case c >= utf8.RuneSelf:
			return wholeUnicode(norm.NFC.String(name))
		case classes[c]&alphanumeric != 0:
			hash = step(hash, lower(c))
		}
	}
	return finish(hash)
}

func wholeUnicode(name string) Term {
	hash := uint64(seed)
	for _, r := range name {
		if isWordRune(r) {
			hash = stepRune(hash, r)
		}
	}
	return finish(hash)
}
