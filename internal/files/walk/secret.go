package walk

import "strings"

// IsSecret reports whether a slash-separated path, of any depth, names a file
// of keys or credentials, a copy of one, or anything in a directory of them.
func IsSecret(path string) bool {
	for dir := range strings.SplitSeq(lowerASCII(path), "/") {
		if dirReasons[dir] == skipSecretDir {
			return true
		}
	}
	return isSecretName(lowerASCII(baseName(path)))
}

// isSecretName judges a file's name, in small letters.
func isSecretName(name string) bool {
	// Editors save a as #a#, .#a, a~ and a.~1~; file managers as "a copy".
	if name != "" && (name[0] == '#' || strings.HasPrefix(name, ".#") || name[len(name)-1] == '~') {
		name = strings.Trim(strings.TrimPrefix(name, ".#"), "#~")
	}
	if space := strings.IndexByte(name, ' '); space > 0 && isCopyNote(name[space+1:]) {
		return isSecretName(name[:space]) || isSecretName(name[:space]+extension(name)) || isSecretAsNamed(name)
	}
	for !isSecretAsNamed(name) {
		cut := strings.LastIndexAny(name, "._-")
		if cut <= 0 || !isCopySuffix(name[cut+1:]) {
			return false
		}
		if strings.HasPrefix(name[cut:], ".sw") && isSecretAsNamed(name[1:cut]) {
			return true // Vim hides its copy of a as .a.swp
		}
		name = name[:cut]
	}
	return true
}

func isCopyNote(note string) bool {
	return strings.HasPrefix(note, "copy") || strings.HasPrefix(note, "- copy") || strings.HasPrefix(note, "(")
}

// isCopySuffix reports whether a name with this ending holds what the name
// without it holds: a backup, a dated copy or the one for an environment.
func isCopySuffix(word string) bool {
	switch word {
	case "bak", "backup", "bkp", "old", "orig", "save", "saved", "copy", "tmp", "temp", "new", "prev", "rej", "swp", "swo", "swn",
		"rpmsave", "rpmnew", "disabled":
		return true
	}
	return isEnvironment(word) || word != "" && strings.Trim(word, "0123456789~") == ""
}

func isEnvironment(word string) bool {
	switch word {
	case "prod", "production", "live", "stage", "staging", "dev", "development", "local", "test", "testing", "qa", "uat", "ci", "preview":
		return true
	}
	return false
}

func isSecretAsNamed(name string) bool {
	ext := extension(name)
	if ext == ".env" || isDotenv(name) {
		return !isTemplate(name)
	}
	if fileReasons[name] == skipSecret || extensionReasons[ext] == skipSecret {
		return true
	}
	switch ext {
	case ".json", ".yaml", ".yml", ".toml", ".ini", ".properties":
		return isSecretStem(strings.TrimPrefix(name[:len(name)-len(ext)], ".")) && !isTemplate(name)
	}
	return false
}

// isDotenv accepts .env.local and .envrc, but not .envoy.js.
func isDotenv(name string) bool {
	rest, ok := strings.CutPrefix(name, ".env")
	rest = strings.TrimPrefix(rest, "rc")
	return ok && (rest == "" || rest[0] < 'a' || rest[0] > 'z' || isCopySuffix(rest))
}

// isSecretStem judges the name of a data file without its extension.
func isSecretStem(stem string) bool {
	if strings.HasPrefix(stem, "client_secret") || strings.HasSuffix(stem, ".tfvars") || strings.HasSuffix(stem, ".tfstate") {
		return true
	}
	if !strings.Contains(stem, "secrets") && !strings.Contains(stem, "credentials") && !strings.Contains(stem, "kubeconfig") {
		return false
	}
	// In secrets.eu-west.yaml any infix will do, but external-secrets.yaml
	// and secrets-manager.json are about secrets.
	first, infix, _ := strings.Cut(stem, ".")
	if infix == "schema" {
		return false
	}
	named := false
	for word := range strings.FieldsFuncSeq(first, isNameSeparator) {
		if word == "secrets" || word == "credentials" || word == "kubeconfig" {
			named = true
		} else if !isCopySuffix(word) {
			return infix == "secrets" || infix == "credentials"
		}
	}
	return named || infix == "secrets" || infix == "credentials"
}

func isNameSeparator(r rune) bool { return r == '.' || r == '-' || r == '_' }

func isTemplate(name string) bool {
	for word := range strings.FieldsFuncSeq(name, isNameSeparator) {
		switch word {
		case "example", "sample", "template", "tmpl", "dist":
			return true
		}
	}
	return false
}
