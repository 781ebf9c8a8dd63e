package change_test

import (
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"
	"pgregory.net/rapid"

	"github.com/codeindex-go/indexer/internal/search/change"
	_ "github.com/codeindex-go/indexer/internal/testutil/testseed"
)

func TestAPatchGivesBothVersionsFromEither(t *testing.T) {
	lines := rapid.SliceOfNDistinct(rapid.StringMatching(`[-+@]{0,2} ?[a-e][a-c]`), 1, 30, strings.TrimSpace)
	rapid.Check(t, func(t *rapid.T) {
		var old, current string
		for _, line := range lines.Draw(t, "lines") {
			where := rapid.IntRange(0, 5).Draw(t, "where")
			if where != 0 {
				old += line + "\n"
			}
			if where != 1 {
				current += line + "\n"
			}
		}
		if old == current || old == "" || current == "" {
			return
		}
		text := diff.Diff("a/f", []byte(old), "b/f", []byte(current))
		patches, err := change.ParsePatch(string(text))
		if err != nil || len(patches) != 1 {
			t.Fatalf("%v, %v of\n%s", patches, err, text)
		}
		for _, present := range []string{old, current} {
			if f, ok := patches[0].Fit([]byte(present)); !ok || f.Path != "f" || string(f.Old) != old || string(f.New) != current || len(f.Guessed) > 0 {
				t.Fatalf("got %q and %q from %q and\n%s", f.Old, f.New, present, text)
			}
		}
	})
}

func FuzzPatch(f *testing.F) {
	f.Add("--- a/f\n+++ b/f\n@@ -1,2 +1,2 @@\n a\n-b\n+c\n\\ No newline at end of file\n", "a\nb")
	f.Add("diff --git a/f b/g\nsimilarity index 100%\nrename from f\nrename to g\n", "a\n")
	f.Add("--- a/f\n+++ /dev/null\n@@ -2147483647,1 +0,0 @@\n-a\n", "")
	f.Fuzz(func(t *testing.T, text, present string) {
		patches, _ := change.ParsePatch(text)
		for _, p := range patches {
			fitted, ok := p.Fit([]byte(present))
			if !ok || string(fitted.Old) != present && string(fitted.New) != present {
				t.Errorf("neither version is the present one: %+v", fitted)
			}
			fitted.Symbols(nil, nil)
		}
	})
}
