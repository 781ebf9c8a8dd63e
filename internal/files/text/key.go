package text

import (
	"bytes"
	"encoding/json"
)

// maxKeyFileSize is ample for a key with its certificate chain, and saves
// searching large sources.
const maxKeyFileSize = 64 << 10

// isPrivateKey reports whether src is a key file, as opposed to source code or
// documentation that mentions a key or embeds one.
func isPrivateKey(src []byte) bool {
	src = bytes.TrimSpace(src)
	if hasPrefix(src, "PuTTY-User-Key-File-") || isAgeIdentity(src) {
		return true
	}
	armoured := hasAnyPrefix(src, "-----BEGIN ", "---- BEGIN ", "Bag Attributes", "Certificate:", "Private-Key:", "RSA Private-Key:")
	if !armoured && len(src) > maxKeyFileSize || !bytes.Contains(src, []byte("PRIVATE KEY")) {
		return false
	}
	if hasPrefix(src, "{") {
		var account struct {
			Key string `json:"private_key"`
		}
		return json.Unmarshal(src, &account) == nil && isPrivateKey([]byte(account.Key))
	}
	var inKey, hasKey, hasCode bool
	for line := range bytes.Lines(src) {
		line = bytes.TrimSpace(line)
		switch {
		case hasPrefix(line, "----"):
			inKey = bytes.Contains(line, []byte("BEGIN ")) && bytes.Contains(line, []byte("PRIVATE KEY"))
		case inKey:
			hasKey = hasKey || isBase64Line(line)
		case !hasPrefix(line, "#"):
			// Code needs one of these to quote a key, and YAML a block scalar.
			hasCode = hasCode || bytes.ContainsAny(line, "\"'`(){}<;|>")
		}
	}
	return hasKey && (armoured || !hasCode)
}

func isAgeIdentity(src []byte) bool {
	for hasPrefix(src, "#") {
		_, src, _ = bytes.Cut(src, []byte{'\n'})
	}
	return hasPrefix(src, "AGE-SECRET-KEY-1")
}

func isBase64Line(line []byte) bool {
	for _, c := range line {
		isLetter := 'a' <= c|0x20 && c|0x20 <= 'z'
		if !isLetter && (c < '0' || c > '9') && c != '+' && c != '/' && c != '=' {
			return false
		}
	}
	return len(line) >= 40
}

func hasAnyPrefix(b []byte, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if hasPrefix(b, prefix) {
			return true
		}
	}
	return false
}

func hasPrefix(b []byte, prefix string) bool {
	return len(b) >= len(prefix) && string(b[:len(prefix)]) == prefix
}
