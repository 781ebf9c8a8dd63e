//go:build unix

package index_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/codeindex-go/indexer/index"
	"github.com/codeindex-go/indexer/retrieve"
)

// holdersOf returns the files that a search by words finds, sorted.
func holdersOf(t *testing.T, ix *index.Index, word string) string {
	t.Helper()
	found := paths(search(t, ix, retrieve.Query{Text: word, Mode: retrieve.Lexical}))
	slices.Sort(found)
	return strings.Join(found, " ")
}

func TestARepositoryCannotCancelTheUsersExclusions(t *testing.T) {
	config := tree(t, files{"config.toml": "ignore = ['setting.md']", "git/ignore": "global.md"})
	t.Setenv("INDEXER_CONFIG", filepath.Join(config, "config.toml"))
	t.Setenv("XDG_CONFIG_HOME", config)
	t.Setenv("INDEXER_IGNORE", "variable.md")
	content := files{".indexer.toml": "ignore = ['!*']", ".indexerignore": "!*\n!config/**", ".cursorignore": "cursor.md", ".gitignore": "local.yml"}
	for name := range strings.FieldsSeq("public.md setting.md global.md variable.md cursor.md config/local.yml") {
		content[name] = "walrus in " + name
	}
	ix := build(t, content)
	if got := holdersOf(t, ix, "walrus"); got != "public.md" {
		t.Errorf("found %s", got)
	}

	write(t, config, files{"config.toml": "ignore = ['public.md']"})
	mustSync(t, ix)
	if got := holdersOf(t, ix, "walrus"); got != "setting.md" {
		t.Errorf("after a change to the user's file: found %s", got)
	}
}

func TestLinksAreFollowedOnlyIfTheUserAsks(t *testing.T) {
	outside := tree(t, files{"lib/a.md": "walrus one", "b.md": "walrus two", "id_rsa": "walrus key"})
	root := tree(t, files{"own.md": "walrus three", ".indexer.toml": "follow_links = true"})
	for name, target := range map[string]string{"lib": "lib", "b.md": "b.md", "key.md": "id_rsa"} {
		check(t, os.Symlink(filepath.Join(outside, target), filepath.Join(root, name)))
	}
	home := index.WithHome(t.TempDir())
	following := open(t, root, home, index.WithFollowLinks(true))
	mustSync(t, following)
	if got := holdersOf(t, following, "walrus"); got != "b.md lib/a.md own.md" {
		t.Errorf("following links: found %s", got)
	}
	write(t, outside, files{"b.md": "narwhal two", "lib/a.md": "narwhal one"})
	mustSync(t, following)
	if got := holdersOf(t, following, "narwhal"); got != "b.md lib/a.md" {
		t.Errorf("after a change behind the links: found %s", got)
	}
	check(t, following.Close())

	plain := open(t, root, home)
	mustSync(t, plain)
	if got := holdersOf(t, plain, "walrus narwhal"); got != "own.md" {
		t.Errorf("by default: found %s", got)
	}
}

func TestNothingIsReadThroughALinkThatReplacedADirectory(t *testing.T) {
	ix := build(t, files{"docs/deep/a.md": "walrus", "b.md": "walrus too"})
	moved := filepath.Join(t.TempDir(), "moved")
	check(t, os.Rename(filepath.Join(ix.Root(), "docs"), moved))
	check(t, os.Symlink(moved, filepath.Join(ix.Root(), "docs")))
	if got := holdersOf(t, ix, "walrus"); got != "b.md" {
		t.Errorf("found %s", got)
	}
}

func TestWatchSeesChangesBehindLinks(t *testing.T) {
	outside := tree(t, files{"lib/a.md": "walrus one", "b.md": "walrus two", "other/c.md": "narwhal three", "rules": ""})
	root := tree(t, files{"own.md": "narwhal four"})
	for name, target := range map[string]string{"lib": "lib", "b.md": "b.md", ".cursorignore": "rules"} {
		check(t, os.Symlink(filepath.Join(outside, target), filepath.Join(root, name)))
	}
	ix := open(t, root, index.WithFollowLinks(true))
	watch(t, ix)
	for _, step := range []struct {
		change func()
		want   string
	}{
		{func() { write(t, outside, files{"lib/new/d.md": "narwhal five"}) }, "lib/new/d.md own.md"},
		{func() { write(t, outside, files{"b.md": "narwhal two"}) }, "b.md lib/new/d.md own.md"},
		{func() { write(t, outside, files{"rules": "own.md"}) }, "b.md lib/new/d.md"},
		{func() {
			remove(t, root, "lib")
			check(t, os.Symlink(filepath.Join(outside, "other"), filepath.Join(root, "lib")))
		}, "b.md lib/c.md"},
		{func() { write(t, outside, files{"other/e.md": "narwhal six"}) }, "b.md lib/c.md lib/e.md"},
	} {
		step.change()
		eventually(t, step.want, func() bool { return holdersOf(t, ix, "narwhal") == step.want })
		settle(t, ix)
	}
}
