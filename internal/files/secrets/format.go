package secrets

import (
	"path"
	"strings"
)

// A syntax says what a word without quotes is after "password =".
type syntax uint8

const (
	unknown syntax = iota // prose or output, which may quote either of the others
	code                  // an expression
	config                // the value itself
)

type format struct {
	syntax      syntax
	yaml, json  bool
	terraform   bool
	shell       bool // "NAME=value" ends at a space
	credentials bool // the file is named so
	separator   rune // of a table's cells
	translation bool // values are labels for people
}

func formatOf(file string) format {
	file = strings.ToLower(file)
	name := strings.TrimRight(path.Base(file), "~#")
	ext := path.Ext(name)
	switch ext {
	case ".example", ".sample", ".template", ".tmpl", ".tpl", ".j2", ".dist", ".in", ".bak", ".backup", ".orig", ".old", ".erb":
		name = strings.TrimSuffix(name, ext)
		ext = path.Ext(name)
	}
	var f format
	switch ext {
	case ".yml", ".yaml":
		f = format{syntax: config, yaml: true}
	case ".json", ".jsonc", ".json5", ".tfstate":
		f = format{syntax: config, json: true}
	case ".ini", ".cfg", ".conf", ".cnf", ".config", ".properties", ".toml", ".env", ".xml", ".plist", ".ovpn", ".service", ".tfvars":
		f.syntax = config
	case ".csv":
		f.separator = ','
	case ".tsv":
		f.separator = '\t'
	case ".tf", ".hcl":
		f = format{syntax: code, terraform: true}
	case ".sh", ".bash", ".zsh", ".bat", ".cmd", ".dockerfile":
		f = format{syntax: config, shell: true}
	case ".go", ".py", ".pyi", ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".vue", ".svelte", ".java", ".kt", ".kts",
		".scala", ".groovy", ".gradle", ".c", ".h", ".cc", ".cpp", ".cxx", ".hpp", ".m", ".mm", ".cs", ".fs", ".vb", ".rs", ".rb",
		".rake", ".php", ".swift", ".dart", ".ex", ".exs", ".erl", ".hs", ".ml", ".lua", ".pl", ".pm", ".r", ".jl", ".zig", ".s",
		".sql", ".proto", ".graphql", ".nix", ".clj", ".elm", ".css", ".scss", ".ps1", ".ipynb", ".dts", ".dtsi":
		f.syntax = code
	default:
		switch {
		case hasAnyPrefix(name, "dockerfile", "containerfile"):
			f = format{syntax: config, shell: true}
		case strings.HasPrefix(name, ".env"):
			f.syntax = config
		}
	}
	if name == "credentials" {
		f = format{syntax: config, shell: true, credentials: true}
	}
	f.credentials = f.credentials || f.syntax == config && name == "secret"+ext
	f.translation = ext == ".po" || ext == ".arb" || ext == ".strings" || strings.HasPrefix(name, "messages") && ext == ".properties" ||
		name == "strings.xml" || containsAny(file, "locale", "i18n", "l10n", "translations/", "/lang/", "languages/") ||
		strings.HasPrefix(file, "lang/")
	return f
}
