package walk

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// realIndexes has git write an index in each layout, or returns none without git.
func realIndexes(f *testing.F) (indexes [][]byte) {
	dir := f.TempDir()
	const entry = "update-index --add --cacheinfo 100644,e69de29bb2d1d6434b8b29ae775ad8c2e48c5391,"
	for _, args := range []string{
		"init -q", entry + "dir/a", entry + "dir/b", "update-index --skip-worktree dir/a", "update-index --index-version 4",
		"update-index --split-index", "update-index --force-remove dir/b",
	} {
		cmd := exec.Command("git", strings.Fields(args)...)
		cmd.Dir, cmd.Env = dir, []string{"HOME=" + dir}
		if out, err := cmd.CombinedOutput(); err != nil {
			f.Logf("git %s: %v: %s", args, err, out)
			break
		}
		if data, err := os.ReadFile(filepath.Join(dir, ".git", "index")); err == nil {
			indexes = append(indexes, data)
		}
	}
	return indexes
}

func FuzzIndex(f *testing.F) {
	for _, data := range realIndexes(f) {
		f.Add(data)
	}
	shared := sortedSet([][]byte{[]byte("a"), []byte("b")})
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, hashSize := range []int{20, 32} {
			index, err := parseIndex(data, hashSize)
			if err != nil {
				continue
			}
			merged, err := index.merge(shared)
			if err != nil {
				continue
			}
			for _, path := range index.paths.list() {
				if !merged.has(string(path)) {
					t.Errorf("%q is lost", path)
				}
			}
		}
	})
}

// The buckets and quick tests of a list must not change what its rules match.
func FuzzRules(f *testing.F) {
	f.Add("*.[ch]\n!/a/**/b?\n[[:alpha:]-]*\\ \n**/x.c/", "a/x.c", false)
	f.Fuzz(func(t *testing.T, content, path string, fold bool) {
		list, name := parseRules([]byte(content), "rules", fold, true), baseName(path)
		if list == nil || strings.Contains("/"+path+"/", "//") {
			return
		}
		var want *rule
		for i, r := range list.rules {
			if r.anywhere && r.glob[0].match(list.folded(name)) || !r.anywhere && r.glob.match(list.folded(path)) {
				want = &list.rules[i]
			}
		}
		if got := list.match(path, name, true); got != want {
			t.Errorf("matched %+v, want %+v", got, want)
		}
		for _, r := range list.negations(path, name, true) {
			if want == nil || !want.negated || !r.negated {
				t.Errorf("%+v is among the negations, and %+v decides", r, want)
			}
		}
		for _, r := range list.negationsInto(path) {
			if !r.negated {
				t.Errorf("%+v reaches into a directory", r)
			}
		}
	})
}

// Whatever comes before it, a well-formed setting on a fresh line is read.
func FuzzConfig(f *testing.F) {
	f.Add("[a \"b\\\"\"]\nc = \"d\\\n\" ; e\nf\n", 1)
	f.Fuzz(func(t *testing.T, before string, number int) {
		want, last := "core.x="+strconv.Itoa(number), ""
		parseConfig(before+"\n\n[core]\nx = "+strconv.Itoa(number), func(key, value string) { last = key + "=" + value })
		if last != want {
			t.Errorf("last setting is %q, want %q", last, want)
		}
	})
}
