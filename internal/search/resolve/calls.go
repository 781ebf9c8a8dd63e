package resolve

import (
	"slices"
	"strings"

	"github.com/codeindex-go/indexer/internal/search/facts"
)

// IsFunction reports whether the symbol is a function or a method.
func (s Symbol) IsFunction() bool { return s.symbol.is(facts.Function, facts.Method) }

// IsPrototype reports whether the symbol only announces a definition elsewhere.
func (s Symbol) IsPrototype() bool { return s.symbol.has(facts.Prototype) }

// IsGetter reports whether reading the symbol calls it.
func (s Symbol) IsGetter() bool { return s.symbol.has(facts.Getter) }

// IsConstructor reports whether the symbol runs when an instance of its type is made.
func (s Symbol) IsConstructor() bool {
	lang := s.symbol.file.lang
	return s.IsFunction() && s.Parent != "" && (s.Name == lang.constructor || lang.overloads && strings.HasSuffix("."+s.Parent, "."+s.Name))
}

// Owner returns the type that a member belongs to.
func (r *Resolver) Owner(member Symbol) (Symbol, bool) {
	if owner := r.newEvaluator().owner(member.symbol); owner.inRepo() && owner.isSymbol() {
		return owner.export(), true
	}
	return Symbol{}, false
}

// Longest returns the declaration of a symbol that has the most lines, which is the one with a body.
func (r *Resolver) Longest(s Symbol) Symbol {
	all := exportAll(r.newEvaluator().withSiblings([]symbol{s.symbol}))
	return slices.MaxFunc(all, func(a, b Symbol) int {
		if longer := (a.EndLine - a.StartLine) - (b.EndLine - b.StartLine); longer != 0 {
			return longer
		}
		return a.Line - b.Line
	})
}

// Call is a place that runs some of the repository's code, or may.
type Call struct {
	Line     int
	Name     string
	Resolved []Symbol
	// Possible holds the overrides that it may reach, and a function that is only passed on.
	Possible []Symbol
	// Namesakes are what it may mean if its receiver's type is unknown.
	Namesakes []Symbol
}

// Calls returns the calls on some lines of a file, in order. The result is false if the file has no facts.
func (r *Resolver) Calls(path string, first, last int) (calls []Call, ok bool) {
	f := r.file(path)
	if f == nil {
		return nil, false
	}
	e := r.newEvaluator()
	for id := range f.Exprs {
		x := &f.Exprs[id]
		if int(x.Line) < max(first, 1) || int(x.Line) > last || x.Role != facts.Called && x.Role != facts.Read {
			continue
		}
		if call := e.callAt(place{f, facts.ID(id)}); len(call.Resolved)+len(call.Possible)+len(call.Namesakes) > 0 {
			calls = append(calls, call)
		}
	}
	slices.SortStableFunc(calls, func(a, b Call) int { return a.Line - b.Line })
	return calls, true
}

func (e *evaluator) callAt(at place) Call {
	x, m := &at.file.Exprs[at.id], e.meaning(at.file, at.id)
	call, isCalled := Call{Line: int(x.Line), Name: at.file.Names[x.Name]}, x.Role == facts.Called
	for _, s := range m.symbols() {
		switch {
		case !s.isSymbol() || !s.isNotable():
		case isCalled || s.has(facts.Getter):
			call.Resolved = append(call.Resolved, exportAll(e.runs(s))...)
		case s.is(facts.Function, facts.Method):
			call.Possible = append(call.Possible, s.export())
		}
	}
	// Where bases are only parts, nothing but an interface has overrides.
	dispatches := len(call.Resolved)+len(call.Possible) > 0 &&
		slices.ContainsFunc(m.receivers, func(s symbol) bool { return !s.file.lang.embeds || s.is(facts.Interface) })
	isUnknown := m.unsure && isCalled
	if !dispatches && !isUnknown {
		return call
	}
	for _, other := range e.Named(call.Name) {
		switch s := other.symbol; {
		case slices.Contains(m.symbols(), s) || s.file.lang.family != at.file.lang.family:
		case dispatches && e.mayDispatch(m, s):
			call.Possible = append(call.Possible, other)
		case isUnknown && s.is(facts.Function, facts.Method, facts.Class) && e.mayMean(at, m, s):
			call.Namesakes = append(call.Namesakes, other)
		}
	}
	return call
}

// runs returns what a call of a symbol runs: a type's constructors, nothing if it converts to the type, or else the symbol.
func (e *evaluator) runs(s symbol) []symbol {
	switch lang := s.file.lang; {
	case !s.is(facts.Class, facts.Interface, facts.TypeAlias):
	case lang.embeds:
		return nil
	case lang.constructor != "":
		if found := e.member(s.file, e.instance(e.valueOfSymbol(s)), lang.constructor).symbols(); len(found) > 0 {
			return found
		}
	}
	return []symbol{s}
}

// Parameters returns the lines of a file that define a parameter of some name.
func (r *Resolver) Parameters(path, name string) (lines []int) {
	if f := r.file(path); f != nil {
		for _, d := range f.Named(f.Find(name)) {
			if f.Defs[d].Kind == facts.Parameter {
				lines = append(lines, int(f.Defs[d].Line))
			}
		}
	}
	return lines
}
