package quality

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/codeindex-go/indexer/cluster"
	"github.com/codeindex-go/indexer/index"
	"github.com/codeindex-go/indexer/retrieve"
)

// throughCluster publishes all corpora first, so that each is searched among the others' documents.
func (s *study) throughCluster(ctx context.Context, corpora []*corpus) (system, error) {
	found := system{name: "indexer, through a cluster", answers: answers{}}
	remote, err := cluster.Open(s.remote, cluster.WithNamespace("bench-quality"), cluster.WithModel(s.model))
	if err != nil {
		return found, err
	}
	defer remote.Close()
	nameOf := func(c *corpus) string {
		name, _ := filepath.Rel(s.dir, c.dir) // both are absolute
		return filepath.ToSlash(name)
	}
	for _, c := range corpora {
		s.logf("publishing %s", nameOf(c))
		if err := s.withIndex(ctx, c, func(ix *index.Index) error {
			_, err := remote.Publish(ctx, ix, cluster.Label{Name: nameOf(c)})
			return err
		}); err != nil {
			return found, err
		}
	}
	for _, l := range casesOf(corpora) {
		query := l.request(retrieve.Mode(s.mode))
		query.Repos = []string{nameOf(l.corpus)}
		result, err := remote.Search(ctx, query)
		if err != nil {
			return found, err
		}
		if result.Model == "" && s.modelName != "" && (query.Mode == retrieve.Hybrid || query.Mode == retrieve.Semantic) {
			return found, fmt.Errorf("the cluster was searched without vectors: %v", result.Warnings)
		}
		found.answers[l] = result
	}
	return found, nil
}
