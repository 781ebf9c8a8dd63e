package resolve

import (
	"slices"

	"github.com/codeindex-go/indexer/internal/search/facts"
)

// meaning returns what the name in an expression refers to.
func (e *evaluator) meaning(f *file, id facts.ID) meaning {
	return remember(e, e.meanings, place{f, id}, unsure, func() meaning {
		x := &f.Exprs[id]
		m := e.lookUp(f, id)
		if f.lang.separateTypes && x.Role != facts.Imported && x.Line != 0 {
			m = m.keep(func(h hit) bool { return h.file == nil || fitsPosition(h.def(), x.InType) })
		}
		if f.lang.overloads {
			m = e.overload(f, id, m)
		}
		return m
	})
}

func (s symbol) takes(arguments int) bool {
	return arguments >= int(s.def().Required) && (arguments <= len(s.file.List(s.def().Params)) || s.has(facts.Variadic))
}

// fitsPosition reports whether a definition can be meant where a type, or else a value, is named.
func fitsPosition(d *facts.Def, inType bool) bool {
	switch d.Kind {
	case facts.Class, facts.Alias:
		return true
	case facts.Interface, facts.TypeAlias, facts.TypeParam:
		return inType
	}
	return !inType
}

func (e *evaluator) lookUp(f *file, id facts.ID) (m meaning) {
	x := &f.Exprs[id]
	name := f.Names[x.Name]
	switch x.Op {
	case facts.Ident:
		return e.inScope(f, id)
	case facts.Construct:
		return e.constructors(f, x)
	case facts.Member:
		if f.lang.fits != nil {
			return e.selected(f, x)
		}
		return e.member(f, e.value(f, x.X), name)
	case facts.Key:
		literal := e.value(f, x.X)
		if literal.kind == instance && e.member(f, literal, "__key").isDefined() {
			return e.inScope(f, id)
		}
		if m = e.member(f, literal, name); literal.kind == class || literal.kind == function { // a keyword argument, which only a field can take
			if m.hits = slices.DeleteFunc(slices.Clone(m.hits), func(h hit) bool { return !h.is(facts.Field) }); len(m.hits) == 0 {
				return builtIn
			}
		} else if !m.isDefined() { // its type may be a map that is defined elsewhere
			m.unsure = m.unsure || e.inScope(f, id).isDefined() && literal.isMixed
		}
		return m
	case facts.Unwrap:
		for _, v := range e.value(f, x.X).alternatives() {
			if inner := e.member(f, v, name); inner.isDefined() {
				m.add(inner)
			} else if v.isMixed {
				m.unsure = true
			} else {
				m.add(meaningOf(v))
			}
		}
		return m
	case facts.Defined:
		return e.follow([]symbol{{f, facts.DefID(x.N)}})
	case facts.Either:
		for _, part := range f.List(facts.List(x.N)) {
			m.add(e.meaning(f, part))
		}
		return m
	}
	return meaningOf(e.value(f, id))
}

// follow returns the meaning of some definitions, which for an alias is that of what it stands for.
func (e *evaluator) follow(found []symbol) (m meaning) {
	for _, s := range found {
		if s.is(facts.Alias) {
			m.add(e.meaning(s.file, s.def().Value))
		} else {
			m.hits = append(m.hits, hit{symbol: s})
		}
	}
	return m
}

// inScope looks a name up from its own scope outwards.
func (e *evaluator) inScope(f *file, id facts.ID) meaning {
	x := &f.Exprs[id]
	name := f.Names[x.Name]
	var narrowed symbol
	var doubt meaning // what a base or a star import that cannot be read may hold
	sameFunction := true
	for s := x.Scope; ; s = f.Scopes[s].Parent {
		scope := &f.Scopes[s]
		var m meaning
		switch {
		case scope.Kind == facts.Members, scope.Kind == facts.Suite && !sameFunction:
		case scope.Kind == facts.Implicit && s != 0:
			m = e.member(f, value{kind: instance, symbol: symbol{f, scope.Def}, isSelf: true}, name)
			m.unsure = m.unsure && len(m.hits) > 0
		default:
			if found := f.visible(s, id, sameFunction, &narrowed); len(found) > 0 {
				m = e.follow(found).keep(func(h hit) bool { return f.admits(h.symbol, x) })
				m.narrowed = narrowed
				return m
			}
			m = e.beside(f, s, x)
		}
		if m = m.fitting(f, x); m.isDefined() {
			m.narrowed = narrowed
			return m
		}
		if doubt.add(meaning{hits: m.hits, unsure: m.unsure}); s == 0 {
			break
		}
		sameFunction = sameFunction && scope.Kind != facts.Body && scope.Kind != facts.Suite
	}
	if f.lang.global != nil {
		return f.lang.global(e, f, id, doubt)
	}
	if m := e.inPrelude(f.lang, name); len(m.hits) > 0 {
		return m
	}
	m := f.lang.missing(e, f, name)
	if !m.isDefined() && (len(doubt.hits) > 0 || doubt.unsure) {
		doubt.unsure = doubt.unsure || m.unsure
		return doubt
	}
	return m
}

// beside looks for a name among those that a scope sees but does not define: the
// members of a method's type, the rest of its package, and what it imports with a star.
func (e *evaluator) beside(f *file, s facts.ScopeID, x *facts.Expr) (m meaning) {
	name := f.Names[x.Name]
	switch owner := (symbol{f, f.Scopes[s].Def}); {
	case s == 0 && f.lang.around != nil && f.path != "":
		m = e.inModule(f.lang.around(f), name)
	case owner.is(facts.Namespace) && f.lang.namespaces:
		m = e.inModule(e.namespaceOf(owner).module, name)
	case owner.def().Owner != 0 && f.lang.implicitSelf:
		m = e.member(f, e.instance(e.value(f, owner.def().Owner)), name)
	}
	if m = m.fitting(f, x); m.isDefined() {
		return m
	}
	if f.lang.qualified != nil {
		return e.inImported(f, s, x)
	}
	return e.inStars(f, s, name)
}

// visible returns the definitions in one scope that the name in an expression can mean.
// It sets narrowed if it passes a test of the name's type.
func (f *file) visible(s facts.ScopeID, id facts.ID, sameFunction bool, narrowed *symbol) (found []symbol) {
	x := &f.Exprs[id]
	var later []symbol
	for _, d := range slices.Backward(f.Named(x.Name)) {
		def := &f.Defs[d]
		switch {
		case def.Scope != s || def.Owner != 0, !f.admits(symbol{f, d}, x):
		case f.lang.separateTypes && x.Line != 0 && x.Role != facts.Imported && !fitsPosition(def, x.InType):
		case def.Kind == facts.Narrowing:
			if def.After < id && len(found) == 0 && narrowed.file == nil && f.Encloses(def.Block, x.Scope) {
				*narrowed = symbol{f, d}
			}
		case def.Flags&facts.Rebinds == 0:
			if def.After < id {
				if found = append(found, symbol{f, d}); def.After != 0 {
					return found
				}
			}
		case !sameFunction:
			found = append(found, symbol{f, d})
		case def.After >= id:
			later = append(later, symbol{f, d})
		default:
			if found = append(found, symbol{f, d}); f.Encloses(def.Block, x.Scope) { // it is assigned on every way here
				return f.withDeclaration(found)
			}
		}
	}
	if len(found) == 0 && f.Scopes[s].Kind != facts.Suite {
		return later // from an earlier round of a loop, or named ahead in a type
	}
	return found
}

// withDeclaration adds to some assignments the one that declares the variable's type.
func (f *file) withDeclaration(found []symbol) []symbol {
	for _, other := range f.in(found[0].def().Scope, found[0].name()) {
		if other.has(facts.Declared) && other.id < found[0].id && !slices.Contains(found, other) {
			return append(found, other)
		}
	}
	return found
}
