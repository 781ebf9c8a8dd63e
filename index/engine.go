package index

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"path/filepath"
	"runtime"

	"github.com/codeindex-go/indexer/index/internal/build"
	"github.com/codeindex-go/indexer/index/internal/read"
	"github.com/codeindex-go/indexer/index/internal/store"
	"github.com/codeindex-go/indexer/index/internal/store/manifest"
	"github.com/codeindex-go/indexer/index/internal/store/pool"
	"github.com/codeindex-go/indexer/index/internal/tree"
	"github.com/codeindex-go/indexer/index/internal/vectors"
	"github.com/codeindex-go/indexer/index/internal/watch"
	"github.com/codeindex-go/indexer/internal/format/segment"
	"github.com/codeindex-go/indexer/internal/search/facts"
	"github.com/codeindex-go/indexer/internal/settings"
	"github.com/codeindex-go/indexer/rerank/remote"
	"github.com/codeindex-go/indexer/retrieve"
	"github.com/codeindex-go/indexer/vectorstore"
	"github.com/codeindex-go/indexer/vectorstore/chromem"
)

// engine is what the indexes of one Manager share.
type engine struct {
	config
	settings settings.Settings // the user's, without any repository's
	store    *store.Store
	reader   read.Reader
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
	if err == nil {
		err = e.loadSettings()
	}
	if err == nil && e.reranker == nil && e.settings.RerankURL != "" {
		e.reranker, err = remote.New(remote.Config(e.settings.Reranker()))
	}
	if err != nil {
		return nil, err
	}
	if e.vectorStore == nil {
		e.vectorStore = vectorstore.Flat{}
		if e.settings.VectorStore == "chromem" {
			e.vectorStore = chromem.New()
		}
	}
	e.store = &store.Store{
		Home: e.home, Pool: pool.New(e.home, e.disk, e.segmentRows), Log: cmp.Or(e.log, slog.New(slog.DiscardHandler)),
		CacheLimit: e.settings.CacheLimit, SegmentRows: e.segmentRows, LargestDelta: e.largestDelta,
	}
	e.reader = read.Reader{
		Models:      vectors.NewModels(vectors.Config{Store: e.store, Settings: e.settings, Embedder: e.embedder, Endpoint: e.endpoint}),
		Slots:       build.NewSlots(cmp.Or(e.settings.Workers, runtime.GOMAXPROCS(0))),
		VectorStore: e.vectorStore, MaxFileSize: e.settings.MaxFileSize, Facts: new(facts.Cache),
	}
	e.watch.Debounce, e.watch.FullInterval, e.watch.Poll = e.settings.Debounce, e.settings.FullInterval, e.settings.Poll
	e.calls.init(nil)
	return e, nil
}

func (e *engine) loadSettings() (err error) {
	const largestFile = 64 << 20
	s := &e.settings
	if *s, _, err = new(settings.Cache).Load(""); err != nil { // each sync reports the warnings
		return err
	}
	e.override(s)
	if s.MaxFileSize < 0 || s.MaxFileSize > largestFile || s.Workers < 0 || s.Debounce < 0 || s.Poll < 0 || s.FullInterval <= 0 || s.QueryTimeout <= 0 {
		return fmt.Errorf("an option is out of range: the file size limit must be from 1 to %d bytes, "+
			"the full interval and the query time-out positive, and workers, debounce and poll not negative", largestFile)
	}
	return nil
}

func (e *engine) override(s *settings.Settings) {
	for _, change := range e.overrides {
		change(s)
	}
}

func (e *engine) open(ctx context.Context, dir string) (*Index, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	root, err := tree.Canonical(dir)
	if err == nil {
		err = e.store.Root(root).CheckVersion()
	}
	if err != nil {
		return nil, err
	}
	return e.indexOf(root), nil
}

// indexOf puts the parts of one index together, from the bottom up.
func (e *engine) indexOf(path string) *Index {
	root, files := e.store.Root(path), &tree.Loader{Root: path, Home: e.home, Override: e.override}
	filler := &vectors.Filler{Root: root, Files: files, Models: e.reader.Models, Workers: e.reader.Slots.Size()}
	builder := &build.Builder{Root: root, Files: files, Vectors: filler, Slots: e.reader.Slots}
	if e.report != nil {
		listener := func(progress retrieve.Progress) { e.report(path, progress) }
		builder.Tracker.Listener, filler.Tracker.Listener = listener, listener
	}
	ix := &Index{engine: e, repo: &watch.Repo{Builder: builder, Config: e.watch}}
	ix.Verbs = retrieve.Over(e.readerOf(ix.itself), e.reranker)
	ix.calls.init(&e.calls)
	return ix
}

func (e *engine) close() error {
	e.calls.close()
	return e.reader.Models.Cache.Close()
}
