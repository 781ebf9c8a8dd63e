package learned

import (
	"strings"

	"github.com/codeindex-go/indexer/internal/search/query"
	"github.com/codeindex-go/indexer/internal/search/terms"
	"github.com/codeindex-go/indexer/rerank"
)

// nearby is how many terms apart two words may stand and still be read together.
const nearby = 3

func (r *reader) readText(c *rerank.Candidate, row *values) {
	v := &r.words
	var together, inComments wordSet
	var lastSeen [mostWords]int
	at := nearby
	for line := range strings.Lines(c.Content) {
		var onLine wordSet
		for _, term := range v.terms(line) {
			at++
			i, ok := v.find(term)
			if !ok {
				continue
			}
			onLine, lastSeen[i] = onLine|1<<i, at
			for _, neighbour := range [...]int{i - 1, i + 1} {
				if neighbour >= 0 && neighbour < len(v.words) && at-lastSeen[neighbour] <= nearby {
					together |= 1<<i | 1<<neighbour
				}
			}
		}
		if onLine != 0 {
			if row[lineWords] = max(row[lineWords], v.share(onLine)); terms.IsComment(line) {
				inComments |= onLine
			}
		}
	}
	row[proximity], row[commentWords] = v.share(together), v.share(inComments)
	names := r.query.Names[:min(len(r.query.Names), mostWords)]
	for _, name := range names {
		if terms.CountWord(c.Content, name.Bare) > 0 {
			row[exactName] += 1 / float32(len(names))
		}
	}
	row[exactPhrase] = flag(r.query.Kind != query.Report && strings.Contains(c.Content, r.query.Text))
}
