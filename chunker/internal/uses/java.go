package uses

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/codeindex-go/indexer/internal/search/facts"
)

// Java is the table of that language.
var Java = &Table{grammar: "java", rules: map[string]rule{
	"package_declaration": func(w *walker, n node) id {
		w.Package = w.name([]byte(withoutSpace(n.Child("scoped_identifier", "identifier"))))
		return 0
	},
	"import_declaration": javaImport,
	"module_declaration break_statement continue_statement": skip,
	"labeled_statement": func(w *walker, n node) id { w.children(n, n.First()); return 0 },

	"class_declaration interface_declaration enum_declaration record_declaration annotation_type_declaration":        javaClass,
	"method_declaration constructor_declaration compact_constructor_declaration annotation_type_element_declaration": javaMethod,
	"field_declaration constant_declaration local_variable_declaration":                                              javaVariables,
	"resource catch_formal_parameter enhanced_for_statement instanceof_expression":                                   javaBinding,
	"type_pattern record_pattern_component":                                                                          javaPattern,
	"enum_constant":                                                                                                  javaEnumConstant,
	"annotation marker_annotation":                                                                                   javaAnnotation,

	"identifier":        ident,
	"type_identifier":   typeName,
	"scoped_identifier": member("scope", "name"),
	"scoped_type_identifier": func(w *walker, n node) id {
		return w.asType(w.use(facts.Member, javaQualifier(w, n.First()), n.Last()))
	},
	"generic_type":            func(w *walker, n node) id { return w.apply(w.walk(n.First()), w.values(n.Child("type_arguments"))...) },
	"array_type":              func(w *walker, n node) id { return javaArray(w, w.walk(n.Field("element")), n.Field("dimensions")) },
	"wildcard annotated_type": func(w *walker, n node) id { w.children(n, n.Last()); return w.walk(n.Last()) },
	"catch_type type_bound":   anyChild,
	"integral_type floating_point_type boolean_type void_type": func(w *walker, n node) id { return w.scalar(string(n.Text())) },

	"this":                            func(w *walker, _ node) id { return w.op(facts.Self, w.self, 0) },
	"super":                           func(w *walker, _ node) id { return w.op(facts.Super, w.self, 0) },
	"field_access":                    javaFieldAccess,
	"method_invocation":               javaCall,
	"method_reference":                javaMethodReference,
	"object_creation_expression":      javaNew,
	"explicit_constructor_invocation": javaConstructorCall,
	"lambda_expression":               javaLambda,
	"switch_expression":               javaSwitch,
	"array_creation_expression":       javaNewArray,
	"array_access":                    func(w *walker, n node) id { w.walk(n.Field("index")); return w.element(w.walk(n.Field("array"))) },
	"class_literal":                   func(w *walker, n node) id { return w.apply(w.preludeType("Class"), w.walk(n.First())) },
	"cast_expression": func(w *walker, n node) id {
		typ := w.walk(n.Field("type"))
		w.expect(n.Field("value"), typ)
		return typ
	},
	"assignment_expression":                     assignment,
	"ternary_expression":                        conditional,
	"binary_expression":                         binary("boolean"),
	"update_expression":                         func(w *walker, n node) id { return w.as(facts.Write, inner(w, n)) },
	"parenthesized_expression unary_expression": inner,
	"return_statement":                          returns,

	"null_literal":      null,
	"true false":        scalarOf("boolean"),
	"character_literal": scalarOf("char"),
	"string_literal":    instanceOf("String"),
	"decimal_integer_literal hex_integer_literal octal_integer_literal binary_integer_literal": number("int", map[byte]string{'l': "long"}),
	"decimal_floating_point_literal hex_floating_point_literal":                                number("double", map[byte]string{'f': "float"}),

	"block for_statement catch_clause try_with_resources_statement switch_rule": block,
}}

func javaImport(w *walker, n node) id {
	path := n.First()
	parts := strings.Split(withoutSpace(path), ".")
	isStar, isStatic := n.Child("asterisk").Exists(), hasWord(n, path, "static")
	if isStar && !isStatic && !unicode.IsUpper(rune((parts[len(parts)-1] + " ")[0])) {
		w.usesNamespace(withoutSpace(path))
		return 0
	}
	var read func(n node) id
	read = func(n node) id {
		if text := withoutSpace(n); n != path && strings.ToLower(text) == text || n.Type() != "scoped_identifier" {
			return w.implied(facts.Module, 0, text)
		}
		return w.as(facts.Imported, w.use(facts.Member, read(n.Field("scope")), n.Field("name")))
	}
	if value := read(path); isStar {
		w.defineAs(facts.Alias, facts.Star, n, value)
	} else {
		w.defineAs(facts.Alias, parts[len(parts)-1], n, value)
	}
	return 0
}

// javaQualifier reads what stands before a dot in the name of a type, which may be a package.
func javaQualifier(w *walker, n node) id {
	if text := withoutSpace(n); strings.ToLower(text) == text {
		return w.implied(facts.Module, 0, text)
	}
	return w.walk(n)
}

func javaArray(w *walker, element id, dimensions node) id {
	for range bytes.Count(dimensions.Text(), []byte("[")) {
		element = w.builtin("__array", element)
	}
	return element
}

func javaHas(n node, modifier string) bool {
	return slices.Contains(strings.Fields(string(n.Child("modifiers").Text())), modifier)
}

func javaClass(w *walker, n node) id {
	w.walk(n.Child("modifiers"))
	d := w.define(facts.Class, n.Field("name"), n, 0)
	if n.Type() == "interface_declaration" {
		w.def(d).Kind = facts.Interface
	}
	defer w.open(facts.Block, 0)()
	javaTypeParams(w, d, n)
	var bases []id
	for _, base := range slices.Concat(parts(n.Field("superclass")), parts(n.Field("interfaces").First()), parts(n.Child("extends_interfaces").First())) {
		bases = append(bases, w.as(facts.Implemented, w.walk(base)))
	}
	if n.Type() == "enum_declaration" {
		bases = append(bases, w.apply(w.preludeType("Enum"), w.asType(w.defined(d))))
	}
	w.walk(n.Field("permits"))
	javaBody(w, d, bases, n.Field("parameters"), n.Field("body"))
	return 0
}

// javaBody reads the members of a type, and the components of a record.
func javaBody(w *walker, d facts.DefID, bases []id, components, body node) {
	w.def(d).Bases = w.list(bases...)
	defer w.within(w.defined(d))()
	defer w.open(facts.Implicit, d)()
	outer, first := w.frame, len(w.Defs)
	w.frame = nil
	w.children(body)
	w.frame = outer
	var abstract []facts.DefID
	for i := first; i < len(w.Defs); i++ {
		if def := &w.Defs[i]; def.Scope == w.scope && def.Flags&facts.Optional == 0 && def.Kind == facts.Method && w.Names[def.Name] != "equals" {
			abstract = append(abstract, facts.DefID(i))
		}
	}
	if len(abstract) == 1 && w.def(d).Kind == facts.Interface { // a lambda can stand for it
		w.defineAs(facts.Field, "__call__", node{}, w.defined(abstract[0]))
	}
	for _, component := range parts(components) {
		name := component.Field("name")
		w.def(w.define(facts.Field, name, component, w.walk(component.Field("type")))).Flags = facts.Getter
	}
}

func javaTypeParams(w *walker, d facts.DefID, n node) {
	var params []id
	for _, param := range parts(n.Field("type_parameters")) {
		name := param.Child("type_identifier")
		params = append(params, w.defined(w.define(facts.TypeParam, name, name, w.walk(param.Child("type_bound")))))
	}
	w.def(d).TypeParams = w.list(params...)
}

func javaMethod(w *walker, n node) id {
	w.walk(n.Child("modifiers"))
	d := w.define(facts.Method, n.Field("name"), n, 0)
	if javaHas(n, "static") {
		w.def(d).Flags |= facts.Static
	}
	if strings.Contains(n.Type(), "constructor") {
		w.def(d).Flags |= facts.Constructor
	}
	if n.Field("body").Exists() {
		w.def(d).Flags |= facts.Optional
	}
	if n.Type() == "compact_constructor_declaration" {
		w.def(d).Flags |= facts.Variadic
	}
	defer w.enter(d)()
	javaTypeParams(w, d, n)
	w.frame.result = w.walk(n.Field("type"))
	javaParams(w, d, parts(n.Field("parameters")), 0)
	w.walk(n.Child("throws"))
	w.walk(n.Field("value"))
	w.children(n.Field("body"))
	return 0
}

func javaParams(w *walker, d facts.DefID, params []node, expected id) {
	var s signature
	for i, p := range params {
		w.walk(p.Child("modifiers"))
		switch p.Type() {
		case "identifier":
			s.add(w, p, w.op(facts.Param, expected, i), true)
		case "formal_parameter":
			typ := w.op(facts.Param, expected, i)
			if !is(p.Field("type"), "var") {
				typ = javaArray(w, w.walk(p.Field("type")), p.Field("dimensions"))
			}
			s.add(w, p.Field("name"), typ, true)
		case "spread_parameter":
			all := parts(p)
			s.add(w, p.Last().Field("name"), w.builtin("__array", w.walk(all[max(0, len(all)-2)])), false)
			w.def(d).Flags |= facts.Variadic
		}
	}
	s.give(w, d)
}

func javaLambda(w *walker, n node) id {
	expected, params := w.expectation(n), parts(n.Field("parameters"))
	if n.Field("parameters").Type() == "identifier" {
		params = fields(n, "parameters")
	}
	d := w.define(facts.Function, node{}, n, 0)
	leave := w.enter(d)
	javaParams(w, d, params, expected)
	w.lambdaBody(n.Field("body"))
	leave()
	return w.defined(d)
}

// javaDeclared returns 0 for var.
func javaDeclared(w *walker, typ node) id {
	if is(typ, "var") {
		return 0
	}
	return w.walk(typ)
}

func javaVariables(w *walker, n node) id {
	w.walk(n.Child("modifiers"))
	declared := javaDeclared(w, n.Field("type"))
	for _, v := range fields(n, "declarator") {
		typ := javaArray(w, declared, v.Field("dimensions"))
		typ = cmp.Or(typ, w.expect(v.Field("value"), typ))
		if n.Type() == "local_variable_declaration" {
			w.declare(facts.Variable, v.Field("name"), n, typ)
		} else {
			w.define(facts.Field, v.Field("name"), n, typ)
		}
	}
	return 0
}

// javaBinding reads the other nodes that give a variable a type or a value.
func javaBinding(w *walker, n node) id {
	name, typ := n.Field("name"), cmp.Or(n.Field("type"), n.Field("right"), n.Child("catch_type"))
	w.children(n, name, typ, n.Field("value"), n.Field("body"))
	declared, value := javaDeclared(w, typ), w.walk(n.Field("value"))
	if n.Type() == "enhanced_for_statement" {
		defer w.open(facts.Block, 0)()
		value = w.element(value)
	}
	if name.Exists() {
		w.declare(facts.Variable, name, name, cmp.Or(declared, value))
	}
	w.walk(n.Field("body"))
	return w.scalar("boolean")
}

func javaPattern(w *walker, n node) id {
	if all := parts(n); len(all) == 2 {
		w.declare(facts.Variable, all[1], all[1], javaDeclared(w, all[0]))
	}
	return 0
}

func javaEnumConstant(w *walker, n node) id {
	w.walk(n.Child("modifiers"))
	enum := w.op(facts.Self, w.self, 0)
	w.define(facts.Field, n.Field("name"), n, enum)
	w.call(facts.Call, w.constructor(enum), parts(n.Field("arguments")))
	javaAnonymous(w, enum, n.Field("body"))
	return 0
}

// javaAnonymous returns an instance of a type, or of the subclass that has a body.
func javaAnonymous(w *walker, typ id, body node) id {
	if !body.Exists() {
		return typ
	}
	d := w.define(facts.Class, node{}, body, 0)
	javaBody(w, d, []id{typ}, node{}, body)
	return typ
}

func javaAnnotation(w *walker, n node) id {
	typ := w.asType(w.walk(n.Field("name")))
	for _, arg := range parts(n.Field("arguments")) {
		if arg.Type() == "element_value_pair" {
			w.as(facts.Called, w.use(facts.Member, typ, arg.Field("key")))
			arg = arg.Field("value")
		}
		w.walk(arg)
	}
	return 0
}

func javaFieldAccess(w *walker, n node) id {
	object := w.walk(n.Field("object"))
	if n.Field("field").Type() == "this" {
		return w.op(facts.Self, object, 0)
	}
	return w.use(facts.Member, object, n.Field("field"))
}

func javaCall(w *walker, n node) id {
	var callee id
	if object := n.Field("object"); object.Exists() {
		receiver := w.walk(object)
		if object.Type() != "super" && n.Child("super").Exists() { // Interface.super.name()
			receiver = w.op(facts.Self, receiver, 0)
		}
		callee = w.use(facts.Member, receiver, n.Field("name"))
	} else {
		callee = ident(w, n.Field("name"))
	}
	if args := n.Field("type_arguments"); args.Exists() {
		callee = w.apply(callee, w.values(args)...)
	}
	return w.call(facts.Call, callee, parts(n.Field("arguments")))
}

func javaMethodReference(w *walker, n node) id {
	object := w.walk(n.First())
	if n.Last() == n.First() || n.Last().Type() != "identifier" { // Type::new
		w.as(facts.Called, w.constructor(object))
		return object
	}
	return w.as(facts.Called, w.use(facts.Member, object, n.Last()))
}

func javaNew(w *walker, n node) id {
	w.children(n, n.Field("type"), n.Field("arguments"), n.Child("class_body"))
	typ := w.walk(n.Field("type"))
	if n.Child("class_body").Exists() {
		w.as(facts.Implemented, typ)
	}
	w.call(facts.Call, w.constructor(typ), parts(n.Field("arguments")))
	return javaAnonymous(w, typ, n.Child("class_body"))
}

func javaNewArray(w *walker, n node) id {
	w.children(n, n.Field("type"))
	typ := w.walk(n.Field("type"))
	for _, dimensions := range fields(n, "dimensions") {
		if dimensions.Type() == "dimensions" {
			typ = javaArray(w, typ, dimensions)
		} else {
			typ = w.builtin("__array", typ)
		}
	}
	return typ
}

func javaConstructorCall(w *walker, n node) id {
	w.chainedConstructor(n.Field("constructor"), n.Field("constructor").Type() == "super", parts(n.Field("arguments")))
	return 0
}

// javaSwitch takes a plain label for a constant of the enum that is switched over, if it has one.
func javaSwitch(w *walker, n node) id {
	subject := w.walk(n.Field("condition"))
	defer w.open(facts.Block, 0)()
	for _, arm := range parts(n.Field("body")) {
		for _, child := range parts(arm) {
			if child.Type() != "switch_label" {
				w.walk(child)
				continue
			}
			for _, label := range parts(child) {
				if w.walk(label); label.Type() == "identifier" {
					w.use(facts.Member, subject, label)
				}
			}
		}
	}
	return 0
}
