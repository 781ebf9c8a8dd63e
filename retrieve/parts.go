package retrieve

import (
	"slices"
	"strings"

	"github.com/codeindex-go/indexer/rerank"
)

// joinWithin is the rank up to which a further part of a function is worth its tokens.
const joinWithin = 10

func functionOf(c *rerank.Candidate) spot { return spot{fileOf(c), c.Function} }

// joinParts leaves one candidate of each long function: its best part, grown by
// the neighbouring parts that rank among the first results too.
func joinParts(ranked []rerank.Candidate) []rerank.Candidate {
	if !slices.ContainsFunc(ranked, func(c rerank.Candidate) bool { return c.Function > 0 }) {
		return ranked
	}
	joined := make([]rerank.Candidate, 0, len(ranked))
	best, others := map[spot]int{}, map[spot][]*rerank.Candidate{}
	for i := range ranked {
		c := &ranked[i]
		if _, seen := best[functionOf(c)]; c.Function == 0 || !seen {
			best[functionOf(c)], joined = len(joined), append(joined, *c)
		} else if len(joined) <= joinWithin && c.Behind == 0 {
			others[functionOf(c)] = append(others[functionOf(c)], c)
		}
	}
	for function, parts := range others {
		grow(&joined[best[function]], parts)
	}
	return joined
}

// grow adds to c the parts that reach it without a gap.
func grow(c *rerank.Candidate, parts []*rerank.Candidate) {
	at := func(position int) *rerank.Candidate {
		if i := slices.IndexFunc(parts, func(p *rerank.Candidate) bool { return p.Position == position }); i >= 0 {
			return parts[i]
		}
		return nil
	}
	for next := at(c.Position + 1); next != nil && next.Adjoins; next = at(next.Position + 1) {
		c.Content, c.EndLine = c.Content+strings.Repeat("\n", next.StartLine-c.EndLine)+next.Content, next.EndLine
	}
	for before := at(c.Position - 1); before != nil && c.Adjoins; before = at(c.Position - 1) {
		c.Content = before.Content + strings.Repeat("\n", c.StartLine-before.EndLine) + c.Content
		c.StartLine, c.Position, c.Adjoins, c.Ref = before.StartLine, before.Position, before.Adjoins, before.Ref
	}
}
