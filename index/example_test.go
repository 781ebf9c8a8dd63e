package index_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"time"

	"github.com/codeindex-go/indexer/embed"
	"github.com/codeindex-go/indexer/index"
	"github.com/codeindex-go/indexer/retrieve"
)

const uploadCode = `// Upload sends a file, and retries a failed upload three times.
func Upload(file string) error {
	return retry(3, func() error { return send(file) })
}
`

const invoiceCode = `// Total sums the items of an invoice.
func Total(invoice Invoice) int { return sum(invoice.Items) }
`

// exampleRepo makes a repository of one file.
func exampleRepo(name, code string) (dir string) {
	dir, err := os.MkdirTemp("", "example")
	must(err)
	must(os.WriteFile(filepath.Join(dir, name), []byte(code), 0o600))
	return dir
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func Example() {
	ctx, dir := context.Background(), exampleRepo("upload.go", uploadCode)
	defer os.RemoveAll(dir)

	ix, err := index.Open(ctx, dir)
	must(err)
	defer ix.Close()
	_, err = ix.Sync(ctx)
	must(err)
	res, err := ix.Search(ctx, retrieve.Query{Text: "where are failed uploads retried", Limit: 5})
	must(err)
	for _, f := range res.Fragments {
		fmt.Println(f.Path, f.StartLine, f.EndLine, f.Symbol)
	}
	// Output: upload.go 1 4 Upload
}

func ExampleIndex_Watch() {
	ctx, dir := context.Background(), exampleRepo("upload.go", uploadCode)
	defer os.RemoveAll(dir)

	ix, err := index.Open(ctx, dir)
	must(err)
	defer ix.Close() // this also ends Watch
	go func() {
		if err := ix.Watch(ctx); err != nil {
			log.Print(err)
		}
	}()

	must(os.WriteFile(filepath.Join(dir, "invoice.go"), []byte(invoiceCode), 0o600))
	// A search waits a moment for earlier saves by itself. Await also outlasts a first build.
	must(ix.Await(ctx))
	res, err := ix.Search(ctx, retrieve.Query{Text: "sum of an invoice", Limit: 1})
	must(err)
	fmt.Println(res.Fragments[0].Path, res.Fragments[0].Symbol)
	// Output: invoice.go Total
}

func ExampleManager() {
	ctx := context.Background()
	storage, billing := exampleRepo("upload.go", uploadCode), exampleRepo("invoice.go", invoiceCode)
	defer os.RemoveAll(storage)
	defer os.RemoveAll(billing)

	m, err := index.NewManager()
	must(err)
	defer m.Close()
	for _, dir := range []string{storage, billing} {
		_, err := m.Add(ctx, dir)
		must(err)
	}
	_, err = m.Sync(ctx) // or: go m.Watch(ctx)
	must(err)

	everywhere, err := m.Search(ctx, retrieve.Query{Text: "sum of an invoice", Limit: 1})
	must(err)
	inStorage, err := m.Search(ctx, retrieve.Query{Text: "retry", Limit: 1, Repos: []string{storage}})
	must(err)
	fmt.Println(everywhere.Fragments[0].Path, inStorage.Fragments[0].Path)
	// Output: invoice.go upload.go
}

// Options override the user's settings, so a program can keep an index of its own.
func ExampleOption() {
	ctx, dir := context.Background(), exampleRepo("upload.go", uploadCode)
	defer os.RemoveAll(dir)
	home, err := os.MkdirTemp("", "home")
	must(err)
	defer os.RemoveAll(home)
	must(os.WriteFile(filepath.Join(dir, "notes.txt"), bytes.Repeat([]byte("a long note\n"), 100), 0o600))

	ix, err := index.Open(ctx, dir, index.WithHome(home), index.WithModel("none"), index.WithMaxFileSize(1000), index.WithWorkers(1))
	must(err)
	defer ix.Close()
	stats, err := ix.Sync(ctx)
	must(err)
	skipped, err := ix.Skipped(ctx)
	must(err)
	fmt.Println(stats.Files, "file,", stats.Embedded, "vectors, left out:", skipped[0].Path)
	// Output: 1 file, 0 vectors, left out: notes.txt
}

func ExampleWithProgress() {
	ctx, dir := context.Background(), exampleRepo("upload.go", uploadCode)
	defer os.RemoveAll(dir)

	ix, err := index.Open(ctx, dir, index.WithProgress(func(_ string, p retrieve.Progress) {
		if p.Phase == retrieve.Indexing {
			fmt.Printf("%d of %d files\n", p.Done, p.Total)
		}
	}))
	must(err)
	defer ix.Close()
	_, err = ix.Sync(ctx)
	must(err)
	// Output: 1 of 1 files
}

// While its endpoint is down, an index is synced and searched by words, with a warning.
func ExampleWithEndpoint() {
	ctx, dir := context.Background(), exampleRepo("upload.go", uploadCode)
	defer os.RemoveAll(dir)
	server := httptest.NewServer(http.NotFoundHandler()) // stands for one that lacks the model
	defer server.Close()

	ix, err := index.Open(ctx, dir,
		index.WithEndpoint(embed.Endpoint{URL: server.URL + "/v1", Model: "my-model"}), index.WithQueryTimeout(time.Second))
	must(err)
	defer ix.Close()
	_, err = ix.Sync(ctx)
	must(err)
	res, err := ix.Search(ctx, retrieve.Query{Text: "retry", Limit: 1})
	must(err)
	fmt.Println(res.Fragments[0].Path, len(res.Warnings), "warning")
	// Output: upload.go 1 warning
}
