package codebase

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/codeindex-go/indexer/contextlib/chat"
	"github.com/codeindex-go/indexer/contextlib/internal/files"
	"github.com/codeindex-go/indexer/contextlib/internal/toolkit"
	"github.com/codeindex-go/indexer/contextlib/workspace"
	"github.com/codeindex-go/indexer/retrieve"
)

// Within returns the view as a workspace's policy leaves it: under any but AllowAll, only the code inside the root.
func (v *View) Within(scope workspace.Scope) *View {
	if scope.Policy == workspace.AllowAll {
		return v
	}
	inside := *v
	inside.limit = scope.Root
	if root, err := files.Canonical(scope.Root); err == nil {
		inside.limit = root
	}
	inside.repos = slices.DeleteFunc(slices.Clone(v.repos), func(repo retrieve.Repo) bool {
		_, held := files.Within(inside.limit, repo.Root)
		return !held && inside.subdirectory(repo.Root) == ""
	})
	if len(inside.repos) == 0 && len(v.repos) > 0 {
		reason := "no code is retrieved, as every repository is outside this workspace; index it, or use the policy allow_all"
		inside.warnings = append(slices.Clip(v.warnings), chat.Warning{Topic: chat.AboutRetrieval, Subject: scope.Root, Reason: reason})
	}
	return &inside
}

// subdirectory returns the workspace's path in a repository of which the view has only that part, or "".
func (v *View) subdirectory(root string) string {
	if rel, holds := files.Within(root, v.limit); v.limit != "" && holds && rel != "." {
		return filepath.ToSlash(rel)
	}
	return ""
}

// narrow turns a path or glob of a repository into one inside the view. It fails if that would leave nothing.
func (v *View) narrow(root, pattern string) (narrowed string, ok bool) {
	top := v.subdirectory(root)
	if top == "" {
		return pattern, true
	}
	if rel, inside := files.Within(root, pattern); filepath.IsAbs(pattern) && inside {
		pattern = rel
	}
	switch pattern = path.Clean("./" + filepath.ToSlash(pattern)); {
	case pattern == "." || strings.HasPrefix(top+"/", pattern+"/"):
		return top, true
	case strings.HasPrefix(pattern, top+"/"):
		return pattern, true
	case strings.HasPrefix(pattern, "**/") || !strings.Contains(pattern, "/") && strings.ContainsAny(pattern, "*?{"):
		return top + "/**/" + strings.TrimPrefix(pattern, "**/"), true
	}
	return "", false
}

// isInside reports whether a repository's file really lies in a directory. One in a cluster lies in none.
func isInside(dir, root, file string) bool {
	full := filepath.Join(root, file)
	if !filepath.IsAbs(full) {
		return false
	}
	if resolved, err := filepath.EvalSymlinks(full); err == nil {
		full = resolved
	}
	_, inside := files.Within(dir, full)
	return inside
}

func (v *View) admits(root, file string) bool { return v.limit == "" || isInside(v.limit, root, file) }

// find runs a query over roots that have the same subdirectory, and returns only what the view admits.
func (v *View) find(ctx context.Context, verb func(context.Context, retrieve.Query) (retrieve.Result, error), query retrieve.Query) (retrieve.Result, error) {
	if root := query.Repos[0]; v.subdirectory(root) != "" {
		pattern, ok := v.narrow(root, strings.Join(query.Paths, "")) // a tool gives at most one
		if !ok {
			return retrieve.Result{}, nil
		}
		query.Paths = []string{pattern}
	}
	result, err := verb(ctx, query)
	if err != nil || v.limit == "" {
		return result, err
	}
	// A filter is a glob, and an index may follow links, so the real paths decide.
	kept := make([]retrieve.Fragment, 0, len(result.Fragments))
	for _, f := range result.Fragments {
		f.Copies = slices.DeleteFunc(slices.Clone(f.Copies), func(c retrieve.Location) bool { return !v.admits(c.Repo, c.Path) })
		if v.admits(f.Repo, f.Path) {
			kept = append(kept, f)
		}
	}
	result.Total, result.Fragments = max(result.Total-len(result.Fragments)+len(kept), 0), kept
	return result, nil
}

// grantKey holds, in the context of one call, the roots that the user approved for it.
type grantKey struct{}

// leave applies the policy to a call that asks for code outside the workspace.
func (p provider) leave(ctx context.Context, repos []retrieve.Repo) error {
	if p.scope.Policy != workspace.ApproveOutside {
		return fmt.Errorf("that code is %w %s, and the policy refuses it; paths count from the repository's root", workspace.ErrOutside, p.scope.Root)
	}
	roots := rootsOf(repos)
	granted, _ := ctx.Value(grantKey{}).([]string)
	if !slices.ContainsFunc(roots, func(root string) bool { return !slices.Contains(granted, root) }) {
		return nil
	}
	return &chat.Approval{Reason: fmt.Sprintf("it would read code outside the workspace %s, in %s", p.scope.Root, strings.Join(roots, ", ")), Paths: roots}
}

var errDenied = errors.New("the user denied this call; do not try it another way")

// scopedTool is a code tool beside a workspace. It can pause for approval, and its failures have a scope too.
type scopedTool struct{ chat.Tool }

func (t scopedTool) Call(ctx context.Context, call chat.ToolCall) (string, error) {
	result, err := t.Tool.Call(ctx, call)
	if request := (*chat.Approval)(nil); errors.As(err, &request) {
		return "", &chat.Approval{Call: call, Reason: request.Reason, Paths: request.Paths}
	}
	if err != nil {
		return failure(err)
	}
	return result, nil
}

func (t scopedTool) Resume(ctx context.Context, request chat.Approval, approved bool) (string, error) {
	if !approved {
		return failure(errDenied)
	}
	return t.Call(context.WithValue(ctx, grantKey{}, request.Paths), request.Call)
}

type scopeHeader struct {
	Scope string `json:"scope"`
	Error string `json:"error,omitempty"`
}

func failure(err error) (string, error) {
	header := scopeHeader{workspace.Inside, err.Error()}
	if errors.Is(err, workspace.ErrOutside) || errors.Is(err, errDenied) {
		header.Scope = workspace.Outside
	}
	return toolkit.JSON(header), err
}
