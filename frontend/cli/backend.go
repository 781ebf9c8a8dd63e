package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/spf13/pflag"

	"github.com/codeindex-go/indexer/client"
	"github.com/codeindex-go/indexer/index"
	"github.com/codeindex-go/indexer/retrieve"
)

// backend answers queries.
type backend interface {
	retrieve.Searcher
	retrieve.Navigator
	retrieve.Lister
	Close() error
}

// scope is the flags that say which repositories a query is about, and how fresh they must be.
type scope struct {
	remote   remoteFlag
	repos    []string
	all      bool
	noSync   bool
	deadline time.Duration

	wanted        string // the query, whose likely answers a deadline has indexed first
	daemonFailure error  // why the daemon is not asked again
}

func (s *scope) addFlags(flags *pflag.FlagSet) {
	flags.StringArrayVar(&s.repos, "repo", nil, "the repository's root `directory`; may be repeated (default: the one around the current directory)")
	flags.Var(&s.remote, "remote", "ask the cluster at this `URL` instead: --repo then takes a published name, and the default is all")
	flags.BoolVar(&s.all, "all", false, "use every indexed repository")
	flags.BoolVar(&s.noSync, "no-sync", false, "answer from the index as it is")
	flags.DurationVar(&s.deadline, "deadline", 0, "stop indexing after this long, and answer from what is there")
}

// session is a backend that is ready for a query about some roots.
type session struct {
	backend
	roots    []string
	warnings []string
}

func (a *app) newManager() (*index.Manager, error) {
	options, err := a.options()
	if err != nil {
		return nil, err
	}
	return index.NewManager(append(options, index.WithProgress((&progress{app: a}).report), index.WithLogger(slog.New(warningHandler{a})))...)
}

// open returns a manager of the repositories in scope, not yet synced. Close it after use.
func (a *app) open(ctx context.Context, s scope) (manager *index.Manager, warnings []string, err error) {
	if len(s.repos) == 0 && !s.all {
		root, err := rootOf(nil)
		if err != nil {
			return nil, nil, err
		}
		s.repos = []string{root}
	}
	if manager, err = a.newManager(); err != nil {
		return nil, nil, err
	}
	if s.all {
		warnings, err = manager.AddStored(ctx)
	}
	for _, dir := range s.repos {
		if err == nil {
			_, err = manager.Add(ctx, dir)
		}
	}
	if err != nil {
		return nil, nil, errors.Join(err, manager.Close())
	}
	return manager, warnings, nil
}

// connect opens the repositories in scope, and brings them up to date as the
// flags ask: by the daemon if it watches them all, else in this process. Close the session after use.
func (a *app) connect(ctx context.Context, s scope, syncOptions ...index.SyncOption) (*session, error) {
	if s.deadline < 0 {
		return nil, usagef("--deadline is %s; give a positive one, such as 10s", s.deadline)
	}
	if s.remote != "" {
		return a.connectRemote(s)
	}
	syncCtx := ctx
	if s.deadline > 0 {
		var cancel context.CancelFunc
		syncCtx, cancel = context.WithTimeout(ctx, s.deadline)
		defer cancel()
	}
	manager, warnings, err := a.open(ctx, s)
	if err != nil {
		return nil, err
	}
	c := &session{backend: manager, warnings: warnings}
	indexes, err := manager.Indexes()
	for _, ix := range indexes {
		c.roots = append(c.roots, ix.Root())
	}
	update := func(ix *index.Index) error {
		ix.Prefer(s.wanted)
		stats, err := ix.Sync(syncCtx, append([]index.SyncOption{index.Hurried()}, syncOptions...)...)
		if err != nil || stats.MerkleRoot != "" { // else another process holds the index, which the query says too
			c.warnings = append(c.warnings, stats.Warnings...)
		}
		return err
	}
	if len(syncOptions) == 0 {
		daemon, warnings := a.daemonFor(ctx, s, c.roots)
		if c.warnings = append(c.warnings, warnings...); daemon != nil {
			defer manager.Close()
			c.backend = daemon
			update = func(ix *index.Index) error {
				if s.wanted != "" {
					_ = daemon.Prefer(syncCtx, s.wanted, ix.Root()) // the wait meets the same failure
				}
				warnings, err := a.await(syncCtx, daemon, ix.Root())
				c.warnings = append(c.warnings, warnings...)
				return err
			}
		}
	}
	if err == nil && !s.noSync {
		err = c.updateAll(ctx, indexes, update)
	}
	if err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

// updateAll turns into warnings the failures that still leave something to search.
func (c *session) updateAll(ctx context.Context, indexes []*index.Index, update func(*index.Index) error) error {
	for _, ix := range indexes {
		switch err := update(ix); {
		case err == nil:
		case ctx.Err() != nil || errors.Is(err, client.ErrNoDaemon):
			return err
		case errors.Is(err, context.DeadlineExceeded):
			c.warnings = append(c.warnings, fmt.Sprintf("the deadline came before %s was synced; the answer is from what was indexed by then", ix.Root()))
		case len(indexes) == 1 && !searchable(ctx, ix):
			return err
		default:
			c.warnings = append(c.warnings, fmt.Sprintf("%s could not be synced, so its latest changes may be missing: %v", ix.Root(), err))
		}
	}
	return nil
}

func searchable(ctx context.Context, ix *index.Index) bool {
	status, err := ix.Status(ctx)
	return err == nil && status.MerkleRoot != ""
}

// ask runs a query. Should that come upon damage, which no quick sync notices,
// it repairs and asks again. Should the daemon fail it, it asks again without.
func ask[T any](ctx context.Context, a *app, s scope, query func(*session) (T, error), syncOptions ...index.SyncOption) (answer T, c *session, err error) {
	for start, repaired := time.Now(), false; ; {
		if c, err = a.connect(ctx, s, syncOptions...); err == nil {
			answer, err = query(c)
			err = errors.Join(err, c.Close())
		}
		switch {
		case s.daemonFailure == nil && (errors.Is(err, client.ErrNoDaemon) || errors.Is(err, client.ErrBusy) || errors.Is(err, client.ErrVersion)):
			if s.daemonFailure = err; s.deadline > 0 {
				s.deadline = max(s.deadline-time.Since(start), time.Nanosecond)
			}
		case c != nil && !repaired && !s.noSync && errors.Is(err, index.ErrDamaged):
			repaired = true
		default:
			return answer, c, err
		}
	}
}
