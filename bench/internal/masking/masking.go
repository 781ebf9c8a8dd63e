// Package masking counts the secrets that are masked in real trees, and
// measures what masking adds to a query.
package masking

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/codeindex-go/indexer/bench/internal/harness"
	"github.com/codeindex-go/indexer/internal/files/secrets"
	"github.com/codeindex-go/indexer/retrieve"
)

// Command returns the command that measures masking.
func Command() *cobra.Command {
	var dirs, rows []string
	var sample int
	command := &cobra.Command{
		Use:   "secrets DIR...",
		Short: "Count the masked values in each DIR, and measure masking beside a warm query on the first",
	}
	known := []string{"count", "query"}
	command.Flags().StringSliceVar(&rows, "rows", known, "what to measure")
	command.Flags().IntVar(&sample, "sample", 0, "print this many of each tree's masked values, UNMASKED, to standard error")
	harness.Command(command, 200, func(ctx context.Context, b *harness.Bench) error {
		if err := harness.CheckNames("--rows", rows, known); err != nil {
			return err
		}
		if slices.Contains(rows, "count") {
			for _, dir := range dirs {
				if err := count(ctx, b, dir, sample, command.ErrOrStderr()); err != nil {
					return err
				}
			}
		}
		if slices.Contains(rows, "query") {
			return timeQueries(ctx, b)
		}
		return nil
	})
	runOnFirst := command.RunE
	command.Args = cobra.MinimumNArgs(1)
	command.RunE = func(command *cobra.Command, args []string) error {
		dirs = args
		return runOnFirst(command, args[:1])
	}
	return command
}

// A finding is one masked value. A key of many lines is one.
type finding struct{ rule, shown string }

func findingsOf(path, text string) (found []finding) {
	var last secrets.Span
	for _, span := range secrets.Find(path, text) {
		sameKey := span.Rule == "private-key" && last.Rule == span.Rule && !strings.Contains(text[last.End:span.Start], "--")
		if last = span; sameKey {
			continue
		}
		before := text[max(strings.LastIndexByte(text[:span.Start], '\n')+1, span.Start-60):span.Start]
		after, _, _ := strings.Cut(text[span.End:min(span.End+20, len(text))], "\n")
		shown := fmt.Sprintf("%s:%d %s: %s«%.50s»%s", path, 1+strings.Count(text[:span.Start], "\n"), span.Rule,
			strings.TrimLeft(before, " \t"), text[span.Start:span.End], after)
		found = append(found, finding{span.Rule, strings.Join(strings.Fields(shown), " ")})
	}
	return found
}

func count(ctx context.Context, b *harness.Bench, dir string, sample int, out io.Writer) error {
	files, err := harness.List(ctx, dir)
	if err != nil {
		return err
	}
	byFile := make([][]finding, len(files))
	if err := harness.Parallel(ctx, len(files), func(_, i int) error {
		text, err := files[i].Text(dir)
		byFile[i] = findingsOf(files[i].Path, string(text))
		return err
	}); err != nil {
		return err
	}
	found, byRule := slices.Concat(byFile...), map[string]int{}
	for _, f := range found {
		byRule[f.rule]++
	}
	var counts []string
	for _, rule := range slices.SortedFunc(maps.Keys(byRule), func(a, b string) int { return cmp.Or(byRule[b]-byRule[a], cmp.Compare(a, b)) }) {
		counts = append(counts, fmt.Sprintf("%s %d", rule, byRule[rule]))
	}
	b.Add(harness.Row{Measure: "Masked values, " + filepath.Base(dir), Value: float64(len(found)), Unit: harness.Count}.
		Noting("%d files; %s", len(files), strings.Join(counts, ", ")))
	for _, i := range rand.New(rand.NewPCG(b.Seed, 0)).Perm(len(found))[:max(min(sample, len(found)), 0)] {
		fmt.Fprintln(out, found[i].shown)
	}
	return nil
}

func timeQueries(ctx context.Context, b *harness.Bench) error {
	queries, err := b.Queries(b.Files)
	if err != nil {
		return err
	}
	if err := b.MakeIndex(ctx, false); err != nil {
		return err
	}
	ix, err := b.Open(ctx, b.Home, b.Tree)
	if err != nil {
		return err
	}
	defer ix.Close()
	var searches, masks harness.Times
	fragments, reads := 0, 0
	for i := range 2 * len(queries) {
		start := time.Now()
		result, err := ix.Search(ctx, retrieve.Query{Text: queries[i%len(queries)], Limit: 10})
		searching := time.Since(start)
		if err != nil {
			return err
		}
		if i < len(queries) {
			continue // the first pass warms up
		}
		var masking time.Duration
		for _, hit := range result.Fragments {
			took, read, err := timeMasking(b.Tree, hit)
			if err != nil {
				return err
			}
			if masking += took; read {
				reads++
			}
		}
		searches, masks, fragments = append(searches, searching), append(masks, masking), fragments+len(result.Fragments)
	}
	row := func(name string, percentile float64) harness.Row {
		return harness.Time("Masking a query's fragments, "+name, masks.Percentile(percentile)).Beside("the warm query", searches.Percentile(percentile).Seconds())
	}
	b.Add(row("p50", 50).AtMost(searches.Percentile(50).Seconds()/10).Noting("nothing is cached; %d of %d fragments needed their file", reads, fragments), row("p99", 99))
	return nil
}

// timeMasking masks a hit's text as it is on disk. The time includes
// reading the file, if the text alone cannot decide.
func timeMasking(root string, hit retrieve.Fragment) (took time.Duration, read bool, err error) {
	file := harness.File{Path: hit.Path}
	text, err := file.Text(root)
	if err != nil {
		return 0, false, err
	}
	lines := strings.SplitAfter(string(text), "\n")
	offset, part := len(strings.Join(lines[:hit.StartLine-1], "")), strings.Join(lines[hit.StartLine-1:hit.EndLine], "")
	if i := strings.Index(part, hit.Content); i >= 0 { // it may be a piece of a long line
		offset, part = offset+i, hit.Content
	} else {
		part = part[:min(len(part), 2*len(hit.Content))]
	}
	start := time.Now()
	secrets.MaskPart(hit.Path, part, func() (string, int) {
		text, err = file.Text(root)
		read = true
		return string(text), offset
	})
	return time.Since(start), read, err
}
