package index_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/codeindex-go/indexer/index"
	"github.com/codeindex-go/indexer/retrieve"
)

func TestSearchIsNeverStale(t *testing.T) {
	original := marker("Wanted")
	for name, change := range map[string]struct {
		text string // empty deletes the file
		line int    // of the hit, if there is one
	}{
		"deleted":              {},
		"moved down":           {"// one\n// two\n" + original, 5},
		"renamed at same size": {marker("Absent"), 0},
		"moved at same size":   {"package\n\n\n\nfunc Wanted() {}\n", 5},
		"now binary":           {original + "\x00\x00\x00", 0},
		"cut short":            {"package p\n", 0},
	} {
		t.Run(name, func(t *testing.T) {
			ix := build(t, files{"a.go": original, "b.go": goFile(1)})
			time.Sleep(30 * time.Millisecond) // so that its timestamps come to be trusted
			mustSync(t, ix)
			path := filepath.Join(ix.Root(), "a.go")
			info, err := os.Stat(path)
			check(t, err)
			if change.text == "" {
				remove(t, ix.Root(), "a.go")
			} else {
				write(t, ix.Root(), files{"a.go": change.text})
				check(t, os.Chtimes(path, info.ModTime(), info.ModTime()))
			}
			result := search(t, ix, retrieve.Query{Text: "Wanted"})
			trueToDisk(t, result)
			line := 0
			if i := slices.IndexFunc(result.Fragments, func(f retrieve.Fragment) bool { return strings.Contains(f.Content, "Wanted") }); i >= 0 {
				line = result.Fragments[i].EndLine
			}
			equal(t, "line", line, change.line)
		})
	}
}

func TestChangedHitsAreNotLeftOut(t *testing.T) {
	ix := build(t, project(1, 100))
	write(t, ix.Root(), project(2, 100))
	result := search(t, ix, probes[0])
	trueToDisk(t, result)
	mustSync(t, ix)
	synced := search(t, ix, probes[0])
	equal(t, "warnings", result.Warnings, synced.Warnings)
	equal(t, "files", paths(result), paths(synced))
}

func TestTooManyChangedFilesAreLeftOutWithAWarning(t *testing.T) {
	edition := func(word string) files {
		content := files{}
		for i := range 2100 {
			content[fmt.Sprintf("d%d/f%d.txt", i%40, i)] = fmt.Sprintln(word, "upload")
		}
		return content
	}
	ix := build(t, edition("before"), index.WithModel("none"))
	write(t, ix.Root(), edition("after"))
	result, err := ix.References(t.Context(), retrieve.Query{Text: "upload"})
	check(t, err)
	trueToDisk(t, result)
	warns(t, result.Warnings, "100 new or changed files")
}

func TestDirectoryReplacedByALinkIsNotFollowed(t *testing.T) {
	ix := build(t, files{"lib/a.go": marker("Wanted")})
	outside := tree(t, files{"a.go": marker("WantedOutside")})
	remove(t, ix.Root(), "lib")
	if err := os.Symlink(outside, filepath.Join(ix.Root(), "lib")); err != nil {
		t.Skip(err)
	}
	equal(t, "holders", holders(t, ix, "Wanted"), nil)
}

func TestFiltersApplyBeforeTheCut(t *testing.T) {
	content := files{"rare/notes.py": "def other():\n    return 'matrix graph image socket upload'\n"}
	for path, text := range project(1, 200) {
		content[path] = strings.ReplaceAll(text, "return", "return upload + upload +")
	}
	for _, store := range []string{"flat", "chromem"} {
		t.Setenv("INDEXER_VECTOR_STORE", store)
		ix := build(t, content)
		for _, mode := range []retrieve.Mode{retrieve.Hybrid, retrieve.Lexical, retrieve.Semantic} {
			if slices.Contains(paths(search(t, ix, retrieve.Query{Text: "upload", Mode: mode, Limit: 30})), "rare/notes.py") {
				t.Fatalf("%s, %s: the file is found without a filter", store, mode)
			}
			for _, query := range []retrieve.Query{{Paths: []string{"rare"}}, {Exclude: []string{"pkg*/**"}}, {Languages: []string{"python"}}} {
				query.Text, query.Mode, query.Limit = "upload", mode, 1
				equal(t, store+", "+string(mode), paths(search(t, ix, query)), []string{"rare/notes.py"})
			}
		}
	}
}

func TestUnsavedBuffers(t *testing.T) {
	home := t.TempDir()
	ix := build(t, files{"a.go": marker("Saved"), "b.go": marker("Emptied"), ".gitignore": "out/\n"}, index.WithHome(home))
	before := contents(t, filepath.Join(home, "pool"))
	buffers := files{
		"a.go": "// above\n" + marker("Typed"), "b.go": "", filepath.Join(ix.Root(), "new/c.go"): marker("Fresh"),
		"out/d.go": marker("Ignored"), ".env": "Secret=1\n", "../e.go": marker("Outside"),
	}
	for word, want := range map[string][]string{
		"Typed": {"a.go"}, "Fresh": {"new/c.go"}, "Saved": nil, "Emptied": nil, "Ignored": nil, "Secret": nil, "Outside": nil,
	} {
		result := search(t, ix, retrieve.Query{Text: word, Mode: retrieve.Lexical, Buffers: buffers})
		equal(t, word, paths(result), want)
		equal(t, "warnings", len(result.Warnings), 3)
	}
	result := search(t, ix, retrieve.Query{Text: "upload", Mode: retrieve.Semantic, Buffers: files{"a.go": "\n\nfunc upload() {}\n"}})
	best := result.Fragments[0]
	equal(t, "the nearest vector", []any{best.Path, best.StartLine, best.Content}, []any{"a.go", 3, "func upload() {}"})

	equal(t, "the next query", holders(t, ix, "Saved"), []string{"a.go"})
	equal(t, "the pool", contents(t, filepath.Join(home, "pool")), before)
}
