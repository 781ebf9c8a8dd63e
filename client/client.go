// Package client talks to the daemon that `indexer watch` runs. It needs no cgo.
//
// Errors keep their kind: [errors.Is] matches [retrieve.ErrInvalid],
// [io/fs.ErrNotExist] and [context.DeadlineExceeded] as it does in process.
package client

import (
	"context"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"

	"github.com/codeindex-go/indexer/internal/settings"
	"github.com/codeindex-go/indexer/internal/wire"
	"github.com/codeindex-go/indexer/retrieve"
)

var (
	// ErrNoDaemon matches errors from a daemon that is not there, or that stopped during the call.
	ErrNoDaemon = wire.ErrNoDaemon
	// ErrVersion matches errors from a daemon of another API version.
	ErrVersion = wire.ErrVersion
	// ErrBusy matches errors from a daemon that has too many queries to take this one. Try again.
	ErrBusy = wire.ErrBusy
)

// Client has the [retrieve.Verbs] of the repositories that a daemon watches, and
// is a [retrieve.Lister]. A query sees every save that finished before it began.
// It is safe for concurrent use, and works again after the daemon restarts.
type Client struct {
	retrieve.Verbs
	socket    string
	transport *http.Transport
	info      Info
}

// Info describes a daemon.
type Info struct {
	Version string // of its release
	PID     int
	// Settings holds those that change answers, such as "model", if it was started with them.
	Settings map[string]string
}

// Option adjusts [Dial].
type Option func(*config)

type config struct{ home string }

// WithHome looks for the daemon of the data directory dir, instead of INDEXER_HOME's.
func WithHome(dir string) Option { return func(c *config) { c.home = dir } }

// Dial connects to the running daemon. It never starts one.
func Dial(ctx context.Context, options ...Option) (_ *Client, err error) {
	var conf config
	for _, option := range options {
		option(&conf)
	}
	if conf.home == "" {
		conf.home, err = settings.Home()
	} else {
		conf.home, err = filepath.Abs(conf.home)
	}
	if err != nil {
		return nil, err
	}
	c := &Client{socket: wire.Socket(conf.home)}
	c.Verbs, c.transport = retrieve.Through(c.ask, resolve), newTransport(c.socket)
	info, err := call[wire.Info](ctx, c, wire.RouteInfo, nil)
	if err == nil && info.API != wire.Version {
		err = fmt.Errorf("%w: it (process %d) speaks version %d and this client version %d; restart `indexer watch` from the same release",
			ErrVersion, info.PID, info.API, wire.Version)
	}
	if err != nil {
		c.transport.CloseIdleConnections()
		return nil, err
	}
	c.info = Info{Version: info.Version, PID: info.PID, Settings: info.Settings}
	return c, nil
}

// Info describes the daemon that [Dial] found.
func (c *Client) Info() Info { return c.info }

// Close releases the connections. The daemon goes on.
func (c *Client) Close() error {
	c.transport.CloseIdleConnections()
	return nil
}

func (c *Client) ask(ctx context.Context, verb string, query, answer any) error {
	return c.call(ctx, wire.Route(verb), query, answer)
}

// Repos returns the status of each repository that the daemon watches.
func (c *Client) Repos(ctx context.Context) ([]retrieve.Repo, error) {
	answer, err := call[wire.Repos[retrieve.Repo]](ctx, c, wire.RouteRepos, nil)
	for i := range answer.Repos {
		answer.Repos[i].Shared = true
	}
	return answer.Repos, err
}

// Skipped lists what the index of a repository, given by root or name, leaves out.
func (c *Client) Skipped(ctx context.Context, repo string) ([]retrieve.SkippedFile, error) {
	answer, err := call[wire.Skipped[retrieve.SkippedFile]](ctx, c, wire.RouteSkipped, wire.Repo{Repo: resolve(repo)})
	return answer.Files, err
}

// Add has the daemon watch dir, and returns its status at once. [Client.Await] waits for its index.
func (c *Client) Add(ctx context.Context, dir string) (retrieve.Repo, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return retrieve.Repo{}, err
	}
	return call[retrieve.Repo](ctx, c, wire.RouteAdd, wire.Repo{Repo: dir})
}

// Remove has the daemon let go of dir, whose index is kept. It reports whether dir was watched.
func (c *Client) Remove(ctx context.Context, dir string) (bool, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return false, err
	}
	answer, err := call[wire.Removed](ctx, c, wire.RouteRemove, wire.Repo{Repo: dir})
	return answer.Removed, err
}

// Prefer has the given repositories, or all, index the likely answers to a query first, should they be syncing.
func (c *Client) Prefer(ctx context.Context, query string, repos ...string) error {
	_, err := call[struct{}](ctx, c, wire.RoutePrefer, wire.Prefer{Repos: resolveAll(repos), Text: query})
	return err
}

// Await returns once the given repositories, or all, answer with every change
// that finished before the call, or when ctx ends. Indexing goes on either way.
func (c *Client) Await(ctx context.Context, repos ...string) error {
	_, err := call[struct{}](ctx, c, wire.RouteAwait, wire.Await{Repos: resolveAll(repos)})
	return err
}

// resolve makes a relative path absolute, as the daemon has another current directory. A name stays.
func resolve(repo string) string {
	if repo == "" || repo != "." && repo != ".." && filepath.Base(repo) == repo {
		return repo
	}
	if absolute, err := filepath.Abs(repo); err == nil {
		return absolute
	}
	return repo
}

func resolveAll(repos []string) []string {
	repos = slices.Clone(repos)
	for i, repo := range repos {
		repos[i] = resolve(repo)
	}
	return repos
}
