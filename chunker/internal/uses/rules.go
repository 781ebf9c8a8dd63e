package uses

import "github.com/codeindex-go/indexer/internal/search/facts"

// The rules in this file serve many languages.

func skip(*walker, node) id { return 0 }

func ident(w *walker, n node) id { return w.use(facts.Ident, 0, n) }

func typeName(w *walker, n node) id { return w.asType(ident(w, n)) }

func null(w *walker, _ node) id { return w.add(facts.Expr{Op: facts.Null}) }

// primitive is for a number, a string or a comparison, which may have expressions inside it.
func primitive(w *walker, n node) id {
	w.children(n)
	return w.add(facts.Expr{Op: facts.Builtin})
}

// inner is for a node with the value of its first child, such as parentheses or a pointer type.
func inner(w *walker, n node) id {
	expected, all := w.expectation(n), parts(n)
	if len(all) == 0 {
		return 0
	}
	value := w.expect(all[0], expected)
	w.children(n, all[0])
	return value
}

// valueOf is for a node with the value of one field, such as a cast.
func valueOf(field string) rule {
	return func(w *walker, n node) id {
		w.children(n, n.Field(field))
		return w.walk(n.Field(field))
	}
}

func anyChild(w *walker, n node) id { return w.either(w.values(n)...) }

func block(w *walker, n node) id {
	defer w.open(facts.Block, 0)()
	w.children(n)
	return 0
}

func member(object, name string) rule {
	return func(w *walker, n node) id {
		x := w.use(facts.Member, w.walk(n.Field(object)), n.Field(name))
		w.children(n, n.Field(object), n.Field(name))
		return x
	}
}

func typeMember(object, name string) rule {
	plain := member(object, name)
	return func(w *walker, n node) id { return w.asType(plain(w, n)) }
}

// generic is for a type with arguments, which are the children of a field.
func generic(typ, args string) rule {
	return func(w *walker, n node) id { return w.apply(w.walk(n.Field(typ)), w.values(n.Field(args))...) }
}

// container is for a type that the prelude defines under a name, with some fields as its arguments.
func container(name string, argFields ...string) rule {
	return func(w *walker, n node) id {
		var args []id
		var walked []node
		for _, field := range argFields {
			args, walked = append(args, w.walk(n.Field(field))), append(walked, n.Field(field))
		}
		w.children(n, walked...)
		return w.builtin(name, args...)
	}
}

// returns is for a return statement.
func returns(w *walker, n node) id {
	for _, value := range parts(n) {
		if frame := w.frame; frame != nil {
			frame.returns = append(frame.returns, w.expect(value, frame.result))
		} else {
			w.walk(value)
		}
	}
	return 0
}

// narrow says that a variable has some type from here to the end of the present scope.
func (w *walker) narrow(name node, typ id) facts.DefID {
	d := w.defineAs(facts.Narrowing, string(name.Text()), name, typ)
	w.def(d).After = w.last()
	return d
}

// element returns what a loop over x yields.
func (w *walker) element(x id) id { return w.implied(facts.Operator, x, "__element") }

func (w *walker) awaited(x id) id { return w.implied(facts.Unwrap, x, "__awaited") }

// nth returns a part of a tuple, or of anything else what an operator yields.
func (w *walker) nth(x id, i int, operator string) id {
	if x == 0 {
		return 0
	}
	return w.add(facts.Expr{Op: facts.Nth, X: x, N: int32(i), Name: w.name([]byte(operator))})
}

const mostSampled = 8

// sample returns the type of a literal's items, from the first few.
func (w *walker) sample(items []id) id { return w.either(items[:min(len(items), mostSampled)]...) }
