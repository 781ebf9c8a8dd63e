package retrieve_test

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/codeindex-go/indexer/internal/testutil/testcli"
	"github.com/codeindex-go/indexer/retrieve"
)

func usesOf(t *testing.T, n retrieve.Navigator, query retrieve.Query) (result retrieve.Result, uses []string) {
	t.Helper()
	result, err := n.References(t.Context(), query)
	testcli.Check(t, err)
	for _, f := range result.Fragments {
		for _, use := range f.Uses {
			uses = append(uses, fmt.Sprintf("%s:%d %s %s", f.Path, use.Line, use.Kind, use.Match))
		}
	}
	return result, uses
}

var marker = regexp.MustCompile(`@(def|use|may):(\w+)`)

// Each file in testdata/references is a repository. Its comments mark the line that defines a
// symbol with @def:LABEL, those with a resolved use with @use:LABEL, and those with a possible one with @may:LABEL.
func TestReferencesAreTheMarkedLines(t *testing.T) {
	archives, _ := filepath.Glob("testdata/references/*.txtar")
	for _, name := range archives {
		t.Run(filepath.Base(name), func(t *testing.T) {
			archive, err := txtar.ParseFile(name)
			testcli.Check(t, err)
			files, places, want := map[string]string{}, map[string]string{}, map[string][]string{}
			for _, file := range archive.Files {
				files[file.Name] = string(file.Data)
				for i, line := range strings.Split(string(file.Data), "\n") {
					for _, mark := range marker.FindAllStringSubmatch(line, -1) {
						if place := fmt.Sprintf("%s:%d", file.Name, i+1); mark[1] == "def" {
							places[mark[2]] = place
						} else {
							want[mark[2]] = append(want[mark[2]], place+" "+mark[1])
						}
					}
				}
			}
			ix := build(t, files)
			for label := range want {
				result, _ := usesOf(t, ix, retrieve.Query{Text: places[label], Brief: true})
				var got []string
				for _, f := range result.Fragments {
					how := "may"
					if slices.ContainsFunc(f.Uses, func(use retrieve.Use) bool { return use.Match == retrieve.Resolved }) {
						how = "use"
					}
					got = append(got, fmt.Sprintf("%s:%d %s", f.Path, f.StartLine, how))
				}
				if diff := cmp.Diff(slices.Sorted(slices.Values(want[label])), slices.Sorted(slices.Values(got))); diff != "" {
					t.Errorf("%s (-want +got): %s%q", label, diff, result.Warnings)
				}
			}
		})
	}
}

var pools = map[string]string{
	"go.mod":       "module example.com/a\n",
	"pool.go":      "package a\n\ntype Pool struct{ size int }\n\n// Flush empties it.\nfunc (p *Pool) Flush() {}\n\ntype Big struct{ Pool }\n",
	"log.go":       "package a\n\ntype Log struct{}\n\nfunc (Log) Flush() {}\n\nfunc open() *Pool { return &Pool{size: 1} }\n",
	"run.go":       "package a\n\nimport \"os\"\n\nfunc run(l Log) {\n\topen().Flush()\n\tl.Flush()\n\tlost().Flush()\n\tos.Getenv(\"Flush\")\n}\n",
	"pool_test.go": "package a\n\nfunc check(b Big) { b.Flush() }\n",
	"README.md":    "Call Flush.\n",
	"flush.sh":     "Flush --all\n",
}

func TestReferencesByName(t *testing.T) {
	ix := build(t, pools)
	ofPool := []string{"run.go:6 call resolved", "pool_test.go:3 call resolved", "run.go:8 call possible"}
	ofAll := []string{"run.go:6 call resolved", "run.go:7 call resolved", "pool_test.go:3 call resolved", "flush.sh:1 call possible", "run.go:8 call possible"}
	for _, c := range []struct {
		name, warning string
		want          []string
	}{
		{"Pool.Flush", "", ofPool},
		{"a.Pool.Flush", "", ofPool},
		{"Big.Flush", "", ofPool},
		{"pool.go:5", "", ofPool},
		{"run.go:6:10", "", ofPool},
		{"Flush", "2 symbols have this name: Log.Flush (log.go:5), Pool.Flush (pool.go:6)", ofAll},
		{"Absent.Flush", "nothing is defined or imported as", ofAll},
		{"Pool.size", "", []string{"log.go:7 write resolved"}},
		{"os.Getenv", "", []string{"run.go:9 call resolved"}},
		{"a.open", "", []string{"run.go:6 call resolved"}},
		{"l", "only local variables", []string{"run.go:5 namesake possible", "run.go:7 namesake possible"}},
		{"Absent", "nothing uses", nil},
		{"()", "nothing uses", nil},
	} {
		result, got := usesOf(t, ix, retrieve.Query{Text: c.name, Brief: true})
		if said := warningsOf(result); !slices.Equal(got, c.want) || !strings.Contains(said, c.warning) || c.warning == "" && said != "" {
			t.Errorf("%s: %q, %q", c.name, got, said)
		}
	}
	for _, place := range []string{"absent.go:1", "pool.go:2", "pool.go:99", ".:1"} {
		if _, err := ix.References(t.Context(), retrieve.Query{Text: place}); !errors.Is(err, retrieve.ErrInvalid) {
			t.Errorf("%s: %v", place, err)
		}
	}
}

func TestReferencesCountWhatTheyLeaveOut(t *testing.T) {
	ix := build(t, pools)
	result, _ := usesOf(t, ix, retrieve.Query{Text: "Pool.Flush", Limit: 1})
	if want := (retrieve.UseCounts{Resolved: 2, Possible: 1, Namesakes: 2, Mentions: 4}); *result.Counts != want || result.Total != 2 {
		t.Errorf("%+v in %d fragments", *result.Counts, result.Total)
	}
	if f := result.Fragments[0]; f.Symbol != "run" || !strings.HasSuffix(pools["run.go"], f.Content+"\n") || len(f.Uses) != 2 || f.Uses[0].Column != 9 {
		t.Errorf("%+v", f)
	}
	if _, got := usesOf(t, ix, retrieve.Query{Text: "Pool.Flush", Mentions: true}); len(got) != 9 || !slices.Contains(got, "run.go:7 namesake possible") {
		t.Errorf("with mentions: %q", got)
	}
	if _, got := usesOf(t, ix, retrieve.Query{Text: "Pool.Flush", Paths: []string{"*_test.go"}}); !slices.Equal(got, []string{"pool_test.go:3 call resolved"}) {
		t.Errorf("with a filter that leaves out the definition: %q", got)
	}
}

// The edit is to a file that decides a use's type, and does not hold the name.
func TestReferencesAfterAnEditAreThoseOfAFreshBuild(t *testing.T) {
	files := maps.Clone(pools)
	files["lost.go"] = "package a\n\nfunc lost() Log { return Log{} }\n"
	ix, query := build(t, files), retrieve.Query{Text: "Pool.Flush", Brief: true}
	_, before := usesOf(t, ix, query)
	files["lost.go"] = "package a\n\nfunc lost() *Big { return nil }\n"
	_, want := usesOf(t, build(t, files), query)

	unsaved := query
	unsaved.Buffers = map[string]string{"lost.go": files["lost.go"]}
	_, inBuffer := usesOf(t, ix, unsaved)
	testcli.Write(t, ix.Root(), "lost.go", files["lost.go"])
	_, unsynced := usesOf(t, ix, query)
	_, err := ix.Sync(t.Context())
	testcli.Check(t, err)
	_, synced := usesOf(t, ix, query)
	if got := [][]string{inBuffer, unsynced, synced}; !reflect.DeepEqual(got, [][]string{want, want, want}) || len(want) != len(before)+1 {
		t.Errorf("got %q, want %q; before, %q", got, want, before)
	}
}

func TestReferencesSayWhatTheDeadlineLeftUndone(t *testing.T) {
	files := map[string]string{"a.go": "package a\n\nfunc Flush() {}\n"}
	for i := range 600 {
		files[fmt.Sprintf("%d.go", i)] = fmt.Sprintf("package a\n\nfunc f%d() { Flush() }\n", i)
	}
	result, _ := usesOf(t, build(t, files), retrieve.Query{Text: "Flush", DeadlineMS: 1})
	if said := warningsOf(result); result.Counts.Resolved == 600 || !strings.Contains(said, "of the 601 files") ||
		(result.Counts.Possible > 0) != strings.Contains(said, "time ran out") { // where the time ends decides whether any file is matched by name
		t.Errorf("%+v: %s", *result.Counts, said)
	}
}
