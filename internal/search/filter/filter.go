// Package filter decides which files a query may return.
package filter

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// maxPatterns bounds each list, since every file is tried against all of it. A glob counts once for each form.
const maxPatterns = 1000

var errTooMany = fmt.Errorf("there are over %d paths and globs; name their directories instead", maxPatterns)

// Filter admits files by path and language.
type Filter struct {
	include, exclude []pattern
	languages        []string
}

type pattern struct {
	text    string
	literal string // what a path must start with
	glob    Glob   // nil for a plain path
}

// New compiles a filter. A pattern is a directory, a file or a glob; a glob
// without a slash matches a name at any depth. It returns nil if all files pass.
// A user's patterns go through [Resolve] first.
func New(include, exclude, languages []string) (*Filter, error) {
	if len(include)+len(exclude)+len(languages) == 0 {
		return nil, nil
	}
	f := &Filter{languages: languages}
	var err error
	if f.include, err = compile(include); err != nil {
		return nil, err
	}
	f.exclude, err = compile(exclude)
	return f, err
}

func clean(text string) string { return strings.TrimPrefix(path.Clean("/"+text), "/") }

func compile(texts []string) (patterns []pattern, err error) {
	count := 0
	for _, text := range texts {
		p := pattern{text: clean(text)}
		if meta := strings.IndexAny(p.text, special); meta >= 0 {
			if p.glob, err = ParseGlob(p.text); err != nil {
				return nil, err
			}
			p.literal = p.text[:meta]
			if escape := strings.IndexByte(p.literal, '\\'); escape >= 0 {
				p.literal = p.literal[:escape]
			}
		}
		if count += max(len(p.glob), 1); count > maxPatterns {
			return nil, errTooMany
		}
		patterns = append(patterns, p)
	}
	return patterns, nil
}

// Equal reports whether two filters were made from the same arguments.
func (f *Filter) Equal(other *Filter) bool {
	if f == nil || other == nil {
		return f == other
	}
	same := func(a, b pattern) bool { return a.text == b.text }
	return slices.EqualFunc(f.include, other.include, same) && slices.EqualFunc(f.exclude, other.exclude, same) && slices.Equal(f.languages, other.languages)
}

// Admits reports whether a file passes. A nil Filter admits all.
func (f *Filter) Admits(file, language string) bool {
	if f == nil {
		return true
	}
	matches := func(p pattern) bool { return p.matches(file) }
	return (len(f.languages) == 0 || slices.Contains(f.languages, language)) &&
		(len(f.include) == 0 || slices.ContainsFunc(f.include, matches)) &&
		!slices.ContainsFunc(f.exclude, matches)
}

func (p pattern) matches(file string) bool {
	// Tried for a glob too, since real directories have names like [id].
	if rest, ok := strings.CutPrefix(file, p.text); ok && (rest == "" || rest[0] == '/' || p.text == "") {
		return true
	}
	if p.glob == nil {
		return false
	}
	if !strings.Contains(p.text, "/") {
		for name := range strings.SplitSeq(file, "/") {
			if p.glob.Matches(name) {
				return true
			}
		}
		return false
	}
	if !strings.HasPrefix(file, p.literal) {
		return false
	}
	for end := len(file); end > 0; end = strings.LastIndexByte(file[:end], '/') {
		if p.glob.Matches(file[:end]) {
			return true
		}
	}
	return false
}
