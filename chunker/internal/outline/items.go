package outline

import (
	"bytes"
	"iter"
)

// Item is one of the things in a list.
type Item struct {
	Text        []byte // without comments before it, or white space around it
	First, Last int    // lines, counted from the list's first
}

// Items splits the inside of a list at its separators. It skips what is in
// brackets, strings and comments, and stops at a bracket that closes the list.
// A comment is in /* */, or runs from the marker to the end of its line.
func Items(list []byte, separators, marker string) iter.Seq[Item] {
	return func(yield func(Item) bool) {
		start, end, line, depth, angles := -1, 0, 0, 0, 0
		var item Item
		for at := 0; at <= len(list); at++ {
			c := byte(')')
			if at < len(list) {
				c = list[at]
			}
			isCloser := c == ')' || c == ']' || c == '}'
			size := commentSize(list[at:], marker)
			switch {
			case size > 0:
				line += bytes.Count(list[at:at+size], []byte("\n"))
				at += size - 1
			case at == len(list) || depth == 0 && (isCloser || (angles == 0 || c != ',') && bytes.IndexByte([]byte(separators), c) >= 0):
				if start >= 0 {
					if item.Text = list[start:end]; !yield(item) {
						return
					}
				}
				if start, angles = -1, 0; isCloser {
					return
				}
			case !isSpace(c):
				if start < 0 {
					start, item.First = at, line
				}
				switch {
				case c == '(' || c == '[' || c == '{':
					depth++
				case isCloser:
					depth--
				case c == '<' && at > start && isLetter(list[at-1]):
					angles++
				case c == '>' && angles > 0:
					angles--
				case c == '"' || c == '\'':
					at += quotedSize(list[at:]) - 1
				}
				end, item.Last = at+1, line
			}
			if c == '\n' {
				line++
			}
		}
	}
}

func isLetter(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' }

func commentSize(text []byte, marker string) int {
	closer, keep := "", 0
	switch {
	case len(text) == 0 || text[0] != '/' && text[0] != marker[0]:
		return 0
	case bytes.HasPrefix(text, []byte(marker)):
		closer = "\n"
	case bytes.HasPrefix(text, []byte("/*")):
		closer, keep = "*/", 2
	default:
		return 0
	}
	if end := bytes.Index(text, []byte(closer)); end >= 0 {
		return end + keep
	}
	return len(text)
}

// quotedSize returns the size of the string that starts text, or 1 if it is not closed soon on its line.
func quotedSize(text []byte) int {
	for i := 1; i < min(len(text), MaxFragment) && text[i] != '\n'; i++ {
		if text[i] == text[0] {
			return i + 1
		}
		if text[i] == '\\' && i+1 < len(text) && text[i+1] != '\n' {
			i++
		}
	}
	return 1
}
