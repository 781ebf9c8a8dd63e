package skeleton

import (
	"bytes"
	"slices"

	"github.com/codeindex-go/indexer/chunker/internal/outline"
)

// This file lists the symbols that a [Digester] keeps from the grammar: the fields
// of C's structs, the later names of a declaration, and named lambdas.

// fields reads the body of a struct.
type fields struct {
	name      token // the likeliest so far
	words     int   // of the declaration
	isSettled bool  // what follows is a size, a width or parameters
	hasEnum   bool  // the declaration has that word
	enumDepth int   // of the braces of an enum that is open, or 0
}

// field takes a token inside a C struct, before its brackets are counted.
func (d *Digester) field(t token) {
	f := &d.fields
	switch {
	case d.parens > 0:
		if t.kind == word && d.parens == 1 && d.last == '*' && !f.isSettled && bytes.HasSuffix(bytes.TrimRight(d.src[:t.start], " *"), []byte("(")) {
			f.name, f.words, f.isSettled = t, 2, true // a pointer to a function
		}
	case f.enumDepth > 0:
		if t.kind == word && (d.last == '{' || d.last == ',') {
			d.listToken(t, outline.Constant, outline.FindParent)
		} else if t.kind == '}' && d.braces == f.enumDepth {
			*f = fields{words: 1}
		}
	case t.kind == word:
		text := d.textOf(t)
		f.hasEnum = f.hasEnum || is(text, "enum")
		if !f.isSettled && (d.peek(0) != '(' || d.peek(1) == '*') && (f.words < 2 || d.last == '*' || !isMacroLike(text) || !d.canBeName(f.name)) {
			f.name = t
			f.words++
			if d.classOf(t) == tag { // its name is one more word of the type
				f.words = 0
			}
		}
	case t.kind == '[' || t.kind == ':':
		f.isSettled = true
	case t.kind == ';' || t.kind == ',':
		if f.words > 1 && f.name.kind == word && d.classOf(f.name) == 0 {
			d.listToken(f.name, outline.Field, outline.FindParent)
		}
		if *f = (fields{}); t.kind == ',' {
			f.words = 1
		}
	case t.kind == '{' && f.hasEnum:
		f.enumDepth = d.braces + 1
	case t.kind == '{':
		*f = fields{}
	case t.kind == '}':
		*f = fields{words: 1}
	}
}

// canBeName reports whether a word in capitals after t would be an attribute macro.
func (d *Digester) canBeName(t token) bool {
	text := d.textOf(t)
	return d.classOf(t) == 0 && !isMacroLike(text) && !bytes.HasSuffix(text, []byte("_t"))
}

func (d *Digester) listToken(t token, kind string, options outline.Option) {
	if isIdentifier(d.textOf(t)) {
		d.out.List(outline.Def{Name: outline.Name(d.textOf(t)), Kind: kind, Head: t.line, End: t.line}, options)
	}
}

// listLaterNames lists b and c of the statement "int a, *b = 0, c[2]".
func (d *Digester) listLaterNames() {
	s := d.statement
	if indexKind(s, ',') < 0 {
		return
	}
	kind := outline.Variable
	switch first := d.textOf(s[0]); {
	case is(first, "typedef") || d.inTypedef && d.followsBody():
		kind = outline.Type
	case is(first, "extern"):
		kind = outline.Declaration
	case is(first, "template") || is(first, "friend") || is(first, "using"):
		return
	}
	options := outline.FindParent
	if kind == outline.Type {
		options = 0
	}
	for i := 1; i < len(s); i++ {
		switch s[i].kind {
		case '<':
			i += closingAngle(s[i:])
		case ',':
			name := i + 1 + slices.IndexFunc(s[i+1:], func(t token) bool { return t.kind != '*' && t.kind != '&' })
			if s[name].kind == word && d.classOf(s[name]) == 0 && (name+1 == len(s) || bytes.IndexByte([]byte(",=[:"), s[name+1].kind) >= 0) {
				d.listToken(s[name], kind, options)
			}
		}
	}
}

// listInner takes the bracket that may start a lambda, or a brace, in the body of a C++ function.
func (d *Digester) listInner(t token) {
	line := bytes.TrimSpace(d.src[max(0, t.start-maxHead):t.start])
	line = bytes.TrimSpace(line[bytes.LastIndexByte(line, '\n')+1:])
	var name []byte
	if rest, ok := bytes.CutSuffix(line, []byte("=")); ok && t.kind == '[' {
		rest = bytes.TrimSpace(rest)
		if name = lastWord(rest); !bytes.HasSuffix(rest[:len(rest)-len(name)], []byte(" ")) {
			return // an assignment
		}
	} else if t.kind == '{' && (bytes.HasPrefix(line, []byte("struct ")) || bytes.HasPrefix(line, []byte("class "))) && !bytes.ContainsAny(line, "=(") {
		name = bytes.Fields(line)[1]
	}
	if isIdentifier(name) {
		handle := d.out.List(outline.Def{Name: outline.Name(name), Kind: outline.Local, Head: t.line, End: t.line}, outline.FindParent)
		d.inner = append(d.inner, inner{handle, d.braces})
	}
}

// inner is a lambda or a type whose end has not been seen.
type inner struct {
	handle outline.Handle
	braces int
}

// endInner takes a semicolon in the body of a function.
func (d *Digester) endInner() {
	for n := len(d.inner); n > 0 && d.inner[n-1].braces >= d.braces; n-- {
		d.out.EndListed(d.inner[n-1].handle, d.line)
		d.inner = d.inner[:n-1]
	}
}
