// Package live measures a watched tree: how soon a save is found, what watching
// costs, and whether answers stay true over a long run.
package live

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/codeindex-go/indexer/bench/internal/harness"
	"github.com/codeindex-go/indexer/retrieve"
)

func statusOf(ctx context.Context, d harness.Daemon) (retrieve.Repo, error) {
	repos, err := d.Repos(ctx)
	if err == nil && len(repos) != 1 {
		err = fmt.Errorf("the daemon watches %d repositories instead of one", len(repos))
	}
	if err != nil {
		return retrieve.Repo{}, err
	}
	return repos[0], nil
}

type watch struct {
	*harness.Bench
	rows               []string
	saves, large, diff int
	idle, hot          time.Duration
}

var watchRows = []string{"idle", "save", "hot", "busy", "full", "worktree"}

// WatchCommand returns `bench watch`.
func WatchCommand() *cobra.Command {
	w := &watch{}
	command := harness.Command(&cobra.Command{Use: "watch DIR", Short: "Measure the background indexer"}, 200, w.run)
	flags := command.Flags()
	flags.StringSliceVar(&w.rows, "rows", watchRows, "the rows to measure")
	flags.IntVar(&w.saves, "saves", 60, "files saved for each save-to-found figure")
	flags.IntVar(&w.large, "large-sync", 3000, "files changed for a large sync")
	flags.IntVar(&w.diff, "worktree-files", 100, "files in which the second worktree differs")
	flags.DurationVar(&w.idle, "idle", 10*time.Second, "how long to watch an idle daemon")
	flags.DurationVar(&w.hot, "hot", time.Minute, "how long a log is written to")
	command.PreRunE = func(*cobra.Command, []string) error {
		if min(w.saves, w.large, w.diff) < 1 || min(w.idle, w.hot) <= 0 {
			return errors.New("--saves, --large-sync, --worktree-files, --idle and --hot must be positive")
		}
		return harness.CheckNames("--rows", w.rows, watchRows)
	}
	return command
}

func (w *watch) run(ctx context.Context, b *harness.Bench) error {
	w.Bench = b
	if err := w.MakeIndex(ctx, false); err != nil {
		return err
	}
	d, err := b.StartDaemon(ctx)
	if err != nil {
		return err
	}
	row := func(name string, measure func(context.Context, harness.Daemon) error) error {
		if !slices.Contains(w.rows, name) {
			return nil
		}
		if err := measure(ctx, d); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		return nil
	}
	return errors.Join(row("idle", w.idleCost), row("save", w.saveToFound), row("hot", w.hotFile), row("busy", w.duringSync), d.Stop(),
		row("full", w.fullReindex), row("worktree", w.worktree))
}

func (w *watch) idleCost(ctx context.Context, d harness.Daemon) error {
	status, err := statusOf(ctx, d)
	if err = errors.Join(err, harness.Sleep(ctx, w.idle/10)); err != nil {
		return err
	}
	before := harness.VitalsOf(d.Process.PID())
	if before.Resident == 0 {
		return errors.New("it needs Linux's /proc; leave it out of --rows")
	}
	if err := harness.Sleep(ctx, w.idle); err != nil {
		return err
	}
	after := harness.VitalsOf(d.Process.PID())
	w.Add(harness.Figure("Idle CPU, of one core", (after.CPU-before.CPU).Seconds()/w.idle.Seconds(), harness.Share).AtMost(0.005).
		Noting("over %s, in ticks of 10 ms. %s", w.idle, status.Polling),
		harness.Figure("Idle memory", after.Resident, harness.Bytes).Noting("%d descriptors", after.Descriptors))
	return nil
}

func (w *watch) saveToFound(ctx context.Context, d harness.Daemon) error {
	files, err := w.Editable(w.Files, w.saves)
	if err != nil {
		return err
	}
	// A search would hurry the sync, so the debounce is watched through the status.
	var seen retrieve.Repo
	published := func() error {
		before := seen.MerkleRoot
		return harness.Until(ctx, 2*time.Millisecond, func() (_ bool, err error) {
			seen, err = statusOf(ctx, d)
			return seen.MerkleRoot != before, err
		})
	}
	for _, way := range []struct {
		name     string
		searcher retrieve.Searcher
		wait     func() error
	}{
		{"search at once", d, nil},
		{"search at once in a new process", harness.CLI{Bench: w.Bench, Home: w.Home, Root: w.Tree}, nil},
		{"by the debounce", d, published},
	} {
		if seen, err = statusOf(ctx, d); err != nil {
			return err
		}
		times, err := w.SavesFound(ctx, way.searcher, w.Tree, files, way.wait)
		if err != nil {
			return err
		}
		w.Add(harness.Time("Save to found, "+way.name+", p50", times.Median()).Noting("%d saves", len(times)),
			harness.Time("Save to found, "+way.name+", p95", times.Percentile(95)).AtMost(0.200))
	}
	return nil
}

// duringSync times queries on the daemon, which waits for a sync, and on a reader, which does not.
func (w *watch) duringSync(ctx context.Context, d harness.Daemon) error {
	queries, err := w.Queries(w.Files)
	if err != nil {
		return err
	}
	reader, err := w.Open(ctx, w.Home, w.Tree)
	if err != nil {
		return err
	}
	defer reader.Close()
	for i, searcher := range []retrieve.Searcher{reader, d} {
		search := harness.Searches(ctx, searcher, queries, retrieve.Hybrid)
		idle, err := harness.Warm(len(queries), 10*time.Second, search)
		if err != nil {
			return err
		}
		changed, err := w.changeMany(ctx, w.Tree, w.large)
		if err != nil {
			return err
		}
		start, synced := time.Now(), make(chan error, 1)
		go func() { synced <- d.Await(ctx) }()
		var busy harness.Times
		for len(busy) == 0 || len(synced) == 0 {
			took, err := search(len(busy))
			if busy = append(busy, took); err != nil {
				return err
			}
		}
		if err := <-synced; err != nil {
			return err
		}
		name := []string{"reader of the last version", "daemon, with its wait for the saves"}[i]
		w.Add(harness.Time("Query p99 in a large sync, "+name, busy.Percentile(99)).Beside("idle", idle.Percentile(99).Seconds()).RatioAtMost(3).
			Noting("%d queries while %d files were synced, in %.1f s", len(busy), changed, time.Since(start).Seconds()))
	}
	return nil
}

// changeMany changes up to n files in one burst, as a checkout does.
func (w *watch) changeMany(ctx context.Context, root string, n int) (int, error) {
	files, err := w.Editable(w.Files, n)
	if err != nil {
		return 0, err
	}
	staged := func(i int) string { return w.Temp(fmt.Sprint("staged-", i)) }
	err = harness.Parallel(ctx, len(files), func(_, i int) error {
		src, err := files[i].Text(root)
		if err != nil {
			return err
		}
		return os.WriteFile(staged(i), harness.Edit(files[i], src, len(src), harness.Marker()), 0o644)
	})
	for i := 0; i < len(files) && err == nil; i++ {
		err = os.Rename(staged(i), files[i].In(root))
	}
	return len(files), err
}

func (w *watch) fullReindex(ctx context.Context, _ harness.Daemon) error {
	sync, err := w.Sync(ctx, w.Home, w.Tree, "--full")
	if err == nil {
		w.Add(harness.Time("Full reindex", sync.Wall).Beside("first index", w.First.Wall.Seconds()).Noting("%d files parsed", sync.Parsed),
			harness.Figure("Full reindex every 20 minutes, of one core", sync.CPU.Minutes()/20, harness.Share).Noting("%.1f s of CPU", sync.CPU.Seconds()))
	}
	return err
}

func (w *watch) worktree(ctx context.Context, _ harness.Daemon) error {
	root := w.Temp("worktree")
	if err := harness.Link(ctx, w.Tree, root, w.Files); err != nil {
		return err
	}
	if err := harness.Commit(ctx, root, w.Files); err != nil {
		return err
	}
	changed, err := w.changeMany(ctx, root, w.diff)
	if err != nil {
		return err
	}
	sync, err := w.Sync(ctx, w.Home, root)
	if err != nil {
		return err
	}
	w.Add(harness.Time("Second worktree", sync.Wall).Beside("first index", w.First.Wall.Seconds()).RatioAtMost(0.1).
		Noting("%d of its %d files differ", changed, sync.Files),
		harness.Figure("Second worktree, files parsed", sync.Parsed, harness.Count).AtMost(float64(changed)).Noting("%d fragments embedded", sync.Embedded))
	_, _, err = harness.Run(ctx, w.Indexer(w.Home, "forget", root))
	return err
}
