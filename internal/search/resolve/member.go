package resolve

import (
	"slices"

	"github.com/codeindex-go/indexer/internal/search/facts"
)

// mostBases bounds a chain of bases, which in broken code may be a ring.
const mostBases = 24

// member returns the meaning of v.name, as the file f writes it.
func (e *evaluator) member(f *file, v value, name string) (m meaning) {
	for _, v := range v.alternatives() {
		found := e.inherited(f, v, name, 0)
		if len(found.hits) == 0 {
			found.unsure = true
		}
		if v.symbol.file != nil && v.kind != parameter && !v.isSuper {
			found.receivers = append(slices.Clip(found.receivers), v.symbol)
		}
		if v.kind == instance || v.kind == class || v.kind == parameter {
			found = found.keep(func(h hit) bool {
				return h.file == nil || f.lang.overloads || h.has(facts.Static) == (v.kind == class)
			})
			receiver := e.instance(v)
			receiver.isSuper = false
			found.hits = slices.Clone(found.hits)
			for i, h := range found.hits {
				found.hits[i].env = append(slices.Clip(h.env), binding{value: receiver})
			}
		}
		m.add(found)
	}
	return m
}

// inherited looks for a member in a value's own type, and then in its bases. It is unsure if it meets one that is unknown.
func (e *evaluator) inherited(f *file, v value, name string, depth int) (m meaning) {
	if e.steps++; depth > mostBases || e.steps > mostSteps && e.depth > 0 {
		return unsure
	}
	switch v.kind {
	case unknown, null:
		return unsure
	case union:
		for _, part := range v.parts {
			m.add(e.inherited(f, part, name, depth+1))
		}
		return m
	case outside:
		return e.outsideMember(f, v, name)
	case namespace:
		return e.inModule(v.module, name)
	case tuple:
		if v.list != nil {
			return e.inherited(f, *v.list, name, depth+1)
		}
		return builtIn
	case parameter:
		limit := e.value(v.symbol.file, v.symbol.def().Value)
		m = e.inherited(f, limit, name, depth+1)
		for _, limit := range limit.alternatives() {
			if limit.kind == instance {
				m.receivers = append(slices.Clip(m.receivers), limit.symbol)
			}
		}
		return m
	}
	if v.symbol.is(facts.TypeAlias) {
		return e.inherited(f, e.instance(v), name, depth+1)
	}
	if !v.isSuper {
		m = e.own(v.symbol, name)
		m.hits = slices.Clone(m.hits)
		for i := range m.hits {
			m.hits[i].env, m.hits[i].depth = e.envOfPart(m.hits[i].symbol, v), depth
		}
	}
	switch {
	case v.symbol.file.lang.mergesBases && len(m.hits) > 0 && m.hits[0].is(facts.Method):
		return e.withOverloads(m, e.inBases(f, v, name, depth))
	case slices.ContainsFunc(m.hits, func(h hit) bool { return h.file == nil || !h.has(facts.Assigned) }):
		return m
	case v.kind == function && len(m.hits) == 0 && name == "__call__":
		return meaningOf(v)
	case v.kind == function && len(m.hits) == 0:
		return builtInMember
	}
	fromBases := e.inBases(f, v, name, depth)
	if len(m.hits) == 0 {
		if len(fromBases.hits) == 0 && !v.symbol.inRepo() { // the prelude lists only some members
			if f.lang.generic && v.symbol.def().TypeParams == 0 {
				return meaningOf(value{kind: outside, isMade: true, isPart: true})
			}
			return builtInMember
		}
		return fromBases
	}
	if fromBases.isDefined() {
		m.hits = append(m.hits, fromBases.hits...)
	}
	return m
}

// inBases chooses among the members that a type's bases have under a name.
func (e *evaluator) inBases(f *file, v value, name string, depth int) (m meaning) {
	var best meaning
	for _, base := range e.bases(v) {
		found := e.inherited(f, base, name, depth+1)
		if !v.symbol.inRepo() && base.symbol.inRepo() { // a smart pointer
			found.receivers = append(slices.Clip(found.receivers), base.symbol)
		}
		switch {
		case !found.isDefined():
			m.add(found)
		case f.lang.mergesBases && best.isDefined() && best.hits[0].is(facts.Method):
			best = e.withOverloads(best, found)
		case !best.isDefined(), e.outranks(found.hits[0], best.hits[0]):
			best = found
		}
	}
	if best.isDefined() {
		return best
	}
	return m
}

// outranks reports whether a member from a later base hides one from an earlier base.
func (e *evaluator) outranks(later, earlier hit) bool {
	if later.file == nil || earlier.file == nil || later.symbol == earlier.symbol {
		return false
	}
	if later.file.lang.shallowest {
		return later.depth < earlier.depth
	}
	return e.isSubtype(e.owner(later.symbol), e.owner(earlier.symbol))
}

func (e *evaluator) bases(v value) []value {
	bases := e.valuesOf(v.symbol.file, v.symbol.def().Bases)
	for i, base := range bases {
		if !v.symbol.is(facts.Object) {
			base = e.instance(base)
		}
		base.isSelf = false
		bases[i] = base.with(v.env)
	}
	return append(bases, e.basesOfParts(v)...)
}

// own returns the members that a type itself defines under a name, in its body or outside it.
func (e *evaluator) own(typ symbol, name string) meaning {
	return remember(e, e.members, memberKey{typ: typ, name: name}, meaning{}, func() (m meaning) {
		if body := typ.def().Body; body != 0 && !typ.is(facts.Function, facts.Method) {
			if m = e.follow(typ.file.in(body, name)); len(m.hits) == 0 {
				m = e.inStars(typ.file, body, name)
			}
		}
		lang := typ.file.lang
		for _, part := range e.parts(typ) {
			m.add(e.follow(part.file.in(part.def().Body, name)))
		}
		if len(m.hits) > 0 && (!m.hits[0].announces() || lang.overloads) {
			return m
		}
		files := []*file{typ.file}
		if lang.attached != sameFile && typ.inRepo() && typ.def().Name != 0 {
			paths := e.holders(lang, name, true)
			if lang.attached == sameDirectory {
				paths = inDirectory(paths, dirOf(typ.file.path))
			}
			for _, path := range paths {
				if path != typ.file.path && (lang.attached == sameDirectory || slices.Contains(e.holders(lang, typ.name(), false), path)) {
					files = append(files, e.file(path))
				}
			}
		}
		for _, f := range files {
			if f == nil {
				continue
			}
			for _, d := range f.Named(f.Find(name)) {
				if f.Defs[d].Owner != 0 && slices.Contains(e.owners(symbol{f, d}), typ) {
					m.add(e.follow([]symbol{{f, d}}))
				}
			}
		}
		return m
	})
}

func (h hit) announces() bool { return h.file != nil && h.has(facts.Prototype) }

// owners returns the types that a member belongs to. There are several if a type is defined once for each platform.
func (e *evaluator) owners(member symbol) (types []symbol) {
	if member.def().Owner == 0 {
		if member.isMember() {
			return []symbol{member.container()}
		}
		return nil
	}
	for _, v := range e.instance(e.value(member.file, member.def().Owner)).alternatives() {
		if v.symbol.file != nil {
			types = append(types, v.symbol)
		}
	}
	return types
}

func (e *evaluator) owner(member symbol) symbol {
	if types := e.owners(member); len(types) > 0 {
		return types[0]
	}
	return symbol{}
}

func (e *evaluator) outsideMember(f *file, v value, name string) meaning {
	if !v.isMade && v.origin != nil && f.lang.standard != nil {
		if known := e.inPrelude(f.lang, f.lang.standard(v.origin.Spec+suffix(v.origin.Path), name)); len(known.hits) > 0 {
			known.hits = slices.Clone(known.hits)
			for i := range known.hits {
				known.hits[i].value = value{kind: outside, origin: v.origin.and(name)}
			}
			return known
		}
	}
	// Without declared types, anything may have been stored in a member of an instance.
	m := meaningOf(value{kind: outside, origin: v.origin.and(name), isMade: v.isMade, isPart: v.isMade, isMixed: v.isMixed || v.isMade && !f.lang.static})
	m.unsure = v.isMixed && v.isPart
	return m
}

func suffix(names string) string {
	if names == "" {
		return ""
	}
	return "." + names
}

// asBase returns v as an instance of one of its bases, with that base's type arguments.
func (e *evaluator) asBase(v value, base symbol, depth int) (value, bool) {
	if v.kind != instance || depth > mostBases {
		return value{}, false
	}
	if v.symbol == base {
		return v, true
	}
	if !e.isSubtype(v.symbol, base) {
		return value{}, false
	}
	for _, next := range e.bases(v) {
		if found, ok := e.asBase(next, base, depth+1); ok {
			return found, true
		}
	}
	return value{}, false
}

// isSubtype reports whether sub names super among its bases, or theirs.
func (e *evaluator) isSubtype(sub, super symbol) bool {
	if sub.file == nil || super.file == nil || sub == super {
		return false
	}
	super = e.whole(super)
	return remember(e, e.subtypes, [2]symbol{sub, super}, false, func() bool {
		for _, base := range e.bases(value{kind: instance, symbol: sub}) {
			for _, v := range base.alternatives() {
				if v.kind == instance && (v.symbol == super || e.isSubtype(v.symbol, super)) {
					return true
				}
			}
		}
		return false
	})
}

// standsFor reports whether a value of the type sub may be used as one of the type super.
func (e *evaluator) standsFor(sub, super symbol) bool {
	if sub.file == nil || super.file == nil || sub == super {
		return false
	}
	if (!sub.file.lang.embeds || sub.is(facts.Interface)) && e.isSubtype(sub, super) {
		return true
	}
	if !super.has(facts.Structural) {
		return false
	}
	required := e.required(super, 0)
	return len(required) > 0 && !slices.ContainsFunc(required, func(want symbol) bool { return !e.provides(sub, want) })
}

// required returns the members that an interface asks for.
func (e *evaluator) required(typ symbol, depth int) (members []symbol) {
	for d := range typ.file.Defs {
		if s := (symbol{typ.file, facts.DefID(d)}); d != 0 && s.container() == typ && s.is(facts.Method, facts.Field) && !s.has(facts.Optional) {
			members = append(members, s)
		}
	}
	for _, base := range e.bases(value{kind: instance, symbol: typ}) {
		if base.kind == instance && base.symbol.is(facts.Interface) && depth < mostNesting {
			members = append(members, e.required(base.symbol, depth+1)...)
		}
	}
	return members
}

// provides reports whether a type may have a member that an interface asks for.
func (e *evaluator) provides(typ, want symbol) bool {
	found := e.inherited(want.file, value{kind: instance, symbol: typ}, want.name(), 0)
	return slices.ContainsFunc(found.hits, func(h hit) bool {
		return h.file == nil || !want.file.lang.static || h.is(facts.Method) && e.sameSignature(h.symbol, want)
	})
}

func (e *evaluator) sameSignature(a, b symbol) bool {
	return e.sameParams(a, b) && !differ(e.value(a.file, a.def().Value), e.value(b.file, b.def().Value))
}

func (e *evaluator) sameParams(a, b symbol) bool {
	if a.file.lang.overloads {
		return e.sameOverload(a, b)
	}
	return slices.EqualFunc(e.valuesOf(a.file, a.def().Params), e.valuesOf(b.file, b.def().Params), func(a, b value) bool { return !differ(a, b) })
}

// differ reports whether two types are known not to be the same.
func differ(a, b value) bool {
	for _, v := range [...]value{a, b} {
		if v.kind == unknown || v.kind == parameter || v.kind == union || v.isSelf {
			return false
		}
	}
	switch {
	case a.kind == outside || b.kind == outside: // it may be an alias of another outside type
		return a.kind == tuple || b.kind == tuple || a.symbol.inRepo() && a.symbol.def().Name != 0 || b.symbol.inRepo() && b.symbol.def().Name != 0
	case a.kind != b.kind:
		return true
	case a.kind == tuple:
		return !slices.EqualFunc(a.parts, b.parts, func(a, b value) bool { return !differ(a, b) })
	case a.kind == instance && a.symbol.def().Name != 0 && b.symbol.def().Name != 0:
		return a.symbol.name() != b.symbol.name()
	}
	return false
}

// overrides reports whether a call of the member base may run the member sub, which has the same name.
func (e *evaluator) overrides(sub, base symbol) bool {
	if sub == base || sub.file.lang.overloads && !e.mayOverride(sub, base) {
		return false
	}
	return e.standsFor(e.owner(sub), e.owner(base))
}
