package rules

import (
	"strings"

	"github.com/codeindex-go/indexer/chunker/internal/outline"
	"github.com/codeindex-go/indexer/chunker/internal/syntax"
)

func listCPP(l lister, n syntax.Node) {
	name, isFunction := declared(n)
	if !isFunction && !l.isLocal && !hasWord(n.TextBefore(n.Field("declarator")), "static") {
		l.addWith(name, outline.Field, n, outline.FindParent)
	}
}

func listGo(l lister, n syntax.Node) {
	kind := outline.Variable
	switch n.Type() {
	case "package_clause":
		l.addPackage(n.First().Text(), n)
	case "const_spec":
		kind = outline.Constant
	}
	for name := range n.Children() {
		if name != n.First() && name.Type() == "identifier" && !l.isLocal {
			l.addWith(name.Text(), kind, n, 0)
		}
	}
}

func listJava(l lister, n syntax.Node) {
	switch n.Type() {
	case "package_declaration":
		l.addPackage(n.Child("scoped_identifier", "identifier").Text(), n)
	case "record_declaration":
		l.addComponents(n.Field("parameters"))
	default:
		l.addLater(n, "variable_declarator", outline.Variable, syntax.Node.First)
	}
}

func listCSharp(l lister, n syntax.Node) {
	switch n.Type() {
	case "file_scoped_namespace_declaration":
		l.addPackage(n.Field("name").Text(), n)
	case "record_declaration":
		l.addComponents(n.Child("parameter_list"))
	default:
		l.addLater(n.Child("variable_declaration"), "variable_declarator", outline.Variable, syntax.Node.First)
	}
}

func listKotlin(l lister, n syntax.Node) {
	switch n.Type() {
	case "package_header":
		l.addPackage(n.Child("identifier").Text(), n)
	case "class_parameter":
		if name := n.Child("simple_identifier"); hasWord(n.TextBefore(name), "val") || hasWord(n.TextBefore(name), "var") {
			l.add(name.Text(), outline.Field, n)
		}
	case "multi_variable_declaration":
		l.addPattern(n, "simple_identifier", l.parent, "multi_variable_declaration", "variable_declaration")
	case "property_declaration":
		if l.isLocal && n.Child("lambda_literal", "anonymous_function").Exists() {
			l.add(n.Child("variable_declaration").First().Text(), outline.Local, n)
		}
	}
}

func listScala(l lister, n syntax.Node) {
	switch pattern := n.Field("pattern"); n.Type() {
	case "package_clause":
		if !n.Field("body").Exists() {
			l.addPackage(n.Field("name").Text(), n)
		}
	case "class_parameter":
		l.add(n.Field("name").Text(), outline.Field, n)
	case "var_declaration":
		l.add(n.Field("name").Text(), outline.Declaration, n)
	default:
		if pattern.Type() != "identifier" {
			l.addPattern(pattern, "identifier", n, "identifiers", "tuple_pattern", "case_class_pattern", "typed_pattern")
		} else if l.isLocal && n.Field("value").Type() == "lambda_expression" {
			l.add(pattern.Text(), outline.Local, n)
		}
	}
}

func listGroovy(l lister, n syntax.Node) {
	switch name := n.Field("name").Text(); {
	case n.Type() == "groovy_package":
		l.addPackage(n.First().Text(), n)
	case n.Field("value").Type() == "closure":
		l.add(name, outline.Local, n)
	case n.Field("value").Exists() || l.parent.Type() == "closure" && n.Child("access_modifier", "builtintype").Exists() || isCapitalised(n.Field("type").Text()):
		l.addValue(name, outline.Variable, n) // unlike "dependsOn test", which is a call
	}
}

func isCapitalised(word []byte) bool { return len(word) > 0 && word[0] >= 'A' && word[0] <= 'Z' }

const swiftListed = "property_declaration enum_entry protocol_property_declaration associatedtype_declaration"

func listSwift(l lister, n syntax.Node) {
	switch name := n.Field("name"); n.Type() {
	case "enum_entry":
		l.addLater(n, "simple_identifier", outline.Constant, itself)
	case "protocol_property_declaration", "associatedtype_declaration":
		l.add(name.Find("simple_identifier", "type_identifier").Text(), outline.Declaration, n)
	default:
		if l.isLocal && n.Field("value").Type() == "lambda_literal" {
			l.add(name.Text(), outline.Local, n)
		}
		for pattern := range n.Children() {
			if pattern.Type() == "pattern" && (pattern != name || startsWith(name.Text(), "(")) {
				l.addPattern(pattern, "simple_identifier", n, "pattern")
			}
		}
	}
}

func listProtobuf(l lister, n syntax.Node) {
	if n.Type() == "package" {
		l.addPackage(n.First().Text(), n)
	} else {
		l.add(n.Child("identifier").Text(), outline.Field, n)
	}
}

// listMember lists a variant, or the field of a record, of Elm or OCaml.
func listMember(l lister, n syntax.Node) {
	kind := outline.Constant
	if strings.HasPrefix(n.Type(), "field") {
		kind = outline.Field
	}
	if !l.isLocal && l.parent.Type() != "exception_definition" {
		l.addWith(n.First().Text(), kind, n, outline.FindParent)
	}
}
