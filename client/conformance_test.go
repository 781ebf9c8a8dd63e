package client_test

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/codeindex-go/indexer/index"
	"github.com/codeindex-go/indexer/internal/testutil/testcli"
	"github.com/codeindex-go/indexer/retrieve"
)

type finder interface {
	retrieve.Searcher
	retrieve.Navigator
}

// subject is a finder that watches one repository and has indexed it.
type subject struct {
	finder
	repos func(context.Context) ([]retrieve.Repo, error)
}

func TestConformance(t *testing.T) {
	t.Parallel()
	options := func(m testcli.Machine) []index.Option {
		return []index.Option{index.WithHome(m.Home), index.WithModel(m.Model)}
	}
	awaitWatcher := func(t *testing.T, ix *index.Index) {
		testcli.Eventually(t, "it watches", func() bool { status, _ := ix.Status(t.Context()); return status.Watching })
		check(t, ix.Await(t.Context()))
	}
	for name, open := range map[string]func(*testing.T, testcli.Machine, string) subject{
		"Index": func(t *testing.T, m testcli.Machine, root string) subject {
			ix, err := index.Open(t.Context(), root, options(m)...)
			check(t, err)
			t.Cleanup(func() { check(t, ix.Close()) })
			go func() { _ = ix.Watch(t.Context()) }()
			awaitWatcher(t, ix)
			return subject{ix, func(ctx context.Context) ([]retrieve.Repo, error) {
				status, err := ix.Status(ctx)
				return []retrieve.Repo{status}, err
			}}
		},
		"Manager": func(t *testing.T, m testcli.Machine, root string) subject {
			manager, err := index.NewManager(options(m)...)
			check(t, err)
			t.Cleanup(func() { check(t, manager.Close()) })
			ix, err := manager.Add(t.Context(), root)
			check(t, err)
			go func() { _ = manager.Watch(t.Context()) }()
			awaitWatcher(t, ix)
			return subject{manager, retrieve.Lister(manager).Repos}
		},
		"Client": func(t *testing.T, m testcli.Machine, root string) subject {
			m.Daemon(root)
			c := dial(t, m)
			check(t, c.Await(t.Context()))
			return subject{c, retrieve.Lister(c).Repos}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m, root := testcli.NewMachine(t), testcli.Repo(t, "shop")
			s := open(t, m, root)
			conformsOnAnswers(t, s, root)
			conformsOnErrors(t, s)
			conformsOnStatus(t, s, root, m.Model)
			conformsOnChanges(t, s, root)
		})
	}
}

func symbols(result retrieve.Result) []string {
	var names []string
	for _, f := range result.Fragments {
		names = append(names, f.Symbol)
	}
	return names
}

func conformsOnAnswers(t *testing.T, s subject, root string) {
	ctx := t.Context()
	result, err := s.Search(ctx, retrieve.Query{Text: "send a failed upload again", Limit: 1, Explain: true, Repos: []string{"shop"}})
	check(t, err)
	want := []retrieve.Fragment{{
		Repo: root, Path: "net/upload.go", StartLine: 3, EndLine: 6, Language: "go", Symbol: "RetryUpload",
		Content: "// RetryUpload sends a failed upload again, with backoff.\nfunc RetryUpload(file string) error {\n\treturn send(file)\n}",
	}}
	if diff := cmp.Diff(want, result.Fragments, cmpopts.IgnoreFields(retrieve.Fragment{}, "Score", "Signals")); diff != "" {
		t.Fatalf("search (-want +got):\n%s", diff)
	}
	if len(result.Fragments[0].Signals) == 0 || result.Tokens == 0 || result.Model == "" {
		t.Errorf("signals, tokens or model are missing: %+v", result)
	}

	for name, c := range map[string]struct {
		find  func(context.Context, retrieve.Query) (retrieve.Result, error)
		query retrieve.Query
		want  []string
		total int
	}{
		"no hits":    {s.Search, retrieve.Query{Text: "zzyzx", Mode: retrieve.Lexical}, nil, 0},
		"language":   {s.Search, retrieve.Query{Text: "return items", Languages: []string{"python"}}, []string{"total_invoice"}, 0},
		"paths":      {s.Search, retrieve.Query{Text: "backoff", Mode: retrieve.Lexical, Paths: []string{"net"}, Exclude: []string{"up*"}, Limit: 1}, []string{"RetryDownload"}, 0},
		"buffer":     {s.Search, retrieve.Query{Text: "quokka", Mode: retrieve.Lexical, Buffers: map[string]string{"invoice.py": "def quokka():\n    pass\n"}}, []string{"quokka"}, 0},
		"definition": {s.Definitions, retrieve.Query{Text: "RetryUpload"}, []string{"RetryUpload"}, 1},
		"references": {s.References, retrieve.Query{Text: "RetryUpload", Paths: []string{"main.go"}, Limit: 1}, []string{"first"}, 2},
		"similar":    {s.Similar, retrieve.Query{Text: "net/upload.go:4", Limit: 1}, []string{"RetryDownload"}, 0},
	} {
		got, err := c.find(ctx, c.query)
		if err != nil || !slices.Equal(symbols(got), c.want) || got.Total != c.total || got.Fragments == nil || got.Warnings == nil {
			t.Errorf("%s: got %#v, %v; want %v of %d, and no nil slice", name, got, err, c.want, c.total)
		}
	}

	outlines, err := s.Outline(ctx, retrieve.OutlineQuery{Repo: root, Path: filepath.Join(root, "invoice.py")})
	check(t, err)
	files := []retrieve.FileOutline{{Path: "invoice.py", Symbols: []retrieve.Symbol{{Name: "total_invoice", Kind: "function", StartLine: 1, EndLine: 2}}}}
	if diff := cmp.Diff(files, outlines.Files); diff != "" || outlines.Repo != root {
		t.Errorf("outline of %s (-want +got):\n%s", outlines.Repo, diff)
	}
}

func conformsOnErrors(t *testing.T, s subject) {
	for text, query := range map[string]retrieve.Query{
		"empty":              {Text: " "},
		"1001 results":       {Text: "a", Limit: retrieve.MaxLimit + 1},
		"shorten":            {Text: strings.Repeat("a", retrieve.MaxQueryBytes+1)},
		"unknown mode":       {Text: "a", Mode: "psychic"},
		"unknown language":   {Text: "a", Languages: []string{"klingon"}},
		"unknown repository": {Text: "a", Repos: []string{"elsewhere"}},
		"unclosed":           {Text: "a", Paths: []string{"[a"}},
	} {
		if _, err := s.Search(t.Context(), query); !errors.Is(err, retrieve.ErrInvalid) || !strings.Contains(err.Error(), text) {
			t.Errorf("got %v, want ErrInvalid with %q", err, text)
		}
	}
	if _, err := s.Similar(t.Context(), retrieve.Query{Text: "main.go"}); !errors.Is(err, retrieve.ErrInvalid) {
		t.Errorf("similar without a line: %v", err)
	}
	if _, err := s.Outline(t.Context(), retrieve.OutlineQuery{Path: "absent.go"}); !errors.Is(err, retrieve.ErrInvalid) {
		t.Errorf("outline of no file: %v", err)
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := s.Search(ended, retrieve.Query{Text: "upload"}); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled search: %v", err)
	}
}

func conformsOnStatus(t *testing.T, s subject, root, model string) {
	var repos []retrieve.Repo
	testcli.Eventually(t, "the repository is ready", func() bool {
		var err error
		repos, err = s.repos(t.Context())
		return err == nil && len(repos) == 1 && repos[0].State == retrieve.Ready
	})
	if r := repos[0]; r.Root != root || r.Name != "shop" || r.Files != 4 || r.Skipped != 1 || r.Model != model || !r.Watching || r.LastSync == nil {
		t.Errorf("status: %+v", r)
	}
}

func conformsOnChanges(t *testing.T, s subject, root string) {
	for i := range 5 {
		name := fmt.Sprintf("saved%d", i)
		testcli.Write(t, root, name+"/new.py", "def "+name+"():\n    pass\n")
		got, err := s.Definitions(t.Context(), retrieve.Query{Text: name})
		check(t, err)
		// On a loaded machine the sync may outlast the query's wait, which must then say so.
		if !slices.Contains(symbols(got), name) && !strings.Contains(strings.Join(got.Warnings, ""), "still being synced") {
			t.Errorf("a save is not seen by the next query: %+v", got)
		}
	}
}
