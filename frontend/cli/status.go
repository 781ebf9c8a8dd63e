package cli

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/codeindex-go/indexer/frontend/internal/status"
	"github.com/codeindex-go/indexer/index"
	"github.com/codeindex-go/indexer/retrieve"
)

func (a *app) statusCommand() *cobra.Command {
	var all, skipped bool
	var remote remoteFlag
	command := &cobra.Command{
		Use:   "status [DIR]",
		Short: "Show the state of indexes, without syncing",
		Example: `  indexer status --skipped
  indexer status --all`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			repos, err := a.statusOf(command.Context(), scope{remote: remote, repos: args, all: all}, skipped)
			if err != nil {
				return err
			}
			if len(repos) == 0 && !a.json && remote != "" {
				a.say("nothing is published; run `indexer publish --to URL` in a repository")
			} else if len(repos) == 0 && !a.json {
				a.say("nothing is indexed; run `indexer index` in a repository")
			}
			return a.print(map[string]any{"repos": repos}, func() string { return status.Repos(repos, colourful(a.stdout)) })
		},
	}
	command.Flags().Var(&remote, "remote", "show the repositories of the cluster at this `URL`, or the one that is named")
	command.Flags().BoolVar(&all, "all", false, "show every indexed repository")
	command.Flags().BoolVar(&skipped, "skipped", false, "list the files that are left out, each with its reason")
	return command
}

// statusOf takes the daemon's word for the repositories that it watches, as it alone knows their progress and failures.
func (a *app) statusOf(ctx context.Context, s scope, withSkipped bool) ([]retrieve.Repo, error) {
	if s.remote != "" {
		return a.remoteStatus(ctx, s, withSkipped)
	}
	manager, warnings, err := a.open(ctx, s)
	if err != nil {
		return nil, err
	}
	defer manager.Close()
	a.warn(warnings...)
	repos, err := manager.Repos(ctx)
	if err != nil {
		return nil, err
	}
	daemon, watched, err := findDaemon(ctx)
	if daemon != nil {
		defer daemon.Close()
	} else if err != nil {
		a.warn(withoutDaemon(err))
	}
	for _, repo := range watched {
		if i := indexOfRoot(repos, repo.Root); i >= 0 {
			repos[i] = repo
		} else if s.all { // nothing of it is stored yet
			repos = append(repos, repo)
		}
	}
	slices.SortFunc(repos, func(a, b retrieve.Repo) int { return strings.Compare(a.Root, b.Root) })
	if withSkipped {
		return repos, addSkipped(ctx, manager, repos)
	}
	return repos, nil
}

func addSkipped(ctx context.Context, manager *index.Manager, repos []retrieve.Repo) error {
	indexes, err := manager.Indexes()
	for _, ix := range indexes {
		files, err := ix.Skipped(ctx)
		if err == nil {
			repos[indexOfRoot(repos, ix.Root())].SkippedFiles = files
		} else if !errors.Is(err, index.ErrDamaged) { // which the status already says
			return err
		}
	}
	return err
}
