package speed

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/codeindex-go/indexer/bench/internal/harness"
	"github.com/codeindex-go/indexer/retrieve"
)

// GrepCommand returns `bench grep`.
func GrepCommand() *cobra.Command {
	var timed int
	command := &cobra.Command{Use: "grep DIR", Short: "Compare the lines and the time of grep with ripgrep's"}
	command.Flags().IntVar(&timed, "timed", 30, "how many selective patterns to time without the daemon, and in zoekt")
	zoekt := command.Flags().String("zoekt-index", "", "also time zoekt-webserver on the index of this tree in this `folder`")
	return harness.Command(command, 200, func(ctx context.Context, b *harness.Bench) error {
		queries, err := b.Queries(b.Files)
		if err == nil {
			err = b.MakeIndex(ctx, false)
		}
		if err != nil {
			return err
		}
		selective, err := compareWithRipgrep(ctx, b, patternsOf(queries, b.Seed))
		if err != nil || len(selective) == 0 {
			return err
		}
		return timeAlone(ctx, b, selective[:min(timed, len(selective))], *zoekt)
	})
}

// pattern is a search, with what it took.
type pattern struct {
	retrieve.GrepQuery
	ripgrep time.Duration
}

func (p pattern) args() (args []string) {
	for flag, isSet := range map[string]bool{"-F": p.Fixed, "-i": p.IgnoreCase, "-w": p.Word} {
		if isSet {
			args = append(args, flag)
		}
	}
	return append(args, "-n", "--no-heading", "-e", p.Patterns[0])
}

// patternsOf turns names and sentences of the corpus into the kinds of pattern that people type.
func patternsOf(queries []string, seed uint64) (patterns []pattern) {
	random := rand.New(rand.NewPCG(seed, 2))
	for _, query := range queries {
		words := strings.Fields(regexp.QuoteMeta(query))
		first, last := words[0], words[len(words)-1]
		forms := []retrieve.GrepQuery{
			{Patterns: []string{query}, Fixed: true},
			{Patterns: []string{strings.ToLower(strings.Join(words[max(0, len(words)-3):], `\s+`))}, IgnoreCase: true},
			{Patterns: []string{strings.Join(words[max(0, len(words)-2):], ".*")}},
		}
		if len(words) == 1 {
			forms = append(forms[:2],
				retrieve.GrepQuery{Patterns: []string{first}, Word: true},
				retrieve.GrepQuery{Patterns: []string{`\b` + first + `\s*[(=]`}},
				retrieve.GrepQuery{Patterns: []string{`^\S.*` + first[:len(first)*2/3] + `\w+`}},
				retrieve.GrepQuery{Patterns: []string{"(" + first + "|" + strings.ToUpper(last) + `)\W`}})
		}
		patterns = append(patterns, pattern{GrepQuery: forms[random.IntN(len(forms))]})
	}
	return patterns
}

// places runs a command that prints PATH:LINE:TEXT, and returns each PATH:LINE.
func places(ctx context.Context, program harness.Program) (found []string, took time.Duration, err error) {
	command := exec.CommandContext(ctx, program.Args[0], program.Args[1:]...)
	command.Dir, command.Env = program.Dir, append(command.Environ(), program.Env...)
	start := time.Now()
	out, err := command.Output()
	if took = time.Since(start); err != nil && command.ProcessState.ExitCode() != 1 { // 1 is no match
		return nil, 0, fmt.Errorf("%q: %w", program.Args, err)
	}
	for line := range strings.Lines(string(out)) {
		found = append(found, placePrefix.FindString(line))
	}
	slices.Sort(found)
	return found, took, nil
}

var placePrefix = regexp.MustCompile(`^.*?:\d+:`)

func grepProgram(b *harness.Bench, p pattern) harness.Program {
	program := b.Indexer(b.Home, append([]string{"grep"}, p.args()...)...)
	program.Dir = b.Tree
	return program
}

// compareWithRipgrep asks both for every pattern, and returns those that match at most 1,000 lines.
func compareWithRipgrep(ctx context.Context, b *harness.Bench, patterns []pattern) (selective []pattern, err error) {
	daemon, err := b.StartDaemon(ctx)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, daemon.Stop()) }()
	var ours, theirs, allOurs, allTheirs harness.Times
	var differing []string
	lines := 0
	for _, p := range patterns {
		want, tookRipgrep, err := places(ctx, harness.Program{Dir: b.Tree, Args: append([]string{"rg", "--no-config", "--no-ignore", "--hidden", "--text", "-g", "!.git"}, p.args()...)})
		if err != nil {
			return nil, err
		}
		got, took, err := places(ctx, grepProgram(b, p))
		if err != nil {
			return nil, err
		}
		if lines += len(want); !slices.Equal(got, want) {
			differing = append(differing, fmt.Sprintf("%q: %d lines for %d", p.args(), len(got), len(want)))
		}
		if allOurs, allTheirs = append(allOurs, took), append(allTheirs, tookRipgrep); len(want) <= 1000 {
			p.ripgrep = tookRipgrep
			ours, theirs, selective = append(ours, took), append(theirs, tookRipgrep), append(selective, p)
		}
	}
	b.Add(
		harness.Figure("Patterns whose lines differ from ripgrep's", len(differing), harness.Count).AtMost(0).
			Noting("of %d, with %d lines. %s", len(patterns), lines, strings.Join(differing, "; ")),
		percentileRow("Any pattern, through the daemon", 99, allOurs, "rg", allTheirs),
	)
	if len(ours) > 0 {
		b.Add(percentileRow("A selective pattern, through the daemon", 50, ours, "rg", theirs).RatioAtMost(0.1).Noting("%d patterns", len(ours)))
	}
	return selective, nil
}

func timeAlone(ctx context.Context, b *harness.Bench, patterns []pattern, zoektIndex string) error {
	var ours, theirs harness.Times
	for _, p := range patterns {
		_, took, err := places(ctx, grepProgram(b, p))
		if err != nil {
			return err
		}
		ours, theirs = append(ours, took), append(theirs, p.ripgrep)
	}
	b.Add(percentileRow("With no daemon, sync included", 50, ours, "rg", theirs).RatioAtMost(1))

	ix, err := b.Watch(ctx, b.Home, b.Tree)
	if err != nil {
		return err
	}
	defer ix.Close()
	if ours, err = harness.Warm(len(patterns), time.Minute, func(i int) (time.Duration, error) {
		return harness.Timed(func() error {
			_, err := ix.Grep(ctx, patterns[i].GrepQuery)
			return err
		})
	}); err != nil || zoektIndex == "" {
		b.Add(harness.Time("In process, p50", ours.Median()))
		return err
	}
	theirs, err = timeZoekt(ctx, zoektIndex, patterns)
	if err == nil {
		b.Add(percentileRow("In process", 50, ours, "zoekt", theirs).RatioAtMost(1))
	}
	return err
}

func timeZoekt(ctx context.Context, index string, patterns []pattern) (times harness.Times, err error) {
	address, err := freeLoopbackAddress()
	if err != nil {
		return nil, err
	}
	server, err := harness.Start(ctx, harness.Program{Args: []string{"zoekt-webserver", "-index", index, "-listen", address, "-rpc", "-html=false"}})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, server.Stop()) }()
	if err := awaitZoekt(server, address); err != nil {
		return nil, err
	}
	return harness.Warm(len(patterns), time.Minute, func(i int) (time.Duration, error) {
		expression, sensitive := patterns[i].Patterns[0], "yes"
		if patterns[i].Fixed {
			expression = regexp.QuoteMeta(expression)
		} else if patterns[i].Word {
			expression = `\b` + expression + `\b`
		}
		if patterns[i].IgnoreCase {
			sensitive = "no"
		}
		return postToZoekt(ctx, address, fmt.Sprintf("case:%s content:%q", sensitive, expression), nil)
	})
}
