package index

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	"github.com/codeindex-go/indexer/embed"
	"github.com/codeindex-go/indexer/embed/modelcache"
	"github.com/codeindex-go/indexer/index/internal/ingest"
	"github.com/codeindex-go/indexer/index/internal/store/manifest"
	"github.com/codeindex-go/indexer/index/internal/store/pool"
	"github.com/codeindex-go/indexer/internal/files/walk"
	"github.com/codeindex-go/indexer/internal/format/segment"
	"github.com/codeindex-go/indexer/internal/settings"
	"github.com/codeindex-go/indexer/rerank/remote"
	"github.com/codeindex-go/indexer/vectorstore"
	"github.com/codeindex-go/indexer/vectorstore/chromem"
)

// engine is what the indexes of one Manager share.
type engine struct {
	config
	settings settings.Settings // the user's, without any repository's
	pool     *pool.Pool
	slots    *ingest.Slots
	models   *modelcache.Cache
	calls    calls // of all indexes, also those that have left their Manager
}

func newEngine(options []Option) (_ *engine, err error) {
	e := &engine{config: config{segmentRows: segment.FullRows, largestDelta: manifest.LargestDelta}}
	for _, option := range options {
		option(&e.config)
	}
	if e.home == "" {
		e.home, err = settings.Home()
	} else {
		e.home, err = filepath.Abs(e.home)
	}
	if err != nil {
		return nil, err
	}
	if e.settings, _, err = e.loadSettings(new(settings.Cache), ""); err != nil { // each sync reports the warnings
		return nil, err
	}
	if e.store == nil {
		e.store = vectorstore.Flat{}
		if e.settings.VectorStore == "chromem" {
			e.store = chromem.New()
		}
	}
	if e.reranker == nil && e.settings.RerankURL != "" {
		if e.reranker, err = remote.New(remote.Config(e.settings.Reranker())); err != nil {
			return nil, err
		}
	}
	if e.log == nil {
		e.log = slog.New(slog.DiscardHandler)
	}
	e.pool = pool.New(e.home, e.disk, e.segmentRows)
	e.slots = ingest.NewSlots(cmp.Or(e.settings.Workers, runtime.GOMAXPROCS(0)))
	e.calls.init(nil)
	e.models = modelcache.New(e.modelDir(), e.settings.QueryTimeout, func(ctx context.Context, name string, options embed.Options) (*embed.Static, error) {
		return loadUnlessHeldUp(ctx, e.pool, name, options)
	})
	return e, nil
}

func (e *engine) modelDir() string { return filepath.Join(e.home, "models") }

func (e *engine) loadSettings(cache *settings.Cache, root string) (settings.Settings, []string, error) {
	s, warnings, err := cache.Load(root)
	if err != nil {
		return s, nil, err
	}
	for _, change := range e.overrides {
		change(&s)
	}
	if s.MaxFileSize < 0 || s.MaxFileSize > largestFile || s.Workers < 0 || s.Debounce < 0 || s.Poll < 0 || s.FullInterval <= 0 || s.QueryTimeout <= 0 {
		return s, nil, fmt.Errorf("an option is out of range: the file size limit must be from 1 to %d bytes, "+
			"the full interval and the query time-out positive, and workers, debounce and poll not negative", largestFile)
	}
	return s, warnings, nil
}

const largestFile = 64 << 20

func (e *engine) close() error {
	e.calls.close()
	return e.models.Close()
}

// rules say which files of one repository are indexed.
type rules struct {
	root        string
	walker      *walk.Walker
	maxFileSize int64 // 0 for a limit by the kind of file
	warnings    []string
}

// sources returns the absolute paths, whether or not they exist, of the files
// that a walk does not report and that can change what is indexed.
func (r rules) sources() []string {
	sources := slices.Concat(r.walker.RuleSources(), walk.LinkTargets(filepath.Join(r.root, settings.RepoFile)))
	if file, err := filepath.Abs(settings.UserFile()); err == nil && settings.UserFile() != "" {
		sources = slices.Concat(sources, []string{file}, walk.LinkTargets(file))
	}
	return sources
}

// rulesCache keeps the parsed settings, and the walker, which remembers the rules that it has parsed.
type rulesCache struct {
	settings settings.Cache

	mu      sync.Mutex
	walker  *walk.Walker
	options walk.Options
}

// loadRules reads the settings again, as the user's or the repository's may have changed.
func (ix *Index) loadRules() (rules, error) {
	if info, err := os.Stat(ix.root); err != nil || !info.IsDir() {
		if _, err := canonicalRoot(ix.root); err != nil {
			return rules{}, err
		}
	}
	c := &ix.rules
	s, warnings, err := ix.engine.loadSettings(&c.settings, ix.root)
	if err != nil {
		return rules{}, err
	}
	options := walk.Options{
		Ignore: s.Ignore, RepoIgnore: s.RepoIgnore, EnvIgnore: s.EnvIgnore, FollowLinks: s.FollowLinks,
		Exclude: []string{ix.engine.home}, EnterDir: ix.enterDir,
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.walker == nil || !sameRules(c.options, options) {
		walker, err := walk.New(ix.root, options)
		if err != nil {
			return rules{}, err
		}
		c.walker, c.options = walker, options
	}
	ingest.FollowLinks(ix.root, s.FollowLinks)
	return rules{root: ix.root, walker: c.walker, maxFileSize: s.MaxFileSize, warnings: warnings}, nil
}

func sameRules(a, b walk.Options) bool {
	return slices.Equal(a.Ignore, b.Ignore) && slices.Equal(a.RepoIgnore, b.RepoIgnore) && slices.Equal(a.EnvIgnore, b.EnvIgnore) &&
		a.FollowLinks == b.FollowLinks
}
