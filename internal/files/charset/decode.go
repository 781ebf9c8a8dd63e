// Package charset detects the encoding of a file, and converts it to UTF-8 with LF line ends.
package charset

import "bytes"

const byteOrderMark = "\xef\xbb\xbf"

// Decode converts raw to UTF-8 with LF line ends, keeping line numbers. It
// returns raw itself when there is nothing to convert, and never modifies it.
func Decode(raw []byte) []byte {
	if !IsUTF8(raw) {
		raw = ToUTF8(raw)
	}
	return Normalize(raw)
}

// Normalize drops byte order marks and carriage returns.
func Normalize(src []byte) []byte {
	for bytes.HasPrefix(src, []byte(byteOrderMark)) {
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
		if len(after) == 0 || after[0] != '\n' {
			out = append(out, lone)
		}
		src = after
	}
}
