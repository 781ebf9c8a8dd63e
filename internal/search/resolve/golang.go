package resolve

import (
	"go/token"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/codeindex-go/indexer/internal/search/facts"
)

func init() {
	register(&language{
		family: "go", prelude: "go.txt", preludeLanguage: "go",
		locate: locateGo, missing: missingGo,
		around: func(f *file) *module {
			return &module{lang: f.lang, kind: directory, path: dirOf(f.path), name: f.Names[f.Package]}
		},
		standard: func(spec, name string) string { return strings.ReplaceAll(spec, "/", "_") + "_" + name },
		keepsTypes: func(spec string) bool {
			return isGoStandard(spec) && !slices.Contains([]string{"slices", "maps", "cmp", "iter", "sync", "unique", "weak"}, spec)
		},
		visible: func(from *file, s symbol) bool {
			return token.IsExported(s.name()) || dirOf(from.path) == dirOf(s.file.path)
		},
		attached: sameDirectory, static: true, shallowest: true, embeds: true, subscripts: true,
	}, "go")
}

func isGoStandard(spec string) bool {
	host, _, _ := strings.Cut(spec, "/")
	return !strings.Contains(host, ".")
}

var goModuleLine = regexp.MustCompile(`(?m)^\s*module\s+"?([^\s"]+)`)

type goModule struct{ name, dir string }

func goModules(r *Resolver) []goModule {
	return memo(r, "go.mod", "", func() (modules []goModule) {
		for _, file := range r.named("go.mod") {
			if line := goModuleLine.FindSubmatch(r.repo.Text(file)); line != nil {
				modules = append(modules, goModule{string(line[1]), dirOf(file)})
			}
		}
		return modules
	})
}

func locateGo(r *Resolver, from *file, spec string) value {
	var best *goModule
	modules, inModule := goModules(r), false
	for i, m := range modules {
		isOwn := m.dir == "." || strings.HasPrefix(from.path, m.dir+"/")
		inModule = inModule || isOwn
		fits := spec == m.name || strings.HasPrefix(spec, m.name+"/") || m.name == "std" && isOwn && isGoStandard(spec)
		if fits && (best == nil || len(m.name) > len(best.name) || m.name == best.name && isOwn) {
			best = &modules[i]
		}
	}
	switch {
	case best != nil:
		return r.moduleValue(module{lang: from.lang, kind: directory, path: path.Join(best.dir, strings.TrimPrefix(spec, best.name))})
	case inModule || isGoStandard(spec) && !strings.Contains(spec, "/"):
		return imported(from, spec)
	}
	return value{} // the root lies below go.mod, or there is none
}

const goPredeclared = " any bool byte comparable complex64 complex128 error float32 float64 int int8 int16 int32 int64 rune string uint uint8 " +
	"uint16 uint32 uint64 uintptr cap clear close complex copy delete imag len make new panic print println real recover "

// missingGo tries the packages whose own name is not the end of their path.
func missingGo(e *evaluator, f *file, name string) meaning {
	if strings.Contains(goPredeclared, " "+name+" ") {
		return builtIn
	}
	for _, def := range f.Defs {
		if def.Flags&facts.Guessed == 0 {
			continue
		}
		if v := e.value(f, def.Value); v.kind == namespace {
			for _, path := range inDirectory(e.holders(f.lang, name, false), v.module.path) {
				if other := e.file(path); other != nil && other.Names[other.Package] == name {
					return meaningOf(v)
				}
			}
		}
	}
	return unsure
}
