package quality

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/codeindex-go/indexer/internal/search/tokens"
	"github.com/codeindex-go/indexer/retrieve"
)

const cutoff = 10

// answers is what one system returned for each query.
type answers map[*labelled]retrieve.Result

// hitRanks returns the ranks, from 1, at which a target is first hit.
func (l *labelled) hitRanks(fragments []retrieve.Fragment) []int {
	var ranks []int
	for _, t := range l.targets {
		i := slices.IndexFunc(fragments, func(f retrieve.Fragment) bool { return t.hitBy(f.Path, f.StartLine, f.EndLine) })
		if i >= 0 && i < cutoff {
			ranks = append(ranks, i+1)
		}
	}
	slices.Sort(ranks)
	return slices.Compact(ranks)
}

// metric gives each query a value.
type metric func(*labelled) float64

func (a answers) ndcg(l *labelled) float64 {
	var gain, ideal float64
	for _, rank := range l.hitRanks(a[l].Fragments) {
		gain += 1 / math.Log2(float64(rank+1))
	}
	for rank := range min(len(l.targets), cutoff) {
		ideal += 1 / math.Log2(float64(rank+2))
	}
	return gain / ideal
}

func (a answers) within(k int) metric {
	return func(l *labelled) float64 {
		if ranks := l.hitRanks(a[l].Fragments); len(ranks) > 0 && ranks[0] <= k {
			return 1
		}
		return 0
	}
}

// everyFunction says whether each changed function is overlapped by one of the top 10.
func (a answers) everyFunction(l *labelled) float64 {
	for _, function := range l.functions {
		if len((&labelled{targets: []target{function}}).hitRanks(a[l].Fragments)) == 0 {
			return 0
		}
	}
	return 1
}

// rightFile says whether one of the top 10 lies in a target's file.
func (a answers) rightFile(l *labelled) float64 {
	for _, t := range l.targets {
		if len((&labelled{targets: []target{{Path: t.Path}}}).hitRanks(a[l].Fragments)) > 0 {
			return 1
		}
	}
	return 0
}

// guessed says how many of some queries' hits in the top 10, or of their misses, came with the warning that they are guesses.
func (a answers) guessed(cases []*labelled, hits bool) string {
	warned, all := 0, 0
	for _, l := range cases {
		if hits == (a.within(cutoff)(l) == 1) {
			if all++; strings.Contains(fmt.Sprint(a[l].Warnings), "guesses") {
				warned++
			}
		}
	}
	return fmt.Sprintf("%d of %d", warned, all)
}

// tokensRead counts what an agent reads before the first hit: everything, if there is none.
func (a answers) tokensRead(l *labelled) float64 {
	read := a[l].Fragments
	if ranks := l.hitRanks(read); len(ranks) > 0 {
		read = read[:ranks[0]-1]
	}
	count := 0
	for _, f := range read {
		count += tokens.Count(f.Content)
	}
	return float64(count)
}

func casesOf(corpora []*corpus) (cases []*labelled) {
	for _, c := range corpora {
		cases = append(cases, c.cases...)
	}
	return cases
}

// inSuite returns a suite's queries that ask for files, or those that do not.
func inSuite(cases []*labelled, suite string, files bool) []*labelled {
	return slices.DeleteFunc(slices.Clone(cases), func(l *labelled) bool { return l.suite != suite || l.files != files })
}

func groupBy(cases []*labelled, name func(*labelled) string) (names []string, groups map[string][]*labelled) {
	groups = map[string][]*labelled{}
	for _, l := range cases {
		groups[name(l)] = append(groups[name(l)], l)
	}
	return slices.Sorted(maps.Keys(groups)), groups
}

func byLanguage(l *labelled) string   { return l.corpus.language }
func byRepository(l *labelled) string { return l.corpus.name }
func byCategory(l *labelled) string   { return l.category }

// estimate is a mean and its 95% confidence interval.
type estimate struct{ mean, low, high float64 }

func (e estimate) String() string { return fmt.Sprintf("%.3f (%.3f to %.3f)", e.mean, e.low, e.high) }

// average is the mean over queries. With levels, it is the mean over the
// groups of the first level, of their averages by the others.
func average(cases []*labelled, value metric, levels ...func(*labelled) string) estimate {
	const resamples = 400
	random := rand.New(rand.NewPCG(1, 1))
	means := make([]float64, 1+resamples) // the first is of the sample itself
	var add func(cases []*labelled, weight float64, levels []func(*labelled) string)
	add = func(cases []*labelled, weight float64, levels []func(*labelled) string) {
		if len(levels) > 0 {
			names, groups := groupBy(cases, levels[0])
			for _, name := range names {
				add(groups[name], weight/float64(len(names)), levels[1:])
			}
			return
		}
		shares := make([]float64, len(cases))
		for i, l := range cases {
			shares[i] = value(l) * weight / float64(len(cases))
			means[0] += shares[i]
		}
		for i := range resamples * len(cases) {
			means[1+i%resamples] += shares[random.IntN(len(cases))]
		}
	}
	add(cases, 1, levels)
	slices.Sort(means[1:])
	return estimate{means[0], means[1+resamples/40], means[resamples-resamples/40]}
}

// macro averages over a repository's queries, then a language's repositories, then languages.
func macro(cases []*labelled, value metric) estimate {
	return average(cases, value, byLanguage, byRepository)
}
