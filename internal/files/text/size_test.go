package text_test

import (
	"strings"
	"testing"

	"github.com/codeindex-go/indexer/internal/files/text"
)

func filled(lines string, size int) []byte { return []byte(strings.Repeat(lines, size/len(lines))) }

const function = "int next(int n)\n{\n\tif (n > limit)\n\t\treturn reduce(n);\n\treturn n;\n}\n"

func TestSourceCodeMayBeLargerByDefault(t *testing.T) {
	for _, c := range []struct {
		paths   string
		size    int
		maxSize int64
		skip    string
	}{
		{"a.c src/B.TS a.py Makefile a.sql a.F90", 2 * mib, text.DefaultSize, ""},
		{"a.go", 16 * mib, text.DefaultSize, ""},
		{"a.go", 17 * mib, text.DefaultSize, "oversized: 17 MiB is over max_file_size (16 MiB)"},
		{"a.json a.yaml a.xml a.csv a.log a.md a.txt a.html a.go.bak a", 2 * mib, text.DefaultSize, "oversized: 2 MiB is over max_file_size (1 MiB)"},
		{"a.c a.json", 2 * mib, mib, "oversized: 2 MiB is over max_file_size (1 MiB)"},
		{"a.c a.json", 2 * mib, 3 * mib, ""},
	} {
		raw := filled(function, c.size)
		for path := range strings.FieldsSeq(c.paths) {
			if _, skip := text.Source(path, raw, c.maxSize); skip != c.skip || text.IsOversized(skip) != (c.skip != "") {
				t.Errorf("%s of %d bytes, limit %d: %q, want %q", path, c.size, c.maxSize, skip, c.skip)
			}
		}
	}
}

func TestOnlyHugeTablesAreLeftOut(t *testing.T) {
	const define = "#define PORT_CONTROL__ENABLE_MASK 0x00000001L\n"
	for lines, want := range map[string]string{
		"//PORT_CONTROL\n" + define + define:              text.SkipTable,
		"\t0x00, 0x1f, 0x20, 0xff, // row\n":              text.SkipTable,
		"\t{1, \"one\"},\n":                               text.SkipTable,
		"\t\"a line of text\" +\n":                        text.SkipTable,
		"pub const PORT: u32 = 12;\n":                     text.SkipTable,
		"\t[sym_name] = ACTIONS(12),\n":                   text.SkipTable,
		"INSERT INTO parcels VALUES (1, 'a');\n":          text.SkipTable,
		function:                                          "",
		strings.Repeat(define, 8) + function:              "",
		"// What it does, at length.\n":                   "",
		"\t{\n\t\tname: \"ADD\",\n\t\targLen: 2,\n\t},\n": "",
		strings.Repeat("function f(a,b){return a?g(b):h(a)};var x=f(1,2);", 100): "minified content",
	} {
		if _, skip := text.Source("a.h", filled(lines, 2*mib), text.DefaultSize); skip != want {
			t.Errorf("%.60q: %q, want %q", lines, skip, want)
		}
	}
	if _, skip := text.Source("a.h", filled(define, mib), text.DefaultSize); skip != "" {
		t.Errorf("a table of 1 MiB: %q", skip)
	}
	if _, skip := text.Source("a.h", filled(define, 2*mib), 4*mib); skip != "" {
		t.Errorf("a table within the user's limit: %q", skip)
	}
}
