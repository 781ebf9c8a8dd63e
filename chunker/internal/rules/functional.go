package rules

import (
	"bytes"

	"github.com/codeindex-go/indexer/chunker/internal/outline"
	"github.com/codeindex-go/indexer/chunker/internal/syntax"
)

// Elixir is the Elixir language, where every definition is a macro call.
var Elixir = &Grammar{name: "elixir", refine: refineElixir, list: listElixir, listed: "call", kinds: map[string]string{
	outline.Module: "call",
	attribute:      "unary_operator",
}}

func refineElixir(n syntax.Node, m *match) {
	if m.kind == attribute {
		refineElixirAttribute(n, m)
		return
	}
	callee, subject := n.Field("target").Text(), n.Child("arguments").First()
	switch string(callee) {
	case "defmodule":
		m.qualify(subject.Text())
	case "defprotocol":
		m.kind = outline.Interface
		m.qualify(subject.Text())
	case "defimpl":
		m.kind = outline.Extension
		m.qualify(subject.Text())
	case "def", "defp", "defdelegate", "defn":
		m.kind, m.name, m.isClause = outline.Function, elixirName(subject), true
	case "defmacro", "defmacrop", "defguard", "defguardp":
		m.kind, m.name, m.isClause = outline.Macro, elixirName(subject), true
	case "alias", "import", "require":
		m.kind = imports
	default:
		m.testNamed(callee, subject)
	}
}

func refineElixirAttribute(n syntax.Node, m *match) {
	if !bytes.HasPrefix(n.Text(), []byte("@")) {
		m.kind = ""
		return
	}
	call := n.Field("operand")
	switch string(call.Field("target").Text()) {
	case "doc", "typedoc", "spec", "impl", "deprecated", "tag":
	case "type", "typep", "opaque":
		m.kind, m.name = outline.Type, elixirName(call.Child("arguments").First())
	case "callback", "macrocallback":
		m.kind, m.name = outline.Declaration, elixirName(call.Child("arguments").First())
	default:
		m.kind = ""
	}
}

// elixirName returns f from "f", "f(x)", "f(x) when ..." or "f(x) :: ...".
func elixirName(head syntax.Node) []byte {
	for head.Type() == "binary_operator" {
		head = head.Field("left")
	}
	if head.Type() == "call" {
		head = head.Field("target")
	}
	if head.Type() != "identifier" {
		return nil
	}
	return head.Text()
}

// Elm is the Elm language.
var Elm = &Grammar{name: "elm", refine: refineElm, list: listMember, listed: "union_variant field_type", isHint: hasAny(" ="), kinds: map[string]string{
	outline.Function:    "value_declaration",
	outline.Type:        "type_declaration type_alias_declaration",
	outline.Declaration: "port_annotation",
	imports:             "module_declaration import_clause",
	attribute:           "type_annotation",
}}

func refineElm(n syntax.Node, m *match) {
	if m.kind == outline.Function {
		m.name = n.Field("functionDeclarationLeft").First().Text()
	}
}

// OCaml is the OCaml language.
var OCaml = &Grammar{name: "ocaml", refine: refineOCaml, list: listMember, listed: "constructor_declaration field_declaration", isHint: hasAny("let "), kinds: map[string]string{
	outline.Function:    "let_binding",
	outline.Method:      "method_definition",
	outline.Declaration: "value_specification external",
	outline.Type:        "type_binding exception_definition",
	outline.Module:      "module_binding",
	outline.Interface:   "module_type_definition",
	outline.Class:       "class_binding",
	imports:             "open_module",
	local:               "let_expression",
}}

func refineOCaml(n syntax.Node, m *match) {
	switch n.Type() {
	case "let_binding":
		if pattern := n.Field("pattern"); pattern.Type() == "value_name" || pattern.Type() == "parenthesized_operator" {
			m.name = pattern.Text()
		}
		if body := n.Field("body"); !n.Child("parameter").Exists() && !bytes.HasPrefix(body.Text(), []byte("fun")) {
			m.kind = outline.Constant
		}
	case "value_specification", "external", "exception_definition":
		m.name = n.Find("value_name", "constructor_name").Text()
	}
}
