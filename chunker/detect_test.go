package chunker_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/codeindex-go/indexer/chunker"
	table "github.com/codeindex-go/indexer/internal/search/language"
)

func TestDetect(t *testing.T) {
	for _, tc := range []struct{ path, src, want string }{
		{"a/b.PY", "", "python"},
		{`a.go\README`, "", "text"},
		{"types.d.ts", "", "typescript"},
		{"Makefile.am", "", "make"},
		{"dockerfile.go", "", "go"},
		{".bashrc", "", "bash"},
		{"run", "#!/usr/bin/env -S A=1 python3.12 -u\n", "python"},
		{"run", "#! /bin/sh", "bash"},
		{"run", "#!", "text"},
		{"a.h", "", "c"},
		{"a.h", "#include <stdio.h>\n/*\n class of device, if any\n */\nstruct class *c;\n", "c"},
		{"a.h", "namespace a {\n}\n", "cpp"},
		{"a.h", "class A : public B\n{\n};\n", "cpp"},
		{"", "", "text"},
	} {
		if got := chunker.Detect(tc.path, []byte(tc.src)); got != tc.want {
			t.Errorf("Detect(%q, %q) = %s, want %s", tc.path, tc.src, got, tc.want)
		}
	}
}

func TestLookup(t *testing.T) {
	want := map[string]string{"C++": "cpp", "py": "python", ".rs": "rust", "golang": "go", "C#": "csharp", "klingon": "", "": ""}
	for _, name := range table.Names() {
		want[name] = name
	}
	for name, language := range want {
		if got, ok := table.Lookup(name); got != language || ok != (language != "") {
			t.Errorf("Lookup(%q) = %q, %v", name, got, ok)
		}
	}
}

func TestLanguagesAreSortedAndDocumented(t *testing.T) {
	if !slices.IsSorted(table.Names()) {
		t.Error("not sorted")
	}
	manual, err := os.ReadFile("../docs/languages.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range table.Names() {
		if !strings.Contains(string(manual), "`"+name+"`") {
			t.Errorf("docs/languages.md lacks %s", name)
		}
	}
}
