package chunker_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/codeindex-go/indexer/chunker"
)

// definitionsPath holds source files, each followed by the symbols that are expected of it.
const definitionsPath = "testdata/definitions.txt"

func definitionSamples(tb testing.TB) *txtar.Archive {
	archive, err := txtar.ParseFile(definitionsPath)
	if err != nil {
		tb.Fatal(err)
	}
	return archive
}

func TestEveryKindOfDefinitionIsASymbol(t *testing.T) {
	c, archive := newChunker(t), definitionSamples(t)
	for i := 0; i < len(archive.Files); i += 2 {
		source, want := archive.Files[i], &archive.Files[i+1]
		file := c.Chunk(chunker.Detect(source.Name, source.Data), source.Data)
		checkExact(t, source.Data, file)
		var got strings.Builder
		if file.Fallback != "" {
			fmt.Fprintln(&got, "fallback:", file.Fallback)
		}
		for _, s := range file.Symbols {
			fmt.Fprintf(&got, "%d-%d %s %s\n", s.StartLine, s.EndLine, s.Kind, s.Qualified())
		}
		if *update {
			want.Data = []byte(got.String())
		} else if diff := cmp.Diff(string(want.Data), got.String()); diff != "" {
			t.Errorf("%s: -want +got; if this is meant, raise Version and run with -update:\n%s", source.Name, diff)
		}
	}
	if *update {
		if err := os.WriteFile(definitionsPath, txtar.Format(archive), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}
