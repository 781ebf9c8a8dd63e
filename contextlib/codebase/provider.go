package codebase

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/codeindex-go/indexer/contextlib/chat"
	"github.com/codeindex-go/indexer/contextlib/entry"
	"github.com/codeindex-go/indexer/contextlib/feature"
	"github.com/codeindex-go/indexer/contextlib/internal/toolkit"
	"github.com/codeindex-go/indexer/contextlib/workspace"
	"github.com/codeindex-go/indexer/retrieve"
)

// toolTokens is the most code in one tool result.
const toolTokens = 4000

// NewProvider returns a provider of the tools search_code, outline_code and
// find_definition, for an agent in dir. Without FileRetrievalTools it gives nothing.
// If its chain has a workspace, the tools keep to that one's scope.
func NewProvider(index Index, dir string) chat.Provider { return provider{index: index, dir: dir} }

type provider struct {
	index Index
	dir   string
	flags feature.Flags
	scope workspace.Scope // zero without a workspace
}

func (provider) Name() string { return "codebase" }
func (provider) Kind() string { return "codebase" }

func (p provider) Provide(_ context.Context, turn chat.Turn) (chat.Contribution, error) {
	if p.flags = turn.Flags; !p.flags.Has(feature.FileRetrievalTools) {
		return chat.Contribution{}, nil
	}
	p.scope, _ = workspace.ScopeIn(turn.Providers)
	got := chat.Contribution{
		Instructions: "The code is indexed. Use search_code when you know what code does but not where it is, find_definition when you have " +
			"a name, and outline_code to see what a file or directory holds before you read it.",
		Tools: []chat.Tool{
			toolkit.New("search_code", "Find the code that answers a question. The result is a ranked sample, not every match.", p.search),
			toolkit.New("outline_code", "List a file's symbols with their lines, or the main ones of a directory.", p.outline),
			toolkit.New("find_definition", "Show where a name is defined.", p.define),
		},
	}
	if p.scope.Policy == workspace.ApproveOutside {
		got.Instructions += ` They keep to the workspace. With the repo "` + everywhere + `" they look beyond it, once the user approves.`
	}
	for i, tool := range got.Tools {
		if p.scope.Root != "" {
			got.Tools[i] = scopedTool{tool}
		}
	}
	return got, nil
}

// everywhere, as a call's repo, asks for all the code, in the workspace or not.
const everywhere = "*"

// look returns the repositories that a call may search, or the one that it names. If its
// name or path asks for code outside the workspace, the policy decides.
func (p provider) look(ctx context.Context, name, path string) (*View, []retrieve.Repo, error) {
	whole, err := Look(ctx, p.index, p.dir, p.flags)
	if err != nil {
		return nil, nil, err
	}
	if len(whole.repos) == 0 {
		return nil, nil, fmt.Errorf("no synced index holds %s; look at its files another way", p.dir)
	}
	view := whole
	if p.scope.Root != "" {
		view = whole.Within(p.scope)
	}
	named := func(v *View) []retrieve.Repo {
		return slices.DeleteFunc(slices.Clone(v.repos), func(repo retrieve.Repo) bool {
			return name != "" && name != everywhere && name != repo.Name && name != repo.Root
		})
	}
	asked, allowed := named(whole), named(view)
	if len(asked) == 0 {
		return nil, nil, fmt.Errorf("there is no repository %q to search; use one of: %s", name, strings.Join(rootsOf(view.repos), ", "))
	}
	staysInside := slices.ContainsFunc(allowed, func(repo retrieve.Repo) bool { _, ok := view.narrow(repo.Root, path); return ok })
	if view == whole || staysInside && name != everywhere {
		return view, allowed, nil
	}
	if name != everywhere && len(allowed) > 0 {
		asked = allowed // only the path leads outside
	}
	return whole, asked, p.leave(ctx, asked)
}

func rootsOf(repos []retrieve.Repo) []string {
	roots := make([]string, len(repos))
	for i, repo := range repos {
		roots[i] = repo.Root
	}
	return roots
}

type searchArgs struct {
	Query string `json:"query" about:"a question, or words that the code would use"`
	Path  string `json:"path,omitempty" about:"only this directory or glob, from the repository's root"`
	Repo  string `json:"repo,omitempty" about:"only this codebase, by name or path"`
}

func (p provider) search(ctx context.Context, args searchArgs) (string, error) {
	query := retrieve.Query{Text: args.Query}
	if args.Path != "" {
		query.Paths = []string{args.Path}
	}
	if err := query.Validate(); err != nil {
		return "", err
	}
	view, repos, err := p.look(ctx, args.Repo, args.Path)
	if err != nil {
		return "", err
	}
	found, warnings := view.search(ctx, query, repos, toolTokens)
	var result retrieve.Result
	for _, e := range found {
		result.Fragments = append(result.Fragments, e.(entry.Fragments).Fragments...)
	}
	for _, warning := range warnings {
		result.Warnings = append(result.Warnings, warning.String())
	}
	return p.answer().fragments(view, result), ctx.Err()
}

type defineArgs struct {
	Name string `json:"name" about:"plain, or qualified as in Server.Close"`
	Repo string `json:"repo,omitempty" about:"only this codebase, by name or path"`
}

func (p provider) define(ctx context.Context, args defineArgs) (string, error) {
	view, repos, err := p.look(ctx, args.Repo, "")
	if err != nil {
		return "", err
	}
	// One query takes one filter, so a repository that holds the workspace is asked alone.
	roots := rootsOf(repos)
	groups := [][]string{slices.DeleteFunc(slices.Clone(roots), func(root string) bool { return view.subdirectory(root) != "" })}
	for _, root := range roots {
		if view.subdirectory(root) != "" {
			groups = slices.Insert(groups, 0, []string{root})
		}
	}
	groups = slices.DeleteFunc(groups, func(group []string) bool { return len(group) == 0 })
	var all retrieve.Result
	for _, group := range groups {
		result, err := view.find(ctx, p.index.Definitions, retrieve.Query{Text: args.Name, Repos: group, Limit: 10, MaxTokens: toolTokens / len(groups)})
		if err != nil {
			return "", err
		}
		all.Fragments, all.Warnings, all.Total = append(all.Fragments, result.Fragments...), append(all.Warnings, result.Warnings...), all.Total+result.Total
	}
	return p.answer().fragments(view, all), nil
}

type outlineArgs struct {
	Path string `json:"path,omitempty" about:"from the repository's root; by default the root"`
	Repo string `json:"repo,omitempty" about:"a codebase's name or path; by default the current one"`
}

func (p provider) outline(ctx context.Context, args outlineArgs) (string, error) {
	view, repos, err := p.look(ctx, args.Repo, args.Path)
	if err != nil {
		return "", err
	}
	path, inside := view.narrow(repos[0].Root, args.Path)
	if !inside {
		return "", fmt.Errorf("%s is %w in %s; name the repository that you mean", args.Path, workspace.ErrOutside, repos[0].Root)
	}
	outlines, err := p.index.Outline(ctx, retrieve.OutlineQuery{Repo: repos[0].Root, Path: path, MaxTokens: toolTokens})
	if err != nil {
		return "", err
	}
	return p.answer().outlines(view, outlines), nil
}

func (p provider) answer() *answer { return &answer{workspace: p.scope.Root} }
