package filekind_test

import (
	"strings"
	"testing"

	"github.com/codeindex-go/indexer/internal/search/filekind"
)

func TestOf(t *testing.T) {
	for want, files := range map[filekind.Kind]string{
		0:                                "main.go src/contest.py latest/attest.go lib/testing.rb Makefile",
		filekind.Test:                    "a_test.go tests/a.py test_a.py src/a.spec.ts App.Tests/A.cs FooTest.java a.bats",
		filekind.Example:                 "examples/a.rs example_test.go benches/a.rs",
		filekind.Document:                "README docs/conf.py guide.md",
		filekind.Data:                    "config.yaml go.mod",
		filekind.Generated:               "api.pb.go types.d.ts zz_deepcopy.go a.pyi",
		filekind.Foreign:                 "third_party/z/z.c",
		filekind.Test | filekind.Data:    "testdata/a.json",
		filekind.Foreign | filekind.Test: "vendor/x/x_test.go",
	} {
		for file := range strings.FieldsSeq(files) {
			if got := filekind.Of(file); got != want {
				t.Errorf("%s: %06b, want %06b", file, got, want)
			}
		}
	}
}

func TestWanted(t *testing.T) {
	for query, want := range map[string]filekind.Kind{
		"the latest upload": 0, "tests of the parser": filekind.Test, "TestParse": filekind.Test, "an Example in the README": filekind.Example | filekind.Document,
	} {
		if got := filekind.Wanted(query); got != want {
			t.Errorf("%s: %06b, want %06b", query, got, want)
		}
	}
}
