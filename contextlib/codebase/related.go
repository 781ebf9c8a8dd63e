package codebase

import (
	"context"
	"slices"

	"github.com/codeindex-go/indexer/contextlib/internal/files"
	"github.com/codeindex-go/indexer/retrieve"
)

// Related returns index with only these other repositories, by directory or name, beside the
// working directory's own. Without it a daemon's client has no others, since it knows every
// repository that anyone has it watch. Give the result to a session as it is, with no wrapper around it.
func Related(index Index, repos ...string) Index { return related{index, slices.Clone(repos)} }

type related struct {
	Index
	names []string
}

// daemonClient is how a client.Client is known, since contextlib may not import it.
type daemonClient interface {
	Await(ctx context.Context, repos ...string) error
}

// chosenBy returns the test of whether the host chose a repository of the index, and the names that match none.
func chosenBy(index Index, repos []retrieve.Repo) (isChosen func(retrieve.Repo) bool, unknown []string) {
	switch index := index.(type) {
	case daemonClient:
		return func(retrieve.Repo) bool { return false }, nil
	case related:
		roots := map[string]bool{}
		for _, name := range index.names {
			dir, _ := files.Canonical(name)
			matches := slices.DeleteFunc(slices.Clone(repos), func(repo retrieve.Repo) bool { return repo.Root != name && repo.Root != dir })
			if len(matches) == 0 {
				matches = slices.DeleteFunc(slices.Clone(repos), func(repo retrieve.Repo) bool { return repo.Name != name })
			}
			if len(matches) == 1 {
				roots[matches[0].Root] = true
			} else {
				unknown = append(unknown, name)
			}
		}
		return func(repo retrieve.Repo) bool { return roots[repo.Root] }, unknown
	}
	return func(retrieve.Repo) bool { return true }, nil
}
