package secrets

import "strings"

// isExpression reports whether a value without quotes reads as code.
func isExpression(text string) bool {
	if strings.ContainsAny(text[:1], "*&!([{<@:") || hasAnySuffix(text, ",", ";", ")", "]", "(", "{", "[", ">", ":") {
		return true
	}
	end := skip(text, 0, nameChar)
	if end < len(text) {
		return strings.IndexByte("([<", text[end]) >= 0 || hasAnyPrefix(text[end:], "::", ">", "?.")
	}
	return isIdentifier(text) || strings.Contains(text, ".") && !has(text, digit)
}

// isReference reports whether text says where a secret is, or is derived from
// one: a path, a URL, a password's hash or an encrypted value.
func isReference(text string) bool {
	isPath := hasAnyPrefix(text, "/", "./", "../", "~/") && only(text[1:], nameChar|base64Punct) && (len(text) < 20 || !isRandom(text))
	return isPath || strings.Contains(text, "://") ||
		hasAnyPrefix(text, "$2a$", "$2b$", "$2y$", "$1$", "$5$", "$6$", "$argon2", "pbkdf2_", "sha256:", "sha256-", "sha512-", "sha1$", "md5$",
			"{SSHA}", "{SHA}", "{bcrypt}", "xpub", "tpub", "ssh-", "ENC[", "ENC(", "arn:", "vault:", "env:", "file:", "classpath:", "os.environ", "process.env", "!", "*") && !isOpaque(text) ||
		hasAnySuffix(text, ".pem", ".key", ".json", ".txt", ".crt", ".p12", ".jks", ".yml", ".yaml", ".html", ".js", ".php", ".png", ".svg")
}

// isOpaque tells a password that starts with ! or * from a YAML tag or alias.
func isOpaque(text string) bool {
	return (text[0] == '!' || text[0] == '*') && !only(text[1:], letter|namePunct)
}

// isPlaceholder reports whether text stands where a secret would: a variable,
// a template, a type, or a word that tells the reader to fill it in.
func isPlaceholder(text string) bool {
	if text == "" || strings.Trim(text, text[:1]+"*.-_") == "" || strings.Contains(text, "REDACTED") {
		return true
	}
	// A generated key with punctuation holds anything by chance.
	if len(text) >= 32 && isScrambled(text) && !containsAny(text, "${", "{{") {
		return false
	}
	if containsAny(text, "${", "$(", "{{", "#{", "<%", "<?", "{%", "%(", "...", "***", "…") || hasAnyPrefix(text, "`", `\(`, "@{") {
		return true
	}
	last := text[len(text)-1]
	switch text[0] {
	case '$':
		if end := skip(text, 1, letter); end > 3 && byteAt(text, end) == '/' {
			return true
		}
		if name := strings.Trim(text[1:], `"`); only(name, nameChar|tokenPunct|base64Punct) && (!has(name, lower) || !has(name, digit) || isIdentifier(name)) {
			return true
		}
	case '<', '[', '{', '(':
		if strings.IndexByte(">]})", last) >= 0 || only(text[1:], letter|namePunct) {
			return true
		}
	case '%', '@':
		if last == text[0] || len(text) <= 3 || hasAnyPrefix(text, "%s", "%v", "%q") {
			return true
		}
	}
	small := strings.ToLower(text)
	switch strings.Trim(small, "<>[]_!?*") {
	case "true", "false", "null", "none", "nil", "undefined", "yes", "off", "required", "optional", "string", "str", "bytes", "text",
		"bool", "boolean", "int", "number", "any", "object", "password", "passwd", "pass", "pwd", "secret", "token", "key", "todo",
		"masked", "empty", "hidden", "disabled", "enabled", "default", "value", "unset", "include", "omit", "same-origin", "inherit", "write", "read":
		return true
	}
	if strings.Contains(small, "xxxx") {
		return true
	}
	return !has(text, digit) && (containsAny(small, "changeme", "change_me", "change-me", "changethis", "placeholder", "replace", "example", "redacted",
		"_here", "-here", "your-", "your_") || hasAnyPrefix(small, "your", "insert", "dummy"))
}
