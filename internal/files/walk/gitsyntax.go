package walk

import "strings"

// parseConfig calls set for each "section.subsection.name" and its value. Only
// the subsection keeps its case. Lines that make no sense are passed over.
func parseConfig(content string, set func(key, value string)) {
	rest := strings.ReplaceAll(strings.TrimPrefix(content, "\ufeff"), "\r\n", "\n")
	section := ""
	for {
		if rest = strings.TrimLeft(rest, " \t\r\n"); rest == "" {
			return
		}
		if rest[0] == '[' {
			section, rest = parseSection(rest[1:])
			continue
		}
		end := strings.IndexAny(rest, "= \t\n#;")
		if end < 0 {
			end = len(rest)
		}
		name, value := rest[:end], "true"
		if rest = strings.TrimLeft(rest[end:], " \t"); strings.HasPrefix(rest, "=") {
			value, rest = parseValue(rest[1:])
		} else {
			_, rest, _ = strings.Cut(rest, "\n")
		}
		if name != "" {
			set(section+"."+lowerASCII(name), value)
		}
	}
}

// parseSection reads what follows "[".
func parseSection(s string) (section, rest string) {
	var name []byte
	quoted := false
	for i := 0; i < len(s); i++ {
		switch c := s[i]; {
		case c == '\n' || c == ']' && !quoted:
			return string(name), s[i+1:]
		case c == '"':
			if quoted = !quoted; quoted {
				name = append(name, '.')
			}
		case quoted && c == '\\' && i+1 < len(s):
			i++
			name = append(name, s[i])
		case quoted:
			name = append(name, c)
		case c != ' ' && c != '\t':
			name = append(name, lowerByte(c))
		}
	}
	return "", ""
}

var valueEscapes = map[byte]string{'n': "\n", 't': "\t", 'b': "\b", '"': `"`, '\\': `\`}

// parseValue reads what follows "=".
func parseValue(s string) (value, rest string) {
	var out []byte
	kept, quoted := 0, false // out[kept:] is white space that may be trailing
	for i := 0; i < len(s); i++ {
		switch c := s[i]; {
		case c == '\n' || !quoted && (c == '#' || c == ';'):
			_, rest, _ = strings.Cut(s[i:], "\n")
			return string(out[:kept]), rest
		case !quoted && (c == ' ' || c == '\t'):
			if len(out) > 0 {
				out = append(out, c)
			}
			continue
		case c == '"':
			quoted = !quoted
		case c == '\\' && i+1 < len(s):
			i++
			out = append(out, valueEscapes[s[i]]...)
		default:
			out = append(out, c)
		}
		kept = len(out)
	}
	return string(out[:kept]), ""
}
