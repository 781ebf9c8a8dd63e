package uses

import (
	"bytes"

	"github.com/codeindex-go/indexer/internal/search/facts"
)

// token is a word, a literal or an operator, in text that no grammar parses.
type token struct {
	kind       byte // one of the constants below, or else the character itself
	name       facts.Name
	start, end int32
	line       int32 // from 0
	mate       int32 // for an opening bracket, the index of the one that closes it
}

const (
	tokenEnd byte = iota
	tokenWord
	tokenNumber
	tokenString
	tokenChar
	tokenArrow    // ->
	tokenScope    // ::
	tokenDots     // .. or ...
	tokenPaste    // ##
	tokenUpdate   // += and the like
	tokenStep     // ++ or --
	tokenCompare  // ==, != or <=. A > always stands alone, since it may close type arguments
	tokenAnd      // &&
	tokenOr       // ||
	tokenShift    // <<
	tokenNewline  // only in a directive
	tokenUnpaired // a bracket without a mate
)

// scanner cuts text into the tokens that C and Rust share.
type scanner struct {
	*walker
	at, end int
	line    int32
	isRust  bool
}

func (s *scanner) peek(ahead int) byte {
	if s.at+ahead < s.end {
		return s.text[s.at+ahead]
	}
	return 0
}

// skipPast moves behind the next place of a text, or to the end.
func (s *scanner) skipPast(from int, closer string) {
	rest := s.text[min(from, s.end):s.end]
	if i := bytes.Index(rest, []byte(closer)); i >= 0 {
		rest = rest[:i+len(closer)]
	}
	s.at, s.line = min(from, s.end)+len(rest), s.line+int32(bytes.Count(rest, []byte("\n")))
}

// next returns the next token. The end of a line is one only if inDirective.
func (s *scanner) next(inDirective bool) token {
	for s.at < s.end {
		switch c := s.text[s.at]; {
		case c == '\n':
			if inDirective {
				return token{kind: tokenNewline}
			}
			s.at, s.line = s.at+1, s.line+1
		case c <= ' ':
			s.at++
		case c == '\\' && (s.peek(1) == '\n' || s.peek(1) == '\r'):
			s.skipPast(s.at, "\n")
		case c == '/' && s.peek(1) == '*':
			s.skipPast(s.at+2, "*/")
		case c == '/' && s.peek(1) == '/':
			for s.at < s.end && s.text[s.at] != '\n' {
				s.at++
			}
		default:
			t := token{start: int32(s.at), line: s.line}
			t.kind = s.scan(c)
			if t.end = int32(s.at); t.kind == tokenWord {
				t.name = s.name(s.text[t.start:t.end])
			}
			return t
		}
	}
	return token{}
}

func (s *scanner) scan(c byte) byte {
	switch {
	case '0' <= c && c <= '9':
		for isWordByte(s.peek(0)) || (s.peek(0) == '.' || s.peek(0) == '\'') && '0' <= s.peek(1) && s.peek(1) <= '9' {
			s.at++
		}
		return tokenNumber
	case isWordByte(c):
		return s.word()
	case c == '\'' && s.isRust && s.peek(1) != '\\' && s.peek(1) < 0x80 && s.peek(2) != '\'': // a lifetime
		for s.at++; isWordByte(s.peek(0)); {
			s.at++
		}
		return tokenChar
	case c == '"' || c == '\'':
		return s.quoted(c)
	}
	kind, next := c, s.peek(1)
	switch {
	case c == '-' && next == '>':
		kind = tokenArrow
	case next == '=' && (c == '=' || c == '!' || c == '<'):
		kind = tokenCompare
	case next == '=' && bytes.IndexByte([]byte("+-*/%&|^"), c) >= 0:
		kind = tokenUpdate
	case next == c && doubled[c] != 0:
		if kind = doubled[c]; c == '.' && s.peek(2) == '.' {
			s.at++
		}
	}
	if s.at++; kind != c {
		s.at++
	}
	return kind
}

var doubled = [256]byte{':': tokenScope, '.': tokenDots, '#': tokenPaste, '+': tokenStep, '-': tokenStep, '&': tokenAnd, '|': tokenOr, '<': tokenShift}

// word also reads a literal that has a prefix.
func (s *scanner) word() byte {
	start := s.at
	for s.at < s.end && isWordByte(s.text[s.at]) {
		s.at++
	}
	next := s.peek(0)
	if next != '"' && next != '\'' && next != '#' {
		return tokenWord
	}
	rest := s.text[s.at:min(s.end, s.at+20)]
	switch string(s.text[start:s.at]) {
	case "R", "LR", "uR", "UR", "u8R":
		if open := bytes.IndexByte(rest, '('); next == '"' && open > 0 {
			s.skipPast(s.at+open, ")"+string(rest[1:open])+`"`)
			return tokenString
		}
	case "r", "br":
		if quote := len(rest) - len(bytes.TrimLeft(rest, "#")); s.isRust && s.peek(quote) == '"' {
			s.skipPast(s.at+quote+1, `"`+string(rest[:quote]))
			return tokenString
		}
	case "L", "u", "U", "u8", "b":
		if next != '#' {
			return s.quoted(next)
		}
	}
	return tokenWord
}

func (s *scanner) quoted(quote byte) byte {
	for s.at++; s.at < s.end && s.text[s.at] != quote; s.at++ {
		if s.text[s.at] == '\n' && !s.isRust {
			return tokenString // it is not closed
		}
		if s.text[s.at] == '\\' && s.at+1 < s.end {
			if s.at++; s.text[s.at] == '\r' && s.peek(1) == '\n' {
				s.at++
			}
		}
		if s.text[s.at] == '\n' {
			s.line++
		}
	}
	if s.at = min(s.at+1, s.end); quote == '"' {
		return tokenString
	}
	return tokenChar
}

// mostBrackets bounds nesting, and with it the depth of a reader's recursion.
const mostBrackets = 250

// pair gives each opening bracket its mate. A brace that is never closed ends with the tokens.
func pair(tokens []token) {
	var open []int
	for i := range tokens {
		switch kind := tokens[i].kind; kind {
		case '(', '[', '{':
			if len(open) == mostBrackets {
				tokens[i].kind = tokenUnpaired
			} else {
				open = append(open, i)
			}
		case ')', ']', '}':
			for kind == '}' && len(open) > 0 && tokens[open[len(open)-1]].kind != '{' {
				tokens[open[len(open)-1]].kind, open = tokenUnpaired, open[:len(open)-1]
			}
			if last := len(open) - 1; last >= 0 && closers[tokens[open[last]].kind] == kind {
				tokens[open[last]].mate, open = int32(i), open[:last]
			} else {
				tokens[i].kind = tokenUnpaired
			}
		}
	}
	for _, i := range open {
		if tokens[i].mate = int32(len(tokens)); tokens[i].kind != '{' {
			tokens[i].kind = tokenUnpaired
		}
	}
}

var closers = [256]byte{'(': ')', '[': ']', '{': '}'}

// cursor reads tokens, from at up to end.
type cursor struct {
	*walker
	tokens  []token
	at, end int
}

// kind returns that of a token, or tokenEnd for one that is out of reach.
func (c *cursor) kind(i int) byte {
	if i < 0 || i >= c.end {
		return tokenEnd
	}
	return c.tokens[i].kind
}

// word returns the text of a word, and "" for any other token.
func (c *cursor) word(i int) string {
	if c.kind(i) != tokenWord {
		return ""
	}
	return c.Names[c.tokens[i].name]
}

// after returns the index behind a token, or behind the brackets that it opens.
func (c *cursor) after(i int) int {
	if closers[c.kind(i)] != 0 {
		i = int(c.tokens[i].mate)
	}
	return min(i+1, c.end)
}

// take moves past the next token if it is of some kind.
func (c *cursor) take(kind byte) bool {
	if c.kind(c.at) != kind {
		return false
	}
	c.at++
	return true
}

// span has read see only some tokens, and leaves the cursor where it was.
func (c *cursor) span(from, to int, read func()) {
	at, end := c.at, c.end
	c.at, c.end = from, min(to, len(c.tokens))
	read()
	c.at, c.end = at, end
}

// inside has read see what is in the next brackets, and moves past them.
func (c *cursor) inside(read func()) {
	c.span(c.at+1, int(c.tokens[c.at].mate), read)
	c.at = c.after(c.at)
}

func (w *walker) useToken(op facts.Op, x id, t token) id {
	return w.add(facts.Expr{Op: op, X: x, Name: t.name, Line: t.line + 1, Column: t.start - int32(w.lineStarts[t.line]) + 1})
}

// defineToken is define for a name that is a token.
func (w *walker) defineToken(kind facts.Kind, t token, value id) facts.DefID {
	d := facts.Def{Name: t.name, Kind: kind, Scope: w.scope, Block: w.scope, Value: value, StartLine: t.line + 1, EndLine: t.line + 1}
	if t.name != 0 {
		d.Line, d.Column = t.line+1, t.start-int32(w.lineStarts[t.line])+1
	}
	w.Defs = append(w.Defs, d)
	return facts.DefID(len(w.Defs) - 1)
}
