package train

import (
	_ "embed"
	"strings"

	"github.com/codeindex-go/indexer/internal/search/terms"
)

//go:embed glossary.txt
var glossary string

// openings are how questions start. They say nothing of the answer, which the model must learn.
var openings = strings.Split("where is the,where do we,where does it,where are,how does it,how is the,how are,how do I,how can I,"+
	"what,what happens when,what decides,which code,which function,the code that,the part that,the place where,find where,"+
	"show me where,why does it,why is my,I want to,let me,can I,is there a way to,logic for,who,my,something that,it should", ",")

// rewording makes descriptions, which programmers wrote, sound more like newcomers.
type rewording struct {
	everyday [][][]int32 // by word of the corpus: other ways to say it, as tokens
	openings [][]int32
}

func newRewording(c *Corpus, m *Model) rewording {
	spell := func(phrases []string) [][]int32 {
		spelled := make([][]int32, len(phrases))
		for i, phrase := range phrases {
			eachWord(phrase, func(word []byte) { spelled[i] = append(spelled[i], m.spell(string(word))...) })
		}
		return spelled
	}
	byStem := map[string][][]int32{}
	for line := range strings.Lines(glossary) {
		if words, phrases, ok := strings.Cut(line, ":"); ok && !strings.HasPrefix(line, "#") {
			for word := range strings.FieldsSeq(words) {
				stem := terms.Stem(word)
				byStem[stem] = append(byStem[stem], spell(strings.Split(phrases, ","))...)
			}
		}
	}
	r := rewording{make([][][]int32, len(c.words)), spell(openings)}
	for i, w := range c.words {
		r.everyday[i] = byStem[terms.Stem(w.text)]
	}
	return r
}

// reword appends the tokens of a description, said anew each time.
func (t *trainer) reword(ids []int32, words []uint32) []int32 {
	if t.random.Float64() < t.Asking {
		ids = append(ids, t.openings[t.random.IntN(len(t.openings))]...)
	}
	for _, word := range words {
		if others := t.everyday[word]; others != nil && t.random.Float64() < t.Rewording {
			ids = append(ids, others[t.random.IntN(len(others))]...)
		} else {
			ids = append(ids, t.spellings[word]...)
		}
	}
	return ids
}
