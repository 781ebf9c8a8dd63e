package daemon

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/codeindex-go/indexer/internal/wire"
	"github.com/codeindex-go/indexer/retrieve"
	"github.com/codeindex-go/indexer/verbs"
)

type api struct {
	repos *registry
	log   *slog.Logger
	life  context.Context // ends when the daemon begins to stop
}

type nothing struct{}

func newAPI(life context.Context, config Config, repos *registry, log *slog.Logger) http.Handler {
	a, manager := &api{repos: repos, log: log, life: life}, repos.manager
	info := wire.Info{API: wire.Version, Version: config.Version, PID: os.Getpid(), Settings: config.Settings}
	if info.Settings == nil {
		info.Settings = map[string]string{}
	}
	// Each kind of request has its own gate, so that none starves another.
	queue := cmp.Or(config.Queue, defaultQueue)
	queries := newGate(cmp.Or(config.Queries, defaultQueries), queue, queryTimeout)
	control := newGate(defaultQueries, queue, queryTimeout)
	waits := newGate(mostWaiters, queue, 0)
	memory := cmp.Or(config.Memory, defaultMemory)

	routes := map[string]route{
		wire.RouteInfo:    get(control, func(context.Context) (wire.Info, error) { return info, nil }),
		wire.RouteRepos:   get(control, a.list),
		wire.RouteAdd:     post(control, a.add),
		wire.RouteRemove:  post(control, a.remove),
		wire.RouteSkipped: post(control, a.skipped),
		wire.RoutePrefer:  post(control, a.prefer),
		wire.RouteAwait:   post(waits, a.await),
	}
	for _, verb := range slices.Backward(verbs.All()) { // of those that share a route, the first serves it
		routes[wire.Route(verb.Name)] = route{http.MethodPost, queries, func(ctx context.Context, body []byte) (any, error) {
			call := verb.NewCall()
			if err := decode(body, call.Query); err != nil {
				return nil, err
			}
			err := call.Run(ctx, manager)
			return call.Answer, err
		}}
	}
	return router{api: a, bodies: &budget{limit: memory}, answers: &budget{limit: memory}, routes: routes}
}

func (a *api) list(ctx context.Context) (wire.Repos[retrieve.Repo], error) {
	repos, err := a.repos.manager.Repos(ctx)
	return wire.Repos[retrieve.Repo]{Repos: repos}, err
}

func needAbsolute(dir string) error {
	if !filepath.IsAbs(dir) {
		return fmt.Errorf("%w: the repo %q is not an absolute path; give its root's", retrieve.ErrInvalid, dir)
	}
	return nil
}

func (a *api) add(ctx context.Context, request wire.Repo) (retrieve.Repo, error) {
	if err := needAbsolute(request.Repo); err != nil {
		return retrieve.Repo{}, err
	}
	ix, err := a.repos.add(ctx, request.Repo)
	if err != nil {
		return retrieve.Repo{}, err
	}
	return ix.Status(ctx)
}

func (a *api) remove(_ context.Context, request wire.Repo) (wire.Removed, error) {
	if err := needAbsolute(request.Repo); err != nil {
		return wire.Removed{}, err
	}
	return wire.Removed{Removed: a.repos.remove(request.Repo)}, nil
}

func (a *api) skipped(ctx context.Context, request wire.Repo) (answer wire.Skipped[retrieve.SkippedFile], err error) {
	if request.Repo == "" {
		return answer, fmt.Errorf("%w: the repo is missing; give its root or name", retrieve.ErrInvalid)
	}
	indexes, err := a.repos.manager.Indexes(request.Repo)
	if err == nil {
		answer.Files, err = indexes[0].Skipped(ctx)
	}
	return answer, err
}

func (a *api) prefer(_ context.Context, request wire.Prefer) (nothing, error) {
	indexes, err := a.repos.manager.Indexes(request.Repos...)
	for _, ix := range indexes {
		ix.Prefer(request.Text)
	}
	return nothing{}, err
}

func (a *api) await(ctx context.Context, request wire.Await) (nothing, error) {
	const longest = 24 * time.Hour
	if request.TimeoutMS < 0 || request.TimeoutMS > longest.Milliseconds() {
		return nothing{}, fmt.Errorf("%w: timeout_ms is %d; give up to %d, or 0 for none", retrieve.ErrInvalid, request.TimeoutMS, longest.Milliseconds())
	}
	indexes, err := a.repos.manager.Indexes(request.Repos...)
	if err != nil {
		return nothing{}, err
	}
	ctx, cancel := withTimeout(ctx, time.Duration(request.TimeoutMS)*time.Millisecond)
	defer cancel()
	defer context.AfterFunc(a.life, cancel)() // a wait must not hold up the shutdown
	var failures []error
	for _, ix := range indexes {
		err := ix.Await(ctx)
		if errors.Is(err, context.DeadlineExceeded) {
			return nothing{}, fmt.Errorf("%s is still being synced: %w", ix.Root(), err)
		}
		failures = append(failures, err)
	}
	return nothing{}, errors.Join(failures...)
}
