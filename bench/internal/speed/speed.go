// Package speed measures building, syncing and searching an index, beside floors and peers.
package speed

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/codeindex-go/indexer/bench/internal/harness"
	"github.com/codeindex-go/indexer/internal/settings"
	"github.com/codeindex-go/indexer/retrieve"
)

// The measures that charts read.
const (
	FirstIndex   = "First index"
	HybridMedian = "Warm hybrid query, p50"
	WatchedSave  = "Save to found, watching"
	FirstAnswer  = "Time to first answer"
)

// run is one `bench speed`. What several rows need is measured once, when first asked for.
type run struct {
	*harness.Bench
	rows, peers, floorLanguages []string
	vectorRows, repeats         int
	budget, peerTime            time.Duration
	peerMemory                  int64
	zoektIndex                  string

	queries                 []string
	hybrid, lexical         func() (harness.Times, error)
	oneShot, oneShotSyncing func() (harness.Times, error)
}

type step struct {
	name string
	run  func(*run, context.Context) error
}

// In the order they run: peers see the tree before it is edited.
var (
	readingRows = []step{{"build", (*run).build}, {"tenth", (*run).tenth}, {"floors", (*run).floors},
		{"query", (*run).query}, {"oneshot", (*run).newProcess}, {"sync", (*run).noChange}, {"vectors", (*run).vectors}}
	peers       = []step{{"rg", (*run).ripgrep}, {"zoekt", (*run).zoekt}, {"semble", (*run).semble}}
	editingRows = []step{{"delta", (*run).delta}, {"rename", (*run).rename}, {"touch", (*run).touch}, {"full", (*run).full}}
)

func names(steps ...[]step) (names []string) {
	for _, step := range slices.Concat(steps...) {
		names = append(names, step.name)
	}
	return names
}

// Command returns `bench speed`.
func Command() *cobra.Command {
	r := &run{}
	command := harness.Command(&cobra.Command{Use: "speed DIR", Short: "Print the speed table, beside floors and the peers on PATH"}, 300, r.all)
	flags := command.Flags()
	flags.StringSliceVar(&r.rows, "rows", names(readingRows, editingRows), "the rows to measure, or none")
	flags.StringSliceVar(&r.peers, "peers", names(peers), "the peers to run, or none")
	flags.StringSliceVar(&r.floorLanguages, "floor-languages", nil, "parse only these languages for the floor (default: all with a grammar)")
	flags.IntVar(&r.vectorRows, "vector-rows", 100_000, "the most fragments in the vector measurement; 0 for all")
	flags.IntVar(&r.repeats, "repeats", 15, "samples of each short measurement")
	flags.DurationVar(&r.budget, "budget", 10*time.Second, "take no further sample of one figure after this long")
	flags.DurationVar(&r.peerTime, "peer-time", 15*time.Minute, "time cap of each peer process")
	flags.StringVar(&r.zoektIndex, "zoekt-index", "", "keep zoekt's index in this `folder`, for bench grep")
	memory := flags.String("peer-memory", "12GB", "memory cap of each peer process")
	command.PreRunE = func(*cobra.Command, []string) (err error) {
		if r.peerMemory, err = settings.ParseSize(*memory); err != nil {
			return fmt.Errorf("--peer-memory: %w", err)
		}
		for _, language := range r.floorLanguages {
			if harness.Grammars[language] == nil {
				return fmt.Errorf("--floor-languages: %q has no grammar; use names such as c, go or python", language)
			}
		}
		return errors.Join(harness.CheckNames("--rows", r.rows, names(readingRows, editingRows)), harness.CheckNames("--peers", r.peers, names(peers)))
	}
	return command
}

func (r *run) all(ctx context.Context, b *harness.Bench) (err error) {
	r.Bench = b
	if r.queries, err = r.Queries(r.Files); err != nil {
		return err
	}
	if err := r.MakeIndex(ctx, slices.Contains(r.rows, "build")); err != nil {
		return err
	}
	r.hybrid, r.lexical = r.warmSearches(ctx, retrieve.Hybrid), r.warmSearches(ctx, retrieve.Lexical)
	r.oneShot, r.oneShotSyncing = r.processSearches(ctx, "--no-sync"), r.processSearches(ctx)
	var failures error
	for _, step := range slices.Concat(readingRows, peers, editingRows) {
		if ctx.Err() == nil && (slices.Contains(r.rows, step.name) || slices.Contains(r.peers, step.name)) {
			if err := step.run(r, ctx); err != nil { // the other rows are still worth the build
				failures = errors.Join(failures, fmt.Errorf("%s: %w", step.name, err))
			}
		}
	}
	return errors.Join(failures, ctx.Err())
}

func (r *run) warmSearches(ctx context.Context, mode retrieve.Mode) func() (harness.Times, error) {
	return sync.OnceValues(func() (harness.Times, error) {
		ix, err := r.Open(ctx, r.Home, r.Tree)
		if err != nil {
			return nil, err
		}
		defer ix.Close()
		return harness.Warm(len(r.queries), r.budget, harness.Searches(ctx, ix, r.queries, mode))
	})
}

func (r *run) processSearches(ctx context.Context, flags ...string) func() (harness.Times, error) {
	cli := harness.CLI{Bench: r.Bench, Home: r.Home, Root: r.Tree, Flags: flags}
	return sync.OnceValues(func() (harness.Times, error) {
		return harness.Repeat(r.repeats, r.budget, harness.Searches(ctx, cli, r.queries, retrieve.Hybrid))
	})
}

func (r *run) build(context.Context) error {
	r.Add(
		harness.Figure("Files", r.First.Files, harness.Count),
		harness.Figure("Fragments", r.First.Fragments, harness.Count).Noting("%d embedded", r.First.Embedded),
		harness.Time(FirstIndex, r.First.Wall).Noting("%.1f s of CPU", r.First.CPU.Seconds()),
		harness.Figure("Peak memory, indexing", r.First.Peak, harness.Bytes).AtMost(0.5e9),
		harness.Figure("Index on disk", r.First.DiskBytes, harness.Bytes).Beside("source", float64(harness.Size(r.Files))).RatioAtMost(0.7),
	)
	return nil
}

func (r *run) tenth(ctx context.Context) error {
	root := r.Temp("tenth")
	if err := harness.Copy(ctx, r.Tree, root, harness.Sample(r.Files, (len(r.Files)+9)/10, r.Seed)); err != nil {
		return err
	}
	tenth, err := r.Build(ctx, r.Temp("tenth-home"), root)
	if err == nil {
		r.Add(harness.Figure("Peak memory, indexing", r.First.Peak, harness.Bytes).Beside("a tenth of the files", float64(tenth.Peak)).RatioAtMost(2))
	}
	return err
}

func (r *run) query(context.Context) error {
	hybrid, err := r.hybrid()
	if err != nil {
		return err
	}
	target := 0.010
	if len(r.Files) < 2000 {
		target = 0.001
	}
	r.Add(harness.Time(HybridMedian, hybrid.Median()).AtMost(target).Noting("%d queries", len(hybrid)),
		harness.Time("Warm hybrid query, p99", hybrid.Percentile(99)).AtMost(0.050))
	lexical, err := r.lexical()
	if err == nil {
		r.Add(harness.Time("Warm lexical query, p50", lexical.Median()).Noting("%d queries", len(lexical)),
			harness.Time("Warm lexical query, p99", lexical.Percentile(99)))
	}
	return err
}

func (r *run) newProcess(context.Context) error {
	times, err := r.oneShot()
	if err == nil {
		r.Add(harness.Time("Search in a new process, --no-sync", times.Median()).AtMost(0.080).Noting("median of %d", len(times)))
	}
	return err
}

// noChange takes turns among the three, so that a busy moment hits them alike.
func (r *run) noChange(ctx context.Context) error {
	ix, err := r.Open(ctx, r.Home, r.Tree)
	if err != nil {
		return err
	}
	defer ix.Close()
	var git, process harness.Times
	warm, err := harness.Repeat(r.repeats+1, r.budget, func(int) (time.Duration, error) {
		_, status, err := harness.Run(ctx, harness.Git(r.Tree, "status", "--porcelain"))
		sync, syncErr := r.Sync(ctx, r.Home, r.Tree)
		git, process = append(git, status.Wall), append(process, sync.Wall)
		took, warmErr := harness.Timed(func() error { _, err := ix.Sync(ctx); return err })
		return took, errors.Join(err, syncErr, warmErr)
	})
	if err != nil {
		return err
	}
	skip := min(1, len(warm)-1) // the first round refreshes both stat caches
	floor := git[skip:].Median().Seconds()
	r.Add(harness.Time("Sync with no change, new process", process[skip:].Median()).Beside("git status", floor).RatioAtMost(0.9),
		harness.Time("Sync with no change, warm", warm[skip:].Median()).Beside("git status", floor).RatioAtMost(0.9))
	return nil
}

// deltas edits one function in each file, with `indexer index` after each, and returns the most that one embedded.
func deltas(ctx context.Context, b *harness.Bench, home, root string, files []harness.File) (times harness.Times, embedded int, err error) {
	times, err = harness.Repeat(len(files), 10*time.Second, func(i int) (time.Duration, error) {
		if _, _, err := b.Change(root, files[i]); err != nil {
			return 0, err
		}
		sync, err := b.Sync(ctx, home, root)
		if embedded = max(embedded, sync.Embedded); err == nil && sync.Changed != 1 {
			err = fmt.Errorf("after an edit of %s, the sync saw %d changed files", files[i].Path, sync.Changed)
		}
		return sync.Wall, err
	})
	return times, embedded, err
}

func (r *run) delta(ctx context.Context) error {
	files, err := r.Editable(r.Files, max(r.repeats, 1))
	if err != nil {
		return err
	}
	times, embedded, err := deltas(ctx, r.Bench, r.Home, r.Tree, files)
	if err == nil {
		r.Add(harness.Time("One function edited, new process", times.Median()),
			harness.Figure("One function edited, fragments embedded", embedded, harness.Count).AtMost(2).Noting("the most in %d edits", len(times)))
	}
	return err
}

// resync reports a sync that should embed nothing.
func (r *run) resync(ctx context.Context, measure string, flags ...string) error {
	sync, err := r.Sync(ctx, r.Home, r.Tree, flags...)
	if err == nil {
		r.Add(harness.Time(measure, sync.Wall).Beside("first index", r.First.Wall.Seconds()).
			Noting("%d added, %d removed, %d parsed", sync.Added, sync.Removed, sync.Parsed),
			harness.Figure(measure+", fragments embedded", sync.Embedded, harness.Count).AtMost(0))
	}
	return err
}

// rename moves the top directory with the most files, and then moves it back.
func (r *run) rename(ctx context.Context) error {
	counts, largest := map[string]int{}, ""
	for _, file := range r.Files {
		if top, _, ok := strings.Cut(file.Path, "/"); ok {
			if counts[top]++; counts[top] > counts[largest] {
				largest = top
			}
		}
	}
	if largest == "" {
		r.Add(harness.Figure("Directories to rename", 0, harness.Count))
		return nil
	}
	from := filepath.Join(r.Tree, largest)
	if err := os.Rename(from, from+"-renamed"); err != nil {
		return err
	}
	if err := errors.Join(r.resync(ctx, "Directory renamed"), os.Rename(from+"-renamed", from)); err != nil {
		return err
	}
	return r.MakeIndex(ctx, false)
}

func (r *run) touch(ctx context.Context) error {
	now := time.Now()
	if err := harness.Parallel(ctx, len(r.Files), func(_, i int) error { return os.Chtimes(r.Files[i].In(r.Tree), now, now) }); err != nil {
		return err
	}
	return r.resync(ctx, "Every file touched")
}

func (r *run) full(ctx context.Context) error { return r.resync(ctx, "Full reindex", "--full") }
