package walk_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/codeindex-go/indexer/internal/files/walk"
)

func agreesWithGit(t *testing.T, root string) {
	t.Helper()
	w := newWalker(t, root, walk.Options{})
	equal(t, "files", gitSees(t, root), walkAll(t, w).indexed())
	equal(t, "warnings", []string{}, w.Warnings())
}

func TestAllowListsAndTrackedFiles(t *testing.T) {
	root := newRepo(t, files{
		".gitignore":    "/out/\next/*\n!ext/mine\nbuild\n",
		"go/.gitignore": "*\n!*/\n!*.go\n!.gitignore\n", "go/p/a.go": "", "go/p/a.txt": "",
		"out/x": "", "ext/mine/y": "", "ext/theirs/z": "", "bin/run": "", "deps/d.c": "",
		"build/make.go": "", "build/made": "", "build/tmp/made": "",
	})
	git(t, root, "add", "-f", "build/make.go")
	expect(t, newWalker(t, root, walk.Options{}), map[string]string{
		"go/p/a.go": "", "ext/mine/y": "", "bin/run": "", "deps/d.c": "", "build/make.go": "",
		"go/p/a.txt":  `ignored by "*" (go/.gitignore:1)`,
		"out/":        `ignored by "/out/" (.gitignore:1)`,
		"ext/theirs/": `ignored by "ext/*" (.gitignore:2)`,
		"build/made":  `ignored by "build" (.gitignore:4)`,
		"build/tmp/":  `ignored by "build" (.gitignore:4)`,
	})
}

func TestIndexFormats(t *testing.T) {
	for _, hash := range []string{"sha1", "sha256"} {
		for _, version := range []string{"2", "4"} {
			t.Run(hash+"/"+version, func(t *testing.T) {
				// Enough files for runs in a bitmap; a name long enough for a two-byte varint.
				tree := files{".gitignore": "*.gen\n", "d/" + strings.Repeat("long", 50) + ".gen": ""}
				for i := range 300 {
					tree[fmt.Sprintf("d%d/%d.gen", i/100, i)] = ""
				}
				root := newRepo(t, tree, "--object-format="+hash)
				git(t, root, "add", "-f", ".")
				git(t, root, "update-index", "--index-version", version)
				write(t, root, files{"untracked.gen": "", "d1/later.gen": ""})
				agreesWithGit(t, root)

				git(t, root, "add", "-f", "--intent-to-add", "d1/later.gen") // makes version 2 into 3
				agreesWithGit(t, root)

				git(t, root, "config", "splitIndex.maxPercentChange", "100")
				git(t, root, "update-index", "--split-index")
				write(t, root, files{"d0/1.gen": "changed", "added.gen": ""})
				git(t, root, "add", "-f", "d0/1.gen", "added.gen")
				git(t, root, "rm", "-rqf", "--cached", "d1", "d2", "d0/7.gen")
				agreesWithGit(t, root)
			})
		}
	}
}

func TestSparseIndex(t *testing.T) {
	root := newRepo(t, files{".gitignore": "*.gen\n", "in/a.gen": "", "away/b.gen": ""})
	git(t, root, "add", "-f", ".")
	git(t, root, "commit", "-qm", "first")
	git(t, root, "sparse-checkout", "set", "--cone", "--sparse-index", "in")
	w := newWalker(t, root, walk.Options{})
	expect(t, w, map[string]string{"in/a.gen": ""})
	equal(t, "warnings", []string{}, w.Warnings())
}

func TestChangesAreSeenByTheSameWalker(t *testing.T) {
	root := newRepo(t, files{".gitignore": "a\n", "a": "", "b": ""})
	w := newWalker(t, root, walk.Options{})
	expect(t, w, map[string]string{"a": `ignored by "a" (.gitignore:1)`, "b": ""})
	write(t, root, files{".gitignore": "b\n"})
	expect(t, w, map[string]string{"a": "", "b": `ignored by "b" (.gitignore:1)`})
	git(t, root, "add", "-f", "b")
	expect(t, w, map[string]string{"a": "", "b": ""})
	write(t, root, files{".git/info/exclude": "\na\n"})
	expect(t, w, map[string]string{"a": `ignored by "a" (.git/info/exclude:2)`, "b": ""})
}

func TestDamagedIndexIsAWarningUntilRepaired(t *testing.T) {
	root := newRepo(t, files{".gitignore": "a\n", "a": "", "b": "", ".git/index": strings.Repeat("junk", 20)})
	w := newWalker(t, root, walk.Options{})
	equal(t, "files", []string{".gitignore", "b"}, walkAll(t, w).indexed())
	if got := w.Warnings(); len(got) != 1 || !strings.Contains(got[0], "git index is damaged") {
		t.Errorf("warnings = %q", got)
	}
	must(t, os.Remove(filepath.Join(root, ".git", "index")))
	walkAll(t, w)
	equal(t, "warnings", []string{}, w.Warnings())
}

func TestConfiguration(t *testing.T) {
	const hide = "[core]\nexcludesFile = ~/hide\n"
	for name, c := range map[string]struct {
		home   files
		env    map[string]string
		hidden bool
	}{
		"default file":     {home: files{".config/git/ignore": "a"}, hidden: true},
		"default replaced": {home: files{".config/git/ignore": "a", ".gitconfig": "[core]\nexcludesFile =\n"}},
		"XDG":              {home: files{"x/git/config": hide}, env: map[string]string{"XDG_CONFIG_HOME": "~/x"}, hidden: true},
		"global variable":  {home: files{"g": hide}, env: map[string]string{"GIT_CONFIG_GLOBAL": "~/g"}, hidden: true},
		"system":           {home: files{"s": hide}, env: map[string]string{"GIT_CONFIG_SYSTEM": "~/s", "GIT_CONFIG_NOSYSTEM": "0"}, hidden: true},
		"variables": {hidden: true, env: map[string]string{
			"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "core.excludesFile", "GIT_CONFIG_VALUE_0": "~/hide",
		}},
		"syntax":       {home: files{"a #b": "a", ".gitconfig": "; c\r\n[CORE] ExcludesFILE = ~/a\\\n\" #\"b  # c\r\n"}, hidden: true},
		"subsection":   {home: files{".gitconfig": "[core \"x\"]\nexcludesFile = ~/hide\n"}},
		"include":      {home: files{".gitconfig": "[include]\npath = more\n", "more": hide}, hidden: true},
		"gitdir":       {home: files{".gitconfig": "[includeIf \"gitdir:TestConfiguration*/\"]\npath = more\n", "more": hide}, hidden: true},
		"gitdir/i":     {home: files{".gitconfig": "[includeIf \"gitdir/i:/**/.GIT\"]\npath = more\n", "more": hide}, hidden: true},
		"other gitdir": {home: files{".gitconfig": "[includeIf \"gitdir:~/work/\"]\npath = more\n", "more": hide}},
		"branch":       {home: files{".gitconfig": "[includeIf \"onbranch:ma*\"]\npath = more\n", "more": hide}, hidden: true},
		"other branch": {home: files{".gitconfig": "[includeIf \"onbranch:next\"]\npath = more\n", "more": hide}},
	} {
		t.Run(name, func(t *testing.T) {
			root, home := newRepo(t, files{"a": "", "b": ""}), os.Getenv("HOME")
			write(t, home, files{"hide": "a"})
			write(t, home, c.home)
			for key, value := range c.env {
				t.Setenv(key, strings.Replace(value, "~", home, 1))
			}
			equal(t, "hidden from git", c.hidden, !slices.Contains(gitSees(t, root), "a"))
			agreesWithGit(t, root)
		})
	}
}

func TestIncludeCycleEnds(t *testing.T) {
	root := newTree(t, files{"a": ""})
	write(t, os.Getenv("HOME"), files{".gitconfig": "[include]\npath = .gitconfig\npath = .gitconfig\n"})
	expect(t, newWalker(t, root, walk.Options{}), map[string]string{"a": ""})
}

func TestSubmodulesAndNestedRepositoriesHaveTheirOwnRules(t *testing.T) {
	library := newRepo(t, files{".gitignore": "*.tmp\n", "a.log": "", "kept.tmp": ""})
	git(t, library, "add", "-f", ".")
	git(t, library, "commit", "-qm", "first")
	root := newRepo(t, files{".gitignore": "*.log\nlibs/\nhidden\n", "a.log": ""})
	git(t, root, "-c", "protocol.file.allow=always", "submodule", "add", "-q", "-f", library, "libs/sub")
	git(t, root, "clone", "-q", library, "nested")
	git(t, root, "clone", "-q", library, "hidden")
	write(t, root, files{"libs/sub/new.tmp": "", "libs/sub/new.c": "", "nested/mine": "", "nested/.git/info/exclude": "/mine"})
	w := newWalker(t, root, walk.Options{})
	expect(t, w, map[string]string{
		".gitmodules": "", "libs/sub/a.log": "", "libs/sub/kept.tmp": "", "libs/sub/new.c": "", "nested/a.log": "", "nested/kept.tmp": "",
		"a.log":            `ignored by "*.log" (.gitignore:1)`,
		"hidden/":          `ignored by "hidden" (.gitignore:3)`,
		"libs/sub/new.tmp": `ignored by "*.tmp" (libs/sub/.gitignore:1)`,
		"nested/mine":      `ignored by "/mine" (nested/.git/info/exclude:1)`,
	})
	if index := filepath.Join(root, ".git/modules/libs/sub/index"); !slices.Contains(w.RuleSources(), index) {
		t.Errorf("RuleSources() = %q, lacks %s", w.RuleSources(), index)
	}
}

func TestWorktreeInsideItsRepository(t *testing.T) {
	root := newRepo(t, files{"a": "", ".git/info/exclude": "*.tmp\n"})
	git(t, root, "add", ".")
	git(t, root, "commit", "-qm", "first")
	git(t, root, "worktree", "add", "-q", ".worktrees/x")
	expect(t, newWalker(t, root, walk.Options{}), map[string]string{"a": "", ".worktrees/x/": "linked worktree of this repository"})

	linked := filepath.Join(root, ".worktrees", "x")
	write(t, linked, files{"added.tmp": "", "other.tmp": ""})
	git(t, linked, "add", "-f", "added.tmp")
	agreesWithGit(t, linked)
}

func TestRootBelowTheTopOfARepository(t *testing.T) {
	top := newRepo(t, files{
		".gitignore": "/src/app/gen\nscratch\n*.log\n", "src/.cursorignore": "app/private\n",
		".indexer.toml": "ignore = ['src/app/data']", "src/app/data": "",
		"src/app/gen": "", "src/app/private": "", "src/app/main": "",
		"scratch/try/a.log": "", "scratch/try/b": "", "scratch/try/.gitignore": "b",
	})
	w := newWalker(t, filepath.Join(top, "src", "app"), walk.Options{})
	for _, source := range []string{".gitignore", "src/.indexer.toml", "src/.gitignore", "src/.cursorignore", ".git/index", ".git/info/exclude", ".git/config"} {
		if !slices.Contains(w.RuleSources(), filepath.Join(top, source)) {
			t.Errorf("RuleSources() lacks %s", source)
		}
	}
	expect(t, w, map[string]string{
		"main":    "",
		"data":    `ignored by "src/app/data" (ignore setting of ../../.indexer.toml:1)`,
		"gen":     `ignored by "/src/app/gen" (../../.gitignore:1)`,
		"private": `ignored by "app/private" (../.cursorignore:1)`,
	})
	expect(t, newWalker(t, filepath.Join(top, "scratch", "try"), walk.Options{}),
		map[string]string{"a.log": `ignored by "*.log" (../../.gitignore:3)`, "b": `ignored by "b" (.gitignore:1)`})

	for _, rules := range []string{"*\n*.log", "scratch/\nscratch/**\n*.log", "/*\n*.log"} {
		write(t, top, files{".gitignore": rules})
		got := walkAll(t, newWalker(t, filepath.Join(top, "scratch"), walk.Options{})).indexed()
		equal(t, "files under "+rules, []string{"try/.gitignore"}, got)
	}
}
