package embed_test

import (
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
