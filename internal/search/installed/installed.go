// Package installed follows an import into the dependency that is installed for
// a repository. It only reads source files, and runs nothing. See docs/dependencies.md.
package installed

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/codeindex-go/indexer/internal/format/segment"
	"github.com/codeindex-go/indexer/internal/search/facts"
	"github.com/codeindex-go/indexer/internal/search/resolve"
)

// mostHops bounds how many packages may pass a name on.
const mostHops = 4

// Finder finds definitions in the dependencies of one repository, for one query.
type Finder struct {
	Root        string // with links resolved
	FollowLinks bool   // that lead anywhere
	// Excluded says why the user's rules hide a path from the root, or "".
	Excluded func(path string) string
	Parse    func(language string, src []byte) (*facts.File, error)
	Symbols  func(language string, src []byte) []segment.Symbol

	asked   map[string]bool
	trusted []string // the directories that may be read

	mu       sync.Mutex // the resolver reads files on all cores
	warnings []string
}

// Definition is a symbol of a dependency.
type Definition struct {
	segment.Symbol
	Dir, Path string // the package's directory, and the file's path in it
	Language  string
	Text      []byte           // of the whole file, not masked
	Others    []segment.Symbol // all of the file's
}

// library is a directory of source files that an import leads to.
type library struct {
	dir    string
	family string
	label  string                 // how it is imported
	admits func(name string) bool // a file, by its name
	// probe is a file that imports it as m. An expression on one more line then asks the resolver for a name.
	probePath, probe string
	manifest         map[string]string // files that stand in for its own
	// searched is where a name is looked for that the resolver does not find, or "" for nowhere.
	searched string
}

// Warnings says what kept the calls so far from finding or reading a package.
func (f *Finder) Warnings() []string { return f.warnings }

func (f *Finder) warn(format string, args ...any) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if warning := fmt.Sprintf(format, args...); !slices.Contains(f.warnings, warning) && len(f.warnings) < 5 {
		f.warnings = append(f.warnings, warning)
	}
}

// Find returns what an import in a file of some language leads to, unless an earlier call has returned that.
func (f *Finder) Find(ctx context.Context, language string, imported resolve.Import) []Definition {
	if f.asked == nil {
		f.asked, f.trusted = map[string]bool{}, []string{f.Root}
	}
	from := filepath.Dir(filepath.Join(f.Root, imported.From))
	return f.follow(ctx, resolve.Family(language), from, imported, 0)
}

func (f *Finder) follow(ctx context.Context, family, from string, imported resolve.Import, hops int) (found []Definition) {
	if imported.Path == "" && family == "javascript" { // const name = require("package")
		imported.Path = "default"
	}
	if imported.Path == "" || imported.Spec == "" || hops > mostHops {
		return nil
	}
	var libraries []library
	switch family {
	case "go":
		libraries = f.locateGo(from, imported.Spec)
	case "javascript":
		libraries = f.locateJS(from, imported.Spec)
	case "python":
		libraries = f.locatePython(from, imported.Spec)
	}
	for _, lib := range libraries {
		key := strings.Join([]string{lib.dir, lib.probePath, lib.probe, imported.Path}, "\x00")
		if f.asked[key] || ctx.Err() != nil {
			continue
		}
		f.asked[key], lib.family = true, family
		definitions, next := newFiles(f, lib).find(ctx, imported.Path)
		if found = append(found, definitions...); next != nil {
			if family == "javascript" { // a package has dependencies of its own
				from = filepath.Dir(filepath.Join(lib.dir, next.From))
			}
			found = append(found, f.follow(ctx, family, from, *next, hops+1)...)
		}
	}
	return found
}

// find returns the definitions of a dotted path in the library, or else the import by which it has that name.
func (d *files) find(ctx context.Context, dotted string) (found []Definition, next *resolve.Import) {
	d.probe += "m." + strings.ReplaceAll(dotted, ".()", "()")
	resolver := resolve.New(ctx, d)
	defer resolver.Close()
	if uses := resolver.On(d.probePath, strings.Count(d.probe, "\n")+1); len(uses) > 0 {
		use := uses[len(uses)-1]
		for _, target := range use.Targets {
			if target.Path != "" && target.Path != d.probePath {
				found = append(found, d.definitionOf(target))
			}
		}
		if len(found) == 0 && use.Import != nil && use.Import.From != d.probePath && use.Import.Spec != "globalThis" {
			return nil, use.Import
		}
	}
	if len(found) == 0 {
		found = d.search(ctx, strings.Split(dotted, "."))
	}
	return found, nil
}

// definitionOf gives a target the lines of the chunker's symbol, which take in its doc comment.
func (d *files) definitionOf(target resolve.Symbol) Definition {
	found := d.outline(target.Path)
	found.Symbol = segment.Symbol{Name: target.Name, Parent: target.Parent, Kind: target.Kind.String(), StartLine: target.StartLine, EndLine: target.EndLine}
	for _, s := range found.Others {
		if s.Name == target.Name && s.StartLine <= target.Line && target.Line <= s.EndLine && s.Kind != "package" {
			found.Symbol = s
		}
	}
	return found
}

func (d *files) outline(path string) Definition {
	text, language := d.Text(path), d.Language(path)
	return Definition{Dir: d.dir, Path: path, Language: language, Text: text, Others: d.finder.Symbols(language, text)}
}

// search looks for the last name of a path among the library's symbols. It serves where a package builds its exports by running code.
func (d *files) search(ctx context.Context, path []string) (found []Definition) {
	const mostParsed = 20
	name, owner := path[len(path)-1], ""
	if len(path) > 1 {
		owner = path[len(path)-2]
	}
	holders := d.holding(ctx, name)
	best := 1
	for _, file := range holders[:min(len(holders), mostParsed)] {
		candidate := d.outline(file)
		for _, s := range candidate.Others {
			fit := searchFit(s, name, owner)
			if fit > best {
				found, best = nil, fit
			}
			if candidate.Symbol = s; fit == best {
				found = append(found, candidate)
			}
		}
	}
	if len(found) > 0 {
		d.finder.warn("%s was matched by its name alone among the files of %s", name, cmp.Or(d.label, d.dir))
	}
	return found
}

func searchFit(s segment.Symbol, name, owner string) int {
	switch {
	case s.Name != name || s.Kind == "package" || s.Kind == "local":
		return 0
	case segment.BareName(s.Parent) == owner || s.Parent == "" && owner == "default":
		return 2
	}
	return 1
}
