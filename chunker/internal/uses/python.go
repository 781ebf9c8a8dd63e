package uses

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/codeindex-go/indexer/internal/search/facts"
)

// Python is the table of that language. Its blocks are scopes only so that the
// resolver can tell which assignments reach a use: names belong to the function.
var Python = &Table{grammar: "python", rules: map[string]rule{
	"import_statement":        pyImport,
	"import_from_statement":   pyImportFrom,
	"future_import_statement": skip,

	"identifier":             ident,
	"none":                   null,
	"type":                   pyType,
	"attribute":              member("object", "attribute"),
	"call":                   pyCall,
	"keyword_argument":       pyKeyword,
	"subscript":              pySubscript,
	"await":                  func(w *walker, n node) id { return w.awaited(inner(w, n)) },
	"yield":                  pyYield,
	"lambda":                 pyLambda,
	"binary_operator":        pyBinary,
	"boolean_operator":       pyBoolean,
	"conditional_expression": pyConditional,
	"named_expression":       func(w *walker, n node) id { return pyBind(w, n.Field("name"), n, w.walk(n.Field("value"))) },
	"list set":               pyList,
	"dictionary":             pyDictionary,
	"tuple expression_list":  func(w *walker, n node) id { return w.tuple(w.values(n)...) },
	"list_splat":             func(w *walker, n node) id { return w.element(inner(w, n)) },

	"parenthesized_expression": inner,
	"string concatenated_string integer float true false comparison_operator not_operator unary_operator": primitive,
	"list_comprehension set_comprehension generator_expression dictionary_comprehension":                  pyComprehension,

	"assignment": pyAssignment,
	"augmented_assignment": func(w *walker, n node) id {
		w.walk(n.Field("right"))
		return w.as(facts.Write, w.walk(n.Field("left")))
	},
	"type_alias_statement": pyTypeAlias,
	"function_definition":  func(w *walker, n node) id { return pyFunction(w, n, nil) },
	"class_definition":     pyClass,
	"decorated_definition": pyDecorated,
	"return_statement":     returns,
	"for_statement":        pyFor,
	"with_statement":       pyWith,
	"assert_statement":     func(w *walker, n node) id { w.children(n); pyNarrow(w, n.First(), true); return 0 },
	"case_clause":          block,
	"case_pattern":         pyPattern,
	"block":                block,

	"if_statement elif_clause while_statement": pyIf,
	"except_clause except_group_clause":        pyExcept,
	"global_statement nonlocal_statement":      pyGlobal,
}}

// pyDefine assigns to a name in the present function, class or module.
func pyDefine(w *walker, kind facts.Kind, name, whole node, value id) facts.DefID {
	d := w.declare(kind, name, whole, value)
	def := w.def(d)
	if def.Scope, def.Flags = w.enclosing(), facts.Rebinds; kind == facts.Variable && w.Scopes[def.Scope].Kind == facts.Suite {
		def.Kind = facts.Field
	}
	return d
}

func pyImport(w *walker, n node) id {
	for _, item := range fields(n, "name") {
		module, name := item.Field("name"), item.Field("alias")
		if !name.Exists() { // import a.b defines a
			module, name = item.First(), item.First()
		}
		pyDefine(w, facts.Alias, name, n, w.implied(facts.Module, 0, string(module.Text())))
	}
	return 0
}

func pyImportFrom(w *walker, n node) id {
	module := w.implied(facts.Module, 0, string(n.Field("module_name").Text()))
	if n.Child("wildcard_import").Exists() {
		w.def(w.defineAs(facts.Alias, facts.Star, n, module)).Scope = w.enclosing()
	}
	for _, item := range fields(n, "name") {
		name := cmp.Or(item.Field("name"), item)
		pyDefine(w, facts.Alias, cmp.Or(item.Field("alias"), name), n, w.as(facts.Imported, w.use(facts.Member, module, name)))
	}
	return 0
}

func pyGlobal(w *walker, n node) id {
	for _, name := range parts(n) {
		if ident(w, name); w.frame != nil {
			w.frame.outer = append(w.frame.outer, string(name.Text()))
		}
	}
	return 0
}

// lastName returns the last part of a dotted name, which may be called or indexed.
func lastName(n node) string {
	name := string(n.Text())
	if end := strings.IndexAny(name, "(["); end >= 0 {
		name = name[:end]
	}
	return strings.TrimSpace(name[strings.LastIndexAny(name, ".@")+1:])
}

// pyCallee returns the name of the function that a node calls, without its module, or "".
func pyCallee(n node) string {
	if function := n.Field("function"); n.Type() == "call" {
		return string(cmp.Or(function.Field("attribute"), function).Text())
	}
	return ""
}

func pyCall(w *walker, n node) id {
	callee, args := w.walk(n.Field("function")), parts(n.Field("arguments"))
	if n.Field("arguments").Type() == "generator_expression" {
		args = []node{n.Field("arguments")}
	}
	switch {
	case is(n.Field("function"), "super"):
		w.walk(n.Field("arguments"))
		return w.op(facts.Super, w.self, 0)
	case is(n.Field("function"), "type") && len(args) == 1:
		return w.op(facts.TypeOf, w.walk(args[0]), 0)
	case pyCallee(n) == "cast" && len(args) == 2 && (is(n.Field("function"), "cast") || w.Exprs[w.Exprs[callee].X].Op == facts.Ident):
		w.as(facts.Called, callee)
		w.walk(args[1])
		return pyType(w, args[0])
	}
	return w.call(facts.Call, callee, args)
}

// pyKeyword reads name=value in a call. The name is a field, if a class is called.
func pyKeyword(w *walker, n node) id {
	expected := w.expectation(n)
	call := w.Exprs[expected].X
	w.as(facts.Write, w.use(facts.Key, w.Exprs[call].X, n.Field("name")))
	return w.expect(n.Field("value"), expected)
}

func pySubscript(w *walker, n node) id {
	if slices.Contains([]string{"Optional", "Union", "Annotated", "Callable", "Type", "Tuple"}, lastName(n)) {
		return pyType(w, n)
	}
	object, indexes := w.walk(n.Field("value")), fields(n, "subscript")
	var args []id
	for _, index := range indexes {
		args = append(args, w.walk(index))
	}
	if len(indexes) == 1 && indexes[0].Type() == "slice" {
		return object
	}
	if i, err := strconv.Atoi(string(n.Field("subscript").Text())); err == nil && i >= 0 {
		return w.nth(object, i, "__getitem__")
	}
	return w.add(facts.Expr{Op: facts.Operator, X: object, Name: w.name([]byte("__getitem__")), N: int32(w.list(args...))})
}

func pyYield(w *walker, n node) id {
	value := inner(w, n)
	if hasWord(n, n.First(), "from") {
		value = w.element(value)
	}
	if w.frame != nil {
		w.frame.yields = append(w.frame.yields, value)
	}
	return 0
}

func pyBinary(w *walker, n node) id {
	left, right := w.walk(n.Field("left")), w.walk(n.Field("right"))
	if w.between(n.Field("left"), n.Field("right")) == "|" {
		return w.either(left, right)
	}
	return left
}

func pyBoolean(w *walker, n node) id {
	left := w.walk(n.Field("left"))
	if !strings.Contains(string(n.Field("left").Text()), "isinstance") {
		return w.either(left, w.walk(n.Field("right")))
	}
	defer w.open(facts.Block, 0)()
	pyNarrow(w, n.Field("left"), strings.HasPrefix(w.between(n.Field("left"), n.Field("right")), "and"))
	return w.either(left, w.walk(n.Field("right")))
}

func pyConditional(w *walker, n node) id {
	all := parts(n)
	if len(all) != 3 {
		return anyChild(w, n)
	}
	w.walk(all[1])
	leave := w.open(facts.Block, 0)
	pyNarrow(w, all[1], true)
	then := w.walk(all[0])
	leave()
	return w.either(then, w.walk(all[2]))
}

// pyNarrow records what it shows of a variable's type that a test has some outcome.
func pyNarrow(w *walker, test node, outcome bool) {
	switch args := parts(test.Field("arguments")); {
	case test.Type() == "parenthesized_expression":
		pyNarrow(w, test.First(), outcome)
	case test.Type() == "not_operator":
		pyNarrow(w, test.First(), !outcome)
	case test.Type() == "boolean_operator" && strings.HasPrefix(w.between(test.Field("left"), test.Field("right")), "and") == outcome:
		pyNarrow(w, test.Field("left"), outcome)
		pyNarrow(w, test.Field("right"), outcome)
	case outcome && pyCallee(test) == "isinstance" && len(args) == 2 && args[0].Type() == "identifier":
		w.def(w.narrow(args[0], w.unlisted(func() id { return pyType(w, args[1]) }))).Scope = w.enclosing()
	}
}

func pyIf(w *walker, n node) id {
	test, body := n.Field("condition"), cmp.Or(n.Field("consequence"), n.Field("body"))
	w.walk(test)
	leave := w.open(facts.Block, 0)
	pyNarrow(w, test, true)
	w.children(body)
	leave()
	w.children(n, test, body)
	if exit := body.Last().Type(); n.Type() == "if_statement" && (exit == "return_statement" || exit == "raise_statement" || exit == "continue_statement") {
		pyNarrow(w, test, false)
	}
	return 0
}

func pyList(w *walker, n node) id { return w.builtin("list", w.sample(w.values(n))) }

func pyDictionary(w *walker, n node) id {
	var keys, values []id
	for _, item := range parts(n) {
		if item.Type() != "pair" {
			w.walk(item)
		}
		keys, values = append(keys, w.walk(item.Field("key"))), append(values, w.walk(item.Field("value")))
	}
	return w.builtin("dict", w.sample(keys), w.sample(values))
}

func pyComprehension(w *walker, n node) id {
	defer w.open(facts.Body, 0)()
	body := n.Field("body")
	for _, clause := range parts(n) {
		switch {
		case clause.Type() == "for_in_clause":
			pyBind(w, clause.Field("left"), clause, w.element(w.walk(clause.Field("right"))))
		case clause != body:
			w.walk(clause)
			pyNarrow(w, clause.First(), true)
		}
	}
	if body.Type() == "pair" {
		return w.builtin("dict", w.walk(body.Field("key")), w.walk(body.Field("value")))
	}
	return w.builtin("list", w.walk(body))
}

// pyBind assigns a value to a name, an attribute or a pattern, and returns the value.
func pyBind(w *walker, target, whole node, value id) id {
	switch target.Type() {
	case "identifier":
		if w.frame != nil && slices.Contains(w.frame.outer, string(target.Text())) {
			w.as(facts.Write, ident(w, target))
		} else {
			pyDefine(w, facts.Variable, target, whole, value)
		}
	case "attribute":
		w.as(facts.Write, w.walk(target))
		if class := w.Exprs[w.self]; w.frame != nil && class.Op == facts.Defined && (is(target.Field("object"), "self") || is(target.Field("object"), "cls")) {
			d := w.define(facts.Field, target.Field("attribute"), whole, value)
			w.def(d).Scope, w.def(d).Flags = w.def(facts.DefID(class.N)).Body, facts.Assigned
		}
	case "pattern_list", "tuple_pattern", "list_pattern", "tuple", "list", "expression_list":
		for i, part := range parts(target) {
			pyBind(w, part, whole, w.nth(value, i, "__element"))
		}
	case "as_pattern_target", "parenthesized_expression":
		if target.First().Exists() {
			pyBind(w, target.First(), whole, value)
		} else {
			pyDefine(w, facts.Variable, target, whole, value)
		}
	case "list_splat_pattern", "list_splat":
		pyBind(w, target.First(), whole, 0)
	default:
		w.walk(target)
	}
	return value
}

func pyAssignment(w *walker, n node) id {
	left, right, annotation := n.Field("left"), n.Field("right"), n.Field("type")
	if left.Type() == "identifier" && pyCallee(right) == "TypeVar" {
		w.walk(right)
		var bound id
		for _, arg := range parts(right.Field("arguments")) {
			if is(arg.Field("name"), "bound") {
				bound = w.unlisted(func() id { return pyType(w, arg.Field("value")) })
			}
		}
		pyDefine(w, facts.TypeParam, left, n, bound)
		return 0
	}
	declared := w.walk(annotation)
	if left.Type() == "identifier" && lastName(annotation) == "TypeAlias" {
		pyDefine(w, facts.TypeAlias, left, n, pyType(w, right))
		return 0
	}
	value, before := w.expect(right, declared), len(w.Defs)
	if pyBind(w, left, n, cmp.Or(declared, value)); declared != 0 && len(w.Defs) > before {
		w.Defs[len(w.Defs)-1].Flags |= facts.Declared
	}
	return value
}

func pyTypeAlias(w *walker, n node) id {
	name := n.First().Find("identifier")
	leave := w.open(facts.Block, 0)
	params := pyTypeParams(w, n.First().Find("type_parameter"))
	value := w.walk(n.Last())
	leave()
	w.def(pyDefine(w, facts.TypeAlias, name, n, value)).TypeParams = w.list(params...)
	return 0
}

func pyTypeParams(w *walker, list node) (params []id) {
	for _, param := range parts(list) {
		var bound id
		if constrained := param.Child("constrained_type"); constrained.Exists() {
			bound = w.walk(constrained.Last())
		}
		params = append(params, w.defined(w.define(facts.TypeParam, param.Find("identifier"), param, bound)))
	}
	return params
}

func pyFor(w *walker, n node) id {
	left, right, body := n.Field("left"), n.Field("right"), n.Field("body")
	element := w.element(w.walk(right))
	leave := w.open(facts.Block, 0)
	pyBind(w, left, left, element)
	w.children(body)
	leave()
	w.children(n, left, right, body)
	return 0
}

func pyWith(w *walker, n node) id {
	for _, item := range parts(n.Child("with_clause")) {
		pattern := item.First()
		if pattern.Type() == "parenthesized_expression" {
			pattern = pattern.First()
		}
		switch {
		case pattern.Type() != "as_pattern":
			w.walk(item)
		case hasWord(n, item, "async"):
			pyBind(w, pattern.Field("alias"), item, w.awaited(w.implied(facts.Operator, w.walk(pattern.First()), "__aenter__")))
		default:
			pyBind(w, pattern.Field("alias"), item, w.implied(facts.Operator, w.walk(pattern.First()), "__enter__"))
		}
	}
	w.children(n.Field("body"))
	return 0
}

func pyExcept(w *walker, n node) id {
	defer w.open(facts.Block, 0)()
	pattern := n.Child("as_pattern")
	if pattern.Exists() {
		pyBind(w, pattern.Field("alias"), pattern, pyType(w, pattern.First()))
	}
	w.children(n, pattern)
	return 0
}

// pyPattern reads a pattern of a match statement, in which a bare name is assigned to.
func pyPattern(w *walker, n node) id {
	for _, part := range parts(n) {
		switch names := parts(part); {
		case part.Type() == "identifier" && n.Type() == "keyword_pattern":
			w.use(facts.Key, 0, part)
		case part.Type() == "identifier":
			pyBind(w, part, part, 0)
		case part.Type() == "dotted_name" && len(names) == 1 && n.Type() != "class_pattern":
			pyBind(w, names[0], part, 0)
		case part.Type() == "dotted_name":
			pyType(w, part)
		default:
			pyPattern(w, part)
		}
	}
	return 0
}

func pyDecorated(w *walker, n node) id {
	var decorators []string
	for child := range n.Children() {
		if child.Type() == "decorator" {
			w.as(facts.Called, inner(w, child))
			decorators = append(decorators, lastName(child))
		}
	}
	if definition := n.Field("definition"); definition.Type() != "function_definition" {
		return w.walk(definition)
	}
	return pyFunction(w, n.Field("definition"), decorators)
}

func pyClass(w *walker, n node) id {
	outer := w.scope
	defer w.open(facts.Block, 0)()
	params, kind := pyTypeParams(w, n.Field("type_parameters")), facts.Class
	var bases []id
	for _, arg := range parts(n.Field("superclasses")) {
		if arg.Type() == "keyword_argument" {
			w.walk(arg.Field("value"))
			continue
		}
		var base id
		if arg.Type() == "subscript" {
			base = pyType(w, arg)
		} else {
			base = w.walk(arg)
		}
		var args []id
		if x := w.Exprs[base]; x.Op == facts.Apply { // those that are type variables are the class's own
			args = w.List(facts.List(x.N))
		}
		switch lastName(arg) {
		case "Protocol":
			kind = facts.Interface
			fallthrough
		case "Generic", "ABC", "object":
			params = slices.Concat(args, params)
		default:
			bases, params = append(bases, w.as(facts.Implemented, base)), append(params, args...)
		}
	}
	d := pyDefine(w, kind, n.Field("name"), n, 0)
	if w.def(d).Block, w.def(d).Bases, w.def(d).TypeParams = outer, w.list(bases...), w.list(params...); kind == facts.Interface {
		w.def(d).Flags |= facts.Structural
	}
	defer w.within(w.defined(d))()
	defer w.open(facts.Suite, d)()
	frame := w.frame
	w.frame = nil
	w.children(n.Field("body"))
	w.frame = frame
	return 0
}

// pyParam is a parameter with its declared type.
type pyParam struct {
	name node
	typ  id
}

// pyParams reads the annotations and defaults of parameters, which belong to the scope around the function.
func pyParams(w *walker, list node) (params []pyParam) {
	for _, p := range parts(list) {
		name, typ := cmp.Or(p.Field("name"), p.Find("identifier")), w.walk(p.Field("type"))
		w.walk(p.Field("value"))
		switch text := string(p.Text()); {
		case !name.Exists():
			continue
		case strings.HasPrefix(text, "**"):
			typ = w.builtin("dict", 0, typ)
		case strings.HasPrefix(text, "*"):
			typ = w.builtin("list", typ)
		}
		params = append(params, pyParam{name, typ})
	}
	return params
}

func pyFunction(w *walker, n node, decorators []string) id {
	has := func(names ...string) bool {
		return slices.ContainsFunc(decorators, func(name string) bool { return slices.Contains(names, name) })
	}
	outer, kind := w.scope, facts.Function
	if w.Scopes[w.enclosing()].Kind == facts.Suite {
		kind = facts.Method
	}
	defer w.open(facts.Block, 0)()
	pyTypeParams(w, n.Field("type_parameters"))
	params, declared := pyParams(w, n.Field("parameters")), w.walk(n.Field("return_type"))
	d, receivers := pyDefine(w, kind, n.Field("name"), n, 0), 0
	if w.def(d).Block = outer; kind == facts.Method && !has("staticmethod") && len(params) > 0 {
		params[0].typ, receivers = w.op(facts.Self, w.self, 0), 1
		if has("classmethod") || is(params[0].name, "cls") {
			params[0].typ = w.op(facts.TypeOf, params[0].typ, 0)
		}
	}
	if slices.ContainsFunc(decorators, func(name string) bool { return strings.HasSuffix(name, "property") || name == "reify" }) {
		w.def(d).Flags |= facts.Getter | facts.Declared // so that it outranks its setter
	}

	leave := w.enter(d)
	frame := w.frame
	frame.result = declared
	var types []id
	for _, p := range params {
		if param := w.define(facts.Parameter, p.name, p.name, p.typ); p.typ != 0 {
			w.def(param).Flags = facts.Declared
		}
		types = append(types, p.typ)
	}
	w.children(n.Field("body"))
	leave()

	result := w.def(d).Value
	if declared == 0 && len(frame.yields) > 0 {
		result = w.builtin("Iterator", w.either(frame.yields...))
	}
	switch {
	case has("contextmanager", "asynccontextmanager"):
		result = w.builtin("ContextManager", w.element(result))
	case hasWord(n, n.Field("name"), "async") && len(frame.yields) == 0:
		result = w.builtin("Awaitable", result)
	}
	w.def(d).Value, w.def(d).Params = result, w.list(types[receivers:]...)
	return 0
}

func pyLambda(w *walker, n node) id {
	expected, params := w.expectation(n), pyParams(w, n.Field("parameters"))
	d := w.define(facts.Function, node{}, n, 0)
	leave := w.enter(d)
	for i, p := range params {
		w.define(facts.Parameter, p.name, p.name, w.op(facts.Param, expected, i))
	}
	w.frame.result = w.walk(n.Field("body"))
	leave()
	return w.defined(d)
}
