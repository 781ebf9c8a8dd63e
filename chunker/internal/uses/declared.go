package uses

import (
	"strings"

	"github.com/codeindex-go/indexer/internal/search/facts"
)

// What is in this file serves the languages that declare their types and overload their functions.

// scalar returns a value of a built-in type, whose name tells overloads apart.
func (w *walker) scalar(name string) id {
	return w.add(facts.Expr{Op: facts.Builtin, Name: w.name([]byte(name))})
}

// scalarOf is the rule for a literal, or an operation, that always has one built-in type.
func scalarOf(name string) rule {
	return func(w *walker, n node) id {
		w.children(n)
		return w.scalar(name)
	}
}

// instanceOf is the same for a type of the prelude.
func instanceOf(name string) rule {
	return func(w *walker, n node) id {
		w.children(n)
		return w.preludeType(name)
	}
}

func (w *walker) preludeType(name string) id {
	x := w.asType(w.implied(facts.Ident, 0, name))
	w.Exprs[x].Scope = 0
	return x
}

// number is the rule for a literal whose last letter may give its type.
func number(plain string, bySuffix map[byte]string) rule {
	return func(w *walker, n node) id {
		if text := n.Text(); len(text) > 0 && bySuffix[text[len(text)-1]|0x20] != "" {
			return w.scalar(bySuffix[text[len(text)-1]|0x20])
		}
		return w.scalar(plain)
	}
}

// binary gives an operation the type that it has in Java and C#.
func binary(boolean string) rule {
	return func(w *walker, n node) id {
		left, right := w.walk(n.Field("left")), w.walk(n.Field("right"))
		switch operator := w.between(n.Field("left"), n.Field("right")); operator {
		case "==", "!=", "<", ">", "<=", ">=", "&&", "||":
			return w.scalar(boolean)
		case "??":
			return w.either(left, right)
		}
		if x := w.Exprs[right]; x.Line == 0 && x.Name != 0 && w.Names[x.Name] != "int" && w.Names[x.Name] != "char" && w.Names[w.Exprs[left].Name] != "String" && x.X == 0 {
			return right // a literal of a wider type
		}
		return left
	}
}

func conditional(w *walker, n node) id {
	w.walk(n.Field("condition"))
	return w.either(w.walk(n.Field("consequence")), w.walk(n.Field("alternative")))
}

func assignment(w *walker, n node) id {
	left := w.as(facts.Write, w.walk(n.Field("left")))
	w.expect(n.Field("right"), left)
	return left
}

// constructor records that a type is constructed where it is named, and returns what is to be called.
func (w *walker) constructor(typ id) id {
	if typ == 0 {
		return 0
	}
	use := *w.named(typ)
	return w.add(facts.Expr{Op: facts.Construct, X: typ, Name: use.Name, Line: use.Line, Column: use.Column})
}

// callWith is call for arguments that have been read.
func (w *walker) callWith(callee id, args []id) id {
	call := w.add(facts.Expr{Op: facts.Call, X: callee, N: int32(w.list(args...))})
	use := w.named(callee)
	use.Role, use.N = facts.Called, int32(call)
	return call
}

// openNamespace enters one whose name may have dots.
func (w *walker) openNamespace(name string) (leave func()) {
	outer := w.scope
	for part := range strings.SplitSeq(name, ".") {
		w.open(facts.Block, w.defineAs(facts.Namespace, part, node{}, 0))
	}
	return func() { w.scope = outer }
}

func (w *walker) usesNamespace(name string) {
	w.defineAs(facts.Alias, facts.Using, node{}, w.implied(facts.Module, 0, name))
}

// withoutSpace returns a dotted name.
func withoutSpace(n node) string { return strings.Join(strings.Fields(string(n.Text())), "") }

// signature collects a function's parameters.
type signature struct {
	types    []id
	required int
}

func (s *signature) add(w *walker, name node, typ id, isRequired bool) {
	if s.types = append(s.types, typ); isRequired {
		s.required = len(s.types)
	}
	if name.Exists() {
		w.define(facts.Parameter, name, name, typ)
	}
}

func (s *signature) give(w *walker, d facts.DefID) {
	w.def(d).Params, w.def(d).Required = w.list(s.types...), int32(s.required)
}

// lambdaBody reads a block, or else an expression that is the result.
func (w *walker) lambdaBody(body node) {
	if value := w.walk(body); body.Type() != "block" || value != 0 {
		if value == 0 {
			value = w.add(facts.Expr{Op: facts.Unknown})
		}
		w.frame.returns = append(w.frame.returns, value)
	}
}

// chainedConstructor records that a constructor calls another of its class, or one of its base.
func (w *walker) chainedConstructor(at node, isBase bool, args []node) {
	var typ id
	if w.self != 0 {
		class := w.def(facts.DefID(w.Exprs[w.self].N))
		name := class.Name
		if typ = w.self; isBase && class.Bases != 0 {
			typ = w.List(class.Bases)[0]
			name = w.named(typ).Name
		}
		line, column := w.position(at)
		typ = w.add(facts.Expr{Op: facts.Construct, X: w.op(facts.Self, typ, 0), Name: name, Line: line, Column: column})
	}
	w.call(facts.Call, typ, args)
}
