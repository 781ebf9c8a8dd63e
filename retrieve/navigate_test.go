package retrieve_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/codeindex-go/indexer/internal/search/tokens"
	"github.com/codeindex-go/indexer/internal/testutil/testcli"
	"github.com/codeindex-go/indexer/retrieve"
	"github.com/codeindex-go/indexer/verbs"
)

func pathsOf(result retrieve.Result) string {
	var paths []string
	for _, f := range result.Fragments {
		paths = append(paths, f.Path)
	}
	return strings.Join(paths, " ")
}

func TestDefinitions(t *testing.T) {
	files := shop(t)
	files["store/disk.go"], files["store/disk_test.go"] = "package store\n\nfunc Get() {}\n", "package store\n\nfunc (fake) Get() {}\n"
	ix := build(t, files)
	for _, c := range []struct{ name, paths, warning string }{
		{"Get", "store/disk.go transfer/pool.go store/disk_test.go", ""},
		{"Pool.Get", "transfer/pool.go", ""},
		{"Pool::Get()", "transfer/pool.go", ""},
		{"transfer.Pool.Get", "transfer/pool.go", ""},
		{"transfer.Get", "transfer/pool.go", "nearest"},
		{"make_thumbnail", "native/thumbnail.c native/thumbnail.h", ""},
		{"salesTax", "billing/tax.py", "nearest"},
		{"Other.Put", "transfer/pool.go", "nearest"},
		{"resample", "", "nothing is defined"},
		{"()", "", "nothing is defined"},
	} {
		result, err := ix.Definitions(t.Context(), retrieve.Query{Text: c.name})
		if warnings := strings.Join(result.Warnings, ""); err != nil || pathsOf(result) != c.paths || result.Total != len(result.Fragments) ||
			!strings.Contains(warnings, c.warning) || c.warning == "" && warnings != "" {
			t.Errorf("%s: %q of %d, %q, %v", c.name, pathsOf(result), result.Total, warnings, err)
		}
	}
	result, err := ix.Definitions(t.Context(), retrieve.Query{Text: "Fresh", Buffers: map[string]string{"new.go": "package a\n\nfunc Fresh() {}\n"}})
	if err != nil || pathsOf(result) != "new.go" {
		t.Errorf("in an unsaved buffer: %+v, %v", result, err)
	}
}

func TestSimilar(t *testing.T) {
	files := shop(t)
	files["old/levy.py"] = "def levy(amount, region):\n    return round(amount * RATES[region], 3)\n"
	ix := build(t, files)
	for _, place := range []string{"old/levy.py:2", filepath.Join(ix.Root(), "old", "levy.py:1-2")} {
		result, err := ix.Similar(t.Context(), retrieve.Query{Text: place})
		if paths := pathsOf(result); err != nil || !strings.HasPrefix(paths, "billing/tax.py") || strings.Contains(paths, "levy") {
			t.Errorf("%s: %s, %v", place, paths, err)
		}
	}
	for _, place := range []string{"old/levy.py", "old/levy.py:0", "old/levy.py:3", ":1", "old:1", "absent.py:1", "../levy.py:1"} {
		if _, err := ix.Similar(t.Context(), retrieve.Query{Text: place}); !errors.Is(err, retrieve.ErrInvalid) {
			t.Errorf("%s: %v", place, err)
		}
	}
}

func outline(t *testing.T, n retrieve.Navigator, path string, budget int) (outlines retrieve.Outlines, names []string) {
	t.Helper()
	outlines, err := n.Outline(t.Context(), retrieve.OutlineQuery{Path: path, MaxTokens: budget})
	testcli.Check(t, err)
	for _, file := range outlines.Files {
		for _, symbol := range file.Symbols {
			names = append(names, symbol.Name)
		}
	}
	return outlines, names
}

func TestOutlineOfAFileIsCurrent(t *testing.T) {
	ix := build(t, shop(t))
	if _, names := outline(t, ix, "billing/invoice.py", 0); !slices.Equal(names, []string{"Invoice", "__init__", "total"}) {
		t.Errorf("symbols %q", names)
	}
	testcli.Write(t, ix.Root(), "billing/invoice.py", "def edited():\n    pass\n")
	if _, names := outline(t, ix, "billing/invoice.py", 0); !slices.Equal(names, []string{"edited"}) {
		t.Errorf("after an edit: %q", names)
	}
}

func TestMapKeepsItsBudget(t *testing.T) {
	ix := build(t, shop(t))
	whole, all := outline(t, ix, "", 0)
	for budget := 1; budget < whole.Tokens; budget += 23 {
		outlines, names := outline(t, ix, "", budget)
		spent := tokens.Count(verbs.Style{}.Outlines(retrieve.Outlines{Files: outlines.Files, Directories: outlines.Directories}))
		if spent > budget || outlines.Tokens > budget || len(names)+outlines.Omitted != len(all)+whole.Omitted {
			t.Errorf("budget %d: %d tokens, said to be %d; %d symbols shown and %d not", budget, spent, outlines.Tokens, len(names), outlines.Omitted)
		}
	}
}

func TestMapStartsWithWhatCodeUses(t *testing.T) {
	files := map[string]string{
		"lib/a.go":       "package lib\n\ntype Reserve struct{}\n",
		"lib/b.go":       "package lib\n\ntype Result struct{}\n",
		"lib/conn.go":    "package lib\n\ntype Conn struct{}\n",
		"lib/a_test.go":  "package lib\n\ntype Conn struct{}\n",
		"lib2/other.go":  "package lib2\n\ntype Beside struct{}\n",
		"lib/deep/in.go": "package deep\n\ntype Conn struct{}\n",
	}
	for i := range 12 {
		files[fmt.Sprintf("app/%d.go", i)] = fmt.Sprintf("// Reserve all rights.\npackage app\n\nfunc f%d(result %s) {}\n", i, []string{"lib.Conn", "int"}[i%2])
	}
	ix := build(t, files)
	for budget := 1; budget < 100; budget++ {
		if outlines, names := outline(t, ix, "lib", budget); len(names) > 0 {
			if outlines.Files[0].Path != "lib/conn.go" || outlines.Omitted != 4 {
				t.Errorf("%+v", outlines)
			}
			return
		}
	}
	t.Error("the map is empty")
}
