package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/codeindex-go/indexer/client"
	"github.com/codeindex-go/indexer/frontend/internal/daemon"
	"github.com/codeindex-go/indexer/index"
	"github.com/codeindex-go/indexer/internal/render"
	"github.com/codeindex-go/indexer/internal/settings"
)

const (
	barePoll = 2 * time.Second // for --poll without a value

	// A daemon that holds the lock and does not answer is starting or stopping.
	handOverPatience = 15 * time.Second
	handOverRetry    = 20 * time.Millisecond
)

// watchFlags are those of the commands that keep running.
type watchFlags struct {
	flags               *pflag.FlagSet
	fullInterval, poll  time.Duration
	logFormat, logLevel string
}

func (w *watchFlags) add(flags *pflag.FlagSet) {
	w.flags = flags
	flags.DurationVar(&w.fullInterval, "full-interval", 0, "the time between full reindexes (default 20m)")
	flags.DurationVar(&w.poll, "poll", 0, "look for changes this often, instead of using file-system events")
	flags.Lookup("poll").NoOptDefVal = barePoll.String()
	flags.StringVar(&w.logFormat, "log-format", "text", "the `format` of the log on standard error: text or json")
	flags.StringVar(&w.logLevel, "log-level", "info", "the lowest `level` to log: debug, info, warn or error")
}

// dirs returns the arguments without the value of "--poll 5s", which the parser takes for one.
func (w *watchFlags) dirs(args []string) []string {
	return slices.DeleteFunc(slices.Clone(args), func(arg string) bool {
		interval, notDuration := time.ParseDuration(arg)
		if _, missing := os.Stat(arg); w.poll != barePoll || notDuration != nil || missing == nil {
			return false
		}
		w.poll = interval
		return true
	})
}

// setUp returns the log and the library's options.
func (w *watchFlags) setUp(a *app) (*slog.Logger, []index.Option, error) {
	options, err := a.options()
	if err != nil {
		return nil, nil, err
	}
	if w.poll < 0 || w.flags.Changed("full-interval") && w.fullInterval < time.Millisecond {
		return nil, nil, usagef("--poll and --full-interval take a positive time, such as 5s or 20m")
	}
	if w.flags.Changed("poll") {
		options = append(options, index.WithPoll(w.poll))
	}
	if w.flags.Changed("full-interval") {
		options = append(options, index.WithFullInterval(w.fullInterval))
	}
	var level slog.Level
	if level.UnmarshalText([]byte(w.logLevel)) != nil {
		return nil, nil, usagef("unknown --log-level %q; use debug, info, warn or error", w.logLevel)
	}
	switch handling := (&slog.HandlerOptions{Level: level}); {
	case w.logFormat == "json" || a.json && !w.flags.Changed("log-format"):
		return slog.New(slog.NewJSONHandler(a.stderr, handling)), options, nil
	case w.logFormat == "text":
		return slog.New(slog.NewTextHandler(a.stderr, handling)), options, nil
	}
	return nil, nil, usagef("unknown --log-format %q; use text or json", w.logFormat)
}

type watchCommand struct {
	*app
	watchFlags
	all, remove bool
}

func (a *app) watchCommand() *cobra.Command {
	w := &watchCommand{app: a}
	command := &cobra.Command{
		Use:   "watch [DIR...]",
		Short: "Keep indexes up to date, and answer other commands' queries",
		Long: `Keep indexes up to date, and answer other commands' queries, until interrupted.
If this daemon is running already, the directories are handed to it instead.`,
		Example: `  indexer watch ~/src/api ~/src/web
  indexer watch --all --log-format json
  indexer watch --remove ~/src/web`,
		RunE: func(command *cobra.Command, args []string) error { return w.run(command.Context(), w.dirs(args)) },
	}
	w.add(command.Flags())
	command.Flags().BoolVar(&w.all, "all", false, "also watch every indexed repository, and those indexed later")
	command.Flags().BoolVar(&w.remove, "remove", false, "have the running daemon stop watching the directories; their indexes are kept")
	return command
}

func (w *watchCommand) run(ctx context.Context, dirs []string) (err error) {
	if w.all && w.remove {
		return usagef("--remove takes directories, not --all; to stop watching everything, stop the daemon")
	}
	config := daemon.Config{Dirs: dirs, All: w.all, Version: buildVersion()}
	if config.Log, config.Options, err = w.setUp(w.app); err != nil {
		return err
	}
	if len(dirs) == 0 && !w.all {
		root, err := rootOf(nil)
		if err != nil {
			return fmt.Errorf("%w; --all watches every indexed repository", err)
		}
		config.Dirs = []string{root}
	}
	if w.remove {
		return w.takeBack(ctx, config.Dirs)
	}
	if config.Home, err = settings.Home(); err != nil {
		return err
	}
	if config.Settings, err = w.chosenSettings(); err != nil {
		return err
	}
	for giveUp := time.Now().Add(handOverPatience); time.Now().Before(giveUp); time.Sleep(handOverRetry) {
		if err := daemon.Run(ctx, config); !errors.Is(err, daemon.ErrRunning) {
			return err
		}
		if err := w.handOver(ctx, config); !errors.Is(err, client.ErrNoDaemon) {
			return err
		}
	}
	return fmt.Errorf("a daemon is running for %s, but its socket is gone; stop that `indexer watch` and try again", config.Home)
}

func needDaemon(ctx context.Context) (*client.Client, error) {
	running, _, err := findDaemon(ctx)
	if err != nil {
		return nil, fmt.Errorf("a daemon is running, but cannot be used: %w", err)
	}
	if running == nil {
		return nil, client.ErrNoDaemon
	}
	return running, nil
}

// handOver gives the directories to the daemon that is running.
func (w *watchCommand) handOver(ctx context.Context, config daemon.Config) error {
	running, err := needDaemon(ctx)
	if err != nil {
		return err
	}
	defer running.Close()
	info := running.Info()
	if err := conflict(config.Settings, info.Settings); err != nil {
		return fmt.Errorf("a daemon is running (process %d), but %w; restart it with that setting, or leave it out here", info.PID, err)
	}
	for _, name := range []string{"poll", "full-interval"} {
		if w.flags.Changed(name) {
			w.warn(fmt.Sprintf("--%s does not change the running daemon; restart it with that flag", name))
		}
	}
	var stored []string
	if config.All {
		var warnings []string
		if stored, warnings, err = daemon.Stored(ctx, config.Options...); err != nil {
			return err
		}
		w.warn(append(warnings, "the running daemon picks up later indexes only if it was started with --all")...)
	}
	roots := []string{}
	for i, dir := range slices.Concat(config.Dirs, stored) {
		switch repo, err := running.Add(ctx, dir); {
		case err == nil:
			roots = append(roots, repo.Root)
		case i >= len(config.Dirs) && errors.Is(err, os.ErrNotExist):
			w.warn(err.Error())
		default:
			return err
		}
	}
	slices.Sort(roots)
	return w.printRoots(info.PID, "added", "now watches", slices.Compact(roots))
}

func (w *watchCommand) takeBack(ctx context.Context, dirs []string) error {
	running, err := needDaemon(ctx)
	if err != nil {
		return err
	}
	defer running.Close()
	var failures []error
	roots := []string{}
	for _, dir := range dirs {
		if dir, err = filepath.Abs(dir); err != nil {
			return err
		}
		switch removed, err := running.Remove(ctx, dir); {
		case err != nil:
			return err
		case removed:
			roots = append(roots, dir)
		default:
			failures = append(failures, fmt.Errorf("the daemon does not watch %s; `indexer status --all` shows what is watched", dir))
		}
	}
	return errors.Join(append(failures, w.printRoots(running.Info().PID, "removed", "no longer watches", roots))...)
}

func (w *watchCommand) printRoots(pid int, key, verb string, roots []string) error {
	return w.print(map[string]any{"pid": pid, key: roots}, func() string {
		var out strings.Builder
		for _, root := range roots {
			fmt.Fprintf(&out, "the running daemon (process %d) %s %s\n", pid, verb, render.SafeLine(root))
		}
		return out.String()
	})
}
