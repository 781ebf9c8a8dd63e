package mcp

import (
	"cmp"
	"context"
	"fmt"

	"github.com/codeindex-go/indexer/frontend/internal/status"
	"github.com/codeindex-go/indexer/internal/search/repos"
	"github.com/codeindex-go/indexer/retrieve"
)

// mostSkipped bounds the left-out files that status lists for a repository.
const mostSkipped = 200

// mostListed bounds the repositories that status lists, of a cluster's thousands.
const mostListed = 100

type statusArgs struct {
	Repo    string `json:"repo,omitempty" jsonschema:"Only this repository, by root or name."`
	Skipped bool   `json:"skipped,omitempty" jsonschema:"Also list files that are left out, each with its reason."`
}

type statusResult struct {
	Repos []retrieve.Repo `json:"repos"`
}

func setOf(all []retrieve.Repo) repos.Set[retrieve.Repo] {
	return repos.Set[retrieve.Repo]{All: all, Names: func(r retrieve.Repo) (string, string) { return r.Root, r.Name }}
}

func (s *server) status(ctx context.Context, in statusArgs) (result statusResult, text string, err error) {
	all, err := s.Backend.Repos(ctx)
	if err != nil {
		return result, "", err
	}
	if set := setOf(all); in.Repo != "" {
		if all = set.Match(in.Repo); all == nil {
			return result, "", set.Unknown(in.Repo)
		}
	}
	result.Repos = []retrieve.Repo{}
	var warnings []string
	for _, repo := range all {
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
	if len(result.Repos) > mostListed {
		warnings = append(warnings, fmt.Sprintf("%d of %d repositories are listed; name one with repo", mostListed, len(result.Repos)))
		result.Repos = result.Repos[:mostListed]
	}
	return result, withWarnings(warnings, cmp.Or(status.Repos(result.Repos, false), "no repositories\n")), nil
}
