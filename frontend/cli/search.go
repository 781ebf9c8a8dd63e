package cli

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/codeindex-go/indexer/chunker"
	"github.com/codeindex-go/indexer/internal/render"
	"github.com/codeindex-go/indexer/internal/search/filter"
	"github.com/codeindex-go/indexer/retrieve"
)

// queryCommand is a command that answers with fragments.
type queryCommand struct {
	*app
	scope
	query retrieve.Query
	find  func(backend, context.Context, retrieve.Query) (retrieve.Result, error)
}

func (q *queryCommand) attach(command *cobra.Command) *cobra.Command {
	flags := command.Flags()
	q.addFlags(flags)
	flags.IntVarP(&q.query.Limit, "limit", "k", 0, "the most results to show (default 10)")
	flags.StringArrayVar(&q.query.Paths, "path", nil, "only this directory or `glob`; may be repeated")
	flags.StringArrayVar(&q.query.Exclude, "exclude", nil, "not this directory or `glob`; may be repeated")
	flags.StringSliceVar(&q.query.Languages, "lang", nil, "only this `language`; may be repeated")
	flags.IntVar(&q.query.MaxTokens, "max-tokens", 0, "pack whole fragments into this many tokens")
	flags.BoolVar(&q.query.Files, "files", false, "show each file once, with its best fragment")
	_ = command.RegisterFlagCompletionFunc("lang", cobra.FixedCompletions(chunker.Languages(), cobra.ShellCompDirectiveNoFileComp))
	command.RunE = q.run
	return command
}

func (q *queryCommand) run(command *cobra.Command, args []string) error {
	start, ctx := time.Now(), command.Context()
	if q.query.Text = strings.Join(args, " "); q.query.Text == "-" {
		text, err := io.ReadAll(io.LimitReader(q.stdin, retrieve.MaxQueryBytes+1))
		if err != nil {
			return err
		}
		q.query.Text = string(text)
	}
	if command.Flags().Changed("limit") && q.query.Limit == 0 {
		return usagef("-k is 0; ask for 1 to %d results", retrieve.MaxLimit)
	}
	// Before the sync, which may take minutes.
	if err := q.query.Validate(); err != nil {
		return err
	}
	if err := q.checkGlobs(slices.Concat(q.query.Paths, q.query.Exclude)); err != nil {
		return err
	}
	if q.deadline > 0 {
		q.wanted = q.query.Text
	}
	result, c, err := ask(ctx, q.app, q.scope, func(c *session) (retrieve.Result, error) {
		query := q.query
		query.Repos, query.Paths, query.Exclude = c.roots, q.fromRoot(query.Paths, c.roots), q.fromRoot(query.Exclude, c.roots)
		return q.find(c.backend, ctx, query)
	})
	if err != nil {
		return err
	}
	result.Warnings = append([]string{}, slices.Concat(c.warnings, result.Warnings)...)
	if q.warn(result.Warnings...); len(result.Fragments) == 0 && !q.json {
		q.say("no results")
	}
	document := struct {
		retrieve.Result
		ElapsedMS float64 `json:"elapsed_ms"`
	}{result, milliseconds(time.Since(start))}
	return q.print(document, func(style render.Style) string {
		style.ShowRepo = len(c.roots) != 1
		return style.Result(result)
	})
}

func milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

func (a *app) searchCommand() *cobra.Command {
	q := &queryCommand{app: a, find: backend.Search}
	command := q.attach(&cobra.Command{
		Use:   "search QUERY",
		Short: "Find the fragments that answer a question",
		Long: `Find the fragments that answer a question, a name or a whole bug report.
The index is built or refreshed first. A QUERY of - is read from standard input.`,
		Example: `  indexer search "where are failed uploads retried"
  indexer search parseHeader --lang go --exclude '*_test.go'
  indexer search - --files -k 5 < bug-report.txt`,
		Args: cobra.MinimumNArgs(1),
	})
	modes := []string{string(retrieve.Hybrid), string(retrieve.Lexical), string(retrieve.Semantic), string(retrieve.Outline)}
	command.Flags().StringVar((*string)(&q.query.Mode), "mode", modes[0], "the evidence to use: "+strings.Join(modes, ", "))
	command.Flags().BoolVar(&q.query.Explain, "explain", false, "show each signal's share of the score")
	_ = command.RegisterFlagCompletionFunc("mode", cobra.FixedCompletions(modes, cobra.ShellCompDirectiveNoFileComp))
	return command
}

func (a *app) defCommand() *cobra.Command {
	return (&queryCommand{app: a, find: backend.Definitions}).attach(&cobra.Command{
		Use:     "def NAME",
		Short:   "Show where a name is defined",
		Example: "  indexer def Server.Shutdown",
		Args:    cobra.ExactArgs(1),
	})
}

func (a *app) refsCommand() *cobra.Command {
	return (&queryCommand{app: a, find: backend.References}).attach(&cobra.Command{
		Use:     "refs NAME",
		Short:   "Show the fragments that use a name, and count them all",
		Long:    "Show the fragments that use a name, and count them all. They are matched by name alone, not by type or scope.",
		Example: "  indexer refs parseHeader -k 100",
		Args:    cobra.ExactArgs(1),
	})
}

func (a *app) similarCommand() *cobra.Command {
	q := &queryCommand{app: a}
	q.find = func(b backend, ctx context.Context, query retrieve.Query) (retrieve.Result, error) {
		if colon := strings.LastIndexByte(query.Text, ':'); colon > 0 {
			query.Text = q.resolve(query.Text[:colon], query.Repos) + query.Text[colon:]
		}
		return b.Similar(ctx, query)
	}
	return q.attach(&cobra.Command{
		Use:     "similar PATH:LINE",
		Short:   "Find code like the fragment at a line",
		Example: "  indexer similar src/upload.go:42",
		Args:    cobra.ExactArgs(1),
	})
}

// checkGlobs refuses an unclosed bracket, unless a real name has it.
func (s *scope) checkGlobs(patterns []string) error {
	if s.all || s.remote != "" {
		return nil // only the query can tell
	}
	for _, pattern := range patterns {
		if _, asGlob := filter.New([]string{pattern}, nil, nil); asGlob == nil {
			continue
		}
		root, _ := rootOf(s.repos)
		places := append([]string{".", root}, s.repos...)
		resolved := filter.Resolve([]string{pattern}, func(name filter.Probe) bool { return slices.ContainsFunc(places, name.OnDisk) })
		if _, err := filter.New(resolved, nil, nil); err != nil && !filepath.IsAbs(pattern) {
			return fmt.Errorf("%w: %w", retrieve.ErrInvalid, err)
		}
	}
	return nil
}
