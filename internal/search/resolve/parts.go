package resolve

import (
	"slices"

	"github.com/codeindex-go/indexer/internal/search/facts"
)

// linkedTo memoises a list of symbols that belong to one. No member has the name of a topic.
func (e *evaluator) linkedTo(s symbol, topic string, compute func() []symbol) (found []symbol) {
	m := remember(e, e.members, memberKey{typ: s, name: " " + topic}, meaning{}, func() meaning { return e.follow(compute()) })
	for _, h := range m.hits {
		found = append(found, h.symbol)
	}
	return found
}

// parts returns the other blocks that add members and bases to a type: those of a partial class, or impl blocks.
func (e *evaluator) parts(typ symbol) []symbol {
	if typ.file.lang.parts == nil || !typ.is(facts.Class, facts.Interface) || typ.def().Name == 0 {
		return nil
	}
	return e.linkedTo(typ, "parts", func() []symbol { return typ.file.lang.parts(e, typ) })
}

// whole returns the one definition that stands for a type: the first part of a partial class, or what a declaration announces.
func (e *evaluator) whole(typ symbol) symbol {
	if typ.has(facts.Prototype) && typ.file.lang.family == "c" {
		return append(e.definitions(typ), typ)[0]
	}
	if typ.has(facts.Partial) {
		for _, part := range e.parts(typ) {
			if part.file.path < typ.file.path || part.file == typ.file && part.id < typ.id {
				typ = part
			}
		}
	}
	return typ
}

// envOfPart returns the type arguments of v under the names that the block around a member has for them.
func (e *evaluator) envOfPart(member symbol, v value) []binding {
	if member.file == nil || member.file.lang.parts == nil {
		return v.env
	}
	return e.envIn(member.container(), v)
}

func (e *evaluator) envIn(part symbol, v value) []binding {
	if part.file == nil || !part.has(facts.Partial) || part.def().TypeParams == 0 || part == v.symbol {
		return v.env
	}
	if part.def().Owner != 0 {
		return e.unify(nil, e.value(part.file, part.def().Owner), e.instance(v), 0)
	}
	var args []value
	for _, param := range e.typeParams(v.symbol) {
		args = append(args, param.with(v.env))
	}
	return e.bind(part, args)
}

func (e *evaluator) basesOfParts(v value) (bases []value) {
	for _, part := range e.parts(v.symbol) {
		for _, base := range e.valuesOf(part.file, part.def().Bases) {
			// A trait from outside, such as Display, would seem to have every member.
			if base.kind != outside || part.def().Owner == 0 {
				bases = append(bases, base.with(e.envIn(part, v)))
			}
		}
	}
	return bases
}

// redeclarations returns the other definitions and declarations that are the same symbol as s.
func (e *evaluator) redeclarations(s symbol) []symbol {
	var same []symbol
	if s.has(facts.Partial) {
		same = e.parts(s)
	}
	for _, other := range s.file.in(s.def().Scope, s.name()) {
		if s.def().Owner == 0 && s.def().After == 0 && other.isType() == s.isType() && other.isFunction() == s.isFunction() && other.is(facts.Namespace) == s.is(facts.Namespace) &&
			!s.file.lang.mergesBases && (!s.file.lang.overloads || !s.isFunction() || s.has(facts.Macro) || e.isVariant(s, other)) {
			same = append(same, other)
		}
	}
	if s.file.lang.family == "c" {
		for _, other := range slices.Concat([]symbol{s}, same) {
			same = append(same, e.linked(other)...)
		}
	}
	return same
}
