package repos_test

import (
	"path"
	"strings"
	"testing"

	"github.com/codeindex-go/indexer/internal/search/repos"
)

func TestChoose(t *testing.T) {
	set := repos.Set[string]{
		All:     []string{"/src/acme/api", "/src/old/acme/api", "/src/other/api", "/src/web"},
		Names:   func(root string) (string, string) { return root, path.Base(root) },
		Resolve: func(name string) string { return path.Join("/src", name) },
	}
	for names, want := range map[string]string{
		"":                   strings.Join(set.All, " "),
		"web /src/acme/api/": "/src/acme/api /src/web",
		"web ./web /src/web": "/src/web",
		"acme/api":           "/src/acme/api", // a path comes before a root's last parts
		"old/acme/api":       "/src/old/acme/api",
		"src/web":            "/src/web",
		"api":                `"api" could be several repositories; give one of these in full: /src/acme/api, /src/old/acme/api, /src/other/api`,
		"eb":                 `unknown repository "eb"; those known are: ` + strings.Join(set.All, ", "),
	} {
		chosen, err := set.Choose(strings.Fields(names))
		got := strings.Join(chosen, " ")
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("Choose(%q) gives %q, want %q", names, got, want)
		}
	}
}
