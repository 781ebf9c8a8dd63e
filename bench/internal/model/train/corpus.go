package train

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/codeindex-go/indexer/bench/internal/model/mine"
)

// A Corpus holds pairs as sequences of words. The zero value is empty.
type Corpus struct {
	ids   map[string]uint32
	words []wordUse
	// groups hold pairs that can be told apart only by their meaning: those of one
	// repository whose texts are of one sort. They are in the order of their files.
	groups       [][]example
	seen         map[uint64]bool
	repositories int
}

type wordUse struct {
	text                         string
	repositories, lastRepository int
}

type example struct {
	kind        mine.Kind
	query, text []uint32
	name        []uint32 // the text's symbol and file name, if the description is not made of those
	// Examples with the same place or wording are not each other's negatives.
	place, wording uint64
}

// sortOfText is 0 for the kinds whose text is a fragment of source.
var sortOfText = map[mine.Kind]int{mine.Test: 1, mine.Prose: 2, mine.Commit: 3, mine.Reason: 3, mine.Changelog: 3}

// Add adds one repository's pairs, but for those that another had too.
func (c *Corpus) Add(pairs []mine.Pair) {
	if c.ids == nil {
		c.ids, c.seen = map[string]uint32{}, map[uint64]bool{}
	}
	c.repositories++
	pairs = slices.Clone(pairs)
	slices.SortStableFunc(pairs, func(a, b mine.Pair) int { return cmp.Or(cmp.Compare(a.Path, b.Path), a.Line-b.Line) })
	var groups [4][]example
	for _, p := range pairs {
		wording := xxh3.HashString(strings.ToLower(p.Query))
		key := xxh3.HashStringSeed(p.Text, wording)
		if c.seen[key] {
			continue
		}
		c.seen[key] = true
		place := xxh3.HashStringSeed(p.Path, uint64(p.Line))
		if p.Line == 0 {
			place = xxh3.HashString(p.Text)
		}
		sort := sortOfText[p.Kind]
		var name []uint32
		if sort == 0 && p.Kind != mine.Name && p.Symbol != "" {
			name = c.intern(p.Symbol + " " + strings.TrimSuffix(path.Base(p.Path), path.Ext(p.Path)))
		}
		groups[sort] = append(groups[sort], example{p.Kind, c.intern(p.Query), c.intern(p.Text), name, place, wording})
	}
	c.groups = append(c.groups, groups[:]...)
}

// namesOf returns the examples that have a name, with that for their text.
func namesOf(batch []*example) []*example {
	var named []*example
	for _, e := range batch {
		if e.name != nil {
			short := *e
			short.text = e.name
			named = append(named, &short)
		}
	}
	return named
}

// Count returns the number of pairs of each kind.
func (c *Corpus) Count() map[mine.Kind]int {
	counts := map[mine.Kind]int{}
	for _, group := range c.groups {
		for _, e := range group {
			counts[e.kind]++
		}
	}
	return counts
}

func (c *Corpus) intern(text string) []uint32 {
	ids := make([]uint32, 0, 512)
	eachWord(text, func(word []byte) {
		id, known := c.ids[string(word)]
		if !known {
			id = uint32(len(c.words))
			c.words = append(c.words, wordUse{text: string(word)})
			c.ids[c.words[id].text] = id
		}
		if use := &c.words[id]; use.lastRepository != c.repositories {
			use.repositories, use.lastRepository = use.repositories+1, c.repositories
		}
		ids = append(ids, id)
	})
	return slices.Clone(ids)
}

// eachWord splits ASCII text as the model's tokenizer does: at case changes,
// between letters and digits, and at all else. Words are in lower case.
func eachWord(text string, use func(word []byte)) {
	isUpper := func(i int) bool { return text[i]-'A' < 26 }
	isLower := func(i int) bool { return i < len(text) && text[i]-'a' < 26 }
	word := make([]byte, 0, 64)
	for i := 0; i < len(text); {
		word = word[:0]
		for ; i < len(text) && text[i]-'0' < 10; i++ {
			word = append(word, text[i])
		}
		if len(word) == 0 {
			for ; i < len(text) && isUpper(i) && (len(word) == 0 || !isLower(i+1) || !isLower(i+2)); i++ {
				word = append(word, text[i]|0x20)
			}
			for ; isLower(i); i++ {
				word = append(word, text[i])
			}
		}
		if len(word) == 0 {
			i++
		} else {
			use(word)
		}
	}
}
