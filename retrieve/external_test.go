package retrieve_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/codeindex-go/indexer/index"
	"github.com/codeindex-go/indexer/internal/testutil/testcli"
	"github.com/codeindex-go/indexer/retrieve"
)

// installation lays out a repository and what is installed for it, and returns the directory of both.
func installation(t *testing.T) string {
	t.Helper()
	archive, err := txtar.ParseFile(filepath.Join("testdata", "installed.txtar"))
	testcli.Check(t, err)
	top, err := filepath.EvalSymlinks(t.TempDir())
	testcli.Check(t, err)
	for _, file := range archive.Files {
		testcli.Write(t, top, file.Name, strings.ReplaceAll(string(file.Data), "$TOP", top))
	}
	t.Setenv("GOMODCACHE", filepath.Join(top, "cache"))
	t.Setenv("GOROOT", filepath.Join(top, "go"))
	return top
}

// definitionsIn returns the places of a name's definitions from top, and the answer.
func definitionsIn(t *testing.T, top string, query retrieve.Query, options ...index.Option) (string, retrieve.Result) {
	t.Helper()
	ix, err := index.Open(t.Context(), filepath.Join(top, "app"), append(options, index.WithHome(t.TempDir()), index.WithModel("none"))...)
	testcli.Check(t, err)
	defer func() { testcli.Check(t, ix.Close()) }()
	_, err = ix.Sync(t.Context())
	testcli.Check(t, err)
	result, err := ix.Definitions(t.Context(), query)
	testcli.Check(t, err)
	var places []string
	for _, f := range result.Fragments {
		path, err := filepath.Rel(top, filepath.Join(f.Repo, f.Path))
		testcli.Check(t, err)
		if f.External == (f.Repo == ix.Root()) {
			t.Errorf("%s has External = %v", path, f.External)
		}
		places = append(places, fmt.Sprintf("%s:%d-%d", filepath.ToSlash(path), f.StartLine, f.EndLine))
	}
	return strings.Join(places, " "), result
}

func TestADefinitionIsFollowedIntoTheInstalledDependency(t *testing.T) {
	top := installation(t)
	const mail, site = "cache/example.com/!acme/mail@v1.2.0/", "app/.venv/lib/python3.12/site-packages/"
	for _, tc := range []struct{ name, want, warning string }{
		{"mail.Dial", mail + "dial.go:5-6", ""},
		{"Dial", mail + "dial.go:5-6", ""},
		{"Conn.Send", mail + "send.go:3-3", ""},
		{"mail.Conn.Reset", "go/src/bytes/buffer.go:5-5", ""}, // embedded, and never called
		{"queue.Push", "cache/example.com/fork@v0.3.0/queue.go:3-3", ""},
		{"Push", "app/main.go:20-20", ""},
		{"unused.Secret", "", "nothing is defined"},
		{"absent.Call", "", "go mod download"},
		{"nearby.Peek", "", "follow_links"},

		{"format", "app/node_modules/dates/types/format.d.ts:1-2 app/node_modules/dates/lib/format.js:1-1", ""},
		{"pad", "app/node_modules/utils/pad.js:1-1", "by its name alone"},
		{"slug", "app/node_modules/slug/index.js:1-1", ""},

		{"Client.fetch", site + "web/base.py:2-3", ""},
		{"w.retry", site + "web/_retry.py:1-2", ""},
		{"osp.join", "python/lib/python3.12/posixpath.py:1-2", ""},
	} {
		got, result := definitionsIn(t, top, retrieve.Query{Text: tc.name})
		if warnings := strings.Join(result.Warnings, "\n"); got != tc.want || !strings.Contains(warnings, tc.warning) || tc.warning == "" && warnings != "" {
			t.Errorf("%s is at %q with the warnings %q; want %q and %q", tc.name, got, warnings, tc.want, tc.warning)
		}
	}
	if got, _ := definitionsIn(t, top, retrieve.Query{Text: "mail.Dial", Languages: []string{"python"}}); got != "" {
		t.Errorf("a filter that leaves out the importing file gave %s", got)
	}
	if got, _ := definitionsIn(t, top, retrieve.Query{Text: "nearby.Peek"}, index.WithFollowLinks(true)); got != "nearby/peek.go:3-3" {
		t.Errorf("with follow_links, a replaced module is at %q", got)
	}
}

func TestADependencyIsMaskedAndCanBeExcluded(t *testing.T) {
	top := installation(t)
	_, result := definitionsIn(t, top, retrieve.Query{Text: "w.connect"})
	if len(result.Fragments) != 1 || !result.Fragments[0].Redacted || strings.Contains(result.Fragments[0].Content, "k9Xq2LmZ7vRt") {
		t.Errorf("the password is not masked: %+v", result)
	}
	t.Setenv("INDEXER_IGNORE", "node_modules/dates/,example.com/Acme/")
	for _, name := range []string{"format", "mail.Dial"} {
		if got, result := definitionsIn(t, top, retrieve.Query{Text: name}); got != "" || !strings.Contains(strings.Join(result.Warnings, "\n"), "is not read") {
			t.Errorf("%s is excluded, but is at %q with the warnings %q", name, got, result.Warnings)
		}
	}
}

func TestALinkDoesNotLeadOutOfADependency(t *testing.T) {
	top := installation(t)
	linked := filepath.Join(top, "app", "node_modules", "slug")
	testcli.Check(t, os.Rename(linked, filepath.Join(top, "private")))
	if err := os.Symlink(filepath.Join(top, "private"), linked); err != nil {
		t.Skip(err)
	}
	if got, result := definitionsIn(t, top, retrieve.Query{Text: "slug"}); got != "" || !strings.Contains(strings.Join(result.Warnings, "\n"), "follow_links") {
		t.Errorf("slug is at %q with the warnings %q", got, result.Warnings)
	}
}
