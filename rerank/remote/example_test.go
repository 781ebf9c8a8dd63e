package remote_test

import (
	"context"
	"log"
	"time"

	"github.com/codeindex-go/indexer/index"
	"github.com/codeindex-go/indexer/rerank/remote"
)

func ExampleNew() {
	reranker, err := remote.New(remote.Config{URL: "http://127.0.0.1:8081/v1", Depth: 20, Timeout: time.Second})
	if err != nil {
		log.Print(err)
		return
	}
	ix, err := index.Open(context.Background(), ".", index.WithReranker(reranker))
	if err != nil {
		log.Print(err)
		return
	}
	defer ix.Close()
}
