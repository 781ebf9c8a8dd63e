package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/codeindex-go/indexer/internal/render"
	"github.com/codeindex-go/indexer/retrieve"
)

// mostSkipped bounds the left-out files that status lists for a repository.
const mostSkipped = 200

// mostListed bounds the repositories that status lists, of a cluster's thousands.
const mostListed = 100

type repoArg struct {
	Repo string `json:"repo,omitempty" jsonschema:"Only this repository, by root or name. Default: all."`
}

type listArgs struct {
	repoArg
	K         int    `json:"k,omitempty" jsonschema:"The most results, up to 1000. Default: 10."`
	Lang      string `json:"lang,omitempty" jsonschema:"Only this language, such as go, python or typescript."`
	MaxTokens int    `json:"max_tokens,omitempty" jsonschema:"Return as many whole fragments as fit in this many tokens."`
}

type filterArgs struct {
	listArgs
	Path string `json:"path,omitempty" jsonschema:"Only this directory, file or glob, such as src/net or **/*_test.go."`
}

type searchArgs struct {
	Query string `json:"query" jsonschema:"What the code does, in plain words; or identifiers, an error message, a stack trace or a whole bug report. Not a regular expression."`
	filterArgs
}

type nameArgs struct {
	Name string `json:"name" jsonschema:"An identifier, such as parseHeader or Server.Close."`
	filterArgs
}

type similarArgs struct {
	Path string `json:"path" jsonschema:"The file that holds the example."`
	Line int    `json:"line" jsonschema:"Any line of the example, counting from 1."`
	listArgs
}

type outlineArgs struct {
	Path string `json:"path,omitempty" jsonschema:"A file or directory. Default: the whole repository."`
	repoArg
	MaxTokens int `json:"max_tokens,omitempty" jsonschema:"The budget. Default: 2000 for a directory, none for a file."`
}

type statusArgs struct {
	repoArg
	Skipped bool `json:"skipped,omitempty" jsonschema:"Also list files that are left out, each with its reason."`
}

type statusResult struct {
	Repos []retrieve.Repo `json:"repos"`
}

func (s *server) addTools(life context.Context, protocol *sdk.Server) {
	t := toolbox{s, protocol, life}
	addTool(t, "search", "Search code",
		"Find code by what it does or by the words in it, and get the best-matching fragments with their paths and lines. "+
			"Start here when you do not know the name or the file. The result is a ranked sample, never every match: "+
			"for all uses of a name call references, and for where it is defined call definition.",
		func(ctx context.Context, in searchArgs) (retrieve.Result, string, error) {
			return s.find(ctx, s.Backend.Search, s.filtered(in.Query, in.filterArgs))
		})
	addTool(t, "outline", "Outline a file or directory",
		"List the symbols of a file with their line ranges, or map a directory by its most central symbols. "+
			"It returns no code, so it is a cheap way to learn a layout and choose which lines to read.",
		s.outline)
	addTool(t, "definition", "Find a definition",
		"Get the whole definition of a function, method, type or constant whose name you know, with its doc comment; of a large type, its head and members. "+
			"If several things have the name, all are counted; qualify it (Server.Close) to choose.",
		func(ctx context.Context, in nameArgs) (retrieve.Result, string, error) {
			return s.find(ctx, s.Backend.Definitions, s.filtered(in.Name, in.filterArgs))
		})
	addTool(t, "references", "Find references",
		"Get the fragments that use a name, and the total of them: use it before a rename or a change of signature. "+
			"Only k are shown, so raise k or narrow by path if the total is larger. It matches by name alone, not by type or scope, "+
			"so comments, strings and other things of that name are included.",
		func(ctx context.Context, in nameArgs) (retrieve.Result, string, error) {
			return s.find(ctx, s.Backend.References, s.filtered(in.Name, in.filterArgs))
		})
	addTool(t, "similar", "Find similar code",
		"Find code that resembles the fragment at a line of a file: duplicates, parallel implementations, "+
			"other places that may need the same fix. The result is a ranked sample.",
		func(ctx context.Context, in similarArgs) (retrieve.Result, string, error) {
			return s.find(ctx, s.Backend.Similar, in.query(fmt.Sprintf("%s:%d", in.Path, in.Line)))
		})
	addTool(t, "status", "Show index status",
		"Show which repositories are served, how far their indexing is, and why files are left out. "+
			"Call it when results seem to be missing; the other tools need no call before them.",
		s.status)
}

type toolbox struct {
	*server
	protocol *sdk.Server
	life     context.Context // ends the calls in progress, which the protocol's shutdown waits for
}

// addTool adds a read-only tool that answers with structured content and its text.
func addTool[In, Out any](t toolbox, name, title, description string, run func(context.Context, In) (Out, string, error)) {
	tool := &sdk.Tool{
		Name: name, Title: title, Description: description,
		Annotations: &sdk.ToolAnnotations{ReadOnlyHint: true, IdempotentHint: true, DestructiveHint: new(false), OpenWorldHint: new(false)},
	}
	sdk.AddTool(t.protocol, tool, func(ctx context.Context, _ *sdk.CallToolRequest, in In) (_ *sdk.CallToolResult, out Out, err error) {
		if t.Unusable != nil {
			return nil, out, t.Unusable
		}
		defer func() { // few hosts restart a server that dies
			if cause := recover(); cause != nil {
				t.Log.Error("panic", "tool", name, "cause", cause, "stack", string(debug.Stack()))
				err = fmt.Errorf("a bug in indexer ended the call: %v; please report it with the server's log", cause)
			}
		}()
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(t.life, cancel)()
		start := time.Now()
		out, text, err := run(ctx, in)
		t.Log.Debug("tool call", "tool", name, "elapsed_ms", time.Since(start).Milliseconds(), "error", err)
		if err != nil {
			return nil, out, errors.New(render.Safe(err.Error()))
		}
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: text}}}, out, nil
	})
}

func listOf(value string) []string {
	if value == "" {
		return nil
	}
	return []string{value}
}

func (in listArgs) query(text string) retrieve.Query {
	return retrieve.Query{Text: text, Limit: in.K, MaxTokens: in.MaxTokens, Repos: listOf(in.Repo), Languages: listOf(in.Lang)}
}

// filtered takes an absolute path too, as agents often give one, and as results have with several roots.
func (s *server) filtered(text string, in filterArgs) retrieve.Query {
	nearest, path := "", in.Path
	for _, root := range s.Roots {
		if rel, err := filepath.Rel(root, in.Path); err == nil && filepath.IsLocal(rel) && len(root) > len(nearest) {
			nearest, path = root, filepath.ToSlash(rel)
		}
	}
	in.Repo = cmp.Or(nearest, in.Repo)
	query := in.query(text)
	if path != "." {
		query.Paths = listOf(path)
	}
	return query
}

func (s *server) style() render.Style { return render.Style{ShowRepo: len(s.Roots) != 1} }

type finder func(context.Context, retrieve.Query) (retrieve.Result, error)

func (s *server) find(ctx context.Context, find finder, query retrieve.Query) (retrieve.Result, string, error) {
	if err := query.Validate(); err != nil { // before the wait
		return retrieve.Result{}, "", err
	}
	warnings := s.await(ctx, query.Text, query.Repos)
	result, err := find(ctx, query)
	if err != nil {
		return result, "", explain(err, warnings)
	}
	if len(result.Fragments) == 0 {
		warnings = append(warnings, s.remarks(ctx, query.Repos, emptiness)...)
	}
	result.Warnings = append([]string{}, slices.Concat(warnings, result.Warnings)...)
	return result, withWarnings(result.Warnings, cmp.Or(s.style().Result(result), "no results\n")), nil
}

func (s *server) outline(ctx context.Context, in outlineArgs) (retrieve.Outlines, string, error) {
	warnings := s.await(ctx, in.Path, listOf(in.Repo))
	result, err := s.Backend.Outline(ctx, retrieve.OutlineQuery{Repo: in.Repo, Path: in.Path, MaxTokens: in.MaxTokens})
	if err != nil {
		return result, "", explain(err, warnings)
	}
	result.Warnings = append([]string{}, slices.Concat(warnings, result.Warnings)...)
	return result, withWarnings(result.Warnings, cmp.Or(s.style().Outlines(result), "no symbols\n")), nil
}

func isNamed(repo retrieve.Repo, name string) bool {
	return repo.Root == filepath.Clean(name) || repo.Name == name || strings.HasSuffix(repo.Name, "/"+name)
}

func (s *server) status(ctx context.Context, in statusArgs) (result statusResult, text string, err error) {
	all, err := s.Backend.Repos(ctx)
	if err != nil {
		return result, "", err
	}
	result.Repos = []retrieve.Repo{}
	var roots, warnings []string
	for _, repo := range all {
		if roots = append(roots, repo.Root); in.Repo != "" && !isNamed(repo, in.Repo) {
			continue
		}
		if lister, ok := s.Backend.(SkipLister); ok && in.Skipped {
			files, err := lister.Skipped(ctx, repo.Root)
			if err != nil {
				warnings = append(warnings, err.Error())
			} else if repo.SkippedFiles = files[:min(len(files), mostSkipped)]; len(files) > mostSkipped {
				warnings = append(warnings, fmt.Sprintf("%d of the %d files left out of %s are listed; `indexer status --skipped` lists all", mostSkipped, len(files), repo.Root))
			}
		}
		result.Repos = append(result.Repos, repo)
	}
	if len(roots) > mostListed {
		roots = append(roots[:mostListed], "and more")
	}
	if len(result.Repos) > mostListed {
		warnings = append(warnings, fmt.Sprintf("%d of %d repositories are listed; name one with repo", mostListed, len(result.Repos)))
		result.Repos = result.Repos[:mostListed]
	}
	if in.Repo != "" && len(result.Repos) == 0 {
		return result, "", fmt.Errorf("unknown repository %q; those known are: %s", in.Repo, strings.Join(roots, ", "))
	}
	return result, withWarnings(warnings, cmp.Or(s.style().Repos(result.Repos), "no repositories\n")), nil
}
