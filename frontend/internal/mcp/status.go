package mcp

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/codeindex-go/indexer/frontend/internal/status"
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
	return result, withWarnings(warnings, cmp.Or(status.Repos(result.Repos, false), "no repositories\n")), nil
}
