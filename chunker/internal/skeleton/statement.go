package skeleton

import (
	"bytes"
	"slices"

	"github.com/codeindex-go/indexer/chunker/internal/outline"
)

// token is a word, a mark, a string, or all that is in a pair of () or [].
type token struct {
	start, end, line int
	kind             byte // its first character, or one of these:
}

const (
	word          = 'a'
	scopeOperator = 'b'
	someType      = 'c' // stands for a type that is of no interest
	noParameters  = 'd'
	bareName      = 'e' // the name in a pair of ()
)

// maxStatement bounds the work on text that is not C at all.
const maxStatement = 512

func (d *Digester) textOf(t token) []byte { return d.src[t.start:t.end] }

// visible takes a token that is outside all bodies and parentheses.
func (d *Digester) visible(t token) {
	switch t.kind {
	case ';':
		d.endStatement(t)
	case '{':
		d.openBrace(t)
	case '}':
		d.statement = d.statement[:0]
		if d.scopes > 0 {
			d.scopes--
			d.write(t.line, "}")
		}
	case ':':
		d.dropMacrosBeforeLabel()
		if n := len(d.statement); d.isCPP && n > 0 && n <= 2 && d.statement[n-1].kind == word && isAccess(d.textOf(d.statement[0])) {
			if d.peek(0) == '\n' && d.statement[0].line == t.line {
				d.out.Roles[t.line] = outline.Opener
			}
			d.statement = d.statement[:0]
			return
		}
		fallthrough
	default:
		if t.kind == '(' || t.kind == '[' {
			d.parens++
		}
		if len(d.statement) < maxStatement {
			d.statement = append(d.statement, t)
		}
	}
}

// dropMacrosBeforeLabel forgets lines such as Q_OBJECT that stand before "public slots".
func (d *Digester) dropMacrosBeforeLabel() {
	s := d.statement
	if !d.isCPP || len(s) < 2 || !isUpper(d.textOf(s[0])) {
		return
	}
	label := slices.IndexFunc(s, func(t token) bool { return t.line == s[len(s)-1].line })
	if text := d.textOf(s[label]); label > 0 && len(s)-label <= 2 && isAccess(text) && (!isUpper(text) || bytes.HasPrefix(text, []byte("Q_"))) {
		d.statement = slices.Delete(s, 0, label)
	}
}

func (d *Digester) endStatement(semicolon token) {
	switch {
	case len(d.statement) == 0:
		d.write(semicolon.line, ";")
	case d.isUsing():
		d.out.Mark(d.statement[0].line, semicolon.line, outline.Import)
	case !d.macroStatement(semicolon.line):
		d.listLaterNames()
		d.writeHead(d.simplify())
		d.write(semicolon.line, ";")
	}
	d.statement = d.statement[:0]
}

func (d *Digester) isUsing() bool {
	return d.isCPP && is(d.textOf(d.statement[0]), "using") && indexKind(d.statement, '=') < 0
}

func indexKind(tokens []token, kind byte) int {
	return slices.IndexFunc(tokens, func(t token) bool { return t.kind == kind })
}

func (d *Digester) openBrace(brace token) {
	defer func() { d.statement = d.statement[:0] }()
	if d.opensNamespace(brace) {
		d.scopes++
		return
	}
	d.body, d.isEnum = body{}, false
	switch {
	case len(d.statement) == 0:
	case d.statement[0].kind == ',' && d.isCPP: // more of a constructor's initializers
	case d.macroFunction():
		d.body.def = len(d.out.Defs)
	default:
		head, shape := d.simplify()
		d.writeHead(head, shape)
		if shape == record && d.isCPP {
			d.write(brace.line, "{")
			d.scopes++
			return
		}
		d.body = body{isList: shape != function, isShown: shape != assignment, isEnum: d.isEnum, hasFields: shape == record}
		d.fields = fields{}
		if shape == function && d.isCPP && d.last != ')' && d.inInitializers() {
			d.body.isShown, d.body.isInitializer = false, true
		}
	}
	if len(d.statement) == 0 || d.statement[0].kind == ',' && d.isCPP {
		d.body.isShown = d.awaitsBody && (len(d.statement) == 0 || d.last == ')')
		d.body.isInitializer = d.awaitsBody && !d.body.isShown
	}
	d.awaitsBody = d.body.isInitializer
	if d.body.isShown {
		d.write(brace.line, "{")
	}
	d.braces = 1
}

// inInitializers reports whether the statement has come to "Type(...) : member".
func (d *Digester) inInitializers() bool {
	colon := indexKind(d.statement, ':')
	return colon > 0 && indexKind(d.statement[:colon], '(') >= 0
}

func (d *Digester) opensNamespace(brace token) bool {
	s := d.statement
	if n := len(s); n >= 2 && is(d.textOf(s[n-2]), "extern") && s[n-1].kind == '"' {
		d.write(s[n-2].line, `extern "C" {`)
		if s[n-2].line == brace.line && d.peek(0) == '\n' {
			d.out.Roles[brace.line] = outline.Opener
		}
		return true
	}
	i := slices.IndexFunc(s, func(t token) bool { return is(d.textOf(t), "namespace") })
	if i < 0 || !d.isCPP {
		return false
	}
	d.write(s[i].line, "namespace ")
	for j := i + 1; j < len(s) && s[j].kind == word; j += 2 {
		if d.text = append(d.text, d.textOf(s[j])...); j+2 >= len(s) || s[j+1].kind != scopeOperator {
			break
		}
		d.text = append(d.text, "::"...)
	}
	d.write(brace.line, "{")
	if d.peek(0) == '\n' {
		d.out.Mark(s[i].line, brace.line, outline.Opener)
	}
	return true
}

func (d *Digester) closeBody() {
	if d.body.isShown {
		d.write(d.line, "}")
	}
	if d.body.def > 0 {
		d.out.Defs[d.body.def-1].End = d.line
	}
	d.body = body{}
}

// flushMacro ends a statement that is a macro with no semicolon after it, when
// the next line starts with next, or the file ends.
func (d *Digester) flushMacro(next *token) {
	s := d.statement
	if len(s) == 0 || len(s) > 2 || s[0].kind != word || next != nil && next.kind != word {
		return
	}
	name := d.textOf(s[0])
	isApart := next == nil || next.line > d.lastLine+1
	switch {
	case keywords[string(name)] != 0:
		return
	case len(s) == 1:
		begins, ends := bytes.Contains(name, []byte("BEGIN")), bytes.Contains(name, []byte("END"))
		if !isMacroLike(name) || !isApart && !begins && !ends || d.last == '}' {
			return
		}
		if d.out.Roles[s[0].line] = outline.Opener; ends || d.wasBody(s[0]) {
			d.out.Roles[s[0].line] = outline.Closer
		}
	case s[1].kind != '(':
		return
	case !isApart && (keywords[string(d.textOf(*next))] == trailer || is(d.textOf(*next), "const")):
		return
	case !isApart && (!isUpper(d.textOf(*next)) || name[0] == '_'):
		d.out.Mark(s[0].line, d.lastLine, outline.Attribute)
	default:
		d.macroStatement(d.lastLine)
	}
	d.statement = s[:0]
}

// dropStray forgets what is no declaration at all, such as assembly in a header,
// when a paragraph starts at the margin with a word.
func (d *Digester) dropStray(next *token) {
	if len(d.statement) > 0 && next.kind == word && d.last != '=' && d.isParagraph(next.line) && d.src[next.start-1] == '\n' && d.last != '>' {
		if is(d.textOf(*next), "static") || d.classOf(d.statement[0]) == 0 {
			d.statement = d.statement[:0]
		}
	}
}

func (d *Digester) isParagraph(line int) bool {
	return d.out.Roles[line-1] == outline.Blank || d.out.Roles[line-1] == outline.Comment && line > 1 && d.out.Roles[line-2] == outline.Blank
}

// wasBody reports whether t follows a closing brace on its line.
func (d *Digester) wasBody(t token) bool { return d.out.Text(t.line)[0] == '}' }

// macroCall returns the parts of a statement of the form "static NAME(arguments)".
func (d *Digester) macroCall() (name, arguments []byte, isStatic bool) {
	if d.followsBody() {
		return nil, nil, false
	}
	s := d.statement
	for len(s) > 0 && keywords[string(d.textOf(s[0]))] == qualifier {
		s, isStatic = s[1:], true
	}
	if len(s) < 2 || s[0].kind != word || s[1].kind != '(' || keywords[string(d.textOf(s[0]))] != 0 {
		return nil, nil, false
	}
	if len(s) > 2 && s[2].kind != '=' && (len(s) > 3 || !isMacroLike(d.textOf(s[2]))) {
		return nil, nil, false
	}
	return d.textOf(s[0]), bytes.TrimSuffix(d.textOf(s[1])[1:], []byte(")")), isStatic
}

// macroStatement takes the statement if it is a call, which outside a function can only be a macro's.
func (d *Digester) macroStatement(lastLine int) bool {
	name, arguments, isStatic := d.macroCall()
	if name == nil || d.isCPP && !isUpper(name) && !is(name, "static_assert") {
		return false
	}
	has := func(part string) bool { return bytes.Contains(name, []byte(part)) }
	switch head := d.statement[0].line; {
	case has("EXPORT_") || has("NOKPROBE") || has("ALLOW_ERROR") || has("initcall") || is(name, "module_init") || is(name, "module_exit"):
		d.out.Mark(head, lastLine, outline.Closer)
	case isStatic || has("DEFINE_") || has("DECLARE_") || has("TRACE_EVENT"):
		first, second := firstArguments(arguments)
		if has("PER_CPU") || has("DEFINE_EVENT") {
			first = second
		}
		if isIdentifier(first) {
			d.out.Add(outline.Def{Name: outline.Name(first), Kind: outline.Variable, Head: head, End: lastLine})
		}
	}
	return true
}

// macroFunction takes the statement if a macro makes it the head of a function:
// SYSCALL_DEFINE1(close, ...), TEST(Suite, Name) or TEST_CASE("title").
func (d *Digester) macroFunction() bool {
	name, arguments, _ := d.macroCall()
	if name == nil || !isUpper(name) {
		return false
	}
	first, second := firstArguments(arguments)
	def := outline.Def{Name: outline.Name(first), Kind: outline.Function, Head: d.statement[0].line}
	switch {
	case indexKind(d.statement, '=') >= 0:
		def.Kind = outline.Variable
		if bytes.Contains(name, []byte("PER_CPU")) && isIdentifier(second) {
			def.Name = outline.Name(second)
		}
	case bytes.HasPrefix(first, []byte(`"`)):
		title, _, _ := bytes.Cut(bytes.TrimSpace(arguments)[1:], []byte(`"`))
		def.Name, def.Kind = outline.Name(title), outline.Test
	case !isIdentifier(first):
		def.Name = outline.Name(name)
	case bytes.HasPrefix(name, []byte("COMPAT_SYSCALL_DEFINE")):
		def.Name = "compat_sys_" + def.Name
	case bytes.HasPrefix(name, []byte("SYSCALL_DEFINE")):
		def.Name = "sys_" + def.Name
	case bytes.Contains(name, []byte("TEST")) && isIdentifier(second):
		def.Parent, def.Name = def.Name, outline.Name(second)
	}
	before := len(d.out.Defs)
	d.out.Add(def)
	return len(d.out.Defs) > before
}

func firstArguments(arguments []byte) (first, second []byte) {
	first, rest, _ := bytes.Cut(arguments, []byte(","))
	second, _, _ = bytes.Cut(rest, []byte(","))
	return bytes.TrimSpace(first), bytes.TrimSpace(second)
}
