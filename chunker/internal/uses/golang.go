package uses

import (
	"path"
	"regexp"
	"strings"

	"github.com/codeindex-go/indexer/internal/search/facts"
)

// Go is the table of that language. Pointers are not told from what they point to.
var Go = &Table{grammar: "go", rules: map[string]rule{
	"package_clause":                func(w *walker, n node) id { w.Package = w.name(n.First().Text()); return 0 },
	"import_spec":                   goImport,
	"identifier package_identifier": ident,
	"type_identifier":               typeName,
	"nil":                           null,
	"selector_expression":           member("operand", "field"),
	"qualified_type":                typeMember("package", "name"),
	"call_expression":               goCall,
	"index_expression":              goIndex,
	"unary_expression":              goUnary,
	"binary_expression":             anyChild,
	"slice_expression":              valueOf("operand"),
	"composite_literal":             func(w *walker, n node) id { return w.expect(n.Field("body"), w.walk(n.Field("type"))) },
	"literal_value":                 goLiteral,
	"type_conversion_expression":    goConversion,
	"type_assertion_expression":     valueOf("type"),
	"type_instantiation_expression": func(w *walker, n node) id { all := w.values(n); return w.apply(all[0], all[1:]...) },

	"int_literal float_literal rune_literal interpreted_string_literal raw_string_literal true false iota": primitive,
	"parenthesized_expression parenthesized_type pointer_type literal_element variadic_argument":           inner,

	"generic_type":              generic("type", "type_arguments"),
	"type_elem type_constraint": anyChild,
	"slice_type array_type implicit_length_array_type": container("__slice", "element"),
	"map_type":                   container("__map", "key", "value"),
	"channel_type":               container("__chan", "value"),
	"struct_type interface_type": func(w *walker, n node) id { return goMembers(w, w.define(facts.Class, node{}, n, 0), n) },
	"type_spec type_alias":       goType,
	"field_declaration":          goField,

	"function_declaration method_declaration method_elem func_literal function_type": goFunction,

	"var_spec":              goVariables,
	"const_declaration":     goConstants,
	"short_var_declaration": goAssignment,
	"assignment_statement":  goAssignment,
	"receive_statement":     goAssignment,
	"range_clause":          goAssignment,
	"type_switch_statement": goTypeSwitch,

	"block if_statement for_statement expression_switch_statement expression_case default_case communication_case": block,
}}

var goVersion = regexp.MustCompile(`[/.]v\d+$`)

func goImport(w *walker, n node) id {
	spec, name := unquoted(n.Field("path")), n.Field("name")
	module := w.implied(facts.Module, 0, spec)
	switch name.Type() {
	case "dot":
		w.defineAs(facts.Alias, facts.Star, n, module)
	case "package_identifier":
		w.define(facts.Alias, name, n, module)
	case "":
		guess := strings.TrimSuffix(strings.TrimPrefix(path.Base(goVersion.ReplaceAllString(spec, "")), "go-"), "-go")
		w.def(w.defineAs(facts.Alias, strings.TrimSuffix(guess, ".go"), n, module)).Flags = facts.Guessed
		if last := path.Base(spec); last != guess && !strings.Contains(last, ".") { // as in k8s.io/api/core/v1
			w.defineAs(facts.Alias, last, n, module)
		}
	}
	return 0
}

func goCall(w *walker, n node) id {
	callee := w.walk(n.Field("function"))
	if args := n.Field("type_arguments"); args.Exists() {
		callee = w.apply(callee, w.values(args)...)
	} else if x := w.Exprs[callee]; x.Op == facts.Operator {
		w.as(facts.Called, x.X) // f[T](), or else a table of functions
	}
	args := parts(n.Field("arguments"))
	if name := n.Field("function"); len(args) > 0 && (is(name, "make") || is(name, "new")) {
		value := w.walk(args[0])
		w.children(n.Field("arguments"), args[0])
		return value
	}
	return w.call(facts.Call, callee, args)
}

// goConversion also reads f[T](x), which the grammar takes for one.
func goConversion(w *walker, n node) id {
	typ := w.walk(n.Field("type"))
	if n.Field("type").Type() != "generic_type" {
		w.walk(n.Field("operand"))
		return typ
	}
	w.named(typ).InType = false
	return w.call(facts.Call, typ, fields(n, "operand"))
}

func goIndex(w *walker, n node) id {
	operand, index := w.walk(n.Field("operand")), w.walk(n.Field("index"))
	return w.add(facts.Expr{Op: facts.Operator, X: operand, Name: w.name([]byte("__element")), N: int32(w.list(index))})
}

func goUnary(w *walker, n node) id {
	operand := w.walk(n.Field("operand"))
	if strings.HasPrefix(string(n.TextBefore(n.Field("operand"))), "<-") {
		return w.implied(facts.Operator, operand, "__key")
	}
	return operand
}

func goLiteral(w *walker, n node) id {
	typ := w.expectation(n)
	var element id
	for _, item := range parts(n) {
		if pair := parts(item); item.Type() == "keyed_element" && len(pair) == 2 {
			if item = pair[1]; pair[0].First().Type() == "identifier" {
				w.as(facts.Write, w.use(facts.Key, typ, pair[0].First()))
			} else {
				w.expect(pair[0], w.implied(facts.Operator, typ, "__key"))
			}
		}
		if element == 0 && item.First().Type() == "literal_value" {
			element = w.implied(facts.Operator, typ, "__element")
		}
		w.expect(item, element)
	}
	return typ
}

func goType(w *walker, n node) id {
	d, typ := w.define(facts.Class, n.Field("name"), n, 0), n.Field("type")
	defer w.open(facts.Block, 0)()
	goTypeParams(w, d, n)
	switch {
	case n.Type() == "type_alias":
		value := w.walk(typ)
		w.def(d).Kind, w.def(d).Value = facts.TypeAlias, value
	case typ.Type() == "struct_type" || typ.Type() == "interface_type":
		goMembers(w, d, typ)
	default:
		underlying := w.walk(typ)
		w.def(d).Bases = w.list(underlying)
	}
	return 0
}

func goTypeParams(w *walker, d facts.DefID, n node) {
	var params []id
	for declaration := range n.Field("type_parameters").Children() {
		bound := w.walk(declaration.Field("type"))
		for _, name := range fields(declaration, "name") {
			params = append(params, w.defined(w.define(facts.TypeParam, name, name, bound)))
		}
	}
	w.def(d).TypeParams = w.list(params...)
}

// goMembers reads a struct or an interface as the body of d.
func goMembers(w *walker, d facts.DefID, n node) id {
	leave := w.open(facts.Members, d)
	if n.Type() == "interface_type" {
		w.def(d).Kind, w.def(d).Flags = facts.Interface, facts.Structural
	} else {
		n = n.First()
	}
	var embedded []id
	for _, item := range parts(n) {
		if value := w.walk(item); value != 0 && item.Type() != "method_elem" {
			embedded = append(embedded, value)
		}
	}
	leave()
	w.def(d).Bases = w.list(embedded...)
	return w.asType(w.defined(d))
}

// goField returns the type of a field that is embedded.
func goField(w *walker, n node) id {
	typ, names := w.walk(n.Field("type")), fields(n, "name")
	for _, name := range names {
		w.define(facts.Field, name, n, typ)
	}
	if len(names) > 0 {
		return 0
	}
	w.defineAs(facts.Field, w.Names[w.named(typ).Name], n, typ)
	return typ
}

// goParam is a parameter, a result or a receiver. Its name may be absent.
type goParam struct {
	name node
	typ  id
}

func goFunction(w *walker, n node) id {
	d := w.define(facts.Function, n.Field("name"), n, 0)
	if n.Type() == "method_elem" || n.Type() == "method_declaration" {
		w.def(d).Kind = facts.Method
	}
	leave := w.enter(d)
	goTypeParams(w, d, n)
	receiver := goParams(w, d, n.Field("receiver"))
	if len(receiver) > 0 {
		owner := receiver[0].typ
		if w.Exprs[owner].Op == facts.Apply {
			owner = w.Exprs[owner].X
		}
		// The method's names for the parameters of its type.
		for i, name := range parts(n.Field("receiver").Find("type_arguments")) {
			w.define(facts.TypeAlias, name, name, w.op(facts.TypeArg, owner, i))
		}
		w.def(d).Owner = owner
	}
	params, results := goParams(w, d, n.Field("parameters")), goParams(w, d, n.Field("result"))
	w.def(d).Params, w.def(d).Required = w.list(goTypes(params)...), int32(len(params))
	if w.def(d).Flags&facts.Variadic != 0 {
		w.def(d).Required--
	}
	if w.frame.result = w.tuple(goTypes(results)...); len(results) == 1 {
		w.frame.result = results[0].typ
	}
	for _, group := range [][]goParam{receiver, params, results} {
		for _, p := range group {
			if p.name.Exists() {
				w.declare(facts.Parameter, p.name, p.name, p.typ)
			}
		}
	}
	w.children(n.Field("body"))
	leave()
	return w.defined(d)
}

func goTypes(params []goParam) []id {
	types := make([]id, len(params))
	for i, p := range params {
		types[i] = p.typ
	}
	return types
}

func goParams(w *walker, d facts.DefID, list node) (params []goParam) {
	if list.Exists() && list.Type() != "parameter_list" {
		return []goParam{{typ: w.walk(list)}}
	}
	for _, p := range parts(list) {
		typ, names := w.walk(p.Field("type")), fields(p, "name")
		if p.Type() == "variadic_parameter_declaration" {
			typ = w.builtin("__slice", typ)
			w.def(d).Flags |= facts.Variadic
		}
		if len(names) == 0 {
			names = []node{{}}
		}
		for _, name := range names {
			params = append(params, goParam{name, typ})
		}
	}
	return params
}

// goValues returns what each of count names is given by the right side of an assignment.
func goValues(w *walker, right node, count int) []id {
	var values []id
	if right.Type() == "expression_list" {
		values = w.values(right)
	} else {
		values = []id{w.walk(right)}
	}
	spread := make([]id, count)
	if copy(spread, values); len(values) == 1 && count > 1 && w.Exprs[values[0]].Op == facts.Call {
		for i := range spread {
			spread[i] = w.op(facts.Nth, values[0], i)
		}
	}
	return spread
}

func goVariables(w *walker, n node) id { return goSpec(w, n, 0) }

// goSpec returns the value of the first name.
func goSpec(w *walker, n node, otherwise id) id {
	typ, names := w.walk(n.Field("type")), fields(n, "name")
	values := goValues(w, n.Field("value"), max(len(names), 1))
	for i, name := range names {
		if typ != 0 {
			values[i] = typ
		} else if !n.Field("value").Exists() {
			values[i] = otherwise
		}
		if w.scope == 0 {
			w.define(facts.Variable, name, n, values[i])
		} else {
			w.declare(facts.Variable, name, n, values[i])
		}
	}
	return values[0]
}

// goConstants gives a constant that has no value the type of the one before.
func goConstants(w *walker, n node) id {
	var previous id
	for _, spec := range parts(n) {
		previous = goSpec(w, spec, previous)
	}
	return 0
}

func goAssignment(w *walker, n node) id {
	left, right := n.Field("left"), n.Field("right")
	names := parts(left)
	values := make([]id, len(names))
	if n.Type() == "range_clause" {
		over := w.walk(right)
		copy(values, []id{w.implied(facts.Operator, over, "__key"), w.implied(facts.Operator, over, "__element")})
	} else {
		values = goValues(w, right, len(names))
	}
	declares := strings.HasPrefix(w.between(left, right), ":=")
	for i, name := range names {
		switch {
		case is(name, "_"):
		case declares && !goDeclared(w, name):
			w.declare(facts.Variable, name, name, values[i])
		default:
			w.as(facts.Write, w.walk(name))
		}
	}
	return 0
}

// goDeclared reports whether the present scope has a name already, so that := only assigns to it.
func goDeclared(w *walker, name node) bool {
	const farthest = 500 // keeps a generated function from taking quadratic time
	wanted := w.name(name.Text())
	for i := len(w.Defs) - 1; i > max(0, len(w.Defs)-farthest) && w.Defs[i].Scope >= w.scope; i-- {
		if w.Defs[i].Scope == w.scope && w.Defs[i].Name == wanted {
			return true
		}
	}
	return false
}

func goTypeSwitch(w *walker, n node) id {
	defer w.open(facts.Block, 0)()
	w.walk(n.Field("initializer"))
	value, name := w.walk(n.Field("value")), n.Field("alias").First()
	if name.Exists() {
		w.declare(facts.Variable, name, name, value)
	}
	for clause := range n.Children() {
		if clause.Type() != "type_case" && clause.Type() != "default_case" {
			continue
		}
		leave, types := w.open(facts.Block, 0), fields(clause, "type")
		for _, typ := range types {
			if narrowed := w.walk(typ); len(types) == 1 && name.Exists() {
				w.narrow(name, narrowed)
			}
		}
		w.children(clause, types...)
		leave()
	}
	return 0
}
