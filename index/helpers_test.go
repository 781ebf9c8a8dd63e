package index_test

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/codeindex-go/indexer/index"
	"github.com/codeindex-go/indexer/internal/testutil/testmodel"
	"github.com/codeindex-go/indexer/retrieve"
)

// model is the folder of the small model that [open] uses.
var model string

func TestMain(m *testing.M) {
	scratch, err := isolate()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	goleak.VerifyTestMain(m, goleak.Cleanup(func(code int) {
		_ = os.RemoveAll(scratch)
		os.Exit(code)
	}))
}

// isolate hides the user's settings, data, git configuration and hub from all
// tests, and makes the small model the default.
func isolate() (scratch string, err error) {
	if scratch, err = os.MkdirTemp("", "index-test"); err != nil {
		return "", err
	}
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		if slices.ContainsFunc([]string{"INDEXER_", "HF_", "GIT_", "XDG_"}, func(p string) bool { return strings.HasPrefix(name, p) }) {
			_ = os.Unsetenv(name)
		}
	}
	model = filepath.Join(scratch, "model")
	for name, value := range map[string]string{
		"HOME": scratch, "USERPROFILE": scratch, "AppData": scratch, "LocalAppData": scratch,
		"INDEXER_MODEL": model, "HF_HUB_OFFLINE": "1", "GIT_CONFIG_NOSYSTEM": "1",
	} {
		if err := os.Setenv(name, value); err != nil {
			return "", err
		}
	}
	testmodel.Dir(folder{dir: model})
	return scratch, nil
}

// folder lets testmodel write outside any one test.
type folder struct {
	testing.TB
	dir string
}

func (folder) Helper()           {}
func (folder) Fatal(args ...any) { panic(fmt.Sprint(args...)) }
func (f folder) TempDir() string {
	check(f, os.MkdirAll(f.dir, 0o700))
	return f.dir
}

// files holds contents by slash-separated path.
type files = map[string]string

// failer is the part of testing.T that rapid.T has too.
type failer interface {
	Helper()
	Fatal(args ...any)
}

func check(t failer, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// tree makes a temporary directory with content, and returns it as an index names it.
func tree(t testing.TB, content files) string {
	t.Helper()
	parent, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	root := filepath.Join(parent, "repo")
	check(t, os.Mkdir(root, 0o700))
	write(t, root, content)
	return root
}

func write(t failer, root string, content files) {
	t.Helper()
	for path, text := range content {
		path = filepath.Join(root, path)
		check(t, os.MkdirAll(filepath.Dir(path), 0o700))
		check(t, os.WriteFile(path, []byte(text), 0o600))
	}
}

func remove(t failer, root, path string) {
	t.Helper()
	check(t, os.RemoveAll(filepath.Join(root, path)))
}

func rename(t failer, root, from, to string) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(filepath.Join(root, to)), 0o700))
	check(t, os.Rename(filepath.Join(root, from), filepath.Join(root, to)))
}

// open opens root with the small model and a data directory of its own, unless
// options say otherwise. The index is closed when the test ends.
func open(t testing.TB, root string, options ...index.Option) *index.Index {
	t.Helper()
	ix, err := index.Open(t.Context(), root, append([]index.Option{index.WithHome(t.TempDir()), index.WithoutFsync()}, options...)...)
	check(t, err)
	t.Cleanup(func() { check(t, ix.Close()) })
	return ix
}

// build returns the synced index of a new tree.
func build(t testing.TB, content files, options ...index.Option) *index.Index {
	t.Helper()
	ix := open(t, tree(t, content), options...)
	mustSync(t, ix)
	return ix
}

// newManager is like [open].
func newManager(t testing.TB, options ...index.Option) *index.Manager {
	t.Helper()
	m, err := index.NewManager(append([]index.Option{index.WithHome(t.TempDir()), index.WithoutFsync()}, options...)...)
	check(t, err)
	t.Cleanup(func() { check(t, m.Close()) })
	return m
}

func mustSync(t testing.TB, ix *index.Index, options ...index.SyncOption) index.Stats {
	t.Helper()
	stats, err := ix.Sync(t.Context(), options...)
	check(t, err)
	return stats
}

func status(t testing.TB, ix *index.Index) retrieve.Repo {
	t.Helper()
	repo, err := ix.Status(t.Context())
	check(t, err)
	return repo
}

func search(t testing.TB, s retrieve.Searcher, query retrieve.Query) retrieve.Result {
	t.Helper()
	result, err := s.Search(t.Context(), query)
	check(t, err)
	return result
}

// paths lists the files of a result, best first, each once.
func paths(result retrieve.Result) []string {
	var found []string
	for _, f := range result.Fragments {
		if !slices.Contains(found, f.Path) {
			found = append(found, f.Path)
		}
	}
	return found
}

// mentions reports whether one of the lines holds part.
func mentions(lines []string, part string) bool {
	return slices.ContainsFunc(lines, func(line string) bool { return strings.Contains(line, part) })
}

// git runs git in dir.
func git(t testing.TB, dir string, args ...string) {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil && os.Getenv("CI") == "" {
		t.Skip("git is not installed")
	}
	settings := []string{"-C", dir, "-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "gc.auto=0", "-c", "maintenance.auto=false"}
	if out, err := exec.Command("git", append(settings, args...)...).CombinedOutput(); err != nil {
		t.Fatalf("git %v: %v\n%s", args, err, out)
	}
}

// contents reads every file below dir.
func contents(t testing.TB, dir string) files {
	t.Helper()
	found := files{}
	check(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		data, err := os.ReadFile(filepath.Join(dir, path))
		found[path] = string(data)
		return err
	}))
	return found
}
