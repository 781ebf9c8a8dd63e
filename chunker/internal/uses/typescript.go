package uses

import (
	"cmp"

	"github.com/codeindex-go/indexer/internal/search/facts"
)

// tsRules has what TypeScript adds to JavaScript.
func tsRules() map[string]rule {
	return map[string]rule{
		"type_identifier":        tsName,
		"nested_type_identifier": typeMember("module", "name"),
		"nested_identifier":      func(w *walker, n node) id { return w.use(facts.Member, w.walk(n.First()), n.Last()) },
		"predefined_type":        tsPredefined,
		"this_type":              jsThis,
		"generic_type":           tsGeneric,
		"array_type":             func(w *walker, n node) id { return w.builtin("Array", inner(w, n)) },
		"tuple_type":             tsTuple,
		"union_type":             anyChild,
		"intersection_type":      tsIntersection,
		"lookup_type":            func(w *walker, n node) id { return jsIndex(w, w.walk(n.First()), n.Last()) },
		"conditional_type":       tsConditional,
		"infer_type":             func(w *walker, n node) id { return w.defined(w.define(facts.TypeParam, n.First(), n, 0)) },
		"object_type":            tsObjectType,
		"as_expression":          tsCast,
		"type_assertion":         func(w *walker, n node) id { w.walk(n.Last()); return inner(w, n.First()) },
		"satisfies_expression":   func(w *walker, n node) id { return w.expect(n.First(), w.walk(n.Last())) },

		"function_type constructor_type":                        func(w *walker, n node) id { return jsFunction(w, w.define(facts.Function, node{}, n, 0), n, 0) },
		"template_literal_type index_type_query type_predicate": primitive,

		"type_annotation opting_type_annotation omitting_type_annotation parenthesized_type readonly_type optional_type " +
			"literal_type type_query constraint default_type non_null_expression instantiation_expression": inner,

		"interface_declaration":  tsInterface,
		"type_alias_declaration": tsAlias,
		"enum_declaration":       tsEnum,
		"internal_module module": tsNamespace,
		"ambient_declaration":    tsAmbient,
		"import_alias":           func(w *walker, n node) id { w.define(facts.Alias, n.First(), n, w.walk(n.Last())); return 0 },
	}
}

func tsName(w *walker, n node) id {
	if is(n, "undefined") {
		return null(w, n)
	}
	return typeName(w, n)
}

func tsPredefined(w *walker, n node) id {
	switch string(n.Text()) {
	case "any", "unknown", "object":
		return 0
	case "void", "never":
		return null(w, n)
	}
	return primitive(w, n)
}

func tsGeneric(w *walker, n node) id {
	typ, args := w.walk(n.Field("name")), w.values(n.Field("type_arguments"))
	switch string(n.Field("name").Text()) {
	case "ReturnType":
		return w.op(facts.Call, cmp.Or(args...), 0)
	case "InstanceType":
		return w.op(facts.New, cmp.Or(args...), 0)
	case "Awaited":
		return w.awaited(cmp.Or(args...))
	}
	return w.apply(typ, args...)
}

func tsTuple(w *walker, n node) id {
	var items []id
	for _, item := range parts(n) {
		items = append(items, w.walk(cmp.Or(item.Field("type"), item))) // it may have a label
	}
	return w.add(facts.Expr{Op: facts.Tuple, X: w.builtin("Array", w.either(items...)), N: int32(w.list(items...))})
}

func tsIntersection(w *walker, n node) id {
	bases := w.values(n)
	d := w.define(facts.Interface, node{}, n, 0)
	w.def(d).Bases = w.list(bases...)
	return w.asType(w.defined(d))
}

func tsConditional(w *walker, n node) id {
	defer w.open(facts.Block, 0)()
	then, otherwise := n.Field("consequence"), n.Field("alternative")
	w.children(n, then, otherwise)
	return w.either(w.walk(then), w.walk(otherwise))
}

func tsObjectType(w *walker, n node) id {
	d := w.define(facts.Interface, node{}, n, 0)
	var bases []id
	if clause := n.Child("index_signature").Child("mapped_type_clause"); clause.Field("type").Type() == "index_type_query" {
		bases = append(bases, w.unlisted(func() id { return w.walk(clause.Field("type").First()) })) // { [K in keyof T]: ... } has the members of T
	}
	jsMembers(w, d, n, bases)
	return w.asType(w.defined(d))
}

func tsIndexSignature(w *walker, n node) {
	leave := w.open(facts.Block, 0)
	if clause := n.Child("mapped_type_clause"); clause.Exists() {
		w.define(facts.TypeParam, clause.Field("name"), clause, 0)
		w.children(clause, clause.Field("name"))
	}
	w.walk(n.Field("index_type"))
	value := w.walk(n.Field("type"))
	leave()
	w.defineAs(facts.Field, "__index", n, value)
}

func tsCast(w *walker, n node) id {
	all := parts(n)
	if len(all) < 2 { // as const
		return inner(w, n)
	}
	typ := w.walk(all[1])
	w.expect(all[0], typ)
	return typ
}

func tsTypeParams(w *walker, d facts.DefID, n node) {
	var params []id
	for _, p := range parts(n.Field("type_parameters")) {
		bound, otherwise := w.walk(p.Field("constraint")), w.walk(p.Field("value"))
		params = append(params, w.defined(w.define(facts.TypeParam, p.Field("name"), p, cmp.Or(bound, otherwise))))
	}
	w.def(d).TypeParams = w.list(params...)
}

func tsInterface(w *walker, n node) id {
	d := w.define(facts.Interface, n.Field("name"), n, 0)
	defer w.open(facts.Block, 0)()
	tsTypeParams(w, d, n)
	jsMembers(w, d, n.Field("body"), w.values(n.Child("extends_type_clause")))
	w.def(d).Flags = facts.Structural
	return 0
}

func tsAlias(w *walker, n node) id {
	d := w.define(facts.TypeAlias, n.Field("name"), n, 0)
	defer w.open(facts.Block, 0)()
	tsTypeParams(w, d, n)
	if value := n.Field("value"); value.Type() == "object_type" && !value.Find("mapped_type_clause").Exists() {
		jsMembers(w, d, value, nil)
		w.def(d).Kind, w.def(d).Flags = facts.Interface, facts.Structural
	} else {
		typ := w.walk(value)
		w.def(d).Value = typ
	}
	return 0
}

func tsEnum(w *walker, n node) id {
	defer w.open(facts.Block, w.define(facts.Class, n.Field("name"), n, 0))()
	for _, item := range parts(n.Field("body")) {
		w.walk(item.Field("value"))
		w.def(w.define(facts.Field, jsKey(w, cmp.Or(item.Field("name"), item)), item, w.add(facts.Expr{Op: facts.Builtin}))).Flags = facts.Static
	}
	return 0
}

func tsNamespace(w *walker, n node) id {
	name := n.Field("name")
	if name.Type() == "string" { // it adds to another module
		return w.walk(n.Field("body"))
	}
	defer w.open(facts.Block, w.define(facts.Namespace, name, n, 0))()
	w.children(n.Field("body"))
	return 0
}

// tsAmbient reads what declare global defines as the file's top level.
func tsAmbient(w *walker, n node) id {
	w.children(cmp.Or(n.Child("statement_block"), n))
	return 0
}
