package secrets

import (
	"strings"
	"unicode/utf8"
)

// judge names the rule by which text, the value of n, is a secret, if any.
func (s *scanner) judge(n name, v value, text string) string {
	if len(text) < 4 || n.sensitivity == keyLike && (len(text) < 10 || !has(text, digit)) {
		return ""
	}
	isNumber := len(text) <= 10 && strings.HasPrefix(text, "0x")
	if isNumber || isPlaceholder(text) || isReference(text) || v.bare && isExpression(text) {
		return ""
	}
	switch {
	case n.sensitivity == keyLike:
		return judgeKey(n, v, text)
	case strings.ContainsAny(text, " \t"):
		if s.isPassphrase(n, v, text) {
			return "password"
		}
	case s.isSecretWord(n, v, text):
		if n.sensitivity == passwordLike {
			return "password"
		}
		return "token"
	}
	return ""
}

// judgeKey is judge for a name that says little.
func judgeKey(n name, v value, text string) string {
	if isHarmlessKey(n.text, text) {
		return ""
	}
	if n.isConstant() && strings.HasSuffix(n.text, "_KEY") && !v.loose && isLongToken(text) && has(text, lower) {
		return "token"
	}
	if isRandom(text) && len(text) <= 1024 && entropy(text) > genericRule.entropy && genericRule.find(n.text+"="+text) != nil {
		return genericRule.id
	}
	return ""
}

// isLongToken reports whether text has a long stretch of letters and digits.
func isLongToken(text string) bool {
	for at := 0; at < len(text); {
		end := skip(text, at, alnum)
		if part := text[at:end]; len(part) >= 16 && has(part, letter) && has(part, digit) {
			return only(text, tokenChar)
		}
		at = end + 1
	}
	return false
}

// isMixed tells a password from words, names and numbers, which mix letters
// with neither digits nor symbols.
func isMixed(text string) bool {
	return has(text, letter) && (has(text, digit) || strings.ContainsAny(strings.TrimRight(text[1:], "!?*"), "!@#$%^&*+~"))
}

func (s *scanner) inEnvironment(n name, v value) bool {
	return n.isConstant() && s.format.syntax != code && !v.loose
}

// isPassphrase judges a value with spaces, which is mostly a message.
func (s *scanner) isPassphrase(n name, v value, text string) bool {
	if n.sensitivity != passwordLike || v.loose || s.format.translation || byteAt(s.text, v.start-1) == '`' {
		return false
	}
	first, _, _ := strings.Cut(text, " ")
	isAppPassword := len(text) == 19 && len(first) == 4 && text[9] == ' ' && text[14] == ' ' && !has(text, upper) // as Google writes it
	return s.inEnvironment(n, v) || isAppPassword || s.format.syntax == config && isMixed(first) ||
		strings.HasSuffix(strings.ToLower(n.text), "passphrase") && !has(text, upper)
}

// isSecretWord judges a value without spaces.
func (s *scanner) isSecretWord(n name, v value, text string) bool {
	mixed, random := isMixed(text), isRandom(text) || len(text) >= 32 && isScrambled(text)
	if utf8.RuneCountInString(text) < len(text) && (!mixed || s.format.translation) {
		return false
	}
	certain := !v.loose && !s.format.translation && !isLabel(n, text, s.format.syntax)
	switch {
	case n.sensitivity == passwordLike:
		return random || certain || mixed && len(text) >= 6 && (!v.loose || !isIdentifier(text))
	case len(text) < 8:
		return false
	case n.sensitivity == credential || s.inEnvironment(n, v):
		return random || mixed && !v.loose && !isIdentifier(text) || certain && (s.format.syntax != code || mixed || n.isConstant())
	}
	return len(text) >= 12 && random && entropy(text) > 3 || certain && (mixed && s.format.syntax == config || isLongToken(text))
}

// isHarmlessKey reports whether a name with "key" or "token" in it stands for
// something that is derived from a secret, is published, or only identifies.
func isHarmlessKey(name, text string) bool {
	isUUID := len(text) == 36 && strings.Count(text, "-") == 4
	if _, last := cutLastWord(name); isUUID && last != "key" && !containsAny(strings.ToLower(name), "api", "secret", "token") {
		return true
	}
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
	if text[0] == '#' && only(text[1:], letter|namePunct) {
		return true // a CSS selector
	}
	// current-password names a field, where my-db-password is what people choose.
	isCompound := strings.ContainsAny(text, "_.-:/[") || has(text, upper)
	if isCompound && !has(text, digit) && containsAny(small, "pass", "pwd", "secret", "token", "key", "cred", "auth") {
		return strings.ContainsAny(text, ".:/[") || !has(text, lower) || foreignWords(n.text, text) < 2 && !hasAnyPrefix(small, "my", "super", "top")
	}
	letters := func(r rune) rune {
		if r < utf8.RuneSelf && is(byte(r), alnum) {
			return r
		}
		return -1
	}
	return strings.Contains(strings.Map(letters, strings.ToLower(n.text)), strings.Map(letters, small)) || isIdentifier(text) && !has(text, lower)
}

// foreignWords counts the words of text that name lacks.
func foreignWords(name, text string) (count int) {
	name = strings.ToLower(name)
	for rest, word := cutLastWord(text); word != ""; rest, word = cutLastWord(rest) {
		if !strings.Contains(name, word) {
			count++
		}
	}
	return count
}
