//go:build linux || darwin

package regular_test

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"syscall"
	"testing"

	"github.com/codeindex-go/indexer/internal/files/regular"
)

func TestOpenTakesOnlyRegularFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := errors.Join(os.WriteFile("file", []byte("hi"), 0o644), os.Symlink("file", "link"), syscall.Mkfifo("pipe", 0o644)); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]error{"link": regular.ErrNotRegular, "pipe": regular.ErrNotRegular, ".": regular.ErrNotRegular, "none": fs.ErrNotExist} {
		if _, err := regular.Open(name); !errors.Is(err, want) {
			t.Errorf("Open(%q): %v, want %v", name, err, want)
		}
	}
	file, err := regular.Open("file")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if got, err := io.ReadAll(file); string(got) != "hi" || err != nil {
		t.Errorf("read %q, %v", got, err)
	}
}

func BenchmarkOpen(b *testing.B) {
	for name, open := range map[string]func(string) (*os.File, error){"regular": regular.Open, "os": os.Open} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				file, err := open("open.go")
				if err != nil {
					b.Fatal(err)
				}
				file.Close()
			}
		})
	}
}
