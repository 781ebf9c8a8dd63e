package settings_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"

	"github.com/codeindex-go/indexer/internal/settings"
)

var defaults = settings.Settings{
	VectorStore:  "flat",
	CacheLimit:   256 << 20,
	Debounce:     50 * time.Millisecond,
	FullInterval: 20 * time.Minute,

	EmbedMaxTokens:   8192,
	EmbedConcurrency: 4,
	EmbedTimeout:     2 * time.Minute,
	QueryTimeout:     2 * time.Second,
	RerankTimeout:    3 * time.Second,
}

// isolate hides the real user's settings behind an empty home directory.
func isolate(t testing.TB) {
	for _, pair := range os.Environ() {
		if name, _, _ := strings.Cut(pair, "="); strings.HasPrefix(name, "INDEXER_") {
			t.Setenv(name, "")
		}
	}
	home := t.TempDir()
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "AppData", "LocalAppData"} {
		t.Setenv(name, home)
	}
}

func write(t testing.TB, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

// setup writes the user's and a repository's files, and returns the root.
func setup(t *testing.T, user, repo string) string {
	t.Helper()
	isolate(t)
	config, err := os.UserConfigDir()
	if err != nil {
		t.Fatal(err)
	}
	if user != "" {
		write(t, filepath.Join(config, "indexer", "config.toml"), user)
	}
	root := t.TempDir()
	if repo != "" {
		write(t, filepath.Join(root, settings.RepoFile), repo)
	}
	return root
}

// expect loads root, and wants one warning that contains each of warnings.
func expect(t *testing.T, root string, want settings.Settings, warnings ...string) {
	t.Helper()
	got, gotWarnings, err := settings.Load(root)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("settings (-want +got):\n%s", diff)
	}
	if len(gotWarnings) != len(warnings) {
		t.Fatalf("warnings = %q, want %q", gotWarnings, warnings)
	}
	for i, part := range warnings {
		if !strings.Contains(gotWarnings[i], part) {
			t.Errorf("warning %q lacks %q", gotWarnings[i], part)
		}
	}
}

func expectError(t *testing.T, root, part string) {
	t.Helper()
	if _, _, err := settings.Load(root); err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("error = %v, want one with %q", err, part)
	}
}

func TestDefaults(t *testing.T) {
	root := setup(t, "", "")
	expect(t, root, defaults)
	expect(t, filepath.Join(root, "missing"), defaults)
	write(t, filepath.Join(root, settings.RepoFile), "max_file_size = 1")
	expect(t, filepath.Join(root, settings.RepoFile), defaults)
	t.Chdir(root)
	expect(t, "", defaults)
}

func TestPrecedence(t *testing.T) {
	root := setup(t, `
model = "org/name"
vector_store = "chromem"
max_file_size = 4_096
ignore = ["user"]
workers = 3
cache_limit = 0
debounce = 0
full_interval = "1h"
poll = "2s"
`, "max_file_size = '2MiB'\nignore = ['repo']")
	want := defaults
	want.Model, want.VectorStore, want.MaxFileSize, want.Ignore = "org/name", "chromem", 4096, []string{"user"}
	want.Workers, want.CacheLimit, want.Debounce, want.FullInterval, want.Poll = 3, 0, 0, time.Hour, 2*time.Second
	expect(t, "", want)

	want.MaxFileSize, want.RepoIgnore = 2<<20, []string{"repo"}
	expect(t, root, want)

	for name, value := range map[string]string{
		"MODEL": "none", "VECTOR_STORE": "flat", "MAX_FILE_SIZE": "64MiB", "IGNORE": "a, b,", "WORKERS": "0",
		"CACHE_LIMIT": "1GB", "DEBOUNCE": "1s", "FULL_INTERVAL": "5m", "POLL": "0",
	} {
		t.Setenv("INDEXER_"+name, value)
	}
	want.Model, want.VectorStore, want.MaxFileSize, want.EnvIgnore = "none", "flat", 64<<20, []string{"a", "b"}
	want.Workers, want.CacheLimit, want.Debounce, want.FullInterval, want.Poll = 0, 1e9, time.Second, 5*time.Minute, 0
	expect(t, root, want)
}

func TestOnlyTheUserNamesEndpointsAndOnlyTheEnvironmentHoldsKeys(t *testing.T) {
	root := setup(t, `embed_url = "http://127.0.0.1:1/v1"
embed_key = "secret"
embed_query_prefix = "query: "
rerank_url = "http://127.0.0.1:2"
rerank_weight = 1.5`, "embed_url = 'http://127.0.0.1:3'\nrerank_url = 'http://127.0.0.1:3'\nrerank_key = 'secret'")
	t.Setenv(settings.EmbedKey, "secret")
	want := defaults
	want.EmbedURL, want.EmbedQueryPrefix, want.RerankURL, want.RerankWeight = "http://127.0.0.1:1/v1", "query: ", "http://127.0.0.1:2", 1.5
	const ignoredKey = "config.toml:2: embed_key is ignored, as keys are read only from the environment; remove it, and set INDEXER_EMBED_KEY"
	expect(t, root, want, ignoredKey, "may not set embed_url", "may not set rerank_url", "set INDEXER_RERANK_KEY")

	t.Setenv("INDEXER_EMBED_URL", "none")
	want.EmbedURL = ""
	expect(t, "", want, ignoredKey)

	t.Setenv("INDEXER_EMBED_URL", "http://me:secret@127.0.0.1:1")
	if _, _, err := settings.Load(""); err == nil || strings.Contains(err.Error(), "secret") {
		t.Errorf("a password in the URL: %v", err)
	}
}

func TestRepositoryMayOnlyTuneIgnoresAndLimits(t *testing.T) {
	root := setup(t, "", "model = 'theirs'\nworkers = 'many'\nignore = ['x']")
	t.Setenv("INDEXER_CONFIG", os.DevNull)
	want := defaults
	want.RepoIgnore = []string{"x"}
	expect(t, root, want,
		".indexer.toml:1: a repository may not set model, so it is ignored; set it in "+os.DevNull+" or with INDEXER_MODEL",
		".indexer.toml:2: a repository may not set workers")
}

func TestUnknownKeys(t *testing.T) {
	root := setup(t, "\nmodels = 'x'\nINDEXER_POLL = '1s'\nmax.size = 1\n[search]\nworkers = 2\npoll = 0", "ignores = ['x']")
	expect(t, root, defaults,
		`config.toml:2: unknown key "models" is ignored; the nearest known key is "model"`,
		`nearest known key is "poll"`,
		`unknown key "max"`,
		`config.toml:5: unknown table "search"`,
		`.indexer.toml:1: unknown key "ignores" is ignored; the nearest known key is "ignore"`)
}

func TestBadFiles(t *testing.T) {
	for line, want := range map[string]string{
		`model = 3`:                `:2: model: 3 is not a string; put it in quotes`,
		`vector_store = "faiss"`:   `:2: vector_store: "faiss" is not known; write "flat" or "chromem"`,
		`max_file_size = "65MiB"`:  `:2: max_file_size: "65MiB" is out of range; write a size from 1 to 64MiB`,
		`max_file_size = 0`:        `:2: max_file_size: "0" is out of range`,
		`cache_limit = -1`:         `:2: cache_limit: "-1" is not a size; write`,
		`ignore = "build"`:         `:2: ignore: "build" is not a list; write`,
		"ignore = [\n'a',\n2]":     `:2: ignore: item 2 is not a string; write`,
		`workers = 1.5`:            `:2: workers: "1.5" is not allowed; write`,
		`workers = -1`:             `:2: workers: "-1" is not allowed; write`,
		`embed_url = "host:80"`:    `:2: embed_url: it is not an HTTP address; write`,
		`embed_concurrency = 0`:    `:2: embed_concurrency: "0" is not allowed; write a whole number from 1 to 64`,
		`rerank_weight = nan`:      `:2: rerank_weight: "NaN" is not allowed; write`,
		`debounce = 50`:            `:2: debounce: "50" is not a duration; write`,
		`full_interval = "0s"`:     `:2: full_interval: "0s" is too short; write 1ms or more`,
		`max_file_size = 2MiB`:     `:2: `,
		"poll = '1s'\npoll = '2s'": `:3: Key 'poll' has already been defined`,
	} {
		t.Run(line, func(t *testing.T) {
			expectError(t, setup(t, "# settings\n"+line+"\n", ""), "config.toml"+want)
		})
	}
	expectError(t, setup(t, "", "\n\nignore = [oops]"), ".indexer.toml:3: ")
}

func TestBadVariable(t *testing.T) {
	isolate(t)
	t.Setenv("INDEXER_POLL", "often")
	expectError(t, "", `INDEXER_POLL: "often" is not a duration; write`)
}

func TestNamedUserFile(t *testing.T) {
	dir := setup(t, "workers = 1", "")
	path := filepath.Join(dir, "mine.toml")
	t.Setenv("INDEXER_CONFIG", path)
	expect(t, "", defaults, "does not exist")

	write(t, path, "workers = 2")
	want := defaults
	want.Workers = 2
	expect(t, "", want)

	write(t, path, strings.Repeat("#", 1<<17))
	expectError(t, "", "larger than 64 KiB")
	t.Setenv("INDEXER_CONFIG", dir)
	expectError(t, "", "make it a readable file")
}

func TestEncodings(t *testing.T) {
	const source = "\ufeff# from Notepad\r\nignore = ['données']\r\ntypo = 1\r\n"
	var little, big []byte
	for _, unit := range utf16.Encode([]rune(source)) {
		little = append(little, byte(unit), byte(unit>>8))
		big = append(big, byte(unit>>8), byte(unit))
	}
	want := defaults
	want.RepoIgnore = []string{"données"}
	for _, content := range []string{source, string(little), string(big)} {
		expect(t, setup(t, "", content), want, ".indexer.toml:3: unknown key")
	}
}

func TestOutsizedRepositoryFile(t *testing.T) {
	expectError(t, setup(t, "", "max_file_size = 1\n"+strings.Repeat("#", 1<<20)), "larger than 64 KiB")
	for _, nested := range []string{strings.Repeat("a.", 2000) + "a = 1", strings.Repeat("a={", 2000)} {
		expectError(t, setup(t, "", nested), "too many keys or levels")
	}

	// Punctuation in patterns and comments is not nesting.
	want, list := defaults, ""
	for range 1000 {
		want.RepoIgnore = append(want.RepoIgnore, "*.[ch]", "a.b")
		list += `"*.[ch]", 'a.b', # it's x.y` + "\n"
	}
	expect(t, setup(t, "", "ignore = ["+list+"]"), want)
}

func TestHome(t *testing.T) {
	dir := setup(t, "", "")
	cache, err := os.UserCacheDir()
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
	for value, want := range map[string]string{"": filepath.Join(cache, "indexer"), dir: dir, "data": filepath.Join(dir, "data")} {
		t.Setenv("INDEXER_HOME", value)
		if got, err := settings.Home(); got != want || err != nil {
			t.Errorf("INDEXER_HOME=%q: Home = %q, %v; want %q", value, got, err, want)
		}
	}
	for _, name := range []string{"INDEXER_HOME", "HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "AppData", "LocalAppData"} {
		t.Setenv(name, "")
	}
	if _, err := settings.Home(); err == nil || !strings.Contains(err.Error(), "set INDEXER_HOME") {
		t.Errorf("with no home directory: error = %v", err)
	}
	expect(t, "", defaults)
}

func TestParseSize(t *testing.T) {
	for s, want := range map[string]int64{"0": 0, "12B": 12, "2MiB": 2 << 20, "1.5 gib": 3 << 29, "4k": 4096, "4.35MB": 4_350_000} {
		if got, err := settings.ParseSize(s); got != want || err != nil {
			t.Errorf("ParseSize(%q) = %d, %v; want %d", s, got, err, want)
		}
	}
	for _, s := range []string{"", "MiB", "-1", "1e3", "NaN", "2 megs", "1.2.3", "99999999TiB", strings.Repeat("9", 400)} {
		if got, err := settings.ParseSize(s); err == nil {
			t.Errorf("ParseSize(%q) = %d, want an error", s, got)
		}
	}
}

func FuzzRepositoryFile(f *testing.F) {
	f.Add("ignore = ['a']\nmax_file_size = '1.5MiB'")
	f.Add("model = 'x'\n[workers]\na.b = {c = [1]}")
	isolate(f)
	root := f.TempDir()
	f.Fuzz(func(t *testing.T, content string) {
		write(t, filepath.Join(root, settings.RepoFile), content)
		got, _, err := settings.Load(root)
		if err != nil {
			if !strings.Contains(err.Error(), settings.RepoFile) {
				t.Fatalf("the error does not name the file: %v", err)
			}
			return
		}
		want := defaults
		want.RepoIgnore, want.MaxFileSize = got.RepoIgnore, min(max(got.MaxFileSize, 0), 64<<20)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatalf("the repository overstepped (-want +got):\n%s", diff)
		}
	})
}

func TestOnlyTheUserNamesRelatedRepositoriesAndFollowsLinks(t *testing.T) {
	const both = "related = ['~/src/api', '~']\nfollow_links = true"
	expect(t, setup(t, "", both), defaults, "may not set related", "may not set follow_links")

	root := setup(t, both, "")
	home, err := os.UserHomeDir()
	if err != nil {
		t.Fatal(err)
	}
	want := defaults
	want.Related, want.FollowLinks = []string{filepath.Join(home, "src", "api"), home}, true
	expect(t, root, want)

	t.Setenv("INDEXER_RELATED", root+", ~/web")
	t.Setenv("INDEXER_FOLLOW_LINKS", "0")
	want.Related, want.FollowLinks = []string{root, filepath.Join(home, "web")}, false
	expect(t, root, want)

	t.Setenv("INDEXER_RELATED", "../api")
	expectError(t, root, "is a relative path")
	expectError(t, setup(t, "follow_links = 'maybe'", ""), "write true or false")
}

func TestCacheSeesEveryChange(t *testing.T) {
	root := setup(t, "", "")
	var cache settings.Cache
	for _, change := range []func(){
		func() {},
		func() { write(t, settings.UserFile(), "ignore = ['a']") },
		func() { write(t, settings.UserFile(), "ignore = ['b']") },
		func() { write(t, filepath.Join(root, settings.RepoFile), "ignore = ['c']\ntypo = 1") },
		func() { t.Setenv("INDEXER_IGNORE", "d") },
		func() { write(t, settings.UserFile(), "ignore = [") },
	} {
		change()
		want, wantWarnings, wantErr := settings.Load(root)
		for range 2 {
			got, warnings, err := cache.Load(root)
			if !cmp.Equal(want, got) || !cmp.Equal(wantWarnings, warnings) || (err == nil) != (wantErr == nil) {
				t.Fatalf("cached: %+v, %q, %v\nwant: %+v, %q, %v", got, warnings, err, want, wantWarnings, wantErr)
			}
		}
	}
}
