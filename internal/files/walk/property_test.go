package walk_test

import (
	"flag"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/codeindex-go/indexer/internal/files/walk"
)

// check runs a property with a fixed seed, unless -rapid.seed gives another.
func check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		must(t, flag.Set("rapid.seed", "1"))
	}
	rapid.Check(t, property)
}

// No name differs from another by case alone, and none is both a file and a
// directory, so the trees fit any file system.
var (
	dirNames  = []string{"a", "b", "Cd", "a.d", "a b"}
	fileNames = []string{"x", "y.c", "x.h", "Z.C", "ab", "a-b", "#n", "!n", "[x]", "x.c.in", "1"}
	globParts = []string{
		"*", "*", "**", "**", "***", "?", "??", "*.c", "*.C", "*.[ch]", "x*", "x.*", "*.*", "a*", "*b", "a?b", "*.c.*", "*.c.in",
		"[a-c]", "[A-C]*", "[!a]", "[^a-x]*", "[]x]", "[x", "[a-]*", `[\a-\c]`, "[Z]*", "[[:digit:]]", "[[:upper:]]*",
		"[[:nope:]]", "[[:alpha:][:punct:]]*", "[[:x]*", "[a/]", `\#n`, `\!n`, `\[x]`, `a\ b`, `x\`, "cd", "z.c", "*a**", "",
	}
)

func drawPath(t *rapid.T, last []string) string {
	dirs := rapid.SliceOfN(rapid.SampledFrom(dirNames), 0, 3).Draw(t, "dirs")
	return path.Join(append(dirs, rapid.SampledFrom(last).Draw(t, "name"))...)
}

// drawRules derives patterns from real paths, so that many of them match.
func drawRules(t *rapid.T, paths []string) string {
	var rules strings.Builder
	for range rapid.IntRange(0, 6).Draw(t, "rules") {
		parts := strings.Split(rapid.SampledFrom(paths).Draw(t, "target"), "/")
		parts = parts[rapid.IntRange(0, len(parts)-1).Draw(t, "from"):]
		parts = parts[:rapid.IntRange(1, len(parts)).Draw(t, "to")]
		for i := range parts {
			if rapid.Bool().Draw(t, "wild") {
				parts[i] = rapid.SampledFrom(globParts).Draw(t, "part")
			}
		}
		rules.WriteString(rapid.SampledFrom([]string{"", "", "!", "/", "!/", "**/", "!**/", "#"}).Draw(t, "start"))
		rules.WriteString(strings.Join(parts, "/"))
		rules.WriteString(rapid.SampledFrom([]string{"\n", "\n", "/\n", "/**\n", "  \n", "\\ \n", "\r\n"}).Draw(t, "end"))
	}
	return rules.String()
}

// drawTree replaces all but .git in root with random files and ignore files.
func drawTree(t *rapid.T, root string, ruleFiles ...string) []string {
	for _, name := range slices.Concat(dirNames, fileNames, ruleFiles, []string{".git/index"}) {
		must(t, os.RemoveAll(filepath.Join(root, name)))
	}
	tree := files{}
	for range rapid.IntRange(5, 25).Draw(t, "files") {
		tree[drawPath(t, fileNames)] = ""
	}
	paths := slices.Sorted(maps.Keys(tree))
	for _, name := range ruleFiles {
		tree[name] = drawRules(t, paths)
		for range 2 {
			tree[path.Join(path.Dir(rapid.SampledFrom(paths).Draw(t, "beside")), name)] = drawRules(t, paths)
		}
	}
	write(t, root, tree)
	if tracked := rapid.SliceOfN(rapid.SampledFrom(paths), 0, 3).Draw(t, "tracked"); len(tracked) > 0 {
		git(t, root, append([]string{"update-index", "--add", "--"}, tracked...)...)
	}
	return paths
}

// gitSeesUnderBoth is gitSees, but that a .gitignore cannot negate the user's excludes.
func gitSeesUnderBoth(t tester, top, dir string) []string {
	t.Helper()
	list := func(rules ...string) []string {
		out := git(t, dir, append([]string{"ls-files", "-z", "--cached", "--others"}, rules...)...)
		return slices.Sorted(strings.FieldsFuncSeq(out, func(r rune) bool { return r == 0 }))
	}
	byUser := list("-X", filepath.Join(os.Getenv("HOME"), ".config/git/ignore"), "-X", filepath.Join(top, ".git/info/exclude"))
	return slices.DeleteFunc(list("--exclude-per-directory=.gitignore"), func(path string) bool { return !slices.Contains(byUser, path) })
}

// Whatever a repository's files say, they only take away from what the user's rules leave.
func TestNoRepositoryBringsBackWhatTheUserLeftOut(t *testing.T) {
	root := newRepo(t, nil)
	check(t, func(r *rapid.T) {
		paths := drawTree(r, root, ".gitignore", ".indexerignore")
		exclusions := func() string { return strings.ReplaceAll("\n"+drawRules(r, paths), "\n!", "\n") }
		write(r, root, files{".git/info/exclude": drawRules(r, paths), ".cursorignore": drawRules(r, paths)})
		write(r, os.Getenv("HOME"), files{".config/git/ignore": drawRules(r, paths)})
		opts := walk.Options{Ignore: strings.Split(exclusions(), "\n"), EnvIgnore: strings.Split(exclusions(), "\n")}
		wide := opts
		wide.RepoIgnore = []string{"!*", "!*/**", "!" + rapid.SampledFrom(paths).Draw(r, "named")}
		got := walkAll(t, newWalker(r, root, wide)).indexed()

		for _, dir := range paths {
			for dir != "." {
				dir = path.Dir(dir)
				write(r, filepath.Join(root, dir), files{".gitignore": "", ".indexerignore": ""})
			}
		}
		allowed := walkAll(t, newWalker(r, root, opts)).indexed()
		for _, file := range got {
			if !slices.Contains(allowed, file) {
				r.Fatalf("%q came back", file)
			}
		}
	})
}

func TestSeesWhatGitSees(t *testing.T) {
	root := newRepo(t, nil)
	w := newWalker(t, root, walk.Options{}) // kept, so a stale cache would show
	check(t, func(r *rapid.T) {
		paths := drawTree(r, root, ".gitignore")
		write(r, root, files{".git/info/exclude": drawRules(r, paths)})
		write(r, os.Getenv("HOME"), files{".config/git/ignore": drawRules(r, paths)})
		ignoreCase := strconv.FormatBool(rapid.Bool().Draw(r, "ignoreCase"))
		write(r, root, files{".git/config": "[core]\nignoreCase = " + ignoreCase})
		all := walkAll(t, w)
		equal(r, "files", gitSeesUnderBoth(r, root, root), all.indexed())

		// From a subdirectory too, if git would take a new file in it.
		sub := path.Dir(rapid.SampledFrom(paths).Draw(r, "below"))
		if w.Allows(sub+"/unnamed") == "" {
			dir := filepath.Join(root, sub)
			equal(r, "files in "+sub, gitSeesUnderBoth(r, root, dir), walkAll(t, newWalker(r, dir, walk.Options{})).indexed())
		}
	})
}

func TestWalkPathsAndAllowsAgreeWithWalk(t *testing.T) {
	root := newRepo(t, nil)
	w := newWalker(t, root, walk.Options{})
	check(t, func(r *rapid.T) {
		paths := drawTree(r, root, ".gitignore", ".indexerignore", ".cursorignore")
		all := walkAll(t, w)
		asked := []string{drawPath(r, dirNames), drawPath(r, fileNames)}
		for _, file := range paths {
			if entry, reported := all[file]; reported {
				equal(r, "Allows of "+file, entry.Skip, w.Allows(file))
			} else if w.Allows(file) == "" {
				r.Fatalf("%q is allowed but was not walked", file)
			}
			if rapid.Bool().Draw(r, "ask") {
				asked = append(asked, file)
			}
		}
		equal(r, "entries", all.atOrBelow(asked...), walkPaths(t, w, asked...))
	})
}

// Random rules often mask each other, so each pattern is also tried alone.
func TestEachPatternMatchesAsInGit(t *testing.T) {
	tree := files{}
	for i, part := range globParts {
		for j, form := range []string{"%", "a/%/x", "/%/"} {
			dir := strconv.Itoa(i) + "-" + strconv.Itoa(j)
			tree[dir+"/.gitignore"] = strings.Replace(form, "%", part, 1)
			names := []string{"a/x", "a/b/x", "a/Cd/x", "a/b/a b/x"}
			if j == 0 {
				names = append(names, fileNames...)
			}
			for _, name := range names {
				tree[dir+"/"+name] = ""
			}
		}
	}
	root := newRepo(t, tree)
	for _, ignoreCase := range []string{"false", "true"} {
		git(t, root, "config", "core.ignoreCase", ignoreCase)
		agreesWithGit(t, root)
	}
}
