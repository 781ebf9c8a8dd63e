package codebase

import (
	"context"
	"slices"

	"github.com/codeindex-go/indexer/contextlib/internal/files"
	"github.com/codeindex-go/indexer/retrieve"
)

// Related returns index with only these other repositories, by directory or name, beside the
// working directory's own. Without it a daemon's client has no others, since it lists every
// repository that any program has asked it to watch.
func Related(index Index, repos ...string) Index { return related{index, slices.Clone(repos)} }

type related struct {
	Index
	names []string
}

// Repos marks as shared all that is not named. A name that picks no repository gets a row with an error and no root.
func (r related) Repos(ctx context.Context) ([]retrieve.Repo, error) {
	repos, err := r.Index.Repos(ctx)
	synced := slices.DeleteFunc(slices.Clone(repos), isUnsynced)
	repos = slices.Clone(repos)
	named := map[string]bool{}
	for _, name := range r.names {
		dir, _ := files.Canonical(name)
		matches := slices.DeleteFunc(slices.Clone(synced), func(repo retrieve.Repo) bool { return repo.Root != name && repo.Root != dir })
		if len(matches) == 0 {
			matches = slices.DeleteFunc(slices.Clone(synced), func(repo retrieve.Repo) bool { return repo.Name != name })
		}
		if len(matches) == 1 {
			named[matches[0].Root] = true
			continue
		}
		reason := "the related repository is left out, as no synced index, or more than one, has that name; give its root, and index it"
		repos = append(repos, retrieve.Repo{Name: name, State: retrieve.Failed, Error: reason})
	}
	for i := range repos {
		repos[i].Shared = !named[repos[i].Root]
	}
	return repos, err
}

func isUnsynced(repo retrieve.Repo) bool { return repo.MerkleRoot == "" }
