package secrets

import "strings"

const (
	maxName  = 100
	maxValue = 16 << 10
)

// valueNames give the value when the name stands apart, as in
// <add key="Password" value="...">.
var valueNames = []string{"value", "Value", "default", "string>"}

// A value is a literal that a name is given.
type value struct {
	start, end int
	bare       bool // without quotes, so possibly an expression
	loose      bool // it only follows the name, as in ("password", "...")
}

// namedValue masks the value of the name that has a keyword at at.
func (s *scanner) namedValue(at int) {
	if at < max(s.nameDone, s.valueDone) {
		return
	}
	n := name{start: skipBack(s.text, at, nameChar), end: skip(s.text, at, nameChar)}
	s.nameDone, n.text = n.end, s.text[n.start:n.end]
	if len(n.text) > maxName || strings.HasSuffix(s.text[:n.start], "[REDACTED:") {
		return
	}
	if n.sensitivity = sensitivityOf(n.text); n.sensitivity == harmless {
		return
	}
	v, ok := s.valueOf(n)
	if !ok {
		return
	}
	text := s.text[v.start:v.end]
	if rule := s.judge(n, v, text); rule != "" {
		s.add(v.start, v.end, rule)
		s.valueDone = v.end
	} else if len(text) > 1024 && !strings.ContainsAny(text, " \"") {
		s.valueDone = v.end // or each name in it would read it again
	}
}

// valueOf reads the value after a name in any of the usual syntaxes.
func (s *scanner) valueOf(n name) (value, bool) {
	text, at := s.text, n.end
	if byteAt(text, at) == '\\' && isQuote(byteAt(text, at+1)) {
		at++
	}
	closed := isQuote(byteAt(text, at))
	if closed {
		at++
	}
	if closed && byteAt(text, at) == ']' {
		at++
	} else if byteAt(text, at) == '[' && byteAt(text, skip(text, at+1, digit)) == ']' {
		at = skip(text, at+1, digit) + 1 // char password[] = "..."
	}
	next := skipBlanks(text, at)
	rest := text[next:]
	switch {
	case strings.HasSuffix(text[:n.start], "${"):
		if !hasAnyPrefix(rest, ":", "=") || strings.HasPrefix(rest, ":?") || strings.HasPrefix(rest, ":+") {
			return value{}, false
		}
		return s.fallback(next)
	case hasAnyPrefix(rest, "===", "!=="):
		return s.looseValue(next + 3)
	case hasAnyPrefix(rest, "==", "!=", "||", "??"):
		return s.looseValue(next + 2)
	case strings.HasPrefix(rest, "::"):
		return value{}, false
	case hasAnyPrefix(rest, "=>", ":=", "?="):
		return s.assigned(n, next+2)
	case hasAnyPrefix(rest, "=", ":"):
		if closed && next > at && rest[0] == ':' && strings.Contains(lineBefore(text, n.start), "? ") {
			return value{}, false // shown ? "password" : "text"
		}
		return s.assigned(n, next+1)
	case strings.HasPrefix(rest, ">") && (closed || byteAt(text, n.start-1) == '<'):
		if v, ok := s.element(next + 1); ok {
			v.loose = closed && s.format.syntax != config
			return v, true
		}
	case strings.HasPrefix(rest, ",") && closed:
		if v, ok := s.looseValue(next + 1); ok {
			before := lineBefore(text, n.start)
			isCall := strings.HasSuffix(strings.TrimRight(before, `"' `), "(")
			v.loose = !strings.HasPrefix(n.text, "--") && (!n.isConstant() || !isCall)
			return v, true
		}
	case strings.HasPrefix(rest, "(") && !closed:
		if hasPrefixFold(n.text[strings.LastIndexByte(n.text, '.')+1:], "set") || strings.HasSuffix(n.text, ".password") {
			return s.looseValue(next + 1)
		}
		return value{}, false
	case next > at && !closed:
		if v, ok := s.afterSpace(n, next); ok {
			return v, true
		}
	}
	if n.sensitivity < tokenLike {
		return value{}, false
	}
	return s.pairedValue(n, at)
}

// assigned reads what follows an operator that ends at at.
func (s *scanner) assigned(n name, at int) (value, bool) {
	text := s.text
	start := skipBlanks(text, at)
	if c := byteAt(text, start); c == '\n' || c == '\r' || c == '(' || c == '\\' && isSpace(byteAt(text, start+1)) {
		return s.onNextLine(n, start)
	}
	if v, ok := quoted(text, start); ok {
		// In "password=" + word + "&" the quote ends a string.
		return v, !isQuote(text[start]) || openQuote(lineBefore(text, start)) != text[start]
	}
	switch {
	case byteAt(text, start) == '{' && byteAt(text, start+1) != '{' && n.sensitivity >= tokenLike:
		return s.pairedValue(n, start)
	case strings.HasPrefix(text[start:], "${"):
		return s.fallback(skip(text, start+2, alnum|namePunct))
	case s.format.syntax != code && isBlockStart(text[start:lineEnd(text[:min(start+4, len(text))], start)]):
		return s.block(n, start)
	}
	if v, ok := s.afterType(start); ok && text[at-1] == ':' {
		return v, true
	}
	return s.bareValue(n, at, start)
}

// onNextLine reads a value that a formatter has moved below its name.
func (s *scanner) onNextLine(n name, at int) (value, bool) {
	start := skipSpace(s.text[:min(at+200, len(s.text))], min(at+1, len(s.text)))
	v, ok := quoted(s.text, start)
	if ok && (s.text[at-1] != '=' || s.format.syntax != config) {
		after := byteAt(s.text, skipBlanks(s.text, min(v.end+1, len(s.text))))
		v.loose = s.format.syntax != config && byteAt(s.text, n.end) == ':'
		return v, after != ':' && after != '=' && v.start == start+1
	}
	if !s.format.yaml || n.sensitivity < tokenLike {
		return value{}, false
	}
	end := until(s.text[:min(start+maxValue, len(s.text))], start, " \r\n:")
	if end > start && (byteAt(s.text, end) == '\n' || byteAt(s.text, end) == '\r') && s.isDeeper(start, n) {
		return value{start: start, end: end, loose: true}, true
	}
	return s.pairedValue(n, at)
}

func (s *scanner) isDeeper(at int, n name) bool {
	return len(lineBefore(s.text, at)) > len(lineBefore(s.text, n.start))
}

// block reads the lines of a YAML block scalar.
func (s *scanner) block(n name, at int) (value, bool) {
	text := s.text[:min(at+maxValue, len(s.text))]
	v := value{start: skipSpace(text, lineEnd(text, at))}
	for at = v.start; at < len(text) && s.isDeeper(at, n); at = skipSpace(text, v.end) {
		v.end = until(text, at, " \r\n")
		if byteAt(text, v.end) == ' ' {
			return value{}, false // prose, a script or a PEM block
		}
	}
	return v, v.end > v.start
}

// fallback reads the default of ${NAME:-default}, from the end of NAME.
func (s *scanner) fallback(at int) (value, bool) {
	text := s.text[:min(at+256, len(s.text))]
	if byteAt(text, at) != ':' || strings.IndexByte("?+", byteAt(text, at+1)) >= 0 {
		return value{}, false
	}
	start := at + 1
	if c := byteAt(text, start); c == '-' || c == '=' {
		start++
	}
	end := until(text, start, "}\n")
	if v, ok := quoted(text[:end], start); ok {
		return v, true
	}
	return value{start: start, end: end}, byteAt(text, end) == '}' && !only(text[start:end], digit|tokenPunct)
}

// afterType reads the string of `string = "..."`.
func (s *scanner) afterType(at int) (value, bool) {
	text := s.text[:min(at+40, len(s.text))]
	end := until(text, at, "=\n\",;(){}")
	if byteAt(text, end) != '=' || !strings.Contains(strings.ToLower(text[at:end]), "str") {
		return value{}, false
	}
	return quoted(s.text, skipSpace(s.text[:min(end+200, len(s.text))], end+1))
}

// afterSpace reads a value that no operator announces.
func (s *scanner) afterSpace(n name, at int) (value, bool) {
	if v, ok := s.afterType(at); ok && s.format.syntax != config {
		return v, true
	}
	if strings.EqualFold(n.text, "identified") {
		if !hasPrefixFold(s.text[at:], "by '") {
			return value{}, false
		}
		return quoted(s.text, at+len("by "))
	}
	before := strings.TrimSpace(lineBefore(s.text, n.start))
	declared := before == "ENV" || before == "#define" || before == "setenv"
	option := strings.HasPrefix(n.text, "--") || n.text == "-storepass" || n.text == "-keypass"
	if v, ok := quoted(s.text, at); ok {
		v.loose = !declared && !option && before != "" && n.text != "PASSWORD"
		return v, s.text[at] != '`' && openQuote(before) != s.text[at]
	}
	end := until(s.text[:min(at+1024, len(s.text))], at, urlEnd+";")
	v := value{start: at, end: end}
	switch {
	case end == at || strings.IndexByte("-[(|&", s.text[at]) >= 0:
		return v, false
	case option:
		v.loose = s.format.syntax != config
		return v, true
	case declared:
		return v, before != "#define"
	}
	// A line of redis.conf or the like.
	v.loose = s.format.syntax != config
	alone := before == "" && strings.IndexByte("\r\n;", byteAt(s.text, end)) >= 0
	return v, alone && s.format.syntax != code && !s.format.yaml && !s.format.shell && n.sensitivity == passwordLike
}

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
	text := s.text[:min(at+maxValue, len(s.text))]
	start := skipSpace(text, at)
	if strings.HasPrefix(text[start:], "<![CDATA[") {
		start += len("<![CDATA[")
		return value{start: start, end: until(text, start, "]\n")}, true
	}
	end := until(text, start, "<\r\n")
	return value{start: start, end: end}, end > start && strings.HasPrefix(text[skipSpace(text, end):], "</")
}

func (s *scanner) looseValue(at int) (value, bool) {
	v, ok := quoted(s.text, skipSpace(s.text[:min(at+200, len(s.text))], at))
	v.loose = true
	return v, ok && byteAt(s.text, v.end+1) != ':'
}

// quoted reads a string literal on one line, with its prefix or, inside
// another string, with escaped quotes.
func quoted(text string, at int) (value, bool) {
	text = text[:min(at+maxValue, len(text))]
	escaped := byteAt(text, at) == '\\'
	if strings.IndexByte(`\bruL@`, byteAt(text, at)) >= 0 {
		at++
	}
	quote := byteAt(text, at)
	if !isQuote(quote) {
		return value{}, false
	}
	if byteAt(text, at+1) == quote && byteAt(text, at+2) == quote {
		at += 2
	}
	for end := at + 1; end < len(text) && text[end] != '\n'; end++ {
		switch {
		case text[end] == quote, escaped && text[end] == '\\' && byteAt(text, end+1) == quote:
			return value{start: at + 1, end: end}, true
		case text[end] == '\\' && byteAt(text, end+1) != '\n':
			end++
		}
	}
	return value{}, false
}

// openQuote is the quote of the string that is open at the end of line, or 0.
func openQuote(line string) (open byte) {
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == '\\':
			i++
		case c == open:
			open = 0
		case open == 0 && isQuote(c) && (c != '\'' || i < 2 || !is(line[i-1], letter) || !is(line[i-2], letter)):
			open = c
		}
	}
	return open
}

// bareValue reads a value without quotes that starts at start, after an
// operator that ends at at.
func (s *scanner) bareValue(n name, at, start int) (value, bool) {
	text := s.text[:min(start+maxValue, len(s.text))]
	before := lineBefore(text, n.start)
	tight := start == at && at == n.end+1 && text[n.end] == '='
	inString := openQuote(before) != 0 && !isQuote(byteAt(text, n.end))
	lead := strings.Trim(before, " \t-+#\"'")
	switch {
	case tight && hasAnySuffix(before, "?", "&", "&amp;"):
		return value{start: start, end: until(text, start, urlEnd+"&#)")}, true
	case tight && (inString || hasAnySuffix(before, ";", "; ")):
		return value{start: start, end: until(text, start, urlEnd+";&,)")}, true
	case s.format.syntax == code || inString:
		// Only a comment or a string can hold a bare value.
		end := until(text, start, urlEnd+";,)")
		inComment := containsAny(before, "//", "# ", "/*", " * ")
		return value{start: start, end: end, bare: true, loose: true}, (inString || inComment || tight && lead == "" && n.isConstant()) && start < end
	}
	v := value{start: start, end: until(text, start, " \t\r\n")}
	if lead != "" || s.format.shell || s.format.json {
		v.end = until(text[:v.end], start, "\"'`;,\\")
	}
	if strings.ContainsAny(before, "{[") {
		v.end = until(text[:v.end], start, "]}")
	}
	after := byteAt(text, skipBlanks(text, v.end))
	lastOnLine := after == '\n' || after == '\r' || after == '#'
	switch {
	case start == at && text[at-1] == ':':
		v.bare, v.loose = true, true // secret:name in an ARN or an image's tag
	case tight && (n.isConstant() || s.format.syntax == config || n.text[0] == '-'):
	case tight && lead == "" && lastOnLine:
		v.bare = true
	case at > n.end+3 && text[at-1] == ':' && lastOnLine: // under its name
	case (after == ';' || after == ',') && s.format.syntax != config:
		return v, false // a statement
	case !lastOnLine && lead == "" && s.format.syntax == config && n.isConstant():
		v.end = start + len(strings.TrimRight(text[start:until(text, start, "\r\n#")], " \t"))
	case !lastOnLine && !strings.ContainsAny(before, "{"):
		v.bare, v.loose = true, true // the first word of a sentence
	case s.format.syntax != config:
		v.bare, v.loose = true, text[at-1] != ':' || lead != ""
	}
	return v, v.end > start
}
