package retrieve_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/codeindex-go/indexer/retrieve"
	"github.com/codeindex-go/indexer/verbs"
)

func TestMapRanksByResolvedUses(t *testing.T) {
	files := map[string]string{
		"a/store.py": "class Store:\n    pass\n",
		"z/store.py": "class Store:\n    pass\n",
	}
	for i := range 5 {
		files[fmt.Sprintf("use%d.py", i)] = "from z.store import Store as S\n\nS()\n"
	}
	ix := build(t, files)
	for budget := 1; budget < 100; budget++ {
		if outlines, names := outline(t, ix, "", budget); len(names) > 0 {
			if len(outlines.Files) != 1 || outlines.Files[0].Path != "z/store.py" {
				t.Errorf("%+v", outlines)
			}
			return
		}
	}
	t.Error("the map is empty")
}

func TestMapGivesEachLanguageItsShare(t *testing.T) {
	files := map[string]string{}
	for i := range 40 {
		// Each component is used by ten others, and each task by none.
		var imports, uses string
		for j := i + 1; j <= i+10; j++ {
			imports, uses = imports+fmt.Sprintf("import { View%d } from './view%[1]d';\n", j%40), uses+fmt.Sprintf("new View%d(), ", j%40)
		}
		files[fmt.Sprintf("ui/view%d.ts", i)] = fmt.Sprintf("%sexport class View%d {\n  parts = [%s];\n}\n", imports, i, uses)
		files[fmt.Sprintf("api/task%d.py", i)] = fmt.Sprintf("def run_task%d():\n%s", i, strings.Repeat("    pass\n", 12))
	}
	outlines, names := outline(t, build(t, files), "", 400)
	python := len(slices.DeleteFunc(slices.Clone(names), func(name string) bool { return strings.HasPrefix(name, "View") }))
	if 3*python < len(names) || 3*python > 2*len(names) || outlines.Omitted == 0 {
		t.Errorf("%d of %d symbols are Python's: %q", python, len(names), names)
	}
}

func TestMapShowsDirectoriesEntryPointsAndSignatures(t *testing.T) {
	outlines, _ := outline(t, build(t, map[string]string{
		"go.mod":            "module shop\n",
		"cmd/shop/start.go": "package main\n\nimport \"shop/cart\"\n\nfunc main() { cart.Add(nil, 1) }\n",
		"cart/cart.go":      "package cart\n\n// Add puts items in.\nfunc Add(\n\titems map[string]struct{},\n\tcount int,\n) error { // Add\n\treturn nil\n}\n",
		"web/urls.py":       "from web.views import Home\n\nHome()\n",
		"web/views.py":      "class Home(View):\n    @route(\"/get\")\n    def get(self, request) -> Page:\n        pass\n",
		"art/logo.txt":      "nothing is defined here\n",
	}), "", 0)
	want := `art/  (1)
cart/  (1)
 cart.go
  3-9 func Add(items map[string]struct{}, count int) error
cmd/  (1)
cmd/shop/  (1)
 start.go  entry point
  5-5 func main()
web/  (2)
 urls.py  entry point
 views.py
  1-4 class Home(View)
  2-4 Home: def get(self, request) -> Page
`
	if got := (verbs.Style{}).Outlines(outlines); got != want {
		t.Errorf("got\n%s", got)
	}
	if !slices.Contains(outlines.Directories, retrieve.Directory{Path: "web/", Files: 2}) {
		t.Errorf("%+v", outlines.Directories)
	}
}
