package cluster_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/codeindex-go/indexer/internal/testutil/testcli"
	"github.com/codeindex-go/indexer/retrieve"
)

func TestANameThatExistsIsMeantLiterally(t *testing.T) {
	s, root := newSite(t), t.TempDir()
	for dir := range strings.FieldsSeq("app/[slug] app/s app/{a} app/a app/[[...x]] app/[open [top] t lib/[top]") {
		testcli.Write(t, root, dir+"/p.py", "def walrus():\n    return '"+dir+"'\n")
	}
	ix, c := s.index(root), s.open()
	publish(t, c, ix, "example.com/acme/site", "c1")
	for _, searcher := range []retrieve.Searcher{c, ix} {
		dirs := func(paths, exclude []string) string {
			var found []string
			for _, f := range search(t, searcher, retrieve.Query{Text: "walrus", Mode: retrieve.Lexical, Paths: paths, Exclude: exclude}).Fragments {
				found = append(found, strings.TrimSuffix(f.Path, "/p.py"))
			}
			slices.Sort(found)
			return strings.Join(found, " ")
		}
		for pattern, want := range map[string]string{
			"app/[slug]/*.py": "app/[slug]", "**/[slug]/*.py": "app/[slug]", "app/{a}": "app/{a}", "app/[[...x]]/**": "app/[[...x]]",
			"app/[open/*": "app/[open", "[top]": "[top]", "app/[as]/*.py": "app/a app/s",
		} {
			equal(t, pattern, dirs([]string{pattern}, nil), want)
		}
		equal(t, "what an exclusion leaves", dirs([]string{"app/s", "app/[slug]"}, []string{"app/[slug]/*"}), "app/s")
		_, err := searcher.Search(t.Context(), retrieve.Query{Text: "walrus", Paths: []string{"app/[none/*"}})
		fails(t, err, "unclosed bracket")
	}
}
