package query

import (
	"path"
	"slices"
	"strings"
)

// mostStems bounds the paths taken from a long stack trace.
const mostStems = 128

// addStems notes the files that a mentioned path may stand for. The module
// a/b/Type/method may be the file a/b or a/b/Type.
func (p *parser) addStems(mention string) {
	extension := path.Ext(mention)
	stem := strings.TrimSuffix(mention, extension)
	for range 3 {
		if len(p.Stems) < mostStems && !slices.Contains(p.Stems, stem) {
			p.Stems = append(p.Stems, stem)
		}
		if extension != "" || !strings.Contains(stem, "/") {
			return
		}
		stem = path.Dir(stem)
	}
}

// SharedTail counts the last components that a stem and a file have in common,
// ignoring case and the file's extension.
func SharedTail(stem, file string) int {
	file = strings.TrimSuffix(file, path.Ext(file))
	for shared := 0; ; shared++ {
		i, j := strings.LastIndexByte(stem, '/'), strings.LastIndexByte(file, '/')
		if !strings.EqualFold(stem[i+1:], file[j+1:]) {
			return shared
		}
		if i < 0 || j < 0 {
			return shared + 1
		}
		stem, file = stem[:i], file[:j]
	}
}
