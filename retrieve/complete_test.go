package retrieve_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/codeindex-go/indexer/index"
	"github.com/codeindex-go/indexer/internal/testutil/testcli"
	"github.com/codeindex-go/indexer/retrieve"
)

func warningsOf(result retrieve.Result) string { return strings.Join(result.Warnings, "\n") }

func TestLargeSourcesAndTablesAreAnswered(t *testing.T) {
	ix := build(t, map[string]string{
		"large.go": "package a\n\n" + numbered("func step%d(x int) int {\n\tif x > limit {\n\t\treturn helper(x)\n\t}\n\treturn x\n}\n\n", 16000),
		"regs.h":   numbered("#define REGISTER_%d_SHIFT                                   0x1f\n", 20000) + "#define ALIAS REGISTER_7_SHIFT\n",
		"use.c":    "int get(void) { return REGISTER_7_SHIFT; }\n",
	})
	for name, want := range map[string]string{"step15999": "large.go", "REGISTER_19999_SHIFT": "regs.h"} {
		if result := define(t, ix, retrieve.Query{Text: name}); pathsOf(result) != want || len(result.Warnings) > 0 || !strings.Contains(result.Fragments[0].Content, name) {
			t.Errorf("%s: %+v", name, result)
		}
	}
	uses, err := ix.References(t.Context(), retrieve.Query{Text: "REGISTER_7_SHIFT"})
	if err != nil || pathsOf(uses) != "regs.h use.c" {
		t.Errorf("uses: %q, %v", pathsOf(uses), err)
	}
	if _, names := outline(t, ix, "regs.h", 0); len(names) != 20001 {
		t.Errorf("the table's outline has %d symbols", len(names))
	}
}

func TestAnAnswerNamesTheSourceThatItLacks(t *testing.T) {
	root, outside := t.TempDir(), t.TempDir()
	testcli.Write(t, root, "small.go", "package a\n\nfunc Small() {}\n")
	testcli.Write(t, root, "big.go", "package a\n\nfunc Big() { Small() }\n"+numbered("// %d\n", 1000))
	testcli.Write(t, root, "big.log", "Small Big\n"+numbered("line %d\n", 1000))
	testcli.Write(t, outside, "linked.go", "package b\n\nfunc Linked() {}\n")
	ix, err := index.Open(t.Context(), root, index.WithHome(t.TempDir()), index.WithModel("none"), index.WithMaxFileSize(1000))
	testcli.Check(t, err)
	defer ix.Close()
	_, err = ix.Sync(t.Context())
	testcli.Check(t, err)

	uses, err := ix.References(t.Context(), retrieve.Query{Text: "Small"})
	testcli.Check(t, err)
	for _, result := range []retrieve.Result{uses, define(t, ix, retrieve.Query{Text: "Big"})} {
		if said := warningsOf(result); !strings.Contains(said, "big.go (oversized") || strings.Contains(said, "big.log") {
			t.Errorf("warnings: %s", said)
		}
	}
	if said := warningsOf(define(t, ix, retrieve.Query{Text: "Absent"})); strings.Contains(said, "big.go") {
		t.Errorf("a file without the name was blamed: %s", said)
	}

	if err := os.Symlink(outside, filepath.Join(root, "shared")); err != nil {
		t.Skipf("no symbolic links here: %v", err)
	}
	_, err = ix.Sync(t.Context())
	testcli.Check(t, err)
	if said := warningsOf(define(t, ix, retrieve.Query{Text: "Linked"})); !strings.Contains(said, "shared") || !strings.Contains(said, "link to a directory") {
		t.Errorf("with a linked directory: %s", said)
	}
	if said := warningsOf(define(t, ix, retrieve.Query{Text: "Small", Paths: []string{"small.go"}})); said != "" {
		t.Errorf("beyond the filters: %s", said)
	}
}

func TestAnExcludedPathGivesItsReason(t *testing.T) {
	ix := build(t, map[string]string{
		".gitignore": "out/\n", "out/gen/a.go": "package gen\n\nfunc Made() {}\n", "node_modules/x/a.js": "function made() {}\n",
		"art/logo.png": "x", "main.go": "package main\n\nfunc Made() {}\n",
	})
	for path, why := range map[string]string{"out": ".gitignore:1", "out/gen/*.go": ".gitignore:1", "node_modules/x": "dependency directory", "art": "binary file type"} {
		for _, paths := range [][]string{{path}, {path, "main.go"}} {
			found, err := ix.Search(t.Context(), retrieve.Query{Text: "made", Paths: paths})
			testcli.Check(t, err)
			for _, result := range []retrieve.Result{found, define(t, ix, retrieve.Query{Text: "Made", Paths: paths})} {
				if strings.HasPrefix(pathsOf(result), "main.go") != (len(paths) > 1) || !strings.Contains(warningsOf(result), why) {
					t.Errorf("%q: %q, %s", paths, pathsOf(result), warningsOf(result))
				}
			}
		}
	}
	if _, err := ix.Outline(t.Context(), retrieve.OutlineQuery{Path: "out/gen/a.go"}); err == nil || !strings.Contains(err.Error(), ".gitignore:1") {
		t.Errorf("outline: %v", err)
	}
}

func TestADirectoryThatExistsIsMeantLiterally(t *testing.T) {
	page := func(name string) string { return "def page():\n    return '" + name + "'\n" }
	ix := build(t, map[string]string{"app/[slug]/page.py": page("slug"), "app/s/page.py": page("s"), "app/t/page.py": page("t")})
	for pattern, want := range map[string]string{"app/[slug]/*.py": "app/[slug]/page.py", "app/[slug]": "app/[slug]/page.py", "app/[st]/*.py": "app/s/page.py app/t/page.py"} {
		if got := pathsOf(define(t, ix, retrieve.Query{Text: "page", Paths: []string{pattern}})); got != want {
			t.Errorf("%s: %s", pattern, got)
		}
	}
	result, err := ix.Search(t.Context(), retrieve.Query{Text: "page", Exclude: []string{"app/[slug]", "app/t"}})
	if err != nil || pathsOf(result) != "app/s/page.py" {
		t.Errorf("excluded: %s, %v", pathsOf(result), err)
	}
}

func TestAFileIgnoredSinceTheSyncIsNotReturned(t *testing.T) {
	ix := build(t, map[string]string{"private/rates.py": "def rate():\n    return 7\n", "main.py": "def main():\n    return rate()\n"})
	testcli.Write(t, ix.Root(), ".cursorignore", "private/\n")
	found, err := ix.Search(t.Context(), retrieve.Query{Text: "rate"})
	testcli.Check(t, err)
	staged, err := retrieve.Search(t.Context(), ix, nil, retrieve.Query{Text: "rate"})
	testcli.Check(t, err)
	_, names := outline(t, ix, "", 0)
	if got := []string{pathsOf(found), pathsOf(staged), pathsOf(define(t, ix, retrieve.Query{Text: "rate"})), strings.Join(names, " ")}; strings.Join(got, ",") != "main.py,main.py,,main" {
		t.Errorf("search, stages, def and outline: %q", got)
	}
}

func TestRulesThatCannotBeReadAreNotSkipped(t *testing.T) {
	ix := build(t, map[string]string{"rates.py": "def rate():\n    return 7\n"})
	testcli.Write(t, ix.Root(), ".indexer.toml", "ignore = [\"rates.py\"\n")
	if result, err := ix.Search(t.Context(), retrieve.Query{Text: "rate"}); err == nil || !strings.Contains(err.Error(), ".indexer.toml") {
		t.Errorf("%q, %v", pathsOf(result), err)
	}
}
