package cluster_test

import (
	"context"
	"crypto/tls"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/codeindex-go/indexer/cluster"
	"github.com/codeindex-go/indexer/embed"
	"github.com/codeindex-go/indexer/index"
	"github.com/codeindex-go/indexer/rerank/remote"
	"github.com/codeindex-go/indexer/retrieve"
)

// A reader needs no checkout, and no cgo.
func ExampleOpen() {
	c, err := cluster.Open("https://search.example.com:9200",
		cluster.WithToken(os.Getenv("SEARCH_TOKEN")),
		cluster.WithTLS(&tls.Config{MinVersion: tls.VersionTLS13}),
		cluster.WithNamespace("code"),
		cluster.WithRepos("github.com/acme/api", "github.com/acme/web"),
		cluster.WithModel("/opt/models/potion"), // a copy of the publishers' model
	)
	if err != nil {
		log.Print(err)
		return
	}
	defer c.Close()

	result, err := c.Search(context.Background(), retrieve.Query{Text: "where are failed uploads retried"})
	if err != nil {
		log.Print(err)
		return
	}
	for _, f := range result.Fragments {
		fmt.Printf("%s/%s:%d\n", f.Repo, f.Path, f.StartLine)
	}
}

func ExampleCluster_Publish() {
	ctx := context.Background()
	ix, err := index.Open(ctx, ".")
	if err != nil {
		log.Print(err)
		return
	}
	defer ix.Close()
	if _, err := ix.Sync(ctx); err != nil {
		log.Print(err)
		return
	}

	c, err := cluster.Open("https://search.example.com:9200",
		cluster.WithPassword("publisher", os.Getenv("SEARCH_PASSWORD")),
		cluster.WithShards(8, 1),
		cluster.WithGrace(time.Hour),
		cluster.WithProgress(func(name string, p retrieve.Progress) { log.Printf("%s: %d of %d files", name, p.Done, p.Total) }),
	)
	if err != nil {
		log.Print(err)
		return
	}
	defer c.Close()

	stats, err := c.Publish(ctx, ix, cluster.Label{Name: "github.com/acme/api", Commit: os.Getenv("CI_COMMIT_SHA")})
	if err != nil {
		log.Print(err)
		return
	}
	fmt.Println(stats.Added, "files added,", stats.Changed, "changed,", stats.Removed, "removed")
}

// The publishers gave the same model to index.WithEmbedder.
func ExampleWithEmbedder() {
	model, err := embed.Load(context.Background(), "/opt/models/ours", embed.Options{})
	if err != nil {
		log.Print(err)
		return
	}
	defer model.Close()
	reranker, err := remote.New(remote.Config{URL: "http://127.0.0.1:8081/v1"})
	if err != nil {
		log.Print(err)
		return
	}

	c, err := cluster.Open("https://search.example.com:9200", cluster.WithEmbedder(model), cluster.WithReranker(reranker))
	if err != nil {
		log.Print(err)
		return
	}
	defer c.Close()
}
