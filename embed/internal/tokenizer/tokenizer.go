// Package tokenizer gives the token ids that Hugging Face's tokenizers library
// would, for the WordPiece and Unigram tokenizers that static models use. As in
// Model2Vec, no special tokens are put in.
//
// No library is used, because those for Go either need a Rust static library at
// build time, or call log.Fatal, which would end the user's program.
package tokenizer

import (
	"encoding/json"
	"errors"

	"github.com/codeindex-go/indexer/embed/internal/sections"
)

// A Tokenizer is immutable. Its work is done by a [Scanner].
type Tokenizer struct {
	settings
	normalizer normalizer
	vocab      trie
	scores     []float64
	// raw tokens are found before normalization, and normalized ones after it.
	raw, normalized addedTokens
	// byWord is set if normalization can wait until a word misses the cache.
	byWord bool

	continuation int32      // the node of WordPiece's prefix
	single       [256]int32 // the token of each ASCII character alone
}

// Open reads the result of [Compile], and keeps a reference to it.
func Open(compiled []byte) (*Tokenizer, error) {
	parts, err := sections.Split(compiled, 6)
	if err != nil {
		return nil, err
	}
	t := &Tokenizer{vocab: sections.View[node](parts[1]), scores: sections.View[float64](parts[2])}
	if err := json.Unmarshal(parts[0], &t.settings); err != nil {
		return nil, err
	}
	if err := t.normalizer.add(t.Normalizer); err != nil {
		return nil, err
	}
	added, raw, normalized := sections.View[addedToken](parts[3]), sections.View[node](parts[4]), sections.View[node](parts[5])
	if len(t.vocab) == 0 || len(raw) == 0 || len(normalized) == 0 {
		return nil, errors.New("damaged tokenizer")
	}
	t.raw, t.normalized = newAddedTokens(raw, added), newAddedTokens(normalized, added)
	t.byWord = !t.Unigram && !t.normalizer.wholeText && t.normalized.starts == ""
	t.continuation = t.vocab.descend(t.Prefix)
	for c := range t.single {
		t.single[c] = t.Unknown
		if id, n := t.vocab.longest(0, []byte{byte(c)}); n > 0 {
			t.single[c] = id
		}
	}
	return t, nil
}

// A Scanner tokenizes on one goroutine. It remembers the tokens of recent words.
type Scanner struct {
	t       *Tokenizer
	ids     []int32
	cache   *wordCache
	buffers [2][]byte
	marked  []byte
	lattice []latticeNode
}

// NewScanner returns a Scanner with an empty cache.
func (t *Tokenizer) NewScanner() *Scanner { return &Scanner{t: t, cache: new(wordCache)} }

// keptText is the length of the longest text whose buffers are kept for the next.
const keptText = 64 << 10

// Tokenize returns the ids of text, valid until the next call. If limit is
// positive, it cuts the text and the ids as Model2Vec's max_length does.
func (s *Scanner) Tokenize(text []byte, limit int) []int32 {
	if limit > 0 {
		text = firstRunes(text, limit*s.t.MedianLength)
	}
	s.ids = s.ids[:0]
	for rest := text; len(rest) > 0; {
		var before []byte
		var id int32
		before, id, rest = s.t.raw.cut(rest)
		s.scanRaw(before)
		s.emit(id)
	}
	ids := s.ids
	if len(text) > keptText {
		*s = Scanner{t: s.t, cache: s.cache}
	}
	if limit > 0 && len(ids) > limit {
		ids = ids[:limit]
	}
	return ids
}

// scanRaw tokenizes text that holds no raw added token.
func (s *Scanner) scanRaw(text []byte) {
	if s.t.byWord {
		s.scanWordPiece(text)
		return
	}
	for rest := s.t.normalizer.apply(&s.buffers, text); len(rest) > 0; {
		var before []byte
		var id int32
		before, id, rest = s.t.normalized.cut(rest)
		if s.t.Unigram {
			s.scanUnigram(before)
		} else {
			s.scanWordPiece(before)
		}
		s.emit(id)
	}
}

func (s *Scanner) emit(id int32) {
	if id != none {
		s.ids = append(s.ids, id)
	}
}

func firstRunes(text []byte, n int) []byte {
	if len(text) <= n {
		return text
	}
	for i, c := range text {
		if c&0xc0 != 0x80 {
			if n--; n < 0 {
				return text[:i]
			}
		}
	}
	return text
}
