package outline

import "unicode/utf8"

const (
	// MaxFragment is the most bytes in a fragment.
	MaxFragment = 2000

	// A constant, variable or macro of this size is worth a fragment.
	largeValue = 800
	// So is a macro of more lines than this.
	longMacro = 5
	// Lines under this size join their neighbours where they may.
	scrap = 200
)

// Fragment is a piece of the file. Lines count from 1.
type Fragment struct {
	StartByte, EndByte, StartLine, EndLine int
	Symbol, Kind                           string
}

// piece is a fragment in the making. owner indexes Defs, or is nobody.
type piece struct{ first, last, owner int }

const nobody = -1

type cutter struct {
	*Outline
	pieces []piece
	held   piece // a few lines that will be joined to the start of the next piece
	holds  bool
	packer packer
}

// Cut returns the file's fragments, and leaves Defs in source order.
func (o *Outline) Cut() []Fragment {
	o.settle()
	c := &o.cutter
	c.Outline, c.pieces, c.holds = o, c.pieces[:0], false
	c.region(piece{0, o.Len() - 1, nobody}, 0, len(o.Defs), 0)
	if c.holds && !c.extendLast(c.held.last) {
		c.pieces = append(c.pieces, c.held)
	}
	return c.fragments()
}

// region cuts lines around the definitions from..to that stand alone in them.
func (c *cutter) region(r piece, from, to, depth int) {
	const maxDepth = 64
	next, minor := r.first, from
	for i := from; i < to && depth < maxDepth; {
		d := &c.Defs[i]
		if d.Kind == Namespace {
			i++
			continue
		}
		after := i + 1
		for after < to && c.Defs[after].Head <= d.End && c.Defs[after].End <= d.End {
			after++
		}
		own := piece{max(d.Start, next), min(d.End, r.last), i}
		sharesHead := r.owner != nobody && d.Head == c.Defs[r.owner].Head
		if members := c.hasMembers(i, after); own.first <= own.last && !sharesHead && (members || c.standsAlone(d)) {
			c.gap(piece{next, own.first - 1, r.owner}, minor, i)
			if members || c.Size(own.first, own.last) > MaxFragment {
				c.region(own, i+1, after, depth+1)
			} else {
				c.emit(own)
			}
			next, minor = own.last+1, after
		}
		i = after
	}
	c.gap(piece{next, r.last, r.owner}, minor, to)
}

func neverMerges(kind string) bool {
	return kind == Function || kind == Method || kind == Test || kind == Section
}

// hasMembers reports whether definition i holds any that never merge.
func (c *cutter) hasMembers(i, after int) bool {
	for j := i + 1; j < after; j++ {
		if neverMerges(c.Defs[j].Kind) && c.Defs[j].Head > c.Defs[i].Head {
			return true
		}
	}
	return false
}

func (c *cutter) standsAlone(d *Def) bool {
	switch d.Kind {
	case Class, Struct, Interface, Enum, Module, Extension:
		return d.End > d.Head || d.Head-d.Start > 1
	case Type:
		return d.End-d.Start > 1
	case Macro:
		if d.End-d.Head >= longMacro {
			return true
		}
	}
	return neverMerges(d.Kind) || c.Size(d.Start, d.End) >= largeValue
}

// gap cuts the lines between definitions that stand alone. The definitions
// from..to are in it.
func (c *cutter) gap(g piece, from, to int) {
	for g.first <= g.last && (c.isBlank(g.first) || c.Roles[g.first] == Closer && !c.holds && c.extendLast(g.first)) {
		g.first++
	}
	if g = c.trim(g); g.first > g.last {
		return
	}
	if c.isScrap(g) {
		c.hold(g)
		return
	}
	openers := piece{g.last + 1, g.last, g.owner}
	for g.last > g.first && (c.Roles[g.last] == Opener || c.Roles[g.last] == Attribute || c.isBlank(g.last)) {
		openers.first, g.last = g.last, g.last-1
	}
	if g.owner == nobody && len(c.pieces) == 0 {
		g.first = c.preamble(g)
	}
	if g = c.trim(g); g.first <= g.last && !c.trail(g) {
		before := len(c.pieces)
		c.pack(g)
		c.adopt(c.pieces[before:], from, to)
	}
	if openers = c.trim(openers); openers.first <= openers.last {
		c.hold(openers)
	}
}

// trail joins a few lines to the piece before them, if that is a neighbour and no function.
func (c *cutter) trail(g piece) bool {
	if c.holds || len(c.pieces) == 0 || c.Size(g.first, g.last) >= scrap {
		return false
	}
	if owner := c.pieces[len(c.pieces)-1].owner; owner != nobody && neverMerges(c.Defs[owner].Kind) {
		return false
	}
	return (g.owner == nobody || c.Defs[g.owner].Head < c.pieces[len(c.pieces)-1].first) && c.extendLast(g.last)
}

func (c *cutter) trim(p piece) piece {
	for p.first <= p.last && c.isBlank(p.first) {
		p.first++
	}
	for p.first <= p.last && c.isBlank(p.last) {
		p.last--
	}
	return p
}

// headingLines is how many lines may merely introduce the members of a definition.
var headingLines = map[string]int{Extension: 6, Section: 2, Module: 1, Key: 1}

// isScrap reports whether lines say too little to be found by themselves.
func (c *cutter) isScrap(g piece) bool {
	if c.Size(g.first, g.last) >= scrap {
		return false
	}
	if g.owner != nobody {
		if d := &c.Defs[g.owner]; g.first <= d.Head && d.Head <= g.last {
			return g.first == d.Head && g.last < d.End && g.last-g.first < headingLines[d.Kind]
		}
	}
	for _, role := range c.Roles[g.first : g.last+1] {
		if role == Code || role == Import {
			return false
		}
	}
	return true
}

// preamble cuts off a file's header comment and imports, and returns the line after them.
func (c *cutter) preamble(g piece) int {
	header, imports := g.first, g.first
	for header <= g.last && (c.Roles[header] == Comment || c.Roles[header] == Blank) {
		header++
	}
	for i := header; i <= g.last && c.Roles[i] != Code; i++ {
		if c.Roles[i] == Import {
			imports = i + 1
		}
	}
	if header <= g.last && c.Roles[header] != Import {
		header = c.docStart(header)
	}
	if header > g.first && c.Size(g.first, header-1) >= 2*scrap {
		c.pack(piece{g.first, header - 1, nobody})
		g.first = header
	}
	if imports > g.first && c.Size(g.first, imports-1) >= scrap {
		c.pack(piece{g.first, imports - 1, nobody})
		g.first = imports
	}
	return g.first
}

// adopt labels each piece after the small definition that fills most of it.
func (c *cutter) adopt(pieces []piece, from, to int) {
	for i := range pieces {
		p := &pieces[i]
		for ; from < to && c.Defs[from].Head <= p.last; from++ {
			d := &c.Defs[from]
			first, last := max(d.Start, p.first), min(d.End, p.last)
			isInner := p.owner != nobody && (c.Defs[p.owner].Head >= p.first || neverMerges(c.Defs[p.owner].Kind))
			if d.Kind != Namespace && !isInner && first <= last && 3*c.Size(first, last) > 2*c.Size(p.first, p.last) {
				p.owner = from
			}
		}
	}
}

func (c *cutter) extendLast(line int) bool {
	if len(c.pieces) == 0 {
		return false
	}
	p := &c.pieces[len(c.pieces)-1]
	if c.Size(p.first, line) > MaxFragment {
		return false
	}
	p.last = line
	return true
}

func (c *cutter) hold(p piece) {
	if c.holds && c.Size(c.held.first, p.last) < 2*scrap {
		c.held.last = p.last
		return
	}
	if c.Size(p.first, p.last) >= 2*scrap {
		c.pack(p)
		return
	}
	c.release()
	c.held, c.holds = p, true
}

func (c *cutter) release() {
	if c.holds && (c.held.owner != nobody || !c.extendLast(c.held.last)) {
		c.pieces = append(c.pieces, c.held)
	}
	c.holds = false
}

func (c *cutter) emit(p piece) {
	if p = c.trim(p); p.first > p.last {
		return
	}
	if c.holds && c.Size(c.held.first, p.last) <= MaxFragment {
		p.first, c.holds = c.held.first, false
	}
	c.release()
	c.pieces = append(c.pieces, p)
}

func (c *cutter) fragments() []Fragment {
	if len(c.pieces) == 0 {
		return nil
	}
	out := make([]Fragment, 0, len(c.pieces))
	for _, p := range c.pieces {
		f := Fragment{StartByte: c.starts[p.first], StartLine: p.first + 1, EndLine: p.last + 1}
		if p.owner == nobody {
			f.Kind = c.kindOfLines(p)
		} else {
			f.Symbol, f.Kind = c.Defs[p.owner].Qualified(), c.Defs[p.owner].Kind
		}
		end := c.starts[p.last+1] - 1
		for end-f.StartByte > MaxFragment {
			f.EndByte = f.StartByte + splitLine(c.Src[f.StartByte:end])
			out = append(out, f)
			f.StartByte = f.EndByte
		}
		f.EndByte = end
		out = append(out, f)
	}
	return out
}

func (c *cutter) kindOfLines(p piece) string {
	kind := ""
	for _, role := range c.Roles[p.first : p.last+1] {
		switch {
		case role == Code:
			return ""
		case role == Import:
			kind = "import"
		case role == Comment && kind == "":
			kind = "comment"
		}
	}
	return kind
}

// splitLine returns the size of an oversized line's first part, which ends
// between words if it can.
func splitLine(line []byte) int {
	limit := min(MaxFragment, len(line)*2/3)
	for i := limit; i > limit/2; i-- {
		switch line[i-1] {
		case ' ', '\t', ',', ';', '}', '>':
			return i
		}
	}
	for i := limit; i > limit-utf8.UTFMax; i-- {
		if utf8.RuneStart(line[i]) {
			return i
		}
	}
	return limit
}
