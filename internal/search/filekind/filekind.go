// Package filekind tells from a file's path what it is for, by the conventions of the common languages.
package filekind

import (
	"path"
	"strings"
)

// Kind is a set of purposes. Ordinary source code has none.
type Kind uint8

// The kinds.
const (
	Test      Kind = 1 << iota
	Example        // also benchmarks and demos
	Document       // prose
	Data           // configuration, translations and the like
	Generated      // also declarations that mirror other code
	Foreign        // vendored, or kept for compatibility
)

var directories = table(map[Kind]string{
	Test:      "test tests testing __tests__ spec specs testdata test_data fixtures __fixtures__ __mocks__ mocks e2e selftests testsuite test_suite unittests testthat t cypress regress __snapshots__",
	Example:   "example examples _examples sample samples demo demos bench benches benchmark benchmarks tutorial tutorials playground",
	Document:  "doc docs documentation docs_src changelog changelogs website",
	Data:      "locale locales translations",
	Generated: "generated __generated__ gen dist",
	Foreign:   "vendor vendored _vendor third_party thirdparty 3rdparty extern external deps legacy compat deprecated",
})

var extensions = table(map[Kind]string{
	Document:  ".md .mdx .rst .txt .adoc .org .tex .ipynb .1 .man",
	Data:      ".json .yaml .yml .toml .ini .cfg .xml .csv .tsv .po .pot .properties .html .css .scss .snap .golden .stderr .sum .mod .less .sass .svg .xlf .xliff .resx .strings .arb .ftl .plist .lock .patch .diff .jsonl",
	Generated: ".pyi",
	Test:      ".bats",
})

// bareNames are conventional files with no extension.
var bareNames = table(map[Kind]string{Document: "readme license licence copying authors changelog changes history news notice maintainers credits"})

func table(names map[Kind]string) map[string]Kind {
	kinds := map[string]Kind{}
	for kind, list := range names {
		for name := range strings.FieldsSeq(list) {
			kinds[name] |= kind
		}
	}
	return kinds
}

// Of returns the kinds of a root-relative path.
func Of(file string) Kind {
	dir, name := path.Split(file)
	var kind Kind
	for part := range strings.SplitSeq(dir, "/") {
		kind |= directories[strings.ToLower(part)]
		if hasSuffix(part, "Tests", "Test", "_tests", "_test", "-tests", "-test", "_suite") {
			kind |= Test
		}
	}
	extension := path.Ext(name)
	stem := strings.TrimSuffix(name, extension)
	if extension == "" || stem == "CHANGELOG" || stem == "CHANGES" || stem == "ChangeLog" {
		kind |= bareNames[strings.ToLower(stem)]
	}
	kind |= extensions[extension]
	switch {
	case strings.HasPrefix(stem, "example_") || stem == "example" || hasSuffix(stem, "_example", ".bench", "_bench"):
		kind |= Example
	case strings.HasPrefix(stem, "test_") || stem == "conftest" || stem == "tests" ||
		hasSuffix(stem, "_test", "_tests", "_spec", "_unittest", ".test", ".spec", ".test-d", "Test", "Tests", "Spec"):
		kind |= Test
	case strings.HasPrefix(stem, "zz_") || hasSuffix(stem, ".pb", "_pb2", "_pb2_grpc", ".g", ".gen", "_gen", "_generated", ".generated", ".Designer", ".d"):
		kind |= Generated
	}
	return kind
}

func hasSuffix(s string, suffixes ...string) bool {
	for _, suffix := range suffixes {
		if strings.HasSuffix(s, suffix) {
			return true
		}
	}
	return false
}

var requests = table(map[Kind]string{
	Test:      "test tests spec specs fixture fixtures",
	Example:   "example examples sample demo benchmark benchmarks tutorial",
	Document:  "doc docs documentation documented readme changelog guide licence license notebook",
	Data:      "yaml toml makefile workflow stylesheet translations",
	Generated: "generated",
	Foreign:   "vendor vendored legacy deprecated compat compatibility",
})

// Wanted returns the kinds that a short query asks for by name.
func Wanted(query string) Kind {
	var wanted Kind
	for word := range strings.FieldsFuncSeq(strings.ToLower(query), func(r rune) bool { return r < 'a' || r > 'z' }) {
		wanted |= requests[word]
	}
	if strings.HasPrefix(query, "Test") {
		wanted |= Test
	}
	return wanted
}
