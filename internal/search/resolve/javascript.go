package resolve

import (
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/codeindex-go/indexer/internal/search/facts"
)

func init() {
	register(&language{
		family: "javascript", prelude: "typescript.txt", preludeLanguage: "typescript",
		locate: locateJS, missing: missingJS,
		submodule: func(r *Resolver, m *module, name string) (value, bool) { // a module without a default export stands for it
			return r.moduleValue(*m), name == "default" && r.file(m.path) != nil
		},
		standard: func(spec, name string) string {
			return strings.NewReplacer("@", "", "/", "_").Replace(strings.TrimSuffix(spec, ".default")) + "_" + name
		},
		constructor: "constructor", separateTypes: true, renames: true,
	}, "javascript", "typescript", "tsx", "vue", "svelte")
}

// missingJS looks for a global among the files that export nothing. Any other is the platform's.
func missingJS(e *evaluator, f *file, name string) meaning {
	if slices.Contains([]string{"window", "globalThis", "global", "self", "exports", "module", "arguments"}, name) {
		return unsure // anything may be stored in these
	}
	var found []symbol
	if paths := e.holders(f.lang, name, true); len(paths) <= mostNamesakes {
		for _, path := range paths {
			if other := e.file(path); other != nil && (other.isScript() || strings.HasSuffix(path, ".d.ts")) {
				found = append(found, other.in(0, name)...)
			}
		}
	}
	if len(found) > 0 {
		return e.follow(found)
	}
	return meaningOf(value{kind: outside, origin: &Import{From: f.path, Spec: "globalThis", Path: name}})
}

// jsFile returns the source file that a path without an extension, or with that of compiled code, stands for.
func jsFile(r *Resolver, at string) string {
	stem := at
	if slices.Contains([]string{".js", ".jsx", ".mjs", ".cjs"}, path.Ext(at)) {
		stem = strings.TrimSuffix(at, path.Ext(at))
	}
	if r.repo.Language(at) != "" {
		return at
	}
	for _, base := range [...]string{strings.TrimSuffix(stem, ".d.ts"), path.Join(at, "index")} {
		for _, ending := range [...]string{".ts", ".tsx", ".js", ".jsx", ".mts", ".cts", ".mjs", ".cjs", ".d.ts", ".vue"} {
			if r.repo.Language(base+ending) != "" {
				return base + ending
			}
		}
	}
	return ""
}

func locateJS(r *Resolver, from *file, spec string) value {
	var candidates []string
	isOurs := strings.HasPrefix(spec, ".")
	if isOurs {
		at := path.Join(dirOf(from.path), spec)
		candidates = append([]string{at}, jsPackageAt(r, at).entries("")...)
	} else {
		candidates = jsConfigOf(r, dirOf(from.path)).paths(spec)
		name, rest := splitPackage(spec)
		if pkg := jsPackages(r)[name]; pkg != nil {
			candidates, isOurs = append(candidates, pkg.entries(rest)...), true
		}
		if _, below, ok := strings.Cut(spec, "/"); ok && (name == "~" || strings.HasPrefix(spec, "@/")) { // a bundler's usual names for src
			for dir := from.path; dir != "." && dir != ""; {
				dir = dirOf(dir)
				candidates = append(candidates, path.Join(dir, "src", below))
			}
		}
	}
	for _, candidate := range candidates {
		if found := jsFile(r, candidate); found != "" {
			return r.fileModule(from.lang, found)
		}
	}
	if isOurs || spec == "" || strings.HasPrefix(spec, "@/") || strings.ContainsAny(spec[:1], "~#$/") {
		return value{}
	}
	return imported(from, strings.TrimPrefix(spec, "node:"))
}

// splitPackage parts an import path into a package's name and the path inside it.
func splitPackage(spec string) (name, rest string) {
	name, rest, _ = strings.Cut(spec, "/")
	if strings.HasPrefix(name, "@") {
		inScope, inside, _ := strings.Cut(rest, "/")
		return name + "/" + inScope, inside
	}
	return name, rest
}

var jsonExtras = regexp.MustCompile(`(?s)("(?:\\.|[^"\\])*")|//[^\n]*|/\*.*?\*/`)

var trailingComma = regexp.MustCompile(`,(\s*[}\]])`)

// readJSON fills in what it can of a file that may have comments. Without the rest, fewer imports are resolved.
func readJSON(r *Resolver, file string, into any) bool {
	text := r.repo.Text(file)
	if text != nil && !json.Valid(text) {
		text = trailingComma.ReplaceAll(jsonExtras.ReplaceAll(text, []byte("$1")), []byte("$1"))
	}
	_ = json.Unmarshal(text, into)
	return text != nil
}

// jsPackage is a package.json of the repository.
type jsPackage struct {
	Name, Source, Types, Module, Main string
	Exports                           any

	dir string
}

func jsPackageAt(r *Resolver, dir string) *jsPackage {
	return memo(r, "package.json", dir, func() *jsPackage {
		if pkg := (&jsPackage{dir: dir}); readJSON(r, path.Join(dir, "package.json"), pkg) {
			return pkg
		}
		return nil
	})
}

// jsPackages returns the packages by name. Of two with one name, the one nearer to the root counts.
func jsPackages(r *Resolver) map[string]*jsPackage {
	return memo(r, "packages", "", func() map[string]*jsPackage {
		all := map[string]*jsPackage{}
		for _, file := range r.named("package.json") {
			if pkg := jsPackageAt(r, dirOf(file)); pkg != nil && (all[pkg.Name] == nil || len(pkg.dir) < len(all[pkg.Name].dir)) {
				all[pkg.Name] = pkg
			}
		}
		return all
	})
}

var buildDirectory = regexp.MustCompile(`^(\./)?(dist|build|lib|out|esm|cjs)(/(esm|cjs|es|types|src))?/`)

// entries returns where the source of a path inside the package may be.
func (p *jsPackage) entries(inside string) (paths []string) {
	if p == nil {
		return nil
	}
	listed := exportTargets(p.Exports, strings.TrimSuffix("./"+inside, "/"))
	if inside == "" {
		listed = append(listed, p.Source, p.Module, p.Main, p.Types)
	}
	for _, entry := range slices.DeleteFunc(listed, func(entry string) bool { return entry == "" }) {
		paths = append(paths, path.Join(p.dir, buildDirectory.ReplaceAllString(entry, "src/")))
	}
	paths = append(paths, path.Join(p.dir, "src", inside))
	for _, entry := range append(listed, inside) {
		paths = append(paths, path.Join(p.dir, entry))
	}
	return paths
}

// exportTargets returns the files that an exports field gives for a subpath, under any condition.
func exportTargets(exports any, subpath string) (targets []string) {
	switch exports := exports.(type) {
	case string:
		if subpath == "." {
			return []string{exports}
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(exports)) {
			if !strings.HasPrefix(key, ".") {
				targets = append(targets, exportTargets(exports[key], subpath)...)
			} else if star, ok := matchStar(key, subpath); ok {
				for _, target := range exportTargets(exports[key], ".") {
					targets = append(targets, strings.Replace(target, "*", star, 1))
				}
			}
		}
	}
	return targets
}

// matchStar returns what the star in a pattern stands for.
func matchStar(pattern, text string) (star string, ok bool) {
	before, after, hasStar := strings.Cut(pattern, "*")
	if !hasStar {
		return "", pattern == text
	}
	if star, ok = strings.CutPrefix(text, before); !ok {
		return "", false
	}
	return strings.CutSuffix(star, after)
}

// jsConfig is what a tsconfig.json says of imports. Its directories are from the root.
type jsConfig struct {
	baseURL, pathsDir string
	aliases           map[string][]string
}

// jsConfigOf returns the nearest configuration that says anything of imports.
func jsConfigOf(r *Resolver, dir string) jsConfig {
	return memo(r, "tsconfig", dir, func() (config jsConfig) {
		for _, name := range [...]string{"tsconfig.json", "jsconfig.json", "tsconfig.app.json", "tsconfig.base.json"} {
			if config.read(r, path.Join(dir, name), 0); config.baseURL != "" || config.aliases != nil {
				return config
			}
		}
		if dir == "." {
			return config
		}
		return jsConfigOf(r, dirOf(dir))
	})
}

func (c *jsConfig) read(r *Resolver, file string, depth int) {
	var written struct {
		Extends         any
		CompilerOptions struct {
			BaseURL string
			Paths   map[string][]string
		}
	}
	if depth > mostNesting || !readJSON(r, file, &written) {
		return
	}
	bases, ok := written.Extends.([]any)
	if !ok {
		bases = []any{written.Extends}
	}
	for _, base := range bases {
		if name, _ := base.(string); strings.HasPrefix(name, ".") {
			c.read(r, path.Join(dirOf(file), strings.TrimSuffix(name, ".json")+".json"), depth+1)
		}
	}
	if written.CompilerOptions.BaseURL != "" {
		c.baseURL = path.Join(dirOf(file), written.CompilerOptions.BaseURL)
	}
	if written.CompilerOptions.Paths != nil {
		c.aliases, c.pathsDir = written.CompilerOptions.Paths, dirOf(file)
	}
}

// paths returns where an import path may lead, by the longest pattern first.
func (c jsConfig) paths(spec string) (paths []string) {
	for _, pattern := range slices.SortedFunc(maps.Keys(c.aliases), func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) }) {
		if star, ok := matchStar(pattern, spec); ok {
			for _, target := range c.aliases[pattern] {
				paths = append(paths, path.Join(cmp.Or(c.baseURL, c.pathsDir), strings.Replace(target, "*", star, 1)))
			}
		}
	}
	if c.baseURL != "" {
		paths = append(paths, path.Join(c.baseURL, spec))
	}
	return paths
}

// isScript reports whether a file exports nothing, so that its top level may be global.
func (f *file) isScript() bool {
	return !slices.ContainsFunc(f.Defs, func(d facts.Def) bool { return d.Scope == f.Exports || d.Kind == facts.Alias })
}
