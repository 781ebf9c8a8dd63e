// Package text returns the text to index for a file, or the reason why it is not
// worth indexing: its size, or content that is binary, minified, a key or a table.
package text

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/codeindex-go/indexer/internal/files/charset"
)

// Reasons for leaving a file out by its content.
const (
	SkipBinary     = "binary content"
	skipMinified   = "minified content"
	skipPrivateKey = "secret: private key"
)

// SkipTable is the reason for leaving out source code of over 1 MiB that is only a table.
const SkipTable = "generated table"

// Source returns the text to index for a file, or the reason to leave it out.
// The result depends only on raw, on maxSize and on the kind of file that path
// names. Tables are left out only under [DefaultSize]. src may share memory with raw.
func Source(path string, raw []byte, maxSize int64) (src []byte, skip string) {
	if skip = SkipBySize(path, int64(len(raw)), maxSize); skip != "" {
		return nil, skip
	}
	src, converted := raw, !charset.IsUTF8(raw)
	if converted {
		src = charset.ToUTF8(raw)
	}
	if isBinary(src, converted) {
		return nil, SkipBinary
	}
	src = charset.Normalize(src)
	switch {
	case IsNotebook(path):
		return notebookSource(src, sizeLimit(path, maxSize))
	case isPrivateKey(src):
		return nil, skipPrivateKey
	case isMinified(src):
		return nil, skipMinified
	case maxSize == DefaultSize && len(raw) > defaultFileSize && isTable(src):
		return nil, SkipTable
	}
	return src, ""
}

// IsNotebook reports whether Source treats path as a Jupyter notebook.
func IsNotebook(path string) bool { return strings.HasSuffix(path, ".ipynb") }

// isControl reports whether c is a control character that text does not use.
func isControl(c byte) bool {
	const usedInText = 1<<'\b' | 1<<'\t' | 1<<'\n' | 1<<'\v' | 1<<'\f' | 1<<'\r' | 1<<0x1b
	return c < ' ' && uint32(usedInText)>>c&1 == 0
}

// isBinary tolerates the odd control character in a string literal. It is stricter with what had to be converted.
func isBinary(src []byte, converted bool) bool {
	head := src[:min(len(src), 512)]
	if converted {
		head = src[:min(len(src), 8192)]
		// Noise decodes to U+FFFD and, from UTF-16, to private-use characters, most of which start with the byte 0xEE.
		bad := bytes.Count(head, []byte(string(utf8.RuneError)))
		if bytes.IndexByte(src, 0) >= 0 || bad > 0 && bytes.Count(head, []byte{0xee})*128 > len(head) || bad > 64 && bad*4 > len(head) {
			return true
		}
	}
	controls := 0
	for _, c := range head {
		if isControl(c) {
			controls++
		}
	}
	return controls > 1 && controls*24 > len(head)
}
