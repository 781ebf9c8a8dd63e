package walk_test

import (
	"os"
	"os/exec"
	"sync/atomic"
	"testing"
	"time"

	"github.com/codeindex-go/indexer/internal/files/walk"
)

// benchRoot is the repository named by INDEXER_BENCH_DIR, or else this one.
func benchRoot() string {
	if dir := os.Getenv("INDEXER_BENCH_DIR"); dir != "" {
		return dir
	}
	return "../../.."
}

// BenchmarkWalk uses a new Walker each time, as a command does, and takes turns
// with git status so that both meet the same load.
func BenchmarkWalk(b *testing.B) {
	var entries atomic.Int64
	var gitTime time.Duration
	b.ReportAllocs()
	for b.Loop() {
		entries.Store(0)
		must(b, newWalker(b, benchRoot(), walk.Options{}).Walk(b.Context(), func(batch []walk.Entry) error {
			entries.Add(int64(len(batch)))
			return nil
		}))
		b.StopTimer()
		start := time.Now()
		must(b, exec.Command("git", "-C", benchRoot(), "--no-optional-locks", "status", "--porcelain").Run())
		gitTime += time.Since(start)
		b.StartTimer()
	}
	b.ReportMetric(float64(entries.Load()), "entries")
	b.ReportMetric(float64(b.Elapsed())/float64(gitTime), "x-git-status")
}

func BenchmarkWalkPathsOneFile(b *testing.B) {
	w := newWalker(b, benchRoot(), walk.Options{})
	indexed := walkAll(b, w).indexed()
	paths := indexed[len(indexed)/2:][:1]
	b.ReportAllocs()
	for b.Loop() {
		must(b, w.WalkPaths(b.Context(), paths, discard))
	}
}

// BenchmarkExcluded asks about ten files from all over the tree, as a query does about its results.
func BenchmarkExcluded(b *testing.B) {
	w := newWalker(b, benchRoot(), walk.Options{})
	indexed := walkAll(b, w).indexed()
	var paths []string
	for i := range 10 {
		paths = append(paths, indexed[(2*i+1)*len(indexed)/20])
	}
	b.ReportAllocs()
	for b.Loop() {
		equal(b, "excluded", 0, len(w.Excluded(paths)))
	}
}
