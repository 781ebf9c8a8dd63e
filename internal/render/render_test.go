package render_test

import (
	"testing"

	"github.com/codeindex-go/indexer/internal/render"
)

func TestBytes(t *testing.T) {
	for n, want := range map[int64]string{0: "0 B", 1023: "1023 B", 1536: "1.5 KiB", 1 << 50: "1024.0 TiB"} {
		if got := render.Bytes(n); got != want {
			t.Errorf("%d: %s, want %s", n, got, want)
		}
	}
}
