package resolve

import (
	"path"
	"slices"
	"strings"

	"github.com/codeindex-go/indexer/internal/search/facts"
)

// module is a set of names that can be imported.
type module struct {
	lang *language
	kind moduleKind
	path string // of the file or the directory
	name string // of the package or the namespace
}

type moduleKind uint8

const (
	oneFile   moduleKind = iota // what the file at path exports
	directory                   // the top level of the files in path that declare the package name, or any if that is empty
	declared                    // whatever any file defines in the namespace name, whose parts are joined by dots
	folder                      // nothing but the submodules in path
)

// moduleValue returns the one value of a module.
func (r *Resolver) moduleValue(m module) value {
	key := strings.Join([]string{m.lang.family, string(rune('0' + m.kind)), m.path, m.name}, "\x00")
	return memo(r, "module", key, func() value { return value{kind: namespace, module: &m} })
}

func (r *Resolver) fileModule(lang *language, path string) value {
	return r.moduleValue(module{lang: lang, kind: oneFile, path: path})
}

func (e *evaluator) namespaceOf(s symbol) value {
	if !s.file.lang.namespaces {
		return value{kind: class, symbol: s}
	}
	return e.moduleValue(module{lang: s.file.lang, kind: declared, name: joinNames(s.namespace(), s.name())})
}

// namespace returns the name of the one that holds s.
func (s symbol) namespace() string {
	if outer := s.container(); outer.is(facts.Namespace) {
		return joinNames(outer.namespace(), outer.name())
	}
	return s.file.Names[s.file.Package]
}

func joinNames(outer, inner string) string { return strings.Trim(outer+"."+inner, ".") }

// memberKey is a name in a module or in a type.
type memberKey struct {
	module module
	typ    symbol
	name   string
}

// inModule returns no hit if the module lacks the name, and is then unsure only if it cannot be read in full.
func (e *evaluator) inModule(m *module, name string) meaning {
	found := remember(e, e.members, memberKey{module: *m, name: name}, meaning{}, func() meaning {
		switch m.kind {
		case oneFile:
			return e.inFile(m.path, name)
		case folder:
			return meaning{}
		}
		if found := e.follow(e.spread(m, name, true)); len(found.hits) > 0 || m.kind == declared || len(e.inPrelude(m.lang, name).hits) > 0 {
			return found
		}
		return e.follow(e.spread(m, name, false)) // not every definition is a symbol of the index
	})
	if !found.isDefined() && m.lang.submodule != nil {
		if v, ok := m.lang.submodule(e.Resolver, m, name); ok {
			return meaningOf(v)
		}
	}
	return found
}

func (e *evaluator) inFile(path, name string) meaning {
	f := e.file(path)
	if f == nil {
		return unsure
	}
	if found := f.in(f.Exports, name); len(found) > 0 {
		return e.follow(found)
	}
	return e.inStars(f, f.Exports, name)
}

// spread returns the definitions of a name in a module that is spread over files.
func (r *Resolver) spread(m *module, name string, defined bool) (found []symbol) {
	paths := r.holders(m.lang, name, defined)
	if m.kind == directory {
		paths = inDirectory(paths, m.path)
	}
	for _, path := range paths {
		f := r.file(path)
		if f == nil || m.kind == directory && m.name != "" && f.Names[f.Package] != m.name {
			continue
		}
		for _, d := range f.Named(f.Find(name)) {
			s := symbol{f, d}
			if !s.isMember() && !s.isLocal() && !s.is(facts.Alias, facts.Narrowing) && (m.kind == directory || s.namespace() == m.name) {
				found = append(found, s)
			}
		}
	}
	return found
}

func inDirectory(paths []string, dir string) (inside []string) {
	for _, file := range paths {
		if dirOf(file) == dir {
			inside = append(inside, file)
		}
	}
	return inside
}

// dirOf is [path.Dir] for a clean path.
func dirOf(file string) string {
	if dir, _ := path.Split(file); dir != "" {
		return dir[:len(dir)-1]
	}
	return "."
}

// inStars looks for a name in all that a scope imports with a star.
func (e *evaluator) inStars(f *file, scope facts.ScopeID, name string) (m meaning) {
	var likely, others []value
	for _, star := range f.in(scope, facts.Star) {
		for _, v := range e.value(f, star.def().Value).alternatives() {
			// An index file may pass on hundreds, which need not all be parsed.
			if v.kind == namespace && v.module.kind == oneFile && !slices.Contains(e.holders(f.lang, name, false), v.module.path) {
				others = append(others, v)
			} else {
				likely = append(likely, v)
			}
		}
	}
	for _, v := range slices.Concat(likely, others) {
		var found meaning
		if v.kind == namespace {
			found = e.inModule(v.module, name)
		} else {
			found = e.member(f, v, name)
		}
		if found.isDefined() {
			return found
		}
		m.add(found)
	}
	return m
}
