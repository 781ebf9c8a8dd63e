package resolve

import (
	"path"
	"slices"
	"strings"
)

func init() {
	register(&language{
		family: "python", prelude: "python.txt", preludeLanguage: "python",
		locate: locatePython, submodule: pythonSubmodule, missing: missingPython,
		standard: func(spec, name string) string {
			if slices.Contains([]string{"typing", "typing_extensions", "collections", "collections.abc"}, spec) {
				return name
			}
			return strings.ReplaceAll(spec, ".", "_") + "_" + name
		},
		constructor: "__init__", renames: true, subscripts: true,
	}, "python")
}

// pythonModule returns the module or regular package at a path without an extension.
func pythonModule(r *Resolver, lang *language, at string) (value, bool) {
	for _, ending := range [...]string{"/__init__.py", ".py", "/__init__.pyi", ".pyi"} {
		if file := path.Clean(at + ending); r.repo.Language(file) != "" {
			return r.fileModule(lang, file), true
		}
	}
	return value{}, false
}

// pythonPackage also takes a directory without __init__.py.
func pythonPackage(r *Resolver, lang *language, at string) (value, bool) {
	if v, ok := pythonModule(r, lang, at); ok || !memo(r, "python files", at, func() bool { return r.repo.Has(at, ".py") }) {
		return v, ok
	}
	return r.moduleValue(module{lang: lang, kind: folder, path: at}), true
}

func pythonSubmodule(r *Resolver, m *module, name string) (value, bool) {
	switch {
	case m.kind == folder:
		return pythonPackage(r, m.lang, path.Join(m.path, name))
	case strings.HasPrefix(path.Base(m.path), "__init__."):
		return pythonPackage(r, m.lang, path.Join(dirOf(m.path), name))
	}
	return value{}, false
}

func locatePython(r *Resolver, from *file, spec string) value {
	name := strings.TrimLeft(spec, ".")
	below := strings.ReplaceAll(name, ".", "/")
	if dots := len(spec) - len(name); dots > 0 {
		v, _ := pythonPackage(r, from.lang, path.Join(dirOf(from.path), strings.Repeat("../", dots-1), below))
		return v
	}
	// The import path is not known. It is taken to have the directories around the file that
	// are no packages, and then those that hold a top-level package, such as src.
	var near []string
	for dir := from.path; dir != "." && dir != ""; {
		if dir = dirOf(dir); r.repo.Language(path.Join(dir, "__init__.py")) == "" || dir == "." {
			near = append(near, dir, path.Join(dir, "src"))
		}
	}
	top, _, _ := strings.Cut(below, "/")
	for _, root := range slices.Concat(near, pythonRoots(r)[top]) {
		if v, ok := pythonModule(r, from.lang, path.Join(root, below)); ok {
			return v
		}
	}
	for _, root := range near {
		if v, ok := pythonPackage(r, from.lang, path.Join(root, below)); ok {
			return v
		}
	}
	if len(pythonRoots(r)[top]) > 0 && below != top {
		return value{} // ours, but generated or compiled
	}
	return imported(from, spec)
}

// pythonRoots returns the directories that hold each top-level package.
func pythonRoots(r *Resolver) map[string][]string {
	return memo(r, "python roots", "", func() map[string][]string {
		roots := map[string][]string{}
		for _, file := range r.named("__init__.py") {
			if pkg := dirOf(file); pkg != "." && r.repo.Language(path.Join(dirOf(pkg), "__init__.py")) == "" {
				roots[path.Base(pkg)] = append(roots[path.Base(pkg)], dirOf(pkg))
			}
		}
		return roots
	})
}

// missingPython takes a name that is neither defined nor imported for a built-in one, as Python does.
func missingPython(*evaluator, *file, string) meaning { return builtIn }
