package walk_test

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/codeindex-go/indexer/internal/files/walk"
)

func discard([]walk.Entry) error { return nil }

func TestIgnoreFilesOutsideARepository(t *testing.T) {
	root := newTree(t, files{
		"web/.gitignore": "/lib\n", "web/lib/a": "", "web/lib2/a": "", "lib/a": "",
		".cursorignore": "c\n", ".cursorindexingignore": "i\n!c\n", ".codeiumignore": "d\n", ".warpindexingignore": "w\n",
		"c": "", "i": "", "d": "", "w": "", "s": "",
		"bom/.gitignore": "\ufeffa\r\nb\r\n", "bom/a": "", "bom/b": "",
		"cr/.gitignore": "#\ra\r", "cr/a": "",
		"utf16/.gitignore": "\xff\xfe#\x00\r\x00\n\x00a\x00\r\x00\n\x00", "utf16/a": "",
	})
	expect(t, newWalker(t, root, walk.Options{Ignore: []string{"none", "/s"}}), map[string]string{
		"web/lib2/a": "", "lib/a": "",
		"web/lib/": `ignored by "/lib" (web/.gitignore:1)`,
		"c":        `ignored by "c" (.cursorignore:1)`,
		"i":        `ignored by "i" (.cursorindexingignore:1)`,
		"d":        `ignored by "d" (.codeiumignore:1)`,
		"w":        `ignored by "w" (.warpindexingignore:1)`,
		"s":        `ignored by "/s" (ignore setting:2)`,
		"bom/a":    `ignored by "a" (bom/.gitignore:1)`,
		"bom/b":    `ignored by "b" (bom/.gitignore:2)`,
		"cr/a":     `ignored by "a" (cr/.gitignore:2)`,
		"utf16/a":  `ignored by "a" (utf16/.gitignore:2)`,
	})
}

func TestIndexerIgnoreBringsBackWhatItNames(t *testing.T) {
	root := newRepo(t, files{
		".gitignore":     "gen/\nout/\ntmp/\n*.log\nnotes\n",
		".indexerignore": "tracked\n!gen/\n!out/api/*.ts\n!**/node_modules/mine/\n!notes\n!.env\n!.ssh\n!*.pb\n!/go.sum\n!env/\n",
		"tracked":        "", "notes": "", ".env": "", ".ssh/config": "", "go.sum": "", "gen/a": "", "gen/a.log": "",
		"out/api/a.ts": "", "out/api/a.js": "", "out/other/b.ts": "", "out/a.pb": "", "tmp/a.pb": "", "env/pyvenv.cfg": "",
		"web/node_modules/mine/a.js": "", "web/node_modules/mine/node_modules/x/a.js": "", "web/node_modules/theirs/a.js": "",
	})
	git(t, root, "add", "tracked")
	const out = `ignored by "out/" (.gitignore:2)`
	expect(t, newWalker(t, root, walk.Options{}), map[string]string{
		"notes": "", "go.sum": "", "gen/a": "", "out/api/a.ts": "", "web/node_modules/mine/a.js": "", "env/pyvenv.cfg": "",
		"out/api/a.js": out, "out/other/": out, "out/a.pb": out,
		"tracked":   `ignored by "tracked" (.indexerignore:1)`,
		"gen/a.log": `ignored by "*.log" (.gitignore:4)`,
		"tmp/":      `ignored by "tmp/" (.gitignore:3)`,
		".env":      "secret: name of a key or credentials file",
		".ssh/":     "secret: directory of keys or credentials",

		"web/node_modules/theirs/":              "dependency directory",
		"web/node_modules/mine/node_modules/x/": "dependency directory",
	})
}

func TestAllowListDoesNotOpenDependencies(t *testing.T) {
	root := newTree(t, files{".indexerignore": "*\n!*/\n!*.js\n!.*ignore\n", "src/a.js": "", "src/a.md": "", "node_modules/x/a.js": ""})
	expect(t, newWalker(t, root, walk.Options{}), map[string]string{
		"src/a.js": "", "src/a.md": `ignored by "*" (.indexerignore:1)`, "node_modules/": "dependency directory",
	})
}

func TestDirectoriesLeftOutForWhatTheyHold(t *testing.T) {
	root := newRepo(t, files{
		"py/pyvenv.cfg": "", "conda/conda-meta/history": "", "target/CACHEDIR.TAG": "", "tool/pyvenv.cfg": "", "tool/main.py": "",
		"go/vendor/modules.txt": "", "php/vendor/autoload.php": "", "rb/vendor/bundle/x": "", "rs/vendor/x/.cargo-checksum.json": "",
		"ios/Pods/Manifest.lock": "", "drivers/vendor/acme.c": "", "docs/modules.txt": "", "data/index": "",
	})
	git(t, root, "add", "tool/main.py", "go")
	const dependency = "dependency directory"
	expect(t, newWalker(t, root, walk.Options{Exclude: []string{filepath.Join(root, "data"), filepath.Dir(root)}}), map[string]string{
		"tool/pyvenv.cfg": "", "tool/main.py": "", "drivers/vendor/acme.c": "", "docs/modules.txt": "",
		"py/": dependency, "conda/": dependency, "go/vendor/": dependency, "php/vendor/": dependency,
		"rb/vendor/bundle/": dependency, "rs/vendor/x/": dependency, "ios/Pods/": dependency,
		"target/": "cache directory", "data/": "excluded directory",
	})
}

func TestNames(t *testing.T) {
	w := newWalker(t, newTree(t, nil), walk.Options{})
	for want, paths := range map[string]string{
		"": `a.jl notes.txt run build/x.go bin/x deps/x.c .env.example .env.local.sample example.env id_rsa.pub
			credentials.go credentials/tls.go secrets.py key.go admin.js link.map environment.ts`,
		"secret":     ".env .env.local .ENV .envrc prod.env id_ed25519 tls/server.key a.PEM credentials.json .netrc .aws/config",
		"lock file":  "package-lock.json Cargo.lock go.sum",
		"binary":     "a.png A.PNG a.tar.gz .DS_Store",
		"vector":     "logo.svg",
		"minified":   "a.min.js a.min.css",
		"source map": "a.js.map",
		"dependency": "node_modules/a.js lib/python3/site-packages/a.py",
		"version":    ".git .git/config a/.hg/x",
		"outside":    "../a /a .",
	} {
		for path := range strings.FieldsSeq(paths) {
			if got := w.Allows(path); !strings.HasPrefix(got, want) || want == "" && got != "" {
				t.Errorf("Allows(%q) = %q, want %q", path, got, want)
			}
		}
	}
}

func TestIsRuleFile(t *testing.T) {
	for path, want := range map[string]bool{
		".gitignore": true, "a/.indexerignore": true, "a/.cursorignore": true, "a/.git": true, "env/pyvenv.cfg": true,
		"vendor/modules.txt": true, "docs/modules.txt": false, "a.gitignore": false, ".gitignore/a": false,
	} {
		equal(t, path, want, walk.IsRuleFile(path))
	}
}

func TestStatMatchesStatOf(t *testing.T) {
	root := newTree(t, files{"d/a": "12345"})
	info, err := os.Lstat(filepath.Join(root, "d", "a"))
	must(t, err)
	got := walkAll(t, newWalker(t, root, walk.Options{}))["d/a"].Stat
	equal(t, "stat", walk.StatOf(info), got)
	if got.Size != 5 || got.ModTime != info.ModTime().UnixNano() || runtime.GOOS != "windows" && (got.Inode == 0 || got.ChangeTime == 0) {
		t.Errorf("stat = %+v", got)
	}
}

func TestEnterDirComesBeforeTheRead(t *testing.T) {
	root := newTree(t, files{".gitignore": "out\n", "a/b/x": "", "c/x": "", "out/x": "", "node_modules/x": ""})
	var mu sync.Mutex
	var entered []string
	w := newWalker(t, root, walk.Options{EnterDir: func(rel string) {
		mu.Lock()
		defer mu.Unlock()
		entered = append(entered, rel)
		if err := os.WriteFile(filepath.Join(root, rel, "late"), nil, 0o644); err != nil {
			t.Error(err)
		}
	}})
	equal(t, "files", []string{".gitignore", "a/b/late", "a/b/x", "a/late", "c/late", "c/x", "late"}, walkAll(t, w).indexed())
	slices.Sort(entered)
	equal(t, "entered by Walk", []string{"", "a", "a/b", "c"}, entered)

	entered = nil
	got := walkPaths(t, w, "a/b/", "./a/b/x", "c/x", "c/x/y", "missing/x", "out/x")
	equal(t, "files", []string{"a/b/late", "a/b/x", "c/x"}, got.indexed())
	equal(t, "entered by WalkPaths", []string{"a/b"}, entered)
}

func TestRootThatIsMissingOrVanishes(t *testing.T) {
	root := newTree(t, files{"a": "", "d/b": ""})
	for _, bad := range []string{"missing", "a"} {
		if _, err := walk.New(filepath.Join(root, bad), walk.Options{}); err == nil || !strings.Contains(err.Error(), bad) {
			t.Errorf("New(%q): %v", bad, err)
		}
	}
	w := newWalker(t, root, walk.Options{Workers: 1})
	for when, err := range map[string]error{
		"during Walk":      w.Walk(t.Context(), func([]walk.Entry) error { return os.RemoveAll(root) }),
		"before Walk":      w.Walk(t.Context(), discard),
		"before WalkPaths": w.WalkPaths(t.Context(), []string{"a"}, discard),
	} {
		if !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("root removed %s: %v", when, err)
		}
	}
	write(t, root, files{"back": ""})
	expect(t, w, map[string]string{"back": ""})
}

func TestWalkStops(t *testing.T) {
	w := newWalker(t, newTree(t, files{"a": "", "b/a": "", "c/a": ""}), walk.Options{Workers: 4})
	stop, calls := errors.New("stop"), 0
	if err := w.Walk(t.Context(), func([]walk.Entry) error { calls++; return stop }); !errors.Is(err, stop) || calls != 1 {
		t.Errorf("failing visit: %v after %d calls", err, calls)
	}
	ctx, cancel := context.WithCancel(t.Context())
	if err := w.Walk(ctx, func([]walk.Entry) error { cancel(); return nil }); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled Walk: %v", err)
	}
	if err := w.WalkPaths(ctx, []string{"a"}, discard); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled WalkPaths: %v", err)
	}
	if err := w.WalkPaths(t.Context(), []string{"b/../../a"}, discard); err == nil {
		t.Error("a path outside the root was accepted")
	}
}

func TestPatternsCannotTakeExponentialTime(t *testing.T) {
	rules := strings.Repeat("*a", 40) + "?b\n" + strings.Repeat("**/a/", 30) + "b/*\n"
	w := newWalker(t, newTree(t, files{".gitignore": rules}), walk.Options{})
	equal(t, "verdict", "", w.Allows(strings.Repeat("a/", 80)+strings.Repeat("a", 100)+"?bc"))
}

func TestSettingsBelowTheRootOnlyExclude(t *testing.T) {
	root := newTree(t, files{
		".gitignore": "local\n", ".indexerignore": "draft\n!a.gen\n", "private/a": "", "a.gen": "",
		"app/.indexer.toml":  `ignore = ["/private", "*.gen", "!keep.gen", "!local", "!draft", "!node_modules", "!node_modules/a"]`,
		"app/.indexerignore": "!back.gen\n",
		"app/a.gen":          "", "app/keep.gen": "", "app/back.gen": "", "app/private/a": "", "app/lib/private": "",
		"app/local": "", "app/draft": "", "app/node_modules/a": "",
	})
	expect(t, newWalker(t, root, walk.Options{}), map[string]string{
		"private/a": "", "a.gen": "", "app/.indexer.toml": "", "app/keep.gen": "", "app/back.gen": "", "app/lib/private": "",
		"app/private/":      `ignored by "/private" (ignore setting of app/.indexer.toml:1)`,
		"app/a.gen":         `ignored by "*.gen" (ignore setting of app/.indexer.toml:2)`,
		"app/local":         `ignored by "local" (.gitignore:1)`,
		"app/draft":         `ignored by "draft" (.indexerignore:1)`,
		"app/node_modules/": "dependency directory",
	})
	equal(t, "a change of it is watched", true, walk.IsRuleFile("app/.indexer.toml"))

	write(t, root, files{"app/.indexer.toml": "ignore = [oops"})
	w := newWalker(t, root, walk.Options{})
	equal(t, "the directory of a broken one is left out", true, strings.HasPrefix(walkAll(t, w)["app"].Skip, "unreadable ignore file app/.indexer.toml"))
	equal(t, "warnings", 1, len(w.Warnings()))
}
