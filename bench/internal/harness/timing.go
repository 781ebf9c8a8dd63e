package harness

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/codeindex-go/indexer/retrieve"
)

// Times is samples in the order they were taken.
type Times []time.Duration

// Percentile returns the sample of nearest rank, or zero if there is none.
func (t Times) Percentile(p float64) time.Duration {
	if len(t) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(t))[max(int(math.Ceil(p*float64(len(t))/100))-1, 0)]
}

// Median is the 50th percentile.
func (t Times) Median() time.Duration { return t.Percentile(50) }

// Repeat takes n samples, or as many as begin within budget, but at least one.
func Repeat(n int, budget time.Duration, sample func(i int) (time.Duration, error)) (times Times, err error) {
	for start := time.Now(); len(times) == 0 || len(times) < n && time.Since(start) < budget; {
		took, err := sample(len(times))
		if err != nil {
			return nil, err
		}
		times = append(times, took)
	}
	return times, nil
}

// Warm is Repeat after an untimed pass over the same samples.
func Warm(n int, budget time.Duration, sample func(i int) (time.Duration, error)) (Times, error) {
	first, err := Repeat(n, budget, sample)
	if err != nil {
		return nil, err
	}
	return Repeat(len(first), math.MaxInt64, sample)
}

// Timed times one call.
func Timed(call func() error) (time.Duration, error) {
	start := time.Now()
	err := call()
	return time.Since(start), err
}

// Searches returns the samples that time each of the queries in turn.
func Searches(ctx context.Context, searcher retrieve.Searcher, queries []string, mode retrieve.Mode) func(int) (time.Duration, error) {
	return func(i int) (time.Duration, error) {
		return Timed(func() error {
			_, err := searcher.Search(ctx, retrieve.Query{Text: queries[i%len(queries)], Mode: mode})
			return err
		})
	}
}

// CLI searches with a new process for each query.
type CLI struct {
	*Bench
	Home, Root string
	Flags      []string
}

// Search implements retrieve.Searcher for a query's text and mode.
func (c CLI) Search(ctx context.Context, query retrieve.Query) (result retrieve.Result, err error) {
	args := slices.Concat([]string{"search", "--repo", c.Root, "--mode", string(cmp.Or(query.Mode, retrieve.Hybrid))}, c.Flags, []string{"--", query.Text})
	_, err = c.Ask(ctx, &result, c.Home, args...)
	return result, err
}
