package retrieve_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/codeindex-go/indexer/internal/search/tokens"
	"github.com/codeindex-go/indexer/internal/testutil/testcli"
	"github.com/codeindex-go/indexer/retrieve"
	"github.com/codeindex-go/indexer/verbs"
)

func define(t *testing.T, n retrieve.Navigator, query retrieve.Query) retrieve.Result {
	t.Helper()
	result, err := n.Definitions(t.Context(), query)
	testcli.Check(t, err)
	return result
}

func numbered(format string, n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

var longFunction = "// Long takes many steps.\nfunc Long() {\n" + numbered("\tstep(%d, \"of many\")\n\t\n", 190) + "}"

func TestADefinitionIsWhole(t *testing.T) {
	text := "package a\n\nconst One = 1\nconst Two = 2\n\n" + longFunction + "\n\nfunc after() {}\n"
	ix := build(t, map[string]string{"a.go": text, "crlf/a.go": strings.ReplaceAll(strings.ReplaceAll(text, "Long", "Wide"), "\n", "\r\n")})
	for name, want := range map[string]string{"Long": longFunction, "Wide": strings.ReplaceAll(longFunction, "Long", "Wide")} {
		result := define(t, ix, retrieve.Query{Text: name})
		if f := result.Fragments[0]; f.Content != want || f.StartLine != 6 || f.EndLine != 388 || f.ContinuesAt != 0 || result.Total != 1 || len(result.Warnings) > 0 {
			t.Errorf("%s: lines %d-%d, continuing at %d; %q", name, f.StartLine, f.EndLine, f.ContinuesAt, result.Warnings)
		}
	}
	if f := define(t, ix, retrieve.Query{Text: "Two"}).Fragments[0]; f.Content != "const Two = 2" || f.StartLine != 4 {
		t.Errorf("with its neighbours: %+v", f)
	}
}

func TestABudgetSaysWhereADefinitionContinues(t *testing.T) {
	ix := build(t, map[string]string{"a.go": "package a\n\n" + longFunction + "\n"})
	lines := strings.Split(longFunction, "\n")
	for _, budget := range []int{30, 200, 1500} {
		result := define(t, ix, retrieve.Query{Text: "Long", MaxTokens: budget})
		f := result.Fragments[0]
		place := fmt.Sprintf("continues at a.go:%d-385", f.EndLine+1)
		if spent := tokens.Count(f.Content); f.Content != strings.Join(lines[:f.EndLine-2], "\n") || spent > budget || spent < budget/2 ||
			f.ContinuesAt != f.EndLine+1 || !strings.Contains(verbs.Style{}.Result(result), place) || !strings.Contains(strings.Join(result.Warnings, ""), place) {
			t.Errorf("budget %d: %+v", budget, result)
		}
	}
	if result := define(t, ix, retrieve.Query{Text: "Long", MaxTokens: 1}); len(result.Fragments) > 0 || result.Total != 1 || len(result.Warnings) != 1 {
		t.Errorf("budget 1: %+v", result)
	}
}

func TestALargeTypeIsItsHeadAndItsMembers(t *testing.T) {
	small := "class Small:\n    def one(self):\n        return 1\n\n    def two(self):\n        return 2"
	head := "class Large:\n    \"\"\"It has many methods.\"\"\""
	ix := build(t, map[string]string{"a.py": small + "\n\n\n" + head + "\n\n" + numbered("    def method%d(self):\n        return self.value\n\n", 80)})
	if f := define(t, ix, retrieve.Query{Text: "Small"}).Fragments[0]; f.Content != small || len(f.Members) > 0 {
		t.Errorf("a small type: %+v", f)
	}
	result := define(t, ix, retrieve.Query{Text: "Large"})
	f := result.Fragments[0]
	if f.Content != head || len(f.Members) != 80 || f.ContinuesAt != 11 || f.LastLine != 250 ||
		!strings.Contains(verbs.Style{}.Result(result), "249-250 method Large.method79") {
		t.Errorf("a large type: %+v", f)
	}
	result = define(t, ix, retrieve.Query{Text: "Large", MaxTokens: 200})
	if f := result.Fragments[0]; f.Content != head || len(f.Members) == 0 || len(f.Members) > 40 || result.Tokens > 200 || len(result.Warnings) != 1 {
		t.Errorf("within a budget: %+v", result)
	}
}

func TestAQualifierNamesATypeOrAModule(t *testing.T) {
	ix := build(t, map[string]string{
		"web/session.py":  "class Adapter:\n    def send(self):\n        return 1\n",
		"web/sessions.py": "class Session:\n    def send(self):\n        return 2\n",
		"mail/smtp.py":    "class Session:\n    def send(self):\n        return 3\n\n\ndef send():\n    return 4\n",
		"vfs/os.go":       "package vfs\n\nfunc (OsFS) Open() {}\n",
		"net/http/get.go": "package http\n\nfunc Get() {}\n\nfunc (c *Client) Get() { c.do() }\n",
	})
	for _, c := range []struct {
		name, want string
		exact      bool
	}{
		{"Session.send", "mail/smtp.py:Session.send web/sessions.py:Session.send", true},
		{"sessions.Session.send", "web/sessions.py:Session.send", true},
		{"mail.smtp.send", "mail/smtp.py:send", true},
		{"http.Get", "net/http/get.go:Get", true},
		{"net/http.Client.Get", "net/http/get.go:Client.Get", true},
		{"(*Client).Get", "net/http/get.go:Client.Get", true},
		{"session.send", "mail/smtp.py:Session.send web/sessions.py:Session.send", false},
		{"other.Client.Get", "net/http/get.go:Client.Get", false},
		{"os.Open", "vfs/os.go:OsFS.Open", false},
	} {
		result := define(t, ix, retrieve.Query{Text: c.name})
		var got []string
		for _, f := range result.Fragments {
			got = append(got, f.Path+":"+f.Symbol)
		}
		warned := slices.ContainsFunc(result.Warnings, func(w string) bool { return strings.Contains(w, "nothing is defined as exactly") })
		if strings.Join(got, " ") != c.want || warned == c.exact {
			t.Errorf("%s: %q, %q", c.name, got, result.Warnings)
		}
	}
}
