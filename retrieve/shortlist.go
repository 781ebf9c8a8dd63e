package retrieve

import (
	"context"
	"slices"

	"github.com/codeindex-go/indexer/rerank"
	"github.com/codeindex-go/indexer/rerank/learned"
)

// depths are the limits that a source is asked with, each only if the one before
// gave too few results. So the first results are the same for any limit of the query.
var depths = [...]int{defaultLimit, 100, MaxLimit}

// shortlist loads the candidates that are ranked by their text, and as many behind them as the limit needs.
func shortlist(ctx context.Context, source Source, query Query) (Retrieved, error) {
	if err := query.Validate(); err != nil {
		return Retrieved{}, err
	}
	query = query.withDefaults()
	list := loader{source: source, files: query.Files, tried: map[spot]bool{}, seen: map[any]bool{}}
	wanted := query.Limit + query.Limit/8 + 1 // the order decides which candidates fold into one, so the count is rough
	for round, depth := range depths {
		query.Limit = depth
		found, err := source.Candidates(ctx, query)
		if err != nil {
			return Retrieved{}, err
		}
		if found.Mode == "" {
			found.Mode = query.Mode
		}
		creditComponents(query.Text, found)
		short, rest := learned.Builtin().Shortlist(found.against(query), found.Candidates)
		if round == 0 {
			list.Retrieved, list.Candidates = found, nil
			err = list.load(ctx, short)
		} else {
			rest = append(short, rest...)
		}
		for err == nil && list.results < wanted && len(rest) > 0 {
			rest, err = list.loadBehind(ctx, rest, wanted-list.results)
		}
		if err != nil {
			return Retrieved{}, err
		}
		if list.results >= wanted || len(found.Candidates) < depth {
			break
		}
	}
	return list.Retrieved, nil
}

// spot is a fragment of a file, or a function by its first line.
type spot struct {
	fileKey
	number int
}

func spotOf(c *rerank.Candidate) spot { return spot{fileOf(c), c.Position} }

// loader gathers loaded candidates, and counts the results that they will make.
type loader struct {
	Retrieved
	source  Source
	files   bool
	tried   map[spot]bool
	seen    map[any]bool // files, or else texts and functions
	results int
	behind  int
}

func (l *loader) load(ctx context.Context, candidates []rerank.Candidate) error {
	for i := range candidates {
		l.tried[spotOf(&candidates[i])] = true
	}
	loaded, warnings, err := l.source.Load(ctx, candidates)
	for i := range loaded {
		c := &loaded[i]
		if l.files && l.isNew(fileOf(c)) || !l.files && l.isNew(c.Content) && (c.Function == 0 || l.isNew(functionOf(c))) {
			l.results++
		}
	}
	l.Candidates, l.Warnings = append(l.Candidates, loaded...), append(l.Warnings, warnings...)
	return err
}

func (l *loader) isNew(key any) bool {
	seen := l.seen[key]
	l.seen[key] = true
	return !seen
}

// loadBehind loads the first n of some candidates that are not loaded yet, and returns those after them.
func (l *loader) loadBehind(ctx context.Context, candidates []rerank.Candidate, n int) ([]rerank.Candidate, error) {
	const leastBatch = 8 // among many copies, one at a time would take as many requests to a cluster
	var batch []rerank.Candidate
	for ; len(candidates) > 0 && len(batch) < max(n, leastBatch); candidates = candidates[1:] {
		if c := candidates[0]; !l.tried[spotOf(&c)] {
			l.behind++
			c.Behind = l.behind
			batch = append(batch, c)
		}
	}
	return candidates, l.load(ctx, slices.Clip(batch))
}
