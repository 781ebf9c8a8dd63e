package uses

import (
	"cmp"
	"slices"
	"strings"

	"github.com/codeindex-go/indexer/internal/search/facts"
)

// cHead is the shape of a declaration up to its first name. Its numbers index tokens, and -1 is none.
type cHead struct {
	start, end int
	typ        int // where the type starts
	name       int // where the name starts, with its qualifiers
	group      int // the brackets around the name, as in (*name)(int)
	macros     []int

	isPointer, isStatic, isExtern, isTypedef, isFriend bool
	isSpecial                                          bool // a constructor, a destructor or a conversion, which has no type
	hasKeyword                                         bool // so it cannot be an expression
	next                                               byte // the kind of the token at end
}

func (h *cHead) declares(where position) bool {
	switch {
	case h.isSpecial:
		return where != inBlock
	case h.typ < 0:
		return false
	case h.name < 0 && h.group < 0:
		return h.hasKeyword && (where != inBlock || h.next == ';')
	}
	return where != inBlock || h.next == tokenEnd && h.hasKeyword || strings.IndexByte(";=,[({:", h.next) >= 0
}

// head looks ahead over the words of a declaration, and tells its type and its name from macros.
func (r *cReader) head(where position) cHead { return r.headAfter(where, false) }

func (r *cReader) headAfter(where position, hasType bool) cHead {
	const longest = 64
	h := cHead{start: r.at, typ: -1, name: -1, group: -1}
	var buffer [4]int
	names, beforePointer, i := buffer[:0], -1, r.at
	for steps := 0; steps < longest; steps++ {
		next := r.specifier(&h, i)
		switch kind := r.kind(i); {
		case next > i:
		case kind == '*' || kind == '^' || r.isCPP && (kind == '&' || kind == tokenAnd || kind == tokenDots):
			if len(names) == 0 && h.typ < 0 && !hasType {
				break
			}
			if next, h.isPointer = i+1, h.isPointer || kind == '*'; beforePointer < 0 {
				beforePointer = len(names)
			}
		case r.startsName(i):
			next = r.afterName(i, where != inBlock)
			named := slices.ContainsFunc(names, func(at int) bool { return !isMacroLike(r.word(at)) })
			if r.kind(next) == '(' && r.isAttribute(i, next, named && (hasType || h.typ >= 0 || len(names) > 1 && !isMacroLike(r.word(names[len(names)-1])) && !isMacroLike(r.word(names[len(names)-2])))) {
				h.macros, next = append(h.macros, i), r.after(next)
			} else {
				names = append(names, i)
			}
		}
		if next <= i {
			break
		}
		i = next
	}
	h.end, h.next = i, r.kind(i)
	if hasType = hasType || h.typ >= 0; r.isNameGroup(i) && (hasType || len(names) > 0) {
		h.group, beforePointer = i, len(names)
	}
	r.chooseName(&h, names, beforePointer, hasType, where)
	return h
}

// chooseName takes the last name that is no macro for the declared one, and the one before it for the type.
func (r *cReader) chooseName(h *cHead, names []int, beforePointer int, hasType bool, where position) {
	last := func(from, to int) int {
		for i := to - 1; i >= from; i-- {
			if !isMacroLike(r.word(names[i])) || r.kind(names[i]+1) == tokenScope {
				return i
			}
		}
		if to > from {
			return to - 1
		}
		return -1
	}
	first := max(beforePointer, 0)
	if !hasType {
		first = max(first, 1)
	}
	name := last(first, len(names))
	if h.next == '(' && h.group < 0 && len(names) > 0 {
		hasResult := slices.ContainsFunc(names[:len(names)-1], func(at int) bool { return !isMacroLike(r.word(at)) })
		if h.isSpecial = !hasType && !hasResult && where != inParameters && r.isSpecial(names[len(names)-1], h.end); h.isSpecial || name >= 0 {
			name = len(names) - 1
		}
	}
	typ := -1
	if !hasType && !h.isSpecial {
		end := len(names)
		if name >= 0 {
			end = name
		}
		if beforePointer >= 0 {
			end = beforePointer
		}
		typ = last(0, end)
	}
	for i, at := range names {
		switch i {
		case name:
			h.name = at
		case typ:
			h.typ = at
		default:
			h.macros = append(h.macros, at)
		}
	}
}

// specifier returns the index behind the keyword at i and what belongs to it, or i if there is none.
func (r *cReader) specifier(h *cHead, i int) int {
	class, next := r.class(i), i+1
	switch class {
	case qualifierWord:
		word := r.word(i)
		h.isStatic, h.isExtern = h.isStatic || word == "static", h.isExtern || word == "extern"
		h.isTypedef, h.isFriend = h.isTypedef || word == "typedef", h.isFriend || word == "friend"
		return next
	case attributeWord, typeofWord:
		if r.kind(next) != '(' {
			return next
		}
		if next = r.after(next); class == attributeWord {
			return next
		}
		for r.kind(next) == tokenScope && r.kind(next+1) == tokenWord {
			next += 2
		}
	case tagWord:
		_, _, next = r.tagParts(i)
	case primitiveWord:
	default:
		if r.kind(i) == '[' && r.kind(next) == '[' {
			return r.after(i)
		}
		return i
	}
	if h.hasKeyword = true; h.typ < 0 {
		h.typ = i
	}
	return next
}

// isAttribute reports whether a name with arguments is a macro among the words of a declaration.
func (r *cReader) isAttribute(name, open int, followsName bool) bool {
	if open != name+1 || !isMacroLike(r.word(name)) || r.isNameGroup(open) {
		return false
	}
	next := r.after(open)
	if followsName || r.kind(next) == '*' && r.word(next+1) != "" && r.kind(next+2) != '=' && name > r.at {
		return true
	}
	if word := r.word(next); word == "" || r.class(next) == otherKeyword || name > r.at && (isMacroLike(word) || word == "const" || word == "override" || word == "noexcept") {
		return false
	}
	return name > r.at || r.tokens[next].line == r.tokens[next-1].line
}

// isNameGroup reports whether brackets hold the name of a pointer to a function or an array.
func (r *cReader) isNameGroup(i int) bool {
	if r.kind(i) != '(' {
		return false
	}
	first, next := i+1, r.kind(r.after(i))
	for r.class(first) == plainWord && (r.kind(first+1) == tokenScope || isMacroLike(r.word(first)) && r.kind(first+1) != ')') {
		if first++; r.kind(first) == tokenScope {
			first++
		}
	}
	kind := r.kind(first)
	return (kind == '*' || kind == '^' || kind == '&') && (next == '(' || next == '[') ||
		next == '(' && r.class(i+1) == plainWord && r.kind(i+2) == ')' && (r.class(i-1) == primitiveWord || r.kind(i-1) == '*')
}

func (r *cReader) isSpecial(name, end int) bool {
	if !r.isCPP {
		return false
	}
	last := end - 1
	for i := name; i < end; i++ {
		if r.kind(i) == '~' || r.word(i) == "operator" || i < last && r.word(i) == r.word(last) {
			return true
		}
	}
	return r.Scopes[r.scope].Kind == facts.Implicit && r.def(r.Scopes[r.scope].Def).Name == r.tokens[last].name
}

func (r *cReader) startsName(i int) bool {
	return r.class(i) == plainWord || r.isCPP && (r.word(i) == "operator" || (r.kind(i) == tokenScope || r.kind(i) == '~') && r.kind(i+1) == tokenWord)
}

// afterName returns the index behind a name with its qualifiers and type arguments.
func (r *cReader) afterName(i int, isType bool) int {
	if !r.isCPP {
		return i + 1
	}
	for {
		if r.kind(i) == tokenScope {
			i++
		}
		if r.kind(i) == '~' || r.word(i) == "template" {
			i++
		}
		if r.word(i) == "operator" {
			return r.afterOperator(i)
		}
		if r.kind(i) != tokenWord {
			return i
		}
		if i++; r.kind(i) == '<' {
			i = max(i, r.afterAngles(i, isType))
		}
		if r.kind(i) != tokenScope {
			return i
		}
	}
}

func (r *cReader) afterOperator(i int) int {
	const longest = 16
	next := r.after(i + 1)
	for next < i+longest && next < r.end && r.kind(next) != '(' && r.kind(next) != ';' {
		next = r.after(next)
	}
	return next
}

// tagParts returns the name and the body of the struct, class, union or enum at i, and its end.
func (r *cReader) tagParts(i int) (name, body, end int) {
	if name, i = -1, i+1; r.class(i) == tagWord {
		i++
	}
	first := -1
	for steps := 0; steps < 8; steps++ {
		switch {
		case r.kind(i) == '[' && r.kind(i+1) == '[':
			i = r.after(i)
		case r.kind(i+1) == '(' && (r.class(i) == attributeWord || isMacroLike(r.word(i)) && !r.isNameGroup(i+1)):
			i = r.after(i + 1)
		case r.isCPP && r.word(i) == "final":
			i++
		case r.startsName(i):
			if name < 0 || isMacroLike(r.word(name)) {
				name = i
			} else if !isMacroLike(r.word(i)) {
				return first, -1, r.afterName(first, true)
			}
			if first < 0 {
				first = i
			}
			i = r.afterName(i, true)
		}
	}
	if r.kind(i) == ':' && r.kind(i+1) != tokenNumber {
		for steps := 0; steps < 300 && i < r.end && r.kind(i) != '{' && r.kind(i) != ';'; steps++ {
			i = r.after(i)
		}
	}
	switch {
	case r.kind(i) == '{':
		return name, i, r.after(i)
	case first >= 0:
		return first, -1, r.afterName(first, true)
	}
	return -1, -1, min(i, r.end)
}

// typeOf reads the type in a head, and the macros around it.
func (r *cReader) typeOf(h *cHead) (typ id) {
	for _, at := range h.macros {
		r.span(at, h.end, func() { r.operandAlone() })
	}
	if h.typ < 0 {
		return 0
	}
	r.span(h.typ, h.end, func() {
		switch r.class(r.at) {
		case primitiveWord:
			typ = r.primitiveType(h)
		case tagWord:
			typ = r.tag(h)
		case typeofWord:
			r.at++
			r.inside(func() { typ = r.expressions() })
		default:
			typ = r.asType(r.path(true))
		}
	})
	return typ
}

func (r *cReader) primitiveType(h *cHead) id {
	name := "int"
	for ; r.class(r.at) == primitiveWord; r.at++ {
		switch word := r.word(r.at); word {
		case "auto", "__auto_type":
			return 0
		case "int", "signed":
		default:
			name = word
		}
	}
	if h.isPointer {
		name += "*"
	}
	return r.scalar(name)
}

// typeAlone reads a type that declares no name, as in a cast.
func (r *cReader) typeAlone() id {
	h := r.head(inParameters)
	if h.typ < 0 {
		return r.expression(0)
	}
	if h.name >= 0 {
		h.macros = append(h.macros, h.name)
	}
	typ := r.typeOf(&h)
	if r.at = h.end; h.group >= 0 {
		r.at = r.after(h.group)
	}
	return r.suffixes(typ)
}

// suffixes reads the sizes and parameters after a name, which make its type an array or a function.
func (r *cReader) suffixes(typ id) id {
	for {
		switch r.kind(r.at) {
		case '[':
			r.inside(func() { r.expressions() })
		case '(':
			d := r.defineToken(facts.Function, token{line: r.tokens[r.at].line}, 0)
			leave := r.enter(d)
			r.frame.result = typ
			r.parameters(d)
			leave()
			typ = r.defined(d)
		default:
			return typ
		}
	}
}

// tag reads a struct, class, union or enum, with its body if it has one.
func (r *cReader) tag(h *cHead) id {
	isEnum, isScoped := r.word(r.at) == "enum", r.class(r.at+1) == tagWord
	name, body, _ := r.tagParts(r.at)
	isAlone := h.name < 0 && h.group < 0 && h.next == ';'
	switch {
	case body < 0 && name < 0:
		return 0
	case body < 0 && isAlone && !h.isFriend && r.isCPP && r.Scopes[r.scope].Kind == facts.Implicit:
		r.def(r.defineToken(facts.Class, r.tokens[name], 0)).Flags = facts.Prototype
		return 0
	case body < 0:
		r.at = name
		typ := r.asType(r.path(true))
		r.named(typ).Shape = facts.Tagged
		return typ
	case name < 0 && isAlone && !isEnum && r.Scopes[r.scope].Def != 0: // its members are those of the type around it
		r.at = body
		r.inside(func() { r.items(inClass) })
		return 0
	}
	outer, t, owners := r.scope, token{line: r.tokens[body].line}, []id(nil)
	if r.at++; name >= 0 {
		r.loose(r.at, name)
		r.at = name
		t, owners = r.declaredName()
	}
	for !r.isCPP && r.Scopes[r.scope].Kind == facts.Members { // in C no type is a member
		r.scope = r.Scopes[r.scope].Parent
	}
	around := r.scope
	d := r.defineToken(facts.Class, t, 0)
	r.def(d).EndLine = r.tokens[r.after(body)-1].line + 1
	if len(owners) > 0 {
		r.def(d).Owner = owners[len(owners)-1]
	}
	r.open(facts.Block, 0)
	r.typeParams(d)
	r.bases(d, body)
	r.seeMembersOf(owners)
	leave := r.within(r.defined(d))
	if r.at = body; r.isCPP {
		r.open(facts.Implicit, d)
	} else {
		r.open(facts.Members, d)
	}
	if isEnum {
		r.inside(func() { r.enumerators(d, around, isScoped) })
	} else {
		r.inside(func() { r.items(inClass) })
	}
	leave()
	r.scope = outer
	return r.asType(r.defined(d))
}

func (r *cReader) bases(d facts.DefID, body int) {
	var bases []id
	for r.at < body && !r.take(':') {
		r.at = r.after(r.at)
	}
	for r.at < body {
		if r.class(r.at) == plainWord || r.kind(r.at) == tokenScope && r.kind(r.at+1) == tokenWord {
			bases = append(bases, r.as(facts.Implemented, r.asType(r.path(true))))
		} else {
			r.at = r.after(r.at)
		}
	}
	r.def(d).Bases = r.list(bases...)
}

// seeMembersOf lets a definition that is written outside its types name what they hold.
func (r *cReader) seeMembersOf(owners []id) {
	for _, owner := range slices.Backward(owners) {
		r.defineAs(facts.Alias, facts.Star, node{}, owner)
	}
}

func (r *cReader) enumerators(enum facts.DefID, around facts.ScopeID, isScoped bool) {
	typ := r.asType(r.defined(enum))
	for ; r.at < r.end; r.at = r.after(r.at) {
		if r.class(r.at) == plainWord && r.kind(r.at+1) != '(' {
			d := r.defineToken(facts.Variable, r.tokens[r.at], typ)
			if r.at++; !isScoped {
				r.def(d).Scope, r.def(d).Block = around, around
				r.defineAs(facts.Alias, r.word(r.at-1), node{}, r.defined(d))
			}
		}
		r.take('=')
		r.expression(0)
	}
}

// operatorNames has the members that the language calls without naming them.
var operatorNames = map[byte]string{tokenArrow: "__arrow", '*': "__target", '[': "__index", '(': "__call__"}

// declaredName reads the name of a definition, and returns it with the value of each qualifier.
func (r *cReader) declaredName() (name token, owners []id) {
	var owner id
	for r.take(tokenScope); r.at < r.end; {
		name = r.tokens[r.at]
		switch {
		case r.take('~'):
			r.loose(r.at, r.at+1)
			name.name = r.name([]byte("~" + r.word(r.at)))
			r.at++
			return name, owners
		case r.isCPP && r.word(r.at) == "operator":
			end := r.afterOperator(r.at)
			name.name = r.name(r.text[name.start:r.tokens[end-1].end])
			r.loose(r.at, end)
			r.at = end
			return name, owners
		}
		if r.at++; r.isCPP && r.kind(r.at) == '<' {
			end := max(r.at, r.afterAngles(r.at, true))
			r.loose(r.at, end)
			r.at = end
		}
		if !r.take(tokenScope) {
			break
		}
		owner = r.as(facts.AsType, r.qualified(owner, name))
		owners = append(owners, owner)
	}
	return name, owners
}

func (r *cReader) qualified(owner id, name token) id {
	if owner == 0 {
		return r.useToken(facts.Ident, 0, name)
	}
	return r.useToken(facts.Member, owner, name)
}

// declaration reads all its names, and their values or body. It returns the type of the first.
func (r *cReader) declaration(h *cHead, where position) (first id) {
	if h.next == '(' && h.group < 0 && h.name >= 0 && !h.isTypedef && r.isFunction(h, where) {
		r.function(h, where)
		return 0
	}
	typ := r.typeOf(h)
	first = r.declarator(h, typ, where)
	for where != inParameters && r.take(',') {
		next := r.headAfter(where, true)
		next.isStatic, next.isExtern, next.isTypedef = h.isStatic, h.isExtern, h.isTypedef
		r.declarator(&next, cmp.Or(r.typeOf(&next), typ), where)
	}
	return first
}

// isFunction tells parameters from the arguments of a constructor.
func (r *cReader) isFunction(h *cHead, where position) bool {
	switch first := r.kind(h.end + 1); {
	case where == inParameters:
		return false
	case !r.isCPP || where == inClass:
		return true
	case where == inBlock:
		return h.isExtern
	default:
		return first != tokenNumber && first != tokenString && first != '&'
	}
}

func (r *cReader) declarator(h *cHead, typ id, where position) id {
	var name token
	var owners []id
	if h.name >= 0 {
		r.span(h.name, h.end, func() { name, owners = r.declaredName() })
	}
	if r.at = h.end; h.group >= 0 {
		r.inside(func() { name = r.nameInGroup() })
	}
	if h.group >= 0 || h.isTypedef || !r.isCPP || where == inParameters || r.kind(r.at) != '(' {
		typ = r.suffixes(typ)
	}
	for r.class(r.at) == attributeWord || r.class(r.at) == qualifierWord && h.group >= 0 || isMacroLike(r.word(r.at)) || r.word(r.at) == "asm" {
		if r.loose(r.at, r.at+1); r.kind(r.at+1) == '(' {
			r.at++
			r.loose(r.at, r.after(r.at))
		}
		r.at = r.after(r.at)
	}
	d := r.defineToken(facts.Variable, name, typ)
	switch def := r.def(d); {
	case h.isTypedef:
		def.Kind = facts.TypeAlias
	case where == inParameters:
		def.Kind = facts.Parameter
	case where == inClass:
		if def.Kind = facts.Field; h.isStatic {
			def.Flags = facts.Static | facts.Prototype
		}
	case h.isExtern:
		def.Flags = facts.Prototype
	case len(owners) > 0:
		def.Owner, def.Flags = owners[len(owners)-1], facts.Static
	case where == atTop && (h.isStatic || r.isHidden):
		def.Flags = facts.Static
	}
	before := r.last()
	value := r.initializer(h, typ, where)
	if typ == 0 && h.typ >= 0 && r.class(h.typ) == primitiveWord {
		r.def(d).Value, before = value, r.last()
	}
	if where == inBlock {
		r.def(d).After = before
	}
	if r.at > h.start {
		r.def(d).EndLine = max(r.def(d).EndLine, r.tokens[min(r.at, r.end)-1].line+1)
	}
	return typ
}

func (r *cReader) nameInGroup() (name token) {
	for ; r.at < r.end; r.at++ {
		switch {
		case r.kind(r.at) == '[', r.kind(r.at) == '(' && name.name != 0:
			r.loose(r.at, r.end)
			return name
		case r.class(r.at) == plainWord && r.kind(r.at+1) != tokenScope && r.kind(r.at+1) != '*':
			name = r.tokens[r.at]
		}
	}
	return name
}

// initializer reads what gives a variable its value, and returns that.
func (r *cReader) initializer(h *cHead, typ id, where position) id {
	switch kind := r.kind(r.at); {
	case r.take('='):
		return r.expression(typ)
	case r.take(':'): // a width, or what a loop goes over
		return r.implied(facts.Unwrap, r.expression(0), "__element")
	case kind == '(' && typ != 0:
		r.arguments(r.constructor(typ))
	case kind == '(' || kind == '{':
		return r.operand(typ)
	case r.isCPP && where == inBlock && !h.isPointer && !h.isTypedef && kind == ';' && typ != 0 && r.named(typ).Line != 0:
		r.callWith(r.constructor(typ), nil)
	}
	return 0
}

func (r *cReader) function(h *cHead, where position) {
	var name token
	var owners []id
	r.span(h.name, h.end, func() { name, owners = r.declaredName() })
	d, outer := r.defineToken(facts.Function, name, 0), r.scope
	def := r.def(d)
	def.StartLine = r.tokens[h.start].line + 1
	switch {
	case len(owners) > 0:
		def.Kind, def.Owner = facts.Method, owners[len(owners)-1]
		defer r.within(def.Owner)()
	case h.isFriend:
		for def.Scope != 0 && r.def(r.Scopes[def.Scope].Def).Kind != facts.Namespace {
			def.Scope = r.Scopes[def.Scope].Parent
		}
	case where == inClass:
		def.Kind = facts.Method
	}
	if h.isStatic || r.isHidden && def.Kind == facts.Function {
		def.Flags = facts.Static
	}
	if text := r.Names[name.name]; h.isSpecial && !strings.HasPrefix(text, "~") && !strings.HasPrefix(text, "operator") {
		def.Flags |= facts.Constructor
	}
	leave := r.enter(d)
	r.typeParams(d)
	r.seeMembersOf(owners[:max(0, len(owners)-1)])
	r.frame.result = r.typeOf(h)
	r.at = h.end
	r.parameters(d)
	if !r.functionBody() {
		r.def(d).Flags |= facts.Prototype
	}
	leave()
	r.def(d).EndLine = r.tokens[min(r.at, r.end)-1].line + 1
	if r.isCPP && r.Scopes[outer].Kind == facts.Implicit {
		r.implicitMember(d, h)
	}
}

// implicitMember defines what an operator or a loop yields from a class, by one of its methods.
func (r *cReader) implicitMember(d facts.DefID, h *cHead) {
	result, name := r.def(d).Value, operatorNames[r.kind(h.name+1)]
	switch {
	case r.word(h.name) == "begin":
		r.defineAs(facts.Field, "__element", node{}, r.implied(facts.Unwrap, result, "__target"))
	case r.word(h.name) != "operator", name == "", name == "__target" && r.def(d).Params != 0:
	case name == "__call__":
		r.defineAs(facts.Field, name, node{}, r.defined(d))
	default:
		r.defineAs(facts.Field, name, node{}, result)
	}
}

func (r *cReader) parameters(d facts.DefID) {
	var types []id
	r.inside(func() {
		for r.at < r.end && (r.word(r.at) != "void" || r.at+1 < r.end) {
			end, required := r.nextComma(), true
			for i := r.at; i < end; i = r.after(i) {
				if required = required && r.kind(i) != '=' && r.kind(i) != tokenDots; r.kind(i) == tokenDots {
					r.def(d).Flags |= facts.Variadic
				}
			}
			r.span(r.at, end, func() {
				var typ id
				if h := r.head(inParameters); h.typ >= 0 {
					typ = r.declaration(&h, inParameters)
				}
				types = append(types, typ)
				r.loose(r.at, r.end)
			})
			if r.at = end + 1; required {
				r.def(d).Required = int32(len(types))
			}
		}
	})
	r.def(d).Params = r.list(types...)
}

// functionBody reads all after the parameters, and reports whether that defines the function.
func (r *cReader) functionBody() bool {
	for r.at < r.end {
		switch kind, word := r.kind(r.at), r.word(r.at); {
		case kind == '{':
			r.inside(func() { r.items(inBlock) })
			return true
		case r.take('='):
			r.at++
			return r.word(r.at-1) == "default"
		case r.take(tokenArrow):
			r.frame.result = r.typeAlone()
		case r.isCPP && r.take(':'):
			r.memberInitializers()
		case kind == '(' || kind == '[' || kind == '&' || kind == tokenAnd || isMacroLike(word) || r.class(r.at) == attributeWord || cTrailers[word]:
			if !cTrailers[word] {
				r.loose(r.at, r.after(r.at))
			}
			r.at = r.after(r.at)
		case word == "requires":
			r.cppItem()
		default:
			return false
		}
	}
	return false
}

var cTrailers = map[string]bool{"const": true, "volatile": true, "override": true, "final": true, "throw": true, "try": true, "mutable": true, "asm": true, "constexpr": true}

func (r *cReader) memberInitializers() {
	for r.startsName(r.at) {
		isPlain := r.afterName(r.at, true) == r.at+1
		target := r.path(true)
		if use := r.named(target); isPlain {
			use.Role, use.Shape = facts.Write, facts.Initialized
		}
		if closers[r.kind(r.at)] != 0 {
			r.arguments(r.constructor(target))
		}
		r.take(tokenDots)
		r.take(',')
	}
}
