package retrieve

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/codeindex-go/indexer/internal/search/filekind"
	"github.com/codeindex-go/indexer/internal/search/language"
)

// namedWeight is what a test file gains by being named after a changed file.
const namedWeight = 0.5

// inTests reports whether a node is in a file of tests, or in a module of them as Rust has.
func (f *graphFile) inTests(n *node) bool {
	if filekind.Of(f.path)&filekind.Test != 0 {
		return !isProse(f.Span(0, 0))
	}
	return n.kind == "test" || f.language == "rust" && slices.ContainsFunc(f.symbols, func(s Symbol) bool {
		return (s.Name == "tests" || s.Name == "test") && s.StartLine <= n.StartLine && n.EndLine <= s.EndLine
	})
}

// hasTestName reports whether a runner would take a node for a test by its name.
func (n *node) hasTestName() bool {
	if n.kind != "function" && n.kind != "method" && (n.kind != "class" || n.file.language != "python") {
		return false
	}
	for _, prefix := range []string{"Test", "Benchmark", "Fuzz", "Example", "test_"} {
		if strings.HasPrefix(n.name, prefix) {
			return true
		}
	}
	return false
}

// fixtureUsers returns the functions that pytest gives a fixture to, which are those with a parameter of its name.
func (r *reach) fixtureUsers(n *node) (edges []edge) {
	repo := r.repo(n.Repo)
	if repo == nil || n.file.language != "python" || !n.file.inTests(n) {
		return nil
	}
	paths := []string{n.Path}
	if dir, name := path.Split(n.Path); name == "conftest.py" {
		paths = slices.DeleteFunc(slices.Clone(repo.code.Holders(n.name, false)), func(file string) bool {
			return !strings.HasPrefix(file, dir) || path.Ext(file) != ".py" || filekind.Of(file)&filekind.Test == 0
		})
	}
	for _, file := range paths {
		for _, line := range repo.Parameters(file, n.name) {
			edges = append(edges, edge{r.fileOf(repo.code.File(file)).nodeAt(line), line, UseRead, indirect})
		}
	}
	return edges
}

// addNamedTests notes the test files that are named after a changed file: beside it, or else nearest to it in a directory of tests.
func (r *reach) addNamedTests(e edit) {
	repo := r.repo(e.Repo)
	if repo == nil || !language.IsCode(e.Path) || filekind.Of(e.Path)&filekind.Test != 0 {
		return
	}
	dir, extension := path.Dir(e.Path), path.Ext(e.Path)
	stem := strings.TrimSuffix(path.Base(e.Path), extension)
	var nearest []string
	best := 0
	for _, form := range []string{"*_test", "test_*", "*.test", "*.spec", "*_spec", "*Test", "*Tests"} {
		for _, test := range repo.code.Named(strings.Replace(form, "*", strings.TrimLeft(stem, "_"), 1) + extension) {
			nearness := sharedNames(dir, path.Dir(test)) + 1
			if path.Dir(test) != dir && filekind.Of(path.Dir(test)+"/x")&filekind.Test == 0 || nearness < best {
				continue
			}
			if nearness > best {
				nearest, best = nil, nearness
			}
			nearest = append(nearest, test)
		}
	}
	for _, test := range firstOf(nearest, mostNamesakes) {
		r.named[r.fileOf(repo.code.File(test))] = true
	}
}

func sharedNames(dir, other string) (count int) {
	for name := range strings.SplitSeq(dir, "/") {
		if slices.Contains(strings.Split(other, "/"), name) {
			count++
		}
	}
	return count
}

// tests returns the likeliest first. A file's tests count for less and less, so that one file does not fill the answer.
func (r *reach) tests() (all []Reached) {
	byFile := map[*graphFile][]*visit{}
	for _, v := range r.order {
		// pytest runs nothing in conftest.py, but fails if that uses what is gone.
		if v.isTest && (path.Base(v.Path) != "conftest.py" || v.uses != nil && v.uses.file == nil) {
			byFile[v.file] = append(byFile[v.file], v)
		}
	}
	for f := range r.named {
		if byFile[f] == nil {
			byFile[f] = []*visit{{edge: edge{node: f.node(Symbol{}), certainty: byName}}}
		}
	}
	type ranked struct {
		*visit
		score float64
	}
	var list []ranked
	for f, visits := range byFile {
		if slices.ContainsFunc(visits, func(v *visit) bool { return v.Symbol != "" }) {
			visits = slices.DeleteFunc(visits, func(v *visit) bool { return v.Symbol == "" })
		}
		slices.SortStableFunc(visits, func(a, b *visit) int { return cmp.Compare(b.weight, a.weight) })
		ofFile := 0.0
		for i, v := range visits {
			ofFile += v.weight / float64(i+1)
		}
		if r.named[f] {
			ofFile += namedWeight
		}
		for i, v := range visits {
			score := ofFile
			if i > 0 {
				score *= v.weight / visits[0].weight / float64(i+1)
			}
			list = append(list, ranked{v, score})
		}
	}
	slices.SortFunc(list, func(a, b ranked) int {
		return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.Repo, b.Repo), cmp.Compare(a.Path, b.Path), a.StartLine-b.StartLine, cmp.Compare(a.Symbol, b.Symbol))
	})
	for _, v := range list {
		all = append(all, v.reached())
	}
	return all
}
