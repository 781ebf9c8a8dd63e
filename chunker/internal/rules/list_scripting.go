package rules

import (
	"bytes"

	"github.com/codeindex-go/indexer/chunker/internal/outline"
	"github.com/codeindex-go/indexer/chunker/internal/syntax"
)

func isPythonHint(line []byte) bool {
	if startsWith(line, "self.") {
		name, _, assigns := bytes.Cut(line, []byte(" ="))
		return assigns && bytes.IndexByte(name, '(') < 0
	}
	return startsWith(line, "def ") || startsWith(line, "async def ") || startsWith(line, "class ") || bytes.Contains(line, []byte("= lambda"))
}

func listPython(l lister, n syntax.Node) {
	switch left := n.Field("left"); {
	case n.Type() == "type_alias_statement":
		l.add(n.Find("identifier").Text(), outline.Type, n)
	case n.Type() == "decorated_definition":
		for decorator := range n.Children() {
			if text := decorator.Text(); is(text, "@overload") || is(text, "@typing.overload") || is(text, "@t.overload") {
				stub := n.Field("definition")
				l.addWith(stub.Field("name").Text(), outline.Declaration, stub, outline.FindParent|outline.Overrides)
			}
		}
	case left.Type() != "identifier":
		listPythonTarget(l, left, n)
	case l.isLocal && n.Field("right").Type() == "lambda":
		l.add(left.Text(), outline.Local, n)
	case l.parent.Type() == "assignment": // a = b = 0
		l.addValue(left.Text(), outline.Variable, n)
	}
}

func listPythonTarget(l lister, target, span syntax.Node) {
	switch target.Type() {
	case "identifier":
		l.addValue(target.Text(), outline.Variable, span)
	case "attribute":
		if is(target.Field("object").Text(), "self") {
			l.addWith(target.Field("attribute").Text(), outline.Field, span, outline.OfClass|outline.UnlessKnown)
		}
	case "pattern_list", "tuple_pattern", "list_pattern", "list_splat_pattern":
		for child := range target.Children() {
			listPythonTarget(l, child, span)
		}
	}
}

func isRubyHint(line []byte) bool {
	return startsWith(line, "def ") || startsWith(line, "define_") || startsWith(line, "@") || bytes.Contains(line, []byte("= ->")) || bytes.Contains(line, []byte("= lambda"))
}

// rubyDefiners are the calls of Ruby, Rails and RSpec that define the names they are given.
var rubyDefiners = map[string]struct {
	kind     string
	takesAll bool // and not only its first argument
}{
	"attr": {outline.Field, true}, "attr_reader": {outline.Field, true}, "attr_writer": {outline.Field, true}, "attr_accessor": {outline.Field, true},
	"cattr_accessor": {outline.Field, true}, "cattr_reader": {outline.Field, true}, "cattr_writer": {outline.Field, true},
	"mattr_accessor": {outline.Field, true}, "mattr_reader": {outline.Field, true}, "mattr_writer": {outline.Field, true},
	"class_attribute": {outline.Field, true}, "delegate": {outline.Declaration, true}, "attribute": {outline.Field, false},
	"has_many": {outline.Field, false}, "has_one": {outline.Field, false}, "belongs_to": {outline.Field, false},
	"has_and_belongs_to_many": {outline.Field, false}, "has_one_attached": {outline.Field, false}, "has_many_attached": {outline.Field, false},
	"enum": {outline.Field, false}, "alias_attribute": {outline.Field, false}, "let": {outline.Local, false}, "let!": {outline.Local, false},
	"scope": {outline.Method, false}, "alias_method": {outline.Method, false},
	"define_method": {outline.Method, false}, "define_singleton_method": {outline.Method, false},
}

func listRuby(l lister, n syntax.Node) {
	switch n.Type() {
	case "alias":
		l.add(bytes.TrimPrefix(n.Field("name").Text(), []byte(":")), outline.Method, n)
	case "assignment":
		switch left, right := n.Field("left"), n.Field("right"); left.Type() {
		case "instance_variable":
			l.addWith(bytes.TrimPrefix(left.Text(), []byte("@")), outline.Field, n, outline.OfClass|outline.UnlessKnown)
		case "identifier":
			if right.Type() == "lambda" || is(right.Field("method").Text(), "lambda") {
				l.add(left.Text(), outline.Local, n)
			}
		case "left_assignment_list":
			l.addPattern(left, "constant", n, "left_assignment_list", "destructured_left_assignment", "rest_assignment")
		}
	case "call":
		definer := rubyDefiners[string(n.Field("method").Text())]
		if receiver := n.Field("receiver").Text(); is(receiver, "Struct") || is(receiver, "Data") {
			definer.kind, definer.takesAll = outline.Field, true
		} else if definer.kind == "" || receiver != nil && !is(receiver, "self") {
			return
		}
		for argument := range n.Field("arguments").Children() {
			if argument.Type() == "simple_symbol" || argument.Type() == "string" && !bytes.ContainsAny(argument.Text(), "#/") {
				l.add(bytes.TrimPrefix(argument.Text(), []byte(":")), definer.kind, n)
			}
			if !definer.takesAll {
				break
			}
		}
	}
}

const phpListed = "namespace_definition const_declaration property_declaration property_promotion_parameter assignment_expression function_call_expression"

func listPHP(l lister, n syntax.Node) {
	name := func(n syntax.Node) syntax.Node { return n.Find("name") }
	switch n.Type() {
	case "namespace_definition":
		if !n.Field("body").Exists() {
			l.addPackage(n.Field("name").Text(), n)
		}
	case "const_declaration":
		l.addLater(n, "const_element", outline.Constant, name)
	case "property_declaration":
		l.addLater(n, "property_element", outline.Variable, name)
	case "property_promotion_parameter":
		l.addWith(name(n.Field("name")).Text(), outline.Field, n, outline.OfClass)
	case "assignment_expression":
		if left, t := n.Field("left"), n.Field("right").Type(); left.Type() == "variable_name" && (t == "anonymous_function" || t == "arrow_function") {
			l.add(name(left).Text(), outline.Local, n)
		}
	case "function_call_expression":
		if is(n.Field("function").Text(), "define") {
			l.add(n.Field("arguments").First().Child("string", "encapsed_string").Text(), outline.Constant, n)
		}
	}
}

func listLua(l lister, n syntax.Node) {
	if n.Type() != "field" {
		l.addLater(n, "variable_declarator", outline.Variable, itself)
	} else if n.Field("value").Type() == "function" {
		l.add(n.Field("name").Text(), outline.Local, n)
	}
}

func listElixir(l lister, n syntax.Node) {
	switch arguments := n.Child("arguments"); string(n.Field("target").Text()) {
	case "defstruct", "defexception":
		if arguments.First().Type() == "list" {
			arguments = arguments.First()
		}
		for item := range arguments.Children() {
			if item.Type() == "atom" {
				l.add(bytes.Trim(item.Text(), ":"), outline.Field, item)
			}
			for pair := range item.Children() {
				l.add(bytes.Trim(pair.Field("key").Text(), ": \n"), outline.Field, pair)
			}
		}
	case "field", "has_many", "has_one", "belongs_to", "many_to_many", "embeds_one", "embeds_many":
		if name := arguments.First(); name.Type() == "atom" && !l.isLocal {
			l.add(bytes.Trim(name.Text(), ":"), outline.Field, n)
		}
	}
}
