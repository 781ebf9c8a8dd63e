package secrets

import "strings"

// isCredentialsData reports whether text is a file named "credentials" that is
// not a script. Such files have many formats, down to a token alone.
func isCredentialsData(f format, text string) bool {
	return f.credentials && !strings.HasPrefix(text, "#!")
}

// pathOfParts is the path under which to mask the fragments of a file. Only
// the first of them shows that the file is a script.
func pathOfParts(path, text string) string {
	if strings.HasPrefix(text, "#!") && formatOf(path).credentials {
		return path + ".sh"
	}
	return path
}

// everyValue masks all but the sections, comments and names of settings.
func (s *scanner) everyValue() {
	for at, end := 0, 0; at < len(s.text); at = end + 1 {
		end = lineEnd(s.text, at)
		line := s.text[:end]
		start := skipBlanks(line, at)
		if strings.IndexByte("[#;", byteAt(line, start)) >= 0 {
			continue
		}
		operator := skipBlanks(line, skip(line, start, letter|namePunct))
		if c := byteAt(line, operator); (c == '=' || c == ':') && strings.Trim(line[operator:], "=") != "" {
			start = skipBlanks(line, operator+1)
		}
		if strings.TrimSpace(line[start:]) != "" {
			s.add(start, end, "credentials-file")
		}
	}
}
