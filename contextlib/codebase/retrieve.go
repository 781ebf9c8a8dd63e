package codebase

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/codeindex-go/indexer/contextlib/chat"
	"github.com/codeindex-go/indexer/contextlib/entry"
	"github.com/codeindex-go/indexer/contextlib/feature"
	"github.com/codeindex-go/indexer/contextlib/internal/files"
	"github.com/codeindex-go/indexer/contextlib/internal/warn"
	"github.com/codeindex-go/indexer/retrieve"
)

const (
	// tokensPerFragment turns a budget into a number of fragments, so that it is not filled up with scraps.
	tokensPerFragment = 300
	// wrapperTokens is about what a fragment's path, lines and wrapper add.
	wrapperTokens = 45
)

// Retrieve finds about maxTokens of code for a query. The directory's own
// repository has first claim on two thirds, so that many others cannot drown it.
//
// A repository with all its vectors takes the embedding path; any other, or one
// for which that fails, the outline path. Each path gives its own Fragments entry.
func (v *View) Retrieve(ctx context.Context, query string, maxTokens int) (entry.List, []chat.Warning) {
	query = strings.NewReplacer(`"`, " ", "“", " ", "”", " ").Replace(query) // in a conversation, what is quoted need not be in the code
	return v.search(ctx, retrieve.Query{Text: files.Prefix(query, retrieve.MaxQueryBytes)}, v.repos, maxTokens)
}

// route is the repositories that one search covers, and how.
type route struct {
	mode  retrieve.Mode
	roots []string
}

type retrieval struct {
	*View
	found    entry.List
	warnings []chat.Warning
}

func (v *View) search(ctx context.Context, query retrieve.Query, repos []retrieve.Repo, budget int) (entry.List, []chat.Warning) {
	r := &retrieval{View: v, warnings: slices.Clone(v.warnings)}
	// A cluster's repositories have names instead of roots, and are meant for an agent with no checkout.
	if v.root == "" && !slices.ContainsFunc(repos, func(repo retrieve.Repo) bool { return !filepath.IsAbs(repo.Root) }) {
		warn.Add(&r.warnings, warn.Retrieval, v.dir, "no synced index holds this directory, so none of its code is retrieved; run `indexer index` in its root")
	}
	routes := r.routes(repos)
	for i, route := range routes {
		share := budget
		if i < len(routes)-1 {
			share -= budget / 3
		}
		if share <= 0 {
			break
		}
		query.Limit = min(max(share/tokensPerFragment, 3), retrieve.MaxLimit)
		query.MaxTokens = share - min(query.Limit*wrapperTokens, share/4)
		budget -= r.searchRoute(ctx, query, route)
	}
	return r.found, r.warnings
}

// routes plans the searches. The directory's own repository gets one to itself, and so does one that
// needs a path filter for the workspace. The others share one search for each mode.
func (r *retrieval) routes(repos []retrieve.Repo) []route {
	var routes []route
	for _, repo := range repos {
		mode := retrieve.Hybrid
		if !r.flags.Has(feature.FullSourceCodeEmbedding) {
			mode = retrieve.Outline
		} else if repo.Vectors < repo.Fragments {
			mode = retrieve.Outline
			warn.Add(&r.warnings, warn.Retrieval, repo.Root, "%d of its %d fragments have vectors, so it is searched by symbols and paths; `indexer index` with a model fills them in",
				repo.Vectors, repo.Fragments)
		}
		i := slices.IndexFunc(routes, func(other route) bool {
			return other.mode == mode && other.roots[0] != r.root && r.subdirectory(other.roots[0]) == ""
		})
		if i < 0 || r.subdirectory(repo.Root) != "" {
			i, routes = len(routes), append(routes, route{mode: mode})
		}
		routes[i].roots = append(routes[i].roots, repo.Root)
	}
	return routes
}

// searchRoute runs one search, and returns the tokens that it spent.
func (r *retrieval) searchRoute(ctx context.Context, query retrieve.Query, route route) int {
	query.Mode, query.Repos = route.mode, route.roots
	subject := strings.Join(route.roots, ", ")
	result, err := r.find(ctx, r.index.Search, query)
	if err != nil && ctx.Err() == nil && query.Mode != retrieve.Outline {
		warn.Add(&r.warnings, warn.Retrieval, subject, "the search with embeddings failed, so symbols and paths are tried: %v", err)
		query.Mode = retrieve.Outline
		result, err = r.find(ctx, r.index.Search, query)
	}
	if err != nil {
		warn.Add(&r.warnings, warn.Retrieval, subject, "no code is retrieved: %v", err)
		return 0
	}
	for _, warning := range result.Warnings {
		warn.Add(&r.warnings, warn.Retrieval, "", "%s", warning)
	}
	if len(result.Fragments) > 0 {
		r.add(entry.Fragments{Mode: query.Mode, Fragments: result.Fragments})
	}
	return result.Tokens + len(result.Fragments)*wrapperTokens
}

// add merges fragments, by score, with any that were found in the same mode.
func (r *retrieval) add(found entry.Fragments) {
	i := slices.IndexFunc(r.found, func(e entry.Entry) bool { return e.(entry.Fragments).Mode == found.Mode })
	if i < 0 {
		r.found = append(r.found, found)
		return
	}
	earlier := r.found[i].(entry.Fragments).Fragments
	found.Fragments = slices.Concat(earlier, slices.DeleteFunc(found.Fragments, func(f retrieve.Fragment) bool {
		return slices.ContainsFunc(earlier, func(known retrieve.Fragment) bool { return known.Content == f.Content }) // as from a second worktree
	}))
	slices.SortStableFunc(found.Fragments, func(a, b retrieve.Fragment) int { return cmp.Compare(b.Score, a.Score) })
	r.found[i] = found
}
