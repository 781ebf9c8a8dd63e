package outline

import (
	"cmp"
	"slices"
)

// Option says what is left for [Outline.Symbols] to decide about a listed definition.
type Option uint8

// The options, which may be combined.
const (
	// UnlessKnown drops it if a symbol of its name spans its first line, or for a field, has its parent.
	UnlessKnown Option = 1 << iota
	// FindParent makes the type or function around it its parent, and fits its kind to that.
	FindParent
	// OfClass makes the class around it its parent, even from inside a method. Outside a class it is dropped.
	OfClass
	// Overrides drops the definitions that the cut went by and that start in its lines.
	Overrides
)

type listing struct {
	Def
	options Option
}

// Handle names a listed definition. The zero Handle names none.
type Handle int

// List records a definition that is a symbol, but has no say in the cut: a
// field, an inner function, the second name of a declaration.
func (o *Outline) List(d Def, options Option) Handle {
	if d.Name == "" || d.Name == "_" || d.Head >= o.Len() {
		return 0
	}
	o.listed = append(o.listed, listing{d, options})
	return Handle(len(o.listed))
}

// EndListed sets the last line of a listed definition.
func (o *Outline) EndListed(h Handle, line int) {
	if h > 0 {
		o.listed[h-1].End = line
	}
}

// Borrow lists the definitions that another reading of the same lines found, unless
// they are known, or lie in a comment or in the body of a function.
func (o *Outline) Borrow(other *Outline) {
	defs, function := o.Defs, Def{End: -1}
	for _, d := range other.Defs {
		for ; len(defs) > 0 && defs[0].Head < d.Head; defs = defs[1:] {
			if defs[0].Kind == Function || defs[0].Kind == Method {
				function = defs[0]
			}
		}
		if inBody := d.Head <= function.End && o.Indent(d.Head) > o.Indent(function.Head); !inBody && o.Roles[d.Head] != Comment {
			o.List(d, UnlessKnown)
		}
	}
	for _, l := range other.listed {
		o.List(l.Def, l.options|UnlessKnown)
	}
}

// Symbols returns all definitions in source order. It follows [Outline.Cut], and is valid until the next Reset.
func (o *Outline) Symbols() []Def {
	if len(o.listed) == 0 {
		return o.Defs
	}
	for i := range o.listed {
		var before *Def
		if i > 0 {
			before = &o.listed[i-1].Def
		}
		o.settleSpan(&o.listed[i].Def, before)
	}
	slices.SortStableFunc(o.listed, func(a, b listing) int { return cmp.Compare(a.Start, b.Start) })

	defs := o.withoutOverridden()
	m := merger{all: o.merged[:0]}
	m.expect(o.listed, defs)
	for _, l := range o.listed {
		for ; len(defs) > 0 && (defs[0].Start <= l.Start || defs[0].Head <= l.Head && l.options&UnlessKnown != 0); defs = defs[1:] {
			m.add(defs[0], 0)
		}
		m.add(l.Def, l.options)
	}
	m.all = append(m.all, defs...)
	o.merged = m.all
	return o.merged
}

func (o *Outline) withoutOverridden() []Def {
	listed, end := o.listed, -1
	return slices.DeleteFunc(o.Defs, func(d Def) bool {
		for ; len(listed) > 0 && listed[0].Head <= d.Head; listed = listed[1:] {
			if listed[0].options&Overrides != 0 {
				end = max(end, listed[0].End)
			}
		}
		return d.Head <= end
	})
}

// merger takes definitions in source order.
type merger struct {
	all     []Def
	open    []scope        // the definitions that may hold the next one, outermost first
	ends    map[string]int // for each name in doubt, one past the last line that a symbol of it spans
	members map[member]bool
}

type scope struct {
	*Def
	qualified string // once needed
}

type member struct{ parent, name string }

// expect notes the names that are in doubt, and the members that already have them.
func (m *merger) expect(listed []listing, defs []Def) {
	for i := range listed {
		if listed[i].options&UnlessKnown != 0 {
			if m.ends == nil {
				m.ends, m.members = map[string]int{}, map[member]bool{}
			}
			m.ends[listed[i].Name] = 0
		}
	}
	for i := 0; i < len(defs) && m.ends != nil; i++ {
		if _, inDoubt := m.ends[defs[i].Name]; inDoubt {
			m.members[member{defs[i].Parent, defs[i].Name}] = true
		}
	}
}

func (m *merger) add(d Def, options Option) {
	for len(m.open) > 0 && m.open[len(m.open)-1].End < d.Head {
		m.open = m.open[:len(m.open)-1]
	}
	if options&(FindParent|OfClass) != 0 && !m.adopt(&d, options) {
		return
	}
	if end, inDoubt := m.ends[d.Name]; inDoubt && d.Kind != Package {
		if options&UnlessKnown != 0 && (end > d.Head && options&OfClass == 0 || d.Kind == Field && m.members[member{d.Parent, d.Name}]) {
			return
		}
		m.ends[d.Name], m.members[member{d.Parent, d.Name}] = max(end, d.End+1), true
	}
	if len(m.all) > 0 {
		d.Start = max(d.Start, m.all[len(m.all)-1].Start)
	}
	m.all = append(m.all, d)
	switch d.Kind {
	case Namespace, Package, Macro, Declaration, Section:
	case Field, Constant, Variable, Local, Function, Method:
		if d.End == d.Head {
			return // what else is on its line stands beside it
		}
		fallthrough
	default:
		m.open = append(m.open, scope{Def: &m.all[len(m.all)-1]})
	}
}

// adopt gives d its parent, and reports whether to keep it.
func (m *merger) adopt(d *Def, options Option) bool {
	i := len(m.open) - 1
	for options&OfClass != 0 && i >= 0 && m.open[i].Kind != Class && m.open[i].Kind != Module {
		i--
	}
	if i < 0 {
		return options&OfClass == 0
	}
	parent := &m.open[i]
	if parent.qualified == "" {
		parent.qualified = parent.Qualified()
	}
	d.Parent = Join(parent.qualified, d.Parent)
	switch parent.Kind {
	case Function, Method, Test, Local:
		if d.Kind != Field {
			d.Kind = Local
		}
	case Class, Struct, Interface, Enum, Extension:
		if d.Kind == Function {
			d.Kind = Method
		}
	}
	return true
}
