// Package modelcache keeps one copy of each model, and one connection to each
// endpoint, for the local index and for the cluster's reader. Programs that use
// those two do not need it.
package modelcache

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/codeindex-go/indexer/embed"
	"github.com/codeindex-go/indexer/internal/model/modelid"
)

// retryAfter is how long a failure to load is remembered, so that an absent hub
// is not asked at every query or save.
const retryAfter = time.Minute

// Cache owns the models that it returns. It is safe for concurrent use.
type Cache struct {
	dir          string
	queryTimeout time.Duration
	load         func(context.Context, string, embed.Options) (*embed.Static, error)

	loading chan struct{}               // holds a token during a load, which may be a download
	words   atomic.Pointer[wordVectors] // of the model last searched with

	mu     sync.Mutex
	byName map[string]loaded // by the name asked for, and by the model's own
	links  map[embed.Endpoint]*link
}

type loaded struct {
	model *embed.Static
	err   error
	at    time.Time
}

// New returns an empty cache. It opens static models with load, which is [embed.Load]
// or wraps it, and dir is their [embed.Options.CacheDir]. Close the cache after use.
func New(dir string, queryTimeout time.Duration, load func(context.Context, string, embed.Options) (*embed.Static, error)) *Cache {
	return &Cache{
		dir: dir, queryTimeout: queryTimeout, load: load,
		loading: make(chan struct{}, 1), byName: map[string]loaded{}, links: map[embed.Endpoint]*link{},
	}
}

// Static returns the static model with a name, which may be sent to the hub.
func (c *Cache) Static(ctx context.Context, name string, options embed.Options) (*embed.Static, error) {
	if l, ok := c.lookup(name); ok {
		return l.model, l.err
	}
	select {
	case c.loading <- struct{}{}:
		defer func() { <-c.loading }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if l, ok := c.lookup(name); ok {
		return l.model, l.err
	}
	options.CacheDir = c.dir
	model, err := c.load(ctx, name, options)
	if err != nil && ctx.Err() != nil {
		return nil, ctx.Err()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if err == nil {
		if same := c.byName[model.Info().Name].model; same != nil {
			err, model = model.Close(), same
		}
		c.byName[model.Info().Name] = loaded{model: model}
	}
	c.byName[name] = loaded{model, err, time.Now()}
	return model, err
}

func (c *Cache) lookup(name string) (loaded, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	l, ok := c.byName[name]
	return l, ok && (l.err == nil || time.Since(l.at) < retryAfter)
}

// Has reports whether the static model with this name and ID is loaded.
func (c *Cache) Has(name, id string) bool {
	l, _ := c.lookup(name)
	return l.model != nil && l.model.Info().ID == id
}

// Remote returns the model that an endpoint had when it was last asked. Callers
// share one attempt to connect, which goes on if they leave. For a query, the
// wait ends once that attempt is as old as the query time-out.
func (c *Cache) Remote(ctx context.Context, server embed.Endpoint, forQuery bool) (*embed.Remote, error) {
	l, err := c.link(server)
	switch {
	case err != nil:
		return nil, err
	case forQuery:
		return l.connectSoon(ctx)
	}
	return l.connect(ctx)
}

// ForQueries returns the model that made some stored vectors: the static one of
// that name, which may be sent to the hub, or else the one at server. It fails if
// that is no longer the same model. A server is first asked, and checked, by a
// query, which waits no longer than the query time-out.
func (c *Cache) ForQueries(ctx context.Context, stored embed.Info, server embed.Endpoint) (embed.Embedder, error) {
	if modelid.IsRemote(stored.ID) {
		l, err := c.link(server)
		if err != nil {
			return nil, err
		}
		return queryEmbedder{l, stored}, nil
	}
	model, err := c.Static(ctx, stored.Name, embed.Options{})
	if err != nil {
		return nil, err
	}
	if model.Info().ID != stored.ID {
		return nil, changed(stored.Name)
	}
	return model, nil
}

func changed(name string) error {
	return fmt.Errorf("the model %s has changed since the index was built; `indexer index` embeds it again", name)
}

func (c *Cache) link(server embed.Endpoint) (*link, error) {
	if server.URL == "" {
		return nil, fmt.Errorf("the index's model, %s, is behind an endpoint; set INDEXER_EMBED_URL to it, or INDEXER_MODEL to a static model", server.Model)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.links[server] == nil {
		c.links[server] = newLink(server, c.queryTimeout, embed.Options{CacheDir: c.dir})
	}
	return c.links[server], nil
}

func (c *Cache) eachLink(do func(*link)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, l := range c.links {
		do(l)
	}
}

// Recheck has each endpoint asked again, at its next use, which model it has.
func (c *Cache) Recheck() { c.eachLink((*link).recheck) }

// Failed takes the error of a call to a model, and returns it with its cure. If
// the model's server now has another, the next use connects again.
func (c *Cache) Failed(model embed.Embedder, err error) error {
	if remote, ok := model.(*embed.Remote); ok && errors.Is(err, embed.ErrChanged) {
		c.eachLink(func(l *link) { l.drop(remote) })
	}
	return withKeyHint(err)
}

// Close waits for a load in progress, and releases all models and connections.
func (c *Cache) Close() (err error) {
	c.eachLink(func(l *link) { err = errors.Join(err, l.close()) })
	c.loading <- struct{}{}
	defer func() { <-c.loading }()
	for name, l := range c.byName {
		if l.model != nil && name == l.model.Info().Name {
			err = errors.Join(err, l.model.Close())
		}
	}
	return err
}
