package text

import "bytes"

// isTable reports whether src is next to nothing but rows of data: #defines,
// numbered constants, or the elements of arrays. Comments count for neither side.
func isTable(src []byte) bool {
	var rows, code int
	for line := range bytes.Lines(src) {
		switch trimmed := bytes.TrimSpace(line); {
		case len(trimmed) <= 2 || hasAnyPrefix(trimmed, "//", "/*", "* ", "# ", "-- "):
		case isRow(trimmed):
			rows += len(line)
		default:
			if code += len(line); code*10 > len(src) {
				return false
			}
		}
	}
	return rows > 9*code && rows*3 > len(src)
}

func isRow(line []byte) bool {
	if hasAnyPrefix(line, "#define", "INSERT INTO ", ".byte", ".short", ".word", ".long", ".quad") || startsWithLiteral(line) {
		return true
	}
	if _, value, ok := bytes.Cut(line, []byte("= ")); ok && startsWithLiteral(value) {
		return true
	}
	// An element of a list. One with a key may describe something, and is worth a search.
	return line[len(line)-1] == ',' && !bytes.Contains(line, []byte(": "))
}

func startsWithLiteral(line []byte) bool {
	for _, c := range line {
		switch c {
		case '{', '[', '(', '-', ' ':
		default:
			return '0' <= c && c <= '9' || c == '"' || c == '\''
		}
	}
	return false
}
