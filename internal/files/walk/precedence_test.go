package walk_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/codeindex-go/indexer/internal/files/walk"
)

// sources returns the indexed files, less the ignore files.
func sources(t *testing.T, w *walk.Walker) []string {
	t.Helper()
	return slices.DeleteFunc(walkAll(t, w).indexed(), func(path string) bool { return strings.HasSuffix(path, "ignore") })
}

func TestTheUsersExclusionsStand(t *testing.T) {
	const rules, negations = "notes.md\nprivate/", "!*\n!**\n!notes.md\n!private/\n!private/**\n!private/a\n!private/clone/**"
	type tree struct {
		root, home files
		opts       walk.Options
	}
	users := map[string]tree{
		"setting":  {opts: walk.Options{Ignore: strings.Fields(rules)}},
		"variable": {opts: walk.Options{EnvIgnore: strings.Fields(rules)}},
		"global":   {home: files{".config/git/ignore": rules}},
		"exclude":  {root: files{".git/info/exclude": rules}},
		"cursor":   {root: files{".cursorignore": rules}},
		"codeium":  {root: files{".codeiumignore": rules}},
	}
	repositories := map[string]tree{
		"toml":          {opts: walk.Options{RepoIgnore: strings.Fields(negations)}},
		"indexerignore": {root: files{".indexerignore": negations, "sub/.indexerignore": negations}},
		"reaching":      {root: files{".indexerignore": "private/\n!private/a\n!private/clone/b"}},
		"gitignore":     {root: files{".gitignore": negations, "sub/.gitignore": negations}},
		"nested":        {root: files{"sub/.cursorignore": negations, "sub/.codeiumignore": negations}},
	}
	for userName, user := range users {
		for name, repository := range repositories {
			t.Run(userName+"/"+name, func(t *testing.T) {
				root := newRepo(t, files{"main.go": "", "notes.md": "", "sub/notes.md": "", "private/a": "", "private/clone/b": "", "private/clone/.git/HEAD": ""})
				write(t, root, user.root)
				write(t, os.Getenv("HOME"), user.home)
				write(t, root, repository.root)
				opts := user.opts
				opts.RepoIgnore = repository.opts.RepoIgnore
				w := newWalker(t, root, opts)
				equal(t, "files", []string{"main.go"}, sources(t, w))
				equal(t, "excluded", 4, len(w.Excluded([]string{"main.go", "notes.md", "sub/notes.md", "private/a", "private/clone/b"})))
			})
		}
	}
}

func TestTheUsersNegationsKeepTheirPower(t *testing.T) {
	root := newRepo(t, files{
		".gitignore": "config/local.yml", ".git/info/exclude": "mine/", ".cursorignore": "notes.md", ".indexerignore": "config/big.yml",
		"config/local.yml": "", "config/big.yml": "", "mine/a": "", "mine/b": "", "notes.md": "", "a.snap": "", "b.snap": "", "c.txt": "",
		"mine/clone/.git/HEAD": "", "mine/clone/a": "", "mine/clone/b": "",
	})
	equal(t, "files", []string{"a.snap", "c.txt", "config/local.yml", "mine/a", "mine/clone/a", "notes.md"}, sources(t, newWalker(t, root, walk.Options{
		Ignore:     []string{"!config/**", "!mine/a", "!mine/clone/a", "!notes.md", "*.snap"},
		RepoIgnore: []string{"*.txt", "!mine/**"},
		EnvIgnore:  []string{"!a.snap", "!c.txt"},
	})))
}

func TestTrackedFilesOvercomeOnlyGitsRules(t *testing.T) {
	root := newRepo(t, files{".git/info/exclude": "d/", ".cursorignore": "c", ".indexerignore": "!d/**", "d/a": "", "d/b": "", "d/c": ""})
	git(t, root, "add", "-f", "d/a", "d/c")
	equal(t, "files", []string{"d/a"}, sources(t, newWalker(t, root, walk.Options{})))
}

func TestANegationMustNameWhatGitIgnores(t *testing.T) {
	for _, c := range []struct {
		git, negations, file string
		back                 bool
	}{
		{"config/local.yml", "!config/**", "config/local.yml", false},
		{"local.yml", "!* !*/ !** !config/ !config/* !*.yml !config/*.yml !*/**", "config/local.yml", false},
		{"*.local.yml", "!config/*.yml", "config/a.local.yml", false},
		{"private/", "!config/** !* !*/*/** !*/*/a", "config/private/a", false},
		{"config/*", "!*.yml !*/*", "config/local.yml", false},
		{"* !*/", "!* !config/**", "config/local.yml", false},
		{"gen/ *.log", "!gen/ !*", "gen/a.log", false},
		{"local.yml", "!local.yml config/* !config/**", "config/local.yml", false},

		{"local.yml", "!config/local.yml", "config/local.yml", true},
		{"local.yml", "!local.yml !*", "config/local.yml", true},
		{"*.pb.go", "!*.pb.go", "api/a.pb.go", true},
		{"*.go", "!api/*.pb.go", "api/a.pb.go", true},
		{"*.[ch]", "!*.[ch]", "a.c", true},
		{"node_modules", "!node_modules/our-sdk/", "node_modules/our-sdk/lib/a.js", true},
		{"build/", "!build/generated/*.ts", "build/generated/a.ts", true},
		{"generated", "!build/generated/*.ts", "build/generated/a.ts", true},
		{"dist", "!packages/*/dist/**", "packages/a/dist/b/c.js", true},
		{"gen/", "!gen/", "gen/sub/a", true},
		{"gen/ *.log", "!gen/**", "gen/sub/a.log", true},
		{"gen/*", "!gen/**", "gen/sub/a", true},
		{"gen/**", "!gen/*.ts", "gen/a.ts", true},
		{"gen/**", "!gen/**", "gen/sub/a", true},
	} {
		lines := strings.NewReplacer(" ", "\n")
		root := newTree(t, files{".gitignore": lines.Replace(c.git), ".indexerignore": lines.Replace(c.negations), c.file: ""})
		w := newWalker(t, root, walk.Options{})
		if walked := slices.Contains(sources(t, w), c.file); walked != c.back || (w.Allows(c.file) == "") != c.back {
			t.Errorf("%q against %q: %s is walked: %v; Allows: %q", c.negations, c.git, c.file, walked, w.Allows(c.file))
		}
	}
	root := newTree(t, files{"gen/.gitignore": "*", ".indexerignore": "!gen/**", "gen/sub/a": ""})
	equal(t, "a directory that ignores itself", []string{"gen/sub/a"}, sources(t, newWalker(t, root, walk.Options{})))
}
