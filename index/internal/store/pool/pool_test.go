package pool_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/codeindex-go/indexer/index/internal/store/pool"
	"github.com/codeindex-go/indexer/internal/format/atomicfile"
	"github.com/codeindex-go/indexer/internal/format/segment"
)

func TestASidecarOfAnyKindLivesAsLongAsItsSegment(t *testing.T) {
	home := t.TempDir()
	stays := map[string]bool{
		"0000000000000001.seg": true, "0000000000000001.v1.grams": true, "0000000000000001.m.1.vec": true, "0000000000000001.old.vec": false,
		"0000000000000003.seg": false, "0000000000000003.v1.grams": false, "0000000000000003.m.1.vec": false,
	}
	dir := filepath.Join(home, "pool")
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	for name := range stays {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("data"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	err := pool.New(home, atomicfile.Disk{}, segment.FullRows).Collect(t.Context(), pool.Collection{
		Mark: func() (pool.Marks, error) { return pool.Marks{1: {"m.1"}}, nil },
		Paid: func(string) bool { return false },
	})
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range stays {
		if _, err := os.Stat(filepath.Join(dir, name)); (err == nil) != want {
			t.Errorf("%s: got %v, and should it stay: %v", name, err, want)
		}
	}
}
