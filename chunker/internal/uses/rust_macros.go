package uses

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/codeindex-go/indexer/internal/search/facts"
)

// macroReader finds paths, fields and calls among the tokens of a Rust macro, which the grammar leaves unparsed.
type macroReader struct{ cursor }

// readTokens returns the value of the first expression in a token tree.
func readTokens(w *walker, tree node) (first id) {
	if !tree.Exists() {
		return 0
	}
	line, _ := tree.Lines()
	s := scanner{walker: w, at: tree.Start(), end: tree.Start() + len(tree.Text()), line: int32(line), isRust: true}
	r := macroReader{cursor{walker: w}}
	for t := s.next(false); t.kind != tokenEnd; t = s.next(false) {
		r.tokens = append(r.tokens, t)
	}
	pair(r.tokens)
	if r.end = len(r.tokens); closers[r.kind(0)] != 0 {
		first = append(r.group(), 0)[0]
	}
	return first
}

func rustMacro(w *walker, n node) id {
	name := w.named(w.as(facts.Called, w.walk(n.Field("macro"))))
	name.Shape = facts.Expanded
	return w.macroValue(w.Names[name.Name], readTokens(w, n.Child("token_tree")))
}

// macroValue returns that of a well-known macro.
func (w *walker) macroValue(name string, first id) id {
	switch name {
	case "vec":
		return w.builtin("Vec", first)
	case "format":
		return w.preludeType("String")
	case "dbg", "pin":
		return first
	case "ready":
		return w.implied(facts.Unwrap, first, "__ok")
	case "panic", "unreachable", "todo", "unimplemented", "bail":
		return w.add(facts.Expr{Op: facts.Null})
	}
	return 0
}

func rustMacroDefinition(w *walker, n node) id {
	d := w.define(facts.Function, n.Field("name"), n, 0)
	w.def(d).Flags = facts.Macro | facts.Variadic
	defer w.enter(d)()
	for rule := range n.Children() {
		readTokens(w, rule.Field("right"))
	}
	return 0
}

// rustAttribute reads the traits that are derived.
func rustAttribute(w *walker, n node) id {
	if is(n.First().First(), "derive") {
		first := len(w.Exprs)
		readTokens(w, n.First().Field("arguments"))
		for i := first; i < len(w.Exprs); i++ {
			w.Exprs[i].Role = facts.Imported // it names a trait and a macro
		}
	}
	return 0
}

var rustKeywords = strings.Fields("as async await break const continue dyn else enum false for if impl in loop match mod move mut pub ref return static struct " +
	"trait true type unsafe use where while")

// group reads what is in the next brackets, and returns the value between each two commas.
func (r *macroReader) group() (values []id) {
	defer r.open(facts.Block, 0)()
	r.inside(func() {
		for r.at < r.end {
			var value id
			for operands := 0; r.at < r.end && !r.take(','); {
				if r.take('&') || r.take('*') {
					continue
				}
				if next := r.chain(); operands == 0 || r.kind(r.at-1) == ';' {
					value = max(value, next)
				} else if r.word(r.at-1) != "" || next != 0 {
					value = 0
				}
				operands++
			}
			values = append(values, value)
		}
	})
	return values
}

var formatArgument = regexp.MustCompile(`\{\{|\{([A-Za-z_]\w*)[:}]`)

// chain reads at least one token.
func (r *macroReader) chain() (value id) {
	t, word := r.tokens[r.at], r.word(r.at)
	switch {
	case closers[t.kind] != 0:
		if values := r.group(); len(values) == 1 && t.kind == '(' {
			value = values[0]
		}
	case t.kind == tokenString:
		line := int(t.line)
		for _, at := range formatArgument.FindAllSubmatchIndex(r.text[t.start:t.end], -1) {
			if at[2] >= 0 {
				r.useAt(facts.Ident, 0, int(t.start)+at[2], int(t.start)+at[3], &line)
			}
		}
		r.at++
		value = r.preludeType("String")
	case t.kind == '$' && r.word(r.at+1) != "" && r.word(r.at+1) != "crate":
		r.at += 2
	case t.kind == '|' && r.kind(r.at-1) != tokenWord && r.kind(r.at-1) != ')' || t.kind == '|' && r.word(r.at-1) == "move", word == "let", word == "for":
		r.variables()
		return 0
	case word == "fn":
		if r.at++; r.word(r.at) != "" {
			r.defineToken(facts.Function, r.tokens[r.at], 0)
			r.def(facts.DefID(len(r.Defs) - 1)).Flags = facts.Variadic
			r.at++
		}
		return 0
	case word == "crate" || word == "super":
		r.at++
		value = rustRelative(r.walker, word, 1)
	case word == "" && t.kind != '.' && t.kind != tokenScope, slices.Contains(rustKeywords, word):
		r.at++
		return 0
	case word != "" && r.kind(r.at+1) == ':': // a field or a parameter
		r.useToken(facts.Unknown, 0, t)
		r.at++
		return 0
	case word != "":
		r.at++
		value = r.useToken(facts.Ident, 0, t)
	case r.kind(r.at+1) != tokenWord:
		r.at++
		return 0
	}
	return r.postfixes(value)
}

// variables defines the names up to the end of a closure's parameters or of a pattern. Their types are not known.
func (r *macroReader) variables() {
	for r.at++; r.at < r.end && r.kind(r.at) != '|' && r.kind(r.at) != '=' && r.kind(r.at) != ';' && r.kind(r.at) != '{' && r.word(r.at) != "in"; r.at++ {
		if word := r.word(r.at); word != "" && word[0] > 'Z' && r.kind(r.at+1) != tokenScope {
			r.def(r.defineToken(facts.Variable, r.tokens[r.at], 0)).After = r.last()
		} else if word != "" {
			r.useToken(facts.Unknown, 0, r.tokens[r.at])
		}
	}
	r.take('|')
}

func (r *macroReader) postfixes(value id) id {
	for {
		switch kind, next := r.kind(r.at), r.kind(r.at+1); {
		case kind == '.' && r.word(r.at+1) == "await":
			value, r.at = r.awaited(value), r.at+2
		case kind == '.' && next == tokenWord:
			value, r.at = r.dotted(r.useToken(facts.Member, value, r.tokens[r.at+1])), r.at+2
		case kind == '.' && next == tokenNumber:
			text := string(r.text[r.tokens[r.at+1].start:r.tokens[r.at+1].end])
			i, _ := strconv.Atoi(text)
			value, r.at = r.nth(value, i, text), r.at+2
		case kind == tokenScope && next == tokenWord:
			value, r.at = r.useToken(facts.Member, r.as(facts.AsType, value), r.tokens[r.at+1]), r.at+2
		case kind == tokenScope && next == '<':
			r.skipTypeArguments()
		case kind == '?':
			value, r.at = r.implied(facts.Unwrap, value, "__ok"), r.at+1
		case kind == '(':
			value = r.callWith(value, r.group())
		case kind == '[':
			r.group()
			value = r.implied(facts.Operator, value, "__index")
		case kind == '!' && closers[next] != 0:
			name := r.named(r.as(facts.Called, value))
			name.Shape = facts.Expanded
			r.at++
			value = r.macroValue(r.Names[name.Name], append(r.group(), 0)[0])
		default:
			return value
		}
	}
}

func (r *macroReader) skipTypeArguments() {
	r.at++
	for depth := 0; r.at < r.end; {
		switch r.kind(r.at) {
		case '<':
			depth++
		case '>':
			depth--
		case tokenWord:
			r.loose()
		}
		if r.at++; depth == 0 {
			return
		}
	}
}

func (r *macroReader) loose() {
	if r.kind(r.at-1) == tokenScope {
		r.useToken(facts.Unknown, 0, r.tokens[r.at])
	} else {
		r.as(facts.AsType, r.useToken(facts.Ident, 0, r.tokens[r.at]))
	}
}
