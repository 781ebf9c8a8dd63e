//go:build cgo

package chunker_test

import (
	"context"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	sitter "github.com/smacker/go-tree-sitter"
	"github.com/smacker/go-tree-sitter/python"

	"github.com/codeindex-go/indexer/chunker"
	"github.com/codeindex-go/indexer/chunker/internal/syntax"
	table "github.com/codeindex-go/indexer/internal/search/language"
)

func TestALongFunctionSplitsBetweenStatements(t *testing.T) {
	c := newChunker(t)
	for _, tc := range []struct{ language, head, statement, tail string }{
		{"c", "/* Doc. */\nint settle(void)\n{\n", "\tif (a%d) {\n\t\tb(1,\n\t\t  2);\n\t}\n", "}\n"},
		{"go", "package p\n\n// Doc.\nfunc settle() {\n", "\tif a%d {\n\t\tb(1,\n\t\t\t2)\n\t}\n", "}\n"},
		{"python", "@doc\ndef settle():\n", "    if a%d:\n        b(1,\n2)\n", ""},
		{"zig", "/// Doc.\nfn settle() void {\n", "    if (a%d) {\n        b();\n    }\n", "}\n"},
	} {
		src := tc.head + strings.Join(numbered(300, tc.statement), "") + tc.tail
		file := c.Chunk(tc.language, []byte(src))
		checkExact(t, []byte(src), file)
		parts := 0
		for i, text := range texts(src, file) {
			if text == "package p" {
				continue
			}
			isBetween := strings.HasPrefix(strings.TrimSpace(text), "if ") || parts == 0 && strings.Contains(text, "if ")
			if parts++; !isBetween || file.Fragments[i].Symbol != "settle" || len(text) < 100 {
				t.Errorf("%s: a part of %q is %q", tc.language, file.Fragments[i].Symbol, text)
			}
		}
		if parts < 2 || parts > 2*len(src)/maxFragment+1 {
			t.Errorf("%s: %d bytes are in %d parts", tc.language, len(src), parts)
		}
	}
}

func TestInnerFunctionsAreCutOutOfALongOne(t *testing.T) {
	src := "function factory() {\n" + strings.Join(numbered(80, "  function inner%d() {\n    return 1;\n  }\n"), "") + "}\n"
	file := newChunker(t).Chunk("javascript", []byte(src))
	if got := file.Fragments[len(file.Fragments)-1].Symbol; got != "factory.inner79" || len(file.Symbols) != 81 {
		t.Errorf("the last fragment is %q, of %d symbols", got, len(file.Symbols))
	}
}

func staircase(steps int, line string) string {
	var b strings.Builder
	for i := range steps {
		b.WriteString(strings.Repeat(" ", i) + line + "\n")
	}
	return b.String()
}

func TestRefusedFilesAreCutWithoutTheGrammar(t *testing.T) {
	c := newChunker(t)
	for _, tc := range []struct{ name, language, src, reason string }{
		{"one long line", "javascript", strings.Repeat("f(1);", 100_000), "too long"},
		{"brackets", "javascript", strings.Repeat("[\n", 50_000), "too deeply"},
		{"indentation", "python", staircase(1100, "if a:") + strings.Repeat(" ", 1100) + `x = "s"` + "\n", "too deeply"},
		{"heredoc tag", "ruby", "x = <<" + strings.Repeat("A", 300) + "\ntext\n", "too deeply"},
		{"nested strings", "kotlin", "val s = " + strings.Repeat("\"${\n", 900), "too deeply"},
		{"rereading", "lua", strings.Repeat("x = [==[ ]]\n", 20_000), "progress"},
		{"size", "go", strings.Repeat("// "+strings.Repeat("x", 900)+"\n", 20_000), "too large"},
	} {
		file := c.Chunk(tc.language, []byte(tc.src))
		checkExact(t, []byte(tc.src), file)
		if !strings.Contains(file.Fallback, tc.reason) || file.TimedOut {
			t.Errorf("%s: Fallback = %q, TimedOut = %v", tc.name, file.Fallback, file.TimedOut)
		}
		if next := c.Chunk("go", []byte("package p\nfunc f() {}\n")); next.Fallback != "" || len(next.Symbols) != 2 {
			t.Errorf("after %s, a good file gave %+v", tc.name, next)
		}
	}
}

func TestAParseThatTimesOutLosesNothing(t *testing.T) {
	c, usual := newChunker(t), syntax.Timeout
	defer func() { syntax.Timeout = usual }()
	for language, function := range map[string]string{
		"c":      "int f%d(void) {\n\treturn 1;\n}\n",
		"go":     "func f%d() {\n\treturn\n}\n",
		"python": "def f%d():\n    return 1\n",
	} {
		src := []byte(strings.Join(numbered(2000, function), ""))
		syntax.Timeout = time.Microsecond
		file, plain := c.Chunk(language, src), chunker.Fallback(language, src)
		checkExact(t, src, file)
		if !file.TimedOut || !strings.Contains(file.Fallback, "took over") || !reflect.DeepEqual(file.Fragments, plain.Fragments) {
			t.Errorf("%s: TimedOut = %v, Fallback = %q, %d fragments", language, file.TimedOut, file.Fallback, len(file.Fragments))
		}
		syntax.Timeout = usual
		if file = c.Chunk(language, src); file.TimedOut || file.Fallback != "" || len(file.Symbols) != 2000 {
			t.Errorf("%s, given time: Fallback = %q, %d symbols", language, file.Fallback, len(file.Symbols))
		}
	}
}

func TestARefusedFileKeepsItsDefinitions(t *testing.T) {
	src := "class Grid {\n  // Empties it.\n  clear() {\n    return 1;\n  }\n}\n\nx = " + strings.Repeat("[", 2000) + "\n"
	file := newChunker(t).Chunk("javascript", []byte(src))
	want := []chunker.Symbol{
		{Name: "Grid", Kind: "class", StartLine: 1, EndLine: 6},
		{Name: "clear", Kind: "method", Parent: "Grid", StartLine: 2, EndLine: 5},
	}
	if file.Fallback == "" || !reflect.DeepEqual(file.Symbols, want) {
		t.Errorf("Fallback = %q, Symbols = %+v", file.Fallback, file.Symbols)
	}
}

func TestEveryLanguageSurvivesRepetition(t *testing.T) {
	c := newChunker(t)
	for _, language := range table.Names() {
		for _, unit := range []string{"", "\n", "> ", "{\n", "a(\n", "<a>\n", "\"${\n", "/*", "class A {\n", "\xff"} {
			src := []byte(strings.Repeat(unit, 400))
			file := c.Chunk(language, src)
			checkExact(t, src, file)
			if file.TimedOut {
				t.Errorf("%s timed out on %q", language, unit)
			}
		}
	}
}

// Lua's scanner has global state, and tree-sitter's allocator is one for the process.
func TestChunkersRunBesideEachOtherAndOtherParsers(t *testing.T) {
	lua := strings.Repeat("function f()\n  return [==[a]==], 'b', \"c\"\nend\n", 2000)
	all := append([]sample{{language: "lua", source: []byte(lua)}}, samples(t)...)
	var want []chunker.File
	for _, s := range all {
		want = append(want, newChunker(t).Chunk(s.language, s.source))
	}
	var running sync.WaitGroup
	for range 4 {
		running.Go(func() {
			c, theirs := newChunker(t), sitter.NewParser()
			defer theirs.Close()
			theirs.SetLanguage(python.GetLanguage())
			for i, s := range all {
				tree, err := theirs.ParseCtx(context.Background(), nil, []byte("def f():\n    return 1\n"))
				if err != nil {
					t.Error(err)
					return
				}
				if got := c.Chunk(s.language, s.source); !reflect.DeepEqual(got, want[i]) {
					t.Errorf("%s was cut differently", s.language)
				}
				if got := tree.RootNode().Child(0).Type(); got != "function_definition" {
					t.Errorf("another parser's tree holds %s", got)
				}
				tree.Close()
			}
		})
	}
	running.Wait()
}

func TestTheFieldsOfRecordsAreNoSymbols(t *testing.T) {
	src := "[\n" + strings.Join(numbered(200, "  {\n    \"id\": %d\n  },\n"), "") + "]\n"
	if file := chunker.Fallback("json", []byte(src)); len(file.Symbols) > 0 {
		t.Errorf("%d symbols, such as %+v", len(file.Symbols), file.Symbols[0])
	}
}
