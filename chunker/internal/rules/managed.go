package rules

import (
	"github.com/codeindex-go/indexer/chunker/internal/outline"
	"github.com/codeindex-go/indexer/chunker/internal/skeleton"
	"github.com/codeindex-go/indexer/chunker/internal/syntax"
)

// Java is the Java language.
var Java = &Grammar{name: "java", refine: refineJava, list: listJava, listed: "package_declaration field_declaration constant_declaration record_declaration", dialect: skeleton.Java, kinds: map[string]string{
	outline.Method:      "method_declaration constructor_declaration compact_constructor_declaration",
	outline.Class:       "class_declaration record_declaration",
	outline.Interface:   "interface_declaration annotation_type_declaration",
	outline.Enum:        "enum_declaration",
	outline.Constant:    "constant_declaration enum_constant",
	outline.Variable:    "field_declaration",
	outline.Declaration: "annotation_type_element_declaration",
	imports:             "package_declaration import_declaration",
	attribute:           "annotation marker_annotation",
}}

func refineJava(n syntax.Node, m *match) {
	switch n.Type() {
	case "method_declaration":
		m.declarationUnless(n.Field("body"))
	case "field_declaration", "constant_declaration":
		m.name = n.Field("declarator").Field("name").Text()
		m.constantIfUpper()
	}
}

// CSharp is the C# language.
var CSharp = &Grammar{name: "csharp", refine: refineCSharp, list: listCSharp, listed: csharpListed, dialect: skeleton.CSharp, prepare: maskCSharp, repair: repairCSharp, kinds: csharpKinds}

const csharpListed = "file_scoped_namespace_declaration field_declaration event_field_declaration record_declaration"

var csharpKinds = map[string]string{
	outline.Method: `method_declaration constructor_declaration destructor_declaration
		operator_declaration conversion_operator_declaration indexer_declaration`,
	outline.Function:  "local_function_statement",
	outline.Class:     "class_declaration record_declaration",
	outline.Struct:    "struct_declaration",
	outline.Interface: "interface_declaration",
	outline.Enum:      "enum_declaration",
	outline.Type:      "delegate_declaration",
	outline.Constant:  "enum_member_declaration",
	outline.Variable:  "field_declaration event_field_declaration property_declaration event_declaration",
	outline.Namespace: "namespace_declaration",
	imports:           "using_directive file_scoped_namespace_declaration",
	attribute:         "attribute_list",
}

func refineCSharp(n syntax.Node, m *match) {
	switch n.Type() {
	case "method_declaration":
		m.declarationUnless(n.Field("body"))
	case "operator_declaration", "conversion_operator_declaration":
		m.name = []byte("operator")
	case "indexer_declaration":
		m.name = []byte("this")
	case "field_declaration", "event_field_declaration":
		variables := n.Child("variable_declaration")
		m.name = variables.Child("variable_declarator").First().Text()
		if hasWord(n.TextBefore(variables), "const") {
			m.kind = outline.Constant
		}
	}
}

// Kotlin is the Kotlin language.
var Kotlin = &Grammar{name: "kotlin", refine: refineKotlin, list: listKotlin, listed: "package_header class_parameter multi_variable_declaration property_declaration", isHint: hasAny("fun ", "class ", "= {"), repair: maskKotlin, kinds: map[string]string{
	outline.Function: "function_declaration secondary_constructor",
	outline.Class:    "class_declaration object_declaration",
	outline.Type:     "type_alias",
	outline.Constant: "enum_entry",
	outline.Variable: "property_declaration",
	imports:          "package_header import_header file_annotation",
	attribute:        "annotation",
	local:            "statements",
	group:            "companion_object",
}}

func refineKotlin(n syntax.Node, m *match) {
	switch n.Type() {
	case "enum_entry":
		m.name = n.Child("simple_identifier").Text()
	case "secondary_constructor":
		m.name = []byte("constructor")
	case "function_declaration":
		name := n.Child("simple_identifier")
		m.name = unquote(name.Text())
		if m.parent.Type() == "source_file" {
			if receiver := n.Child("user_type", "nullable_type", "simple_identifier"); receiver != name {
				m.owner = receiver.Find("type_identifier").Text()
			}
		}
		m.declarationUnless(n.Child("function_body"))
	case "property_declaration":
		m.name = n.Child("variable_declaration").First().Text()
		m.constantIfUpper()
	case "class_declaration", "object_declaration", "type_alias":
		name := n.Child("type_identifier")
		m.name = name.Text()
		if keywords := n.TextBefore(name); hasWord(keywords, "interface") {
			m.kind = outline.Interface
		} else if hasWord(keywords, "enum") {
			m.kind = outline.Enum
		}
	}
}

// Scala is the Scala language.
var Scala = &Grammar{name: "scala", refine: refineScala, list: listScala, listed: "package_clause class_parameter val_definition var_definition var_declaration", overreaches: true, kinds: map[string]string{
	outline.Function:    "function_definition",
	outline.Declaration: "function_declaration val_declaration",
	outline.Class:       "class_definition object_definition package_object",
	outline.Interface:   "trait_definition",
	outline.Enum:        "enum_definition",
	outline.Constant:    "simple_enum_case full_enum_case",
	outline.Extension:   "extension_definition",
	outline.Type:        "type_definition",
	outline.Variable:    "val_definition var_definition given_definition",
	outline.Test:        "call_expression",
	imports:             "import_declaration package_clause",
	attribute:           "annotation",
	local:               "block indented_block case_block",
}}

func refineScala(n syntax.Node, m *match) {
	switch n.Type() {
	case "val_definition", "var_definition":
		if pattern := n.Field("pattern"); pattern.Type() == "identifier" {
			m.name = pattern.Text()
		}
	case "extension_definition":
		m.name = n.Child("parameters").Find("type_identifier").Text()
	case "package_clause":
		if n.Field("body").Exists() {
			m.kind = outline.Namespace
		}
	case "call_expression":
		callee := n.Field("function")
		m.testNamed(callee.Field("function").Text(), callee.Field("arguments").First())
	}
}

// Groovy is the Groovy language.
var Groovy = &Grammar{name: "groovy", refine: refineGroovy, list: listGroovy, listed: "groovy_package declaration", isHint: hasAny("= {"), kinds: map[string]string{
	outline.Function:    "function_definition",
	outline.Declaration: "function_declaration",
	outline.Class:       "class_definition",
	comment:             "groovy_doc",
	imports:             "groovy_import groovy_package",
	attribute:           "annotation",
}}

func refineGroovy(n syntax.Node, m *match) {
	if m.kind != outline.Class {
		m.name = unquote(n.Field("function").Text())
	} else if hasWord(n.TextBefore(n.Field("name")), "interface") {
		m.kind = outline.Interface
	}
}
