package resolve

import (
	"slices"
	"strings"

	"github.com/codeindex-go/indexer/internal/format/segment"
	"github.com/codeindex-go/indexer/internal/search/facts"
)

// In Java, C# and C++ any file may add to a namespace, so none is ever read whole. A namespace
// is only a name, which looks like something outside until the repository turns out to define a member of it.

// listing is what the index has of one name in one file.
type listing struct {
	path    string
	symbols []segment.Symbol
}

func (r *Resolver) listings(lang *language, name string) []listing {
	return memo(r, "listings "+lang.family, name, func() (all []listing) {
		for _, path := range r.holders(lang, name, true) {
			symbols := slices.DeleteFunc(r.repo.Symbols(path), func(s segment.Symbol) bool { return segment.BareName(s.Name) != name })
			all = append(all, listing{path, slices.Clone(symbols)})
		}
		return all
	})
}

// listed returns the files in which the index has a symbol of some name that passes a test.
func (r *Resolver) listed(lang *language, name string, test func(segment.Symbol) bool) (paths []string) {
	for _, l := range r.listings(lang, name) {
		if slices.ContainsFunc(l.symbols, test) {
			paths = append(paths, l.path)
		}
	}
	return paths
}

func listsType(s segment.Symbol) bool {
	return slices.Contains([]string{"class", "struct", "interface", "enum", "type"}, s.Kind)
}

// topLevel returns a file's definitions of a name that are neither members nor local.
func (r *Resolver) topLevel(path, name string) (found []symbol) {
	if f := r.file(path); f != nil {
		for _, d := range f.Named(f.Find(name)) {
			if s := (symbol{f, d}); !s.isMember() && !s.isLocal() && !s.is(facts.Namespace) && (!s.is(facts.Alias) || f.lang.converts) {
				found = append(found, s)
			}
		}
	}
	return found
}

// ranking says how closely a name sees a namespace: the lower the closer, and -1 for not at all.
type ranking func(namespace string) int

// seenFrom ranks the namespaces around a scope, and those that it uses.
func (f *file) seenFrom(scope facts.ScopeID) ranking {
	var seen []string
	usings := f.Named(f.Find(facts.Using))
	for s := scope; ; s = f.Scopes[s].Parent {
		around := symbol{f, f.Scopes[s].Def}
		if around.is(facts.Namespace) {
			seen = append(seen, joinNames(around.namespace(), around.name()))
		} else if s == 0 {
			seen = append(seen, f.Names[f.Package])
		}
		for _, d := range usings {
			if f.Defs[d].Scope != s {
				continue
			}
			name := f.Names[f.Exprs[f.Defs[d].Value].Name]
			for outer := s; outer != 0; outer = f.Scopes[outer].Parent { // it may be relative to any namespace around it
				if around := (symbol{f, f.Scopes[outer].Def}); around.is(facts.Namespace) {
					seen = append(seen, joinNames(joinNames(around.namespace(), around.name()), name))
				}
			}
			seen = append(seen, name)
		}
		if s == 0 {
			return func(namespace string) int { return slices.Index(seen, namespace) }
		}
	}
}

// endingIn ranks the namespaces that a qualifier may stand for.
func (f *file) endingIn(scope facts.ScopeID, qualifier string) ranking {
	const unseen = 1000
	seen := f.seenFrom(scope)
	return func(namespace string) int {
		outer, ok := strings.CutSuffix("."+namespace, "."+qualifier)
		switch {
		case !ok:
			return -1
		case seen(strings.TrimPrefix(outer, ".")) >= 0:
			return seen(strings.TrimPrefix(outer, "."))
		case outer == "" || f.lang.converts:
			return unseen
		}
		return -1
	}
}

// lowest returns the items with the lowest rank that is not negative.
func lowest[T any](items []T, rank func(T) int) (found []T) {
	best := -1
	for _, item := range items {
		switch r := rank(item); {
		case r < 0:
		case best < 0 || r < best:
			best, found = r, []T{item}
		case r == best:
			found = append(found, item)
		}
	}
	return found
}

// sharedDepth counts the directories that two paths start with.
func sharedDepth(a, b string) (depth int) {
	for i := 0; i < min(len(a), len(b)) && a[i] == b[i]; i++ {
		if a[i] == '/' {
			depth++
		}
	}
	return depth
}

const farthest = 1 << 20

// typeIn returns the type that a name means among some namespaces. Of copies, it takes the one nearest in the tree.
func (e *evaluator) typeIn(f *file, x *facts.Expr, rank ranking) meaning {
	name := f.Names[x.Name]
	if f.path == "" {
		return meaning{}
	}
	paths := e.listed(f.lang, name, func(s segment.Symbol) bool {
		return s.Parent == "" && (listsType(s) || s.Kind != "namespace" && !s.IsDetail())
	})
	if len(paths) > mostNamesakes {
		paths = slices.Clone(paths)
		slices.SortStableFunc(paths, func(a, b string) int { return sharedDepth(f.path, b) - sharedDepth(f.path, a) })
		paths = paths[:mostNamesakes]
	}
	var found []symbol
	for _, path := range paths {
		found = append(found, slices.DeleteFunc(e.topLevel(path, name), func(s symbol) bool { return !f.admits(s, x) })...)
	}
	found = lowest(found, func(s symbol) int {
		if s.file.lang.fits == nil && dirOf(s.file.path) == dirOf(f.path) { // a language whose packages are not read
			return 0
		} else if s.file.lang.fits == nil {
			return rank(packageOf(s.file.path, rank))
		}
		return rank(s.namespace())
	})
	return e.follow(lowest(found, func(s symbol) int { return farthest - sharedDepth(f.path, s.file.path) }))
}

// packageOf takes the end of a file's directory for its package, as Kotlin and Scala usually have it.
func packageOf(path string, rank ranking) string {
	name := strings.ReplaceAll(dirOf(path), "/", ".")
	for rank(name) < 0 && strings.Contains(name, ".") {
		_, name, _ = strings.Cut(name, ".")
	}
	return name
}

// outsideName returns the meaning of a name that the repository does not define: a type or a namespace from outside.
func outsideName(f *file, name string) meaning {
	return meaningOf(value{kind: outside, origin: &Import{From: f.path, Path: name}})
}

func locateNamespace(_ *Resolver, from *file, spec string) value { return imported(from, spec) }

// inImported is inStars for a language in which a star may stand for a namespace.
func (e *evaluator) inImported(f *file, scope facts.ScopeID, x *facts.Expr) (m meaning) {
	for _, star := range f.in(scope, facts.Star) {
		found := e.selected(f, &facts.Expr{Op: facts.Member, X: star.def().Value, Name: x.Name, Role: x.Role, InType: x.InType, Shape: x.Shape, Scope: x.Scope})
		if found.receivers = nil; found.isDefined() && !m.isDefined() {
			m = found
		} else if found.isDefined() {
			m.add(found)
		}
	}
	return m
}
