package embed_test

import (
	"bytes"
	"context"
	"errors"
	"go/build"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/codeindex-go/indexer/embed"
	"github.com/codeindex-go/indexer/embed/internal/safetensors"
	"github.com/codeindex-go/indexer/internal/testutil/testmodel"
)

func smallModel(t *testing.T) *embed.Static {
	return load(t, testmodel.DirWith(t, 70, 1), embed.Options{CacheDir: t.TempDir()})
}

func TestEncode(t *testing.T) {
	m := smallModel(t)
	e, dst := m.NewEncoder(), make([]float32, 70)
	for _, text := range []string{"open file", "\xff\xfeopen\xc3", strings.Repeat("open ", 1<<20)} {
		if !e.Encode(dst, []byte(text)) || math.Abs(dot(dst, dst)-1) > 1e-5 {
			t.Errorf("%.20q: not a unit vector: %v", text, dst)
		}
	}
	for _, text := range []string{"", " \n", "{}", "密码", "\xff", strings.Repeat("a", 101)} {
		dst[0] = 1
		if e.Encode(dst, []byte(text)) || dot(dst, dst) != 0 {
			t.Errorf("%q: not the zero vector: %v", text, dst)
		}
	}
	q := query(t, m, "retry connection")
	if near, far := cosine(q, query(t, m, "Retry(stale_connection)")), cosine(q, query(t, m, "render image")); near < far+0.3 {
		t.Errorf("related text scores %v, unrelated %v", near, far)
	}
}

func TestEncodeDoesNotAllocate(t *testing.T) {
	for _, dir := range []string{testmodel.Dir(t), transformer(t)} {
		m := load(t, dir, embed.Options{CacheDir: t.TempDir()})
		e, dst := m.NewEncoder(), make([]float32, m.Info().Dimension)
		// Words this long are never cached.
		text := []byte(strings.Join(hardTexts[:14], " ") + " aVeryLongIdentifierWithManyParts оченьДлинноеИмяПеременной한글é")
		if n := testing.AllocsPerRun(10, func() { e.Encode(dst, text) }); n > 0 {
			t.Errorf("%v allocations", n)
		}
	}
}

func TestConcurrentUseGivesTheSameVectors(t *testing.T) {
	m := smallModel(t)
	var texts []string
	var want [][]float32
	for _, text := range fragments(t, filepath.Join(build.Default.GOROOT, "src", "sort"), 1500, 50<<10) {
		vector := make([]float32, 70)
		m.NewEncoder().Encode(vector, text)
		texts, want = append(texts, string(text)), append(want, vector)
	}
	var all sync.WaitGroup
	for range 4 {
		all.Go(func() {
			if got, err := m.Documents(t.Context(), texts); err != nil || !slices.EqualFunc(got, want, slices.Equal) {
				t.Errorf("vectors differ: %v", err)
			}
		})
	}
	all.Wait()
}

func TestCloseWhileInUse(t *testing.T) {
	m := smallModel(t)
	started, stopped := make(chan struct{}), make(chan error)
	go func() {
		_, err := m.Query(t.Context(), "open file")
		close(started)
		for err == nil {
			_, err = m.Query(t.Context(), "open file")
		}
		stopped <- err
	}()
	<-started
	check(t, m.Close())
	if err := <-stopped; !strings.Contains(err.Error(), "closed") {
		t.Error(err)
	}
}

func TestDocumentsStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := smallModel(t).Documents(ctx, []string{"a"}); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}

func TestPoolingAndQueryWeights(t *testing.T) {
	opts := embed.Options{CacheDir: t.TempDir()}
	withPooling := func(pooling string) string {
		dir := testmodel.Dir(t)
		write(t, filepath.Join(dir, "config.json"), []byte(`{"model_type":"indexer-static-1","indexer_pooling":`+pooling+`}`))
		return dir
	}
	plain := load(t, testmodel.Dir(t), opts)
	for _, c := range []struct{ pooling, text, asDocument, asQuery string }{
		{`{"square_root":true}`, "open open open open file", "open open file", "open open file"},
		{`{"lead_tokens":2,"lead_weight":2}`, "{ open file hello", "open open open file file hello", "open file hello"},
	} {
		m := load(t, withPooling(c.pooling), opts)
		documents, err := m.Documents(t.Context(), []string{c.text})
		check(t, err)
		if got := cosine(documents[0], query(t, plain, c.asDocument)); got < 0.9999 {
			t.Errorf("%s: the document has cosine %v", c.pooling, got)
		}
		if got := cosine(query(t, m, c.text), query(t, plain, c.asQuery)); got < 0.9999 {
			t.Errorf("%s: the query has cosine %v", c.pooling, got)
		}
	}
	loadFails(t, withPooling(`{"lead_tokens":-1}`), opts, "lead_tokens")

	dir := withPooling("{}")
	editTensors(t, dir, func(tensors map[string]safetensors.Tensor) {
		n := tensors["embeddings"].Shape[0]
		tensors["query_weights"] = safetensors.Tensor{DType: "I8", Shape: []int64{n}, Data: bytes.Repeat([]byte{255}, int(n))}
	})
	m := load(t, dir, opts)
	documents, err := m.Documents(t.Context(), []string{"open"})
	check(t, err)
	if got := cosine(documents[0], query(t, m, "open")); got > -0.9999 {
		t.Errorf("with a query weight of -1, the cosine is %v", got)
	}
}
