package chunker_test

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/codeindex-go/indexer/chunker"
	table "github.com/codeindex-go/indexer/internal/search/language"
)

const maxFragment = 2000

type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func isBlank(text []byte) bool { return len(bytes.Trim(text, " \t\n\v\f\r")) == 0 }

// checkExact checks what is promised of any input.
func checkExact(t failer, src []byte, file chunker.File) {
	t.Helper()
	end, line, isUTF8 := 0, 1, utf8.Valid(src)
	for _, f := range file.Fragments {
		if f.StartByte < end || f.EndByte <= f.StartByte || f.EndByte > len(src) || f.EndByte-f.StartByte > maxFragment {
			t.Fatalf("%+v is empty, too large, or overlaps what ends at %d", f, end)
		}
		text := src[f.StartByte:f.EndByte]
		if !isBlank(src[end:f.StartByte]) {
			t.Fatalf("lost %q", src[end:f.StartByte])
		}
		first := line + bytes.Count(src[end:f.StartByte], []byte("\n"))
		line, end = first+bytes.Count(text, []byte("\n")), f.EndByte
		if f.StartLine != first || f.EndLine != line {
			t.Fatalf("%+v is at lines %d-%d", f, first, line)
		}
		before := f.StartByte - 1 - bytes.LastIndexByte(src[:f.StartByte], '\n')
		after, _, _ := bytes.Cut(src[end:], []byte("\n"))
		if before+len(after) > 0 && (first != line || before+len(text)+len(after) <= maxFragment) {
			t.Fatalf("%+v splits a line that is not oversized", f)
		}
		if text[0] == '\n' || text[len(text)-1] == '\n' || isUTF8 && (!utf8.Valid(text) || !utf8.ValidString(f.Symbol)) {
			t.Fatalf("%+v has a blank edge or splits a character: %q", f, text)
		}
	}
	if !isBlank(src[end:]) {
		t.Fatalf("lost %q", src[end:])
	}
	lines, start := bytes.Count(src, []byte("\n"))+1, 1
	for _, s := range file.Symbols {
		if s.Name == "" || s.Kind == "" || s.StartLine < start || s.EndLine < s.StartLine || s.EndLine > lines {
			t.Fatalf("%+v is nameless or out of place", s)
		}
		start = s.StartLine
	}
}

var debris = []string{
	"{", "}", "(", ")", "[", "]", "<", ">", "\"", "'", "`", `"""`, "/*", "*/", "//", "#", "\\", "\n", "\n\n", "\t", "    ", ";", ":", "=",
	"\x00", "\r", "é校", "#if 0\n", "#else\n", "#endif\n", "<<A\n", "${", "[[", "end\n", "operator", strings.Repeat("é ", 900),
}

// damaged draws a sample with pieces cut out, repeated and thrown in.
func damaged(t *rapid.T, all []sample) (language string, src []byte) {
	s := all[rapid.Uint64().Draw(t, "sample")*2654435761>>8%uint64(len(all))]
	text := []rune(string(s.source))
	for range rapid.IntRange(0, 6).Draw(t, "edits") {
		from := rapid.IntRange(0, len(text)).Draw(t, "from")
		to := rapid.IntRange(from, min(len(text), from+400)).Draw(t, "to")
		switch rapid.IntRange(0, 3).Draw(t, "edit") {
		case 0:
			text = slices.Delete(text, from, to)
		case 1:
			text = text[:len(text)-from]
		case 2:
			text = slices.Insert(text, to, slices.Repeat(text[from:to], rapid.IntRange(1, 30).Draw(t, "times"))...)
		case 3:
			text = slices.Insert(text, from, []rune(rapid.SampledFrom(debris).Draw(t, "debris"))...)
		}
	}
	return s.language, []byte(string(text))
}

func TestDamagedSourceIsCutExactlyAndAlwaysAlike(t *testing.T) {
	all, used := samples(t), newChunker(t)
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "1500")); err != nil {
			t.Fatal(err)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		language, src := damaged(t, all)
		checkExact(t, src, chunker.Fallback(language, src))
		scratch := bytes.Clone(src)
		file := used.Chunk(language, scratch)
		checkExact(t, src, file)

		clear(scratch)
		fresh := chunker.New()
		defer fresh.Close()
		if again := fresh.Chunk(language, src); !reflect.DeepEqual(file, again) {
			t.Fatalf("a used Chunker gave %+v, a new one %+v", file, again)
		}
	})
}

func FuzzChunk(f *testing.F) {
	languages := table.Names()
	for _, s := range samples(f) {
		f.Add(uint8(slices.Index(languages, s.language)), s.source)
	}
	c := newChunker(f)
	f.Fuzz(func(t *testing.T, index uint8, src []byte) {
		language := languages[int(index)%len(languages)]
		checkExact(t, src, c.Chunk(language, src))
		checkExact(t, src, chunker.Fallback(language, src))
	})
}

// Go's own parser is the oracle for where functions are.
func TestGoFunctionsAreWholeAndApart(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(build.Default.GOROOT, "src/go/parser/*.go"))
	if len(paths) == 0 {
		t.Fatal("GOROOT has no source")
	}
	c := newChunker(t)
	for _, path := range paths {
		src, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		positions := token.NewFileSet()
		tree, err := parser.ParseFile(positions, path, src, parser.ParseComments)
		if err != nil {
			t.Fatal(err)
		}
		file := c.Chunk("go", src)
		checkExact(t, src, file)
		for _, declaration := range tree.Decls {
			function, ok := declaration.(*ast.FuncDecl)
			if !ok {
				continue
			}
			start, end := positions.Position(function.Pos()).Offset, positions.Position(function.End()).Offset
			if function.Doc != nil {
				start = positions.Position(function.Doc.Pos()).Offset
			}
			parts := slices.DeleteFunc(slices.Clone(file.Fragments), func(f chunker.Fragment) bool {
				return f.EndByte <= start || f.StartByte >= end
			})
			if end-start <= maxFragment && len(parts) != 1 {
				t.Errorf("%s: %s is in %d parts", path, function.Name, len(parts))
			}
			for _, part := range parts {
				if !strings.HasSuffix("."+part.Symbol, "."+function.Name.Name) {
					t.Errorf("%s: %s is in %+v", path, function.Name, part)
				}
			}
		}
	}
}

func texts(src string, file chunker.File) []string {
	var all []string
	for _, f := range file.Fragments {
		all = append(all, src[f.StartByte:f.EndByte])
	}
	return all
}

func numbered(count int, format string) []string {
	lines := make([]string, count)
	for i := range lines {
		lines[i] = fmt.Sprintf(format, i)
	}
	return lines
}

func TestAnEditMovesNoDistantBoundary(t *testing.T) {
	c := newChunker(t)
	for _, tc := range []struct {
		language, format string
		mayChange        int
	}{
		{"c", "#define REGISTER_%[1]d_OFFSET 0x%[1]x\n", 5},
		{"text", "This is line %d of the log.\n", 5},
		{"c", "int f%[1]d(void) { return %[1]d; }\n", 1},
	} {
		lines := numbered(1000, tc.format)
		src := strings.Join(lines, "")
		before := texts(src, c.Chunk(tc.language, []byte(src)))
		for at := 0; at < len(lines); at += 37 {
			edited := strings.Join(slices.Insert(slices.Clone(lines), at, fmt.Sprintf(tc.format, 123456)), "")
			after := texts(edited, c.Chunk(tc.language, []byte(edited)))
			if changed := slices.DeleteFunc(after, func(s string) bool { return slices.Contains(before, s) }); len(changed) > tc.mayChange {
				t.Errorf("%q: a new line %d changed %d of %d fragments", tc.format, at, len(changed), len(before))
			}
		}
	}
}
