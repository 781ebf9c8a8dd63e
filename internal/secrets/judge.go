package secrets

import (
	"strings"
	"unicode/utf8"
)

// judge names the rule by which text, the value of n, is a secret, if any.
func (s *scanner) judge(n name, v value, text string) string {
	if len(text) < 4 || n.sensitivity == keyLike && (len(text) < 10 || !isRandom(text)) {
		return ""
	}
	if isPlaceholder(text) || isReference(text) || v.bare && isExpression(text) {
		return ""
	}
	random := isRandom(text) || len(text) >= 32 && isScrambled(text)
	if n.sensitivity == keyLike {
		if entropy(text) > genericRule.entropy && len(text) <= 1024 && !isHarmlessKey(n.text) && genericRule.find(n.text+"="+text) != nil {
			return genericRule.id
		}
		return ""
	}
	inEnvironment := n.isConstant() && s.format.syntax != code && !v.loose
	if strings.ContainsAny(text, " \t") {
		if scheme, token, _ := strings.Cut(text, " "); n.sensitivity == tokenLike && only(scheme, letter) && only(token, tokenChar) && isRandom(token) {
			s.add(v.start+len(scheme)+1, v.end, "authorization")
			return ""
		}
		isPhrase := inEnvironment || strings.HasSuffix(strings.ToLower(n.text), "passphrase") && !has(text, upper)
		if n.sensitivity == passwordLike && isPhrase && !v.loose && !s.format.translation || n.sensitivity > keyLike && len(text) >= 32 && random {
			return "password"
		}
		return ""
	}
	// Words, names and numbers mix letters with neither digits nor symbols.
	mixed := has(text, letter) && (has(text, digit) || strings.ContainsAny(strings.TrimRight(text, "!?*"), "!@#$%^&*+~"))
	if utf8.RuneCountInString(text) < len(text) && (!mixed || s.format.translation) {
		return ""
	}
	sensitivity := n.sensitivity
	if sensitivity == tokenLike && inEnvironment {
		sensitivity = credential
	}
	certain := !v.loose && !s.format.translation && !isLabel(n, text, s.format.syntax)
	switch sensitivity {
	case passwordLike:
		if mixed && len(text) >= 6 && (!v.loose || !isIdentifier(text)) || random || certain {
			return "password"
		}
	case credential:
		if len(text) >= 8 && (random || mixed && !v.loose && !isIdentifier(text) || certain && (s.format.syntax != code || mixed)) {
			return "token"
		}
	default:
		if len(text) >= 12 && random && entropy(text) > 3 || len(text) >= 8 && mixed && certain && s.format.syntax == config {
			return "token"
		}
	}
	return ""
}

// isHarmlessKey reports whether a name with "key" or "token" in it stands for
// something that is derived from a secret or published.
func isHarmlessKey(name string) bool {
	return containsAny(strings.ToLower(name), "hash", "sha1", "sha2", "md5", "digest", "checksum", "fingerprint", "pub", "cache", "author")
}

// isIdentifier reports whether text is words joined as in a name: oauth2_token.
func isIdentifier(text string) bool {
	return only(text, nameChar) && strings.ContainsAny(text, "_.") && !isRandom(text)
}

// isLabel reports whether text reads as the name of a field, a setting or a
// message, rather than as a weak password.
func isLabel(n name, text string, in syntax) bool {
	if only(text, digit) {
		return len(text) < 6
	}
	if !has(text, letter) {
		return true
	}
	if n.isConstant() && in != code {
		return isIdentifier(text) && !has(text, lower)
	}
	word := strings.TrimRight(text, ":?.*")
	if only(word[min(1, len(word)):], lower) && has(word, upper) {
		return true // Passwort
	}
	small := strings.ToLower(text)
	isCompound := strings.ContainsAny(text, "_.-:/[") || has(text, upper)
	if isCompound && !has(text, digit) && containsAny(small, "pass", "pwd", "secret", "token", "key", "cred", "auth") {
		return true
	}
	letters := func(r rune) rune {
		if r < utf8.RuneSelf && is(byte(r), alnum) {
			return r
		}
		return -1
	}
	return strings.Contains(strings.Map(letters, strings.ToLower(n.text)), strings.Map(letters, small)) || isIdentifier(text) && !has(text, lower)
}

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
			"{SSHA}", "{SHA}", "{bcrypt}", "ENC[", "ENC(", "arn:", "vault:", "env:", "file:", "classpath:", "os.environ", "process.env", "!", "*") && !isOpaque(text) ||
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
	if containsAny(text, "${", "{{", "#{", "<%", "<?", "{%", "%(", "...", "***", "…") || hasAnyPrefix(text, "$(", "`", `\(`, "@{") {
		return true
	}
	last := text[len(text)-1]
	switch text[0] {
	case '$':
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
	switch strings.Trim(small, "<>[]_!?") {
	case "true", "false", "null", "none", "nil", "undefined", "yes", "off", "required", "optional", "string", "str", "bytes", "text",
		"bool", "boolean", "int", "number", "any", "object", "password", "passwd", "pass", "pwd", "secret", "token", "key", "todo",
		"empty", "hidden", "disabled", "enabled", "default", "value", "unset", "include", "omit", "same-origin", "inherit", "write", "read":
		return true
	}
	return containsAny(small, "xxxx", "changeme", "change_me", "change-me", "changethis", "placeholder", "replace", "example", "redacted", "_here", "-here") ||
		hasAnyPrefix(small, "your", "insert", "dummy") || strings.Contains(small, "your-") || strings.Contains(small, "your_")
}
