package learned

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/codeindex-go/indexer/internal/search/filekind"
	"github.com/codeindex-go/indexer/internal/search/query"
	"github.com/codeindex-go/indexer/rerank"
)

// By kind of query: the size of the shortlist, and what a fragment loses for each better one of its file.
var (
	shortlistSize = [...]int{query.Prose: 30, query.Identifier: 25, query.Report: 40}
	sameFile      = [...]float64{query.Prose: 2, query.Identifier: 3, query.Report: 0.25}
)

// perFile is how many candidates of one file are read when only files are asked for.
const perFile = 2

// Shortlist returns the candidates that are worth reading, and the rest, each best first.
// It does not depend on how many results are wanted.
func (m *Model) Shortlist(q rerank.Query, candidates []rerank.Candidate) (short, rest []rerank.Candidate) {
	q.Explain = false
	order := m.order(q, candidates, Unread)
	size := shortlistSize[query.Parse(q.Text).Kind]
	short, rest = make([]rerank.Candidate, 0, size), make([]rerank.Candidate, 0, max(0, len(order)-size))
	taken, only := map[fileKey]int{}, OnlyHolder(q.Text, candidates)
	for _, i := range order {
		c := &candidates[i]
		if file := (fileKey{c.Repo, c.Path}); int(i) == only || len(short) < size && (!q.Files || taken[file] < perFile) {
			short = append(short, *c)
			taken[file]++
		} else {
			rest = append(rest, *c)
		}
	}
	return short, rest
}

// OnlyHolder returns the place of the one candidate that has the rarest word of a short query, if it is source code, or else -1.
func OnlyHolder(text string, candidates []rerank.Candidate) int {
	const mostWords = 4
	holder, holders := 0, 0
	for i := 0; i < len(candidates) && candidates[i].Behind == 0; i++ {
		if rarity, highest := candidates[i].Evidence.Rarest, candidates[holder].Evidence.Rarest; rarity > highest {
			holder, holders = i, 1
		} else if rarity == highest {
			holders++
		}
	}
	if holders != 1 || len(strings.Fields(text)) > mostWords || filekind.Of(candidates[holder].Path) != 0 {
		return -1
	}
	return holder
}

// behindStep is what each place behind the shortlist costs.
const behindStep = 0.01

// Rerank implements [rerank.Reranker].
func (m *Model) Rerank(ctx context.Context, q rerank.Query, candidates []rerank.Candidate) ([]rerank.Candidate, error) {
	short := len(candidates)
	if slices.ContainsFunc(candidates, func(c rerank.Candidate) bool { return c.Behind > 0 }) {
		slices.SortStableFunc(candidates, func(a, b rerank.Candidate) int { return a.Behind - b.Behind })
		short = slices.IndexFunc(candidates, func(c rerank.Candidate) bool { return c.Behind > 0 })
	}
	ranked, last := make([]rerank.Candidate, 0, len(candidates)), 0.0
	for _, i := range m.order(q, candidates[:short], Read) {
		ranked, last = append(ranked, candidates[i]), candidates[i].Score
	}
	for _, c := range candidates[short:] {
		if c.Score, c.Signals = last-behindStep*float64(c.Behind), nil; q.Explain {
			c.Signals = []rerank.Signal{{Name: "behind the shortlist", Share: c.Score}}
		}
		ranked = append(ranked, c)
	}
	return ranked, ctx.Err()
}

type fileKey struct{ repo, path string }

// order scores the candidates, and returns their numbers, best first.
func (m *Model) order(q rerank.Query, candidates []rerank.Candidate, stage Stage) []int32 {
	r, column := newReader(q, candidates, stage), columnOf(q, stage)
	weights := cmp.Or(m.weights[column.String()], new(values))
	order := make([]int32, len(candidates))
	var row values
	for i := range candidates {
		c := &candidates[i]
		r.read(i, &row)
		score := dot(weights[:], row[:])
		if c.Score, c.Signals, order[i] = float64(score), nil, int32(i); q.Explain {
			c.Signals = explain(weights, &row)
		}
	}
	byScore := func(i, j int32) int {
		a, b := &candidates[i], &candidates[j]
		if a.Score != b.Score {
			return cmp.Compare(b.Score, a.Score)
		}
		return cmp.Or(cmp.Compare(a.Path, b.Path), a.Position-b.Position, cmp.Compare(a.Repo, b.Repo))
	}
	slices.SortFunc(order, byScore)
	if stage == Unread || q.Files {
		return order
	}
	for _, i := range order {
		c := &candidates[i]
		if loss := sameFile[column.Kind] * math.Sqrt(float64(r.files[i].place(c))); loss > 0 {
			if c.Score -= loss; q.Explain {
				c.Signals = append(c.Signals, rerank.Signal{Name: "variety", Share: -loss})
			}
		}
	}
	slices.SortFunc(order, byScore)
	return order
}

// explain lists the shares, largest first, with the slight ones summed.
func explain(weights, row *values) []rerank.Signal {
	const slight = 0.1
	var shares []rerank.Signal
	rest := 0.0
	for s, value := range row {
		if share := float64(weights[s] * value); math.Abs(share) >= slight {
			shares = append(shares, rerank.Signal{Name: signals[s].name, Share: share})
		} else {
			rest += share
		}
	}
	slices.SortStableFunc(shares, func(a, b rerank.Signal) int { return cmp.Compare(b.Share, a.Share) })
	return append(shares, rerank.Signal{Name: "others", Share: rest})
}
