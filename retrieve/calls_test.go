package retrieve_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/codeindex-go/indexer/index"
	"github.com/codeindex-go/indexer/internal/testutil/testcli"
	"github.com/codeindex-go/indexer/retrieve"
)

var callers = map[string]string{
	"go.mod": "module example.com/a\n",
	"store.go": `package a

type Store interface {
	Save()
}

type Disk struct{}

func (Disk) Save() { flush() }

type Log struct{}

func (Log) Save(n int) {}

func flush() {}
`,
	"run.go": `package a

import "os"

type ID int

func commit(s Store) { s.Save() }

func direct(d Disk, l Log) {
	d.Save()
	l.Save(int(ID(1)))
	os.Getenv("A")
}

func ping() { commit(nil); pong() }

func pong() { ping() }

func later() { defer apply(flush) }

func apply(f func()) { f() }
`,
	"shapes.py": `class Shape:
    def __init__(self):
        self.check()

    def check(self):
        pass

    @property
    def area(self):
        return 0


class Square(Shape):
    def check(self):
        super().check()


def measure(unknown):
    unknown.check()
    return Shape().area
`,
	"ui.ts": `export function show(a: string): void;
export function show(a: number): void;
export function show(a: unknown) {
  draw();
}
function draw() {}
`,
	"ui.test.ts": "import { show as display } from './ui';\n\nit('shows', () => {\n  display(1);\n});\ndisplay('');\n",
	"tool.zig":   "fn helper() void {}\n\nfn work() void {\n    helper();\n}\n",
}

func callsOf(t *testing.T, ix *index.Index, query retrieve.CallsQuery) (result retrieve.Calls, calls []string) {
	t.Helper()
	result, err := ix.Calls(t.Context(), query)
	testcli.Check(t, err)
	for _, c := range result.Calls {
		calls = append(calls, fmt.Sprintf("%d %s:%d > %s %s", c.Depth, c.From.Symbol, c.Line, c.To.Symbol, c.Match))
	}
	return result, calls
}

func TestCalls(t *testing.T) {
	ix := build(t, callers)
	type query = retrieve.CallsQuery
	for name, c := range map[string]struct {
		query   query
		want    []string
		warning string
	}{
		"through an interface, a value and a cycle": {query: query{Text: "flush", Depth: 20}, want: []string{
			"1 Disk.Save:9 > flush resolved", "1 later:19 > flush possible", "2 direct:10 > Disk.Save resolved", "2 commit:7 > Disk.Save possible",
			"3 ping:15 > commit resolved", "4 pong:17 > ping resolved", "5 ping:15 > pong resolved",
		}},
		"into an interface": {query: query{Text: "commit", Callees: true, Depth: 2}, want: []string{
			"1 commit:7 > Store.Save resolved", "1 commit:7 > Disk.Save possible", "2 Disk.Save:9 > flush resolved",
		}},
		"no conversion, nothing outside": {query: query{Text: "run.go:9", Callees: true}, want: []string{"1 direct:10 > Disk.Save resolved", "1 direct:11 > Log.Save resolved"}},
		"filtered callees":               {query: query{Text: "later", Callees: true, Scope: retrieve.Scope{Exclude: []string{"store.go"}}}, want: []string{"1 later:19 > apply resolved"}},
		"filtered callers":               {query: query{Text: "flush", Scope: retrieve.Scope{Paths: []string{"store.go"}}}, want: []string{"1 Disk.Save:9 > flush resolved"}},
		"of what is imported":            {query: query{Text: "os.Getenv"}, want: []string{"1 direct:12 > os.Getenv resolved"}},
		"of an override":                 {query: query{Text: "Square.check"}, want: []string{"1 Shape.__init__:3 > Square.check possible", "1 measure:19 > Square.check possible"}},
		"super is not overridden":        {query: query{Text: "Square.check", Callees: true}, want: []string{"1 Square.check:15 > Shape.check resolved"}},
		"of a constructor":               {query: query{Text: "Shape.__init__"}, want: []string{"1 measure:20 > Shape.__init__ resolved"}},
		"of a property":                  {query: query{Text: "Shape.area"}, want: []string{"1 measure:20 > Shape.area resolved"}},
		"on an unknown receiver": {query: query{Text: "measure", Callees: true}, want: []string{
			"1 measure:20 > Shape.__init__ resolved", "1 measure:20 > Shape.area resolved", "1 measure:19 > Shape.check possible", "1 measure:19 > Square.check possible",
		}},
		"of overloads, under an alias": {query: query{Text: "draw", Depth: 3}, want: []string{"1 show:4 > draw resolved", "2 shows:4 > show resolved", "2 :6 > show resolved"}},
		"callers without a parser":     {query{Text: "helper"}, []string{"1 work:4 > helper possible"}, "tool.zig are matched by the name alone"},
		"callees without a parser":     {query{Text: "work", Callees: true}, []string{"1 work:4 > helper possible"}, "tool.zig are matched by the name alone"},
		"cut":                          {query{Text: "flush", Depth: 3, Limit: 1}, []string{"1 Disk.Save:9 > flush resolved"}, "1 symbols were not followed to depth 2"},
		"never called":                 {query{Text: "later"}, nil, "nothing calls"},
		"calls nothing":                {query{Text: "flush", Callees: true}, nil, "calls nothing"},
		"absent":                       {query{Text: "absent", Callees: true}, nil, "nothing is defined"},
	} {
		result, got := callsOf(t, ix, c.query)
		if diff, said := cmp.Diff(c.want, got), strings.Join(result.Warnings, "\n"); diff != "" || !strings.Contains(said, c.warning) || c.warning == "" && said != "" {
			t.Errorf("%s (-want +got): %s%s", name, diff, said)
		}
	}
	for _, bad := range []query{{}, {Text: "a", Depth: -1}, {Text: "a", Depth: retrieve.MaxDepth + 1}, {Text: "a", Limit: -1}, {Text: "absent.go:1"}} {
		if _, err := ix.Calls(t.Context(), bad); !errors.Is(err, retrieve.ErrInvalid) {
			t.Errorf("%+v: %v", bad, err)
		}
	}
	testcli.Write(t, ix.Root(), "run.go", "package a\n\nfunc edited() { flush() }\n")
	if _, got := callsOf(t, ix, query{Text: "flush"}); !slices.Equal(got, []string{"1 edited:3 > flush resolved", "1 Disk.Save:9 > flush resolved"}) {
		t.Errorf("after an edit that is not synced: %q", got)
	}
}

func TestCallsSayWhatTheDeadlineLeftUndone(t *testing.T) {
	files := map[string]string{"a.go": "package a\n\nfunc Flush() {}\n"}
	for i := range 200 {
		files[fmt.Sprintf("%d.go", i)] = fmt.Sprintf("package a\n\nfunc f%d() { Flush() }\n", i)
	}
	result, _ := callsOf(t, build(t, files), retrieve.CallsQuery{Text: "Flush", Depth: 2, Limit: 1000, Scope: retrieve.Scope{DeadlineMS: 1}})
	if said := strings.Join(result.Warnings, "\n"); len(result.Calls) != 200 || !strings.Contains(said, "not followed to depth 2, as the query ran out of time") {
		t.Errorf("%d calls: %s", len(result.Calls), said)
	}
}
