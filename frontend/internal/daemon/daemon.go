// Package daemon watches repositories, and answers queries about them on a Unix socket.
package daemon

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/codeindex-go/indexer/index"
	"github.com/codeindex-go/indexer/internal/wire"
)

// ErrRunning is returned when the data directory has a daemon already.
var ErrRunning = errors.New("another daemon is running")

// The limits.
const (
	defaultQueries = 16
	defaultQueue   = 5 * time.Second
	defaultRescan  = 30 * time.Second
	mostWaiters    = 256
	readTimeout    = 10 * time.Second
	writeTimeout   = 30 * time.Second
	queryTimeout   = time.Minute
	idleTimeout    = 2 * time.Minute
	shutdownGrace  = 3 * time.Second
)

// Config describes a daemon. Only Home is needed.
type Config struct {
	Home    string   // the data directory
	Dirs    []string // to watch from the start
	All     bool     // also watch every stored index, present and future
	Options []index.Option
	Log     *slog.Logger

	// Version and Settings are told to clients.
	Version  string
	Settings map[string]string

	Queries int           // how many run at once
	Queue   time.Duration // how long another waits for its turn
	Memory  int64         // bytes for large bodies on their way in, and as many for answers
	Rescan  time.Duration // how often All looks for new indexes
}

// Run serves until ctx ends. It then lets the queries in progress finish, and returns nil.
func Run(ctx context.Context, config Config) error {
	log := cmp.Or(config.Log, slog.New(slog.DiscardHandler))
	repos, err := newRegistry(slices.Concat(config.Options, []index.Option{index.WithHome(config.Home), index.WithLogger(log)}), log)
	if err != nil {
		return err
	}
	defer repos.manager.Close()
	socket := wire.Socket(config.Home)
	unlock, err := claim(socket)
	if err != nil {
		return err
	}
	defer unlock()
	for _, dir := range config.Dirs {
		if _, err := repos.add(ctx, dir); err != nil {
			return err
		}
	}
	if config.All {
		repos.followStored(ctx)
	}
	listener, err := listen(socket)
	if err != nil {
		return fmt.Errorf("cannot listen on %s: %w", socket, err)
	}

	// The watchers outlive ctx, for the sake of the last queries.
	watchCtx, stopWatching := context.WithCancel(context.WithoutCancel(ctx))
	var background sync.WaitGroup
	background.Go(func() { _ = repos.manager.Watch(watchCtx) }) // only a second call fails
	if config.All {
		background.Go(func() { repos.followStoredEvery(watchCtx, cmp.Or(config.Rescan, defaultRescan)) })
	}
	log.Info("listening", "socket", socket, "api", wire.Version, "pid", os.Getpid())
	err = serve(ctx, listener, newAPI(ctx, config, repos, log), log)
	_ = os.Remove(socket) // one that stays is refused, and replaced by the next daemon
	stopWatching()
	background.Wait()
	err = errors.Join(err, repos.manager.Close())
	log.Info("stopped")
	return err
}

// claim makes this process the daemon. The lock ends with the process, so
// whoever holds it knows that a socket which is there is stale.
func claim(socket string) (unlock func(), err error) {
	dir := filepath.Dir(socket)
	if err = os.MkdirAll(dir, 0o700); err == nil {
		err = os.Chmod(dir, 0o700) // closes the socket to others before it has a mode of its own
	}
	lock, held := flock.New(filepath.Join(dir, "lock")), false
	if err == nil {
		held, err = lock.TryLock()
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("cannot prepare the daemon's directory: %w; set INDEXER_HOME to a writable directory of your own", err)
	case !held:
		return nil, ErrRunning
	}
	return func() { _ = lock.Close() }, nil
}

func listen(socket string) (net.Listener, error) {
	if err := os.Remove(socket); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	listener, err := wire.Listen(socket)
	if err != nil {
		return nil, err
	}
	if err := os.Chmod(socket, 0o600); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	return listener, nil
}

func serve(ctx context.Context, listener net.Listener, handler http.Handler, log *slog.Logger) error {
	server := &http.Server{
		Handler: handler, ReadHeaderTimeout: readTimeout, IdleTimeout: idleTimeout, MaxHeaderBytes: 16 << 10,
		ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelError),
	}
	defer server.Close()
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	log.Info("stopping")
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
	defer cancel()
	if server.Shutdown(grace) != nil {
		log.Warn("cutting off the requests that did not finish in time")
	}
	return nil
}
