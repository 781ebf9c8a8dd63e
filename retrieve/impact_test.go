package retrieve_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/codeindex-go/indexer/index"
	"github.com/codeindex-go/indexer/internal/testutil/testcli"
	"github.com/codeindex-go/indexer/retrieve"
)

const sumBody = `(items []Item) int {
	total := 0
	for i := 1; i < len(items); i++ {
		total += items[i].Price * items[i].Count
	}
	return total
}
`

var cart = map[string]string{
	"go.mod":            "module example.com/a\n",
	"cart.go":           "package a\n\ntype Item struct{ Price, Count int }\n\nfunc sum" + sumBody + "\nfunc round(n int) int { return n }\n",
	"refund.go":         "package a\n\nfunc refund" + sumBody,
	"order.go":          "package a\n\ntype Pricer interface{ Total() int }\n\ntype Order struct{}\n\nfunc (Order) Total() int { return round(sum(nil)) }\n\nfunc bill(p Pricer) { p.Total() }\n",
	"shop_test.go":      "package a\n\nfunc total() int { return Order{}.Total() }\n\nfunc TestTotal() { total() }\n\nfunc TestBill() { bill(nil) }\n\nfunc TestRefund() { refund(nil) }\n",
	"tax.py":            "class Tax:\n    def __str__(self):\n        return 'tax'\n\n\ndef rate():\n    return 1\n",
	"report.py":         "from tax import rate\n\n\ndef show():\n    return rate()\n",
	"tests/conftest.py": "from tax import Tax\n\n\ndef tax():\n    return Tax()\n",
	"tests/test_all.py": "def test_text(tax):\n    assert str(tax)\n\n\ndef test_other():\n    pass\n",
	".indexerignore":    "private/\n",
	"private/hidden.go": "package private\n\nfunc Hidden() {}\n",
}

var fixedCart = strings.Replace(cart["cart.go"], "i := 1", "i := 0", 1)

var ofTheFix = []string{
	"changed cart.go sum modified",
	"affected order.go Order.Total 1 sum:7 resolved",
	"tests shop_test.go TestTotal 3 total:5 resolved",
	"tests shop_test.go TestBill 3 bill:7 possible",
	"similar refund.go refund sum",
}

func git(t *testing.T, dir string, args ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), "git", append([]string{"-c", "user.name=a", "-c", "user.email=a@example.com"}, args...)...)
	command.Dir = dir
	out, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("git %s: %v: %s", args, err, out)
	}
	return string(out)
}

func committed(t *testing.T, files map[string]string) *index.Index {
	t.Helper()
	ix := build(t, files)
	git(t, ix.Root(), "init", "-b", "main")
	git(t, ix.Root(), "add", ".")
	git(t, ix.Root(), "commit", "-m", "first")
	return ix
}

// expectImpact syncs, and compares the answer. Its warnings must hold some text, or with none be empty.
func expectImpact(t *testing.T, ix *index.Index, query retrieve.ImpactQuery, want []string, warning string) retrieve.Impact {
	t.Helper()
	_, err := ix.Sync(t.Context())
	testcli.Check(t, err)
	result, err := ix.Impact(t.Context(), query)
	testcli.Check(t, err)
	var got []string
	for _, c := range result.Changed {
		got = append(got, strings.TrimSpace(fmt.Sprintf("changed %s %s %s %s", c.Path, c.Symbol, c.Change, c.OldPath)))
	}
	for i, list := range [][]retrieve.Reached{result.Affected, result.Tests} {
		for _, r := range list {
			got = append(got, fmt.Sprintf("%s %s %s %d %s:%d %s", []string{"affected", "tests"}[i], r.Path, r.Symbol, r.Depth, r.Uses, r.Line, r.Match))
		}
	}
	for _, s := range result.Similar {
		got = append(got, fmt.Sprintf("similar %s %s %s", s.Path, s.Symbol, s.Like))
	}
	if diff, said := cmp.Diff(want, got), strings.Join(result.Warnings, "\n"); diff != "" || !strings.Contains(said, warning) || warning == "" && said != "" {
		t.Errorf("%+v (-want +got): %s%s", query, diff, said)
	}
	return result
}

func TestImpactOfOneChangeGivenInEveryWay(t *testing.T) {
	type query = retrieve.ImpactQuery
	ix := committed(t, cart)
	root := ix.Root()
	expectImpact(t, ix, query{}, nil, "no indexed file differs")
	expectImpact(t, ix, query{Scope: retrieve.Scope{Buffers: map[string]string{"cart.go": fixedCart}}}, ofTheFix, "")

	testcli.Write(t, root, "cart.go", fixedCart)
	expectImpact(t, ix, query{}, ofTheFix, "")
	patch := git(t, root, "diff")
	for _, form := range []string{patch, git(t, root, "diff", "-U0", "--no-prefix")} {
		expectImpact(t, ix, query{Patch: form}, ofTheFix, "")
	}
	expectImpact(t, ix, query{Depth: 2, Scope: retrieve.Scope{Paths: []string{"order.go"}}}, []string{ofTheFix[1], "affected order.go bill 2 Order.Total:9 possible"}, "")
	if cut := expectImpact(t, ix, query{Limit: 1}, slices.Delete(slices.Clone(ofTheFix), 3, 4), ""); cut.Totals.Tests != 2 {
		t.Errorf("%+v", cut.Totals)
	}

	git(t, root, "checkout", "-b", "fix")
	git(t, root, "commit", "-am", "fix")
	for _, rev := range []string{"HEAD~1", "main..fix", "main..."} {
		expectImpact(t, ix, query{Rev: rev}, ofTheFix, "")
	}
	mail := git(t, root, "format-patch", "--stdout", "-1")
	git(t, root, "checkout", "main")
	testcli.Write(t, root, "cart.go", "// Moved down.\n\n"+cart["cart.go"])
	git(t, root, "commit", "-am", "later")
	for _, notApplied := range []query{{Patch: mail}, {Rev: "main...fix"}} {
		if got := expectImpact(t, ix, notApplied, ofTheFix, ""); len(got.Changed) > 0 && got.Changed[0].StartLine != 7 {
			t.Errorf("the lines are not the present ones: %+v", got.Changed)
		}
	}
	expectImpact(t, ix, query{Patch: strings.Replace(patch, " \ttotal := 0", " \tother := 0", 1)}, ofTheFix[:4], "fit neither")
}

func TestImpactOfWhatIsAddedDeletedOrRenamed(t *testing.T) {
	for name, c := range map[string]struct {
		files   map[string]string // "" deletes
		want    []string
		warning string
	}{
		"a deleted function": {files: map[string]string{"cart.go": strings.Replace(cart["cart.go"], "func round(n int) int { return n }\n", "", 1)}, want: []string{
			"changed cart.go round deleted", "affected order.go Order.Total 1 round:7 possible",
			"tests shop_test.go TestTotal 3 total:5 possible", "tests shop_test.go TestBill 3 bill:7 possible",
		}},
		"a deleted file": {files: map[string]string{"refund.go": ""}, want: []string{
			"changed refund.go  deleted", "changed refund.go refund deleted", "tests shop_test.go TestRefund 1 refund:9 possible",
		}},
		"a renamed file": {files: map[string]string{"tax.py": "", "duty.py": cart["tax.py"]}, want: []string{
			"changed duty.py  renamed tax.py", "affected report.py  1 rate:1 possible", "affected report.py show 1 rate:5 possible",
			"tests tests/conftest.py  1 Tax:1 possible", "tests tests/test_all.py test_text 2 tax:1 possible",
		}},
		"only a statement around the symbols": {files: map[string]string{"tax.py": "import os\n" + cart["tax.py"]}, want: []string{
			"changed tax.py  modified", "tests tests/test_all.py test_text 3 tax:1 possible",
		}},
		"a new file": {files: map[string]string{"new.py": "class New:\n    def run(self):\n        pass\n"}, want: []string{"changed new.py  added", "changed new.py New added"}},
		"a method that the language calls": {files: map[string]string{"tax.py": strings.Replace(cart["tax.py"], "'tax'", "'duty'", 1)}, want: []string{
			"changed tax.py Tax.__str__ modified", "tests tests/test_all.py test_text 3 tax:1 possible",
		}},
		"a test, and the file that it is named after": {files: map[string]string{"shop.go": "package a\n", "tests/test_all.py": cart["tests/test_all.py"] + "    pass\n"}, want: []string{
			"changed shop.go  added", "changed tests/test_all.py test_other modified", "tests tests/test_all.py test_other 0 :0 resolved", "tests shop_test.go  0 :0 possible",
		}},
		"excluded files": {files: map[string]string{"private/hidden.go": "", "private/new.go": "package private\n", ".env": "A=1\n"}, warning: "not indexed are left out"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ix := committed(t, cart)
			for path, text := range c.files {
				if testcli.Write(t, ix.Root(), path, text); text == "" {
					testcli.Check(t, os.Remove(filepath.Join(ix.Root(), path)))
				}
			}
			expectImpact(t, ix, retrieve.ImpactQuery{}, c.want, c.warning)
			git(t, ix.Root(), "add", "-A")
			expectImpact(t, ix, retrieve.ImpactQuery{Patch: git(t, ix.Root(), "diff", "--staged")}, c.want, c.warning)
		})
	}
}

func TestImpactBelowTheTopOfARepository(t *testing.T) {
	files := map[string]string{"cart.go": "package top\n"}
	for path, text := range cart {
		files["shop/"+path] = text
	}
	top := committed(t, files).Root()
	testcli.Write(t, top, "shop/cart.go", fixedCart)
	testcli.Write(t, top, "cart.go", "package other\n")
	ix, err := index.Open(t.Context(), filepath.Join(top, "shop"), index.WithHome(t.TempDir()), index.WithModel("none"))
	testcli.Check(t, err)
	defer ix.Close()
	expectImpact(t, ix, retrieve.ImpactQuery{}, ofTheFix, "")
	expectImpact(t, ix, retrieve.ImpactQuery{Patch: git(t, top, "diff")}, ofTheFix, "left out: 1 of 2")
	expectImpact(t, ix, retrieve.ImpactQuery{Patch: git(t, ix.Root(), "diff", "--relative")}, ofTheFix, "")
}

func TestImpactRefusesWhatItCannotCompare(t *testing.T) {
	ix := build(t, map[string]string{"a.py": "def f():\n    pass\n"})
	refuses := func(query retrieve.ImpactQuery, cause string) {
		t.Helper()
		if _, err := ix.Impact(t.Context(), query); !errors.Is(err, retrieve.ErrInvalid) || !strings.Contains(err.Error(), cause) {
			t.Errorf("%+v: %v", query, err)
		}
	}
	refuses(retrieve.ImpactQuery{}, "not in a git repository")
	expectImpact(t, ix, retrieve.ImpactQuery{Patch: "--- old/a.py\n+++ new/a.py\n@@ -2 +2 @@\n-    pass\n+    return\n"}, []string{"changed a.py f modified"}, "")
	expectImpact(t, ix, retrieve.ImpactQuery{Patch: "--- /dev/null\n+++ b/../a.py\n@@ -0,0 +1 @@\n+x = 1\n"}, nil, "left out")
	git(t, ix.Root(), "init")
	expectImpact(t, ix, retrieve.ImpactQuery{}, []string{"changed a.py  added", "changed a.py f added"}, "no commit yet")
	git(t, ix.Root(), "commit", "--allow-empty", "-m", "first")
	for rev, cause := range map[string]string{
		"absent": `"absent" is no commit`, "a.py": "is no commit", "^HEAD": "is no commit", "HEAD..--all": `"--all" is no commit`, "--all": "is no revision", "a\nb": "is no revision",
	} {
		refuses(retrieve.ImpactQuery{Rev: rev}, cause)
	}
	for patch, cause := range map[string]string{
		"hello\n": "names no file", "--- a/a.py\n+++ b/a.py\n@@ -1,9 +1,2 @@\n-a\n+b\n": "its head counts", "--- a/a.py\n+++ b/a.py\n@@ what @@\n": "cannot be read",
		strings.Repeat("a", retrieve.MaxPatchBytes+1): "give a part",
	} {
		refuses(retrieve.ImpactQuery{Patch: patch}, cause)
	}
	refuses(retrieve.ImpactQuery{Rev: "HEAD", Patch: "\n"}, "give one")
}

func TestImpactRunsNothingThatTheRepositoryNames(t *testing.T) {
	ix, marker := committed(t, cart), filepath.Join(t.TempDir(), "ran")
	for _, key := range []string{"diff.external", "diff.x.command", "diff.x.textconv", "filter.x.clean", "filter.x.smudge", "core.fsmonitor", "core.pager"} {
		git(t, ix.Root(), "config", key, "echo "+key+" >>'"+filepath.ToSlash(marker)+"'; true")
	}
	testcli.Write(t, ix.Root(), ".git/info/attributes", "* diff=x filter=x\n")
	testcli.Write(t, ix.Root(), "cart.go", fixedCart)
	testcli.Write(t, ix.Root(), "order.go", cart["order.go"])
	expectImpact(t, ix, retrieve.ImpactQuery{}, ofTheFix, "")
	if ran, err := os.ReadFile(marker); err == nil {
		t.Errorf("these ran: %s", ran)
	}
	git(t, ix.Root(), "diff")
	if _, err := os.Stat(marker); err != nil {
		t.Error("git diff ran none of them either, so this test shows nothing")
	}
}

func TestCallsAndImpactMaskSecrets(t *testing.T) {
	token := "ghp_" + "q8Zr2LmX0vB7nC4kT1yWd9Hs3JfA6uEp5GiO"
	test := "import { f } from './a';\n\nit('accepts " + token + "', () => {\n  f();\n});\n"
	ix := committed(t, map[string]string{"a.ts": "export function f() {}\n", "a.test.ts": test})
	calls, _ := callsOf(t, ix, retrieve.CallsQuery{Text: "f"})
	impact, err := ix.Impact(t.Context(), retrieve.ImpactQuery{Scope: retrieve.Scope{Buffers: map[string]string{"a.test.ts": strings.Replace(test, "accepts", "takes", 1)}}})
	testcli.Check(t, err)
	if all := fmt.Sprint(calls, impact); strings.Contains(all, token) || strings.Count(all, "REDACTED") != 4 {
		t.Error(all)
	}
}
