package index_test

import (
	"context"
	"errors"
	"os"
	"sync/atomic"
	"testing"

	"github.com/codeindex-go/indexer/embed"
	"github.com/codeindex-go/indexer/index"
	"github.com/codeindex-go/indexer/internal/model/hub/hubtest"
	"github.com/codeindex-go/indexer/internal/testutil/testmodel"
	"github.com/codeindex-go/indexer/retrieve"
	"github.com/codeindex-go/indexer/vectorstore/chromem"
)

func TestModelChanges(t *testing.T) {
	root, home := tree(t, project(1, 20)), t.TempDir()
	wider, twin := testmodel.DirWith(t, 128, 1), testmodel.DirWith(t, 128, 2)
	reader := open(t, root, index.WithHome(home))
	for i, step := range []struct {
		name, model string
		embedded    int
	}{
		{"first", model, 60}, {"another dimension", wider, 60}, {"the same dimension", twin, 60},
		{"none", "none", 0}, {"back from none", twin, 0}, {"back to the first", model, 0},
	} {
		ix := open(t, root, index.WithHome(home), index.WithModel(step.model), index.WithSmallStorage())
		stats := mustSync(t, ix)
		equal(t, step.name+": embedded", stats.Embedded, step.embedded)
		equal(t, step.name+": parsed again", i > 0 && stats.Parsed > 0, false)
		want := freshState(t, root, index.WithModel(step.model))
		matches(t, ix, want)
		if step.model != "none" {
			matches(t, reader, want) // it follows the index's model, not its own setting
		}
	}
}

func TestIndexKeepsItsModelUnlessAskedOtherwise(t *testing.T) {
	home := t.TempDir()
	ix := build(t, project(1, 10), index.WithHome(home), index.WithSmallStorage())
	t.Setenv("INDEXER_MODEL", "")
	equal(t, "model", mustSync(t, open(t, ix.Root(), index.WithHome(home))).Model, model)
	check(t, os.Remove(stored(t, home, "roots/*/base-*")[0]))
	equal(t, "model after a repair", mustSync(t, open(t, ix.Root(), index.WithHome(home))).Model, model)
}

func TestModelThatCannotBeHad(t *testing.T) {
	hub, home := hubtest.Start(t), t.TempDir()
	options := []index.Option{index.WithHome(home), index.WithModel("acme/small")}
	ix := open(t, tree(t, project(1, 5)), options...)
	warns(t, mustSync(t, ix).Warnings, "acme/small")
	result := search(t, ix, retrieve.Query{Text: "return"})
	warns(t, result.Warnings, "only words and symbols")
	equal(t, "results", len(result.Fragments), 10)
	_, err := ix.Search(t.Context(), retrieve.Query{Text: "upload", Mode: retrieve.Semantic})
	failsWith(t, err, "needs vectors")
	requests := hub.Requests()
	mustSync(t, ix)
	equal(t, "requests by the next sync", hub.Requests(), requests)

	hub.PutDir(t, "acme/small", model)
	later := open(t, ix.Root(), options...)
	equal(t, "once it can be had", workOf(mustSync(t, later)), work{Embedded: 15})
	likeFresh(t, later, options...)

	// Asking for an absent model does not cost an index the vectors that it has.
	other := open(t, ix.Root(), index.WithHome(home), index.WithModel("acme/absent"))
	warns(t, mustSync(t, other).Warnings, "acme/absent")
	likeFresh(t, other, options...)
}

// flaky is an embedder that fails once it has answered some batches.
type flaky struct {
	embed.Embedder
	batches atomic.Int64
	id      string
}

func newFlaky(t *testing.T, folder string, batches int64) *flaky {
	t.Helper()
	static, err := embed.Load(t.Context(), folder, embed.Options{CacheDir: t.TempDir()})
	check(t, err)
	t.Cleanup(func() { check(t, static.Close()) })
	f := &flaky{Embedder: static, id: static.Info().ID}
	f.batches.Store(batches)
	return f
}

func (f *flaky) Info() embed.Info {
	info := f.Embedder.Info()
	info.ID = f.id
	return info
}

func (f *flaky) Documents(ctx context.Context, texts []string) ([][]float32, error) {
	if f.batches.Add(-1) < 0 {
		return nil, errors.New("the server is down")
	}
	return f.Embedder.Documents(ctx, texts)
}

func TestEmbedderFailsMidway(t *testing.T) {
	embedder := newFlaky(t, model, 1)
	ix := open(t, tree(t, project(1, 200)), index.WithEmbedder(embedder), index.WithWorkers(1))
	first := mustSync(t, ix)
	warns(t, first.Warnings, "the server is down")
	if first.Embedded == 0 || first.Embedded == 600 || status(t, ix).Vectors != first.Embedded {
		t.Fatalf("%d fragments were embedded, and %d have vectors", first.Embedded, status(t, ix).Vectors)
	}
	warns(t, search(t, ix, probes[0]).Warnings, "have no vectors yet")

	embedder.batches.Store(100)
	equal(t, "the retry", workOf(mustSync(t, ix)), work{Embedded: 600 - first.Embedded})
	likeFresh(t, ix, index.WithEmbedder(embedder))
}

func TestOldModelAnswersUntilTheNewIsWhole(t *testing.T) {
	t.Setenv("INDEXER_CACHE_LIMIT", "0")
	home, next := t.TempDir(), testmodel.DirWith(t, 64, 2)
	old := build(t, project(1, 200), index.WithHome(home), index.WithSmallStorage())
	before := stateOf(t, old)
	embedder := newFlaky(t, next, 1)
	ix := open(t, old.Root(), index.WithHome(home), index.WithEmbedder(embedder), index.WithSmallStorage())
	first := mustSync(t, ix)
	warns(t, first.Warnings, "the server is down")
	matches(t, ix, before)

	embedder.batches.Store(100)
	equal(t, "embedded in all", first.Embedded+mustSync(t, ix).Embedded, 600)
	likeFresh(t, ix, index.WithEmbedder(embedder))
	equal(t, "sidecars", len(stored(t, home, "pool/*.vec")), len(stored(t, home, "pool/*.seg")))
}

func TestVectorsAddedByAnotherRootAreSeen(t *testing.T) {
	home := t.TempDir()
	ix := build(t, project(1, 5), index.WithHome(home), index.WithEmbedder(newFlaky(t, model, 0)))
	equal(t, "vectors", status(t, ix).Vectors, 0)
	build(t, project(1, 5), index.WithHome(home))
	equal(t, "warnings", mustSync(t, ix).Warnings, nil)
	likeFresh(t, ix, index.WithEmbedder(newFlaky(t, model, 100)))
}

func TestEmbedderWithAnUnusableID(t *testing.T) {
	for _, id := range []string{"", "acme/small"} {
		embedder := newFlaky(t, model, 100)
		embedder.id = id
		stats := mustSync(t, open(t, tree(t, project(1, 2)), index.WithEmbedder(embedder)))
		warns(t, stats.Warnings, "safe in a file name")
		equal(t, "work", workOf(stats), work{Added: 2, Parsed: 2})
	}
}

func TestChromemAsTheStore(t *testing.T) {
	home := t.TempDir()
	flat := build(t, project(1, 30), index.WithHome(home), index.WithSmallStorage())
	byOption := open(t, flat.Root(), index.WithHome(home), index.WithVectorStore(chromem.New()))
	t.Setenv("INDEXER_VECTOR_STORE", "chromem")
	bySetting := open(t, flat.Root(), index.WithHome(home), index.WithSmallStorage())
	for edition := 2; edition <= 4; edition++ {
		query := retrieve.Query{Text: goFunc(100_000*(edition-1) + 4), Mode: retrieve.Semantic, Limit: 3}
		got := search(t, bySetting, query)
		equal(t, "the best", got.Fragments[0].Path, "pkg1/file1.go")
		equal(t, "chromem against flat", got, search(t, flat, query))
		equal(t, "chosen by the option", got, search(t, byOption, query))
		write(t, flat.Root(), project(edition, 5))
		mustSync(t, bySetting)
	}
}
