package uses

import (
	"bytes"
	"strings"

	"github.com/codeindex-go/indexer/internal/search/facts"
)

// mostRecursion bounds chains such as "else if" and "!!!x". Past it, the rest is read as if it stood alone.
const mostRecursion = 500

// statement reads one, and returns its value if it is an expression.
func (r *cReader) statement() (value id) {
	if r.depth++; r.depth < mostRecursion {
		value = r.anyStatement()
	}
	r.depth--
	return value
}

func (r *cReader) anyStatement() (value id) {
	switch kind := r.kind(r.at); {
	case kind == '{':
		defer r.open(facts.Block, 0)()
		r.inside(func() { value = r.items(inBlock) })
		return value
	case r.class(r.at) == otherKeyword && r.control():
		return 0
	case kind == tokenWord && r.kind(r.at+1) == ':': // a label
		r.at += 2
		return 0
	}
	if h := r.head(inBlock); h.declares(inBlock) {
		r.declaration(&h, inBlock)
	} else if !r.bindings(&h) {
		for value = r.expression(0); r.take(','); {
			value = r.expression(0)
		}
	}
	r.take(';')
	return value
}

// control reads a statement that starts with a keyword, unless that starts an expression.
func (r *cReader) control() bool {
	switch r.word(r.at) {
	case "if", "for", "while", "switch", "catch":
		defer r.open(facts.Block, 0)()
		isCatch := r.word(r.at) == "catch"
		if r.at++; r.word(r.at) == "constexpr" {
			r.at++
		}
		if r.kind(r.at) == '(' && isCatch {
			r.parameters(r.defineToken(facts.Function, token{}, 0))
		} else if r.kind(r.at) == '(' {
			r.inside(func() { r.items(inBlock) })
		}
		if r.statement(); r.word(r.at) == "else" {
			r.at++
			r.statement()
		}
	case "return", "co_return":
		if r.at++; r.frame != nil {
			value := r.expression(r.frame.result)
			r.frame.returns = append(r.frame.returns, value)
		}
		r.take(';')
	case "goto":
		if r.at++; r.kind(r.at) == tokenWord {
			r.at++
		}
		r.take(';')
	case "else", "do", "try", "case", "default", "break", "continue":
		r.at++
		if r.word(r.at-1) == "case" {
			r.expression(0)
		}
		_ = r.take(':') || r.take(';')
	default:
		return r.isCPP && r.cppItem()
	}
	return true
}

// bindings reads "auto [a, b] = pair", if that is what the head starts.
func (r *cReader) bindings(h *cHead) bool {
	if h.next != '[' || r.word(h.typ) != "auto" {
		return false
	}
	r.at = r.after(h.end)
	whole := r.initializer(h, 0, inParameters)
	for i, n := h.end+1, 0; r.kind(i) == tokenWord; i, n = i+2, n+1 {
		var part id
		if n < 2 {
			part = r.implied(facts.Member, whole, [...]string{"first", "second"}[n])
		}
		r.def(r.defineToken(facts.Variable, r.tokens[i], part)).After = r.last()
	}
	return true
}

// expressions reads all up to the end, and returns the last value.
func (r *cReader) expressions() (value id) {
	for r.at < r.end {
		start := r.at
		if v := r.expression(0); r.at == start {
			r.at = r.after(r.at)
		} else {
			value = v
		}
	}
	return value
}

// expression stops at a comma, or where no operator follows an operand. Precedence does not matter for its type.
func (r *cReader) expression(expected id) id {
	if r.depth >= mostRecursion {
		return 0
	}
	r.depth++
	defer func() { r.depth-- }()
	value := r.operand(expected)
	for {
		switch r.kind(r.at) {
		case '=', tokenUpdate:
			r.at++
			r.expression(r.as(facts.Write, value))
			return value
		case '?':
			r.at++
			if r.kind(r.at) != ':' {
				value = r.expression(0)
			}
			if !r.take(':') {
				return value
			}
			return r.either(value, r.expression(0))
		case '>':
			if r.at++; !r.take('>') {
				value = r.scalar("bool")
			}
			r.take('=')
		case '<', tokenCompare, tokenAnd, tokenOr:
			r.at++
			value = r.scalar("bool")
		case '+', '-', '*', '/', '%', '&', '|', '^', tokenShift, tokenPaste, tokenDots:
			r.at++
			r.take('=')
		default:
			if word := r.word(r.at); r.class(r.at) != otherKeyword || word != "and" && word != "or" {
				return value
			}
			r.at++
		}
		r.operand(0)
	}
}

// operand reads one with its prefixes and all that follows it closely.
func (r *cReader) operand(expected id) id {
	first := r.at
	for r.isPrefix() {
		r.at++
	}
	last := r.at
	value := r.postfixes(r.primary(expected))
	for i := last - 1; i >= first; i-- {
		switch kind, word := r.kind(i), r.word(i); {
		case kind == '*' && r.isCPP:
			value = r.implied(facts.Unwrap, value, "__target")
		case kind == tokenStep:
			r.as(facts.Write, value)
		case kind == '!' || word == "not":
			value = r.scalar("bool")
		case word == "sizeof":
			value = r.scalar("long")
		case word == "co_await", kind == '&' && r.Exprs[value].Op == facts.Builtin:
			value = 0
		}
	}
	return value
}

func (r *cReader) isPrefix() bool {
	switch r.kind(r.at) {
	case '*', '&', '!', '~', '-', '+', '#', tokenStep:
		return true
	case tokenWord:
		return r.class(r.at) == otherKeyword && cPrefixes[r.word(r.at)]
	}
	return false
}

var cPrefixes = map[string]bool{"sizeof": true, "alignof": true, "_Alignof": true, "not": true, "delete": true, "throw": true, "co_await": true, "co_yield": true}

// operandAlone reads a name or brackets, and the name's arguments.
func (r *cReader) operandAlone() {
	if !r.startsName(r.at) {
		r.primary(0)
	} else if name := r.path(true); r.kind(r.at) == '(' {
		r.called(name)
	}
}

func (r *cReader) primary(expected id) (value id) {
	switch r.kind(r.at) {
	case tokenNumber:
		t := r.tokens[r.at]
		if r.at++; bytes.IndexByte(r.text[t.start:t.end], '.') >= 0 {
			return r.scalar("double")
		}
		return r.scalar("int")
	case tokenChar:
		r.at++
		return r.scalar("char")
	case tokenString:
		for r.kind(r.at) == tokenString || isMacroLike(r.word(r.at)) && r.kind(r.at+1) != '(' {
			r.loose(r.at, r.at+1)
			r.at++
		}
		return r.scalar("char*")
	case '(':
		return r.parenthesized()
	case '{':
		r.inside(func() { r.initializers(expected) })
		return expected
	case '[':
		return r.lambda(expected)
	case tokenScope, tokenWord:
		return r.namedOperand()
	}
	return 0
}

func (r *cReader) namedOperand() (value id) {
	switch word := r.word(r.at); {
	case r.startsName(r.at):
		if value = r.path(false); r.isCPP && r.kind(r.at) == '{' && !isMacroLike(word) {
			r.arguments(r.constructor(r.asType(value)))
		}
		return value
	case r.class(r.at) < otherKeyword: // a type, as the argument of a macro
		start, h := r.at, r.head(inParameters)
		if h.name >= 0 {
			h.macros = append(h.macros, h.name)
		}
		value, r.at = r.typeOf(&h), max(h.end, start+1)
		return value
	case word == "this":
		value = r.op(facts.Self, r.self, 0)
	case word == "true" || word == "false":
		value = r.scalar("bool")
	case word == "NULL" || word == "nullptr":
		value = r.add(facts.Expr{Op: facts.Null})
	case word == "new":
		return r.construction()
	case strings.HasSuffix(word, "_cast"):
		r.at++
		if args := r.typeArguments(true); len(args) > 0 && r.kind(r.at) == '(' {
			r.inside(func() { r.expressions() })
			return args[0]
		}
		return 0
	case !strings.Contains(word, "asm"):
		return 0
	}
	r.at++
	return value
}

func (r *cReader) construction() (typ id) {
	if r.at++; r.kind(r.at) == '(' {
		r.inside(func() { r.expressions() })
	}
	h := r.head(inParameters)
	typ, r.at = r.typeOf(&h), h.end
	if kind := r.kind(r.at); kind == '(' || kind == '{' {
		r.arguments(r.constructor(typ))
	} else {
		r.callWith(r.constructor(typ), nil)
	}
	return typ
}

// path reads a name with its qualifiers and type arguments.
func (r *cReader) path(isType bool) (value id) {
	if r.take(tokenScope) {
		value = r.implied(facts.Module, 0, "")
	}
	for {
		if r.word(r.at) == "template" && r.isCPP || r.kind(r.at) == '~' {
			r.at++
		}
		if r.kind(r.at) != tokenWord {
			return 0
		}
		if r.isCPP && r.word(r.at) == "operator" {
			r.at = r.afterOperator(r.at)
			return 0
		}
		value = r.qualified(value, r.tokens[r.at])
		r.at++
		if args := r.typeArguments(isType); args != nil {
			value = r.apply(value, args...)
		}
		if !r.isCPP || !r.take(tokenScope) {
			return value
		}
		r.as(facts.AsType, value)
	}
}

// typeArguments returns nil if what comes next is no list of them.
func (r *cReader) typeArguments(isType bool) (args []id) {
	if !r.isCPP || r.kind(r.at) != '<' || r.depth >= mostRecursion {
		return nil
	}
	end := r.afterAngles(r.at, isType)
	if next := r.kind(end); end == 0 || !isType && next != tokenScope && next != tokenEnd && strings.IndexByte("({,;", next) < 0 {
		return nil
	}
	r.depth++
	r.span(r.at+1, end-1, func() {
		for r.at < r.end {
			comma := r.nextComma()
			r.span(r.at, comma, func() {
				args = append(args, r.typeAlone())
				r.expressions()
			})
			r.at = comma + 1
		}
	})
	r.depth--
	r.at = end
	return args
}

// parenthesized reads an expression in brackets, or a cast with its operand.
func (r *cReader) parenthesized() (value id) {
	next, isCast := r.after(r.at), false
	startsOperand := r.class(next) == plainWord || r.word(next) == "this" || r.kind(next) == tokenNumber || r.kind(next) == tokenString || r.kind(next) == '{'
	r.inside(func() {
		if h := r.head(inParameters); h.typ >= 0 && (h.name < 0 || h.hasKeyword) && (h.hasKeyword || h.end == r.end && (h.isPointer || startsOperand)) {
			isCast, value = true, r.typeAlone()
			r.expressions()
		} else if r.kind(r.at) == '{' {
			value = r.statement()
			r.expressions()
		} else {
			value = r.expressions()
		}
	})
	if isCast && r.depth < mostRecursion {
		r.depth++
		r.operand(value)
		r.depth--
	}
	return value
}

// initializers reads a list of them. An inner list without a name is taken for an element of an array.
func (r *cReader) initializers(typ id) {
	for r.at < r.end {
		start, target := r.at, typ
		for {
			if r.kind(r.at) == '.' && r.kind(r.at+1) == tokenWord {
				target = r.as(facts.Write, r.useToken(facts.Key, target, r.tokens[r.at+1]))
				r.at += 2
			} else if next := r.kind(r.after(r.at)); r.kind(r.at) == '[' && (next == '=' || next == '.' || next == '[') {
				r.inside(func() { r.expressions() })
			} else {
				break
			}
		}
		r.take('=')
		if r.expression(target); r.at == start {
			r.at = r.after(r.at)
		}
	}
}

func (r *cReader) lambda(expected id) id {
	line := r.tokens[r.at].line
	r.inside(func() { r.expressions() })
	if !r.isCPP || r.kind(r.at) != '(' && r.kind(r.at) != '{' {
		return 0
	}
	d := r.defineToken(facts.Function, token{line: line}, 0)
	leave := r.enter(d)
	if r.kind(r.at) == '(' {
		first := len(r.Defs)
		r.parameters(d)
		for i := first; i < len(r.Defs); i++ {
			if r.Defs[i].Kind == facts.Parameter && r.Defs[i].Value == 0 {
				r.Defs[i].Value = r.op(facts.Param, expected, i-first)
			}
		}
	}
	r.functionBody()
	leave()
	return r.defined(d)
}

func (r *cReader) postfixes(value id) id {
	for {
		switch kind := r.kind(r.at); kind {
		case '.', tokenArrow:
			if r.at++; kind == tokenArrow && r.isCPP {
				value = r.implied(facts.Unwrap, value, "__arrow")
			}
			value = r.selection(value)
		case '(':
			value = r.called(value)
		case '[':
			if r.inside(func() { r.expressions() }); r.isCPP {
				value = r.implied(facts.Unwrap, value, "__index")
			}
		case tokenStep:
			r.at++
			r.as(facts.Write, value)
		default:
			return value
		}
	}
}

// selection reads the name after a dot or an arrow.
func (r *cReader) selection(object id) id {
	isTemplate := r.isCPP && r.word(r.at) == "template"
	if isTemplate {
		r.at++
	}
	switch {
	case r.isCPP && (r.kind(r.at+1) == tokenScope || r.kind(r.at) == '~' || r.word(r.at) == "operator"):
		return r.path(false)
	case r.kind(r.at) != tokenWord:
		return 0
	}
	value := r.useToken(facts.Member, object, r.tokens[r.at])
	r.at++
	if args := r.typeArguments(isTemplate); args != nil {
		return r.apply(value, args...)
	}
	return value
}

// called reads the arguments of a call. Some macros take the name of a member, and there are conventions for those.
func (r *cReader) called(callee id) id {
	name := r.Names[r.named(callee).Name]
	call := r.arguments(callee)
	args := r.Lists[r.Exprs[call].N+1:][:r.Lists[r.Exprs[call].N]]
	if len(args) < 2 || r.Exprs[callee].Op != facts.Ident {
		return call
	}
	last, before := args[len(args)-1], args[len(args)-2]
	switch {
	case strings.HasSuffix(name, "offsetof"):
		r.alsoMember(before, last)
	case len(args) > 2 && (strings.Contains(name, "for_each") || strings.Contains(name, "FOREACH")):
		r.alsoMember(args[0], last)
	case len(args) > 2 && (strings.Contains(name, "container_of") || r.Exprs[before].Shape == facts.Tagged && strings.Contains(name, "entry")):
		r.alsoMember(before, last)
		return before
	}
	return call
}

// alsoMember records that a plain name may be that of a member.
func (r *cReader) alsoMember(object, name id) {
	if x := r.Exprs[name]; x.Op == facts.Ident {
		x.Op, x.X = facts.Member, object
		r.add(x)
	}
}

func (r *cReader) arguments(callee id) id {
	call := r.callWith(callee, nil)
	var values []id
	r.inside(func() {
		if r.kind(r.at) == '.' && r.Exprs[callee].Op == facts.Construct {
			r.initializers(r.Exprs[callee].X)
		}
		for r.at < r.end {
			var expected id
			if kind := r.kind(r.at); kind == '{' || kind == '[' {
				expected = r.op(facts.Param, call, len(values))
			}
			values = append(values, r.argument(expected))
		}
	})
	r.Exprs[call].N = int32(r.list(values...))
	return call
}

// argument reads up to and with a comma. A macro's may be statements.
func (r *cReader) argument(expected id) id {
	value := r.expression(expected)
	for r.at < r.end && !r.take(',') {
		start := r.at
		if r.statement(); r.at == start {
			r.at = r.after(r.at)
		}
	}
	return value
}
