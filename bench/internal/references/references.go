// Package references compares `refs` with compilers for exactness, and with ripgrep for tokens and time.
package references

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/codeindex-go/indexer/bench/internal/harness"
	"github.com/codeindex-go/indexer/internal/search/tokens"
	"github.com/codeindex-go/indexer/retrieve"
	"github.com/codeindex-go/indexer/verbs"
)

type options struct {
	language, truthFile string
	methods             int
	names               []string
	misses              io.Writer
}

// Command returns the command that measures references.
func Command() *cobra.Command {
	var o options
	command := &cobra.Command{Use: "references DIR", Short: "Compare refs with a compiler and with ripgrep"}
	flags := command.Flags()
	flags.StringVar(&o.language, "language", "", "compare with the compiler of this `language`: go, typescript, python, java, csharp, rust, or c for C and C++")
	flags.IntVar(&o.methods, "methods", 200, "how many methods to sample, of those that share their name")
	flags.StringVar(&o.truthFile, "truth", "", "keep the compiler's answers in this `file`, or take them from it if it exists")
	flags.StringSliceVar(&o.names, "names", nil, "time refs of these `names` beside ripgrep")
	showMisses := flags.Bool("misses", false, "print each line on which refs and the compiler differ to standard error")
	return harness.Command(command, 1, func(ctx context.Context, b *harness.Bench) (err error) {
		if o.misses = io.Discard; *showMisses {
			o.misses = command.ErrOrStderr()
		}
		if o.language == "" && o.truthFile == "" && len(o.names) == 0 {
			return errors.New("there is nothing to measure; give --language, --truth or --names")
		}
		if o.language != "" || o.truthFile != "" {
			err = compare(ctx, b, o)
		}
		if err == nil && len(o.names) > 0 {
			err = timeNames(ctx, b, o.names)
		}
		return err
	})
}

// score counts lines, over all methods.
type score struct {
	uses, resolved, rightlyResolved, possible, rightlyPossible int
	unjudged, byName, tokens, grepTokens, skipped              int
}

func compare(ctx context.Context, b *harness.Bench, o options) error {
	known, err := truthOf(ctx, b.Source, o)
	if err != nil {
		return err
	}
	ix, err := b.Open(ctx, b.Temp("home"), b.Source)
	if err != nil {
		return err
	}
	defer ix.Close()
	if _, err := ix.Sync(ctx); err != nil {
		return err
	}
	var s score
	for _, method := range known.Methods {
		place := fmt.Sprintf("%s:%d:%d", method.Path, method.Line, method.Column)
		result, err := ix.References(ctx, retrieve.Query{Text: place, Brief: true, Limit: retrieve.MaxLimit, DeadlineMS: 600_000})
		if errors.Is(err, retrieve.ErrInvalid) || err == nil && result.Total > retrieve.MaxLimit { // not indexed, or too many to list
			s.skipped++
			continue
		} else if err != nil {
			return err
		}
		grepped, _, err := ripgrep(ctx, b.Source, method.Name)
		if err != nil {
			return err
		}
		s.tokens, s.grepTokens = s.tokens+tokens.Count(verbs.Style{}.Result(result)), s.grepTokens+tokens.Count(grepped)
		s.add(known, method, result, o.misses)
	}
	s.report(b, o.language, len(known.Methods))
	return nil
}

// add judges the lines of one answer. It passes over implementations, and lines that the compiler cannot judge.
func (s *score) add(known *truth, method method, result retrieve.Result, misses io.Writer) {
	verdicts := known.verdicts(method)
	listed := map[line]bool{}
	for _, f := range result.Fragments {
		at := line{f.Path, f.StartLine}
		uses := slices.DeleteFunc(f.Uses, func(use retrieve.Use) bool { return use.Kind == retrieve.UseImplementation })
		isResolved := slices.ContainsFunc(uses, func(use retrieve.Use) bool { return use.Match == retrieve.Resolved })
		switch right := verdicts[at] == isUse; {
		case len(uses) == 0:
			continue
		case verdicts[at] == unknown || !slices.Contains(known.Files, f.Path):
			s.unjudged++
		case isResolved:
			if s.resolved++; right {
				s.rightlyResolved++
			} else {
				fmt.Fprintf(misses, "wrong %s:%d for %s:%d: %s\n", f.Path, f.StartLine, method.Path, method.Line, f.Content)
			}
		default:
			if s.possible++; right {
				s.rightlyPossible++
				fmt.Fprintf(misses, "unresolved %s:%d for %s:%d: %s\n", f.Path, f.StartLine, method.Path, method.Line, f.Content)
			}
		}
		listed[at] = true
	}
	for at, verdict := range verdicts {
		if verdict == isUse || verdict == isOther {
			s.byName++
		}
		if verdict != isUse {
			continue
		}
		if s.uses++; !listed[at] {
			fmt.Fprintf(misses, "missing %s:%d for %s:%d: %s\n", at.Path, at.Line, method.Path, method.Line, method.Name)
		}
	}
}

func (s *score) report(b *harness.Bench, language string, methods int) {
	share := func(measure string, part, whole int) harness.Row {
		return harness.Figure(measure, float64(part)/float64(cmp.Or(whole, 1)), harness.Share).Noting("%d of %d lines", part, whole)
	}
	precision, recall := 0.95, 0.80
	if language == "go" {
		precision, recall = 0.97, 0.90
	}
	b.Add(
		harness.Figure("Methods", methods-s.skipped, harness.Count).Noting("%d more are not indexed, or have over %d lines", s.skipped, retrieve.MaxLimit),
		share("Precision of the name alone, in code", s.uses, s.byName),
		share("Precision of resolved uses", s.rightlyResolved, s.resolved).AtLeast(precision),
		share("Recall of resolved uses", s.rightlyResolved, s.uses).AtLeast(recall),
		share("Precision with possible uses", s.rightlyResolved+s.rightlyPossible, s.resolved+s.possible),
		share("Recall with possible uses", s.rightlyResolved+s.rightlyPossible, s.uses).AtLeast(0.98),
		harness.Figure("Listed lines that the compiler cannot judge", s.unjudged, harness.Count),
		harness.Figure("Tokens", s.tokens, harness.Count).Beside("rg -nw", float64(s.grepTokens)).RatioAtMost(1),
	)
}
