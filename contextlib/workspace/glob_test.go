package workspace_test

import (
	"testing"

	"github.com/codeindex-go/indexer/contextlib/internal/fixture"
	"github.com/codeindex-go/indexer/contextlib/workspace"
)

func TestAGlobTakesANameThatExistsLiterally(t *testing.T) {
	r := newRig(t, workspace.DenyOutside, workspace.Options{})
	fixture.Write(t, r.top+"/app", map[string]string{
		"web/[slug]/a.py": "pin", "web/s/b.py": "pin", "web/t/c.py": "pin", "[id].ts": "pin", "web/[id].ts": "pin", "web/i.ts": "pin",
	})
	for _, c := range []struct{ path, glob, want string }{
		{"", "web/[slug]/*.py", `["web/[slug]/a.py"]`},
		{"web", "./[slug]/*.py", `["web/[slug]/a.py"]`},
		{"", "**/[slug]/*.py", `["web/[slug]/a.py"]`},
		{"", "[id].ts", `["[id].ts","web/[id].ts"]`},
		{"", "web/[st]/*.py", `["web/s/b.py","web/t/c.py"]`},
	} {
		fixture.Contains(t, r.call("find_files", args{"path": c.path, "glob": c.glob}), c.want)
	}
	fixture.Contains(t, r.call("search_in_files", args{"pattern": "pin", "glob": "web/[slug]/*.py"}), `["web/[slug]/a.py:1: pin"]`)
}
