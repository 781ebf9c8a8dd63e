package terms

import (
	"bytes"
	"strings"
	"sync/atomic"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	"github.com/blevesearch/snowballstem/russian"
)

// Stem returns the stem of a lower-case English word.
func Stem(word string) string {
	env := snowballstem.NewEnv(word)
	english.Stem(env)
	return withoutAgentSuffix(env.Current())
}

// stemRussian matters more than for most languages: its words seldom stand in their plain form, and the built-in model does not know them.
func stemRussian(word string) string {
	env := snowballstem.NewEnv(strings.ToLower(word))
	russian.Stem(env)
	return env.Current()
}

// withoutAgentSuffix goes beyond Porter: it lets Parser, Logger and Selector
// in code match parsing, logging and selecting in prose.
func withoutAgentSuffix(stem string) string {
	if len(stem) < 6 || !strings.HasSuffix(stem, "er") && !strings.HasSuffix(stem, "or") {
		return stem
	}
	stem = stem[:len(stem)-2]
	last := stem[len(stem)-1]
	if last == stem[len(stem)-2] && strings.IndexByte("bdgmnpt", last) >= 0 {
		return stem[:len(stem)-1]
	}
	return stem
}

// stems maps the hash of a word to the term of its stem, for all goroutines
// and without a lock: check is the hash xor the stem, so a half-written slot is a miss.
var stems [1 << 17]struct{ check, stem atomic.Uint64 }

func stemTerm(hash uint64, word []byte) Term {
	if len(word) < 3 {
		return finish(hash)
	}
	slot := &stems[(hash^hash>>32)%uint64(len(stems))]
	stem := slot.stem.Load()
	if slot.check.Load()^stem != hash {
		stem = uint64(Whole(Stem(string(bytes.ToLower(word)))))
		slot.stem.Store(stem)
		slot.check.Store(hash ^ stem)
	}
	return Term(stem)
}
