package resolve

import (
	"strings"
	"unicode"

	"github.com/codeindex-go/indexer/internal/search/facts"
)

func init() {
	register(&language{
		family: "java", prelude: "java.txt", preludeLanguage: "java", root: "Object",
		locate: locateNamespace, fits: fitsJava, global: globalJava, qualified: qualifiedType,
		standard: func(spec, name string) string {
			if strings.HasPrefix(strings.TrimPrefix(spec, "."), "java.") || strings.HasPrefix(spec, "com.google.common.") || spec == "org.mockito" {
				return name
			}
			return ""
		},
		static: true, overloads: true, mergesBases: true, generic: true, implicitSelf: true,
	}, "java")
}

func fitsJava(s symbol, x *facts.Expr) bool {
	switch {
	case x.InType, x.Op == facts.Construct:
		return s.isType()
	case s.file.lang.fits == nil, s.has(facts.Getter): // Kotlin's properties, and the components of a record
		return true
	}
	return s.isFunction() == (x.Role == facts.Called)
}

func qualifiedType(e *evaluator, f *file, x *facts.Expr, namespace string) meaning {
	if x.Role == facts.Called {
		return meaning{}
	}
	return e.typeIn(f, x, f.endingIn(x.Scope, namespace))
}

func globalJava(e *evaluator, f *file, id facts.ID, doubt meaning) meaning {
	return e.globalType(f, &f.Exprs[id], f.seenFrom(f.Exprs[id].Scope), doubt)
}

// globalType serves the languages in which only types stand at the top level.
func (e *evaluator) globalType(f *file, x *facts.Expr, rank ranking, doubt meaning) meaning {
	name := f.Names[x.Name]
	if x.Role != facts.Called {
		if m := e.typeIn(f, x, rank); len(m.hits) > 0 {
			return m
		}
		if m := e.inPrelude(f.lang, name).fitting(f, x); len(m.hits) > 0 {
			return m
		}
	}
	switch {
	case doubt.unsure:
		return doubt
	case x.InType, x.Role != facts.Called && (len(doubt.hits) == 0 || unicode.IsUpper(rune(name[0]))):
		return outsideName(f, name)
	}
	return builtInMember // inherited or imported from outside, or generated
}
