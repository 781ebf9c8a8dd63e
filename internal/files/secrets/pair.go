package secrets

import "strings"

// pairedValue reads the "value" that follows a name, as in the env of a
// Kubernetes container, a Terraform variable or output, or an XML property.
func (s *scanner) pairedValue(n name, at int) (value, bool) {
	text := s.text[:min(at+300, len(s.text))]
	if n.text == "random_password" {
		text = s.text[:min(at+nearby, len(s.text))]
		if i := strings.Index(text[at:], `"result":`); i >= 0 {
			return quoted(s.text, skipBlanks(s.text, at+i+len(`"result":`)))
		}
	}
	at = skipSpace(text, at)
	if strings.HasPrefix(text[at:], ") { ") {
		return quoted(text, at+len(") { ")) // Ruby's ENV.fetch
	}
	if byteAt(text, at) == '{' {
		// Any member of the block may be the one.
		text = text[:until(text, at+1, "{}")]
		for at < len(text) && !hasAnyPrefix(text[at:], "value", "default") {
			at = skipSpace(text, min(until(text, at, "{,\n")+1, len(text)))
			if byteAt(text, at) == '"' {
				at++
			}
		}
	} else if strings.HasPrefix(text[at:], "</") {
		at = until(text, at, ">")
	}
	for at < len(text) && (isSpace(text[at]) || strings.IndexByte(`,"<>`, text[at]) >= 0) {
		at++
	}
	if !hasAnyPrefix(text[at:], valueNames...) {
		return value{}, false
	}
	end := skip(text, at, letter)
	if end-at > len("default") {
		return value{}, false
	}
	if byteAt(text, end) == '"' {
		end++
	}
	end = skipBlanks(text, end)
	switch byteAt(text, end) {
	case '>':
		return s.element(end + 1)
	case ':', '=':
		start := skipBlanks(s.text, end+1)
		if v, ok := quoted(s.text, start); ok {
			return v, true
		}
		return s.bareValue(n, end+1, start)
	}
	return value{}, false
}

// element reads the text of an XML element.
func (s *scanner) element(at int) (value, bool) {
	text := s.reach(at)
	start := skipSpace(text, at)
	if strings.HasPrefix(text[start:], "<![CDATA[") {
		start += len("<![CDATA[")
		return value{start: start, end: until(text, start, "]\n")}, true
	}
	end := until(text, start, "<\r\n")
	return value{start: start, end: end}, end > start && strings.HasPrefix(text[skipSpace(text, end):], "</")
}
