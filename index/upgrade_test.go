package index_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/codeindex-go/indexer/embed"
	"github.com/codeindex-go/indexer/export"
	"github.com/codeindex-go/indexer/index"
	"github.com/codeindex-go/indexer/internal/testutil/testmodel"
	"github.com/codeindex-go/indexer/retrieve"
)

// largeSource is ordinary code of over 1 MiB. The fixture format-1-upgrade was
// written with it as large.go, which is too large to commit.
func largeSource() string {
	var src strings.Builder
	src.WriteString("package large\n")
	for n := 0; src.Len() <= 1<<20; n++ {
		fmt.Fprintf(&src, "\nfunc Large%d(queue []int) {\n%s}\n", n, strings.Repeat("\tif len(queue) > 0 {\n\t\tqueue = retry(queue)\n\t}\n", 30))
	}
	return src.String()
}

// billing stands for a paid model, and keeps the texts that it was asked for.
type billing struct {
	embed.Embedder
	mu    sync.Mutex
	texts []string
}

func (b *billing) Documents(ctx context.Context, texts []string) ([][]float32, error) {
	b.mu.Lock()
	b.texts = append(b.texts, texts...)
	b.mu.Unlock()
	return b.Embedder.Documents(ctx, texts)
}

// The fixture's release read GBK as Windows-1252, and left out large.go.
func TestUpgradeReadsCharsetsAndLargeSourceAndPaysOnlyForThose(t *testing.T) {
	const comment = "校验用户密码是否过期"
	root, home := unpack(t, "testdata/released/format-1-upgrade")
	write(t, root, files{"large.go": largeSource()})
	paid := &billing{Embedder: testmodel.Unnamed(t, model)}
	ix := open(t, root, index.WithHome(home), index.WithEmbedder(paid))
	readsRight := func() {
		t.Helper()
		for query, want := range map[string]string{"check_password": comment, "author": "René Dupont", "Invoice": "Größe"} {
			result := search(t, ix, retrieve.Query{Text: query, Mode: retrieve.Lexical, Limit: 1})
			if len(result.Fragments) != 1 || !strings.Contains(result.Fragments[0].Content, want) || len(result.Warnings) > 0 {
				t.Fatalf("%s gave %+v, want a fragment with %q", query, result, want)
			}
		}
	}
	readsRight()
	faults, err := ix.Verify(t.Context())
	check(t, err)
	equal(t, "faults before the sync", faults, []index.Fault{
		{Path: "gbk.c", Problem: "indexed in another charset by an earlier release"}, {Path: "large.go", Problem: "not indexed"},
	})

	paid.texts = nil
	equal(t, "warnings", mustSync(t, ix).Warnings, nil)
	seen := map[string]bool{}
	for _, text := range paid.texts {
		if seen[text] || !strings.Contains(text, "Large") && !strings.Contains(text, "package large") && !strings.Contains(text, comment) {
			t.Errorf("paid again for %q", text)
		}
		seen[text] = true
	}
	readsRight()
	equal(t, "the comment's file", holders(t, ix, comment), []string{"gbk.c"})
	equal(t, "the large file", holders(t, ix, "Large700"), []string{"large.go"})
	likeFresh(t, ix, index.WithEmbedder(testmodel.Unnamed(t, model)))
}

// The fixture is a data directory as it was when a sync had paid for 256 of 260 vectors, and placed none.
func TestReleasedJournalIsNotPaidForAgain(t *testing.T) {
	root, home := unpack(t, "testdata/released/format-1-journal")
	paid := &billing{Embedder: testmodel.Unnamed(t, model)}
	ix := open(t, root, index.WithHome(home), index.WithEmbedder(paid))
	mustSync(t, ix)
	equal(t, "paid for, and vectors", []int{len(paid.texts), status(t, ix).Vectors}, []int{4, 260})
	likeFresh(t, ix, index.WithEmbedder(testmodel.Unnamed(t, model)))
}

func TestExportOfAnOlderChunkersIndexAsksForASync(t *testing.T) {
	root, home := unpack(t, "testdata/released/format-1-upgrade")
	ix := open(t, root, index.WithHome(home), index.WithEmbedder(testmodel.Unnamed(t, model)))
	readGBK := func(_ context.Context, version export.Version) error {
		_, err := version.Read("gbk.c")
		return err
	}
	if err := ix.Export(t.Context(), readGBK); !errors.Is(err, export.ErrChanged) {
		t.Fatalf("got %v, want export.ErrChanged", err)
	}
	equal(t, "the state, which is not one of damage", status(t, ix).State, retrieve.Ready)
	mustSync(t, ix)
	check(t, ix.Export(t.Context(), readGBK))
}
