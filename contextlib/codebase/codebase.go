// Package codebase brings indexed code into a request: fragments for the
// query, and tools with which the model looks for more.
package codebase

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/codeindex-go/indexer/contextlib/chat"
	"github.com/codeindex-go/indexer/contextlib/entry"
	"github.com/codeindex-go/indexer/contextlib/feature"
	"github.com/codeindex-go/indexer/contextlib/internal/files"
	"github.com/codeindex-go/indexer/contextlib/internal/gitrepo"
	"github.com/codeindex-go/indexer/contextlib/internal/warn"
	"github.com/codeindex-go/indexer/retrieve"
)

// Index is the indexes of some repositories, such as an index.Manager or the daemon's client.
type Index interface {
	retrieve.Searcher
	retrieve.Navigator
	retrieve.Lister
}

// View is the indexes as they are seen from one directory, at one moment.
type View struct {
	index Index
	dir   string
	flags feature.Flags
	// root is the indexed root around dir, and repos those that may be searched, that one first.
	root  string
	repos []retrieve.Repo
	// limit is the directory that all code must lie in, or "".
	limit    string
	warnings []chat.Warning
}

// Look asks the index for its repositories. Beside dir's own, the view has those that the host chose: see [Related].
func Look(ctx context.Context, index Index, dir string, flags feature.Flags) (*View, error) {
	dir, err := files.Canonical(dir)
	if err != nil {
		return nil, err
	}
	repos, err := index.Repos(ctx)
	if err != nil {
		return nil, fmt.Errorf("the indexes cannot be listed: %w", err)
	}
	v := &View{index: index, dir: dir, flags: flags}
	for _, repo := range repos {
		if repo.Root == "" { // a name that Related could not match
			warn.Add(&v.warnings, warn.Retrieval, repo.Name, "%s", repo.Error)
		}
	}
	repos = slices.DeleteFunc(slices.Clone(repos), isUnsynced)
	slices.SortFunc(repos, func(a, b retrieve.Repo) int { return strings.Compare(a.Root, b.Root) })
	git, inGit := gitrepo.Find(dir)
	for _, repo := range slices.Backward(repos) { // so the deepest is met first
		// An index above this checkout is not its own: it omits linked worktrees, and a shared one may be another project's.
		isAbove := inGit && len(repo.Root) < len(git.Root) && (git.IsWorktree() || repo.Shared)
		if _, holds := files.Within(repo.Root, dir); holds && !isAbove {
			v.root, v.repos = repo.Root, []retrieve.Repo{repo}
			break
		}
	}
	if v.crossRepo() {
		v.repos = append(v.repos, slices.DeleteFunc(repos, func(repo retrieve.Repo) bool { return repo.Root == v.root || repo.Shared })...)
	}
	return v, nil
}

func (v *View) crossRepo() bool {
	return v.flags.Has(feature.FullSourceCodeEmbedding | feature.CrossRepoContext)
}

// Root returns the synced root that the directory lies in, or "".
func (v *View) Root() string { return v.root }

// Codebases returns an entry for each index with a synced version, the
// directory's own first. It has none without FullSourceCodeEmbedding and CrossRepoContext.
func (v *View) Codebases() entry.List {
	if !v.crossRepo() {
		return nil
	}
	var list entry.List
	for _, repo := range v.repos {
		list = append(list, entry.Codebase{Path: repo.Root, Name: repo.Name})
	}
	return list
}
