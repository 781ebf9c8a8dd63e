// Package limits measures what input costs on either side of each limit.
package limits

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/codeindex-go/indexer/bench/internal/harness"
	"github.com/codeindex-go/indexer/retrieve"
)

const (
	// mostGrowth is what ten times the input may cost.
	mostGrowth = 15
	// The caps on a process that is given input past a limit.
	refusalTime   = 5 * time.Second
	refusalMemory = 200e6
)

type run struct {
	*harness.Bench
	files int
}

// Command returns `bench limits`.
func Command() *cobra.Command {
	r := &run{}
	command := harness.Command(&cobra.Command{Use: "limits DIR", Short: "Measure ten times the input below each limit, and a refusal past it"}, 2000,
		func(ctx context.Context, b *harness.Bench) error {
			r.Bench = b
			if err := b.MakeIndex(ctx, false); err != nil {
				return err
			}
			return errors.Join(r.growFiles(ctx), r.growQueries(ctx), r.refusals(ctx))
		})
	command.Flags().IntVar(&r.files, "files", 10, "files of each shape, so that start-up counts for little")
	return command
}

// repeat joins numbered copies of format up to a size.
func repeat(format string, size int) string {
	var text strings.Builder
	for i := 0; text.Len()+2*len(format) < size; i++ {
		text.WriteString(strings.ReplaceAll(format, "#", fmt.Sprint(i)))
	}
	return text.String()
}

func sized(format string) func(int) string {
	return func(scale int) string { return repeat(format, scale*100_000) }
}

var longFunction = "func Step#(n int) int {\n" + strings.Repeat("\tif n > limit {\n\t\tn = reduce(n)\n\t}\n", 10) + "\treturn n\n}\n\n"

// shapes give a file's text at scale 1, and at 10, which is just below a limit.
var shapes = []struct {
	measure, extension string
	text               func(scale int) string
}{
	{"File size, Go", ".go", sized("// Step# adds.\nfunc Step#(n int) int {\n\treturn n + #\n}\n\n")},
	{"File size, Go, up to 16 MiB", ".go", func(scale int) string { return sized(longFunction)(16 * scale) }},
	{"File size, C", ".c", sized("static int step#(int n)\n{\n\treturn n + #;\n}\n\n")},
	{"File size, Python", ".py", sized("def step#(n):\n    return n + #\n\n")},
	{"File size, Markdown", ".md", sized("Part #\n======\n\nWords of part #.\n\n")},
	{"Function size", ".py", func(scale int) string { return "def long():\n" + sized("    step# = advance(#)\n")(scale) }},
	{"Line length", ".txt", sized("the words of sentence #, ")},
	{"Nesting", ".js", func(scale int) string {
		statement := "x# = " + strings.Repeat("[\n", 99*scale) + strings.Repeat("]\n", 99*scale)
		return repeat(statement, 20*len(statement))
	}},
}

func (r *run) tree(files map[string]string) (string, error) {
	root, err := os.MkdirTemp(r.Temp(""), "tree")
	for name, text := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(root, name), []byte(text), 0o644))
	}
	return root, err
}

func (r *run) tenfold(measure string, cost func(scale int) (time.Duration, error)) error {
	small, err := cost(1)
	if err != nil {
		return err
	}
	large, err := cost(10)
	if err == nil {
		r.Add(harness.Time(measure, large).Beside("a tenth", small.Seconds()).RatioAtMost(mostGrowth))
	}
	return err
}

func (r *run) growFiles(ctx context.Context) (failures error) {
	for _, shape := range shapes {
		failures = errors.Join(failures, r.tenfold(shape.measure, func(scale int) (time.Duration, error) {
			files, text := map[string]string{}, shape.text(scale)
			count := r.files
			if len(text) > 1<<20 {
				count = 1
			}
			for i := range count {
				files[fmt.Sprint(i, shape.extension)] = text + strings.Repeat("\n", i) // no two alike, or one parse would serve all
			}
			root, err := r.tree(files)
			if err != nil {
				return 0, err
			}
			sync, err := r.Build(ctx, r.Temp("home"), root)
			if err == nil && sync.Parsed != count {
				err = fmt.Errorf("%s: %d of %d files were parsed", shape.measure, sync.Parsed, count)
			}
			return sync.CPU, err
		}))
	}
	return failures
}

func (r *run) growQueries(ctx context.Context) error {
	queries, err := r.Queries(r.Files)
	if err != nil {
		return err
	}
	ix, err := r.Open(ctx, r.Home, r.Tree)
	if err != nil {
		return err
	}
	defer ix.Close()
	search := func(query func(scale int) retrieve.Query) func(int) (time.Duration, error) {
		return func(scale int) (time.Duration, error) {
			q := query(scale)
			times, err := harness.Warm(5, time.Minute, func(int) (time.Duration, error) {
				return harness.Timed(func() error { _, err := ix.Search(ctx, q); return err })
			})
			return times.Median(), err
		}
	}
	words := strings.Join(queries, "\n")
	words = strings.Repeat(words, retrieve.MaxQueryBytes/len(words)+1)
	return errors.Join(
		r.tenfold("Query length", search(func(scale int) retrieve.Query {
			return retrieve.Query{Text: words[:retrieve.MaxQueryBytes/10*scale]}
		})),
		r.tenfold("Results", search(func(scale int) retrieve.Query {
			return retrieve.Query{Text: queries[0], Limit: retrieve.MaxLimit / 10 * scale}
		})),
		r.tenfold("Unsaved buffer", search(func(scale int) retrieve.Query {
			return retrieve.Query{Text: queries[0], Buffers: map[string]string{"unsaved.go": shapes[0].text(scale)}}
		})),
	)
}

func (r *run) refusals(ctx context.Context) error {
	huge, err := r.tree(map[string]string{"huge.c": "int x;\n"})
	if err == nil {
		err = os.Truncate(filepath.Join(huge, "huge.c"), 4<<30) // sparse
	}
	line, lineErr := r.tree(map[string]string{"line.js": repeat("var a#=f(b);", 1<<20)})
	nested, nestedErr := r.tree(map[string]string{"nested.js": strings.Repeat("[\n", 500_000)})
	if err = errors.Join(err, lineErr, nestedErr); err != nil {
		return err
	}
	for _, c := range []struct {
		measure, stdin string
		status         int
		args           []string
	}{
		{"A file of 4 GiB", "", 0, []string{"index", huge}},
		{"A line of 1 MiB", "", 0, []string{"index", line}},
		{"500,000 open brackets", "", 0, []string{"index", nested}},
		{"A query of 10 MB", strings.Repeat("word ", 2e6), 2, []string{"search", "-", "--repo", r.Tree}},
		{"A billion results", "", 2, []string{"search", "word", "-k", "1000000000", "--repo", r.Tree}},
		{"A glob of 2^40 forms", "", 2, []string{"search", "word", "--path", strings.Repeat("{,?}", 40), "--repo", r.Tree}},
	} {
		if err := r.EmptyHome(r.Temp("home")); err != nil {
			return err
		}
		program := r.Indexer(r.Temp("home"), c.args...)
		program.Stdin, program.MaxTime, program.MaxMemory = c.stdin, refusalTime, refusalMemory
		_, usage, err := harness.Run(ctx, program)
		if exit := (*exec.ExitError)(nil); (err != nil || c.status != 0) && (!errors.As(err, &exit) || exit.ExitCode() != c.status) {
			return errors.Join(fmt.Errorf("%s: the exit status is not %d", c.measure, c.status), err)
		}
		r.Add(harness.Time(c.measure, usage.Wall).AtMost(refusalTime.Seconds()).Noting("peak memory %s", harness.Bytes.Format(float64(usage.Peak))))
	}
	return nil
}
