package atomicfile_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/codeindex-go/indexer/internal/format/atomicfile"
)

// cutShort writes half of something, and then finds the disk full.
type cutShort struct{}

func (cutShort) WriteTo(w io.Writer) (int64, error) {
	n, _ := w.Write(make([]byte, 100<<10))
	return int64(n), syscall.ENOSPC
}

func TestFailureLeavesAWholeFileAndNothingElse(t *testing.T) {
	for failing, want := range map[string]string{
		"create": "old", "write": "old", "midway": "old", "fsync": "old", "rename": "old", "fsync-dir": "new", "none": "new",
	} {
		path := filepath.Join(t.TempDir(), "file")
		if err := (atomicfile.Disk{}).Write(path, strings.NewReader("old")); err != nil {
			t.Fatal(err)
		}
		var content io.WriterTo = strings.NewReader("new")
		if failing == "midway" {
			content = cutShort{}
		}
		err := atomicfile.Disk{Before: func(step, _ string) error {
			if step == failing {
				return syscall.ENOSPC
			}
			return nil
		}}.Write(path, content)
		if failed := errors.Is(err, syscall.ENOSPC) && strings.Contains(err.Error(), "free some space"); failed != (failing != "none") {
			t.Errorf("%s: got the error %v", failing, err)
		}
		got, _ := os.ReadFile(path)
		entries, _ := os.ReadDir(filepath.Dir(path))
		if string(got) != want || len(entries) != 1 {
			t.Errorf("%s: the file holds %q, among %v; want %q alone", failing, got, entries, want)
		}
	}
}
