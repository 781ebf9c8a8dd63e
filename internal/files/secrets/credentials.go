package secrets

import "strings"

// isCredentialsData reports whether text is a file named "credentials" or "secret.yml" that is
// neither a script nor a Kubernetes object. Such files have many formats, down to a token alone.
func isCredentialsData(f format, text string) bool {
	return f.credentials && !strings.HasPrefix(text, "#!") && (!f.yaml || !strings.Contains(text, "apiVersion:"))
}

// pathOfParts is the path under which to mask the fragments of a file. Only
// the first of them shows that the file is not mere data.
func pathOfParts(path, text string) string {
	switch f := formatOf(path); {
	case !f.credentials || text == "" || isCredentialsData(f, text):
		return path
	case f.yaml:
		return path + ".yaml"
	}
	return path + ".sh"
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
