package skeleton

import (
	"bytes"
	"slices"
	"strings"
)

type wordClass uint8

const (
	qualifier wordClass = iota + 1
	primitive
	tag      // struct, and the like
	noise    // dropped, with its arguments
	trailer  // noise that follows a function's parameters
	typeFrom // makes a type of its arguments
	other
)

var keywords = func() map[string]wordClass {
	classes := map[string]wordClass{}
	for class, words := range map[wordClass]string{
		qualifier: "static extern const constexpr typedef friend",
		primitive: "void char short int long float double signed unsigned bool _Bool auto",
		tag:       "struct union enum class",
		noise: `inline volatile register restrict virtual explicit mutable typename thread_local consteval constinit
			final export alignas _Alignas _Noreturn _Thread_local asm __asm __asm__ __attribute__ __attribute __declspec
			__printf __scanf __aligned __section __alloc_size __realloc_size __alias __cond_lock __counted_by`,
		trailer:  "noexcept throw override requires try __acquires __releases __must_hold",
		typeFrom: "decltype typeof __typeof __typeof__",
		other:    "template operator using namespace concept",
	} {
		for w := range strings.FieldsSeq(words) {
			classes[w] = class
		}
	}
	return classes
}()

// isAccess reports whether a word before a colon says who may use the members below.
func isAccess(name []byte) bool {
	return is(name, "public") || is(name, "protected") || is(name, "private") || is(name, "signals") || isUpper(name)
}

func isUpper(name []byte) bool {
	return len(name) > 2 && !slices.ContainsFunc(name, func(c byte) bool { return c >= 'a' })
}

func isMacroLike(name []byte) bool { return isUpper(name) || bytes.HasPrefix(name, []byte("__")) }

func isIdentifier(text []byte) bool {
	return len(text) > 0 && text[0] > '9' && !slices.ContainsFunc(text, func(c byte) bool { return !isWordByte[c] })
}

// shape is what a statement declares.
type shape int

const (
	object shape = iota
	assignment
	function
	record // the head of a struct, union or class
)

func (d *Digester) classOf(t token) wordClass {
	if t.kind != word {
		return 0
	}
	return keywords[string(d.textOf(t))]
}

// simplify reduces the statement to what the grammar needs to find its name and kind.
func (d *Digester) simplify() ([]token, shape) {
	s, ending := d.strip()
	if len(s) == 0 {
		return nil, ending
	}
	if operator := slices.IndexFunc(s, func(t token) bool { return is(d.textOf(t), "operator") }); operator >= 0 && d.isCPP {
		return d.withName(s, operator), function
	}
	if open := d.parameters(s); open >= 0 && (!d.followsBody() || !isMacroLike(d.textOf(s[open-1]))) {
		s[open].kind = noParameters
		if s[open-1].kind != word { // a pointer to a function, or a function that returns one
			if d.src[d.at-1] == '{' && ending == object {
				s[open-1].kind, ending = bareName, function
			}
			return d.withName(s[:open+1], open-1), ending
		}
		return d.withName(s[:open+1], open-1), function
	}
	if i := slices.IndexFunc(s, func(t token) bool { return d.classOf(t) == tag }); i >= 0 && ending == object && d.src[d.at-1] == '{' {
		return d.typeHead(s, i)
	}
	if comma := indexKind(s, ','); comma > 0 {
		s = s[:comma]
	}
	if d.followsBody() {
		name := d.objectName(s, true)
		if name < 0 || !d.inTypedef && isMacroLike(d.textOf(s[name])) && ending == object {
			return nil, ending
		}
		return s[name : name+1], ending
	}
	if name := d.objectName(s, false); name >= 0 {
		end := name + 1
		if end < len(s) && s[end].kind == '[' {
			end++
		}
		return d.withName(s[:end], name), ending
	}
	return s, ending
}

// strip drops attributes and template arguments, and all from an initializer or a list of bases on.
func (d *Digester) strip() ([]token, shape) {
	s, kept := d.statement, d.kept[:0]
	defer func() { d.kept = kept }()
	for i := 0; i < len(s); i++ {
		t, class := s[i], d.classOf(s[i])
		hasArguments := i+1 < len(s) && s[i+1].kind == '('
		switch {
		case t.kind == '=':
			return kept, assignment
		case t.kind == ':', t.kind == '-', class == trailer && indexKind(kept, '(') >= 0:
			return kept, object
		case t.kind == '"', bytes.HasPrefix(d.textOf(t), []byte("[[")):
		case class == noise || class == trailer || class == typeFrom:
			if class == typeFrom {
				kept = append(kept, token{kind: someType})
			}
			if hasArguments {
				i++
			}
		case d.isCPP && class == other && is(d.textOf(t), "operator"):
			open := indexKind(s[min(i+2, len(s)):], '(')
			if open < 0 {
				return kept, object
			}
			kept = append(kept, s[i:i+2+open]...)
			return append(kept, token{kind: noParameters}), object
		case d.isCPP && t.kind == '<':
			i += closingAngle(s[i:])
		case d.isCPP && class == other && is(d.textOf(t), "template"):
		default:
			kept = append(kept, t)
		}
	}
	return kept, object
}

// closingAngle returns the index of the > that closes s[0]. Where comparisons
// hide it, that is the last one that ends a line, or else the last one.
func closingAngle(s []token) int {
	depth, last, lastOnLine := 0, 0, 0
	for i, t := range s {
		switch {
		case t.kind == '<' && (i == 0 || s[i-1].kind == word) && (i+1 == len(s) || s[i+1].kind != '=' && s[i+1].kind != '<'):
			depth++
		case t.kind == '>' && s[i-1].kind != '-' && (i+1 == len(s) || s[i+1].kind != '=' || s[i+1].start > t.end):
			if depth--; depth == 0 {
				return i
			}
			if last = i; i+1 < len(s) && s[i+1].line > t.line {
				lastOnLine = i
			}
		}
	}
	if lastOnLine > 0 {
		return lastOnLine
	}
	return last
}

// parameters returns the index of a function's parameter list, or -1.
func (d *Digester) parameters(s []token) int {
	found := -1
	for i := 1; i < len(s); i++ {
		if s[i].kind != '(' {
			continue
		}
		if i+1 < len(s) && s[i+1].kind == '(' {
			return i + 1
		}
		if s[i-1].kind != word || d.classOf(s[i-1]) != 0 || i >= 2 && d.classOf(s[i-2]) == tag {
			continue
		}
		if !isUpper(d.textOf(s[i-1])) {
			return i
		}
		// In "int count ALIGNED(8)" and "API(int) count" the call is no function.
		isLast := i+1 == len(s) || s[i+1].kind != word || isUpper(d.textOf(s[i+1])) || d.classOf(s[i+1]) != 0
		if isLast && (found < 0 || found == 1) {
			found = i
		}
	}
	return found
}

// typeHead reduces "typedef struct API name PACKED" to "typedef struct name".
func (d *Digester) typeHead(s []token, keyword int) ([]token, shape) {
	name := -1
	for i := keyword + 1; i < len(s); i++ {
		isCall := i+1 < len(s) && s[i+1].kind == '('
		if s[i].kind == word && d.classOf(s[i]) == 0 && !isCall && (name < 0 || isMacroLike(d.textOf(s[name])) || s[i-1].kind == scopeOperator || d.isExportMacro(s[name], s[i])) {
			name = i
		}
	}
	d.inTypedef = is(d.textOf(s[0]), "typedef")
	shape := record
	if is(d.textOf(s[keyword]), "enum") {
		shape, d.isEnum = object, true
	}
	head := append(slices.DeleteFunc(s[:keyword:keyword], func(t token) bool { return d.classOf(t) != qualifier }), s[keyword])
	if name >= 0 {
		head = append(head, s[qualifiedStart(s, name):name+1]...)
	}
	return head, shape
}

// isExportMacro tells "class dll_api Name {" from "class Name sealed {" and from a variable, "struct Name value{".
func (d *Digester) isExportMacro(first, second token) bool {
	name := d.textOf(second)
	if !d.isCPP || isMacroLike(name) {
		return false
	}
	macro := bytes.ToLower(d.textOf(first))
	return name[0] <= 'Z' || slices.ContainsFunc([]string{"api", "export", "dll", "decl"}, func(part string) bool { return bytes.Contains(macro, []byte(part)) })
}

// followsBody reports whether the statement is the end of one, as in "struct { ... } name".
func (d *Digester) followsBody() bool {
	return d.statement[0].line == d.textLine && bytes.HasSuffix(d.text, []byte("}")) && d.classOf(d.statement[0]) != primitive
}

// objectName returns the index of the name among a type's words and attribute macros, or -1.
func (d *Digester) objectName(s []token, hasType bool) int {
	name := -1
	for i, t := range s {
		switch class := d.classOf(t); {
		case t.kind == '[':
			return name
		case t.kind == '*' || t.kind == '&' || t.kind == someType || class == primitive || class == other:
			name, hasType = -1, true
		case t.kind != word || class != 0 || i+1 < len(s) && s[i+1].kind == scopeOperator:
		case !hasType || i > 0 && d.classOf(s[i-1]) == tag:
			name, hasType = -1, true
		case name < 0 || !isMacroLike(d.textOf(t)) || bytes.HasPrefix(d.textOf(s[name]), []byte("__")) && isUpper(d.textOf(t)):
			name = i
		}
	}
	return name
}

// qualifiedStart returns where A::B::name starts.
func qualifiedStart(s []token, name int) int {
	if name > 0 && s[name-1].kind == '~' {
		name--
	}
	for name >= 2 && s[name-1].kind == scopeOperator && s[name-2].kind == word {
		name -= 2
	}
	return name
}

// withName keeps the declarator that starts with the name at s[name], and before
// it the qualifiers and one word for the type.
func (d *Digester) withName(s []token, name int) []token {
	start := qualifiedStart(s, name)
	head, hasType := s[:0], false
	for _, t := range s[:start] {
		switch class := d.classOf(t); {
		case class == other:
			return append(append(head, t), s[start:]...)
		case class == qualifier:
			head = append(head, t)
		case t.kind != '*':
			hasType = true
		}
	}
	if hasType {
		head = append(head, token{kind: someType})
	}
	return append(head, s[start:]...)
}

// writeHead puts the tokens on the statement's first line.
func (d *Digester) writeHead(head []token, shape shape) {
	d.write(d.statement[0].line, "")
	if shape == function && !d.isCPP && indexKind(head, someType) < 0 {
		d.write(0, "int ")
	}
	for i, t := range head {
		if i > 0 && isSpaced(head[i-1].kind) && (isSpaced(t.kind) || head[i-1].kind == someType) {
			d.write(0, " ")
		}
		switch text := d.textOf(t); t.kind {
		case someType:
			d.write(0, "int")
		case noParameters:
			d.write(0, "()")
		case '[':
			d.write(0, "[]")
		case '(':
			d.write(0, "(")
			if bytes.ContainsAny(text, "*^&") {
				d.write(0, "*")
			}
			d.text = append(append(d.text, nameInGroup(text)...), ')')
		case bareName:
			d.text = append(append(d.text, ' '), nameInGroup(text)...)
		default:
			if bytes.IndexByte(text, '\n') < 0 {
				d.text = append(d.text, text...)
			}
		}
	}
	if shape == assignment && len(head) > 0 {
		d.write(0, "=x")
	}
}

func isSpaced(kind byte) bool { return kind == word || kind == someType }

// nameInGroup returns the name in "(API *name)".
func nameInGroup(group []byte) []byte {
	group = group[1:]
	if end := bytes.IndexAny(group, "([)"); end >= 0 {
		group = bytes.TrimSpace(group[:end])
	}
	start := len(group)
	for start > 0 && isWordByte[group[start-1]] {
		start--
	}
	return group[start:]
}
