package uses

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/codeindex-go/indexer/chunker/internal/rules"
	"github.com/codeindex-go/indexer/internal/search/facts"
)

// CSharp is the table of that language.
var CSharp = &Table{grammar: "csharp", prepare: rules.MaskCSharpInPlace, finish: hiddenWords, rules: map[string]rule{
	"using_directive": csUsing,
	"file_scoped_namespace_declaration": func(w *walker, n node) id {
		w.openNamespace(withoutSpace(n.Field("name")))
		w.children(n, n.Field("name"))
		return 0
	},
	"namespace_declaration": func(w *walker, n node) id {
		defer w.openNamespace(withoutSpace(n.Field("name")))()
		return w.walk(n.Field("body"))
	},

	"class_declaration struct_declaration interface_declaration record_declaration enum_declaration": csClass,
	"method_declaration local_function_statement constructor_declaration destructor_declaration operator_declaration " +
		"conversion_operator_declaration": csMethod,
	"property_declaration event_declaration indexer_declaration": csProperty,
	"delegate_declaration": csDelegate,
	"enum_member_declaration": func(w *walker, n node) id {
		w.walk(n.Field("value"))
		w.define(facts.Field, n.Field("name"), n, w.op(facts.Self, w.self, 0))
		return 0
	},
	"variable_declaration":               csVariables,
	"foreach_statement":                  csForeach,
	"from_clause join_clause let_clause": csRangeVariable,
	"catch_declaration declaration_expression declaration_pattern": csBinding,
	"recursive_pattern": func(w *walker, n node) id { return csPattern(w, n, 0) },
	"is_pattern_expression": func(w *walker, n node) id {
		csPattern(w, n.Field("pattern"), w.walk(n.Field("expression")))
		return w.scalar("bool")
	},
	"attribute":         csAttribute,
	"goto_statement":    skip,
	"labeled_statement": func(w *walker, n node) id { w.children(n, n.First()); return 0 },

	"identifier generic_name": func(w *walker, n node) id { return csName(w, facts.Ident, 0, n, false) },
	"qualified_name alias_qualified_name array_type nullable_type pointer_type ref_type tuple_type predefined_type": csType,
	"member_access_expression":      csMember,
	"conditional_access_expression": csConditionalAccess,
	"element_access_expression": func(w *walker, n node) id {
		w.walk(n.Field("subscript"))
		return w.implied(facts.Operator, csReceiver(w, n), "__index")
	},
	"invocation_expression": csCall,
	"object_creation_expression implicit_object_creation_expression": csNew,
	"anonymous_object_creation_expression":                           csAnonymous,
	"with_expression":                                                csWith,
	"lambda_expression anonymous_method_expression":                  csLambda,
	"argument": csArgument,
	"array_creation_expression default_expression stackalloc_expression": csTyped("type"),
	"cast_expression":                    csTyped("type"),
	"as_expression":                      csTyped("right"),
	"is_expression":                      func(w *walker, n node) id { csTyped("right")(w, n); return w.scalar("bool") },
	"typeof_expression":                  func(w *walker, n node) id { csType(w, n.Field("type")); return w.preludeType("Type") },
	"type_pattern":                       func(w *walker, n node) id { return csType(w, n.First()) },
	"implicit_array_creation_expression": func(w *walker, n node) id { return w.builtin("__array", w.sample(w.values(n.Last()))) },
	"tuple_expression":                   func(w *walker, n node) id { return w.tuple(w.values(n)...) },
	"await_expression":                   func(w *walker, n node) id { return w.awaited(w.walk(n.First())) },
	"switch_expression":                  csSwitch,
	"assignment_expression":              assignment,
	"conditional_expression":             conditional,
	"binary_expression":                  binary("bool"),
	"throw_expression":                   func(w *walker, n node) id { w.children(n); return null(w, n) },
	"return_statement":                   returns,
	"this this_expression":               func(w *walker, _ node) id { return w.op(facts.Self, w.self, 0) },
	"parenthesized_expression postfix_unary_expression prefix_unary_expression checked_expression ref_expression arrow_expression_clause": inner,

	"null_literal":      null,
	"boolean_literal":   scalarOf("bool"),
	"character_literal": scalarOf("char"),
	"integer_literal":   number("int", map[byte]string{'l': "long", 'u': "uint"}),
	"real_literal":      number("double", map[byte]string{'f': "float", 'm': "decimal"}),
	"string_literal verbatim_string_literal raw_string_literal interpolated_string_expression": instanceOf("String"),

	"block for_statement using_statement catch_clause switch_body query_expression fixed_statement": block,
}}

// hiddenWords records the names on lines that were hidden from the grammar. They could be anything.
func hiddenWords(w *walker, text []byte) {
	for line := 0; line+1 < len(w.lineStarts); line++ {
		start, end := w.lineStarts[line], w.lineStarts[line+1]
		if bytes.Equal(text[start:end], w.text[start:end]) || len(bytes.TrimSpace(w.text[start:end])) > 0 || bytes.HasPrefix(bytes.TrimSpace(text[start:end]), []byte("#")) {
			continue
		}
		s := scanner{walker: w, at: start, end: end, line: int32(line)}
		copy(w.text[start:end], text[start:end])
		for t := s.next(false); t.kind != tokenEnd; t = s.next(false) {
			if t.kind == tokenWord {
				w.useToken(facts.Unknown, 0, t)
			}
		}
	}
}

func csUsing(w *walker, n node) id {
	switch target := n.Last(); {
	case n.Field("name").Exists() && n.Field("name") != target:
		w.define(facts.Alias, n.Field("name"), n, w.as(facts.Imported, csPath(w, target, false)))
	case hasWord(n, target, "static"):
		w.defineAs(facts.Alias, facts.Star, n, w.as(facts.Imported, csPath(w, target, false)))
	default:
		w.usesNamespace(strings.TrimPrefix(withoutSpace(target), "global::"))
	}
	return 0
}

// csName reads a name with its type arguments.
func csName(w *walker, op facts.Op, x id, n node, isType bool) id {
	name, args := n, n.Child("type_argument_list")
	if args.Exists() {
		name = n.First()
	}
	value := w.use(op, x, name)
	if isType {
		w.asType(value)
	}
	if !args.Exists() {
		return value
	}
	var types []id
	for _, arg := range parts(args) {
		types = append(types, csType(w, arg))
	}
	w.named(value).Shape = uint8(min(100, max(len(types), 1+bytes.Count(args.Text(), []byte(","))*(1-min(1, len(types))))))
	return w.apply(value, types...)
}

// csPath reads a qualified name, which may start with a namespace.
func csPath(w *walker, n node, isType bool) id {
	switch n.Type() {
	case "qualified_name":
		return csName(w, facts.Member, csPath(w, n.Field("qualifier"), false), n.Field("name"), isType)
	case "alias_qualified_name":
		return csName(w, facts.Member, w.implied(facts.Module, 0, ""), n.Field("name"), isType)
	case "identifier", "generic_name":
		return csName(w, facts.Ident, 0, n, isType)
	}
	return w.walk(n)
}

// csType reads a type, which the grammar does not tell from a name. It returns 0 for var.
func csType(w *walker, n node) id {
	switch n.Type() {
	case "array_type":
		w.walk(n.Field("rank"))
		return w.builtin("__array", csType(w, n.Field("type")))
	case "nullable_type", "pointer_type", "ref_type", "scoped_type":
		return csType(w, n.Field("type"))
	case "predefined_type":
		if name := map[string]string{"string": "String", "object": "Object"}[string(n.Text())]; name != "" {
			return w.preludeType(name)
		}
		return w.scalar(string(n.Text()))
	case "tuple_type":
		return csTuple(w, n)
	}
	if is(n, "dynamic") || is(n, "var") {
		return 0
	}
	return csPath(w, n, true)
}

// csTuple makes a type whose fields are the elements, by their names and their numbers.
func csTuple(w *walker, n node) id {
	var types []id
	for _, element := range parts(n) {
		types = append(types, csType(w, element.Field("type")))
	}
	d := w.define(facts.Class, node{}, n, 0)
	leave := w.open(facts.Members, d)
	for i, element := range parts(n) {
		w.defineAs(facts.Field, csItem(i), element, types[i])
		w.define(facts.Field, element.Field("name"), element, types[i])
	}
	leave()
	return w.asType(w.defined(d))
}

func csItem(i int) string { return "Item" + string(rune('1'+i)) }

// csTyped is for an expression that has the type in a field.
func csTyped(field string) rule {
	return func(w *walker, n node) id {
		w.children(n, n.Field(field))
		return csType(w, n.Field(field))
	}
}

func csHas(n node, modifier string) bool {
	return slices.ContainsFunc(parts(n), func(child node) bool { return child.Type() == "modifier" && is(child, modifier) })
}

func csAttributes(w *walker, n node) {
	for child := range n.Children() {
		if child.Type() == "attribute_list" {
			w.walk(child)
		}
	}
}

func csAttribute(w *walker, n node) id {
	typ := csType(w, n.Field("name"))
	if use := *w.named(typ); use.Name != 0 { // [Name] may stand for NameAttribute
		use.Name = w.name([]byte(w.Names[use.Name] + "Attribute"))
		typ = w.add(use)
	}
	for _, arg := range parts(n.Child("attribute_argument_list")) {
		csInitializer(w, typ, arg)
	}
	return 0
}

func csClass(w *walker, n node) id {
	csAttributes(w, n)
	d := w.define(facts.Class, n.Field("name"), n, 0)
	if n.Type() == "interface_declaration" {
		w.def(d).Kind = facts.Interface
	}
	if csHas(n, "partial") {
		w.def(d).Flags = facts.Partial
	}
	defer w.open(facts.Block, 0)()
	csTypeParams(w, d, n)
	primary, isRecord := n.Child("parameter_list"), n.Type() == "record_declaration"
	var s signature
	if !isRecord {
		s = csParams(w, 0, primary, 0)
	}
	var bases []id
	var baseArguments node
	for _, base := range parts(n.Child("base_list")) {
		if base.Type() == "argument_list" {
			baseArguments = base
			continue
		} else if base.Type() == "primary_constructor_base_type" {
			base, baseArguments = base.First(), base.Last()
		}
		bases = append(bases, w.as(facts.Implemented, csType(w, base)))
	}
	if n.Type() == "enum_declaration" {
		bases = []id{w.preludeType("Enum")}
	}
	w.def(d).Bases = w.list(bases...)
	defer w.within(w.defined(d))()
	defer w.open(facts.Implicit, d)()
	if first := len(w.Defs); isRecord {
		s = csParams(w, 0, primary, 0)
		for i := first; i < len(w.Defs); i++ {
			if w.Defs[i].Kind == facts.Parameter {
				w.Defs[i].Kind, w.Defs[i].Flags = facts.Field, facts.Getter
			}
		}
	}
	if primary.Exists() {
		constructor := w.defineAs(facts.Method, string(n.Field("name").Text()), primary, 0)
		w.def(constructor).Flags = facts.Constructor
		s.give(w, constructor)
	}
	if baseArguments.Exists() && len(bases) > 0 {
		w.call(facts.Call, w.constructor(bases[0]), parts(baseArguments))
	}
	w.children(n.Field("body"))
	return 0
}

func csTypeParams(w *walker, d facts.DefID, n node) {
	var params []id
	for _, param := range parts(n.Child("type_parameter_list")) {
		var bounds []id
		for _, clause := range parts(n) {
			if clause.Type() != "type_parameter_constraints_clause" || !bytes.Equal(clause.First().Text(), param.Field("name").Text()) {
				continue
			}
			for _, constraint := range parts(clause)[1:] {
				if typ := constraint.Field("type"); typ.Exists() {
					bounds = append(bounds, csType(w, typ))
				}
			}
		}
		params = append(params, w.defined(w.define(facts.TypeParam, param.Field("name"), param, w.either(bounds...))))
	}
	w.def(d).TypeParams = w.list(params...)
}

// csParams reads the parameters of d, which may be 0. A lambda's get their types from what is expected.
func csParams(w *walker, d facts.DefID, list node, expected id) (s signature) {
	if list.Type() == "implicit_parameter" {
		s.add(w, list, w.op(facts.Param, expected, 0), true)
	}
	for _, p := range parts(list) {
		if p.Type() != "parameter" {
			continue
		}
		typ := cmp.Or(csType(w, p.Field("type")), w.op(facts.Param, expected, len(s.types)))
		w.children(p, p.Field("type"), p.Field("name"))
		if csHas(p, "this") && d != 0 {
			w.def(d).Receiver = typ
			w.define(facts.Parameter, p.Field("name"), p, typ)
			continue
		}
		s.add(w, p.Field("name"), typ, p.Last() == p.Field("name") && bytes.HasSuffix(p.Text(), p.Last().Text()))
	}
	if name := list.Field("name"); name.Exists() { // after params
		if s.add(w, name, csType(w, list.Field("type")), false); d != 0 {
			w.def(d).Flags |= facts.Variadic
		}
	}
	return s
}

// csExplicit hides the member of an interface that a class implements under the interface's name.
func csExplicit(w *walker, d facts.DefID, n node) {
	if specifier := n.Child("explicit_interface_specifier"); specifier.Exists() {
		csType(w, specifier.First())
		w.def(d).Flags |= facts.Optional
	}
}

func csMethod(w *walker, n node) id {
	csAttributes(w, n)
	name := n.Field("name")
	if n.Type() == "destructor_declaration" {
		name = node{}
	}
	d := w.define(facts.Method, name, n, 0)
	switch {
	case n.Type() == "local_function_statement":
		w.def(d).Kind = facts.Function
	case n.Type() == "constructor_declaration":
		w.def(d).Flags = facts.Constructor
	case csHas(n, "static"):
		w.def(d).Flags = facts.Static
	}
	csExplicit(w, d, n)
	defer w.enter(d)()
	csSignature(w, d, n)
	if chained := n.Child("constructor_initializer"); chained.Exists() {
		w.chainedConstructor(chained, bytes.Contains(chained.TextBefore(chained.First()), []byte("base")), parts(chained.First()))
	}
	w.expect(n.Field("body"), w.frame.result)
	return 0
}

func csSignature(w *walker, d facts.DefID, n node) {
	csTypeParams(w, d, n)
	w.frame.result = csType(w, cmp.Or(n.Field("returns"), n.Field("type")))
	s := csParams(w, d, n.Field("parameters"), 0)
	s.give(w, d)
}

// csDelegate defines another name for a type of function.
func csDelegate(w *walker, n node) id {
	csAttributes(w, n)
	d := w.define(facts.TypeAlias, n.Field("name"), n, 0)
	function := w.define(facts.Function, node{}, n, 0)
	leave := w.enter(function)
	csSignature(w, function, n)
	leave()
	value := w.defined(function)
	w.def(d).Value, w.def(d).TypeParams, w.def(function).TypeParams = value, w.def(function).TypeParams, 0
	return 0
}

func csProperty(w *walker, n node) id {
	csAttributes(w, n)
	typ := csType(w, n.Field("type"))
	d := w.define(facts.Field, n.Field("name"), n, typ)
	if w.def(d).Flags = facts.Getter; n.Type() == "indexer_declaration" {
		w.def(d).Name = w.name([]byte("__index"))
	}
	csExplicit(w, d, n)
	defer w.enter(w.define(facts.Function, node{}, n, 0))()
	w.frame.result = typ
	csParams(w, 0, n.Field("parameters"), 0)
	w.defineAs(facts.Parameter, "value", n, typ)
	w.walk(n.Field("accessors"))
	w.expect(n.Field("value"), typ)
	return 0
}

func csLambda(w *walker, n node) id {
	expected := w.expectation(n)
	d := w.define(facts.Function, node{}, n, 0)
	leave := w.enter(d)
	s := csParams(w, d, n.Field("parameters"), expected)
	s.give(w, d)
	w.lambdaBody(cmp.Or(n.Field("body"), n.Child("block")))
	if bytes.HasPrefix(bytes.TrimPrefix(n.Text(), []byte("static ")), []byte("async")) {
		w.frame.result = w.builtin("Task", w.either(w.frame.returns...))
	}
	leave()
	return w.defined(d)
}

func csVariables(w *walker, n node) id {
	typ := csType(w, n.Field("type"))
	for _, v := range parts(n) {
		if v.Type() != "variable_declarator" {
			continue
		}
		var value id
		if v.Last() != v.First() {
			value = w.expect(v.Last(), typ)
		}
		if w.Scopes[w.scope].Kind == facts.Implicit {
			w.define(facts.Field, v.First(), v, typ)
		} else {
			csDeclare(w, v.First(), cmp.Or(typ, value))
		}
	}
	return 0
}

// csDeclare defines a variable, or one for each part of a tuple.
func csDeclare(w *walker, target node, value id) {
	switch target.Type() {
	case "identifier":
		w.declare(facts.Variable, target, target, value)
	case "tuple_pattern", "parenthesized_variable_designation":
		for i, part := range parts(target) {
			if w.Exprs[value].Op == facts.Tuple {
				csDeclare(w, part, w.op(facts.Nth, value, i))
			} else {
				csDeclare(w, part, w.implied(facts.Member, value, csItem(i)))
			}
		}
	default:
		w.walk(target)
	}
}

func csForeach(w *walker, n node) id {
	element := w.element(w.walk(n.Field("right")))
	defer w.open(facts.Block, 0)()
	csDeclare(w, n.Field("left"), cmp.Or(csType(w, n.Field("type")), element))
	w.walk(n.Field("body"))
	return 0
}

func csRangeVariable(w *walker, n node) id {
	all := slices.DeleteFunc(parts(n), func(child node) bool { return child == n.Field("type") })
	if len(all) < 2 {
		return 0
	}
	value := w.walk(all[1])
	if n.Type() != "let_clause" {
		value = w.element(value)
	}
	csDeclare(w, all[0], cmp.Or(csType(w, n.Field("type")), value))
	w.children(n, all[0], all[1], n.Field("type"))
	return 0
}

// csBinding reads a type and a name. Those of an out argument have the parameter's type.
func csBinding(w *walker, n node) id {
	expected := w.expectation(n)
	typ := cmp.Or(csType(w, n.Field("type")), expected)
	csDeclare(w, n.Field("name"), typ)
	return typ
}

func csPattern(w *walker, n node, subject id) id {
	switch n.Type() {
	case "recursive_pattern":
		subject = cmp.Or(csType(w, n.Field("type")), subject)
		for _, sub := range parts(n.Child("property_pattern_clause")) {
			var value id
			if sub.First().Type() == "identifier" {
				value = w.use(facts.Member, subject, sub.First())
			} else if sub.First() != sub.Last() {
				w.looseWords(sub.First())
			}
			csPattern(w, sub.Last(), value)
		}
		w.walk(n.Child("positional_pattern_clause"))
		csDeclare(w, n.Field("name"), subject)
	case "var_pattern":
		csDeclare(w, n.Last(), subject)
	case "negated_pattern", "parenthesized_pattern", "and_pattern", "or_pattern":
		for _, part := range parts(n) {
			csPattern(w, part, subject)
		}
	default:
		w.expect(n, subject)
	}
	return 0
}

func csSwitch(w *walker, n node) id {
	subject := w.walk(n.First())
	var values []id
	for _, arm := range parts(n) {
		if arm.Type() == "switch_expression_arm" {
			leave := w.open(facts.Block, 0)
			csPattern(w, arm.First(), subject)
			w.walk(arm.Child("when_clause"))
			values = append(values, w.walk(arm.Last()))
			leave()
		}
	}
	return w.sample(values)
}

// csReceiver reads what stands before a dot or a bracket. The grammar has no node for this and base.
func csReceiver(w *walker, n node) id {
	switch object := n.Field("expression"); {
	case object.Exists():
		return w.walk(object)
	case bytes.HasPrefix(n.Text(), []byte("base")):
		return w.op(facts.Super, w.self, 0)
	}
	return w.op(facts.Self, w.self, 0)
}

func csMember(w *walker, n node) id {
	return csName(w, facts.Member, csReceiver(w, n), n.Field("name"), false)
}

func csConditionalAccess(w *walker, n node) id {
	object := w.walk(n.Field("condition"))
	if bytes.HasPrefix(n.Text(), []byte("this?")) {
		object = w.op(facts.Self, w.self, 0)
	}
	if n.Last().Type() == "member_binding_expression" {
		return csName(w, facts.Member, object, n.Last().Field("name"), false)
	}
	w.walk(n.Last())
	return w.implied(facts.Operator, object, "__index")
}

func csCall(w *walker, n node) id {
	if is(n.Field("function"), "nameof") {
		w.walk(n.Field("arguments"))
		return w.preludeType("String")
	}
	return w.call(facts.Call, w.walk(n.Field("function")), parts(n.Field("arguments")))
}

// csArgument gives no type to one that is named, since it need not be in its parameter's place.
func csArgument(w *walker, n node) id {
	expected, value := w.expectation(n), n.Last()
	switch {
	case n.Field("name").Exists():
		w.children(n, n.Field("name"))
		return 0
	case is(n, "this"):
		return w.op(facts.Self, w.self, 0)
	}
	return w.expect(value, expected)
}

func csNew(w *walker, n node) id {
	typ := w.expectation(n)
	constructor := w.add(facts.Expr{Op: facts.Construct, X: typ})
	if n.Field("type").Exists() {
		typ = csType(w, n.Field("type"))
		constructor = w.constructor(typ)
	}
	w.call(facts.Call, constructor, parts(n.Child("argument_list")))
	csInitializer(w, typ, n.Child("initializer_expression"))
	return typ
}

// csInitializer reads the members that are set on a new object, or the items of a collection.
func csInitializer(w *walker, typ id, n node) {
	for _, item := range parts(n) {
		name, value := item.Field("left"), item.Field("right")
		if item.Type() != "assignment_expression" || name.Type() != "identifier" {
			w.expect(item, w.element(typ))
			continue
		}
		if member := w.as(facts.Write, w.use(facts.Member, typ, name)); value.Type() == "initializer_expression" {
			csInitializer(w, member, value)
		} else {
			w.expect(value, member)
		}
	}
}

func csWith(w *walker, n node) id {
	value := w.walk(n.First())
	for _, item := range parts(n) {
		if item.Type() == "with_initializer" {
			w.expect(item.Last(), w.as(facts.Write, w.use(facts.Member, value, item.First())))
		}
	}
	return value
}

func csAnonymous(w *walker, n node) id {
	d := w.define(facts.Class, node{}, n, 0)
	defer w.open(facts.Members, d)()
	all := parts(n)
	for i := 0; i < len(all); i++ {
		if i+1 < len(all) && w.between(all[i], all[i+1]) == "=" {
			w.define(facts.Field, all[i], all[i], w.walk(all[i+1]))
			i++
		} else {
			value := w.walk(all[i])
			w.defineAs(facts.Field, w.Names[w.named(value).Name], all[i], value)
		}
	}
	return w.asType(w.defined(d))
}
