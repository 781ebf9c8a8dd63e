package resolve

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/codeindex-go/indexer/internal/search/facts"
)

var genericLanguages sync.Map // by family

// genericLanguage serves a language that has no rules of its own.
func genericLanguage(name string) *language {
	l, _ := genericLanguages.LoadOrStore(Family(name), &language{
		family: Family(name), missing: missingGeneric, attached: anywhere, implicitSelf: true,
		locate: func(*Resolver, *file, string) value { return value{} },
	})
	return l.(*language)
}

// mostNamesakes bounds the files that are parsed to choose among the definitions of one name.
const mostNamesakes = 50

// missingGeneric takes a name for the repository's only top-level definition of it.
// Of several, it takes the one that the file's imports lead to, or else the one in its directory.
func missingGeneric(e *evaluator, f *file, name string) meaning {
	paths := e.holders(f.lang, name, true)
	if len(paths) > mostNamesakes {
		return unsure
	}
	var found []symbol
	for _, path := range paths {
		for _, s := range e.Defined(path, name) {
			if !s.symbol.isMember() && !s.symbol.isLocal() {
				found = append(found, s.symbol)
			}
		}
	}
	imports := map[string]bool{}
	for _, x := range f.Exprs {
		if x.Role == facts.Imported {
			imports[f.Names[x.Name]] = true
		}
	}
	for _, test := range []func(symbol) bool{
		func(symbol) bool { return true },
		func(s symbol) bool {
			stem := strings.TrimSuffix(path.Base(s.file.path), path.Ext(s.file.path))
			return imports[stem] && stem != name || imports[name] && imports[path.Base(dirOf(s.file.path))]
		},
		func(s symbol) bool { return dirOf(s.file.path) == dirOf(f.path) && !imports[name] },
	} {
		fitting := slices.DeleteFunc(slices.Clone(found), func(s symbol) bool { return !test(s) })
		if len(fitting) > 0 && fitting[0].file == fitting[len(fitting)-1].file {
			return e.follow(fitting)
		}
	}
	return unsure
}
