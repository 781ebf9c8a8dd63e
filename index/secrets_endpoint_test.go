package index_test

import (
	"context"
	"strings"
	"sync"
	"testing"

	"github.com/codeindex-go/indexer/embed"
	"github.com/codeindex-go/indexer/index"
	"github.com/codeindex-go/indexer/internal/files/secrets"
	"github.com/codeindex-go/indexer/internal/files/secrets/secretstest"
	"github.com/codeindex-go/indexer/internal/testutil/testmodel"
	"github.com/codeindex-go/indexer/internal/testutil/testserver"
	"github.com/codeindex-go/indexer/retrieve"
)

// sentTexts collects what a model is given.
type sentTexts struct {
	sync.Mutex
	all strings.Builder
}

func (s *sentTexts) add(texts ...string) {
	s.Lock()
	defer s.Unlock()
	s.all.WriteString(strings.Join(texts, "\n") + "\n")
}

func (s *sentTexts) expectMasked(t *testing.T, made []secretstest.File) {
	t.Helper()
	s.Lock()
	defer s.Unlock()
	if leaks := secretstest.Leaks(made, s.all.String()); leaks != nil || !secrets.HasMask(s.all.String()) {
		t.Errorf("the model was sent the secrets of %v", leaks)
	}
	for _, file := range made {
		if !strings.Contains(s.all.String(), file.Kept) {
			t.Errorf("the model was not sent %q of %s", file.Kept, file.Path)
		}
	}
}

func treeOfSecrets(made []secretstest.File) files {
	tree := files{}
	for _, file := range made {
		tree[file.Path] = file.Text
	}
	return tree
}

func TestEndpointIsSentNoSecret(t *testing.T) {
	t.Parallel()
	var sent sentTexts
	made, fake := secretstest.Files(1), testserver.StartFake(t)
	fake.Handle(func(c *testserver.Call) { sent.add(c.Input...) })
	ix := build(t, treeOfSecrets(made), through(fake, t.TempDir())...)
	sent.expectMasked(t, made)

	before := fake.Requests()
	for _, file := range made {
		search(t, ix, retrieve.Query{Text: "why does this fail\n" + file.Text, Mode: retrieve.Semantic})
	}
	if got := fake.Requests() - before; got < len(made) {
		t.Errorf("%d of %d queries reached the endpoint", got, len(made))
	}
	sent.expectMasked(t, made)
}

type overheardEmbedder struct {
	embed.Embedder
	sent *sentTexts
}

func (e overheardEmbedder) Documents(ctx context.Context, texts []string) ([][]float32, error) {
	e.sent.add(texts...)
	return e.Embedder.Documents(ctx, texts)
}

func (e overheardEmbedder) Query(ctx context.Context, text string) ([]float32, error) {
	e.sent.add(text)
	return e.Embedder.Query(ctx, text)
}

func TestOwnEmbedderIsSentNoSecret(t *testing.T) {
	t.Parallel()
	var sent sentTexts
	made := secretstest.Files(2)
	ix := build(t, treeOfSecrets(made), index.WithHome(t.TempDir()), index.WithEmbedder(overheardEmbedder{testmodel.Unnamed(t, testmodel.Dir(t)), &sent}))
	search(t, ix, retrieve.Query{Text: "why is this refused: " + made[0].Secrets[0], Mode: retrieve.Semantic})
	sent.expectMasked(t, append(made, secretstest.File{Path: "the query", Kept: "why is this refused"}))
}
