package walk_test

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/codeindex-go/indexer/internal/files/walk"
)

// tester is what testing.T and rapid.T have in common.
type tester interface {
	Helper()
	Fatalf(format string, args ...any)
}

type files map[string]string

// isolate hides the user's git configuration and returns the new, empty home.
func isolate(t testing.TB) string {
	t.Helper()
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "GIT_") || name == "XDG_CONFIG_HOME" {
			t.Setenv(name, "")
			must(t, os.Unsetenv(name))
		}
	}
	home := tempDir(t)
	t.Setenv("HOME", home)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	return home
}

func tempDir(t testing.TB) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	return dir
}

// newTree writes files to a new directory that is no repository.
func newTree(t testing.TB, content files) string {
	t.Helper()
	isolate(t)
	root := tempDir(t)
	write(t, root, content)
	return root
}

func newRepo(t testing.TB, content files, initFlags ...string) string {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil && os.Getenv("CI") == "" {
		t.Skip("git is not installed")
	}
	root := newTree(t, content)
	git(t, root, append([]string{"init", "-q", "-b", "main"}, initFlags...)...)
	return root
}

func must(t tester, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func write(t tester, root string, content files) {
	t.Helper()
	for path, data := range content {
		path = filepath.Join(root, path)
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(t, os.WriteFile(path, []byte(data), 0o644))
	}
}

func git(t tester, dir string, args ...string) string {
	t.Helper()
	settings := []string{"--literal-pathspecs", "-c", "user.name=test", "-c", "user.email=test@example.com"}
	cmd := exec.Command("git", append(settings, args...)...)
	var stderr strings.Builder
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("git %q: %v: %s", args, err, &stderr)
	}
	return string(out)
}

// gitSees returns the files below dir that are tracked or not ignored.
func gitSees(t tester, dir string) []string {
	t.Helper()
	out := git(t, dir, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	return slices.Sorted(strings.FieldsFuncSeq(out, func(r rune) bool { return r == 0 }))
}

func newWalker(t tester, root string, opts walk.Options) *walk.Walker {
	t.Helper()
	w, err := walk.New(root, opts)
	must(t, err)
	return w
}

type entries map[string]walk.Entry

// collect gathers the entries of a walk and checks the promises about batches.
func collect(t testing.TB, run func(visit func([]walk.Entry) error) error) entries {
	t.Helper()
	var mu sync.Mutex
	all := entries{}
	must(t, run(func(batch []walk.Entry) error {
		mu.Lock()
		defer mu.Unlock()
		for i, entry := range batch {
			if _, twice := all[entry.Path]; twice {
				t.Errorf("%q is reported twice", entry.Path)
			}
			if i > 0 && (batch[i-1].Path >= entry.Path || filepath.Dir(batch[i-1].Path) != filepath.Dir(entry.Path)) {
				t.Errorf("%q follows %q in a batch", entry.Path, batch[i-1].Path)
			}
			all[entry.Path] = entry
		}
		return nil
	}))
	return all
}

func walkAll(t testing.TB, w *walk.Walker) entries {
	t.Helper()
	return collect(t, func(visit func([]walk.Entry) error) error { return w.Walk(t.Context(), visit) })
}

func walkPaths(t testing.TB, w *walk.Walker, paths ...string) entries {
	t.Helper()
	return collect(t, func(visit func([]walk.Entry) error) error { return w.WalkPaths(t.Context(), paths, visit) })
}

func (e entries) indexed() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(e)), func(path string) bool { return e[path].Skip != "" })
}

func (e entries) atOrBelow(paths ...string) entries {
	within := maps.Clone(e)
	maps.DeleteFunc(within, func(path string, _ walk.Entry) bool {
		return !slices.ContainsFunc(paths, func(top string) bool { return strings.HasPrefix(path+"/", top+"/") })
	})
	return within
}

func equal(t tester, what string, want, got any) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

// expect checks the verdicts of a walk, leaving aside ignore files that are
// indexed. A directory's key ends in a slash. WalkPaths and Allows must agree.
func expect(t *testing.T, w *walk.Walker, want map[string]string) {
	t.Helper()
	all, got := walkAll(t, w), map[string]string{}
	for path, entry := range all {
		equal(t, "WalkPaths of "+path, all.atOrBelow(path), walkPaths(t, w, path))
		switch {
		case entry.Dir:
			got[path+"/"] = entry.Skip
			equal(t, "WalkPaths below "+path, entries{}, walkPaths(t, w, path+"/index.js"))
			equal(t, "Allows below "+path, entry.Skip, w.Allows(path+"/new/file.go"))
		case entry.Skip != "" || !strings.HasSuffix(path, "ignore"):
			got[path] = entry.Skip
			if entry.Skip == "" || strings.HasPrefix(entry.Skip, "ignored") {
				equal(t, "Allows of "+path, entry.Skip, w.Allows(path))
			}
		}
	}
	equal(t, "verdicts", want, got)
}
