package resolve

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/codeindex-go/indexer/internal/search/facts"
)

// Match says how sure it is that a name means a symbol.
type Match uint8

// The matches, from worst to best.
const (
	Other      Match = iota // it is known to mean something else
	Definition              // it is the symbol's own name
	Possible
	Resolved
)

// Use is a name at a place.
type Use struct {
	Path         string
	Line, Column int
	Name         string // as it is written, which may be an alias
	Role         facts.Role
	Match        Match
	// Targets are what it is known to refer to. For a possible use they are the
	// members of an interface or base through which it may reach the symbol.
	Targets []Symbol
	Import  *Import // if it comes from outside the repository

	at place
}

func newUse(f *file, id facts.ID, m meaning) Use {
	x := &f.Exprs[id]
	return Use{
		Path: f.path, Line: int(x.Line), Column: int(x.Column), Name: f.Names[x.Name], Role: x.Role,
		Targets: exportAll(m.symbols()), Import: m.origin(), at: place{f, id},
	}
}

// Wanted says whose uses are to be found.
type Wanted struct {
	Name    string   // the bare name
	Symbols []Symbol // of that name
	// Every takes in the repository's other symbols of that name too, but for local variables.
	Every bool
	// Outside takes in what is imported under that name from outside, if Qualifier is empty or fits the import.
	Outside   bool
	Qualifier string
	// Elsewhere says that the symbols are in another repository, so what is outside this one may be them.
	Elsewhere bool
}

// Reaches reports whether code in a language could use the symbols.
func (w Wanted) Reaches(language string) bool {
	family := Family(language)
	return w.Every || len(w.Symbols) == 0 || slices.ContainsFunc(w.Symbols, func(s Symbol) bool { return s.Language() == family })
}

// InTemplate reports whether a file is the HTML beside one of the symbols, as an Angular component's is.
func (w Wanted) InTemplate(file string) bool {
	stem, ok := strings.CutSuffix(file, ".html")
	return ok && slices.ContainsFunc(w.Symbols, func(s Symbol) bool { return s.Parent != "" && strings.TrimSuffix(s.Path, path.Ext(s.Path)) == stem })
}

// Found holds every place where a name stands in code, by file.
type Found struct {
	Files map[string][]Use // that were resolved. A use's Match says whether it counts
	// Failed says why some files were not parsed. Files that are in neither map
	// have no facts, or are in a language that cannot use the symbols.
	Failed map[string]error
}

// Uses finds the uses of some symbols in the files that pass the filters, under any alias.
// The members that override one are among them.
func (r *Resolver) Uses(wanted Wanted) Found {
	s := r.newSearch(wanted)
	found := Found{map[string][]Use{}, map[string]error{}}
	for pending := []string{wanted.Name}; len(pending) > 0; {
		paths := s.paths(pending)
		results := make([]fileUses, len(paths))
		each(len(paths), func(i int) { results[i] = s.in(paths[i]) })
		pending = nil
		for i, result := range results {
			if admitted := r.repo.Admits(paths[i]); admitted && result.err != nil {
				found.Failed[paths[i]] = result.err
			} else if admitted && result.done {
				found.Files[paths[i]] = result.uses
			}
			for _, alias := range result.aliases {
				if !slices.Contains(s.names, alias) {
					s.names = append(s.names, alias)
				}
				if word := searchWord(alias, paths[i]); !slices.Contains(s.searched, [2]string{alias, word}) {
					s.searched, pending = append(s.searched, [2]string{alias, word}), append(pending, word)
				}
			}
		}
	}
	s.addImplementers(found)
	return found
}

// search is one call of [Resolver.Uses].
type search struct {
	*Resolver
	Wanted
	symbols  []symbol
	isWanted map[symbol]bool
	names    []string    // under which other files may know the symbols
	searched [][2]string // each name with the word that found its users
}

func (r *Resolver) newSearch(wanted Wanted) *search {
	s := &search{Resolver: r, Wanted: wanted, isWanted: map[symbol]bool{}, names: []string{wanted.Name}, searched: [][2]string{{wanted.Name, wanted.Name}}}
	for _, symbol := range wanted.Symbols {
		s.symbols = append(s.symbols, symbol.symbol)
	}
	s.symbols = r.newEvaluator().withSiblings(s.symbols)
	for _, symbol := range s.symbols {
		s.isWanted[symbol] = true
	}
	return s
}

// paths returns the files to read for some words. Those that the filters leave out come last, and only if they may give an alias.
func (s *search) paths(words []string) []string {
	var admitted, others []string
	seen := map[string]bool{}
	mayRename := slices.ContainsFunc(s.symbols, func(s symbol) bool { return s.file.lang.renames && !s.isMember() && !s.isLocal() })
	for _, word := range words {
		for _, path := range s.holdersOfAll(word) {
			switch {
			case seen[path], !s.Reaches(s.repo.Language(path)):
			case s.repo.Admits(path):
				admitted = append(admitted, path)
			case mayRename:
				others = append(others, path)
			}
			seen[path] = true
		}
	}
	return append(admitted, others...)
}

// holdersOfAll returns the files that may hold every word in a text.
func (s *search) holdersOfAll(text string) (paths []string) {
	for i, word := range strings.FieldsFunc(text, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		holders := s.repo.Holders(word, false)
		if i > 0 {
			kept := map[string]bool{}
			for _, path := range paths {
				kept[path] = true
			}
			holders = slices.DeleteFunc(slices.Clone(holders), func(path string) bool { return !kept[path] })
		}
		paths = holders
	}
	return paths
}

// isDefault reports whether a module's importers need not write the name of an export.
func isDefault(name string) bool { return name == "default" || name == "module.exports" }

// searchWord returns what a file must hold to use an alias. For a default export, that is the module's name.
func searchWord(alias, file string) string {
	if !isDefault(alias) {
		return alias
	}
	stem, _, _ := strings.Cut(path.Base(file), ".")
	if stem != "index" {
		return stem
	}
	if dir := path.Base(dirOf(file)); dir != "." && dir != "src" && dir != "lib" {
		return dir
	}
	if alias == "default" {
		return "import"
	}
	return "require"
}

type fileUses struct {
	uses    []Use
	aliases []string // under which it passes the symbols on
	done    bool
	err     error
}

func (s *search) in(path string) (result fileUses) {
	f, err := s.read(path)
	if f == nil {
		return fileUses{err: err}
	}
	e := s.newEvaluator()
	names, aliases := s.namesIn(e, f)
	for id := range f.Exprs {
		x := &f.Exprs[id]
		if x.Line == 0 || !slices.Contains(names, x.Name) {
			continue
		}
		m := e.referent(f, facts.ID(id))
		use := newUse(f, facts.ID(id), m)
		use.Match = s.match(e, use.at, m)
		if use.Name == s.Name || use.Match == Resolved {
			result.uses = append(result.uses, use)
		}
	}
	for _, d := range f.Named(f.Find(s.Name)) {
		if def := (symbol{f, d}); def.def().Line != 0 {
			result.uses = append(result.uses, s.definition(e, def))
		}
	}
	if s.Err() != nil { // some file that it needed may not have been read
		return fileUses{err: s.Err()}
	}
	return fileUses{uses: bestAtEachPlace(result.uses), aliases: aliases, done: true}
}

func bestAtEachPlace(uses []Use) []Use {
	slices.SortStableFunc(uses, func(a, b Use) int {
		return cmp.Or(rank(b)-rank(a), b.constructs()-a.constructs())
	})
	sortUses(uses)
	return slices.CompactFunc(uses, func(a, b Use) bool { return a.Line == b.Line && a.Column == b.Column })
}

// rank keeps a key that defines the symbol from being listed as a possible use of it.
func rank(use Use) int { return [...]int{Other: 0, Possible: 1, Definition: 2, Resolved: 3}[use.Match] }

// namesIn returns the names that may mean the symbols in a file, and those under which it passes them on.
func (s *search) namesIn(e *evaluator, f *file) (names []facts.Name, exported []string) {
	for _, name := range s.names {
		if n := f.Find(name); n != 0 {
			names = append(names, n)
		}
	}
	for again := true; again; {
		again = false
		for d := range f.Defs {
			def := &f.Defs[d]
			if def.Kind != facts.Alias || !slices.Contains(names, f.aliased(def)) || f.Names[def.Name] == facts.Star {
				continue
			}
			isNew, passesOn := !slices.Contains(names, def.Name), f.lang.renames && !(symbol{f, facts.DefID(d)}).isLocal() && (def.Scope != 0 || f.Exports == 0)
			if (isNew || passesOn) && s.isHit(e.meaning(f, def.Value)) {
				if passesOn {
					exported = append(exported, f.Names[def.Name])
				}
				if isNew {
					names, again = append(names, def.Name), true
				}
			}
		}
	}
	return names, exported
}

// aliased returns the name that an alias is made from.
func (f *file) aliased(alias *facts.Def) facts.Name {
	if x := &f.Exprs[alias.Value]; x.Op == facts.Defined {
		return f.Defs[x.N].Name
	} else if x.Op != facts.Module {
		return x.Name
	}
	return 0
}

func (s *search) wants(symbol symbol) bool {
	return s.isWanted[symbol] || s.Every && symbol.inRepo() && symbol.name() == s.Name && symbol.isNotable()
}

func (s *search) isHit(m meaning) bool {
	return slices.ContainsFunc(m.hits, func(h hit) bool {
		if h.inRepo() {
			return s.wants(h.symbol)
		}
		return s.Outside && h.value.origin != nil && h.value.origin.fits(s.Qualifier, s.Name)
	})
}

// fits reports whether the import ends in a name, and has a qualifier before it unless that is empty.
func (i *Import) fits(qualifier, name string) bool {
	words := i.words()
	return len(words) > 0 && words[len(words)-1] == name && (qualifier == "" || slices.Contains(words[:len(words)-1], qualifier))
}

func (i *Import) words() []string {
	return strings.FieldsFunc(i.Spec+"."+i.Path, func(r rune) bool { return strings.ContainsRune("./:()", r) })
}

func (i *Import) qualifier() string {
	if words := i.words(); len(words) > 1 {
		return words[len(words)-2]
	}
	return ""
}

func (s *search) match(e *evaluator, at place, m meaning) Match {
	switch {
	case m.isTie && s.isHit(m) && !s.settles(m):
		return Possible
	case s.isHit(m):
		return Resolved
	case s.Outside && !s.Elsewhere && s.Qualifier == "" && len(m.hits) > 0 && !m.isDefined():
		return Resolved // it is built in
	case s.Elsewhere && !m.isDefined(), (s.Every || len(s.symbols) == 0) && m.unsure:
		return Possible
	case s.Every:
		return Other
	}
	for _, wanted := range s.symbols {
		if (m.unsure || m.hasRivals) && e.mayMean(at, m, wanted) || e.mayDispatch(m, wanted) {
			return Possible
		}
	}
	return Other
}

// mayMean reports whether a name that is not resolved could mean a symbol.
func (e *evaluator) mayMean(at place, m meaning, target symbol) bool {
	x, lang := &at.file.Exprs[at.id], at.file.lang
	switch {
	case lang.family != target.file.lang.family, lang.visible != nil && !lang.visible(at.file, target), !at.couldName(target):
		return false
	case target.isLocal():
		return x.Op == facts.Unknown && at.file == target.file
	case x.Op == facts.Key && target.isMember():
		return target.is(facts.Field)
	case x.Op == facts.Ident:
		return !target.isMember() || lang.implicitSelf
	case x.Op == facts.Member && !target.isMember() && at.file.Exprs[x.X].Role != facts.AsType: // the receiver would have to be a module
		return len(m.receivers) == 0 && (!lang.static || x.X != 0 && at.file.Exprs[x.X].Op == facts.Ident && !e.meaning(at.file, x.X).isDefined())
	}
	return true
}

// mayDispatch reports whether the receiver may be of the type that has the member, at run time.
func (e *evaluator) mayDispatch(m meaning, member symbol) bool {
	if len(m.receivers) == 0 || !member.isMember() || member.has(facts.Static) {
		return false
	}
	if member.file.lang.overloads && !slices.ContainsFunc(m.symbols(), func(s symbol) bool { return e.mayOverride(member, s) }) {
		return false
	}
	owner := e.owner(member)
	return slices.ContainsFunc(m.receivers, func(receiver symbol) bool { return e.standsFor(owner, receiver) })
}

// definition judges the place where the name is defined.
func (s *search) definition(e *evaluator, def symbol) Use {
	use := Use{Path: def.file.path, Line: int(def.def().Line), Column: int(def.def().Column), Name: s.Name, Role: facts.Implemented}
	switch {
	case def.is(facts.Alias):
		if s.isHit(e.follow([]symbol{def})) {
			use.Match = Definition
		}
	case s.wants(def) && def.is(facts.Variable) && def.has(facts.Rebinds) && def.file.in(def.def().Scope, s.Name)[0] != def:
		use.Match, use.Role, use.Targets = Resolved, facts.Write, []Symbol{def.export()}
	case s.wants(def):
		use.Match, use.Targets = Definition, []Symbol{def.export()}
	case !s.Every && def.isMember():
		for _, base := range s.symbols {
			if base.isMember() && e.overrides(def, base) {
				use.Match, use.Targets = max(use.Match, e.implements(def, base)), []Symbol{def.export()}
			}
		}
		if def.is(facts.Field) && def.container().is(facts.Object) {
			use.Role = facts.Write
		}
	}
	return use
}

// implements says how sure it is that a member which fits one of a base was written for it.
func (e *evaluator) implements(member, base symbol) Match {
	switch owner := e.owner(member); {
	case member.file.lang.static || e.isSubtype(owner, e.owner(base)):
		return Resolved
	case owner.is(facts.Class): // it only has the same members
		return Possible
	}
	return Other
}

// addImplementers adds the types that meet a wanted interface without naming it.
func (s *search) addImplementers(found Found) {
	e := s.newEvaluator()
	for _, wanted := range s.symbols {
		if !wanted.has(facts.Structural) || !wanted.file.lang.static {
			continue
		}
		required := e.required(wanted, 0)
		if len(required) == 0 {
			continue
		}
		rarest := slices.MinFunc(required, func(a, b symbol) int {
			return len(s.holders(a.file.lang, a.name(), true)) - len(s.holders(b.file.lang, b.name(), true))
		})
		for _, method := range s.Named(rarest.name()) {
			typ := e.owner(method.symbol)
			if typ.inRepo() && typ.isSymbol() && !typ.is(facts.Interface) && s.repo.Admits(typ.file.path) && e.standsFor(typ, wanted) && s.Err() == nil {
				at := typ.export()
				use := Use{Path: at.Path, Line: at.Line, Column: at.Column, Name: at.Name, Role: facts.Implemented, Match: Resolved, Targets: []Symbol{at}}
				found.Files[at.Path] = bestAtEachPlace(append(found.Files[at.Path], use))
			}
		}
	}
}
