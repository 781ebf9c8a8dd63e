package testmodel

import (
	"testing"

	"github.com/codeindex-go/indexer/embed"
)

// Unnamed loads the model in dir under a fixed name, which keeps its folder out of a fixture.
func Unnamed(t testing.TB, dir string) embed.Embedder {
	t.Helper()
	static, err := embed.Load(t.Context(), dir, embed.Options{CacheDir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { static.Close() })
	return unnamed{static}
}

type unnamed struct{ embed.Embedder }

func (u unnamed) Info() embed.Info {
	info := u.Embedder.Info()
	info.Name = "test-model"
	return info
}
