package resolve

import (
	"slices"
	"strings"

	"github.com/codeindex-go/indexer/internal/search/facts"
)

// admits reports whether a name in f can mean a definition, by how it is written.
func (f *file) admits(s symbol, x *facts.Expr) bool {
	switch {
	case f.lang.fits == nil, s.file == nil, s.is(facts.Alias), x.Op == facts.Unknown:
		return true
	case s.has(facts.Constructor):
		return x.Op == facts.Construct
	}
	return x.Role == facts.Imported || f.lang.fits(s, x)
}

func (s symbol) isType() bool {
	return s.is(facts.Class, facts.Interface, facts.TypeAlias, facts.TypeParam)
}

func (s symbol) isFunction() bool { return s.is(facts.Function, facts.Method) }

// fitting leaves out the hits that a name cannot mean.
func (m meaning) fitting(f *file, x *facts.Expr) meaning {
	if unfit := func(h hit) bool { return !f.admits(h.symbol, x) }; slices.ContainsFunc(m.hits, unfit) {
		m.hits = slices.DeleteFunc(slices.Clone(m.hits), unfit)
	}
	return m
}

// selected returns the meaning of X.Name in a language that tells names apart by how they are written.
func (e *evaluator) selected(f *file, x *facts.Expr) (m meaning) {
	name := f.Names[x.Name]
	for _, v := range e.value(f, x.X).alternatives() {
		var found meaning
		if f.lang.qualified != nil && v.kind == outside && v.origin != nil && !v.isMade {
			if found = f.lang.qualified(e, f, x, joinNames(v.origin.Spec, v.origin.Path)); found.isDefined() {
				m.add(found)
				continue
			}
		}
		all := e.member(f, v, name)
		if found.add(all.fitting(f, x)); len(found.hits) == 0 && v.kind == instance && len(all.hits) > 0 {
			v.isSuper = true // a field has the name of an inherited method
			found.add(e.member(f, v, name).fitting(f, x))
		}
		if !found.isDefined() && (v.kind == instance || v.kind == class || v.kind == outside && v.isMade && !found.unsure) {
			if common := e.inRoot(f, v, name).fitting(f, x); len(common.hits) > 0 {
				found.hits, found.unsure = common.hits, false
			}
		}
		found.unsure = found.unsure || len(found.hits) == 0
		m.add(found)
	}
	return m
}

// inRoot returns a member that every value has.
func (e *evaluator) inRoot(f *file, v value, name string) (m meaning) {
	for _, root := range e.inPrelude(f.lang, f.lang.root).hits {
		for _, h := range e.own(root.symbol, name).hits {
			m.hits = append(m.hits, hit{symbol: h.symbol, env: []binding{{value: e.instance(v)}}})
		}
	}
	return m
}

// constructors returns those of a type, and the type as it is named there.
func (e *evaluator) constructors(f *file, x *facts.Expr) (m meaning) {
	for _, v := range e.instance(e.value(f, x.X)).alternatives() {
		if m.unsure = m.unsure || v.kind == unknown; v.kind != instance {
			continue
		}
		for _, h := range e.own(v.symbol, v.symbol.name()).hits {
			if h.file != nil && h.has(facts.Constructor) {
				m.hits = append(m.hits, hit{symbol: h.symbol, env: v.env})
			}
		}
	}
	named := x.X
	for f.Exprs[named].Op == facts.Apply {
		named = f.Exprs[named].X
	}
	if f.Exprs[named].Shape != facts.Initialized && f.Exprs[named].Name == x.Name {
		m.add(e.meaning(f, named))
	} else if len(m.hits) == 0 {
		return builtIn
	}
	return m
}

// constructs is 1 for the call of a constructor, which says more than the use of its type at the same place.
func (u Use) constructs() int {
	if u.at.file != nil && u.at.file.Exprs[u.at.id].Op == facts.Construct {
		return 1
	}
	return 0
}

// settles reports whether a tie makes no difference, because all of it is wanted or what is wanted is no part of it.
func (s *search) settles(m meaning) bool {
	functions := slices.DeleteFunc(m.symbols(), func(h symbol) bool { return !h.isFunction() })
	wanted := slices.DeleteFunc(slices.Clone(functions), func(h symbol) bool { return !s.wants(h) })
	return len(functions) > 1 && len(wanted) == len(functions) || len(functions) > 0 && len(wanted) == 0
}

// couldName reports whether the way in which a name is used rules a symbol out.
func (at place) couldName(target symbol) bool {
	f, x := at.file, &at.file.Exprs[at.id]
	if !f.admits(target, x) {
		return false
	}
	if !f.lang.overloads || x.Role != facts.Called || x.N == 0 || !target.isFunction() || target.file.lang.fits == nil {
		return true
	}
	count := len(f.List(facts.List(f.Exprs[x.N].N)))
	if f.lang.converts { // defaults may stand in another declaration
		count = max(count, int(target.def().Required))
	}
	return target.takes(count) || target.def().Receiver != 0 && target.takes(count-1)
}

// overload chooses among the functions that a name may mean, by the arguments of its call.
func (e *evaluator) overload(f *file, id facts.ID, m meaning) meaning {
	chosen, fits := e.choose(f, &f.Exprs[id], m)
	if f.lang.further != nil && (!fits || !slices.ContainsFunc(m.hits, hit.inRepo)) {
		if other, fits := e.choose(f, &f.Exprs[id], f.lang.further(e, f, id, m)); fits && (other.isDefined() || other.unsure) {
			return other
		}
	}
	return chosen
}

// candidate is a function with how well each argument fits it.
type candidate struct {
	hit
	params []value
	fits   []fit
}

// choose reports false if there are functions, and none takes that many arguments.
func (e *evaluator) choose(f *file, x *facts.Expr, m meaning) (meaning, bool) {
	var functions, rest []hit
	for _, h := range m.hits {
		if !h.isFunction() || h.has(facts.Macro) {
			rest = append(rest, h)
		} else if !slices.ContainsFunc(functions, func(other hit) bool { return other.symbol == h.symbol }) {
			functions = append(functions, h)
		}
	}
	if x.Role == facts.Called && x.N != 0 && len(functions) > 0 {
		taking := slices.DeleteFunc(slices.Clone(functions), func(h hit) bool { return !h.takes(len(e.arguments(f, x, h))) })
		if len(taking) == 0 {
			m.isTie = m.isTie || functions[0].inRepo()
			return m, false
		}
		if functions = taking; len(functions) > 1 {
			functions = e.best(f, x, functions)
		}
	}
	if len(functions) > 1 && x.Role != facts.Imported {
		m.isTie = m.isTie || slices.ContainsFunc(functions[1:], func(h hit) bool { return !e.isVariant(h.symbol, functions[0].symbol) })
	}
	m.hits = slices.Concat(functions, rest)
	return m, true
}

// arguments returns those of a call that go to a function's parameters.
func (e *evaluator) arguments(f *file, x *facts.Expr, h hit) []facts.ID {
	args := f.List(facts.List(f.Exprs[x.N].N))
	if h.def().Receiver != 0 && len(args) > 0 && (x.Op == facts.Ident || f.Exprs[x.X].Role == facts.AsType && !f.Exprs[x.X].InType || e.value(f, x.X).kind == class) {
		return args[1:]
	}
	return args
}

// best returns the functions that no other fits better.
func (e *evaluator) best(f *file, x *facts.Expr, functions []hit) (best []hit) {
	var all, applicable []candidate
	for _, h := range functions {
		c := candidate{hit: h}
		params := e.valuesOf(h.file, h.def().Params)
		for i, arg := range e.arguments(f, x, h) {
			var want, got value
			if f.Exprs[arg].Op != facts.Param { // which would ask for the choice that is being made
				got = e.value(f, arg)
			}
			if len(params) > 0 {
				want = params[min(i, len(params)-1)].with(h.env)
			}
			fit := e.fit(f, want, got)
			if h.has(facts.Variadic) && i >= len(params)-1 && len(want.env) == 1 {
				fit = max(fit, e.fit(f, want.env[0].value, got))
			}
			c.params, c.fits = append(c.params, want), append(c.fits, fit)
		}
		if h.def().Receiver != 0 && x.Op == facts.Member {
			want := e.value(h.file, h.def().Receiver)
			c.params, c.fits = append(c.params, want), append(c.fits, max(mayFit, e.fit(f, want, e.instance(e.value(f, x.X)))))
		}
		if all = append(all, c); !slices.Contains(c.fits, noFit) {
			applicable = append(applicable, c)
		}
	}
	if len(applicable) == 0 {
		applicable = all
	}
	for _, c := range applicable {
		if !slices.ContainsFunc(applicable, func(other candidate) bool { return e.beats(other, c) && !e.beats(c, other) }) {
			best = append(best, c.hit)
		}
	}
	if len(best) == 0 {
		return functions
	}
	return best
}

func (e *evaluator) beats(a, b candidate) bool {
	isBetter, isOpen := false, false
	for i := range min(len(a.fits), len(b.fits)) {
		switch {
		case !distinct(a.params[i], b.params[i], 0) && a.fits[i] == b.fits[i] && a.params[i].kind == b.params[i].kind:
		case a.fits[i] <= mayFit && a.fits[i] != noFit && b.fits[i] != noFit && b.fits[i] != exactFit:
			isOpen = true
		case a.fits[i] < b.fits[i]:
			return false
		case a.fits[i] > b.fits[i], e.extends(a.params[i], b.params[i].typeName(), 0):
			isBetter = true
		default:
			isOpen = true
		}
	}
	if isBetter || isOpen {
		return isBetter
	}
	plain := func(c candidate) bool { return c.def().TypeParams == 0 }
	return !a.has(facts.Variadic) && b.has(facts.Variadic) || a.has(facts.Variadic) == b.has(facts.Variadic) &&
		(plain(a) && !plain(b) || len(a.file.List(a.def().Params)) < len(b.file.List(b.def().Params)))
}

// fit says how well an argument fits a parameter.
type fit uint8

const (
	noFit fit = iota
	mayFit
	anyFit // the parameter takes everything
	convertedFit
	subtypeFit
	exactFit
)

// numbers lists the types of numbers so that each widens to those after it.
var numbers = strings.Fields("byte sbyte short ushort char unsigned int uint long ulong float double decimal")

var sameTypes = map[string]string{
	"Integer": "int", "Long": "long", "Short": "short", "Byte": "byte", "Character": "char", "Double": "double", "Float": "float", "Boolean": "boolean",
	"size_t": "long", "ssize_t": "long", "int64_t": "long", "uint64_t": "long", "int32_t": "int", "uint32_t": "unsigned", "uint8_t": "byte", "uint16_t": "short",
}

func isScalar(name string) bool {
	return slices.Contains(numbers, name) || name == "bool" || name == "boolean"
}

// typeName returns the name of a value's type, or "" if that is not known.
func (v value) typeName() string {
	switch {
	case v.kind == instance:
		return v.symbol.name()
	case v.kind == outside && v.origin != nil && v.isMade && !v.isPart && !strings.HasSuffix(v.origin.Path, ")"):
		return v.origin.Path[strings.LastIndexByte(v.origin.Path, '.')+1:]
	}
	return ""
}

func (e *evaluator) fit(f *file, want, got value) fit {
	wanted, given := want.typeName(), got.typeName()
	switch {
	case got.kind == union:
		worst := exactFit
		for _, part := range got.parts {
			worst = min(worst, max(mayFit, e.fit(f, want, part)))
		}
		return worst
	case got.kind == parameter && want.symbol == got.symbol:
		return exactFit
	case got.kind == parameter && got.symbol.inRepo() && got.symbol.def().Value != 0:
		if limit := e.value(got.symbol.file, got.symbol.def().Value); limit.kind == instance {
			return min(subtypeFit, e.fit(f, want, limit))
		}
	case got.kind == function:
		return e.lambdaFit(f, want, got)
	case got.kind == null && isScalar(wanted):
		return noFit
	case got.kind == outside && given == "" && !got.isMixed && want.kind == instance && want.symbol.inRepo() && !f.lang.converts:
		return noFit
	case given == "":
	case want.kind == parameter && f.lang.converts:
		return subtypeFit
	case want.kind == parameter:
		if limit := e.value(want.symbol.file, want.symbol.def().Value); limit.kind == instance {
			return min(subtypeFit, e.fit(f, limit, got))
		}
		return convertedFit
	case want.kind == function && (got.symbol.inRepo() || isScalar(given) || given == "String"):
		return noFit
	case wanted != "":
		return e.namedFit(f, want, got)
	}
	return mayFit
}

// namedFit compares two types whose names are known.
func (e *evaluator) namedFit(f *file, want, got value) fit {
	wanted, given := want.typeName(), got.typeName()
	plain := func(name string) string {
		if same, ok := sameTypes[name]; ok {
			return same
		}
		return name
	}
	from, to := slices.Index(numbers, plain(given)), slices.Index(numbers, plain(wanted))
	switch {
	case wanted == given && distinct(want, got, 0):
		return mayFit
	case wanted == given:
		return exactFit
	case wanted == f.lang.root:
		return anyFit
	case from >= 0 && to >= from && to <= from+2 && isScalar(wanted), e.extends(got, wanted, 0):
		return subtypeFit
	case plain(wanted) == plain(given), from >= 0 && (to >= from && isScalar(wanted) || wanted == "Number"), given == "char*" && strings.HasPrefix(wanted, "string"):
		return convertedFit
	case f.lang.converts && (isScalar(plain(wanted)) && isScalar(plain(given)) || want.kind == outside && !isScalar(plain(wanted)) && wanted != "char*" || e.convertsTo(want, got)):
		return mayFit
	case isScalar(plain(wanted)), isScalar(plain(given)), want.symbol.inRepo(), given == f.lang.root, wanted == "String", wanted == "__array", f.lang.converts && got.kind == instance:
		return noFit
	case got.kind == instance && !e.hasOutsideBase(got, 0) && (got.symbol.inRepo() || want.kind == instance || given == "String" || given == "Class"):
		return noFit
	}
	return mayFit
}

// convertsTo reports whether a type has a constructor for one argument of another.
func (e *evaluator) convertsTo(want, got value) bool {
	return want.kind == instance && slices.ContainsFunc(e.own(want.symbol, want.symbol.name()).symbols(), func(s symbol) bool {
		params := e.valuesOf(s.file, s.def().Params)
		return s.takes(1) && len(params) > 0 && (params[0].kind == parameter || params[0].typeName() == got.typeName() || params[0].symbol != want.symbol && e.extends(got, params[0].typeName(), 0))
	})
}

func (e *evaluator) lambdaFit(f *file, want, got value) fit {
	fn := want
	if want.kind == instance {
		fn = e.callable(f, want)
	}
	switch {
	case fn.kind != function && (want.symbol.inRepo() && want.is(facts.Class) && !f.lang.converts || isScalar(want.typeName()) || want.typeName() == "String"):
		return noFit
	case fn.kind != function, got.symbol.def().Name != 0 && f.lang.family != "csharp": // elsewhere a method's name may take its receiver as an argument
		return mayFit
	case len(fn.symbol.file.List(fn.symbol.def().Params)) != len(got.symbol.file.List(got.symbol.def().Params)):
		return noFit
	}
	// Only whether it returns anything counts. With parameters, what a lambda returns depends on the choice.
	def := got.symbol.def()
	returns := def.Value != 0
	if returns && (def.Params == 0 || def.Name != 0) {
		returns = e.value(got.symbol.file, def.Value).typeName() != "void"
	}
	if returns == (e.value(fn.symbol.file, fn.symbol.def().Value).typeName() == "void") {
		return convertedFit
	}
	return subtypeFit
}

func (v value) is(kind facts.Kind) bool { return v.symbol.is(kind) }

// extends reports whether a type has a base of some name.
func (e *evaluator) extends(v value, name string, depth int) bool {
	return v.kind == instance && name != "" && depth < mostNesting && slices.ContainsFunc(e.bases(v), func(base value) bool {
		return base.typeName() == name || e.extends(base, name, depth+1)
	})
}

func (e *evaluator) hasOutsideBase(v value, depth int) bool {
	return v.kind != instance || depth > mostNesting || depth > 0 && !v.symbol.inRepo() && v.is(facts.Class) ||
		slices.ContainsFunc(e.bases(v), func(base value) bool { return e.hasOutsideBase(base, depth+1) })
}

// distinct reports whether two types are known to differ, in their names or their arguments.
func distinct(a, b value, depth int) bool {
	switch {
	case a.isSelf || b.isSelf || depth > mostNesting:
		return false
	case a.kind == function && b.kind == function:
		return a.symbol != b.symbol && (a.symbol.file == b.symbol.file && !a.symbol.inRepo() ||
			len(a.symbol.file.List(a.symbol.def().Params)) != len(b.symbol.file.List(b.symbol.def().Params))) || distinctArguments(a, b, depth)
	case a.kind == function || b.kind == function:
		return a.typeName() != "" || b.typeName() != ""
	case a.typeName() == "" || b.typeName() == "":
		return false
	}
	return a.typeName() != b.typeName() || distinctArguments(a, b, depth)
}

func distinctArguments(a, b value, depth int) bool {
	return slices.ContainsFunc(a.env, func(arg binding) bool {
		other, ok := bound(b.env, arg.param)
		return ok && arg.param.file != nil && distinct(arg.value, other, depth+1)
	})
}

// sameOverload reports whether two functions may have the same parameters.
func (e *evaluator) sameOverload(a, b symbol) bool {
	if a.has(facts.Variadic) != b.has(facts.Variadic) || len(a.file.List(a.def().Params)) != len(b.file.List(b.def().Params)) {
		return false
	}
	return slices.EqualFunc(e.paramsBeside(a, b), e.paramsBeside(b, a), func(a, b value) bool { return !distinct(a, b, 0) })
}

// paramsBeside returns the types of a method's parameters, with the type arguments that the owner of another gives to its own.
func (e *evaluator) paramsBeside(method, other symbol) []value {
	params := e.valuesOf(method.file, method.def().Params)
	isGeneric := func(v value) bool { return v.contains(func(v value) bool { return v.kind == parameter }) }
	if !slices.ContainsFunc(params, isGeneric) || !method.isMember() || !other.isMember() || e.owner(other).file == nil {
		return params
	}
	as, _ := e.asBase(value{kind: instance, symbol: e.owner(other)}, e.owner(method), 0)
	for i := range params {
		params[i] = params[i].with(as.env)
	}
	return params
}

// isVariant reports whether two functions are one, declared twice or once for each platform.
func (e *evaluator) isVariant(a, b symbol) bool {
	if a.file.lang.mergesBases && a.container() == b.container() {
		return false
	}
	return e.sameOverload(a, b) && (a.def().TypeParams == 0) == (b.def().TypeParams == 0)
}

// mayOverride reports whether a member has what it takes to override another, if their types are related.
func (e *evaluator) mayOverride(sub, base symbol) bool {
	return sub.isFunction() == base.isFunction() && !sub.has(facts.Constructor) && e.sameOverload(sub, base) &&
		(sub.isFunction() && !sub.has(facts.Static) || sub.has(facts.Getter) || sub.is(facts.TypeAlias))
}

// withOverloads adds to some methods those of a base that they do not override.
func (e *evaluator) withOverloads(m, inherited meaning) meaning {
	own := len(m.hits)
	m.hits = slices.Clone(m.hits)
	for _, h := range inherited.hits {
		if !h.is(facts.Method) {
			continue
		}
		i := slices.IndexFunc(m.hits[:own], func(other hit) bool { return other.is(facts.Method) && e.sameOverload(other.symbol, h.symbol) })
		if i < 0 {
			m.hits = append(m.hits, h)
		} else if m.hits[i].depth >= h.depth && e.outranks(h, m.hits[i]) {
			m.hits[i] = h
		}
	}
	return m
}
