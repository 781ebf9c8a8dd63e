package language

// language is a row of the table. Its lists are separated by spaces.
type language struct {
	name       string
	kind       kind
	extensions string
	files      string // whole names, or their part before a dot that no known extension follows
	aliases    string // other names, and interpreters in a #! line
}

type kind int

const (
	code kind = iota
	data      // also prose and markup
)

var languages = []language{
	{"ada", code, "ada adb ads", "", ""},
	{"apex", code, "apex trigger", "", ""},
	{"asm", code, "s asm nasm", "", "assembly"},
	{"astro", code, "astro", "", ""},
	{"awk", code, "awk", "", "gawk mawk"},
	{"bash", code, "sh bash zsh ksh bats", ".bashrc .bash_profile .zshrc .profile pkgbuild", "shell dash ash"},
	{"basic", code, "vb bas vbs", "", "vba visualbasic"},
	{"c", code, "c h", "", ""},
	{"clojure", code, "clj cljs cljc edn", "", "bb"},
	{"cmake", code, "cmake", "cmakelists.txt", ""},
	{"cobol", code, "cbl cob cpy", "", ""},
	{"coffeescript", code, "coffee", "", ""},
	{"cpp", code, "cpp cc cxx c++ hpp hh hxx h++ ipp tpp inl tcc txx cppm ixx ccm cxxm mpp cu cuh ino", "", "cuda"},
	{"crystal", code, "cr", "", ""},
	{"csharp", code, "cs csx", "", "c#"},
	{"css", code, "css", "", ""},
	{"cue", code, "cue", "", ""},
	{"cython", code, "pyx pxd pxi", "", ""},
	{"dart", code, "dart", "", ""},
	{"devicetree", code, "dts dtsi dtso", "", ""},
	{"dockerfile", code, "dockerfile", "dockerfile containerfile", "docker"},
	{"elixir", code, "ex exs", "", ""},
	{"elm", code, "elm", "", ""},
	{"erlang", code, "erl hrl", "", "escript"},
	{"fortran", code, "f for f77 f90 f95 f03 f08", "", ""},
	{"fsharp", code, "fs fsi fsx", "", "f#"},
	{"gdscript", code, "gd", "", ""},
	{"go", code, "go", "", "golang"},
	{"graphql", code, "graphql gql", "", ""},
	{"groovy", code, "groovy gradle gvy", "jenkinsfile", ""},
	{"haskell", code, "hs hsc", "", "runhaskell runghc"},
	{"haxe", code, "hx", "", ""},
	{"hcl", code, "hcl tf tfvars nomad", "", "terraform"},
	{"html", data, "html htm xhtml", "", ""},
	{"ini", data, "ini cfg properties service", ".editorconfig .gitconfig .gitmodules", ""},
	{"java", code, "java", "", ""},
	{"javascript", code, "js jsx mjs cjs es6 jsm", "", "node nodejs"},
	{"json", data, "json jsonc json5", "", ""},
	{"julia", code, "jl", "", ""},
	{"kconfig", code, "", "kconfig", ""},
	{"kotlin", code, "kt kts", "", ""},
	{"lisp", code, "lisp el scm rkt", "", "scheme racket elisp guile"},
	{"lua", code, "lua rockspec", "", "luajit"},
	{"make", code, "mk mak", "makefile gnumakefile kbuild", "makefile"},
	{"markdown", data, "md markdown mdx", "", ""},
	{"matlab", code, "", "", "octave"},
	{"nim", code, "nim nims", "", ""},
	{"notebook", data, "ipynb", "", "jupyter"},
	{"objc", code, "m mm", "", "objective-c"},
	{"ocaml", code, "ml mli", "", ""},
	{"pascal", code, "pas dpr lpr", "", "delphi"},
	{"perl", code, "pl pm", "", ""},
	{"php", code, "php phtml php5 php7 ctp", "", ""},
	{"powershell", code, "ps1 psm1", "", "pwsh"},
	{"prisma", code, "prisma", "", ""},
	{"protobuf", code, "proto", "", ""},
	{"python", code, "py pyi pyw bzl bazel star wsgi", "sconstruct sconscript", "pypy"},
	{"r", code, "r", "", "rscript"},
	{"razor", code, "razor cshtml", "", "blazor"},
	{"rst", data, "rst", "", "restructuredtext"},
	{"ruby", code, "rb rbi rake gemspec ru podspec jbuilder thor", "brewfile fastfile guardfile rakefile gemfile vagrantfile podfile", ""},
	{"rust", code, "rs", "", ""},
	{"scala", code, "scala sc sbt", "", ""},
	{"scss", code, "scss sass less", "", ""},
	{"shader", code, "glsl hlsl hlsli vert frag geom comp tesc tese metal fx cginc", "", ""},
	{"solidity", code, "sol", "", ""},
	{"sql", code, "sql ddl psql pgsql plsql pks pkb", "", ""},
	{"svelte", code, "svelte", "", ""},
	{"swift", code, "swift", "", ""},
	{"tcl", code, "tcl", "", "tclsh"},
	{"text", data, "txt lock", "", "plain"},
	{"thrift", code, "thrift fbs", "", "flatbuffers"},
	{"toml", data, "toml", "pipfile", ""},
	{"tsx", code, "tsx", "", ""},
	{"typescript", code, "ts mts cts", "", "deno bun ts-node"},
	{"vala", code, "vala", "", ""},
	{"verilog", code, "v vh sv svh", "", "systemverilog"},
	{"vhdl", code, "vhd vhdl", "", ""},
	{"vim", code, "vim", "", ""},
	{"vue", code, "vue", "", ""},
	{"wgsl", code, "wgsl", "", ""},
	{"xml", data, "xml xsd xsl xslt svg plist csproj xaml", "", ""},
	{"yaml", data, "yaml yml", "", ""},
	{"zig", code, "zig zon", "", ""},
}

// otherCode holds the extensions of programming languages that have no row, and are cut as text.
var otherCode = []string{"inc", "pp", "y"}
