package resolve

import (
	"slices"

	"github.com/codeindex-go/indexer/internal/search/facts"
)

// symbol is a definition in a file. The zero symbol is none.
type symbol struct {
	file *file
	id   facts.DefID
}

func (s symbol) def() *facts.Def            { return &s.file.Defs[s.id] }
func (s symbol) name() string               { return s.file.Names[s.def().Name] }
func (s symbol) has(flags facts.Flags) bool { return s.def().Flags&flags != 0 }
func (s symbol) inRepo() bool               { return s.file != nil && s.file.path != "" }

func (s symbol) is(kinds ...facts.Kind) bool {
	return s.file != nil && slices.Contains(kinds, s.def().Kind)
}

// container returns the definition whose body holds s.
func (s symbol) container() symbol {
	if d := s.file.Scopes[s.def().Scope].Def; d != 0 {
		return symbol{s.file, d}
	}
	return symbol{}
}

func (s symbol) isMember() bool {
	return s.def().Owner != 0 || s.container().is(facts.Class, facts.Interface, facts.Object)
}

// isLocal reports whether nothing outside some function or block can name s.
func (s symbol) isLocal() bool {
	return !s.isMember() && s.def().Scope != 0 && s.def().Scope != s.file.Exports && !s.container().is(facts.Namespace)
}

// value is what is known of an expression. The zero value is the unknown.
type value struct {
	kind   valueKind
	symbol symbol    // of a class, instance, function or parameter
	env    []binding // its type arguments
	parts  []value   // of a tuple or a union
	list   *value    // what a tuple is, apart from the order of its parts
	module *module
	origin *Import // of what is outside. It is nil for what is built in

	isSelf  bool // an instance or class that stands for whatever the receiver is
	isSuper bool // an instance without its own type's members
	isType  bool // a parameter that stands for the class, not an instance
	isMade  bool // something outside that is an instance, not a module or a name in one
	isPart  bool // a member of something outside. If that is mixed, this may be of any type
	isMixed bool // something outside that was given types of the repository, and may give them back
}

type valueKind uint8

const (
	unknown valueKind = iota
	null
	outside // of the repository
	namespace
	class
	instance
	function
	parameter
	tuple
	union
)

// binding gives a value to a type parameter. The zero symbol stands for the receiver.
type binding struct {
	param symbol
	value value
}

func bound(env []binding, param symbol) (value, bool) {
	for _, b := range env {
		if b.param == param {
			return b.value, true
		}
	}
	return value{}, false
}

// alternatives returns the parts of a union, or else v alone.
func (v value) alternatives() []value {
	if v.kind == union {
		return v.parts
	}
	return []value{v}
}

const mostAlternatives = 32

// anyOf returns the union of some values. Null has no members, so it adds nothing.
func anyOf(values ...value) value {
	var parts []value
	for _, v := range values {
		for _, part := range v.alternatives() {
			if len(parts) == mostAlternatives {
				part = value{}
			}
			if part.kind != null && !slices.ContainsFunc(parts, part.same) {
				parts = append(parts, part)
			}
		}
	}
	switch {
	case len(values) == 0:
		return value{}
	case len(parts) == 0:
		return value{kind: null}
	case len(parts) == 1:
		return parts[0]
	}
	return value{kind: union, parts: parts}
}

func (v value) same(other value) bool {
	return v.kind == other.kind && v.symbol == other.symbol && v.module == other.module && v.isMixed == other.isMixed && v.isPart == other.isPart &&
		(v.origin == other.origin || v.origin != nil && other.origin != nil && *v.origin == *other.origin) &&
		slices.EqualFunc(v.parts, other.parts, value.same) &&
		slices.EqualFunc(v.env, other.env, func(a, b binding) bool { return a.param == b.param && a.value.same(b.value) })
}

// each applies a function to every alternative.
func (v value) each(do func(value) value) value {
	if v.kind != union {
		return do(v)
	}
	parts := make([]value, len(v.parts))
	for i, part := range v.parts {
		parts[i] = do(part)
	}
	return anyOf(parts...)
}

// contains reports whether v, or anything that it is made of, passes a test.
func (v value) contains(test func(value) bool) bool {
	return test(v) || slices.ContainsFunc(v.parts, func(part value) bool { return part.contains(test) }) ||
		slices.ContainsFunc(v.env, func(b binding) bool { return b.value.contains(test) })
}

// mayBeOurs reports whether a value may hold a type of the repository.
func (v value) mayBeOurs() bool {
	return v.contains(func(v value) bool { return v.kind == unknown || v.isMixed || v.symbol.inRepo() })
}

func (v value) typeOf() value {
	return v.each(func(v value) value {
		switch v.kind {
		case instance:
			v.kind = class
		case parameter:
			v.isType = true
		}
		return v
	})
}

// mostNesting bounds a type such as List<List<...>>, which a recursive definition can make endless.
const mostNesting = 6

// with replaces the type parameters in v.
func (v value) with(env []binding) value { return v.substitute(env, 0) }

func (v value) substitute(env []binding, depth int) value {
	switch {
	case len(env) == 0:
		return v
	case depth > mostNesting:
		return value{}
	case v.kind == parameter || v.isSelf:
		param := v.symbol
		if v.isSelf {
			param = symbol{}
		}
		if to, ok := bound(env, param); ok && (v.isType || v.kind == class) {
			return to.typeOf()
		} else if ok {
			return to
		}
	case v.kind == union:
		return v.each(func(part value) value { return part.substitute(env, depth) })
	case v.kind == tuple:
		if v.list != nil {
			v.list = new(v.list.substitute(env, depth+1))
		}
		v.parts = slices.Clone(v.parts)
		for i, part := range v.parts {
			v.parts[i] = part.substitute(env, depth+1)
		}
	case v.symbol.file != nil:
		v.env = slices.Clone(v.env)
		for i, b := range v.env {
			v.env[i].value = b.value.substitute(env, depth+1)
		}
		if v.kind == function || v.symbol.def().Name == 0 { // it can name the parameters of what is around it
			for _, b := range env {
				if _, ok := bound(v.env, b.param); !ok && !b.value.deeperThan(mostNesting) {
					v.env = append(v.env, b)
				}
			}
		}
	}
	return v
}

func (v value) deeperThan(depth int) bool {
	return depth < 0 || slices.ContainsFunc(v.env, func(b binding) bool { return b.value.deeperThan(depth - 1) })
}

// meaning is what a name refers to.
type meaning struct {
	hits      []hit
	unsure    bool     // it may be something else too
	receivers []symbol // the types in which it was looked up
	isTie     bool     // only one of the hits is meant, or none, and it is not known which
	hasRivals bool     // the hits are the likeliest of several definitions
	narrowed  symbol   // gives its value here, if a test has shown that
}

// hit is a definition, or else a module or something outside.
type hit struct {
	symbol
	env   []binding
	value value // if there is no symbol
	depth int   // of bases, through which it is inherited
}

var unsure = meaning{unsure: true}

func (m *meaning) add(other meaning) {
	m.hits, m.receivers = append(m.hits, other.hits...), append(m.receivers, other.receivers...)
	m.unsure, m.isTie, m.hasRivals = m.unsure || other.unsure, m.isTie || other.isTie, m.hasRivals || other.hasRivals
}

// keep leaves only the hits that pass a test, unless none does.
func (m meaning) keep(test func(hit) bool) meaning {
	if len(m.hits) > 1 && slices.ContainsFunc(m.hits, test) {
		m.hits = slices.DeleteFunc(slices.Clone(m.hits), func(h hit) bool { return !test(h) })
	}
	return m
}

func (m meaning) isDefined() bool {
	return slices.ContainsFunc(m.hits, func(h hit) bool { return h.file != nil || h.value.kind == namespace })
}

// meaningOf returns the meaning of a name that stands for a value without a definition.
func meaningOf(v value) meaning {
	if v.kind == unknown {
		return unsure
	}
	return meaning{hits: []hit{{value: v}}}
}

// builtIn is the meaning of a name that the language itself defines.
var builtIn = meaningOf(value{kind: outside})

// builtInMember is that of a member which the prelude does not list.
var builtInMember = meaningOf(value{kind: outside, isMade: true, isPart: true, isMixed: true})

// imported returns a module outside the repository.
func imported(from *file, spec string) value {
	return value{kind: outside, origin: &Import{From: from.path, Spec: spec}}
}
