package filter_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/codeindex-go/indexer/internal/search/filter"
)

func among(files []string) func(filter.Probe) bool {
	return func(probe filter.Probe) bool {
		return slices.ContainsFunc(files, func(file string) bool { return strings.HasPrefix(file, probe.Prefix) && probe.Matches(file) })
	}
}

func TestANameThatExistsIsMeantLiterally(t *testing.T) {
	files := strings.Fields(`app/[slug]/a.py app/[slug]/a.md app/[slug]/[id].py app/[slug]/i.py app/s/a.py app/{a}/b.py app/a/b.py
		app/[...all]/c.py app/[[...x]]/d.py app/[open/e.py [top]/f.py t/f.py lib/[top]/f.py lib/s/g.py lib/l/g.py a*b/h.py axb/h.py`)
	for pattern, want := range map[string]string{
		"app/[slug]/a.*":     "app/[slug]/a.py app/[slug]/a.md",
		"./app/[slug]/":      "app/[slug]/a.py app/[slug]/a.md app/[slug]/[id].py app/[slug]/i.py",
		"app/[slug]/[id].py": "app/[slug]/[id].py",
		"app/[slug]/[ai].py": "app/[slug]/a.py app/[slug]/i.py",
		"app/{a}/*.py":       "app/{a}/b.py",
		"app/[...all]/*":     "app/[...all]/c.py",
		"app/[[...x]]/**":    "app/[[...x]]/d.py",
		"app/[open/*.py":     "app/[open/e.py",
		"app/[open":          "app/[open/e.py",
		"[top]":              "[top]/f.py",
		"[top]/*.py":         "[top]/f.py",
		"[id].py":            "app/[slug]/[id].py",
		"**/[slug]/a.py":     "app/[slug]/a.py",
		"{app,lib}/{a}/*":    "app/{a}/b.py",
		"a*b/*.py":           "a*b/h.py",
		"lib/[slug]/*.py":    "lib/s/g.py lib/l/g.py", // no such directory
		"{app/s,t}/*.py":     "app/s/a.py t/f.py",
		`app/\[slug\]/*.md`:  "app/[slug]/a.md",
	} {
		if err := filter.Check([]string{pattern}); err != nil {
			t.Errorf("Check(%s): %v", pattern, err)
		}
		resolved := filter.Resolve([]string{pattern}, among(files))
		only := compile(t, resolved, nil, nil)
		got := slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !only.Admits(file, "") })
		if strings.Join(got, " ") != want {
			t.Errorf("%s, as %s, admits %q, want %s", pattern, resolved, got, want)
		}
	}
	if _, err := filter.New(filter.Resolve([]string{"lib/[open/*"}, among(files)), nil, nil); err == nil {
		t.Error("an unclosed bracket that names nothing was accepted")
	}
}

func TestAnEmptyDirectoryIsMeantLiterally(t *testing.T) {
	root := t.TempDir()
	if err := os.MkdirAll(filepath.Join(root, "app", "[slug]"), 0o755); err != nil {
		t.Fatal(err)
	}
	resolved := filter.Resolve([]string{"app/[slug]/*.py"}, func(probe filter.Probe) bool { return probe.OnDisk(root) })
	if compile(t, resolved, nil, nil).Admits("app/s/a.py", "") {
		t.Errorf("%s admits app/s", resolved)
	}
}

func TestUsualGlobsAskNothing(t *testing.T) {
	filter.Resolve([]string{"src", "*.go", "lib/**/*.{c,h}", "*/gen/*.[ch]"}, func(probe filter.Probe) bool {
		t.Errorf("asked for %s", probe.Pattern)
		return false
	})
}

func TestCheckRefusesWhatNoNameCanMend(t *testing.T) {
	for _, patterns := range [][]string{{"*.[ch"}, {strings.Repeat("{,?}", 40)}, {strings.Repeat("[a]/", 3000)}, make([]string, 1001)} {
		if filter.Check(patterns) == nil {
			t.Errorf("%.40q passes", patterns[0])
		}
	}
}
