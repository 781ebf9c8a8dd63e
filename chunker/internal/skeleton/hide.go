package skeleton

import (
	"bytes"

	"github.com/codeindex-go/indexer/chunker/internal/outline"
	"github.com/codeindex-go/indexer/chunker/internal/syntax"
)

const (
	// A statement up to this size is never split, even if a few neighbouring lines join its fragment.
	smallStatement = outline.MaxFragment - 400
	// The parser refuses deeper text anyway.
	maxLevels = 1000
)

// Hider keeps its buffers from file to file. Its zero value is ready.
type Hider struct {
	reader
	*Dialect
	out     *outline.Outline
	levels  []level // the file, then each open bracket
	regions []region
	seams   []seam
	holes   []syntax.Hole

	last         byte // the first character of the last token
	lastLine     int
	lastWord     meaning
	afterComment bool
	inArrayType  bool // as in []byte, whose conversion needs its operand
}

// level is the file, or the inside of a pair of brackets.
type level struct {
	closer       byte
	region       int
	line         int
	hasMembers   bool
	hasSymbols   bool // at any depth
	isBody       bool
	mayHide      bool
	inVariants   bool
	hasFields    bool
	inBody       bool // of a function, at any depth
	inTokens     bool // of a macro, however it is spaced
	isEnum       bool
	listed       outline.Handle // the definition that the statement is
	inMacro      bool           // where a grammar sees no statements
	head         head
	row, rowLine int // the region after the first comma of a line, and that line
}

// head is what has been read of a statement.
type head struct {
	start              int // or -1
	says               meaning
	hasParens, assigns bool
}

// region is text that may be hidden. It is, if the statement around it has at most room bytes.
type region struct {
	syntax.Hole
	depth, seam int // seam indexes the first one after Start
	room        int
}

// The room of regions that are holes in any statement, and in none.
const always, never = -1, 0

// seam is the start of a line that begins a statement or an item, or its comment.
type seam struct{ at, depth int }

// Holes returns the parts of src that hold no symbol and no place where it may
// be cut: the insides of comments, of small functions, and of the brackets in
// small statements. It returns none if src has an unclosed or stray bracket,
// string or comment. The result is valid until the next call.
//
// The fields and inner functions that it passes are listed in o, which has the lines of src.
func (h *Hider) Holes(dialect *Dialect, src []byte, o *outline.Outline) []syntax.Hole {
	*h = Hider{
		reader: reader{src: src}, Dialect: dialect, out: o, last: ';', lastLine: -1,
		levels: append(h.levels[:0], level{head: head{start: -1}}), regions: h.regions[:0], seams: h.seams[:0], holes: h.holes[:0],
	}
	if len(src) <= syntax.MaxSize && h.scan() {
		end := 0
		for _, r := range h.regions {
			if r.Start >= end && r.End > r.Start && h.fits(r) {
				h.holes, end = append(h.holes, r.Hole), r.End
			}
		}
	}
	h.src, h.out = nil, nil
	return h.holes
}

// fits reports whether there is room for the lines between the seams around r.
// If so, they always end up in one fragment.
func (h *Hider) fits(r region) bool {
	if r.room == always || r.End-r.Start > r.room {
		return r.room == always
	}
	start, end := 0, len(h.src)
	for i := r.seam - 1; i >= 0; i-- {
		if s := h.seams[i]; s.depth <= r.depth || r.End-s.at > r.room {
			start = s.at
			break
		}
	}
	for _, s := range h.seams[r.seam:] {
		if s.depth <= r.depth || s.at-start > r.room {
			end = s.at
			break
		}
	}
	return end-start <= r.room
}

func (h *Hider) scan() bool {
	for src := h.src; h.at < len(src); {
		switch c := src[h.at]; {
		case c == '\n':
			h.line++
			h.at++
		case c <= ' ':
			h.at++
		case c == '/' && (h.peek(1) == '/' || h.peek(1) == '*'):
			if !h.comment() {
				return false
			}
		default:
			if !h.token(c) {
				return false
			}
		}
	}
	return len(h.levels) == 1
}

func (h *Hider) top() *level { return &h.levels[len(h.levels)-1] }

func (h *Hider) hide(start, end int) {
	h.regions = append(h.regions, region{Hole: syntax.Hole{Start: start, End: end}, room: always})
}

func (h *Hider) comment() bool {
	start, startsLine := h.at, h.line > h.lastLine
	if startsLine {
		h.startLine(start)
		h.afterComment = true
	}
	if h.peek(1) == '/' {
		// A run of comment lines becomes one comment.
		for h.skipComment(); startsLine && h.peek(0) == '\n'; h.skipComment() {
			next := bytes.TrimLeft(h.src[h.at+1:], " \t")
			if !bytes.HasPrefix(next, []byte("//")) {
				break
			}
			h.at, h.line = len(h.src)-len(next), h.line+1
		}
		h.hide(start+2, start+len(bytes.TrimRight(h.src[start:h.at], " \t\r")))
		return true
	}
	h.at += 2
	for depth := 1; depth > 0; depth-- {
		from := h.at
		if !h.skipPast("*/") {
			return false
		}
		if h.commentsNest {
			depth += bytes.Count(h.src[from:h.at-1], []byte("/*"))
		}
	}
	h.hide(start+2, h.at-2)
	return true
}

// startLine notes a seam if a statement ends above the line's first token, at start.
func (h *Hider) startLine(start int) {
	isEnded := h.last == ';' || h.last == '}' || h.last == ','
	if h.linesEndStatements && (isWordByte[h.last] || h.last == ')' || h.last == ']' || isQuote(h.last)) {
		isEnded = true
	}
	if inSignature := h.last == ',' && h.top().head.says&defines != 0; !isEnded || inSignature {
		return
	}
	if h.linesEndStatements && h.last != ',' {
		h.top().head, h.top().listed = head{start: -1}, 0
	}
	if !h.afterComment {
		h.seams = append(h.seams, seam{bytes.LastIndexByte(h.src[:start], '\n') + 1, len(h.levels)})
	}
}

func isQuote(c byte) bool { return c == '"' || c == '\'' || c == '`' }

func (h *Hider) token(c byte) bool {
	start, says := h.at, meaning(0)
	if isWordByte[c] {
		h.skipWord()
		if size := h.at - start; c >= 'a' && size > 1 && size <= len("synchronized") && h.last != '.' {
			says = h.words[string(h.src[start:h.at])]
		}
	}
	if h.line > h.lastLine && says&continues == 0 && bytes.IndexByte([]byte(")]}{.,"), c) < 0 {
		h.startLine(start)
	}
	top, ok := h.top(), true
	if top.head.start < 0 {
		top.head.start = start
	}
	switch {
	case isWordByte[c]:
		if h.listWord != nil && (says != 0 || top.hasFields || top.isEnum || h.last == '=') {
			h.listWord(h, start, says)
		}
		top.head.says |= says
		top.hasSymbols = top.hasSymbols || says&defines != 0
	case isQuote(c):
		ok = h.skipLiteral(&h.reader)
	case c == '(' || c == '[' || c == '{':
		ok = h.open(c)
	case c == ')' || c == ']' || c == '}':
		ok = h.close(c)
	case c == ',' && h.linesEndStatements:
		h.comma(top)
	case c == ';':
		h.out.EndListed(top.listed, h.line)
		top.head, top.inVariants, top.listed = head{start: -1}, false, 0
		h.at++
	default:
		if c == '|' && h.last == '=' && h.commentsNest {
			h.listClosure(start)
		} else if h.hasBareFunctions && (c == '=' || c == '-') && h.peek(1) == '>' {
			h.listBare(true)
		}
		top.head.assigns = top.head.assigns || c == '='
		h.at++
	}
	h.inArrayType = c == ']' || h.inArrayType && (isWordByte[c] || c == '*' || c == '.' && h.last != ']')
	h.last, h.lastLine, h.lastWord, h.afterComment = c, h.line, says, false
	return ok
}

// comma hides all but the first item in a row of a table.
func (h *Hider) comma(top *level) {
	switch h.at++; {
	case top.closer != '}' || top.hasMembers || top.hasSymbols || top.line == h.line:
	case top.rowLine != h.line:
		top.row, top.rowLine = len(h.regions), h.line
		h.hide(h.at, h.at)
	case h.peek(0) == '\n' || bytes.HasPrefix(h.src[h.at:], []byte(" //")):
		h.regions[top.row].End = h.at
	}
}

func (h *Hider) open(c byte) bool {
	outer := h.top()
	inner := level{region: len(h.regions), line: h.line, head: head{start: -1}}
	inner.inMacro = outer.inMacro || outer.head.says&macro != 0 || h.last == '!' && isWordByte[h.src[max(0, h.at-2)]]
	inner.inBody, inner.inTokens = outer.inBody, outer.inTokens || inner.inMacro || h.last == '!' && c == '{'
	switch says := outer.head.says; c {
	case '[':
		inner.closer = ']'
	case '(':
		inner.closer, outer.head.hasParens = ')', true
		// Only arguments and parameters may be empty.
		inner.mayHide = isWordByte[h.last] && isWordByte[h.src[h.at-1]] && h.lastWord == 0 && !h.inArrayType
	case '{':
		inner.closer, inner.inVariants = '}', says&hasVariants != 0
		inner.hasMembers = says&hasMembers != 0 || says&constructs != 0 && h.last == ')' || outer.inVariants
		inner.mayHide = !inner.hasMembers
		switch {
		case h.hasBareFunctions:
			inner.isBody = outer.hasMembers && outer.head.hasParens
		case h.linesEndStatements:
			inner.isBody = says&callable != 0 && len(h.levels) == 1
		default:
			inner.isBody = says&callable != 0
		}
		h.openBraces(outer, &inner)
		inner.isBody = inner.isBody && inner.mayHide && !outer.head.assigns && !inner.inMacro
		outer.head.says &^= hasMembers
	}
	h.at++
	h.regions = append(h.regions, region{Hole: syntax.Hole{Start: h.at}, depth: len(h.levels), seam: len(h.seams)})
	h.levels = append(h.levels, inner)
	return len(h.levels) <= maxLevels
}

func (h *Hider) close(c byte) bool {
	inner := *h.top()
	if c != inner.closer {
		return false
	}
	h.levels = h.levels[:len(h.levels)-1]
	outer, r := h.top(), &h.regions[inner.region]
	r.End = h.at
	h.out.EndListed(outer.listed, h.line)
	h.at++
	inner.hasSymbols = inner.hasSymbols || inner.hasMembers && r.End > r.Start
	switch {
	case inner.isBody && h.at-outer.head.start <= syntax.SmallFunction:
		r.room = always
	case inner.isBody && h.at-outer.head.start <= outline.MaxFragment:
		r.room = outline.MaxFragment
	case inner.hasSymbols || !inner.mayHide || inner.isBody:
		r.room = never
	case inner.line == h.line:
		r.room = always
	case !h.hasBareLocals && !outer.inMacro:
		r.room = smallStatement
	}
	outer.hasSymbols = outer.hasSymbols || inner.hasSymbols
	if c == '}' && !h.linesEndStatements {
		outer.head, outer.listed = head{start: -1}, 0
	}
	return true
}
