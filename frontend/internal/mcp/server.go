// Package mcp serves code search to agents by the Model Context Protocol.
package mcp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/codeindex-go/indexer/frontend/internal/status"
	"github.com/codeindex-go/indexer/internal/render"
	"github.com/codeindex-go/indexer/retrieve"
)

// DefaultDeadline is how long a tool call may wait for indexing.
const DefaultDeadline = 10 * time.Second

// answerTime is the part of the deadline that is kept for the query itself.
const answerTime = 500 * time.Millisecond

// Backend answers the tools. It may also be an [Awaiter] and a [SkipLister].
type Backend interface {
	retrieve.Searcher
	retrieve.Navigator
	retrieve.Lister
}

// Awaiter is a backend whose indexes may still be building.
type Awaiter interface {
	// Await returns once the repositories, or all, can be searched in full.
	// Meanwhile the likely answers to the query are indexed first.
	Await(ctx context.Context, query string, repos ...string) error
}

// SkipLister is a backend that knows why files are not indexed.
type SkipLister interface {
	Skipped(ctx context.Context, repo string) ([]retrieve.SkippedFile, error)
}

// Config describes a server. Only Backend is needed.
type Config struct {
	Backend Backend
	// Roots are the backend's repositories, if they are directories of this machine.
	Roots []string
	// Published says that they are a cluster's copies instead.
	Published bool
	// Unusable says why there is nothing to search, and what to do. Every tool answers with it.
	Unusable error
	Deadline time.Duration
	Version  string
	Log      *slog.Logger
}

type server struct{ Config }

// Serve speaks the protocol until in ends or ctx is cancelled, and then returns nil.
func Serve(ctx context.Context, config Config, in io.Reader, out io.Writer) error {
	s := &server{config}
	if s.Deadline == 0 {
		s.Deadline = DefaultDeadline
	}
	if s.Log == nil {
		s.Log = slog.New(slog.DiscardHandler)
	}
	protocol := sdk.NewServer(&sdk.Implementation{Name: "indexer", Title: "Code search", Version: s.Version}, &sdk.ServerOptions{
		Instructions: s.instructions(),
		Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}},
	})
	if err := s.addTools(ctx, protocol); err != nil {
		return err
	}
	lines := newLines(in, out)
	err := protocol.Run(ctx, &sdk.IOTransport{Reader: lines, Writer: lines})
	if errors.Is(err, context.Canceled) || errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func (s *server) instructions() string {
	if s.Unusable != nil {
		return s.Unusable.Error()
	}
	where := "the indexed repositories"
	if len(s.Roots) > 0 {
		where = render.SafeLine(strings.Join(s.Roots, ", "))
	}
	freshness := "as they are now, your latest edits included. "
	if s.Published {
		where, freshness = "the repositories that are published to a cluster, which need no checkout",
			"as they were published, each with its repository and commit; your own edits are not in them. "
	}
	return "Finds code in " + where + ". Results are exact lines of the files " + freshness +
		"Use search when you can describe the code, definition or references when you know its name, " +
		"and outline to get your bearings before reading whole files. Relative paths count from the repository's root."
}

// await gives unfinished indexes until the deadline, and says how far those are that need longer.
func (s *server) await(ctx context.Context, query string, repos []string) []string {
	awaiter, ok := s.Backend.(Awaiter)
	if !ok {
		return nil
	}
	waitCtx, cancel := context.WithTimeout(ctx, max(s.Deadline-answerTime, s.Deadline/2))
	defer cancel()
	if !errors.Is(awaiter.Await(waitCtx, query, repos...), context.DeadlineExceeded) {
		return nil // the query itself reports an unknown repository or a failed sync
	}
	return s.remarks(ctx, repos, progress)
}

// remarks returns what there is to say of the repositories, or of all.
func (s *server) remarks(ctx context.Context, repos []string, remark func(retrieve.Repo) string) (remarks []string) {
	all, _ := s.Backend.Repos(ctx)        // an answer is better without remarks than not given
	chosen, _ := setOf(all).Choose(repos) // the query itself reports a wrong name
	for _, repo := range chosen {
		if text := remark(repo); text != "" {
			remarks = append(remarks, text)
		}
	}
	return remarks
}

func progress(repo retrieve.Repo) string {
	if repo.Progress == nil {
		return ""
	}
	return fmt.Sprintf("%s is still being indexed (%s), so this answer may be partial; ask again shortly", repo.Root, status.Progress(*repo.Progress))
}

func emptiness(repo retrieve.Repo) string {
	if repo.MerkleRoot == "" || repo.Files > 0 {
		return ""
	}
	return fmt.Sprintf("nothing is indexed in %s; status, with skipped, lists what is left out and why", repo.Root)
}

// withWarnings puts the warnings first, where a client that cuts long text short keeps them.
func withWarnings(warnings []string, text string) string {
	var out strings.Builder
	for _, warning := range warnings {
		out.WriteString("note: " + render.SafeLine(warning) + "\n")
	}
	if len(warnings) > 0 {
		out.WriteByte('\n')
	}
	return out.String() + text
}

// explain adds to an error what may have caused it.
func explain(err error, warnings []string) error {
	return errors.New(strings.Join(slices.Concat([]string{err.Error()}, warnings), "\nnote: "))
}
