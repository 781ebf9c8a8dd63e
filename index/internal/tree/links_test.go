//go:build unix

package tree_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/codeindex-go/indexer/index/internal/tree"
	"github.com/codeindex-go/indexer/internal/files/regular"
)

func TestOpenGoesThroughLinksOnlyWhereTheyAreFollowed(t *testing.T) {
	top, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(top)
	if err := errors.Join(
		os.MkdirAll("root/real", 0o700), os.MkdirAll("out/deep", 0o700),
		os.WriteFile("root/real/a", nil, 0o600), os.WriteFile("out/deep/a", nil, 0o600), os.WriteFile("out/id_rsa", nil, 0o600),
		os.Symlink("../out", "root/dir"), os.Symlink("../out/deep/a", "root/file"), os.Symlink("../out/id_rsa", "root/key"),
		os.Symlink("real", "root/alias"), os.Symlink(".", "above"),
	); err != nil {
		t.Fatal(err)
	}
	follow := false
	expect := func(root, path string, want error) {
		t.Helper()
		source, err := (&tree.Tree{Root: root, FollowLinks: follow}).Open(path)
		if err == nil {
			source.Done()
		}
		if !errors.Is(err, want) {
			t.Errorf("Open(%s): %v, want %v", path, err, want)
		}
	}
	root := filepath.Join(top, "root")
	for _, outside := range []error{nil, regular.ErrNotRegular} {
		follow = outside == nil
		for path, want := range map[string]error{
			"real/a": nil, "real/b": os.ErrNotExist, "dir/deep/a": outside, "file": outside, "key": regular.ErrNotRegular, "alias/a": regular.ErrNotRegular,
		} {
			expect(root, path, want)
		}
	}
	expect(filepath.Join(top, "above", "root"), "real/a", nil)
}
