// Package cluster publishes repositories to OpenSearch, and searches them there without a checkout.
//
// Any number of publishers and readers may work at once. A reader sees one whole
// version of each repository, ranks as an index does, and writes nothing to the cluster.
package cluster

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"

	"github.com/codeindex-go/indexer/cluster/internal/rest"
	"github.com/codeindex-go/indexer/cluster/internal/schema"
	"github.com/codeindex-go/indexer/cluster/internal/view"
	"github.com/codeindex-go/indexer/embed"
	"github.com/codeindex-go/indexer/embed/modelcache"
	"github.com/codeindex-go/indexer/internal/settings"
	"github.com/codeindex-go/indexer/rerank"
	"github.com/codeindex-go/indexer/rerank/remote"
	"github.com/codeindex-go/indexer/retrieve"
)

// Cluster is a connection to OpenSearch. It is safe for concurrent use.
//
// In its queries and results a repository's name stands where an index has the
// root. A query may shorten a name to its last parts. There are no unsaved buffers.
// If a shard fails, so does a query.
type Cluster struct {
	retrieve.Verbs
	config
	reader *view.Reader
	writer schema.Store
}

var (
	_ retrieve.Searcher  = (*Cluster)(nil)
	_ retrieve.Navigator = (*Cluster)(nil)
	_ retrieve.Lister    = (*Cluster)(nil)
	_ retrieve.Source    = (*Cluster)(nil)
)

// Open prepares a connection to the nodes at url, which has commas between them. It sends nothing yet.
// Settings come from the options, then the environment, then the user's settings file.
func Open(url string, options ...Option) (*Cluster, error) {
	c := &Cluster{}
	if err := c.configure(url, options); err != nil {
		return nil, err
	}
	s, _, err := settings.Load("")
	if err != nil {
		return nil, err
	}
	s.Model = cmp.Or(c.model, s.Model)
	if c.reranker == nil && s.RerankURL != "" {
		if c.reranker, err = remote.New(remote.Config(s.Reranker())); err != nil {
			return nil, err
		}
	}
	var modelDir string
	if home, err := settings.Home(); err == nil { // without one, only loading a model fails
		modelDir = filepath.Join(home, "models")
	}
	client, err := rest.New(c.connection)
	if err != nil {
		return nil, err
	}
	store, err := schema.NewStore(client, c.namespace)
	if err != nil {
		return nil, errors.Join(err, client.Close())
	}
	models := view.Models{Cache: modelcache.New(modelDir, s.QueryTimeout, embed.Load), Settings: s, Own: c.embedder}
	c.reader = &view.Reader{Store: store, Models: models, Only: c.only}
	c.Verbs = retrieve.Over(c.reader.Read, c.reranker)
	c.writer = store.ForWriting()
	return c, nil
}

// Close releases the connections and the models. Calls in progress may fail.
func (c *Cluster) Close() error { return errors.Join(c.reader.Models.Close(), c.reader.Store.Close()) }

// String returns the first node's URL, without any credentials.
func (c *Cluster) String() string { return c.writer.String() }

// Candidates is the first stage of a search: with [Cluster.Load] it makes the cluster a [retrieve.Source].
func (c *Cluster) Candidates(ctx context.Context, query retrieve.Query) (retrieve.Retrieved, error) {
	return retrieve.Reader(c.reader.Read).Candidates(ctx, query)
}

// Load fetches and checks the text of candidates from [Cluster.Candidates].
func (c *Cluster) Load(ctx context.Context, candidates []rerank.Candidate) (loaded []rerank.Candidate, warnings []string, err error) {
	return c.reader.LoadLate(ctx, candidates)
}

// Repos lists the repositories that have a version, in order of name. Bytes is the size of their text.
func (c *Cluster) Repos(ctx context.Context) ([]retrieve.Repo, error) {
	heads, err := c.reader.Heads(ctx)
	if err != nil {
		return nil, err
	}
	repos := make([]retrieve.Repo, len(heads))
	for i, head := range heads {
		repos[i] = retrieve.Repo{
			Root: head.Name, Name: head.Name, State: retrieve.Ready, MerkleRoot: head.MerkleRoot, Commit: head.Commit,
			Files: head.Files, Fragments: head.Rows, Vectors: head.Rows - head.Unembedded, Model: head.Model.Name,
			Bytes: head.Bytes, LastSync: new(head.Published), SkippedFiles: []retrieve.SkippedFile{},
		}
	}
	return repos, nil
}
