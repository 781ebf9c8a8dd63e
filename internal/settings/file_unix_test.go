//go:build unix

package settings_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/codeindex-go/indexer/internal/settings"
)

func TestARepositorysFileThatIsIrregularGivesAWarning(t *testing.T) {
	for name, create := range map[string]func(path string) error{
		"broken link": func(path string) error { return os.Symlink("nowhere", path) },
		"loop":        func(path string) error { return os.Symlink(path, path) },
		"fifo":        func(path string) error { return syscall.Mkfifo(path, 0o600) },
		"directory":   func(path string) error { return os.Mkdir(path, 0o700) },
	} {
		t.Run(name, func(t *testing.T) {
			root := setup(t, "", "")
			if err := create(filepath.Join(root, settings.RepoFile)); err != nil {
				t.Fatal(err)
			}
			expect(t, root, defaults, "replace it with a regular file")
		})
	}
}

func TestALinkedFileAppliesButIsNeverQuoted(t *testing.T) {
	root, outside := setup(t, "", ""), filepath.Join(t.TempDir(), "outside")
	link := filepath.Join(root, settings.RepoFile)
	if err := os.Symlink(outside, link); err != nil {
		t.Fatal(err)
	}
	write(t, outside, "ignore = ['private/']")
	want := defaults
	want.RepoIgnore = []string{"private/"}
	expect(t, root, want)

	for _, content := range []string{"hunter2 = 1", "password = hunter2", "max_file_size = 'hunter2'"} {
		write(t, outside, content)
		_, warnings, err := settings.Load(root)
		if said := fmt.Sprint(warnings, err); strings.Contains(said, "hunter") || !strings.Contains(said, "replace the link") {
			t.Errorf("for %q: %s", content, said)
		}
	}

	write(t, outside, "workers = 2")
	t.Setenv("INDEXER_CONFIG", link)
	want = defaults
	want.Workers = 2
	expect(t, "", want)

	if err := os.Remove(outside); err != nil {
		t.Fatal(err)
	}
	expect(t, "", defaults, "is a broken link")
}
