// Package uses reads a file's [facts] off its whole syntax tree. One walker serves
// every language; a [Table] says what each type of node means.
package uses

import (
	"bytes"
	"cmp"
	"errors"
	"regexp"
	"strings"
	"sync"

	"github.com/codeindex-go/indexer/chunker/internal/syntax"
	"github.com/codeindex-go/indexer/internal/search/facts"
)

type (
	node = syntax.Node
	id   = facts.ID
)

// rule records the facts of a node and of all that is inside it. It returns the node's value, or 0 if that is unknown.
type rule func(w *walker, n node) id

// Table describes a language.
type Table struct {
	grammar string
	// rules is keyed by node types, parted by spaces. The walk passes through any other node, and its value is unknown.
	rules map[string]rule
	// prepare hides what the grammar trips over, and moves nothing.
	prepare func(text []byte) []byte
	// finish runs after the walk, with the text as it was before prepare.
	finish func(w *walker, text []byte)

	once   sync.Once
	syntax *syntax.Grammar
	ruleOf []rule // by node symbol
}

func (t *Table) load() {
	byType := map[string]rule{}
	for types, r := range t.rules {
		for nodeType := range strings.FieldsSeq(types) {
			byType[nodeType] = r
		}
	}
	t.syntax = syntax.LoadWhole(t.grammar)
	for _, nodeType := range t.syntax.Types {
		t.ruleOf = append(t.ruleOf, byType[nodeType])
	}
}

var errMisparsed = errors.New("the grammar does not recover from a syntax error")

// Read returns the facts of src. An error says why the text was refused.
func (t *Table) Read(p *syntax.Parser, src []byte) (*facts.File, error) {
	w, root, err := t.parse(p, src)
	if err != nil {
		return nil, err
	}
	if w.walk(root); t.finish != nil {
		t.finish(w, src)
	}
	w.Seal()
	return w.File, nil
}

func (t *Table) parse(p *syntax.Parser, src []byte) (*walker, node, error) {
	t.once.Do(t.load)
	text := src
	if t.prepare != nil {
		text = t.prepare(src)
	}
	root, err := p.Parse(t.syntax, text, nil)
	if err == nil && root.Type() == "ERROR" {
		err = errMisparsed
	}
	w := newWalker(src)
	w.table, w.text = t, text
	return w, root, err
}

func newWalker(src []byte) *walker {
	w := &walker{
		File: &facts.File{Names: []string{""}, Scopes: make([]facts.Scope, 1), Defs: make([]facts.Def, 1), Exprs: make([]facts.Expr, 1), Lists: make([]id, 1)},
		text: src, names: map[string]facts.Name{"": 0}, lineStarts: []int{0}, untyped: map[string]facts.DefID{},
	}
	for line := range bytes.Lines(src) {
		w.lineStarts = append(w.lineStarts, w.lineStarts[len(w.lineStarts)-1]+len(line))
	}
	return w
}

// walker builds the facts of one file.
type walker struct {
	*facts.File
	table      *Table
	text       []byte
	lineStarts []int
	names      map[string]facts.Name

	scope facts.ScopeID
	self  id     // the type whose method is being read
	frame *frame // of the function that is being read

	untyped map[string]facts.DefID // variables that have the type of what is assigned to them later

	expecting node // is known to have the type in expected
	expected  id
}

// frame collects what a function's body says of its result.
type frame struct {
	result  id // the declared one
	returns []id
	yields  []id
	outer   []string // names that it assigns to, but does not define
}

// walk applies a node's rule.
func (w *walker) walk(n node) id {
	switch {
	case !n.Exists():
	case n.Symbol() >= len(w.table.ruleOf):
		w.salvage(n)
	case w.table.ruleOf[n.Symbol()] != nil:
		return w.table.ruleOf[n.Symbol()](w, n)
	default:
		w.children(n)
	}
	return 0
}

// salvage reads a syntax error. Its loose names could be anything.
func (w *walker) salvage(n node) {
	for child := range n.Children() {
		if strings.HasSuffix(child.Type(), "identifier") && !child.First().Exists() {
			w.use(facts.Unknown, 0, child)
		} else {
			w.walk(child)
		}
	}
}

var looseWord = regexp.MustCompile(`(?s)/\*.*?\*/|//[^\n]*|"(\\.|[^"\\])*"|\w+`)

// looseWords records the names in text that the grammar does not parse, such as a macro's body. They could be anything.
func (w *walker) looseWords(n node) {
	line, _ := n.Lines()
	for _, at := range looseWord.FindAllIndex(n.Text(), -1) {
		if isWord(n.Text()[at[0]:at[1]]) {
			w.useAt(facts.Unknown, 0, n.Start()+at[0], n.Start()+at[1], &line)
		}
	}
}

// children walks all that is inside a node, but for the nodes in except.
func (w *walker) children(n node, except ...node) {
next:
	for child := range n.Children() {
		for _, other := range except {
			if child == other {
				continue next
			}
		}
		w.walk(child)
	}
}

// values walks a node's children, and returns the value of each.
func (w *walker) values(n node) (values []id) {
	for _, child := range parts(n) {
		values = append(values, w.walk(child))
	}
	return values
}

// expect walks a node that must have some type. A literal or a lambda learns from that what its parts are.
func (w *walker) expect(n node, typ id) id {
	w.expecting, w.expected = n, typ
	return w.walk(n)
}

// expectation returns the type that was expected of a node. Its rule must ask before it walks anything else.
func (w *walker) expectation(n node) id {
	if w.expecting == n {
		return w.expected
	}
	return 0
}

func (w *walker) name(text []byte) facts.Name {
	name, ok := w.names[string(text)]
	if !ok {
		name = facts.Name(len(w.Names))
		w.Names = append(w.Names, string(text))
		w.names[w.Names[name]] = name
	}
	return name
}

func (w *walker) position(n node) (line, column int32) {
	first, _ := n.Lines()
	return int32(first + 1), int32(n.Start() - w.lineStarts[first] + 1)
}

func (w *walker) add(x facts.Expr) id {
	x.Scope = w.scope
	w.Exprs = append(w.Exprs, x)
	return id(len(w.Exprs) - 1)
}

// use records that the name in a node is used.
func (w *walker) use(op facts.Op, x id, name node) id {
	if len(name.Text()) == 0 {
		return 0
	}
	line, column := w.position(name)
	return w.add(facts.Expr{Op: op, X: x, Name: w.name(name.Text()), Line: line, Column: column})
}

// useAt is use for a name that is no node. It moves line, which counts from 0, forward to the name's.
func (w *walker) useAt(op facts.Op, x id, start, end int, line *int) id {
	for w.lineStarts[*line+1] <= start {
		*line++
	}
	return w.add(facts.Expr{Op: op, X: x, Name: w.name(w.text[start:end]), Line: int32(*line + 1), Column: int32(start - w.lineStarts[*line] + 1)})
}

// unlisted reads a node a second time, for its value alone.
func (w *walker) unlisted(read func() id) id {
	first := len(w.Exprs)
	value := read()
	for i := first; i < len(w.Exprs); i++ {
		w.Exprs[i].Line = 0
	}
	return value
}

// implied adds an expression with a name that is not written there, and so is no use.
func (w *walker) implied(op facts.Op, x id, name string) id {
	if x == 0 && op != facts.Ident && op != facts.Module {
		return 0
	}
	return w.add(facts.Expr{Op: op, X: x, Name: w.name([]byte(name))})
}

// op adds an operation on x with a number.
func (w *walker) op(op facts.Op, x id, n int) id {
	if x == 0 {
		return 0
	}
	return w.add(facts.Expr{Op: op, X: x, N: int32(n)})
}

func (w *walker) list(items ...id) facts.List {
	if len(items) == 0 {
		return 0
	}
	list := facts.List(len(w.Lists))
	w.Lists = append(append(w.Lists, id(len(items))), items...)
	return list
}

func (w *walker) apply(x id, args ...id) id { return w.op(facts.Apply, x, int(w.list(args...))) }

// builtin returns an instance of a generic type of the language's prelude.
func (w *walker) builtin(name string, args ...id) id {
	return w.apply(w.asType(w.implied(facts.Ident, 0, name)), args...)
}

func (w *walker) tuple(items ...id) id {
	return w.add(facts.Expr{Op: facts.Tuple, N: int32(w.list(items...))})
}

func (w *walker) either(items ...id) id {
	if len(items) < 2 {
		return cmp.Or(items...)
	}
	return w.add(facts.Expr{Op: facts.Either, N: int32(w.list(items...))})
}

func (w *walker) defined(d facts.DefID) id { return w.add(facts.Expr{Op: facts.Defined, N: int32(d)}) }

// named returns the use that an expression comes down to, as T in T[int], or else a dummy.
func (w *walker) named(x id) *facts.Expr {
	for w.Exprs[x].Op == facts.Apply {
		x = w.Exprs[x].X
	}
	if x == 0 || w.Exprs[x].Line == 0 {
		return new(facts.Expr)
	}
	return &w.Exprs[x]
}

// as gives a role to the use in x, and returns x.
func (w *walker) as(role facts.Role, x id) id {
	w.named(x).Role = role
	return x
}

// asType marks x as the name of a type, and returns it.
func (w *walker) asType(x id) id {
	if x != 0 {
		w.Exprs[x].InType = true
	}
	return w.as(facts.AsType, x)
}

// call records a call, with op Call or New. Each argument is expected to fit its parameter.
func (w *walker) call(op facts.Op, callee id, args []node) id {
	call := w.add(facts.Expr{Op: op, X: callee})
	use := w.named(callee)
	use.Role, use.N = facts.Called, int32(call)
	values := make([]id, len(args))
	for i, arg := range args {
		if arg.First().Exists() { // a plain name or number has no use for its type
			values[i] = w.expect(arg, w.op(facts.Param, call, i))
		} else {
			values[i] = w.walk(arg)
		}
	}
	w.Exprs[call].N = int32(w.list(values...))
	return call
}

// define adds a definition to the present scope, visible in all of it. whole is all its text. It and name may be absent.
func (w *walker) define(kind facts.Kind, name, whole node, value id) facts.DefID {
	d := facts.Def{Name: w.name(name.Text()), Kind: kind, Scope: w.scope, Block: w.scope, Value: value}
	if whole.Exists() {
		first, last := whole.Lines()
		d.StartLine, d.EndLine = int32(first+1), int32(last+1)
	}
	if name.Exists() {
		d.Line, d.Column = w.position(name)
	}
	w.Defs = append(w.Defs, d)
	return facts.DefID(len(w.Defs) - 1)
}

// defineAs is define for a name that is not written there.
func (w *walker) defineAs(kind facts.Kind, name string, whole node, value id) facts.DefID {
	d := w.define(kind, node{}, whole, value)
	w.def(d).Name = w.name([]byte(name))
	return d
}

// declare is define for a name that is visible only from here on.
func (w *walker) declare(kind facts.Kind, name, whole node, value id) facts.DefID {
	d := w.define(kind, name, whole, value)
	w.def(d).After = w.last()
	return d
}

func (w *walker) last() id { return id(len(w.Exprs) - 1) }

// def returns a definition. The pointer is good until the next one is added, so walk first and assign afterwards.
func (w *walker) def(d facts.DefID) *facts.Def { return &w.Defs[d] }

// open enters a new scope, which is the body of d unless that is 0. It returns the function that leaves it.
func (w *walker) open(kind facts.ScopeKind, d facts.DefID) (leave func()) {
	outer := w.scope
	w.scope = facts.ScopeID(len(w.Scopes))
	if w.Scopes = append(w.Scopes, facts.Scope{Kind: kind, Parent: outer, Def: d}); d != 0 {
		w.def(d).Body = w.scope
	}
	return func() { w.scope = outer }
}

// enter opens the body of a function. Leaving it sets the function's result: the declared one, or else what it returns.
func (w *walker) enter(d facts.DefID) (leave func()) {
	outer, leaveScope := w.frame, w.open(facts.Body, d)
	w.frame = &frame{}
	return func() {
		result := w.frame.result
		if result == 0 {
			result = w.either(w.frame.returns...)
		}
		w.def(d).Value, w.frame = result, outer
		leaveScope()
	}
}

// within makes typ the type of the receiver, until the returned function is called.
func (w *walker) within(typ id) (leave func()) {
	outer := w.self
	w.self = typ
	return func() { w.self = outer }
}

// enclosing returns the nearest scope that is not a plain block.
func (w *walker) enclosing() facts.ScopeID {
	s := w.scope
	for s != 0 && w.Scopes[s].Kind == facts.Block && w.Scopes[s].Def == 0 {
		s = w.Scopes[s].Parent
	}
	return s
}

// parts returns a node's children without the comments.
func parts(n node) (all []node) {
	for child := range n.Children() {
		if !strings.HasSuffix(child.Type(), "comment") {
			all = append(all, child)
		}
	}
	return all
}

// fields returns all children in a field.
func fields(n node, field string) (all []node) {
	for child := range n.Children() {
		if child.FieldName() == field {
			all = append(all, child)
		}
	}
	return all
}

// between returns the text from the end of one node to the start of another, such as an operator.
func (w *walker) between(a, b node) string {
	if !a.Exists() || !b.Exists() {
		return ""
	}
	return string(bytes.TrimSpace(w.text[min(a.Start()+len(a.Text()), b.Start()):b.Start()]))
}

func is(n node, word string) bool { return string(n.Text()) == word }

// hasWord reports whether a word stands in n before its descendant inner, as a modifier does.
func hasWord(n, inner node, word string) bool {
	for field := range bytes.FieldsSeq(n.TextBefore(inner)) {
		if string(field) == word {
			return true
		}
	}
	return false
}

func unquoted(n node) string { return strings.Trim(string(n.Text()), "\"'`") }
