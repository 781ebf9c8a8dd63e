// Package outline holds what is known about a file's lines, and cuts the file
// by it. Parsers only add facts to an Outline, so whatever they get wrong,
// fragments stay whole lines that cover the file and never overlap.
package outline

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"
)

// The kinds of definitions.
const (
	Function    = "function"
	Method      = "method"
	Class       = "class"
	Struct      = "struct"
	Interface   = "interface"
	Enum        = "enum"
	Type        = "type"
	Module      = "module"
	Namespace   = "namespace" // qualifies no name and bounds no fragment
	Extension   = "extension" // adds members to a type that is defined elsewhere
	Constant    = "constant"
	Variable    = "variable"
	Macro       = "macro"
	Declaration = "declaration"
	Test        = "test" // a test case that is named by a string
	Section     = "section"
	Key         = "key"
	Field       = "field"
	Local       = "local"   // a function or type inside a function
	Package     = "package" // a statement that puts the rest of the file in a namespace
)

// Role is what a line is for.
type Role uint8

// The roles of lines.
const (
	Code Role = iota
	Blank
	Comment
	Import
	Attribute // belongs to the definition below: a decorator
	Opener    // means nothing without the lines below: #ifdef, public:
	Closer    // means nothing without the lines above: }, end, #endif
)

// maxName bounds names, which a heading or a key could make as long as the file.
const maxName = 120

// Def is a definition. Lines count from 0 and are inclusive.
type Def struct {
	Name, Kind string
	Parent     string // qualified
	Head, End  int
	Start      int // Head, moved up over the doc comment by Cut
}

// Qualified returns the name with its parents.
func (d *Def) Qualified() string { return Join(d.Parent, d.Name) }

// Join qualifies name by parent. Either may be empty.
func Join(parent, name string) string {
	if parent == "" || name == "" {
		return parent + name
	}
	if len(parent) > 4*maxName {
		return name
	}
	return parent + "." + name
}

// Name copies text as a name: one line of bounded length.
func Name(text []byte) string {
	text = bytes.TrimSpace(text)
	if len(text) > maxName {
		end := maxName
		for end > 0 && !utf8.RuneStart(text[end]) {
			end--
		}
		text = bytes.TrimSpace(text[:end])
	}
	if bytes.IndexByte(text, '\n') >= 0 {
		return strings.Join(strings.Fields(string(text)), " ")
	}
	return string(text)
}

// Outline is one file's lines and definitions. Its buffers serve file after file.
type Outline struct {
	Src   []byte
	Roles []Role
	Defs  []Def

	starts []int   // of each line, then one past the last line's newline
	depths []uint8 // 1 + the depth of the outermost construct that starts on each line, or 0
	listed []listing
	merged []Def
	cutter cutter
}

// Reset starts on a new file.
func (o *Outline) Reset(src []byte) {
	o.Src, o.Roles, o.Defs, o.starts = src, o.Roles[:0], o.Defs[:0], o.starts[:0]
	o.listed = o.listed[:0]
	at := 0
	for at < len(src) {
		size := bytes.IndexByte(src[at:], '\n')
		if size < 0 {
			size = len(src) - at
		}
		o.starts = append(o.starts, at)
		o.Roles = append(o.Roles, roleOf(src[at:at+size]))
		at += size + 1
	}
	o.starts = append(o.starts, at)
	o.depths = slices.Grow(o.depths[:0], len(o.Roles))[:len(o.Roles)]
	clear(o.depths)
}

func roleOf(line []byte) Role {
	line = trimLeft(line)
	if len(line) == 0 {
		return Blank
	}
	switch line[0] {
	case '}', ')', ']':
		rest := bytes.TrimLeft(line, "})];, \t")
		if len(rest) == 0 || bytes.HasPrefix(rest, []byte("//")) || bytes.HasPrefix(rest, []byte("/*")) {
			return Closer
		}
	case 'e', 'f', 'd':
		switch string(line) {
		case "end", "end)", "end,", "end;", "fi", "done", "esac":
			return Closer
		}
	case '#':
		word, _, _ := bytes.Cut(line, []byte(" "))
		switch string(word) {
		case "#if", "#ifdef", "#ifndef", "#elif", "#elseif", "#else", "#region":
			return Opener
		case "#endif", "#endregion":
			return Closer
		}
	case '<':
		if len(line) > 2 && line[1] == '/' && bytes.IndexByte(line, '>') == len(line)-1 {
			return Closer
		}
	}
	return Code
}

func isSpace(c byte) bool { return c == ' ' || c-'\t' <= '\r'-'\t' }

func trimLeft(line []byte) []byte {
	for len(line) > 0 && isSpace(line[0]) {
		line = line[1:]
	}
	return line
}

// Len returns the number of lines.
func (o *Outline) Len() int { return len(o.Roles) }

// Line returns a line without its newline.
func (o *Outline) Line(i int) []byte { return o.Src[o.starts[i] : o.starts[i+1]-1] }

// Lines returns the text of lines first to last.
func (o *Outline) Lines(first, last int) []byte { return o.Src[o.starts[first] : o.starts[last+1]-1] }

// Text returns a line without its indentation.
func (o *Outline) Text(i int) []byte { return trimLeft(o.Line(i)) }

// Indent returns the width of a line's indentation, with a tab as four.
func (o *Outline) Indent(i int) int {
	width := 0
	for _, c := range o.Line(i) {
		switch c {
		case ' ':
			width++
		case '\t':
			width += 4
		default:
			return width
		}
	}
	return width
}

// Size returns the bytes in lines first to last.
func (o *Outline) Size(first, last int) int { return o.starts[last+1] - 1 - o.starts[first] }

// Mark gives a role to lines first to last.
func (o *Outline) Mark(first, last int, role Role) {
	for i := first; i <= last && i < len(o.Roles); i++ {
		o.Roles[i] = role
	}
}

// Boundary records that a construct starts on a line, at a depth from 0.
// Shallow boundaries are cut first.
func (o *Outline) Boundary(line, depth int) {
	if line >= len(o.depths) {
		return
	}
	if d := uint8(min(depth, 254) + 1); o.depths[line] == 0 || d < o.depths[line] {
		o.depths[line] = d
	}
}

// Add records a definition, unless it has no name.
func (o *Outline) Add(d Def) {
	if d.Name != "" && d.Head < o.Len() {
		o.Defs = append(o.Defs, d)
	}
}

// Continue extends the last definition to the end of d, if d is another clause
// of it: it has the same name, and no code or doc comment comes between them.
func (o *Outline) Continue(d Def) bool {
	if len(o.Defs) == 0 || d.Head >= o.Len() {
		return false
	}
	last := &o.Defs[len(o.Defs)-1]
	if last.Name != d.Name || last.Parent != d.Parent || last.Kind != d.Kind || last.End >= d.Head {
		return false
	}
	between := o.Roles[last.End+1 : d.Head]
	if slices.Contains(between, Code) || slices.Contains(between, Attribute) {
		return false
	}
	last.End = d.End
	return true
}

// settle gives the definitions their final spans and order.
func (o *Outline) settle() {
	for i := range o.Defs {
		var before *Def
		if i > 0 {
			before = &o.Defs[i-1]
		}
		o.settleSpan(&o.Defs[i], before)
	}
	slices.SortStableFunc(o.Defs, func(a, b Def) int { return cmp.Compare(a.Start, b.Start) })
}

// settleSpan settles d. The one before it, if any, spares it the search for a comment that they share.
func (o *Outline) settleSpan(d, before *Def) {
	d.End = max(d.Head, min(d.End, o.Len()-1))
	// Where indentation ends a block, grammars count in the next one's comment.
	for d.End > d.Head && (o.isBlank(d.End) || o.Roles[d.End] == Comment && o.Indent(d.End) <= o.Indent(d.Head)) {
		d.End--
	}
	if before != nil && before.Head == d.Head {
		d.Start = before.Start
	} else {
		d.Start = o.docStart(d.Head)
	}
}

// isBlank also holds for an empty line that has the role of the comment around it.
func (o *Outline) isBlank(i int) bool {
	return o.Roles[i] == Blank || o.Roles[i] != Code && len(o.Text(i)) == 0
}

// docStart returns the first line of the comments and attributes above head.
func (o *Outline) docStart(head int) int {
	if o.Roles[head] == Comment {
		return head
	}
	start := head
	if head > 2 && o.Roles[head-1] == Blank && o.isDetachedDoc(head-2) {
		start--
	}
	for start > 0 && o.leads(start-1) {
		start--
	}
	for start < head && o.isBlank(start) {
		start++
	}
	return start
}

// leads reports whether a line is a comment or an attribute, or an #if between those and their definition.
func (o *Outline) leads(i int) bool {
	if i > 0 && o.Roles[i] == Opener && bytes.HasPrefix(o.Text(i), []byte("#if")) {
		i--
	}
	return o.Roles[i] == Comment || o.Roles[i] == Attribute
}

// isDetachedDoc reports whether what ends on a line documents the definition
// below in spite of a blank line between them: an attribute, or a block comment
// that is not the file's header.
func (o *Outline) isDetachedDoc(last int) bool {
	if o.Roles[last] != Comment || !bytes.HasSuffix(o.Line(last), []byte("*/")) {
		return o.Roles[last] == Attribute
	}
	first := last
	for first > 0 && o.Roles[first-1] == Comment {
		first--
	}
	return first > 1 && first < last
}
