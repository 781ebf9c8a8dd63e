// Package impact measures how often the verb names the test that a real commit changed.
package impact

import (
	"context"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/codeindex-go/indexer/index"
	"github.com/codeindex-go/indexer/internal/format/segment"
	"github.com/codeindex-go/indexer/internal/search/terms"
	"github.com/codeindex-go/indexer/retrieve"
)

// Command returns the command "impact".
func Command() *cobra.Command {
	var count int
	command := &cobra.Command{
		Use:   "impact GIT-REPOSITORY...",
		Short: "Count how often impact, given a commit's code, names the test that the commit changed",
		Args:  cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, repos []string) error {
			var all []outcome
			for i, repo := range repos {
				outcomes, err := measure(command.Context(), repo, (count+len(repos)-1-i)/len(repos), command.ErrOrStderr())
				if err != nil {
					return fmt.Errorf("%s: %w", repo, err)
				}
				report(command.OutOrStdout(), repo, outcomes)
				all = append(all, outcomes...)
			}
			report(command.OutOrStdout(), "all", all)
			return nil
		},
	}
	command.Flags().IntVar(&count, "commits", 50, "how many commits in all: the newest of each repository, in equal shares")
	return command
}

// methods are the ways to choose test files, in the order of [outcome.chosen].
var methods = []string{
	"impact", "impact, first file", "impact, first three files", "impact, by uses alone", "impact -k 1000", "same name", "holds a changed name", "every test file",
}

// outcome is what each method chose for one commit.
type outcome struct {
	commit
	chosen [][]string
	tests  int // that impact names
	// hasCases says that the commit edited an existing test function, and namesCase that impact names one of those.
	hasCases, namesCase bool
}

func (o outcome) hits(method int) bool {
	return slices.ContainsFunc(o.chosen[method], func(file string) bool { return slices.Contains(o.commit.tests, file) })
}

func measure(ctx context.Context, repo string, count int, log io.Writer) (outcomes []outcome, err error) {
	work, err := os.MkdirTemp("", "bench-impact")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(work)
	dir := filepath.Join(work, "tree")
	if _, err := git(ctx, "", "clone", "--quiet", "--shared", "--no-checkout", "--", repo, dir); err != nil {
		return nil, err
	}
	commits, err := latest(ctx, dir, count)
	if err != nil {
		return nil, err
	}
	ix, err := index.Open(ctx, dir, index.WithHome(filepath.Join(work, "home")), index.WithModel("none")) // impact uses no vectors
	if err != nil {
		return nil, err
	}
	defer ix.Close()
	for _, c := range commits {
		if err := c.checkOut(ctx, dir); err != nil {
			return nil, err
		}
		o, warnings, err := try(ctx, ix, c)
		if err != nil {
			return nil, fmt.Errorf("commit %s: %w", c.id, err)
		}
		_, _ = fmt.Fprintf(log, "%.10s hit=%t source=%s tests=%s named=%s %q\n", c.id, o.hits(0), c.source, c.tests, o.chosen[2], warnings)
		outcomes = append(outcomes, o)
	}
	return outcomes, nil
}

func try(ctx context.Context, ix *index.Index, c commit) (o outcome, warnings []string, err error) {
	if _, err := ix.Sync(ctx); err != nil {
		return o, nil, err
	}
	// With no deadline to speak of, the figures do not depend on the machine.
	query := retrieve.ImpactQuery{Scope: retrieve.Scope{DeadlineMS: 3_600_000}}
	usual, err := ix.Impact(ctx, query)
	if err != nil {
		return o, nil, err
	}
	query.Limit = retrieve.MaxLimit
	whole, err := ix.Impact(ctx, query)
	if err != nil {
		return o, nil, err
	}
	cases, err := c.changedCases(ctx, ix.Root())
	if err != nil {
		return o, nil, err
	}
	listing, err := git(ctx, ix.Root(), "ls-files", "-z")
	every := slices.DeleteFunc(strings.Split(string(listing), "\x00"), func(file string) bool { return !testFile.MatchString(file) })
	files, byUses := filesOf(usual.Tests), slices.DeleteFunc(slices.Clone(usual.Tests), func(r retrieve.Reached) bool { return r.Depth == 0 })
	return outcome{
		commit: c, tests: len(usual.Tests), hasCases: len(cases) > 0,
		namesCase: slices.ContainsFunc(usual.Tests, func(r retrieve.Reached) bool { return slices.Contains(cases, [2]string{r.Path, r.Symbol}) }),
		chosen: [][]string{
			files, files[:min(len(files), 1)], files[:min(len(files), 3)], filesOf(byUses), filesOf(whole.Tests),
			sameName(every, c.source), holdingNames(ix.Root(), every, whole.Changed), every,
		},
	}, usual.Warnings, err
}

func filesOf(tests []retrieve.Reached) (files []string) {
	for _, test := range tests {
		if !slices.Contains(files, test.Path) {
			files = append(files, test.Path)
		}
	}
	return files
}

var affixes = regexp.MustCompile(`^(test)?_+|(_test|\.test|\.spec)?\.\w+$`)

// sameName returns the test files, in any directory, that are named after a source file.
func sameName(tests, source []string) []string {
	stem := func(file string) string { return affixes.ReplaceAllString(path.Base(file), "") }
	return slices.DeleteFunc(slices.Clone(tests), func(test string) bool {
		return !slices.ContainsFunc(source, func(file string) bool { return stem(file) == stem(test) })
	})
}

// holdingNames returns the test files that grep -w finds for the names of the changed symbols.
func holdingNames(root string, tests []string, changed []retrieve.Changed) []string {
	return slices.DeleteFunc(slices.Clone(tests), func(test string) bool {
		text, _ := os.ReadFile(filepath.Join(root, test)) // one that cannot be read holds none
		return !slices.ContainsFunc(changed, func(c retrieve.Changed) bool {
			return c.Symbol != "" && terms.CountWord(string(text), segment.BareName(c.Symbol)) > 0
		})
	})
}

func report(out io.Writer, name string, outcomes []outcome) {
	var text strings.Builder
	mean := func(of func(outcome) int) float64 {
		sum := 0
		for _, o := range outcomes {
			sum += of(o)
		}
		return float64(sum) / float64(max(len(outcomes), 1))
	}
	count := func(test func(outcome) bool) int {
		return len(slices.DeleteFunc(slices.Clone(outcomes), func(o outcome) bool { return !test(o) }))
	}
	fmt.Fprintf(&text, "\n%s, %d commits\n\n| Method | Names a changed test file | Files named, mean |\n|---|--:|--:|\n", name, len(outcomes))
	for i, method := range methods {
		fmt.Fprintf(&text, "| %s | %d | %.1f |\n", method, count(func(o outcome) bool { return o.hits(i) }), mean(func(o outcome) int { return len(o.chosen[i]) }))
	}
	fmt.Fprintf(&text, "\nimpact names %.1f tests a commit. %d commits edited an existing test function, and for %d it names one of those.\n",
		mean(func(o outcome) int { return o.tests }), count(func(o outcome) bool { return o.hasCases }), count(func(o outcome) bool { return o.namesCase }))
	_, _ = io.WriteString(out, text.String())
}
