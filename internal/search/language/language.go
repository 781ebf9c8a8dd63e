// Package language names the language of a file. Unlike package chunker, it needs no cgo.
package language

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"
)

var (
	byExtension = indexBy(func(l *language) string { return l.extensions })
	byFile      = indexBy(func(l *language) string { return l.files })
	byAlias     = indexBy(func(l *language) string { return l.name + " " + l.aliases + " " + l.extensions })
)

func indexBy(keys func(*language) string) map[string]*language {
	index := map[string]*language{}
	for i := range languages {
		for key := range strings.FieldsSeq(keys(&languages[i])) {
			index[key] = &languages[i]
		}
	}
	return index
}

// Names returns every name that [Detect] can return, sorted.
func Names() []string {
	names := make([]string, len(languages))
	for i := range languages {
		names[i] = languages[i].name
	}
	slices.Sort(names)
	return names
}

// Lookup returns the language that a name, a common alias or an extension
// stands for, in any case: "C++", "py" and ".rs" are all understood.
func Lookup(name string) (string, bool) {
	if l := byAlias[strings.TrimPrefix(strings.ToLower(strings.TrimSpace(name)), ".")]; l != nil {
		return l.name, true
	}
	return "", false
}

// Detect returns a file's language, or "text". It goes by the file's name, its
// extension, then its #! or <?php line; the content also tells C++ headers from
// C ones, and MATLAB from Objective-C.
// src may be nil.
func Detect(path string, src []byte) string {
	l := byPath(path)
	switch {
	case l == nil && bytes.HasPrefix(src, []byte("<?php")):
		return "php"
	case l == nil:
		l = byAlias[interpreter(src)]
	case l.name == "c" && strings.EqualFold(path[max(len(path)-2, 0):], ".h") && looksLikeCPP(src):
		return "cpp"
	case l.name == "objc" && matlabStart.Match(src[:min(len(src), 256)]):
		return "matlab"
	}
	if l == nil {
		return "text"
	}
	return l.name
}

var matlabStart = regexp.MustCompile(`^\s*(?:%|function\s|classdef\s)`)

// IsCode reports whether a file's name gives a programming language, as opposed to data, markup or prose.
func IsCode(path string) bool {
	if l := byPath(path); l != nil {
		return l.kind == code
	}
	dot := strings.LastIndexByte(path, '.')
	return dot >= 0 && slices.Contains(otherCode, strings.ToLower(path[dot+1:]))
}

func byPath(path string) *language {
	base := strings.ToLower(path[strings.LastIndexAny(path, `/\`)+1:])
	if l := byFile[base]; l != nil {
		return l
	}
	dot := strings.LastIndexByte(base, '.')
	if dot < 0 {
		return nil
	}
	if l := byExtension[base[dot+1:]]; l != nil {
		return l
	}
	return byFile[base[:strings.IndexByte(base, '.')]]
}

// interpreter returns the program in a #! line, without its version.
func interpreter(src []byte) string {
	line, ok := bytes.CutPrefix(src[:min(len(src), 256)], []byte("#!"))
	if !ok {
		return ""
	}
	line, _, _ = bytes.Cut(line, []byte("\n"))
	for word := range strings.FieldsSeq(string(line)) {
		if name := path.Base(word); name != "env" && word[0] != '-' && !strings.Contains(word, "=") {
			return strings.ToLower(strings.TrimRight(name, "0123456789."))
		}
	}
	return ""
}

// looksLikeCPP looks near the top of a header for a line that C cannot have.
func looksLikeCPP(src []byte) bool {
	for line := range bytes.Lines(src[:min(len(src), 32<<10)]) {
		for len(line) > 0 && (line[0] == ' ' || line[0] == '\t') {
			line = line[1:]
		}
		if len(line) > 6 && isCPPLine(line) {
			return true
		}
	}
	return false
}

func isCPPLine(line []byte) bool {
	has := func(prefix string) bool { return len(line) >= len(prefix) && string(line[:len(prefix)]) == prefix }
	switch line[0] {
	case '#':
		// Only the C++ library's headers have no extension.
		return has("#include <") && !bytes.ContainsAny(line, "./")
	case 't':
		return has("template <") || has("template<")
	case 'p':
		return has("public:\n") || has("protected:\n")
	case 's':
		return has("std::") || has("struct ") && bytes.Contains(line, []byte(": public "))
	case 'u':
		return has("using namespace ") || has("using std::")
	case 'n', 'c':
		if !has("namespace ") && !has("class ") {
			return false
		}
		words := bytes.Fields(line)
		isShort := len(words) == 2 && !bytes.ContainsAny(line, ".,=")
		return isShort || bytes.HasSuffix(line, []byte("{\n")) || bytes.Contains(line, []byte(": public "))
	}
	return false
}
