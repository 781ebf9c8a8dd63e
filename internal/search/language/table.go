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
	{"asm", code, "s asm nasm", "", "assembly"},
	{"awk", code, "awk", "", "gawk mawk"},
	{"bash", code, "sh bash zsh ksh bats", ".bashrc .bash_profile .zshrc .profile pkgbuild", "shell dash ash"},
	{"c", code, "c h", "", ""},
	{"clojure", code, "clj cljs cljc edn", "", "bb"},
	{"cmake", code, "cmake", "cmakelists.txt", ""},
	{"cpp", code, "cpp cc cxx c++ hpp hh hxx h++ ipp tpp inl cppm ixx cu cuh ino", "", "cuda"},
	{"csharp", code, "cs csx", "", "c#"},
	{"css", code, "css", "", ""},
	{"cue", code, "cue", "", ""},
	{"dart", code, "dart", "", ""},
	{"devicetree", code, "dts dtsi dtso", "", ""},
	{"dockerfile", code, "dockerfile", "dockerfile containerfile", "docker"},
	{"elixir", code, "ex exs", "", ""},
	{"elm", code, "elm", "", ""},
	{"erlang", code, "erl hrl", "", "escript"},
	{"fsharp", code, "fs fsi fsx", "", "f#"},
	{"go", code, "go", "", "golang"},
	{"graphql", code, "graphql gql", "", ""},
	{"groovy", code, "groovy gradle gvy", "jenkinsfile", ""},
	{"haskell", code, "hs hsc", "", "runhaskell runghc"},
	{"hcl", code, "hcl tf tfvars nomad", "", "terraform"},
	{"html", data, "html htm xhtml", "", ""},
	{"ini", data, "ini cfg properties service", ".editorconfig .gitconfig .gitmodules", ""},
	{"java", code, "java", "", ""},
	{"javascript", code, "js jsx mjs cjs", "", "node nodejs"},
	{"json", data, "json jsonc json5", "", ""},
	{"julia", code, "jl", "", ""},
	{"kconfig", code, "", "kconfig", ""},
	{"kotlin", code, "kt kts", "", ""},
	{"lisp", code, "lisp el scm rkt", "", "scheme racket elisp guile"},
	{"lua", code, "lua rockspec", "", "luajit"},
	{"make", code, "mk mak", "makefile gnumakefile kbuild", "makefile"},
	{"markdown", data, "md markdown mdx", "", ""},
	{"nim", code, "nim nims", "", ""},
	{"notebook", data, "ipynb", "", "jupyter"},
	{"objc", code, "m mm", "", "objective-c"},
	{"ocaml", code, "ml mli", "", ""},
	{"perl", code, "pl pm", "", ""},
	{"php", code, "php phtml", "", ""},
	{"powershell", code, "ps1 psm1", "", "pwsh"},
	{"protobuf", code, "proto", "", ""},
	{"python", code, "py pyi pyw bzl", "sconstruct sconscript", "pypy"},
	{"r", code, "r", "", "rscript"},
	{"rst", data, "rst", "", "restructuredtext"},
	{"ruby", code, "rb rake gemspec ru", "rakefile gemfile vagrantfile podfile", ""},
	{"rust", code, "rs", "", ""},
	{"scala", code, "scala sc sbt", "", ""},
	{"scss", code, "scss less", "", ""},
	{"solidity", code, "sol", "", ""},
	{"sql", code, "sql", "", ""},
	{"svelte", code, "svelte", "", ""},
	{"swift", code, "swift", "", ""},
	{"text", data, "txt lock", "", "plain"},
	{"toml", data, "toml", "pipfile", ""},
	{"tsx", code, "tsx", "", ""},
	{"typescript", code, "ts mts cts", "", "deno bun ts-node"},
	{"vue", code, "vue", "", ""},
	{"xml", data, "xml xsd xsl xslt svg plist csproj xaml", "", ""},
	{"yaml", data, "yaml yml", "", ""},
	{"zig", code, "zig zon", "", ""},
}

// otherCode holds the extensions of programming languages that have no row, and are cut as text.
var otherCode = []string{
	"ada", "adb", "ads", "bas", "cbl", "cob", "coffee", "cr", "f", "f03", "f08", "f77", "f90", "f95", "for", "glsl", "hlsl", "hx",
	"inc", "pas", "pp", "pxd", "pyx", "sv", "svh", "tcl", "v", "vala", "vb", "vhd", "vhdl", "y",
}
