package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/codeindex-go/indexer/frontend/internal/mcp"
	"github.com/codeindex-go/indexer/index"
)

func (a *app) mcpCommand() *cobra.Command {
	var flags watchFlags
	var remote remoteFlag
	config := mcp.Config{Version: buildVersion()}
	command := &cobra.Command{
		Use:   "mcp [DIR...]",
		Short: "Serve code search to an agent, by the Model Context Protocol",
		Long: `Serve code search to an agent, by the Model Context Protocol on standard input and output.
The repositories are indexed and watched until standard input closes.
With --remote, the arguments are published names, by default all, and nothing is indexed.`,
		Example: "  claude mcp add indexer -- indexer mcp",
		RunE: func(command *cobra.Command, args []string) error {
			if config.Deadline <= 0 {
				return usagef("--deadline is %s; give a positive one, such as 10s", config.Deadline)
			}
			dirs := flags.dirs(args)
			log, options, err := flags.setUp(a)
			if err != nil {
				return err
			}
			if config.Log = log; remote != "" {
				return a.serveRemoteMCP(command.Context(), config, remote, args)
			}
			manager, err := index.NewManager(append(options, index.WithLogger(log))...)
			if err != nil {
				return err
			}
			return errors.Join(a.serveMCP(command.Context(), config, manager, dirs), manager.Close())
		},
	}
	flags.add(command.Flags())
	command.Flags().Var(&remote, "remote", "serve the repositories of the cluster at this `URL`")
	command.Flags().DurationVar(&config.Deadline, "deadline", mcp.DefaultDeadline, "how long a tool call may wait for indexing")
	return command
}

func (a *app) serveMCP(ctx context.Context, config mcp.Config, manager *index.Manager, dirs []string) error {
	if len(dirs) == 0 {
		// Some hosts start every server in the home directory, and show no reason for one that exits.
		if root, err := rootOf(nil); err == nil {
			dirs = []string{root}
		} else {
			config.Unusable = fmt.Errorf("no repository is served: %w. Ask the user to add the repository's path to this server's "+
				"arguments, as in `indexer mcp /path/to/repository`, and to restart it", err)
			config.Log.Warn(config.Unusable.Error())
		}
	}
	for _, dir := range dirs {
		if _, err := manager.Add(ctx, dir); err != nil {
			return err
		}
	}
	indexes, err := manager.Indexes()
	if err != nil {
		return err
	}
	for _, ix := range indexes {
		config.Roots = append(config.Roots, ix.Root())
	}
	config.Backend = &mcp.Local{Manager: manager}
	config.Log.Info("serving", "roots", config.Roots)
	go func() { _ = manager.Watch(ctx) }() // until the manager is closed; only a second call fails
	return mcp.Serve(ctx, config, a.stdin, a.stdout)
}
