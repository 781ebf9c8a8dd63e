package rules

import (
	"bytes"

	"github.com/codeindex-go/indexer/chunker/internal/outline"
	"github.com/codeindex-go/indexer/chunker/internal/skeleton"
	"github.com/codeindex-go/indexer/chunker/internal/syntax"
)

// C and CPP read the digest that package skeleton makes, which has no comments or directives.
var (
	C   = &Grammar{name: "c", refine: refineC, kinds: cKinds}
	CPP = &Grammar{name: "cpp", refine: refineC, list: listCPP, listed: "field_declaration", kinds: cKinds}
)

var cKinds = map[string]string{
	outline.Function:  "function_definition",
	outline.Variable:  "declaration field_declaration",
	outline.Class:     "class_specifier",
	outline.Struct:    "struct_specifier union_specifier",
	outline.Enum:      "enum_specifier",
	outline.Constant:  "enumerator",
	outline.Type:      "type_definition alias_declaration concept_definition",
	outline.Namespace: "namespace_definition",
	local:             "friend_declaration",
}

func refineC(n syntax.Node, m *match) {
	switch n.Type() {
	case "class_specifier", "struct_specifier", "union_specifier", "enum_specifier":
		m.qualify(m.name)
		switch parent := m.parent.Type(); {
		case !n.Field("body").Exists() && (parent == "translation_unit" || parent == "declaration_list"):
			m.kind = outline.Declaration
		case !n.Field("body").Exists():
			m.kind = ""
		case parent == "type_definition":
			// The typedef stands for a type that has no name of its own, or the same.
			if name, _ := declared(m.parent); bytes.Equal(name, m.name) {
				m.kind = ""
			}
		}
	case "type_definition":
		m.name, _ = declared(n)
		if specifier := n.Field("type"); specifier.Field("body").Exists() {
			if tag := specifier.Field("name"); !tag.Exists() || bytes.Equal(tag.Text(), m.name) {
				m.kind = outline.Struct
				if specifier.Type() == "enum_specifier" {
					m.kind = outline.Enum
				}
			}
		}
		m.isLeaf = m.kind == outline.Type
	case "function_definition", "declaration", "field_declaration":
		refineCDeclaration(n, m)
		m.isLeaf = true
	}
}

func refineCDeclaration(n syntax.Node, m *match) {
	name, isFunction := declared(n)
	if m.qualify(name); isFunction {
		if i := bytes.Index(name, []byte("operator ")); i >= 0 { // its type may be qualified too
			m.owner = nil
			m.qualify(name[:i+1])
			m.name = name[i:]
		}
	}
	specifiers := n.TextBefore(n.Field("declarator"))
	switch {
	case n.Field("body").Exists() && isFunction:
		if len(m.owner) > 0 {
			m.kind = outline.Method
		}
	case isFunction || hasWord(specifiers, "extern"):
		m.kind = outline.Declaration
	case m.kind == outline.Function, n.Type() == "field_declaration" && !hasWord(specifiers, "static"):
		m.kind = ""
	case hasWord(specifiers, "const") || hasWord(specifiers, "constexpr"):
		m.kind = outline.Constant
	}
}

// declared returns the innermost name of a declaration's first declarator.
func declared(n syntax.Node) (name []byte, isFunction bool) {
	for n = n.Field("declarator"); n.Exists(); {
		switch n.Type() {
		case "function_declarator":
			isFunction = true
		case "pointer_declarator", "array_declarator", "reference_declarator":
			isFunction = false
		case "init_declarator", "parenthesized_declarator", "attributed_declarator":
		default:
			if n.Find("operator_cast").Exists() {
				name, _, _ = bytes.Cut(n.Text(), []byte("("))
				return name, true
			}
			return n.Text(), isFunction
		}
		if inner := n.Field("declarator"); inner.Exists() {
			n = inner
		} else {
			n = n.Last()
		}
	}
	return nil, false
}

// Go is the Go language.
var Go = &Grammar{name: "go", refine: refineGo, repair: maskGo, list: listGo, listed: "package_clause const_spec var_spec", dialect: skeleton.Go, kinds: map[string]string{
	outline.Function:    "function_declaration",
	outline.Method:      "method_declaration",
	outline.Type:        "type_spec type_alias",
	outline.Constant:    "const_spec",
	outline.Variable:    "var_spec",
	outline.Declaration: "method_elem",
	imports:             "package_clause import_declaration",
	local:               "block",
}}

func refineGo(n syntax.Node, m *match) {
	switch {
	case is(m.name, "_"):
		m.kind = ""
	case m.kind == outline.Method:
		m.owner = n.Field("receiver").Find("type_identifier").Text()
	case m.kind == outline.Type && n.Field("type").Type() == "struct_type":
		m.kind = outline.Struct
	case m.kind == outline.Type && n.Field("type").Type() == "interface_type":
		m.kind = outline.Interface
	}
}

// Rust is the Rust language.
var Rust = &Grammar{name: "rust", refine: refineRust, dialect: skeleton.Rust, kinds: map[string]string{
	outline.Function:    "function_item",
	outline.Declaration: "function_signature_item associated_type",
	outline.Struct:      "struct_item union_item",
	outline.Enum:        "enum_item",
	outline.Interface:   "trait_item",
	outline.Extension:   "impl_item",
	outline.Type:        "type_item",
	outline.Constant:    "const_item enum_variant",
	outline.Variable:    "static_item",
	outline.Macro:       "macro_definition",
	outline.Namespace:   "mod_item",
	imports:             "use_declaration extern_crate_declaration",
	attribute:           "attribute_item",
}}

func refineRust(n syntax.Node, m *match) {
	switch m.kind {
	case outline.Extension:
		if m.name = n.Field("type").Text(); n.Field("type").Type() != "tuple_type" {
			if name := n.Field("type").Find("type_identifier", "primitive_type"); name.Exists() {
				m.name = name.Text()
			}
		}
	case outline.Namespace:
		if !n.Field("body").Exists() {
			m.kind = imports
		}
	}
}

// Swift is the Swift language.
var Swift = &Grammar{name: "swift", refine: refineSwift, list: listSwift, listed: swiftListed, isHint: hasAny("func ", "struct ", "class ", "enum ", "= {"), repair: maskSwift, kinds: map[string]string{
	outline.Function:    "function_declaration init_declaration deinit_declaration subscript_declaration",
	outline.Declaration: "protocol_function_declaration",
	outline.Class:       "class_declaration",
	outline.Interface:   "protocol_declaration",
	outline.Type:        "typealias_declaration",
	outline.Variable:    "property_declaration",
	outline.Constant:    "enum_entry",
	imports:             "import_declaration",
	local:               "statements",
}}

func refineSwift(n syntax.Node, m *match) {
	switch n.Type() {
	case "init_declaration", "deinit_declaration", "subscript_declaration":
		m.name = bytes.TrimSuffix([]byte(n.Type()), []byte("_declaration"))
	case "function_declaration":
		if n.Field("name").Type() != "simple_identifier" { // an operator
			_, m.name, _ = bytes.Cut(n.Text(), []byte("func "))
			m.name, _, _ = bytes.Cut(m.name, []byte("("))
		}
	case "property_declaration":
		if n.Field("name").First().Type() != "simple_identifier" || bytes.HasPrefix(m.name, []byte("(")) {
			m.kind = ""
		}
	case "class_declaration":
		switch keywords := n.TextBefore(n.Field("name")); {
		case hasWord(keywords, "struct"):
			m.kind = outline.Struct
		case hasWord(keywords, "enum"):
			m.kind = outline.Enum
		case hasWord(keywords, "extension"):
			m.kind = outline.Extension
			m.name, _, _ = bytes.Cut(m.name, []byte("<"))
			m.qualify(m.name)
		}
	}
}
