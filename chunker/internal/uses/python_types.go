package uses

import (
	"bytes"

	"github.com/codeindex-go/indexer/internal/search/facts"
)

// pyType reads an annotation. It goes by the text, since any part may be written inside a string.
func pyType(w *walker, n node) id {
	if !n.Exists() {
		return 0
	}
	line, _ := n.Lines()
	r := annotation{walker: w, whole: n, at: n.Start(), end: n.Start() + len(n.Text()), line: line}
	typ := r.union()
	pyCallsIn(w, n)
	return typ
}

// pyCallsIn walks the calls in an annotation, as in Annotated[int, Field(gt=0)].
func pyCallsIn(w *walker, n node) {
	if n.Type() == "call" {
		w.walk(n)
		return
	}
	for child := range n.Children() {
		pyCallsIn(w, child)
	}
}

// annotation is a parser of types, over part of the walker's text.
type annotation struct {
	*walker
	whole         node
	at, end, line int
	depth         int
}

// peek returns the next byte that is no space, quote or comment, or 0 at the end.
func (r *annotation) peek() byte {
	for inComment := false; r.at < r.end; r.at++ {
		c := r.text[r.at]
		if inComment = c == '#' || inComment && c != '\n'; !inComment && c > ' ' && c != '"' && c != '\'' && c != '\\' {
			return c
		}
	}
	return 0
}

func (r *annotation) take(c byte) bool {
	found := r.peek() == c
	if found {
		r.at++
	}
	return found
}

func (r *annotation) union() id {
	const deepest = 50 // brackets in a string have passed no other guard
	if r.depth++; r.depth > deepest {
		r.at = r.end
	}
	all := []id{r.single()}
	for r.take('|') {
		all = append(all, r.single())
	}
	r.depth--
	return r.either(all...)
}

// items reads types up to a closing bracket.
func (r *annotation) items() (all []id) {
	for r.peek() != 0 && !r.take(']') && !r.take(')') {
		before := r.at
		if item := r.union(); r.at > before {
			all = append(all, item)
		} else {
			r.at++ // a comma, or what is no type
		}
	}
	return all
}

// skipRest passes all up to the bracket that closes the present one.
func (r *annotation) skipRest() {
	for depth := 1; depth > 0 && r.at < r.end; r.at++ {
		switch r.text[r.at] {
		case '[', '(':
			depth++
		case ']', ')':
			depth--
		}
	}
}

// dotted reads a name such as a.b.C, and returns it with its last part.
func (r *annotation) dotted() (x id, last string) {
	for op := facts.Ident; isWordByte(r.peek()); op = facts.Member {
		start := r.at
		for r.at < r.end && isWordByte(r.text[r.at]) {
			r.at++
		}
		x, last = r.useAt(op, x, start, r.at, &r.line), string(r.text[start:r.at])
		if !r.take('.') {
			break
		}
	}
	return x, last
}

func (r *annotation) single() id {
	switch {
	case r.take('['): // the parameters of a Callable
		return r.tuple(r.items()...)
	case r.take('('): // or the classes of isinstance and except
		return r.either(r.items()...)
	case r.peek() == '.' && bytes.HasPrefix(r.text[r.at:r.end], []byte("...")):
		r.at += len("...")
		return r.add(facts.Expr{Op: facts.Null})
	}
	first := len(r.Exprs)
	x, name := r.dotted()
	if r.take('(') { // pyCallsIn reads it
		r.Exprs = r.Exprs[:first]
		r.skipRest()
		return 0
	}
	r.asType(x)
	if r.take('[') {
		return r.generic(x, name)
	}
	switch name {
	case "None":
		return r.add(facts.Expr{Op: facts.Null})
	case "Self":
		return r.op(facts.Self, r.self, 0)
	case "Any", "object", "type", "Type", "Callable", "Final", "ClassVar":
		return 0
	}
	return x
}

// generic reads the arguments of the type x.
func (r *annotation) generic(x id, name string) id {
	switch name {
	case "Literal":
		for r.at < r.end && r.text[r.at] != '"' && r.text[r.at] != '\'' && r.text[r.at] != ']' { // members of an enum
			if isWordByte(r.text[r.at]) {
				r.dotted()
			} else {
				r.at++
			}
		}
		r.skipRest()
		return r.add(facts.Expr{Op: facts.Builtin})
	case "Annotated":
		defer r.skipRest()
		return r.union()
	}
	args := r.items()
	switch name {
	case "Optional", "Union", "ClassVar", "Final", "Required", "NotRequired", "ReadOnly", "InitVar", "Mapped":
		return r.either(args...)
	case "type", "Type":
		return r.op(facts.TypeOf, r.either(args...), 0)
	case "tuple", "Tuple":
		if len(args) == 2 && r.Exprs[args[1]].Op == facts.Null {
			return r.builtin("list", args[0])
		}
		return r.tuple(args...)
	case "Callable":
		if len(args) != 2 {
			return 0
		}
		d := r.define(facts.Function, node{}, r.whole, args[1])
		if params := r.Exprs[args[0]]; params.Op == facts.Tuple {
			r.def(d).Params = facts.List(params.N)
		}
		return r.defined(d)
	}
	return r.apply(x, args...)
}
