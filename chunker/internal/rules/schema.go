package rules

import (
	"bytes"

	"github.com/codeindex-go/indexer/chunker/internal/outline"
	"github.com/codeindex-go/indexer/chunker/internal/syntax"
)

// Protobuf is the Protocol Buffers schema language.
var Protobuf = &Grammar{name: "protobuf", refine: refineProtobuf, list: listProtobuf, listed: "package field map_field oneof_field oneof", kinds: map[string]string{
	outline.Struct:      "message",
	outline.Enum:        "enum",
	outline.Constant:    "enum_field",
	outline.Interface:   "service",
	outline.Declaration: "rpc",
	imports:             "syntax package import",
}}

func refineProtobuf(n syntax.Node, m *match) { m.name = n.First().Text() }

// SQL is the query language, in no particular dialect.
var SQL = &Grammar{name: "sql", refine: refineSQL, kinds: map[string]string{
	outline.Function: "create_function create_trigger",
	outline.Struct:   "create_table create_view create_materialized_view",
	outline.Type:     "create_type",
	outline.Key:      "create_index create_sequence",
	comment:          "marginalia",
}}

func refineSQL(n syntax.Node, m *match) {
	name := n.Child("object_reference", "identifier")
	if name.Type() == "object_reference" {
		name = name.Field("name")
	}
	m.name = unquote(name.Text())
}

// HCL is the language of Terraform and its kin.
var HCL = &Grammar{name: "hcl", refine: refineHCL, kinds: map[string]string{
	outline.Section: "block",
	outline.Key:     "attribute",
}}

// refineHCL names a top-level block by its type and labels: resource.bucket.logs.
func refineHCL(n syntax.Node, m *match) {
	if m.inside != "" {
		m.kind = ""
		return
	}
	var path [][]byte
	for label := range n.Children() {
		if t := label.Type(); t == "identifier" || t == "string_lit" {
			path = append(path, unquote(label.Text()))
		}
	}
	m.qualify(bytes.Join(path, []byte(".")))
}

// CUE is the CUE configuration language.
var CUE = &Grammar{name: "cue", refine: refineCUE, kinds: map[string]string{
	outline.Key: "field",
	imports:     "package_clause import_declaration",
}}

func refineCUE(n syntax.Node, m *match) {
	if m.kind != outline.Key {
		return
	}
	m.name = unquote(n.First().Text())
	if bytes.HasPrefix(m.name, []byte("#")) {
		m.kind = outline.Type
	} else if m.inside != "" {
		m.kind = ""
	}
}
