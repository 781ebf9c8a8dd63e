package resolve

import (
	"path"
	"slices"
	"strings"

	"github.com/codeindex-go/indexer/internal/format/segment"
	"github.com/codeindex-go/indexer/internal/search/facts"
)

func init() {
	c := language{family: "c", locate: locateNamespace, fits: fitsC, global: globalC, visible: visibleC, static: true, generic: true, implicitSelf: true}
	cpp := c
	cpp.prelude, cpp.preludeLanguage, cpp.overloads, cpp.converts = "cpp.txt", "cpp", true, true
	cpp.qualified, cpp.further = qualifiedCPP, furtherCPP
	cpp.standard = func(spec, name string) string {
		if top, _, _ := strings.Cut(strings.TrimPrefix(spec, "."), "."); top == "std" || top == "boost" || top == "absl" {
			return name
		}
		return ""
	}
	register(&c, "c")
	register(&cpp, "cpp")
}

func fitsC(s symbol, x *facts.Expr) bool {
	switch {
	case x.Shape == facts.Tagged:
		return s.is(facts.Class, facts.TypeParam)
	case x.Shape == facts.Initialized:
		return !s.is(facts.Parameter)
	case s.has(facts.Macro):
		return true
	case x.InType, x.Role == facts.AsType:
		return s.isType()
	}
	return !s.is(facts.Class) || s.file.lang.converts || x.Op == facts.Construct
}

func isHeader(file string) bool {
	return !slices.Contains([]string{".c", ".cc", ".cpp", ".cxx", ".c++", ".m", ".mm", ".s"}, strings.ToLower(path.Ext(file)))
}

// visibleC hides what is private to a source file, but from the files that it includes.
func visibleC(from *file, s symbol) bool {
	isPrivate := !s.isMember() && s.has(facts.Static) || s.has(facts.Macro) || s.isType() || s.is(facts.Field)
	return !isPrivate || from == s.file || isHeader(s.file.path) || from.includes(s.file.path) || s.file.includes(from.path)
}

// includes reports whether the file has an #include that may lead to another.
func (f *file) includes(other string) bool {
	for _, d := range f.Named(f.Find(facts.Included)) {
		spec := f.Names[f.Exprs[f.Defs[d].Value].Name]
		if strings.HasPrefix(spec, ".") {
			if path.Join(dirOf(f.path), spec) == other {
				return true
			}
		} else if rest, ok := strings.CutSuffix(other, spec); ok && (rest == "" || rest[len(rest)-1] == '/') {
			return true
		}
	}
	return false
}

// The steps of distance.
const (
	byDepth     = 1
	notAbove    = 1 << 8  // the header serves another part of the tree
	notIncluded = 1 << 10 // by the file itself
	notHeader   = 1 << 12
)

// distance says how unlikely a file is to see another. The include path is not known, and to follow
// every #include would read most headers. A header is taken to serve the tree that its directory,
// or its include directory, stands in.
func (f *file) distance(other string) int {
	if other == f.path {
		return 0
	}
	home, _, isPublic := strings.Cut("/"+other, "/include/")
	if home = strings.TrimPrefix(home+"/", "/"); !isPublic {
		home, _ = path.Split(other)
	}
	distance := notAbove - byDepth*(1+sharedDepth(f.path, home))
	if !strings.HasPrefix(f.path, home) {
		distance += notAbove
	}
	if !f.includes(other) {
		if distance += notIncluded; !isHeader(other) {
			distance += notHeader
		}
	}
	return distance
}

// globalC looks for a name in the other files.
func globalC(e *evaluator, f *file, id facts.ID, doubt meaning) meaning {
	x := &f.Exprs[id]
	name := f.Names[x.Name]
	if m := e.inHeaders(f, x, f.seenFrom(x.Scope)); len(m.hits) > 0 {
		return m
	}
	if m := e.inPrelude(f.lang, name); len(m.hits) > 0 && (x.InType || f.path == "" || f.Find(facts.Using) != 0) {
		return m
	}
	if f.lang.converts && x.Shape != facts.Initialized && len(doubt.hits) == 0 {
		// A header may use its namespace, a macro may open it, or an argument may lead to it.
		if m := e.inHeaders(f, x, func(string) int { return 0 }); len(m.hits) > 0 {
			m.isTie = m.hits[0].isFunction()
			return m
		}
	}
	switch {
	case x.InType || x.Role == facts.AsType:
		return outsideName(f, name)
	case len(doubt.hits) > 0:
		return doubt
	case x.Role == facts.Called && len(e.holders(f.lang, name, true)) == 0:
		return meaningOf(value{kind: outside, isMixed: true, origin: &Import{From: f.path, Path: name}}) // or else a macro makes it
	}
	return unsure
}

func qualifiedCPP(e *evaluator, f *file, x *facts.Expr, namespace string) meaning {
	if namespace == "std" || strings.HasPrefix(namespace, "std.") {
		return meaning{}
	}
	if m := e.inHeaders(f, x, f.endingIn(x.Scope, namespace)); len(m.hits) > 0 || namespace == "" {
		return m
	}
	// A macro may open the outer namespaces, and a header may give one another name.
	m := e.inHeaders(f, x, func(other string) int {
		if other == "" || strings.HasSuffix(namespace, "."+other) {
			return 0
		}
		return -1
	})
	if len(m.hits) > 0 && m.hits[0].file != nil && m.hits[0].file.Find(path.Ext("." + namespace)[1:]) != 0 {
		return m
	}
	return meaning{unsure: len(m.hits) > 0}
}

// furtherCPP returns the overloads and the default arguments that other files have.
func furtherCPP(e *evaluator, f *file, id facts.ID, m meaning) meaning {
	x := &f.Exprs[id]
	if x.Op != facts.Ident || len(m.hits) == 0 || !m.hits[0].is(facts.Function) || !m.hits[0].inRepo() {
		return meaning{}
	}
	return e.inHeaders(f, x, func(string) int { return 0 })
}

// inHeaders returns what a name means at the top level of the nearest files that have it.
func (e *evaluator) inHeaders(f *file, x *facts.Expr, rank ranking) meaning {
	name := f.Names[x.Name]
	if f.path == "" {
		return meaning{}
	}
	paths := e.listed(f.lang, name, func(s segment.Symbol) bool {
		switch {
		case s.IsDetail(), s.Kind == "namespace", s.Kind == "method":
			return false
		case x.Shape == facts.Tagged:
			return listsType(s)
		case x.InType || x.Role == facts.AsType:
			return listsType(s) || s.Kind == "macro"
		}
		return s.Parent == "" && (f.lang.converts || s.Kind != "struct") || s.Kind == "constant"
	})
	type nearby struct {
		path     string
		distance int
	}
	files := []nearby{{f.path, 0}}
	for _, path := range paths {
		if path != f.path {
			files = append(files, nearby{path, f.distance(path)})
		}
	}
	slices.SortStableFunc(files, func(a, b nearby) int { return a.distance - b.distance })
	var found []symbol
	read, nearest := 0, 0
	for _, other := range files[:min(len(files), mostNamesakes)] {
		if len(found) > 0 && other.distance > nearest && (!f.lang.converts || other.distance >= notHeader) {
			break
		}
		for _, s := range e.topLevel(other.path, name) {
			if f.admits(s, x) && visibleC(f, s) && rank(s.namespace()) >= 0 && (!s.is(facts.Alias) || s.file != f) {
				if found = append(found, s); len(found) == 1 {
					nearest = other.distance
				}
			}
		}
		read++
	}
	found = lowest(found, func(s symbol) int { return rank(s.namespace()) })
	chosen := lowest(found, func(s symbol) int { return f.distance(s.file.path) })
	for _, s := range found { // overloads add up
		if s.isFunction() && f.lang.overloads && !slices.ContainsFunc(chosen, func(other symbol) bool {
			return !other.isFunction() || e.isVariant(s, other) && s.def().Required >= other.def().Required
		}) {
			chosen = append(chosen, s)
		}
	}
	m := e.follow(chosen)
	m.hasRivals = len(chosen) > 0 && nearest >= notIncluded && read < len(files) && files[read].distance < notHeader
	return m
}

// referent is meaning, with the definitions of what is only declared. Types follow from the declarations alone, which saves reading those.
func (e *evaluator) referent(f *file, id facts.ID) meaning {
	m := e.meaning(f, id)
	if f.lang.family != "c" {
		return m
	}
	var defined []hit
	for _, h := range m.hits {
		if h.inRepo() && h.has(facts.Prototype) {
			defined = append(defined, e.follow(e.definitions(h.symbol)).hits...)
		}
	}
	m.hits = append(defined, m.hits...)
	return m
}

// fullName returns a symbol's name behind its namespaces and types, each after a dot.
func (s symbol) fullName() string {
	name := "." + s.name()
	for x := &s.file.Exprs[s.def().Owner]; x.Name != 0; x = &s.file.Exprs[x.X] {
		name = "." + s.file.Names[x.Name] + name
	}
	if outer := s.container(); outer.file != nil {
		return outer.fullName() + name
	}
	return name
}

// declarations returns all that the linker could take for one with s, and s.
func (e *evaluator) declarations(s symbol) []symbol {
	if s.has(facts.Macro) || s.isLocal() && !s.has(facts.Prototype) || s.def().Name == 0 || s.isType() && !s.isMember() {
		return nil
	}
	return e.linkedTo(s, "declarations", func() (found []symbol) {
		name, paths := s.fullName(), []string{s.file.path}
		isPrivate := func(s symbol) bool { return s.has(facts.Static) && !s.isMember() }
		for _, path := range e.listed(s.file.lang, s.name(), func(listed segment.Symbol) bool {
			return listed.Parent == "" && !s.isMember() || strings.HasSuffix(name, "."+segment.BareName(listed.Parent)+"."+s.name())
		}) {
			if path != s.file.path && (!isPrivate(s) || isHeader(s.file.path) || s.file.includes(path)) {
				paths = append(paths, path)
			}
		}
		slices.SortStableFunc(paths, func(a, b string) int { return s.file.distance(a) - s.file.distance(b) })
		for _, path := range paths[:min(len(paths), 4*mostNamesakes)] {
			f := e.file(path)
			if f == nil {
				continue
			}
			for _, d := range f.Named(f.Find(s.name())) {
				other := symbol{f, d}
				if other.has(facts.Macro) || other.is(facts.Alias) || other.isLocal() || other.isFunction() != s.isFunction() || other.isType() != s.isType() ||
					other.is(facts.Field) && !other.has(facts.Static) || f != s.file && isPrivate(other) != isPrivate(s) {
					continue
				}
				theirs := other.fullName()
				isSame := theirs == name || other.def().Owner != 0 && strings.HasSuffix(name, theirs) || s.def().Owner != 0 && strings.HasSuffix(theirs, name)
				if isSame && (!s.file.lang.overloads || !f.lang.overloads || !s.isFunction() || e.isVariantOutOfLine(s, other)) {
					found = append(found, other)
				}
			}
		}
		return found
	})
}

// isVariantOutOfLine allows that a definition outside a template repeats the template's parameters.
func (e *evaluator) isVariantOutOfLine(a, b symbol) bool {
	return e.isVariant(a, b) || (a.def().Owner == 0) != (b.def().Owner == 0) && e.sameOverload(a, b)
}

// definitions returns those that a declaration announces. A definition belongs to the header that its file sees best.
func (e *evaluator) definitions(declared symbol) []symbol {
	return e.linkedTo(declared, "definitions", func() []symbol {
		all := e.declarations(declared)
		defined := slices.DeleteFunc(slices.Clone(all), func(s symbol) bool { return s.has(facts.Prototype) })
		own := slices.DeleteFunc(slices.Clone(defined), func(s symbol) bool {
			return slices.ContainsFunc(all, func(rival symbol) bool {
				return rival.has(facts.Prototype) && isHeader(rival.file.path) && s.file.distance(rival.file.path) < s.file.distance(declared.file.path)
			})
		})
		if len(own) > 0 && isHeader(declared.file.path) {
			return own
		}
		return lowest(defined, func(s symbol) int {
			if s.file == declared.file {
				return 0
			}
			return farthest - sharedDepth(s.file.path, declared.file.path)
		})
	})
}

// linked returns the definitions of a declaration, and the declarations of those or of a definition.
func (e *evaluator) linked(s symbol) []symbol {
	defined := []symbol{s}
	if s.has(facts.Prototype) {
		defined = e.definitions(s)
	}
	found := slices.Clone(defined)
	for _, other := range e.declarations(s) {
		if other.has(facts.Prototype) && slices.ContainsFunc(e.definitions(other), func(d symbol) bool { return slices.Contains(defined, d) }) {
			found = append(found, other)
		}
	}
	return found
}
