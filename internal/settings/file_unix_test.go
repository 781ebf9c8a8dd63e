//go:build unix

package settings_test

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/codeindex-go/indexer/internal/settings"
)

func TestOnlyTheUsersFileMayBeIrregular(t *testing.T) {
	outside := filepath.Join(t.TempDir(), "outside")
	write(t, outside, "max_file_size = 1")

	for name, create := range map[string]func(path string) error{
		"link":      func(path string) error { return os.Symlink(outside, path) },
		"loop":      func(path string) error { return os.Symlink(path, path) },
		"fifo":      func(path string) error { return syscall.Mkfifo(path, 0o600) },
		"directory": func(path string) error { return os.Mkdir(path, 0o700) },
	} {
		t.Run(name, func(t *testing.T) {
			root := setup(t, "", "")
			path := filepath.Join(root, settings.RepoFile)
			if err := create(path); err != nil {
				t.Fatal(err)
			}
			expect(t, root, defaults, "replace it with a regular file")

			if name == "link" {
				t.Setenv("INDEXER_CONFIG", path)
				want := defaults
				want.MaxFileSize, want.MaxFileSizeSet = 1, true
				expect(t, "", want)
			}
		})
	}
}
