//go:build unix

package walk_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/codeindex-go/indexer/internal/files/walk"
)

// link makes symbolic links below dir, each to its value.
func link(t *testing.T, dir string, links files) {
	t.Helper()
	for path, target := range links {
		path = filepath.Join(dir, path)
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(t, os.Symlink(target, path))
	}
}

func TestLinkedIgnoreFiles(t *testing.T) {
	top := newTree(t, files{"root/.aiignore": "a", "root/a": "", "root/b": "", "root/c": "", "shared": "b"})
	root := filepath.Join(top, "root")
	link(t, root, files{".cursorignore": ".aiignore", ".codeiumignore": "../shared", ".indexerignore": "nowhere"})
	w := newWalker(t, root, walk.Options{})
	expect(t, w, map[string]string{
		"a": `ignored by "a" (.cursorignore:1)`, "b": "ignored by a rule (.codeiumignore:1)", "c": "",
		".cursorignore": walk.SkipLinkedFileInside, ".codeiumignore": walk.SkipLinkedFile, ".indexerignore": "broken symbolic link",
	})
	equal(t, "warnings about the broken link", 1, len(w.Warnings()))
}

func linkedTree(t *testing.T) (top, root string) {
	t.Helper()
	top = newTree(t, files{
		"root/src/a.go": "", "root/.gitignore": "out\n*.log", "one.go": "12345", "id_rsa": "", "x.private": "", ".ssh/config": "", "data/x": "",
		"lib/b.go": "", "lib/b.log": "", "lib/.env": "", "lib/sub/c.go": "", "lib/.gitignore": "local", "lib/local": "", "lib/home/x": "", "more/d.go": "",
	})
	link(t, top, files{
		"root/lib": "../lib", "root/one.go": "../one.go", "root/alias": "src", "root/alias.go": "src/a.go", "root/up": "..", "root/out": "../lib",
		"root/key.txt": "../id_rsa", "root/conf": "../.ssh", "root/conf.txt": "../.ssh/config", "root/x.txt": "../x.private",
		"root/data": "../data", "root/null": os.DevNull,
		"lib/back": "../root/src", "lib/sub/self": "..", "lib/more": "../more", "more/lib": "../lib",
	})
	return top, filepath.Join(top, "root")
}

func TestALinkThatIsNotFollowedSaysWhereItLeads(t *testing.T) {
	_, root := linkedTree(t)
	expect(t, newWalker(t, root, walk.Options{}), map[string]string{
		"src/a.go": "", "alias/": walk.SkipLinkedDirInside, "alias.go": walk.SkipLinkedFileInside,
		"lib/": walk.SkipLinkedDir, "up/": walk.SkipLinkedDir, "conf/": walk.SkipLinkedDir, "data/": walk.SkipLinkedDir,
		"one.go": walk.SkipLinkedFile, "key.txt": walk.SkipLinkedFile, "conf.txt": walk.SkipLinkedFile, "x.txt": walk.SkipLinkedFile,
		"out/": `ignored by "out" (.gitignore:1)`, "null": "symbolic link to a device",
	})
}

func TestFollowLinks(t *testing.T) {
	top, root := linkedTree(t)
	w := newWalker(t, root, walk.Options{
		FollowLinks: true, Ignore: []string{"*.private"}, Exclude: []string{filepath.Join(top, "data"), filepath.Join(top, "lib/home")},
	})
	const secretFile, secretDir = "secret: name of a key or credentials file", "secret: directory of keys or credentials"
	expect(t, w, map[string]string{
		"src/a.go": "", "one.go": "", "lib/b.go": "", "lib/sub/c.go": "", "lib/more/d.go": "",
		"alias/": walk.SkipLinkedDirInside, "alias.go": walk.SkipLinkedFileInside, "lib/back/": walk.SkipLinkedDirInside,
		"lib/sub/self/": walk.SkipLinkedDirInside, "lib/more/lib/": walk.SkipLinkedDirInside,
		"up/":     "symbolic link to a directory that the walk has passed through",
		"key.txt": secretFile, "lib/.env": secretFile, "conf/": secretDir, "conf.txt": secretDir,
		"out/": `ignored by "out" (.gitignore:1)`, "lib/b.log": `ignored by "*.log" (.gitignore:2)`, "lib/local": `ignored by "local" (lib/.gitignore:1)`,
		"x.txt": `ignored by "*.private" (ignore setting:1)`, "data/": "excluded directory", "lib/home/": "excluded directory",
		"null": "symbolic link to a device",
	})
	equal(t, "Allows of a link to a key", secretFile, w.Allows("key.txt"))
	equal(t, "size of a linked file", int64(5), walkAll(t, w)["one.go"].Stat.Size)
}

func TestLinksBehindLinksAreBounded(t *testing.T) {
	top := newTree(t, nil)
	for i := range 8 {
		write(t, top, files{fmt.Sprint(i, "/a"): ""})
		link(t, top, files{fmt.Sprint(i, "/next"): fmt.Sprint("../", i+1)})
	}
	all := walkAll(t, newWalker(t, filepath.Join(top, "0"), walk.Options{FollowLinks: true}))
	equal(t, "files", 5, len(all.indexed()))
	equal(t, "the fifth link", "symbolic link behind too many others", all["next"+strings.Repeat("/next", 4)].Skip)
}

func TestExcludedSeesChangesToDirectoriesThatItRemembers(t *testing.T) {
	root := newTree(t, files{"new/a": "", "edited/a": "", "edited/.gitignore": "b", "linked/a": "", "same/a": ""})
	time.Sleep(2100 * time.Millisecond) // younger directories are not remembered
	w, paths := newWalker(t, root, walk.Options{}), []string{"new/a", "edited/a", "linked/a", "same/a"}
	for range 2 {
		equal(t, "before", map[string]string{}, w.Excluded(paths))
	}
	write(t, root, files{"new/.cursorignore": "a", "edited/.gitignore": "a"})
	moved := filepath.Join(tempDir(t), "moved")
	must(t, os.Rename(filepath.Join(root, "linked"), moved))
	link(t, root, files{"linked": moved})
	equal(t, "after", map[string]string{
		"new/a": `ignored by "a" (new/.cursorignore:1)`, "edited/a": `ignored by "a" (edited/.gitignore:1)`, "linked/a": walk.SkipLinkedDir,
	}, w.Excluded(paths))
}
