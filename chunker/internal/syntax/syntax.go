// Package syntax runs tree-sitter under guards, and returns its tree as a flat
// array that Go can walk without crossing into C.
package syntax

import (
	"bytes"
	"errors"
	"iter"
	"slices"
	"time"
	"unsafe"
)

// Timeout bounds a parse, for each 4 MiB begun, in case the limits on its work do not. Only tests change it.
var Timeout = 10 * time.Second

const (
	// MaxSize is the most bytes that are parsed.
	MaxSize     = 16 << 20
	maxMeanLine = 1000
	maxNesting  = 1000
	// SmallFunction is the size up to which a function's body is left out of the tree.
	SmallFunction = 1200
)

// ErrTimedOut is the only refusal that is not decided by the text alone.
var ErrTimedOut = errors.New("parsing took over its time limit")

var (
	errTooLarge  = errors.New("too large to parse")
	errLongLines = errors.New("lines are too long to parse")
	errTooDeep   = errors.New("nested too deeply to parse")
)

// Grammar is a tree-sitter language.
type Grammar struct {
	Types []string // of nodes, by [Node.Symbol]

	name       string
	language   unsafe.Pointer
	fields     []string
	isFunction []uint8
	isHint     func(line []byte) bool
	bodyField  int
	isWhole    bool
}

// Load returns the named grammar. Its trees leave out what is inside the body
// of a small node whose type isFunction, but for the nodes on lines that isHint
// accepts. That may be nil, and sees lines without their indentation.
func Load(name string, isFunction func(nodeType string) bool, isHint func(line []byte) bool) *Grammar {
	g := &Grammar{name: name, isHint: isHint}
	g.load()
	g.bodyField = max(0, slices.Index(g.fields, "body"))
	g.isFunction = make([]uint8, len(g.Types))
	for i, nodeType := range g.Types {
		if isFunction(nodeType) {
			g.isFunction[i] = 1
		}
	}
	return g
}

// LoadWhole returns the named grammar. Its trees have every named node, and one that is too deep is refused.
func LoadWhole(name string) *Grammar {
	g := Load(name, func(string) bool { return false }, nil)
	g.isWhole = true
	return g
}

// Parse returns the root of text's tree, which is valid while p is reachable
// and until its next call. An error says why the text was refused.
//
// The grammar does not see the holes, which are in order and apart, unless it
// finds an error in the rest. Either way, nodes have their places in text.
func (p *Parser) Parse(g *Grammar, text []byte, holes []Hole) (Node, error) {
	if err := admit(text); err != nil {
		return Node{}, err
	}
	p.countHints(g, text)
	rest, shifts := p.abridged.without(text, holes)
	records, err := p.parse(g, rest, shifts)
	if err != nil && len(holes) > 0 && !errors.Is(err, ErrTimedOut) {
		records, err = p.parse(g, text, nil)
	}
	if err != nil {
		return Node{}, err
	}
	p.tree = tree{g, text, records}
	return Node{&p.tree, 0}, nil
}

// HasError reports whether the last tree has a syntax error.
func (p *Parser) HasError() bool { return p.hasError }

func (p *Parser) countHints(g *Grammar, text []byte) {
	if p.hints = append(p.hints[:0], 0); g.isHint == nil {
		return
	}
	count := uint32(0)
	for line := range bytes.Lines(text) {
		if g.isHint(bytes.TrimSpace(line)) {
			count++
		}
		p.hints = append(p.hints, count)
	}
}

var nestingStep = [256]int8{'(': 1, '[': 1, '{': 1, ')': -1, ']': -1, '}': -1}

func admit(text []byte) error {
	if len(text) > MaxSize {
		return errTooLarge
	}
	if len(text) > maxMeanLine*(bytes.Count(text, []byte("\n"))+10) {
		return errLongLines
	}
	depth := 0
	for _, c := range text {
		if depth += int(nestingStep[c]); depth > maxNesting {
			return errTooDeep
		}
	}
	return nil
}

// record mirrors chunker_node.
type record struct {
	start, end, firstLine, lastLine, after uint32
	symbol, field                          uint16
}

type tree struct {
	grammar *Grammar
	text    []byte
	records []record
}

// Node is a named node. The zero Node stands for one that is absent: it has no
// type, text or children.
type Node struct {
	tree  *tree
	index uint32
}

func (n Node) record() *record { return &n.tree.records[n.index] }

// Exists reports whether n is not the zero Node.
func (n Node) Exists() bool { return n.tree != nil }

// Symbol indexes the grammar's Types, or is past their end for an error node.
func (n Node) Symbol() int { return int(n.record().symbol) }

// Type returns the grammar's name for this sort of node, or "ERROR".
func (n Node) Type() string {
	if n.tree == nil {
		return ""
	}
	if types := n.tree.grammar.Types; n.Symbol() < len(types) {
		return types[n.Symbol()]
	}
	return "ERROR"
}

// FieldName returns the field of its parent that n is in, or "".
func (n Node) FieldName() string { return n.tree.grammar.fields[n.record().field&^smallBody] }

// smallBody mirrors CHUNKER_SMALL_BODY.
const smallBody = 1 << 15

// IsSmallBody reports whether n is the body of a small function, of which the tree has only parts.
func (n Node) IsSmallBody() bool { return n.record().field&smallBody != 0 }

// Text returns the source of n.
func (n Node) Text() []byte {
	if n.tree == nil {
		return nil
	}
	return n.tree.text[n.record().start:n.record().end]
}

// Start returns the offset of n in the text.
func (n Node) Start() int { return int(n.record().start) }

// TextBefore returns the source of n up to a descendant, or all if that is absent.
func (n Node) TextBefore(inner Node) []byte {
	if inner.tree == nil {
		return n.Text()
	}
	return n.tree.text[n.record().start:max(n.record().start, inner.record().start)]
}

// Lines returns the first and last line of n, from 0.
func (n Node) Lines() (first, last int) { return int(n.record().firstLine), int(n.record().lastLine) }

// StartsLine reports whether only indentation precedes n.
func (n Node) StartsLine() bool {
	text, i := n.tree.text, int(n.record().start)
	for i > 0 && (text[i-1] == ' ' || text[i-1] == '\t') {
		i--
	}
	return i == 0 || text[i-1] == '\n'
}

// EndsLine reports whether only white space follows n.
func (n Node) EndsLine() bool {
	text, i := n.tree.text, int(n.record().end)
	for i < len(text) && (text[i] == ' ' || text[i] == '\t') {
		i++
	}
	return i == len(text) || text[i] == '\n'
}

// Children yields the children of n in order.
func (n Node) Children() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		if n.tree == nil {
			return
		}
		for i := n.index + 1; i < n.record().after; i = n.tree.records[i].after {
			if !yield(Node{n.tree, i}) {
				return
			}
		}
	}
}

// First returns the first child.
func (n Node) First() Node {
	if n.tree == nil || n.record().after == n.index+1 {
		return Node{}
	}
	return Node{n.tree, n.index + 1}
}

// Last returns the last child.
func (n Node) Last() (last Node) {
	for child := range n.Children() {
		last = child
	}
	return last
}

// Field returns the first child in the named field.
func (n Node) Field(name string) Node {
	for child := range n.Children() {
		if child.FieldName() == name {
			return child
		}
	}
	return Node{}
}

// Child returns the first child that has one of the types.
func (n Node) Child(types ...string) Node {
	for child := range n.Children() {
		if slices.Contains(types, child.Type()) {
			return child
		}
	}
	return Node{}
}

// Find returns the first of n and its descendants that has one of the types.
func (n Node) Find(types ...string) Node {
	for i := n.index; n.tree != nil && i < n.record().after; i++ {
		if found := (Node{n.tree, i}); slices.Contains(types, found.Type()) {
			return found
		}
	}
	return Node{}
}
