package embed_test

import (
	"bytes"
	"cmp"
	"go/build"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/codeindex-go/indexer/embed"
)

// fragments cuts about limit bytes of the source under root into whole lines of about size bytes.
func fragments(t testing.TB, root string, size, limit int) (texts [][]byte) {
	t.Helper()
	err := filepath.WalkDir(root+"/", func(path string, d fs.DirEntry, err error) error {
		if err != nil || !d.Type().IsRegular() || !slices.Contains([]string{".go", ".c", ".h"}, filepath.Ext(path)) {
			return err
		}
		data, err := os.ReadFile(path)
		for len(data) > 0 {
			n := min(size, len(data))
			n += bytes.IndexByte(data[n:], '\n') + 1
			texts, data, limit = append(texts, data[:n]), data[n:], limit-n
		}
		if limit <= 0 {
			return fs.SkipAll
		}
		return err
	})
	if err != nil || len(texts) == 0 {
		t.Fatalf("no source under %s: %v", root, err)
	}
	return texts
}

// loadForBenchmark loads INDEXER_BENCH_MODEL, or else the default.
func loadForBenchmark(b *testing.B) *embed.Static {
	b.Helper()
	m, err := embed.Load(b.Context(), os.Getenv("INDEXER_BENCH_MODEL"), embed.Options{})
	if err != nil {
		b.Skip(err)
	}
	return m
}

// BenchmarkEncode embeds 100 MB of INDEXER_BENCH_DIR, or else of Go's own source.
func BenchmarkEncode(b *testing.B) {
	m := loadForBenchmark(b)
	defer m.Close()
	texts := fragments(b, cmp.Or(os.Getenv("INDEXER_BENCH_DIR"), filepath.Join(build.Default.GOROOT, "src")), 750, 100<<20)
	b.SetBytes(int64(len(bytes.Join(texts, nil))))
	e, dst := m.NewEncoder(), make([]float32, m.Info().Dimension)
	b.ReportAllocs()
	for b.Loop() {
		for _, text := range texts {
			e.Encode(dst, text)
		}
	}
}

// BenchmarkLoadAndQuery is the model's share of a search in a new process.
func BenchmarkLoadAndQuery(b *testing.B) {
	loadForBenchmark(b).Close()
	for b.Loop() {
		m := loadForBenchmark(b)
		if _, err := m.Query(b.Context(), "retry a request on a stale connection"); err != nil {
			b.Fatal(err)
		}
		m.Close()
	}
}
