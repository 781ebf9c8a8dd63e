package resolve

import (
	"slices"

	"github.com/codeindex-go/indexer/internal/search/facts"
)

// What one use may cost. Past that its receiver counts as unknown.
const (
	mostSteps = 20_000
	mostDepth = 200
)

// evaluator works out values and meanings, for one goroutine. What it remembers
// depends on where it entered a cycle, so each file's uses get a new one.
type evaluator struct {
	*Resolver
	values   map[place]value
	meanings map[place]meaning
	members  map[memberKey]meaning
	subtypes map[[2]symbol]bool

	steps, depth int
}

type place struct {
	file *file
	id   facts.ID
}

func (r *Resolver) newEvaluator() *evaluator {
	return &evaluator{Resolver: r, values: map[place]value{}, meanings: map[place]meaning{}, members: map[memberKey]meaning{}, subtypes: map[[2]symbol]bool{}}
}

// remember computes an entry of a table once. A computation that needs its own result, or costs too much, gets otherwise.
func remember[K comparable, V any](e *evaluator, table map[K]V, key K, otherwise V, compute func() V) V {
	if known, ok := table[key]; ok {
		return known
	}
	if e.depth == 0 {
		e.steps = 0
	}
	if e.steps++; e.steps > mostSteps || e.depth > mostDepth {
		return otherwise
	}
	table[key] = otherwise
	e.depth++
	computed := compute()
	e.depth--
	table[key] = computed
	return computed
}

func (e *evaluator) value(f *file, id facts.ID) value {
	if id == 0 {
		return value{}
	}
	return remember(e, e.values, place{f, id}, value{}, func() value {
		v := e.compute(f, id)
		if f.Exprs[id].InType {
			v = e.instance(v)
		}
		return v
	})
}

func (e *evaluator) valuesOf(f *file, list facts.List) []value {
	values := make([]value, len(f.List(list)))
	for i, id := range f.List(list) {
		values[i] = e.value(f, id)
	}
	return values
}

func (e *evaluator) compute(f *file, id facts.ID) value {
	x := &f.Exprs[id]
	args := facts.List(x.N)
	switch x.Op {
	case facts.Ident, facts.Member, facts.Key, facts.Unwrap:
		return e.valueOf(e.meaning(f, id))
	case facts.Module:
		return memo(e.Resolver, f.path, f.Names[x.Name], func() value { return f.lang.locate(e.Resolver, f, f.Names[x.Name]) })
	case facts.Defined:
		return e.valueOfSymbol(symbol{f, facts.DefID(x.N)})
	case facts.Tuple:
		v := value{kind: tuple, parts: e.valuesOf(f, args)}
		if x.X != 0 {
			v.list = new(e.value(f, x.X))
		}
		return v
	case facts.Either:
		return anyOf(e.valuesOf(f, args)...)
	case facts.Construct:
		return e.valueOf(e.meaning(f, id).keep(func(h hit) bool { return h.is(facts.Method) }))
	case facts.Builtin:
		if x.Name != 0 {
			return value{kind: outside, isMade: true, origin: &Import{Path: f.Names[x.Name]}}
		}
		return value{kind: outside, isMade: true}
	case facts.Null:
		return value{kind: null}
	case facts.Param:
		return e.param(f, x)
	}
	return e.value(f, x.X).each(func(v value) value { return e.operate(f, x, v) })
}

// operate applies an expression's operation to one alternative of its operand.
func (e *evaluator) operate(f *file, x *facts.Expr, v value) value {
	args := facts.List(x.N)
	switch x.Op {
	case facts.Operator:
		return e.operator(f, v, f.Names[x.Name], args)
	case facts.New:
		if v.kind == function && v.symbol.def().Name != 0 {
			return value{kind: instance, symbol: v.symbol}
		}
		return e.call(f, v, args)
	case facts.Call:
		return e.call(f, v, args)
	case facts.Apply:
		return e.apply(f, x.X, v, args)
	case facts.Self, facts.Super:
		if v.kind == function {
			v.kind = class
		}
		return e.instance(v).each(func(v value) value {
			v.isSelf, v.isSuper = v.kind == instance && x.Op == facts.Self, x.Op == facts.Super
			return v
		})
	case facts.TypeOf:
		return v.typeOf()
	case facts.TypeArg:
		if v.symbol.file != nil && int(x.N) < len(e.typeParams(v.symbol)) {
			return e.typeParams(v.symbol)[x.N]
		}
	case facts.Nth:
		switch {
		case v.kind == tuple && int(x.N) < len(v.parts):
			return v.parts[x.N]
		case v.kind == outside && f.lang.static || v.kind == null:
			return v
		case x.Name != 0: // a list is unpacked
			return e.operator(f, v, f.Names[x.Name], 0)
		}
	}
	return value{}
}

// valueOf returns the value of a name. A declared type outranks assignments.
func (e *evaluator) valueOf(m meaning) value {
	if m.narrowed.file != nil {
		return e.value(m.narrowed.file, m.narrowed.def().Value)
	}
	var values []value
	for _, h := range m.keep(func(h hit) bool { return h.file != nil && h.has(facts.Declared) }).hits {
		if h.file == nil {
			values = append(values, h.value)
		} else {
			values = append(values, e.valueOfSymbol(h.symbol).with(h.env))
		}
	}
	if m.unsure {
		values = append(values, value{})
	}
	return anyOf(values...)
}

func (e *evaluator) valueOfSymbol(s symbol) value {
	switch s.def().Kind {
	case facts.Function, facts.Method:
		if !s.has(facts.Getter) {
			return value{kind: function, symbol: s}
		}
	case facts.Class, facts.Interface, facts.TypeAlias:
		return value{kind: class, symbol: e.whole(s)}
	case facts.Object:
		return value{kind: instance, symbol: s}
	case facts.TypeParam:
		return value{kind: parameter, symbol: s}
	case facts.Namespace:
		if s.def().Value == 0 {
			return e.namespaceOf(s)
		}
	}
	return e.value(s.file, s.def().Value)
}

// instance returns an instance of a class, and anything else as it is.
func (e *evaluator) instance(v value) value {
	return v.each(func(v value) value {
		switch {
		case v.kind == class && v.symbol.is(facts.TypeAlias):
			return e.value(v.symbol.file, v.symbol.def().Value).with(v.env)
		case v.kind == class:
			v.kind = instance
		case v.kind == outside:
			v.isMade = true
		}
		v.isType = false
		return v
	})
}

func (e *evaluator) typeParams(s symbol) (params []value) {
	for _, v := range e.valuesOf(s.file, s.def().TypeParams) {
		if v.kind == parameter && !slices.ContainsFunc(params, v.same) { // Python lists all the arguments of a class's bases
			params = append(params, v)
		}
	}
	return params
}

// apply gives type arguments to v, which is the value of the expression generic.
func (e *evaluator) apply(f *file, generic facts.ID, v value, list facts.List) value {
	args := e.valuesOf(f, list)
	if v.kind == outside {
		v.isMixed = v.isMixed || slices.ContainsFunc(args, value.mayBeOurs)
		return v
	}
	owner := v.symbol
	if x := &f.Exprs[generic]; x.InType && (x.Op == facts.Ident || x.Op == facts.Member) {
		for _, h := range e.meaning(f, generic).hits {
			if h.is(facts.TypeAlias) { // v is what it stands for already
				return v.with(e.bind(h.symbol, args))
			}
		}
	}
	if owner.file != nil && v.kind != parameter {
		v.env = append(e.bind(owner, args), v.env...)
	}
	return v
}

func (e *evaluator) bind(generic symbol, args []value) (env []binding) {
	for i, param := range e.typeParams(generic) {
		if i < len(args) && param.kind == parameter {
			arg := args[i]
			if generic.file.lang.subscripts {
				arg = e.instance(arg)
			}
			env = append(env, binding{param.symbol, arg})
		}
	}
	return env
}

// operator is indexing, iteration or the like, which the language does through a member.
func (e *evaluator) operator(f *file, v value, name string, args facts.List) value {
	switch {
	case (v.kind == class || v.kind == function) && args != 0 && f.lang.subscripts:
		return e.apply(f, 0, v, args)
	case v.kind == outside && !v.isMade && args != 0 && f.lang.subscripts:
		return e.apply(f, 0, v, args)
	case v.kind == tuple:
		return anyOf(v.parts...)
	}
	m := e.member(f, v, name)
	if name == "__element" && v.kind == instance && !m.isDefined() {
		return e.iterate(f, v)
	}
	found := e.valueOf(m)
	if slices.ContainsFunc(m.hits, func(h hit) bool { return h.is(facts.Method) }) {
		return found.each(func(method value) value { return e.call(f, method, args) })
	}
	return found
}

// iterate returns what a loop yields from a type that has its own iterator.
func (e *evaluator) iterate(f *file, v value) value {
	for _, name := range [...]string{"__iter__", "__aiter__"} {
		if e.member(f, v, name).isDefined() {
			return e.operator(f, v, name, 0).each(func(iterator value) value {
				if e.member(f, iterator, "__next__").isDefined() {
					return e.operator(f, iterator, "__next__", 0)
				}
				return e.valueOf(e.member(f, iterator, "__element"))
			})
		}
	}
	return value{}
}

// callable returns the functions that calling v runs.
func (e *evaluator) callable(f *file, v value) value {
	switch v.kind {
	case instance:
		return e.valueOf(e.member(f, v, "__call__"))
	case class:
		if name := f.lang.constructor; name != "" {
			return e.valueOf(e.member(f, e.instance(v), name))
		}
	}
	return v
}

func (e *evaluator) call(f *file, v value, args facts.List) value {
	switch v.kind {
	case class:
		made := e.instance(v)
		if made.kind == instance && len(made.env) == 0 && made.symbol.def().TypeParams != 0 {
			if constructor := e.callable(f, v); constructor.kind == function {
				made.env = e.infer(f, constructor, args, true)
			}
		}
		return made
	case parameter:
		if v.isType || f.lang.static {
			return e.instance(v)
		}
	case null:
		return v
	case outside:
		return e.callOutside(f, v, args)
	case instance:
		return e.callable(f, v).each(func(fn value) value {
			if fn.kind == instance {
				return value{}
			}
			return e.call(f, fn, args)
		})
	case function:
		result := e.value(v.symbol.file, v.symbol.def().Value).with(v.env)
		if result.contains(func(v value) bool {
			return v.kind == parameter || v.kind == function || v.kind == instance && v.symbol.def().Name == 0
		}) {
			result = result.with(e.infer(f, v, args, true))
		}
		return result
	}
	return value{}
}

// callOutside returns the result of something outside, which is outside too unless it may hand back what it was given.
func (e *evaluator) callOutside(f *file, v value, args facts.List) value {
	switch ours := func() bool { return slices.ContainsFunc(e.valuesOf(f, args), value.mayBeOurs) }; {
	case v.isMixed, f.lang.generic && ours():
		return value{}
	case f.lang.static && (v.isMade || v.origin == nil || f.lang.keepsTypes != nil && f.lang.keepsTypes(v.origin.Spec)):
	case !f.lang.static && v.origin != nil && v.origin.namesType(): // a constructor
		v.isMixed = ours()
	case v.origin == nil || ours():
		return value{}
	}
	v.isMade, v.origin = true, v.origin.and("()")
	return v
}

// infer binds a function's type parameters by the arguments of a call.
func (e *evaluator) infer(f *file, fn value, args facts.List, withLambdas bool) (env []binding) {
	params := fn.symbol.file.List(fn.symbol.def().Params)
	for i, arg := range f.List(args) {
		if i >= len(params) || !withLambdas && f.Exprs[arg].Op == facts.Defined {
			continue
		}
		want := e.value(fn.symbol.file, params[i]).with(fn.env)
		if want.contains(func(v value) bool { return v.kind == parameter || v.kind == function }) {
			env = e.unify(env, want, e.value(f, arg), 0)
		}
	}
	return env
}

// unify adds to env what makes the type want fit the value got.
func (e *evaluator) unify(env []binding, want, got value, depth int) []binding {
	if depth > mostNesting || got.kind == unknown || got.kind == null {
		return env
	}
	if want.kind == instance && got.kind == function { // a lambda for an interface
		want = e.callable(want.symbol.file, want)
	}
	switch want.kind {
	case parameter:
		if _, ok := bound(env, want.symbol); !ok {
			if want.isType {
				got = e.instance(got)
			}
			env = append(env, binding{want.symbol, got})
		}
	case union:
		if got.kind == union {
			return e.unifyEach(env, want, got, depth)
		}
		for _, bare := range [...]bool{false, true} { // T fits anything, so Promise<T> is tried first
			for _, part := range want.parts {
				if (part.kind == parameter) == bare {
					env = e.unify(env, part, got, depth+1)
				}
			}
		}
	case tuple:
		for i := range min(len(want.parts), len(got.parts)) {
			env = e.unify(env, want.parts[i], got.parts[i], depth+1)
		}
	case function:
		result := e.value(want.symbol.file, want.symbol.def().Value).with(want.env)
		if got.kind == function || got.kind == class {
			env = e.unify(env, result, e.call(got.symbol.file, got, 0), depth+1)
		}
	case instance:
		for _, part := range got.alternatives() {
			if part.list != nil {
				part = *part.list
			}
			as, _ := e.asBase(part, want.symbol, 0)
			for _, b := range want.env {
				if arg, ok := bound(as.env, b.param); ok {
					env = e.unify(env, b.value, arg, depth+1)
				}
			}
		}
	}
	return env
}

// unifyEach binds each parameter to all that the alternatives of a value give it.
func (e *evaluator) unifyEach(env []binding, want, got value, depth int) []binding {
	var added []binding
	for _, part := range got.parts {
		for _, b := range e.unify(slices.Clip(env), want, part, depth+1)[len(env):] {
			if i := slices.IndexFunc(added, func(other binding) bool { return other.param == b.param }); i >= 0 {
				added[i].value = anyOf(added[i].value, b.value)
			} else {
				added = append(added, b)
			}
		}
	}
	return append(env, added...)
}

// param returns the type of a parameter, which is what an argument or a lambda's parameter is expected to be.
func (e *evaluator) param(f *file, x *facts.Expr) value {
	callee, args := x.X, facts.List(0)
	if call := &f.Exprs[x.X]; call.Op == facts.Call || call.Op == facts.New {
		callee, args = call.X, facts.List(call.N)
	}
	return e.value(f, callee).each(func(v value) value {
		if v.kind == outside && f.lang.static && !v.isMixed && !f.lang.generic {
			return v
		}
		return e.callable(f, v).each(func(fn value) value {
			if fn.kind != function {
				return value{}
			}
			params := fn.symbol.file.List(fn.symbol.def().Params)
			if int(x.N) >= len(params) {
				return value{}
			}
			want := e.value(fn.symbol.file, params[x.N]).with(fn.env)
			if want.contains(func(v value) bool { return v.kind == function || v.kind == parameter && f.lang.mergesBases }) {
				want = want.with(e.infer(f, fn, args, false))
			}
			return want
		})
	})
}
