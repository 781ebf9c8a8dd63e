package secrets

import "strings"

// An entry is a line of YAML or of indented JSON.
type entry struct {
	indent     int
	item       bool // it starts an item of a list
	key        string
	start, end int // of the value, without quotes
}

func entryAt(text string, at, end int) entry {
	line := text[:end]
	start := skipBlanks(line, at)
	e := entry{item: strings.HasPrefix(line[start:], "- ")}
	if e.item {
		start = skipBlanks(line, start+1)
	}
	e.indent = start - at
	colon := until(line, start, ":")
	if colon < end && isSpace(byteAt(line, colon+1)) {
		e.key = strings.Trim(line[start:colon], `"'`)
		start = skipBlanks(line, colon+1)
	}
	e.start, e.end = start, start+len(strings.TrimRight(line[start:], " \t,\r"))
	if isQuote(byteAt(line, start)) {
		if v, ok := quoted(line, start); ok {
			e.start, e.end = v.start, v.end
		}
	}
	return e
}

// flowEntries reads the values of a map on one line, from after its brace.
func flowEntries(line string, at int) (entries []entry) {
	for at = until(line, at, ":}"); byteAt(line, at) == ':'; at = until(line, at, ":}") {
		at = skipBlanks(line, at+1)
		v, ok := quoted(line, at)
		if !ok {
			v = value{start: at, end: until(line, at, " ,}")}
		}
		entries, at = append(entries, entry{start: v.start, end: v.end}), v.end
	}
	return entries
}

func (s *scanner) addData(entries []entry) {
	for _, e := range entries {
		if !isPlaceholder(s.text[e.start:e.end]) {
			s.add(e.start, e.end, "kubernetes-secret")
		}
	}
}

const compactKind = `"kind":"Secret"`

// kubernetesSecrets masks the data of each object whose kind is Secret,
// whatever its keys are called.
func (s *scanner) kubernetesSecrets() {
	if !containsAny(s.text, "kind: Secret", `kind: "Secret"`, "kind: 'Secret'", `"kind": "Secret"`, compactKind) {
		return
	}
	type object struct {
		indent   int
		isSecret bool
		inData   bool
		data     []entry
	}
	var open []object
	closeFrom := func(indent int) {
		for len(open) > 0 && open[len(open)-1].indent >= indent {
			if o := open[len(open)-1]; o.isSecret {
				s.addData(o.data)
			}
			open = open[:len(open)-1]
		}
	}
	blockIndent := -1 // of the key whose value is a block of lines
	for at, end := 0, 0; at < len(s.text); at = end + 1 {
		end = lineEnd(s.text, at)
		line := strings.TrimSpace(s.text[at:end])
		if line == "" || line[0] == '#' || strings.HasPrefix(line, "{{") {
			continue
		}
		if line == "---" {
			closeFrom(0)
			continue
		}
		if strings.Contains(line, compactKind) { // as in kubectl's last-applied-configuration
			for _, key := range []string{`"data":{`, `"stringData":{`} {
				if i := strings.Index(s.text[at:end], key); i >= 0 {
					s.addData(flowEntries(s.text[:end], at+i+len(key)))
				}
			}
		}
		e := entryAt(s.text, at, end)
		value := s.text[e.start:e.end]
		if last := len(open) - 1; last >= 0 && open[last].inData && e.indent > open[last].indent {
			switch {
			case blockIndent >= 0 && e.indent > blockIndent:
				e.start, e.end = skipBlanks(s.text, at), end
			case isBlockStart(value):
				blockIndent = e.indent
				continue
			default:
				blockIndent = -1
			}
			open[last].data = append(open[last].data, e)
			continue
		}
		if e.item {
			closeFrom(e.indent)
		}
		closeFrom(e.indent + 1)
		if len(open) == 0 || open[len(open)-1].indent < e.indent {
			open = append(open, object{indent: e.indent})
		}
		o := &open[len(open)-1]
		o.inData, blockIndent = e.key == "data" || e.key == "stringData", -1
		if o.inData && strings.HasPrefix(value, "{") && !strings.HasPrefix(value, "{{") {
			o.data = append(o.data, flowEntries(s.text[:end], e.start+1)...)
		}
		o.isSecret = o.isSecret || e.key == "kind" && (value == "Secret" || strings.HasPrefix(value, "Secret "))
	}
	closeFrom(0)
}

func isBlockStart(value string) bool {
	return value != "" && (value[0] == '|' || value[0] == '>') && strings.Trim(value[1:], "+-") == ""
}
