package train

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
)

const (
	unknownToken = "[UNK]"
	piecePrefix  = "##"
	maxWordChars = 100
	// minRepositories keeps out what is particular to a few projects, such as names and secrets.
	minRepositories = 5
)

// A vocabulary is WordPiece's tokens, and then phrases of two tokens.
type vocabulary struct {
	tokens  []string
	ids     map[string]int32
	phrases [][2]int32
	phrase  map[[2]int32]int32
}

func (v *vocabulary) size() int { return len(v.tokens) + len(v.phrases) }

func (v *vocabulary) add(token string) {
	if v.ids == nil {
		v.ids = map[string]int32{}
	}
	v.ids[token], v.tokens = int32(len(v.tokens)), append(v.tokens, token)
}

// spell returns a word's tokens, longest first, or none if it cannot be spelled.
func (v *vocabulary) spell(word string) []int32 {
	if len(word) > maxWordChars {
		return nil
	}
	var ids []int32
	for prefix := ""; word != ""; prefix = piecePrefix {
		n := min(len(word), 24)
		for ; n > 0; n-- {
			if id, ok := v.ids[prefix+word[:n]]; ok {
				ids = append(ids, id)
				break
			}
		}
		if n == 0 {
			return nil
		}
		word = word[n:]
	}
	return ids
}

// addWords adds up to limit words, those that most repositories use.
func (v *vocabulary) addWords(c *Corpus, limit int) {
	var words []wordUse
	for _, w := range c.words {
		if _, known := v.ids[w.text]; !known && w.repositories >= minRepositories && len(w.text) <= 24 && w.text[0] >= 'a' {
			words = append(words, w)
		}
	}
	slices.SortFunc(words, func(a, b wordUse) int { return cmp.Or(b.repositories-a.repositories, strings.Compare(a.text, b.text)) })
	for _, w := range words[:min(limit, len(words))] {
		v.add(w.text)
	}
}

// addPhrases adds up to limit pairs of words that descriptions join more often than chance would.
// Those of the everyday sayings come first.
func (v *vocabulary) addPhrases(c *Corpus, spellings [][]int32, everyday [][][]int32, limit int) {
	type use struct{ count, repositories, last int32 }
	uses, counts, total := map[[2]int32]use{}, make([]float64, len(v.tokens)), 0.0
	for g, group := range c.groups {
		repository := int32(g/4 + 1)
		for _, e := range group {
			for i := 1; i < len(e.query) && limit > 0; i++ {
				if a, b := spellings[e.query[i-1]], spellings[e.query[i]]; len(a) == 1 && len(b) == 1 {
					u := uses[[2]int32{a[0], b[0]}]
					if u.count++; u.last != repository {
						u.repositories, u.last = u.repositories+1, repository
					}
					uses[[2]int32{a[0], b[0]}] = u
					counts[b[0]]++
					total++
				}
			}
		}
	}
	scores := map[[2]int32]float64{}
	for p, u := range uses {
		lift := math.Log(float64(u.count) * total / ((counts[p[0]] + 1) * counts[p[1]]))
		if u.repositories >= minRepositories && lift > 2 {
			scores[p] = float64(u.repositories) * (lift - 2)
		}
	}
	for _, sayings := range everyday {
		for _, ids := range sayings {
			if len(ids) == 2 {
				scores[[2]int32(ids)] = math.Inf(1)
			}
		}
	}
	best := slices.SortedFunc(maps.Keys(scores), func(a, b [2]int32) int {
		return cmp.Or(cmp.Compare(scores[b], scores[a]), slices.Compare(a[:], b[:]))
	})
	v.phrases, v.phrase = best[:min(limit, len(best))], map[[2]int32]int32{}
	for i, p := range v.phrases {
		v.phrase[p] = int32(len(v.tokens) + i)
	}
}
