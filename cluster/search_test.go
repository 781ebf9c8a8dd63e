package cluster_test

import (
	"errors"
	"fmt"
	"go/build"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/codeindex-go/indexer/cluster"
	"github.com/codeindex-go/indexer/index"
	"github.com/codeindex-go/indexer/internal/testutil/testcli"
	"github.com/codeindex-go/indexer/internal/testutil/testmodel"
	"github.com/codeindex-go/indexer/retrieve"
	"github.com/codeindex-go/indexer/verbs"
)

func places(result retrieve.Result) (all []string) {
	for _, f := range result.Fragments {
		all = append(all, fmt.Sprintf("%s:%d-%d %s %s\n%s", f.Path, f.StartLine, f.EndLine, f.Language, f.Symbol, f.Content))
	}
	return all
}

func TestAnswersAsAnIndexDoesAndWritesNothing(t *testing.T) {
	s, root := newSite(t), t.TempDir()
	check(t, os.CopyFS(root, os.DirFS(filepath.Join(build.Default.GOROOT, "src", "container"))))
	testcli.Write(t, root, "é dir/密码.py", "# 校验用户密码是否过期\ndef expired(password):\n    return False\n")
	ix := s.index(root)
	publish(t, s.open(), ix, "example.com/acme/container", "c1")
	c := s.through(func(e exchange) {
		if e.writes() {
			t.Errorf("a reader sent %s %s", e.Method, e.URL)
		}
		e.forward()
	}).open()

	for _, query := range []retrieve.Query{
		{Text: "move an element to the front of a list"},
		{Text: "move an element to the front of a list", Mode: retrieve.Lexical},
		{Text: "PushBackList"},
		{Text: "Unlink", Mode: retrieve.Outline},
		{Text: "password", Mode: retrieve.Semantic},
		{Text: "密码", Mode: retrieve.Lexical},
		{Text: `heap.Fix(pq, "x")`},
		{Text: "remove an element", Paths: []string{"heap"}, Exclude: []string{"*_test.go"}},
		{Text: "expired element", Languages: []string{"python"}},
	} {
		got, want := search(t, c, query), search(t, ix, query)
		if len(got.Fragments) == 0 || len(want.Fragments) == 0 {
			t.Fatalf("%+v: %+v and %+v", query, got, want)
		}
		equal(t, "the best hit for "+query.Text, places(got)[0], places(want)[0])
		equal(t, "repository, commit and warnings", []any{got.Fragments[0].Repo, got.Fragments[0].Commit, got.Warnings}, []any{"example.com/acme/container", "c1", []string{}})
		for _, f := range got.Fragments {
			if len(query.Paths) > 0 && (!strings.HasPrefix(f.Path, "heap/") || strings.HasSuffix(f.Path, "_test.go")) || len(query.Languages) > 0 && f.Language != "python" {
				t.Errorf("%+v let %s through", query, f.Path)
			}
		}
	}

	var answers [2][]any
	for i, n := range []retrieve.Navigator{c, ix} {
		defined, err1 := n.Definitions(t.Context(), retrieve.Query{Text: "List.Remove"})
		used, err2 := n.References(t.Context(), retrieve.Query{Text: "lazyInit", Limit: 50})
		similar, err3 := n.Similar(t.Context(), retrieve.Query{Text: "list/list.go:150", Limit: 1})
		outline, err4 := n.Outline(t.Context(), retrieve.OutlineQuery{Path: "ring/ring.go"})
		check(t, errors.Join(err1, err2, err3, err4))
		if defined.Total != 1 || used.Total == 0 || len(similar.Fragments) == 0 || len(outline.Files) == 0 {
			t.Fatalf("nothing to compare: %+v %+v %+v %+v", defined, used, similar, outline)
		}
		answers[i] = []any{places(defined), slices.Sorted(slices.Values(places(used))), used.Total, places(similar), outline.Files}
	}
	equal(t, "def, refs, similar and outline", answers[0], answers[1])

	for i, v := range []retrieve.Verbs{c.Verbs, ix.Verbs} {
		found, err := v.Grep(t.Context(), retrieve.GrepQuery{Patterns: []string{`\.lazy\w+\(`}, Context: 1})
		if check(t, err); found.Total == 0 {
			t.Fatalf("nothing to compare: %+v", found)
		}
		for j := range found.Matches {
			found.Matches[j].Repo = ""
		}
		answers[i] = []any{found.Matches}
	}
	equal(t, "grep", answers[0], answers[1])

	if phrase := search(t, c, retrieve.Query{Text: `"lazily initializes"`}); len(phrase.Fragments) != 1 || phrase.Fragments[0].Symbol != "List.lazyInit" {
		t.Errorf("a quoted phrase: %+v", phrase)
	}
	mapped, err := c.Outline(t.Context(), retrieve.OutlineQuery{Path: "ring"})
	if check(t, err); !strings.Contains(verbs.Style{}.Outlines(mapped), "func New(n int) *Ring") {
		t.Errorf("the map lacks a signature: %+v", mapped)
	}

	// A cluster goes by names, which here is enough.
	patch := "--- a/list/list.go\n+++ b/list/list.go\n@@ -85 +85 @@\n-func (l *List) lazyInit() {\n+func (l *List) lazyInit() { // once\n"
	for i, v := range []retrieve.Verbs{c.Verbs, ix.Verbs} {
		callers, err1 := v.Calls(t.Context(), retrieve.CallsQuery{Text: "List.lazyInit"})
		callees, err2 := v.Calls(t.Context(), retrieve.CallsQuery{Text: "lazyInit", Callees: true})
		impact, err3 := v.Impact(t.Context(), retrieve.ImpactQuery{Patch: patch})
		check(t, errors.Join(err1, err2, err3))
		if len(callers.Calls) == 0 || len(callees.Calls) == 0 || len(impact.Affected) == 0 || len(impact.Tests) == 0 {
			t.Fatalf("nothing to compare: %+v %+v %+v", callers, callees, impact)
		}
		for _, warnings := range [][]string{callers.Warnings, callees.Warnings, impact.Warnings} {
			equal(t, "a warning of matches by name", strings.Contains(strings.Join(warnings, " "), "list/list.go"), i == 0)
		}
		answers[i] = []any{callers.Total, callers.Calls[0].From.Symbol, callees.Calls[0].To.Symbol, impact.Changed[0].Symbol, impact.Totals.Affected}
	}
	equal(t, "callers, callees and impact", answers[0], answers[1])
	if _, err := c.Impact(t.Context(), retrieve.ImpactQuery{}); !errors.Is(err, retrieve.ErrInvalid) {
		t.Errorf("impact with no patch: %v", err)
	}
}

func TestASmallRepositoryAmongLargeOnesGivesAllItsHits(t *testing.T) {
	s, root := newSite(t), t.TempDir()
	for i := range 200 {
		testcli.Write(t, root, fmt.Sprintf("f%d.py", i), fmt.Sprintf("def upload():\n    upload(upload, %d)\n", i))
	}
	c, large := s.open(cluster.WithShards(1, 0)), s.index(root)
	for _, name := range []string{"a/large", "b/large", "c/large"} {
		publish(t, c, large, name, "")
	}
	publish(t, c, s.index(writeVersion(t, 1)), "acme/shop", "v1")
	for _, mode := range []retrieve.Mode{retrieve.Hybrid, retrieve.Lexical, retrieve.Semantic} {
		result := search(t, c, retrieve.Query{Text: "upload", Mode: mode, Limit: 5, Repos: []string{"shop"}})
		if len(result.Fragments) != 5 || slices.ContainsFunc(result.Fragments, func(f retrieve.Fragment) bool { return f.Repo != "acme/shop" }) {
			t.Errorf("%s: %+v", mode, result)
		}
	}
	equal(t, "among all", search(t, c, retrieve.Query{Text: "upload_3"}).Fragments[0].Repo, "acme/shop")
	repos, err := s.open(cluster.WithRepos("shop", "b/large")).Repos(t.Context())
	check(t, err)
	equal(t, "some", []any{len(repos), repos[0].Name, repos[0].Files, repos[1].Name}, []any{2, "acme/shop", versionFiles, "b/large"})
	for name, want := range map[string]string{"large": "could be several", "shoq": "acme/shop"} {
		_, err := c.Search(t.Context(), retrieve.Query{Text: "upload", Repos: []string{name}})
		fails(t, err, want)
		equal(t, "invalid", errors.Is(err, retrieve.ErrInvalid), true)
	}
}

func TestRepositoriesOfDifferentModels(t *testing.T) {
	s := newSite(t)
	c, gone := s.open(), testmodel.DirWith(t, 32, 2)
	publish(t, c, s.index(writeVersion(t, 1)), "shop", "v1")
	publish(t, c, s.index(testcli.Repo(t, "other"), index.WithModel(gone)), "other", "")
	result := search(t, c, retrieve.Query{Text: "total invoice", Mode: retrieve.Semantic})
	equal(t, "with both models", []any{result.Fragments[0].Path, strings.Contains(strings.Join(result.Warnings, ""), "merged by rank")}, []any{"invoice.py", true})

	check(t, os.RemoveAll(gone))
	result = search(t, s.open(), retrieve.Query{Text: "total invoice"})
	if result.Fragments[0].Path != "invoice.py" || !strings.Contains(strings.Join(result.Warnings, ""), gone) {
		t.Errorf("without one: %+v", result)
	}
}

func TestDefinitionsAreWholeAndPathsLiteral(t *testing.T) {
	s, root := newSite(t), t.TempDir()
	long := "def long():\n" + strings.Repeat("    step(one, two, three)\n\n", 200) + "    return 1"
	testcli.Write(t, root, "app/[slug]/page.py", long+"\n")
	testcli.Write(t, root, "app/s/page.py", "def long():\n    return 2\n")
	c := s.open()
	publish(t, c, s.index(root), "app", "")
	result, err := c.Definitions(t.Context(), retrieve.Query{Text: "long", Paths: []string{"app/[slug]/*.py"}, Languages: []string{"py"}})
	check(t, err)
	equal(t, "definitions", places(result), []string{"app/[slug]/page.py:1-402 python long\n" + long})
}

func TestAComponentIsDefinedByItsFileName(t *testing.T) {
	s, root := newSite(t), t.TempDir()
	testcli.Write(t, root, "price-tag.vue", "<template><b /></template>\n")
	testcli.Write(t, root, "price_tag.md", "Prices are in cents.\n")
	c := s.open()
	publish(t, c, s.index(root), "app", "")
	result, err := c.Definitions(t.Context(), retrieve.Query{Text: "PriceTag"})
	check(t, err)
	equal(t, "definitions", places(result), []string{"price-tag.vue:1-1 vue PriceTag\n<template><b /></template>"})
}
