package codebase

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/codeindex-go/indexer/contextlib/chat"
	"github.com/codeindex-go/indexer/contextlib/entry"
	"github.com/codeindex-go/indexer/contextlib/internal/mask"
	"github.com/codeindex-go/indexer/contextlib/internal/toolkit"
	"github.com/codeindex-go/indexer/contextlib/workspace"
	"github.com/codeindex-go/indexer/retrieve"
	"github.com/codeindex-go/indexer/verbs"
)

const (
	toolTokens  = 4000 // the most code in one tool result
	toolResults = 10
)

// verbTool is one of the index's verbs as a tool.
type verbTool struct {
	provider
	verb verbs.Verb
}

// newCall leaves the model only the subject and the place to look. The tool sets the size of the answer.
func (t verbTool) newCall() *verbs.Call {
	call := t.verb.NewCall()
	for i, p := range call.Params {
		if p.Role == verbs.Option || p.Role == verbs.Limit || p.Role == verbs.Budget {
			call.Params[i].Key = ""
		}
	}
	return call
}

func (t verbTool) Spec() chat.ToolSpec {
	return chat.ToolSpec{Name: t.verb.Agent.Name, Description: t.verb.Agent.Details, Schema: t.newCall().Schema()}
}

func (t verbTool) Call(ctx context.Context, request chat.ToolCall) (string, error) {
	call := t.newCall()
	if err := cmp.Or(call.Decode([]byte(request.Arguments)), call.Query.Validate()); err != nil {
		return "", err
	}
	repo, place := call.Param(verbs.Repos), call.Param(verbs.Filter)
	if place.Value == nil {
		place = call.Param(verbs.Path)
	}
	path := cmp.Or(place.Strings()...)
	view, repos, err := t.look(ctx, cmp.Or(repo.Strings()...), path)
	if err != nil {
		return "", err
	}
	var backend any = backendOf(t.index)
	groups := view.groups(repos)
	if _, takesOne := repo.Value.(*string); takesOne {
		groups = [][]string{{repos[0].Root}}
	}
	routed := t.verb.Name == "search"
	if routed {
		backend, groups = router{view, repos}, [][]string{nil}
	}
	out := toolResult{view: view, workspace: t.scope.Root}
	for _, roots := range groups {
		if !routed {
			switch narrowed, inside := view.narrow(roots[0], path); {
			case !inside && len(groups) == 1:
				return "", fmt.Errorf("%s is %w in %s; name the repository that you mean", path, workspace.ErrOutside, roots[0])
			case !inside:
				continue
			case narrowed == "":
				place.Set()
			default:
				place.Set(narrowed)
			}
		}
		repo.Set(roots...)
		setInt(call.Param(verbs.Limit), toolResults)
		setInt(call.Param(verbs.Budget), toolTokens/len(groups))
		if err := call.Run(ctx, backend); err != nil {
			return "", err
		}
		out.add(call.Answer)
	}
	return out.String(), nil
}

func setInt(p verbs.Param, n int) {
	if value, ok := p.Value.(*int); ok {
		*value = n
	}
}

// groups splits repositories into queries. One query takes one filter, so a repository that holds the workspace is asked alone.
func (v *View) groups(repos []retrieve.Repo) (groups [][]string) {
	var whole []string
	for _, repo := range repos {
		if v.subdirectory(repo.Root) == "" {
			whole = append(whole, repo.Root)
		} else {
			groups = append(groups, []string{repo.Root})
		}
	}
	if whole != nil {
		groups = append(groups, whole)
	}
	return groups
}

// router searches as automatic retrieval does, with a mode and a share of the budget for each repository.
type router struct {
	view  *View
	repos []retrieve.Repo
}

func (r router) Search(ctx context.Context, query retrieve.Query) (result retrieve.Result, err error) {
	found, warnings := r.view.search(ctx, query, r.repos, query.MaxTokens)
	for _, e := range found {
		result.Fragments = append(result.Fragments, e.(entry.Fragments).Fragments...)
	}
	for _, warning := range warnings {
		result.Warnings = append(result.Warnings, warning.String())
	}
	return result, ctx.Err()
}

// toolResult is the text of some answers: the scope on the first line, and the warnings last.
type toolResult struct {
	view       *View
	workspace  string // its root, or "" if there is none
	hasOutside bool
	texts      []string
	warnings   []string
}

func (r *toolResult) add(answer verbs.Answer) {
	answer.Edit(r.view.admits, mask.File)
	r.warnings = append(r.warnings, *answer.Notes()...)
	if answer.Empty() != "" {
		return
	}
	style := verbs.Style{FullPaths: true, Note: r.note}
	if r.view.root == r.view.dir {
		style.Home = r.view.root
	}
	r.texts = append(r.texts, answer.Text(style))
}

// note marks a file that is outside the workspace.
func (r *toolResult) note(root, file string) string {
	if r.workspace == "" || isInside(r.workspace, root, file) {
		return ""
	}
	r.hasOutside = true
	return " (" + workspace.Outside + ")"
}

func (r *toolResult) String() string {
	text := strings.Join(slices.Insert(r.warnings, 0, cmp.Or(strings.Join(r.texts, "\n"), "Nothing was found.")), "\nWarning: ")
	switch {
	case r.workspace == "":
		return text
	case r.hasOutside:
		return toolkit.JSON(scopeHeader{Scope: workspace.Outside}) + "\n" + text
	}
	return toolkit.JSON(scopeHeader{Scope: workspace.Inside}) + "\n" + text
}
