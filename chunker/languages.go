package chunker

import (
	"github.com/codeindex-go/indexer/chunker/internal/outline"
	"github.com/codeindex-go/indexer/chunker/internal/plain"
	"github.com/codeindex-go/indexer/chunker/internal/rules"
)

// method says how a language is cut.
type method struct {
	grammar *rules.Grammar
	plain   func(*outline.Outline) // where there is no grammar, or it refuses a file
}

// methods has a row for each language of package language.
var methods = map[string]*method{
	"asm":        {nil, plain.Assembly},
	"awk":        {nil, plain.Hashes.Outline},
	"bash":       {rules.Bash, plain.Hashes.Outline},
	"c":          {rules.C, plain.Braces.Outline},
	"clojure":    {nil, plain.Lisp.Outline},
	"cmake":      {nil, plain.CMake.Outline},
	"cpp":        {rules.CPP, plain.Braces.Outline},
	"csharp":     {rules.CSharp, plain.Braces.Outline},
	"css":        {rules.CSS, plain.CComments.Outline},
	"cue":        {rules.CUE, plain.CComments.Outline},
	"dart":       {nil, plain.Dart.Outline},
	"devicetree": {nil, plain.CComments.Outline},
	"dockerfile": {nil, plain.Dockerfile},
	"elixir":     {rules.Elixir, plain.Hashes.Outline},
	"elm":        {rules.Elm, plain.Haskell.Outline},
	"erlang":     {nil, plain.Erlang.Outline},
	"fsharp":     {nil, plain.ML.Outline},
	"go":         {rules.Go, plain.Keywords.Outline},
	"graphql":    {nil, plain.GraphQL.Outline},
	"groovy":     {rules.Groovy, plain.Braces.Outline},
	"haskell":    {nil, plain.Haskell.Outline},
	"hcl":        {rules.HCL, plain.Hashes.Outline},
	"html":       {rules.HTML, plain.Markup.Outline},
	"ini":        {nil, plain.Tables},
	"java":       {rules.Java, plain.Braces.Outline},
	"javascript": {rules.JavaScript, plain.Braces.Outline},
	"json":       {nil, plain.Keys},
	"julia":      {nil, plain.Julia.Outline},
	"kconfig":    {nil, plain.Kconfig.Outline},
	"kotlin":     {rules.Kotlin, plain.Keywords.Outline},
	"lisp":       {nil, plain.Lisp.Outline},
	"lua":        {rules.Lua, plain.Lua.Outline},
	"make":       {nil, plain.Make.Outline},
	"markdown":   {nil, plain.Markdown},
	"nim":        {nil, plain.Hashes.Outline},
	"notebook":   {nil, plain.Hashes.Outline},
	"objc":       {nil, plain.Braces.Outline},
	"ocaml":      {rules.OCaml, plain.ML.Outline},
	"perl":       {nil, plain.Perl.Outline},
	"php":        {rules.PHP, plain.Keywords.Outline},
	"powershell": {nil, plain.Hashes.Outline},
	"protobuf":   {rules.Protobuf, plain.Braces.Outline},
	"python":     {rules.Python, plain.Hashes.Outline},
	"r":          {nil, plain.R.Outline},
	"rst":        {nil, plain.RST},
	"ruby":       {rules.Ruby, plain.Hashes.Outline},
	"rust":       {rules.Rust, plain.Keywords.Outline},
	"scala":      {rules.Scala, plain.Keywords.Outline},
	"scss":       {nil, plain.CComments.Outline},
	"solidity":   {nil, plain.Keywords.Outline},
	"sql":        {rules.SQL, plain.SQL.Outline},
	"svelte":     {rules.HTML, plain.Markup.Outline},
	"swift":      {rules.Swift, plain.Keywords.Outline},
	"text":       {nil, plain.Text.Outline},
	"toml":       {nil, plain.Tables},
	"tsx":        {rules.TSX, plain.Braces.Outline},
	"typescript": {rules.TypeScript, plain.Braces.Outline},
	"vue":        {rules.HTML, plain.Markup.Outline},
	"xml":        {nil, plain.Markup.Outline},
	"yaml":       {nil, plain.Keys},
	"zig":        {nil, plain.Zig.Outline},
}
