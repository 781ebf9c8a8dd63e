package index

import (
	"log/slog"
	"time"

	"github.com/codeindex-go/indexer/embed"
	"github.com/codeindex-go/indexer/index/internal/watch"
	"github.com/codeindex-go/indexer/internal/format/atomicfile"
	"github.com/codeindex-go/indexer/internal/settings"
	"github.com/codeindex-go/indexer/rerank"
	"github.com/codeindex-go/indexer/retrieve"
	"github.com/codeindex-go/indexer/vectorstore"
)

// Option adjusts an [Index] or a [Manager]. It overrides the environment and the settings files.
type Option func(*config)

type config struct {
	home        string
	embedder    embed.Embedder
	endpoint    *embed.Endpoint
	vectorStore vectorstore.Store
	reranker    rerank.Reranker
	report      func(root string, progress retrieve.Progress)
	log         *slog.Logger
	overrides   []func(*settings.Settings)

	// Where tests inject faults.
	disk  atomicfile.Disk
	watch watch.Config
	// Tests lower these, to get several segments and a base from a small tree.
	segmentRows, largestDelta int
}

func override(change func(*settings.Settings)) Option {
	return func(c *config) { c.overrides = append(c.overrides, change) }
}

// WithHome keeps the data in dir.
func WithHome(dir string) Option { return func(c *config) { c.home = dir } }

// WithModel chooses the embedding model: "builtin", a Hugging Face name, a folder, or
// "none". With an endpoint, it is the name of that server's model.
func WithModel(name string) Option { return override(func(s *settings.Settings) { s.Model = name }) }

// WithEndpoint embeds with a model behind an OpenAI-compatible server. The index
// opens, syncs and answers by words also while that server is down.
func WithEndpoint(endpoint embed.Endpoint) Option {
	return func(c *config) {
		c.endpoint = &endpoint
		override(func(s *settings.Settings) { s.EmbedURL, s.Model = endpoint.URL, endpoint.Model })(c)
	}
}

// WithQueryTimeout sets how long a search waits for its query's vector, before it answers by words.
func WithQueryTimeout(d time.Duration) Option {
	return override(func(s *settings.Settings) { s.QueryTimeout = d })
}

// WithEmbedder embeds with e instead of a named model. The caller closes it.
func WithEmbedder(e embed.Embedder) Option { return func(c *config) { c.embedder = e } }

// WithVectorStore searches vectors with store.
func WithVectorStore(store vectorstore.Store) Option {
	return func(c *config) { c.vectorStore = store }
}

// WithReranker orders results with r, such as one from the package rerank/remote.
func WithReranker(r rerank.Reranker) Option { return func(c *config) { c.reranker = r } }

// WithMaxFileSize leaves out files of more bytes. Without it, source code may have 16 MiB and other files 1 MiB.
func WithMaxFileSize(bytes int64) Option {
	if bytes == 0 {
		bytes = -1 // out of range, where 0 would pass for the default
	}
	return override(func(s *settings.Settings) { s.MaxFileSize = bytes })
}

// WithFollowLinks indexes the files and directories outside the root that symbolic links lead to.
func WithFollowLinks(follow bool) Option {
	return override(func(s *settings.Settings) { s.FollowLinks = follow })
}

// WithWorkers sets how many files are indexed at once; 0 is one for each core.
func WithWorkers(n int) Option { return override(func(s *settings.Settings) { s.Workers = n }) }

// WithFullInterval sets how often a watcher runs a full reindex.
func WithFullInterval(d time.Duration) Option {
	return override(func(s *settings.Settings) { s.FullInterval = d })
}

// WithPoll makes a watcher compare the tree this often, instead of using events.
func WithPoll(d time.Duration) Option { return override(func(s *settings.Settings) { s.Poll = d }) }

// WithProgress has report called as syncs go on. It must be quick, and safe for concurrent use.
func WithProgress(report func(root string, progress retrieve.Progress)) Option {
	return func(c *config) { c.report = report }
}

// WithLogger logs what watchers do. By default nothing is logged.
func WithLogger(log *slog.Logger) Option { return func(c *config) { c.log = log } }
