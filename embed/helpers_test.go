package embed_test

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/codeindex-go/indexer/embed"
)

const transformerName = "sentence-transformers/all-MiniLM-L6-v2"

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t testing.TB, path ...string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	check(t, err)
	return data
}

func write(t testing.TB, path string, data []byte) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o700))
	check(t, os.WriteFile(path, data, 0o600))
}

// only returns the one path that matches a pattern.
func only(t testing.TB, pattern ...string) string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(pattern...))
	if err != nil || len(paths) != 1 {
		t.Fatalf("%v matches %v: %v", pattern, paths, err)
	}
	return paths[0]
}

func load(t testing.TB, name string, opts embed.Options) *embed.Static {
	t.Helper()
	m, err := embed.Load(t.Context(), name, opts)
	check(t, err)
	t.Cleanup(func() { check(t, m.Close()) })
	return m
}

// loadFails wants ErrUnavailable, with all the words in its message.
func loadFails(t *testing.T, name string, opts embed.Options, words ...string) {
	t.Helper()
	_, err := embed.Load(t.Context(), name, opts)
	if !errors.Is(err, embed.ErrUnavailable) {
		t.Fatalf("Load(%q) = %v, want ErrUnavailable", name, err)
	}
	for _, word := range words {
		if !strings.Contains(err.Error(), word) {
			t.Errorf("%q does not say %q", err, word)
		}
	}
}

func query(t testing.TB, m embed.Embedder, text string) []float32 {
	t.Helper()
	vector, err := m.Query(t.Context(), text)
	check(t, err)
	return vector
}

func dot(a, b []float32) (sum float64) {
	for i := range a {
		sum += float64(a[i]) * float64(b[i])
	}
	return sum
}

func cosine(a, b []float32) float64 { return dot(a, b) / math.Sqrt(dot(a, a)*dot(b, b)) }
