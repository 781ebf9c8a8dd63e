package filter

import (
	"fmt"
	"slices"

	"github.com/bmatcuk/doublestar/v4"
)

const (
	maxForms     = 256
	maxGlobBytes = 4096
)

// Glob is the forms of a pattern, one for each choice among its {a,b}. Left to
// the matcher, braces cost time without bound.
type Glob []string

// ParseGlob checks and expands a pattern.
func ParseGlob(text string) (Glob, error) {
	if len(text) > maxGlobBytes {
		return nil, tooLong(text)
	}
	if !doublestar.ValidatePattern(text) {
		return nil, fmt.Errorf("the glob %q has an unclosed bracket or brace; close it, or escape it with a backslash", text)
	}
	var forms Glob
	for waiting := []string{text}; len(waiting) > 0; {
		next := waiting[0]
		marks := firstBraces(next)
		if waiting = waiting[1:]; marks == nil {
			forms = append(forms, next)
		}
		for i := 1; i < len(marks); i++ {
			waiting = append(waiting, next[:marks[0]]+next[marks[i-1]+1:marks[i]]+next[marks[len(marks)-1]+1:])
			if len(forms)+len(waiting) > maxForms {
				return nil, fmt.Errorf("the braces of the glob %q give over %d forms; use fewer", text, maxForms)
			}
		}
	}
	return forms, nil
}

func tooLong(text string) error {
	return fmt.Errorf("a glob has %d bytes; shorten it to %d", len(text), maxGlobBytes)
}

// Matches reports whether the whole of a slash-separated name matches.
func (g Glob) Matches(name string) bool {
	return slices.ContainsFunc(g, func(form string) bool { return doublestar.MatchUnvalidated(form, name) })
}

// firstBraces returns the offsets of the first opening brace, its commas and its closing brace.
func firstBraces(glob string) (marks []int) {
	depth, inClass := 0, false
	for i := 0; i < len(glob); i++ {
		switch c := glob[i]; {
		case c == '\\':
			i++
		case inClass || c == '[':
			inClass = c != ']'
		case c == '{':
			if depth++; depth == 1 {
				marks = append(marks, i)
			}
		case c == ',' && depth == 1:
			marks = append(marks, i)
		case c == '}' && depth > 0:
			if depth--; depth == 0 {
				return append(marks, i)
			}
		}
	}
	return nil
}
