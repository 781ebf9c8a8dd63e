// Package text turns a file's bytes into the UTF-8 source that is indexed, or
// says why they are not worth indexing.
package text

import "bytes"

const byteOrderMark = "\xef\xbb\xbf"

// Decode converts raw to UTF-8 with LF line ends, keeping line numbers. It
// returns raw itself when there is nothing to convert, and never modifies it.
func Decode(raw []byte) []byte {
	if !IsUTF8(raw) {
		raw = toUTF8(raw)
	}
	return normalize(raw)
}

// normalize drops byte order marks and carriage returns.
func normalize(src []byte) []byte {
	for hasPrefix(src, byteOrderMark) {
		src = src[len(byteOrderMark):]
	}
	return withLineFeeds(src)
}

// withLineFeeds removes every CR. A lone one ends a line only in a file that
// has no other line ends; elsewhere git, grep and compilers do not count it, so
// it becomes a space.
func withLineFeeds(src []byte) []byte {
	if bytes.IndexByte(src, '\r') < 0 {
		return src
	}
	lone := byte(' ')
	if bytes.IndexByte(src[:len(src)-1], '\n') < 0 {
		lone = '\n'
	}
	out := make([]byte, 0, len(src))
	for {
		before, after, found := bytes.Cut(src, []byte{'\r'})
		out = append(out, before...)
		if !found {
			return out
		}
		if !hasPrefix(after, "\n") {
			out = append(out, lone)
		}
		src = after
	}
}

func hasPrefix(b []byte, prefix string) bool {
	return len(b) >= len(prefix) && string(b[:len(prefix)]) == prefix
}
