//go:build unix

package walk_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/codeindex-go/indexer/internal/files/walk"
)

const hideConfig = "[core]\nexcludesFile = ~/hide\n"

func TestIncludeIfARemoteMatches(t *testing.T) {
	for _, c := range []struct {
		pattern, url string
		hidden       bool
	}{
		{"https://example.com/work/**", "https://example.com/work/team/a.git", true},
		{"https://example.com/work/**", "https://example.com/work/a/", true},
		{"https://example.com/a/", "https://example.com/a/", true},
		{"git@example.com:*/**", "git@example.com:work/a.git", true},
		{"**/work/**", "ssh://git@example.com/work/a", true},
		{"https://example.com/work/", "https://example.com/work/a", false},
		{"https://example.com/*", "https://example.com/work/a", false},
		{"https://example.com/Work/**", "https://example.com/work/a", false},
		{"git@example.com:**", "git@example.com:work/a", false},
	} {
		root, home := newRepo(t, files{"a": "", "b": ""}), os.Getenv("HOME")
		write(t, home, files{"hide": "a", "more": hideConfig, ".gitconfig": "[includeIf \"hasconfig:remote.*.url:" + c.pattern + "\"]\npath = more\n"})
		git(t, root, "remote", "add", "origin", "https://example.org/other")
		agreesWithGit(t, root)
		git(t, root, "remote", "add", "up.stream", c.url)
		equal(t, c.pattern+" hides from git with "+c.url, c.hidden, !slices.Contains(gitSees(t, root), "a"))
		agreesWithGit(t, root)
	}
}

func TestIncludeIfTheRepositoryIsBehindALink(t *testing.T) {
	root, home := newRepo(t, files{"a": "", "b": ""}), os.Getenv("HOME")
	write(t, home, files{"hide": "a", "more": hideConfig, ".gitconfig": "[includeIf \"gitdir:~/work/\"]\npath = more\n"})
	must(t, os.Symlink(root, filepath.Join(home, "work")))
	equal(t, "git's files", []string{"b"}, gitSees(t, filepath.Join(home, "work")))
	agreesWithGit(t, filepath.Join(home, "work"))
}

func TestAWorkingTreeApartFromItsGitDirectory(t *testing.T) {
	tree := files{".gitignore": "*.gen", "sub/kept.gen": "", "sub/new.gen": "", "sub/mine": "", "sub/a": ""}
	t.Run("variables", func(t *testing.T) {
		store, root := newRepo(t, files{".git/info/exclude": "/sub/mine"}), tempDir(t)
		write(t, root, tree)
		t.Setenv("GIT_DIR", filepath.Join(store, ".git"))
		t.Setenv("GIT_WORK_TREE", root)
		git(t, root, "add", "-f", "sub/kept.gen")
		equal(t, "git's files", []string{"a", "kept.gen"}, gitSees(t, filepath.Join(root, "sub")))
		agreesWithGit(t, root)
		agreesWithGit(t, filepath.Join(root, "sub"))

		other := tempDir(t)
		write(t, other, files{"sub/mine": ""})
		equal(t, "another tree", []string{"sub/mine"}, walkAll(t, newWalker(t, other, walk.Options{})).indexed())
	})
	t.Run("core.worktree", func(t *testing.T) {
		store := newRepo(t, files{".git/info/exclude": "/sub/mine"})
		root := filepath.Join(store, "tree")
		write(t, root, tree)
		git(t, store, "config", "core.worktree", "../tree")
		git(t, root, "add", "-f", "sub/kept.gen")
		equal(t, "git's files", []string{".gitignore", "sub/a", "sub/kept.gen"}, gitSees(t, root))
		agreesWithGit(t, root)
	})
}

func TestSystemConfigurationUnderGitsPrefix(t *testing.T) {
	root, prefix := newTree(t, files{"a": "", "b": ""}), tempDir(t)
	write(t, os.Getenv("HOME"), files{"hide": "a"})
	write(t, prefix, files{"bin/git": "", "etc/gitconfig": hideConfig})
	must(t, os.Chmod(filepath.Join(prefix, "bin/git"), 0o755))
	t.Setenv("PATH", filepath.Join(prefix, "bin"))
	t.Setenv("GIT_CONFIG_NOSYSTEM", "")
	equal(t, "files", []string{"b"}, walkAll(t, newWalker(t, root, walk.Options{})).indexed())
}

func TestRuleSourcesHoldFilesThatDoNotExistYet(t *testing.T) {
	root, home := newRepo(t, files{"a": ""}), os.Getenv("HOME")
	write(t, home, files{"dotfiles/gitconfig": "[include]\npath = ~/later\n"})
	link(t, home, files{".gitconfig": "dotfiles/gitconfig"})
	link(t, root, files{".cursorignore": filepath.Join(home, "dotfiles/cursor")})
	w := newWalker(t, root, walk.Options{})
	walkAll(t, w)
	for _, file := range []string{".gitconfig", "dotfiles/gitconfig", "later", ".config/git/config", ".config/git/ignore", "dotfiles/cursor"} {
		if !slices.Contains(w.RuleSources(), filepath.Join(home, file)) {
			t.Errorf("RuleSources() lacks %s", file)
		}
	}
	write(t, home, files{".config/git/ignore": "a"})
	if w.Allows("a") == "" {
		t.Error("a new global ignore file has no effect")
	}
}
