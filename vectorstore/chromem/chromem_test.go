package chromem

// The conformance suite in the parent package covers searching.

import (
	"bytes"
	"runtime"
	"testing"
	"time"

	"github.com/codeindex-go/indexer/internal/format/vectorfile"
	"github.com/codeindex-go/indexer/vectorstore"
)

func newShard(t *testing.T) *vectorstore.Shard {
	t.Helper()
	w := vectorstore.NewWriter(2)
	w.Add(vectorstore.Quantize(nil, []float32{1, 2}))
	var file bytes.Buffer
	if _, err := w.WriteTo(&file); err != nil {
		t.Fatal(err)
	}
	shard, err := vectorstore.FromBytes(file.Bytes())
	if err != nil {
		t.Fatal(err)
	}
	return shard
}

func (s *Store) held() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.copies)
}

func TestCopiesAreLetGo(t *testing.T) {
	store := New()
	search := func(wantHeld int, shards ...*vectorstore.Shard) {
		t.Helper()
		var parts []vectorstore.Part
		for _, shard := range shards {
			parts = append(parts, vectorstore.Part{Shard: shard})
		}
		if hits, err := store.Search(t.Context(), []float32{1, 1}, parts, 9); err != nil || len(hits) != len(shards) {
			t.Fatalf("got %v, %v", hits, err)
		}
		if got := store.held(); got != wantHeld {
			t.Fatalf("holds %d shards, want %d", got, wantHeld)
		}
	}
	used, closed, idle := newShard(t), newShard(t), newShard(t)
	search(3, used, closed, idle)
	if err := (*vectorfile.Shard)(closed).Close(); err != nil {
		t.Fatal(err)
	}
	for range idleSearches - 1 {
		search(2, used)
	}
	search(1, used)
	runtime.KeepAlive([]*vectorstore.Shard{used, closed, idle})

	// The last shard is now unreachable, and no further search comes.
	for deadline := time.Now().Add(10 * time.Second); store.held() > 0; time.Sleep(time.Millisecond) {
		if runtime.GC(); time.Now().After(deadline) {
			t.Fatal("an unreachable shard's copy is still held")
		}
	}
}
