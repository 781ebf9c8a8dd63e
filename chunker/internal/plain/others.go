package plain

import (
	"slices"

	"github.com/codeindex-go/indexer/chunker/internal/outline"
)

// Styles for languages of older families, and for hardware.
var (
	Ada = &Style{
		comments: "--", imports: `(?i:with|use)\s+[\w., ]+;`, closer: `(?i:begin|end|is|exception|private)\b`, hasPaths: true,
		definitions: []definition{
			{outline.Declaration, `(?i:(?:overriding\s+)?(?:procedure|function)|entry)\s+NAME(?:\s*\(.*\))?(?:\s+(?i:return)\s+[\w.']+)?;`},
			{outline.Function, `(?i:(?:overriding\s+)?(?:procedure|function)|entry|task\s+body)\s+(?:([\w.]+)|"(.+?)")`},
			{outline.Module, `(?i:(?:private\s+)?package(?:\s+body)?|protected(?:\s+body|\s+type)?)\s+([\w.]+)`},
			{outline.Type, `(?i:(?:task\s+|sub)?type)\s+NAME`},
			{outline.Constant, `NAME\s*:\s*(?i:constant)\b`},
		},
	}
	AdaDetails = &Details{marker: "--", details: []detail{
		inner(`(?i:procedure|function)\s+NAME`),
		{outline.Type, "is (", ",", outline.Constant, `NAME$`},
		{in: outline.Type, kind: outline.Field, pattern: names + `\s*:`},
	}}
	Fortran = &Style{
		comments: "!", imports: `(?i:use)\s`, closer: `(?i:end|contains)`,
		definitions: []definition{
			{"", `(?i:end|module\s+procedure|type\s+is\b)`},
			{outline.Function, `(?:[\w*]+(?:\s*\([^()]*\))?\s+)*(?i:subroutine|function|program)\s+NAME`},
			{outline.Module, `(?i:module|submodule\s*\(.*\))\s+NAME`},
			{outline.Struct, `(?i:type)(?:\s*,.*::|\s*::|\s)\s*NAME\s*$`},
			{outline.Interface, `(?i:interface)\s+NAME`},
		},
	}
	FortranDetails = &Details{details: []detail{
		inner(`(?:(?i:pure|elemental|recursive)\s+)*(?i:subroutine|function)\s+NAME`),
		{in: outline.Struct, kind: outline.Field, pattern: `.*::\s*` + names},
	}}
	Pascal = &Style{
		comments: "//", blockComment: [2]string{"(*", "*)"}, imports: `(?i:uses|unit)\b`, hasPaths: true,
		closer: `(?i:begin|end|var|const|private|protected|public|published|strict)\b`,
		definitions: []definition{
			{outline.Function, `(?i:(?:class\s+)?(?:procedure|function|constructor|destructor))\s+([\w.]+)`},
			{outline.Class, `(?:(?i:type)\s+)?NAME(?:<.*>)?\s*=\s*(?i:(?:packed\s+)?(?:class|record|object|interface))\b`},
			{outline.Enum, `(?:(?i:type)\s+)?NAME\s*=\s*\(`},
			{outline.Variable, `(?i:property)\s+NAME`},
		},
	}
	PascalDetails = &Details{marker: "//", details: []detail{
		inner(`(?i:procedure|function)\s+NAME`),
		{outline.Enum, "(", ",", outline.Constant, enumValue},
		{in: outline.Class, kind: outline.Field, pattern: names + `\s*:`},
	}}
	Basic = &Style{
		comments: "'", imports: `(?i:imports)\s`, closer: `(?i:end)\s`, attributes: `<\w.*>`,
		definitions: []definition{
			{"", `(?i:end|exit)\s`},
			{outline.Function, `(?:\w+\s+)*?(?i:sub|function|property(?:\s+[gls]et)?)\s+NAME`},
			{outline.Class, `(?:\w+\s+)*?(?i:class|structure|module|interface)\s+NAME`},
			{outline.Enum, `(?:\w+\s+)?(?i:enum)\s+NAME`},
			{outline.Namespace, `(?i:namespace)\s+([\w.]+)`},
			{outline.Constant, `(?:\w+\s+)?(?i:const)\s+NAME`},
		},
	}
	BasicDetails = &Details{details: []detail{{in: outline.Enum, kind: outline.Constant, pattern: enumValue}}}
	COBOL        = &Style{
		comments: "*",
		definitions: []definition{
			{"", `(?i:end-\w+|exit|goback|continue)\.`},
			{outline.Declaration, `(?:\d{6}\s+)?(?i:program-id)\.\s*([\w-]+)`},
			{outline.Function, `(?:\d{6}\s+)?([\w-]+)(?:\s+(?i:section))?\.\s*$`},
			{outline.Variable, `(?:\d{6}\s+)?(?:01|77)\s+([\w-]+)`},
		},
	}
	Verilog = &Style{
		comments: "//", blockComment: cComment, imports: "`include|import\\s", closer: `end\w*\b`,
		definitions: []definition{
			{outline.Module, `(?:module|interface|package|program)\s+NAME`},
			{outline.Class, `(?:virtual\s+)?class\s+NAME`},
			{outline.Function, `(?:\w+\s+)*(?:function|task)\b[^(;]*?NAME\s*[(;]|(?:pub\s+)?fn\s+(?:\(.*?\)\s*)?NAME`}, // V has the extension too
			{outline.Macro, "`define\\s+NAME"},
			{outline.Type, `typedef\s.*?NAME\s*;`},
		},
	}
	VHDL = &Style{
		comments: "--", imports: `(?i:library|use)\s`, closer: `(?i:begin|end)\b`,
		definitions: []definition{
			{outline.Module, `(?i:entity|architecture|package(?:\s+body)?)\s+NAME`},
			{outline.Function, `(?i:(?:(?:im)?pure\s+)?function|procedure)\s+NAME|NAME\s*:\s*(?i:process)\b`},
			{outline.Declaration, `(?i:component)\s+NAME`},
			{outline.Type, `(?i:(?:sub)?type)\s+NAME`},
			{outline.Constant, `(?i:constant)\s+NAME`},
		},
	}
	MATLAB = &Style{
		comments: "%", closer: `end\b`,
		definitions: []definition{
			{outline.Function, `function\s+(?:[^=(]*=\s*)?(?:\w+\.)?NAME`},
			{outline.Class, `classdef\s+(?:\(.*?\)\s*)?NAME`},
		},
	}
)

// Styles for scripting languages and schemas.
var (
	Crystal = &Style{
		comments: "#", imports: `require\s`, attributes: `@\[`, closer: Hashes.closer,
		definitions: slices.Concat([]definition{
			{outline.Function, modifiers + `def\s+(?:self\.)?([^\s(:]+)`},
			{outline.Class, modifiers + `(?:class|struct|lib)\s+(?:\w+::)*NAME`},
			{outline.Variable, `(?:class_)?(?:getter|setter|property)[?!]?\s+:?NAME`},
			{outline.Type, `alias\s+NAME`},
			{outline.Constant, `([A-Z]\w*)\s*(?:=|$)`},
		}, keywordDefinitions),
	}
	Cython = &Style{
		comments: "#", quotes: `"""`, imports: `c?import\s|from \S+ c?import\b`, attributes: `@\w`,
		definitions: []definition{
			{outline.Class, `(?:(?:cp?def|ctypedef)\s+)?(?:class|cppclass|struct|enum)\s+NAME`},
			{outline.Function, `(?:async\s+)?(?:cp?)?def\s[^=(]*?NAME\s*\(`},
		},
	}
	CoffeeScript = &Style{
		comments: "#",
		definitions: []definition{
			{outline.Class, `(?:[\w.]+\s*=\s*|export\s+(?:default\s+)?)?class\s+(?:\w+\.)*NAME`},
			{outline.Function, `(?:export\s+)?@?(?:\w+(?:\.|::))*NAME\s*[:=]\s*(?:\(.*\)\s*)?[-=]>`},
		},
	}
	GDScript = &Style{
		comments: "#", quotes: `"""`, attributes: `@\w`,
		definitions: slices.Concat([]definition{
			{outline.Class, `class_name\s+NAME`},
			{outline.Constant, `const\s+NAME`},
			{outline.Variable, `(?:@\w+(?:\(.*\))?\s+)*(?:static\s+)?(?:var|signal)\s+NAME`},
		}, keywordDefinitions),
	}
	Tcl = &Style{comments: "#", definitions: []definition{
		{outline.Function, `(?:proc|method)\s+([^\s{]+)`},
		{outline.Namespace, `namespace\s+eval\s+([\w:]+)`},
	}}
	Vim = &Style{comments: `"`, closer: `end(?:f|def)`, definitions: []definition{
		{outline.Function, `(?:export\s+)?(?:fu\w*|def)!?\s+([\w:#.]+)\s*\(`},
	}}
	// Schema serves Thrift, Prisma and their like.
	Schema = &Style{
		comments: "// #", blockComment: cComment, imports: `(?:include|import|namespace)\s`,
		definitions: []definition{
			{outline.Struct, `(?:model|struct|union|exception|table|view|type)\s+NAME\s*\{?\s*$`},
			{outline.Enum, `enum\s+NAME`},
			{outline.Interface, `(?:service|rpc_service)\s+NAME`},
		},
	}
	SchemaDetails = &Details{marker: "//", details: []detail{
		bracedEnum,
		{outline.Struct, "{", ",;\n", outline.Field, `\d+\s*:[^=]*?NAME\s*(?:=|$)|([A-Za-z]\w*)`},
		{outline.Interface, "{", ",;\n", outline.Declaration, `[^(]*?NAME\s*\(`},
	}}
)
