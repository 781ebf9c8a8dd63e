package quarantine_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/codeindex-go/indexer/index"
	"github.com/codeindex-go/indexer/index/internal/build/quarantine"
	"github.com/codeindex-go/indexer/retrieve"
)

type scene struct {
	*testing.T
	root, home string
}

func newScene(t *testing.T) scene {
	t.Setenv("INDEXER_CONFIG", os.DevNull)
	s := scene{t, t.TempDir(), t.TempDir()}
	for i := range 20 {
		s.write(fmt.Sprintf("file%02d.go", i), fmt.Sprint("sound", i))
	}
	return s
}

func (s scene) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

// write makes a file with one function, which only the grammar can name.
func (s scene) write(path, name string) {
	s.must(os.WriteFile(filepath.Join(s.root, path), fmt.Appendf(nil, "package p\n\nfunc /**/ %s() {}\n", name), 0o600))
}

func (s scene) open() *index.Index {
	ix, err := index.Open(s.Context(), s.root, index.WithHome(s.home), index.WithModel("none"))
	s.must(err)
	s.Cleanup(func() { s.must(ix.Close()) })
	return ix
}

// sync runs here, where a crash would end the tests, and checks which files lost their grammar.
func (s scene) sync(cause string, paths ...string) {
	s.Helper()
	stats, err := s.open().Sync(s.Context())
	s.must(err)
	if len(stats.Warnings) != len(paths) {
		s.Fatalf("warnings %q, want one for each of %q", stats.Warnings, paths)
	}
	for _, path := range paths {
		if want := path + " was cut by its lines, not its syntax: " + cause; !strings.Contains(strings.Join(stats.Warnings, "\n"), want) {
			s.Fatalf("warnings %q lack %q", stats.Warnings, want)
		}
	}
}

func (s scene) dies(env ...string) {
	s.Helper()
	victim := exec.Command(os.Args[0], "-test.run=^TestVictim$")
	victim.Env = append(append(os.Environ(), env...), "VICTIM_ROOT="+s.root, "VICTIM_HOME="+s.home)
	if out, err := victim.CombinedOutput(); err == nil || len(out) > 0 {
		s.Fatalf("the sync was not killed: %v\n%s", err, out)
	}
}

func TestVictim(t *testing.T) {
	if root := os.Getenv("VICTIM_ROOT"); root != "" {
		scene{t, root, os.Getenv("VICTIM_HOME")}.sync("")
	} else {
		t.Skip("the other tests run this in a process of its own")
	}
}

// finds checks the path and symbol of a word's best hit.
func (s scene) finds(word string, want ...string) {
	s.Helper()
	result, err := s.open().Search(s.Context(), retrieve.Query{Text: word, Mode: retrieve.Lexical})
	if s.must(err); len(result.Fragments) == 0 {
		s.Fatalf("%s is not found", word)
	}
	if diff := cmp.Diff(want, []string{result.Fragments[0].Path, result.Fragments[0].Symbol}); diff != "" {
		s.Fatalf("%s: %s", word, diff)
	}
}

func (s scene) records() []string {
	found, err := filepath.Glob(filepath.Join(s.home, "suspects", "*"))
	s.must(err)
	return found
}

func TestOnlyFilesThatCrashAChildLoseTheirGrammar(t *testing.T) {
	s := newScene(t)
	t.Setenv("INDEXER_WORKERS", "1")
	s.write("file05.go", "CRASH_early")
	s.write("file15.go", "CRASH_late")
	s.dies()
	s.sync("it crashes the parser", "file05.go", "file15.go")
	s.finds("CRASH_early", "file05.go", "")
	s.finds("sound10", "file10.go", "sound10")
	s.sync("")

	s.write("file05.go", "CRASH_early_edited")
	s.finds("CRASH_early", "file05.go", "") // the search cuts it again
	s.sync("it crashes the parser", "file05.go")

	s.write("file05.go", "mended")
	s.sync("")
	s.finds("mended", "file05.go", "mended")

	m, err := index.NewManager(index.WithHome(s.home))
	s.must(err)
	defer m.Close()
	if s.must(m.Forget(t.Context(), s.root)); len(s.records()) > 0 {
		t.Errorf("%q outlived the index", s.records())
	}
}

func TestAnInnocentSuspectKeepsItsGrammarAndLeavesNoTrace(t *testing.T) {
	s := newScene(t)
	s.write("file05.go", "UNLUCKY")
	s.dies("UNLUCKY=1")
	if len(s.records()) != 1 {
		t.Fatalf("records %q, want one", s.records())
	}
	s.sync("")
	if s.finds("UNLUCKY", "file05.go", "UNLUCKY"); len(s.records()) > 0 {
		t.Errorf("%q is left", s.records())
	}
}

func TestAChildThatHangsIsEnded(t *testing.T) {
	s := newScene(t)
	s.write("file05.go", "CRASH")
	s.dies()
	s.write("file05.go", "HANG")
	quarantine.SetPatience(t, 4*time.Second)
	s.sync("parsing it took too long", "file05.go")
	s.finds("HANG", "file05.go", "")
}

func TestAPanicCostsOneFileItsGrammar(t *testing.T) {
	s := newScene(t)
	s.write("file05.go", "PANIC")
	s.sync("the chunker failed on it (a bug)", "file05.go")
	s.finds("PANIC", "file05.go", "")
	s.finds("sound6", "file06.go", "sound6")
}

func FuzzRecord(f *testing.F) {
	f.Add([]byte("SUSP\x01\x00\x00\x00\x01\x02\x03\x04\x05\x06\x07\x08\x09"))
	f.Fuzz(func(t *testing.T, data []byte) {
		path := filepath.Join(t.TempDir(), "record")
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
		record := quarantine.Open(path)
		defer record.Close(true)
		cutter := record.NewCutter()
		defer cutter.Close()
		if file, warning, err := cutter.Cut(t.Context(), "a.go", "go", []byte("func f() {}\n")); len(file.Symbols) != 1 || warning != "" || err != nil {
			t.Fatal(file, warning, err)
		}
	})
}
