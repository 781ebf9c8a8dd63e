package resolve

import (
	"regexp"
	"slices"
	"strings"

	"github.com/codeindex-go/indexer/internal/format/segment"
	"github.com/codeindex-go/indexer/internal/search/facts"
)

func init() {
	register(&language{
		family: "csharp", prelude: "csharp.txt", preludeLanguage: "csharp", root: "Object",
		locate: locateNamespace, fits: fitsCSharp, qualified: qualifiedType, further: extensionMethods, parts: partialParts,
		global: func(e *evaluator, f *file, id facts.ID, doubt meaning) meaning {
			return e.globalType(f, &f.Exprs[id], e.seenInCSharp(f, f.Exprs[id].Scope), doubt)
		},
		standard: func(spec, name string) string {
			if strings.HasPrefix(strings.TrimPrefix(spec, "."), "System") {
				return name
			}
			return ""
		},
		static: true, overloads: true, mergesBases: true, generic: true, implicitSelf: true,
	}, "csharp")
}

func fitsCSharp(s symbol, x *facts.Expr) bool {
	count := len(s.file.List(s.def().TypeParams))
	switch {
	case x.Op == facts.Construct:
		return s.isType()
	case s.isType():
		return count == int(x.Shape) && x.Role != facts.Called
	case x.InType:
		return false
	}
	return x.Shape == 0 || count == int(x.Shape)
}

var globalUsing = regexp.MustCompile(`(?:\bglobal\s+using\s+(?:global::)?|<Using\s+Include=")([\w.]+)\s*[;"]`)

// seenInCSharp adds the namespaces that any project uses in all its files.
func (e *evaluator) seenInCSharp(f *file, scope facts.ScopeID) ranking {
	seen := f.seenFrom(scope)
	return func(namespace string) int {
		if rank := seen(namespace); rank >= 0 {
			return rank
		}
		everywhere := memo(e.Resolver, "global usings", "", func() map[string]bool {
			found := map[string]bool{}
			projects := slices.DeleteFunc(slices.Clone(e.repo.Holders("Using", false)), func(path string) bool { return strings.HasSuffix(path, ".cs") })
			for _, path := range slices.Concat(e.holders(f.lang, "global", false), projects) {
				for _, match := range globalUsing.FindAllSubmatch(e.repo.Text(path), -1) {
					found[string(match[1])] = true
				}
			}
			return found
		})
		if everywhere[namespace] {
			return farthest
		}
		return -1
	}
}

func partialParts(e *evaluator, typ symbol) (parts []symbol) {
	if !typ.has(facts.Partial) {
		return nil
	}
	for _, path := range e.listed(typ.file.lang, typ.name(), listsType) {
		f := e.file(path)
		if f == nil {
			continue
		}
		for _, d := range f.Named(f.Find(typ.name())) {
			if s := (symbol{f, d}); s != typ && s.has(facts.Partial) && s.fullName() == typ.fullName() && len(f.List(s.def().TypeParams)) == len(typ.file.List(typ.def().TypeParams)) {
				parts = append(parts, s)
			}
		}
	}
	return parts
}

// extensionMethods returns those that a file sees for the receiver in X.Name: the repository's, or else the prelude's.
func extensionMethods(e *evaluator, f *file, id facts.ID, m meaning) (found meaning) {
	x := &f.Exprs[id]
	if x.Op != facts.Member || x.Role != facts.Called {
		return found
	}
	name, receiver := f.Names[x.Name], e.value(f, x.X)
	if receiver.kind == class {
		return found
	}
	seen := e.seenInCSharp(f, x.Scope)
	add := func(in *file) {
		if in == nil {
			return
		}
		for _, d := range in.Named(in.Find(name)) {
			s := symbol{in, d}
			if s.def().Receiver == 0 || !f.admits(s, x) || s.inRepo() && seen(s.container().namespace()) < 0 {
				continue
			}
			want := e.value(in, s.def().Receiver)
			if fit := e.fit(f, want, receiver); fit > mayFit || fit == mayFit && s.inRepo() {
				found.hits = append(found.hits, hit{symbol: s, env: e.unify(nil, want, receiver, 0)})
			}
		}
	}
	for _, path := range e.listed(f.lang, name, func(s segment.Symbol) bool { return s.Kind == "method" }) {
		add(e.file(path))
	}
	switch {
	case len(found.hits) == 0:
		add(e.prelude(f.lang))
	case receiver.kind == unknown, receiver.isMixed && receiver.isPart:
		// It may be a method of the receiver's own, if any type has one of that name.
		found.unsure, found.isTie = true, m.isDefined() || e.hasOrdinaryMethod(f.lang, name)
	}
	return found
}

// hasOrdinaryMethod reports whether the repository or the prelude has a member of some name that extends nothing.
func (e *evaluator) hasOrdinaryMethod(lang *language, name string) bool {
	if prelude := e.prelude(lang); prelude != nil && prelude.Find(name) != 0 {
		return true
	}
	return slices.ContainsFunc(e.holders(lang, name, true), func(path string) bool {
		return slices.ContainsFunc(e.Defined(path, name), func(s Symbol) bool { return s.symbol.def().Receiver == 0 })
	})
}
