package uses

import (
	"bytes"
	"cmp"
	"strconv"
	"unicode"

	"github.com/codeindex-go/indexer/internal/search/facts"
)

func rustBlock(w *walker, n node) (value id) {
	defer w.open(facts.Block, 0)()
	for _, child := range parts(n) {
		if value = 0; child.Type() != "expression_statement" {
			value = w.walk(child)
		} else if v := w.walk(child.First()); !bytes.HasSuffix(child.Text(), []byte(";")) || w.Exprs[v].Op == facts.Null {
			value = v
		}
	}
	return value
}

func rustLet(w *walker, n node) id {
	typ := w.walk(n.Field("type"))
	value := w.expect(n.Field("value"), typ)
	w.walk(n.Field("alternative"))
	if bytes.Contains(n.Field("type").Text(), []byte("_>")) { // its arguments are left to be inferred
		typ = cmp.Or(value, typ)
	}
	rustPattern(w, n.Field("pattern"), cmp.Or(typ, value))
	return 0
}

func rustIf(w *walker, n node) id {
	leave := w.open(facts.Block, 0)
	w.walk(n.Field("condition"))
	value := w.walk(n.Field("consequence"))
	leave()
	return rustBranches(w, []id{value, w.walk(n.Field("alternative"))})
}

// rustBranches returns the value of some branches, which all have one type.
func rustBranches(w *walker, values []id) id {
	var known []id
	for _, value := range values {
		if value != 0 && w.Names[w.Exprs[value].Name] != "None" {
			known = append(known, value)
		}
	}
	return w.sample(known)
}

func rustMatch(w *walker, n node) id {
	subject := w.walk(n.Field("value"))
	var values []id
	for _, arm := range parts(n.Field("body")) {
		leave, pattern := w.open(facts.Block, 0), arm.Field("pattern")
		if pattern.First() != pattern.Field("condition") {
			rustPattern(w, pattern.First(), subject)
		}
		w.walk(pattern.Field("condition"))
		values = append(values, w.walk(arm.Field("value")))
		leave()
	}
	return rustBranches(w, values)
}

func rustFor(w *walker, n node) id {
	element := w.element(w.walk(n.Field("value")))
	defer w.open(facts.Block, 0)()
	rustPattern(w, n.Field("pattern"), element)
	w.walk(n.Field("body"))
	return 0
}

// rustPattern defines the variables in a pattern that a value is matched with.
func rustPattern(w *walker, n node, value id) {
	switch n.Type() {
	case "identifier":
		if text := n.Text(); len(text) > 0 && unicode.IsUpper(rune(text[0])) {
			ident(w, n)
		} else {
			w.declare(facts.Variable, n, n, value)
		}
	case "tuple_pattern":
		for _, part := range parts(n) {
			rustPattern(w, part, w.op(facts.Nth, value, w.place(n, part)))
		}
	case "tuple_struct_pattern":
		typ := w.walk(n.Field("type"))
		for _, part := range parts(n)[1:] {
			if name := rustWrapped[string(n.Field("type").Text())]; name != "" {
				rustPattern(w, part, w.implied(facts.Member, value, name))
			} else {
				rustPattern(w, part, w.dotted(w.implied(facts.Member, typ, strconv.Itoa(w.place(n, part)))))
			}
		}
	case "struct_pattern":
		typ := w.walk(n.Field("type"))
		for _, part := range parts(n)[1:] {
			field := w.dotted(w.use(facts.Member, typ, part.Field("name")))
			if part.Field("name").Type() == "shorthand_field_identifier" {
				w.declare(facts.Variable, part.Field("name"), part, field)
			}
			rustPattern(w, part.Field("pattern"), field)
		}
	case "slice_pattern":
		for _, part := range parts(n) {
			rustPattern(w, part, w.element(value))
		}
	case "or_pattern", "ref_pattern", "mut_pattern", "reference_pattern", "captured_pattern":
		for _, part := range parts(n) {
			rustPattern(w, part, value)
		}
	default:
		w.walk(n)
	}
}

var rustWrapped = map[string]string{"Some": "__ok", "Ok": "__ok", "Err": "__err", "Poll::Ready": "__ok"}

// place returns the number of a part of a pattern. It counts commas, since the grammar has no node for _.
func (w *walker) place(pattern, part node) int {
	count := bytes.Count(pattern.TextBefore(part), []byte(","))
	for child := range pattern.Children() {
		if child == part {
			break
		}
		count -= bytes.Count(child.Text(), []byte(","))
	}
	return max(count, 0)
}

func (w *walker) dotted(x id) id {
	if x != 0 {
		w.Exprs[x].Shape = facts.Dotted
	}
	return x
}

func rustField(w *walker, n node) id {
	object, name := w.walk(n.Field("value")), n.Field("field")
	if i, err := strconv.Atoi(string(name.Text())); err == nil {
		return w.nth(object, i, string(name.Text()))
	}
	return w.dotted(w.use(facts.Member, object, name))
}

func rustIndex(w *walker, n node) id {
	object := w.walk(n.First())
	if w.children(n, n.First()); n.Last().Type() == "range_expression" {
		return object
	}
	return w.implied(facts.Operator, object, "__index")
}

func rustLiteral(w *walker, n node) id {
	typ := w.asType(w.walk(n.Field("name")))
	for _, item := range parts(n.Field("body")) {
		switch item.Type() {
		case "field_initializer":
			w.expect(item.Field("value"), w.as(facts.Write, w.dotted(w.use(facts.Member, typ, item.Field("field")))))
		case "shorthand_field_initializer":
			w.as(facts.Write, w.dotted(w.use(facts.Member, typ, item.Last())))
			w.walk(item.Last())
		default:
			w.walk(item)
		}
	}
	return typ
}
