package uses

import (
	"bytes"
	"errors"
	"strings"

	"github.com/codeindex-go/indexer/chunker/internal/syntax"
	"github.com/codeindex-go/indexer/internal/search/facts"
)

// C returns the facts of C or C++. It reads tokens, and uses no grammar: that is many times
// faster, and a macro that breaks the syntax costs one statement at most. Every branch of
// an #if is read. Pointers, references and arrays are not told from what they hold.
func C(src []byte, isCPP bool) (*facts.File, error) {
	if len(src) > syntax.MaxSize {
		return nil, errors.New("too large to parse")
	}
	r := &cReader{cursor: cursor{walker: newWalker(src)}, isCPP: isCPP}
	r.Exprs = append(make([]facts.Expr, 0, len(src)/12+1), facts.Expr{})
	tokens, macros := r.preprocess()
	r.classes = make([]wordClass, len(r.Names))
	for i, name := range r.Names {
		if r.classes[i] = cWords[name]; isCPP && r.classes[i] == plainWord {
			r.classes[i] = cppWords[name]
		}
	}
	for _, macro := range macros {
		r.load(macro)
		r.macro()
	}
	r.load(tokens)
	r.items(atTop)
	r.Seal()
	return r.File, nil
}

type cReader struct {
	cursor
	isCPP   bool
	classes []wordClass // by name

	template [2]int // the tokens of the parameters of the template that comes next
	isHidden bool   // in a namespace without a name
	depth    int    // of recursion that no bracket bounds
}

func (r *cReader) load(tokens []token) {
	pair(tokens)
	r.tokens, r.at, r.end = tokens, 0, len(tokens)
}

type wordClass uint8

const (
	plainWord     wordClass = iota
	qualifierWord           // says nothing of the type
	attributeWord           // the same, and may have arguments
	primitiveWord
	tagWord
	typeofWord
	otherKeyword
	noWord
)

func wordClasses(lists map[wordClass]string) map[string]wordClass {
	classes := map[string]wordClass{}
	for class, words := range lists {
		for word := range strings.FieldsSeq(words) {
			classes[word] = class
		}
	}
	return classes
}

var cWords = wordClasses(map[wordClass]string{
	qualifierWord: "static extern const typedef inline volatile register restrict constexpr thread_local _Noreturn _Thread_local __inline __inline__ __restrict __extension__",
	attributeWord: "alignas _Alignas __attribute__ __attribute __declspec",
	primitiveWord: "void char short int long float double signed unsigned bool _Bool auto __auto_type",
	tagWord:       "struct union enum",
	typeofWord:    "typeof __typeof __typeof__ typeof_unqual _Atomic",
	otherKeyword:  "if else for while do switch case default return goto break continue sizeof alignof _Alignof asm __asm __asm__ true false NULL nullptr",
})

var cppWords = wordClasses(map[wordClass]string{
	qualifierWord: "virtual mutable typename friend consteval constinit export",
	attributeWord: "explicit noexcept",
	tagWord:       "class",
	typeofWord:    "decltype",
	otherKeyword: "template operator using namespace public protected private this new delete throw try catch co_return co_await co_yield requires concept " +
		"and or not static_cast dynamic_cast const_cast reinterpret_cast",
})

func (r *cReader) class(i int) wordClass {
	if r.kind(i) != tokenWord {
		return noWord
	}
	return r.classes[r.tokens[i].name]
}

// isMacroLike goes by the conventions for macros that stand among the words of a declaration.
func isMacroLike(word string) bool {
	return len(word) > 2 && (strings.HasPrefix(word, "__") || !strings.ContainsFunc(word, func(c rune) bool { return c >= 'a' }))
}

// preprocess returns the tokens outside directives, and those of each #define.
func (r *cReader) preprocess() (tokens []token, macros [][]token) {
	s := scanner{walker: r.walker, end: len(r.text)}
	if bytes.HasPrefix(r.text, []byte("\xef\xbb\xbf")) {
		s.at = 3
	}
	tokens = make([]token, 0, len(r.text)/5)
	var depths []int     // of brackets, at each open #if
	depth, muted := 0, 0 // muted is the number of open #ifs at the one whose branch is left out
	for t := s.next(false); t.kind != tokenEnd; t = s.next(false) {
		if t.kind != '#' {
			switch {
			case muted == 0:
				tokens = append(tokens, t)
				depth += int(nesting[t.kind])
			case t.kind == tokenWord:
				r.useToken(facts.Unknown, 0, t)
			}
			continue
		}
		var line []token
		for t := s.next(true); t.kind != tokenEnd && t.kind != tokenNewline; t = s.next(true) {
			line = append(line, t)
		}
		if len(line) == 0 {
			continue
		}
		switch command := r.Names[line[0].name]; command {
		case "define":
			macros = append(macros, line[1:])
			continue
		case "include", "include_next", "import":
			if len(line) > 1 && line[1].kind != tokenWord {
				spec := strings.Trim(string(r.text[line[1].start:line[len(line)-1].end]), `"<>`)
				r.defineAs(facts.Alias, facts.Included, node{}, r.implied(facts.Module, 0, spec))
				continue
			}
		case "if", "ifdef", "ifndef":
			if depths = append(depths, depth); muted == 0 && command == "if" && len(line) == 2 && string(r.text[line[1].start:line[1].end]) == "0" {
				muted = len(depths)
			}
		case "else", "elif", "elifdef", "elifndef":
			// If one branch opens a bracket, the others open the same one.
			if n := len(depths); n > 0 && (muted == 0 || muted == n) {
				if muted = 0; depths[n-1] != depth {
					muted = n
				}
			}
		case "endif":
			if muted == len(depths) {
				muted = 0
			}
			depths = depths[:max(0, len(depths)-1)]
		case "error", "warning", "pragma":
			continue
		}
		for _, t := range line[1:] {
			if t.kind == tokenWord && r.Names[t.name] != "defined" {
				r.useToken(facts.Ident, 0, t)
			}
		}
	}
	return tokens, macros
}

var nesting = [256]int8{'(': 1, '[': 1, '{': 1, ')': -1, ']': -1, '}': -1}

// macro reads a #define as a function or a variable. If its text is one expression, that is its value.
func (r *cReader) macro() {
	if r.kind(0) != tokenWord {
		return
	}
	d := r.defineToken(facts.Variable, r.tokens[0], 0)
	r.def(d).Flags, r.def(d).EndLine = facts.Macro|facts.Variadic, r.tokens[r.end-1].line+1
	defer r.enter(d)()
	if r.at = 1; r.kind(1) == '(' && r.tokens[1].start == r.tokens[0].end {
		r.def(d).Kind = facts.Function
		r.inside(func() {
			for ; r.at < r.end; r.at++ {
				if r.kind(r.at) == tokenWord {
					r.defineToken(facts.Parameter, r.tokens[r.at], 0)
				}
			}
		})
	}
	for i := r.at; i < r.end; i++ {
		if r.kind(i) == tokenWord && (r.kind(i-1) == tokenPaste || r.kind(i+1) == tokenPaste) {
			r.tokens[i].name = 0 // it is only a part of a name
		}
	}
	if value := r.statement(); r.at >= r.end {
		r.frame.result = value
	}
	r.items(inBlock)
}

// position is where a declaration stands.
type position uint8

const (
	atTop position = iota
	inClass
	inBlock
	inParameters
)

// items reads declarations or statements up to the end. It returns the value of the last.
func (r *cReader) items(where position) (value id) {
	for r.at < r.end {
		start := r.at
		if where == inBlock {
			value = r.statement()
		} else {
			r.item(where)
		}
		if r.at == start {
			r.at = r.after(r.at)
		}
	}
	return value
}

// item reads what stands outside functions.
func (r *cReader) item(where position) {
	word := r.word(r.at)
	switch {
	case r.take(';'):
	case r.kind(r.at) == '{':
		r.body(r.defineToken(facts.Function, token{line: r.tokens[r.at].line}, 0))
	case word == "extern" && r.kind(r.at+1) == tokenString:
		if r.at += 2; r.kind(r.at) == '{' {
			r.inside(func() { r.items(where) })
		}
	case r.isCPP && where == inClass && r.kind(r.at+1) == ':' && word != "" && r.class(r.at) != tagWord && r.kind(r.at+2) != tokenNumber:
		r.at += 2
	case r.isCPP && (word == "public" || word == "protected" || word == "private"): // before Qt's slots:
		r.at++
	case r.isCPP && r.cppItem():
	case isMacroLike(word) && (r.class(r.at+1) == otherKeyword && r.word(r.at+1) != "operator" || r.word(r.at+2) == "namespace"):
		r.useToken(facts.Ident, 0, r.tokens[r.at])
		r.at++
	default:
		if h := r.head(where); h.declares(where) {
			r.declaration(&h, where)
		} else {
			r.invocation()
		}
		r.template = [2]int{}
	}
}

// invocation reads a macro that stands for a declaration, and may have a body, as a test does.
func (r *cReader) invocation() {
	for r.class(r.at) == qualifierWord {
		r.at++
	}
	start := r.at
	if r.class(start) != plainWord || r.kind(start+1) != '(' {
		r.expression(0)
		return
	}
	r.at++
	r.called(r.useToken(facts.Ident, 0, r.tokens[start]))
	if r.kind(r.at) != '{' {
		return
	}
	d := r.defineToken(facts.Function, token{line: r.tokens[start].line}, 0)
	if r.isCPP && r.class(start+2) == plainWord && strings.Contains(r.word(start), "TEST") { // its first argument may be its fixture
		r.def(d).Owner = r.asType(r.implied(facts.Ident, 0, r.word(start+2)))
	}
	defer r.within(r.def(d).Owner)()
	r.body(d)
}

// body reads a block as a function that has no head.
func (r *cReader) body(d facts.DefID) {
	defer r.enter(d)()
	r.inside(func() { r.items(inBlock) })
	r.def(d).EndLine = r.tokens[r.at-1].line + 1
}

// cppItem reads a namespace, a using or the head of a template, if one comes next.
func (r *cReader) cppItem() bool {
	switch word := r.word(r.at); {
	case word == "template":
		if r.at++; r.kind(r.at) == '<' {
			end := r.afterAngles(r.at, true)
			r.template, r.at = [2]int{r.at + 1, end - 1}, max(end, r.at+1)
		}
	case word == "requires":
		for r.at++; r.kind(r.at) == '(' || r.class(r.at) == plainWord; r.at++ {
			if r.operandAlone(); r.kind(r.at) != tokenAnd && r.kind(r.at) != tokenOr {
				break
			}
		}
	case word == "namespace", word == "inline" && r.word(r.at+1) == "namespace":
		r.namespace()
	case word == "using", word == "concept":
		r.using()
	default:
		return false
	}
	return true
}

func (r *cReader) namespace() {
	isInline := r.word(r.at) == "inline"
	if r.at++; isInline {
		r.at++
	}
	if r.kind(r.at+1) == '=' && r.kind(r.at) == tokenWord {
		name := r.tokens[r.at]
		r.at += 2
		r.defineToken(facts.Alias, name, r.implied(facts.Module, 0, r.dotted()))
		return
	}
	name, wasHidden := r.dotted(), r.isHidden
	for r.kind(r.at) == tokenWord || r.kind(r.at) == '(' {
		r.at = r.after(r.at)
	}
	if r.kind(r.at) != '{' {
		return
	}
	if r.isHidden = wasHidden || name == ""; name != "" && !isInline {
		defer r.openNamespace(name)()
	}
	r.inside(func() { r.items(atTop) })
	r.isHidden = wasHidden
}

// dotted reads the name of a namespace.
func (r *cReader) dotted() string {
	var names []string
	for r.take(tokenScope); r.kind(r.at) == tokenWord; {
		names = append(names, r.word(r.at))
		r.useToken(facts.Module, 0, r.tokens[r.at])
		if r.at++; !r.take(tokenScope) {
			break
		}
	}
	return strings.Join(names, ".")
}

func (r *cReader) using() {
	switch r.at++; {
	case r.word(r.at) == "namespace":
		r.at++
		r.usesNamespace(r.dotted())
	case r.word(r.at) == "enum":
		r.at++
		r.defineAs(facts.Alias, facts.Star, node{}, r.path(false))
	case r.kind(r.at) == tokenWord && r.kind(r.at+1) == '=':
		d := r.defineToken(facts.TypeAlias, r.tokens[r.at], 0)
		defer r.open(facts.Block, 0)()
		r.typeParams(d)
		r.at += 2
		value := r.typeAlone()
		r.def(d).Value = value
	default:
		if r.word(r.at) == "typename" {
			r.at++
		}
		value := r.as(facts.Imported, r.path(false))
		if name := r.named(value).Name; name != 0 && r.Exprs[value].Op == facts.Member && r.named(r.Exprs[value].X).Name != name {
			r.defineAs(facts.Alias, r.Names[name], node{}, value)
		}
	}
}

// typeParams defines those of the template whose head was just read.
func (r *cReader) typeParams(d facts.DefID) {
	var params []id
	tokens := r.template
	r.template = [2]int{}
	r.span(tokens[0], tokens[1], func() {
		for r.at < r.end {
			end, name := r.nextComma(), r.at
			for name+1 < end && r.kind(name+1) != '=' {
				name++
			}
			r.loose(r.at, name)
			r.loose(name+1, end)
			t := token{}
			if r.class(name) == plainWord {
				t = r.tokens[name]
			}
			params, r.at = append(params, r.defined(r.defineToken(facts.TypeParam, t, 0))), end+1
		}
	})
	r.def(d).TypeParams = r.list(params...)
}

// loose records the names among some tokens, without reading what they form.
func (r *cReader) loose(from, to int) {
	for i := from; i < to; i++ {
		if r.class(i) != plainWord {
			continue
		}
		if before := r.kind(i - 1); before == '.' || before == tokenArrow || before == tokenScope {
			r.useToken(facts.Unknown, 0, r.tokens[i])
		} else {
			r.useToken(facts.Ident, 0, r.tokens[i])
		}
	}
}

// nextComma returns the end of a parameter or a type argument.
func (r *cReader) nextComma() int {
	i := r.at
	for i < r.end && r.kind(i) != ',' {
		if r.isCPP && r.kind(i) == '<' {
			i = max(i+1, r.afterAngles(i, true))
		} else {
			i = r.after(i)
		}
	}
	return i
}

// afterAngles returns the index behind the type arguments that start at i, or 0 if that is a comparison.
func (r *cReader) afterAngles(i int, isSure bool) int {
	const longest = 300
	depth := 0
	for steps := 0; steps < longest; i, steps = r.after(i), steps+1 {
		switch r.kind(i) {
		case '<':
			if depth == 0 || r.kind(i-1) == tokenWord {
				depth++
			}
		case '>':
			if depth--; depth == 0 {
				return i + 1
			}
		case tokenEnd, ';':
			return 0
		case tokenAnd, tokenOr, '?', '=', '{', tokenString, tokenShift, tokenArrow, '.':
			if next := r.kind(i + 1); !isSure && next != '>' && next != ',' {
				return 0
			}
		}
	}
	return 0
}
