package secrets_test

import (
	"strings"
	"testing"

	"github.com/codeindex-go/indexer/chunker"
	"github.com/codeindex-go/indexer/internal/files/secrets"
	"github.com/codeindex-go/indexer/internal/files/secrets/secretstest"
)

// Wherever the chunker cuts, a fragment is masked as it is in its whole file.
func TestMaskPartAgreesWithTheWholeFile(t *testing.T) {
	c := chunker.New()
	defer c.Close()
	compare := func(path, text string) {
		inFile := secrets.Fragments(path, text)
		for _, f := range c.Chunk(chunker.Detect(path, []byte(text)), []byte(text)).Fragments {
			want, _ := inFile(f.StartByte, f.EndByte)
			got, _ := secrets.MaskPart(path, text[f.StartByte:f.EndByte], func() (string, int) { return text, f.StartByte })
			if got != want {
				t.Fatalf("%s, bytes %d to %d:\n got %q\nwant %q", path, f.StartByte, f.EndByte, got, want)
			}
		}
	}
	for _, file := range secretstest.Files(7) {
		compare(file.Path, file.Text)
	}
	for length := 1900; length < 2050; length++ {
		padding := strings.Repeat("word ", 500)[:length]
		compare("a.txt", "first line\n"+padding+` password = "plumtree42" end`+"\nlast line\n")
		compare("a.py", "import os\nx = ['"+padding+`', dict(password="plumtree42")]`+"\ny = 1\n")
		compare("a.json", "{\n\"a\": [\""+strings.ReplaceAll(padding, " ", "_")+`",{"password":"plumtree42"}],`+"\n\"b\": 1\n}\n")
	}
}
