package plain

import "github.com/codeindex-go/indexer/chunker/internal/outline"

var cComment = [2]string{"/*", "*/"}

const (
	modifiers = `(?:(?:pub(?:\([^)]*\))?|public|private|protected|internal|export|default|static|final|abstract|sealed|open|` +
		`override|async|unsafe|extern|inline|local|data|case|suspend|partial|implicit|inner|operator|infix|annotation|value|const|mutable|actual|expect|readonly|declare)\s+)*`
	statement = `(?:if|else|for|foreach|while|switch|catch|return|throw|await|new|do|case|assert|yield|super|lock|using|when)\b`
	// A type, a name, and a parameter list that no semicolon follows.
	cFunction = `\w(?:[\w<>\[\],.?*&]*(?:[\s*&]+|::))+NAME(?:<[^()]*>)?\s*\([^;]*$`
)

var keywordDefinitions = []definition{
	{"", statement + `\s*[^c\s]`},
	{outline.Interface, modifiers + `(?:fun\s+)?(?:interface|trait|protocol)\s+NAME`},
	{outline.Function, modifiers + `(?:func(?:\s*\([^)]*\))?|fn|fun(?:\s*<[^(]*?>)?|defp?|function\*?|sub|proc|method|iterator|modifier)\s+(?:[\w<>?]+[.:])*([\pL_$][\pL\w$!?-]*)`},
	{outline.Enum, modifiers + `enum\s+(?:class\s+)?NAME[^;(*=]*(?:$|\(.*\{)`},
	{outline.Class, modifiers + `(?:class|object|record|contract|library)\s+NAME`},
	{outline.Struct, modifiers + `struct\s+NAME[^;(*=]*$|type\s+NAME\s+struct\b`},
	{outline.Extension, `(?:unsafe\s+)?impl\b.*\sfor\s+NAME|impl(?:<.*?>)?\s+NAME|` + modifiers + `extension\s+NAME`},
	{outline.Module, `(?:defmodule|module)\s+(?:\w+[.:]+)*NAME`},
	{outline.Macro, `macro(?:_rules!)?\s+NAME`},
	{outline.Type, modifiers + `(?:type|typealias)\s+NAME`},
	{outline.Function, modifiers + `(?:(?:const|let|var)\s+)?(?:\w+\.)*NAME\s*(?:=|<-)\s*(?:async\s+)?(?:function\b|\(.*=>)`},
}

// Styles for languages that have a grammar, for when it refuses a file, and for their like.
var (
	// Braces serves languages that look like C or Java.
	Braces = &Style{
		comments: "//", blockComment: cComment, quotes: `"""`,
		imports:    `(?:import|package|use|using|#include|#import)\s`,
		attributes: `@\w|#\[|\[\w.*\]$`,
		closer:     `where\b|#(?:if|else|endif)|\w+:$`,
		definitions: append(keywordDefinitions[:len(keywordDefinitions):len(keywordDefinitions)],
			definition{outline.Function, `[-+]\s*\([^)]*\)\s*NAME`},
			definition{"", statement + `|(?:val|var|let|const)\s+\w+\s*[:=]`},
			definition{outline.Function, cFunction + `|NAME\([^()]*\)(?::.*)?\s*\{$`}),
	}
	// Keywords serves those where a keyword starts every definition.
	Keywords = &Style{
		comments: "//", blockComment: cComment, quotes: `"""`,
		imports: Braces.imports, attributes: Braces.attributes, closer: Braces.closer,
		definitions: keywordDefinitions,
	}
	// Hashes serves languages whose comments start with #.
	Hashes = &Style{
		comments: "#", quotes: `"""`,
		imports:    `(?:import|use|using|require)\s|from \S+ import\b`,
		attributes: `@\w`,
		closer:     `(?:end|rescue|ensure)\b`,
		definitions: append(keywordDefinitions[:len(keywordDefinitions):len(keywordDefinitions)],
			definition{outline.Function, `([\w:.-]+)\s*\(\)\s*\{`},
			definition{outline.Test, `@test\s+["'](.*)["']`}),
	}
	Lua = &Style{
		comments: "--", blockComment: [2]string{"--[[", "]]"}, hasPaths: true,
		imports: `local\s+\w+\s*=\s*require\b`,
		definitions: []definition{
			{outline.Method, `function\s+([\w.]+:\w+)`},
			{outline.Function, `(?:local\s+)?(?:function\s+([\w.]+)|([\w.]+)\s*=\s*function\b)|\w\S*\[['"](.*)['"]\]\s*=\s*function\b`},
			{outline.Test, `(?:it|test)\(['"](.*)['"],`},
		},
	}
	SQL = &Style{
		comments: "--", blockComment: cComment,
		closer: `(?i:end|begin|as|declare|language|returns)\b|\$\w*\$`,
		definitions: []definition{
			{outline.Function, `(?i:create\s+(?:or\s+replace\s+)?(?:function|procedure|trigger))\s+(?:\W?\w+\W?\.)?\W?NAME`},
			{outline.Struct, `(?i:create\s+(?:or\s+replace\s+)?(?:table|view)(?:\s+if\s+not\s+exists)?)\s+(?:\W?\w+\W?\.)?\W?NAME`},
		},
	}
	// ML serves OCaml and F#.
	ML = &Style{
		comments: "//", blockComment: [2]string{"(*", "*)"}, imports: `open\s`, attributes: `\[<`, closer: `\||end\b`,
		definitions: []definition{
			{outline.Function, `(?:let|and|member|override)\s+(?:(?:rec|inline|private|internal)\s+)*(?:\w+\.)?NAME`},
			{outline.Declaration, `val\s+NAME`},
			{outline.Class, `type\s+NAME\s*\(`},
			{outline.Type, `(?:type|exception)\s+(?:'\w+\s+|\(.*?\)\s*)?NAME`},
			{outline.Module, `module\s+(?:type\s+)?NAME.*=`},
		},
	}
)

const (
	haskellName    = `([\p{Ll}_][\pL\w']*)`
	haskellContext = `(?:.*=>\s*)?`
)

// Haskell also serves Elm.
var Haskell = &Style{
	comments: "--", blockComment: [2]string{"{-", "-}"}, trailer: "{-# INLIN", hasClauses: true,
	imports: `(?:import|module)\s`,
	closer:  `#|where\b|deriving\s+[(A-Z]`,
	definitions: []definition{
		{outline.Type, `(?:data|newtype|type)\s+(?:family\s+|instance\s+|alias\s+)?(?:[^=]*=>\s*)?([A-Z][\w']*)`},
		{outline.Interface, `class\s+` + haskellContext + `([A-Z][\w']*)`},
		{outline.Extension, `instance\s+(?:\{-.*?-\}\s*)?` + haskellContext + `(?:[\w.']+\s+\(*(?:\w+\.)*)?([A-Z][\w']*)`},
		{"", `(?:infix[lr]?|deriving|default|where|let|in|if|then|else|case|do|instance|data|type|class)\s`},
		{outline.Function, `(?:pattern|foreign\s.*)\s+([\w']+)\s*::|\(([^\w\s(),]+)\)\s*(?:::|$)`},
		{outline.Function, "(?:(?:[\\w']+|\\([^=]*?\\))\\s+)+(?:`([\\w']+)`|([-!$%&*+./<>?^~][-!$%&*+./<=>?^|~:]*|[=|][-!$%&*+./<=>?^|~:]+))\\s.*="},
		{outline.Function, haskellName + `(?:\s*$|\s*,.*::|\s*::|.*[=|]|\s.*[)}\w]$)`},
	},
}

const zigDeclaration = `(?:pub\s+)?(?:(?:export|extern(?:\s+"\w+")?|inline|noinline|threadlocal)\s+)*`

// Zig is the Zig language.
var Zig = &Style{
	comments: "//",
	imports:  `const\s+\w+\s*=\s*@import\(`,
	definitions: []definition{
		{outline.Declaration, zigDeclaration + `fn\s+NAME[^{]*;$`},
		// A function that returns a type is a generic type, with methods inside.
		{outline.Struct, zigDeclaration + `fn\s+([A-Z]\w*)\s*\((?:$|.*\btype\s*\{)`},
		{outline.Function, zigDeclaration + `fn\s+(?:NAME|@"(.*?)")`},
		{outline.Test, `test\s+(?:"(.*)"|NAME)|(test)\s*\{`},
		{outline.Struct, zigDeclaration + `const\s+NAME\s*=\s*(?:packed\s+|extern\s+)?(?:struct|union|opaque)\b`},
		{outline.Enum, zigDeclaration + `const\s+NAME\s*=\s*(?:enum|error)\s*[({]`},
		{outline.Constant, zigDeclaration + `const\s+NAME`},
		{outline.Variable, zigDeclaration + `var\s+NAME`},
	},
}

const (
	dartType = `(?:(?:[\w.]+(?:<.*>)?|\(.*\))\??\s+)`
	dartName = dartType + `*?(?:(?:get|set)\s+NAME|(operator\s*[^\s(]+)|(?:\w+\.)?NAME(?:<[^()]*>)?\()`
)

// Dart is the Dart language.
var Dart = &Style{
	comments: "//", blockComment: cComment, quotes: `'''`,
	imports:    `(?:import|export|part|library)\b`,
	attributes: `@\w`,
	definitions: []definition{
		{"", statement + `|@`},
		{outline.Class, `(?:(?:abstract|base|final|sealed|interface|mixin)\s+)*class\s+NAME|(?:base\s+)?mixin\s+NAME|extension\s+type\s+(?:const\s+)?NAME`},
		{outline.Enum, `enum\s+NAME`},
		{outline.Extension, `extension\s+(?:on\s+)?NAME`},
		{outline.Type, `typedef\s+NAME(?:<.*>)?\s*=|typedef\s+.*?NAME\(`},
		{outline.Constant, `(?:static\s+)?const\s+` + dartType + `?NAME\s*=`},
		{outline.Variable, `(?:(?:static|late|final|var)\s+)*` + dartType + `(?:Function\(.*\)\??\s+)?NAME\s*(?:=[^>]|=$|;)`},
		{"", `[a-z]\w*\(.*\)[,;]$`}, // a value of an enum
		{outline.Function, dartName},
	},
}

// Styles for other languages.
var (
	Julia = &Style{
		comments: "#", blockComment: [2]string{`"""`, `"""`}, quotes: `"""`, imports: `(?:using|import)\s`,
		definitions: []definition{
			{outline.Function, `(?:@\w+\s+)?function\s+(?:\w+\.)*([\pL\w!]+)|(?:\w+\.)*([\pL\w!]+)\(.*\)(?:\s+where\s.*)?\s*=[^=]`},
			{outline.Macro, `macro\s+NAME`},
			{outline.Struct, `(?:\S*@\w+\s+)?(?:mutable\s+)?struct\s+NAME`},
			{outline.Type, `(?:abstract|primitive)\s+type\s+NAME`},
			{outline.Constant, `const\s+NAME`},
		},
	}
	Perl = &Style{
		comments: "#", blockComment: [2]string{"=head", "=cut"}, imports: `(?:use|package|require)\s`,
		definitions: []definition{{outline.Function, `sub\s+NAME`}},
	}
	R = &Style{
		comments: "#", imports: `(?:library|require)\(`,
		definitions: []definition{{outline.Function, `([\w.]+)\s*(?:<-|=)\s*function\b`}},
	}
	Erlang = &Style{
		comments: "%", imports: `-(?:module|include|include_lib|import)\(`, attributes: `-spec\s`, hasClauses: true,
		definitions: []definition{
			{outline.Function, `([a-z]\w*)\(`},
			{outline.Struct, `-record\(NAME`},
			{outline.Macro, `-define\(NAME`},
			{outline.Type, `-(?:type|opaque)\s+NAME`},
		},
	}
	Lisp = &Style{
		comments: ";",
		definitions: []definition{
			{outline.Macro, `\((?:defmacro|define-syntax)\s+\(?([^\s()]+)`},
			{outline.Type, `\(def(?:class|struct|record|type|protocol)\s+\(?([^\s()]+)`},
			{outline.Function, `\((?:cl-)?def(?:un|n-?|method|multi|generic|test)\s+(?:\^\S+\s+)?([^\s()]+)|\(define\s+\(([^\s()]+)`},
			{outline.Variable, `\(def\w*\s+(?:\^\S+\s+)?([^\s()]+)`},
		},
	}
	GraphQL = &Style{
		comments: "#", blockComment: [2]string{`"""`, `"""`},
		definitions: []definition{{outline.Type, `(?:extend\s+)?(?:type|input|interface|enum|union|scalar|query|mutation|fragment)\s+NAME`}},
	}
	Make = &Style{
		comments: "#",
		definitions: []definition{
			{outline.Macro, `define\s+(\S+)`},
			{outline.Variable, `(?:export\s+)?([\w.-]+)\s*[:?]?=`},
			{outline.Key, `(\w[\w./-]*)\s*:`},
		},
	}
	CMake = &Style{
		comments: "#", closer: `(?i:end(?:function|macro))`,
		definitions: []definition{{outline.Function, `(?i:function|macro)\s*\(\s*NAME`}},
	}
	Kconfig = &Style{comments: "#", definitions: []definition{{outline.Key, `(?:menu)?config\s+(\w+)`}}}
	// CComments, Markup and Text know no definitions.
	CComments = &Style{comments: "//", blockComment: cComment}
	Markup    = &Style{blockComment: [2]string{"<!--", "-->"}}
	Text      = &Style{}
)
