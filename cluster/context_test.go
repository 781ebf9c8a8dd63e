package cluster_test

import (
	"strings"
	"testing"

	"github.com/codeindex-go/indexer/internal/testutil/testcli"
)

func TestContextUsesOnlyThePublishedRepositoriesThatAreNamed(t *testing.T) {
	s, shop, bank := newSite(t), testcli.Repo(t, "shop"), testcli.Repo(t, "bank")
	for _, root := range []string{shop, bank} {
		s.Start("publish", root, "--to", s.url).Expect(0)
	}
	used := func(m testcli.Machine, flags ...string) (names []string) {
		for _, e := range testcli.JSON[struct{ Entries []struct{ Kind, Name string } }](m, append([]string{"context", "upload", "--remote", s.url}, flags...)...).Entries {
			if e.Kind == "codebase" {
				names = append(names, e.Name)
			}
		}
		return names
	}
	m := s.Machine
	m.Dir = shop
	for flags, want := range map[string][]string{"": {"shop"}, "--codebase bank": {"bank"}, "--all": {"bank", "shop"}} {
		equal(t, flags, used(m, strings.Fields(flags)...), want)
	}
	equal(t, "related", used(m.With("INDEXER_RELATED="+bank)), []string{"bank", "shop"})
	m.Dir = t.TempDir()
	m.Start("context", "upload", "--remote", s.url).Expect(2, "--codebase")
}
