package symbols

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/codeindex-go/indexer/internal/format/segment"
	"github.com/codeindex-go/indexer/internal/search/terms"
)

// Name is a name as a user gives it, such as pool.Get, Pool::get or net/http.Client.Do.
type Name struct {
	Bare       string
	qualifiers []string // outermost first
}

// ParseName splits a name at its separators, and drops its parameters, labels, type arguments or arity.
func ParseName(text string) Name { return LiteralName(plainName(strings.TrimSpace(text))) }

// LiteralName splits a name at its separators, and drops nothing.
func LiteralName(text string) Name {
	text = strings.TrimSpace(text)
	name := Name{Bare: segment.BareName(text)}
	name.qualifiers = parts(strings.TrimSuffix(text, name.Bare))
	// These say where a path starts, and name no module.
	for len(name.qualifiers) > 0 && slices.Contains([]string{"crate", "self", "super", "this", "$this"}, name.qualifiers[0]) {
		name.qualifiers = name.qualifiers[1:]
	}
	return name
}

// Parts returns the qualifiers, and then the bare name.
func (n Name) Parts() []string { return append(slices.Clip(n.qualifiers), n.Bare) }

// Qualifier returns the name's innermost qualifier, or "".
func (n Name) Qualifier() string { return last(n.qualifiers) }

func parts(qualified string) []string {
	return strings.FieldsFunc(qualified, func(r rune) bool { return strings.ContainsRune(`.:#\/()*`, r) })
}

// Fit is how well a definition fits a name. A higher one is better.
type Fit int

// How the qualifiers fit, from worst to best. Each is 1 more where the bare name has the same case and underscores.
const (
	fileOfOtherType Fit = 2 * (iota + 1) // a member of some type, in the file or directory that was named
	looseScope                           // the last qualifier fits, but for case or underscores
	ownType                              // the type fits, and the module before it cannot be confirmed
	wholeScope

	// Exact is the fit of a definition that is just what was asked for.
	Exact = wholeScope + 1
)

// Fit judges a symbol whose bare name is this one's, but for case and underscores.
// A type qualifies its members. A package or module qualifies, by its path, only what lies at its top level.
// So does a namespace, which is among the symbols that come before this one in its file.
func (n Name) Fit(symbol segment.Symbol, before []segment.Symbol, repo, file string) Fit {
	fit := n.scopeFit(symbol, before, repo, file)
	if segment.BareName(symbol.Name) == n.Bare {
		fit++
	}
	return fit
}

func (n Name) scopeFit(symbol segment.Symbol, before []segment.Symbol, repo, file string) Fit {
	if len(n.qualifiers) == 0 {
		return wholeScope
	}
	types := parts(strings.TrimSuffix(symbol.Qualified(), segment.BareName(symbol.Name)))
	modules := parts(filepath.Base(repo) + "/" + path.Dir(file))
	directory, stem := path.Base(path.Join(filepath.Base(repo), path.Dir(file))), strings.TrimSuffix(path.Base(file), path.Ext(file))
	modules = append(modules, parts(stem)...)

	rest, outer := n.qualifiers, types
	for len(rest) > 0 && len(outer) > 0 && last(rest) == last(outer) {
		rest, outer = rest[:len(rest)-1], outer[:len(outer)-1]
	}
	inType := len(rest) < len(n.qualifiers)
	namespaces := namespacesOf(symbol, before)
	switch want := terms.Whole(last(n.qualifiers)); {
	case len(rest) == 0:
		return wholeScope
	case len(outer) == 0 && isSubsequence(rest, modules) && (inType || last(rest) == stem || last(rest) == last(parts(directory))):
		return wholeScope
	case len(outer) == 0 && last(rest) == last(namespaces) && isSubsequence(rest, append(modules, namespaces...)):
		return wholeScope
	case inType:
		return ownType
	case len(types) > 0 && terms.Whole(last(types)) == want:
		return looseScope
	case terms.Whole(stem) != want && terms.Whole(directory) != want:
		return 0
	case len(types) == 0:
		return looseScope
	}
	return fileOfOtherType
}

// namespacesOf returns the parts of the package and the namespaces that a symbol is in, outermost first.
func namespacesOf(symbol segment.Symbol, before []segment.Symbol) []string {
	var pkg, nested []string
	for _, s := range before {
		if s.Kind == "package" {
			pkg = parts(s.Name)
		} else if s.Kind == "namespace" && s.EndLine >= symbol.EndLine {
			nested = append(nested, parts(s.Name)...)
		}
	}
	return append(pkg, nested...)
}

func last(list []string) string {
	if len(list) == 0 {
		return ""
	}
	return list[len(list)-1]
}

// isSubsequence reports whether all of some stand in list, in their order.
func isSubsequence(some, list []string) bool {
	for _, item := range list {
		if len(some) > 0 && some[0] == item {
			some = some[1:]
		}
	}
	return len(some) == 0
}
