package references

import (
	"context"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"github.com/codeindex-go/indexer/bench/internal/harness"
	"github.com/codeindex-go/indexer/retrieve"
)

// ripgrep runs rg -nw in dir.
func ripgrep(ctx context.Context, dir, name string) (lines string, took time.Duration, err error) {
	command := exec.CommandContext(ctx, "rg", "--no-config", "-nwF", "--", name)
	command.Dir = dir
	start := time.Now()
	out, err := command.Output()
	if command.ProcessState != nil && command.ProcessState.ExitCode() == 1 { // no match
		err = nil
	}
	return string(out), time.Since(start), err
}

// timeNames times each name in an index that has parsed nothing yet, and then again.
func timeNames(ctx context.Context, b *harness.Bench, names []string) error {
	if err := b.MakeIndex(ctx, false); err != nil {
		return err
	}
	for _, name := range names {
		if err := timeName(ctx, b, name); err != nil {
			return err
		}
	}
	return nil
}

func timeName(ctx context.Context, b *harness.Bench, name string) error {
	const repeats, budget, fewFiles = 10, 5 * time.Second, 200
	files := map[string]bool{}
	grepTimes, err := harness.Warm(3, budget, func(int) (time.Duration, error) {
		lines, took, err := ripgrep(ctx, b.Tree, name)
		for line := range strings.Lines(lines) {
			path, _, _ := strings.Cut(line, ":")
			files[path] = true
		}
		return took, err
	})
	if err != nil {
		return err
	}
	ix, err := b.Watch(ctx, b.Home, b.Tree) // as the daemon and the MCP server have it
	if err != nil {
		return err
	}
	defer ix.Close()
	var result retrieve.Result
	ask := func(int) (time.Duration, error) {
		return harness.Timed(func() (err error) {
			result, err = ix.References(ctx, retrieve.Query{Text: name, Brief: true})
			return err
		})
	}
	first, err := ask(0)
	if err != nil {
		return err
	}
	note := fmt.Sprintf("%d files; %d resolved, %d possible; %s", len(files), result.Counts.Resolved, result.Counts.Possible, strings.Join(result.Warnings, "; "))
	again, err := harness.Repeat(repeats, budget, ask)
	if err != nil {
		return err
	}
	firstLimit, againLimit := 0.3, 0.03
	if len(files) > fewFiles {
		firstLimit, againLimit = 10, 10 // the default deadline
	}
	grep := grepTimes.Median().Seconds()
	b.Add(
		harness.Time("refs "+name+", first", first).Beside("rg -nw", grep).AtMost(firstLimit).Noting("%s", note),
		harness.Time("refs "+name+", again", again.Median()).Beside("rg -nw", grep).AtMost(againLimit),
	)
	return nil
}
