package plain

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/codeindex-go/indexer/chunker/internal/outline"
)

// Details lists what lies inside a file's definitions, and has no say in the cut.
type Details struct {
	marker  string // starts a line comment
	details []detail

	once     sync.Once
	patterns []*regexp.Regexp
}

// detail finds one sort of symbol. Its pattern is as in a [Style], and each group that matches is a name.
type detail struct {
	in string // the kinds of definitions to look in, or "" for the whole file
	// With an opener, the pattern sees the items of the list that follows it. Without, it sees lines.
	opener, separators string
	kind, pattern      string
}

// List adds to o, which has its definitions already.
func (d *Details) List(o *outline.Outline) {
	d.once.Do(func() {
		for _, r := range d.details {
			d.patterns = append(d.patterns, compile(r.pattern))
		}
	})
	for i, r := range d.details {
		if r.in == "" {
			r.listLines(o, d.patterns[i], 0, o.Len()-1)
			continue
		}
		kinds, done := strings.Fields(r.in), 0
		for _, def := range o.Defs {
			switch last := min(def.End, o.Len()-1); {
			case !slices.Contains(kinds, def.Kind) || last < def.Head:
			case r.opener != "":
				r.listItems(o, d.patterns[i], d.marker, def.Head, last)
			default:
				r.listLines(o, d.patterns[i], max(done, def.Head)+1, last)
				done = max(done, last)
			}
		}
	}
}

func (r *detail) listLines(o *outline.Outline, pattern *regexp.Regexp, first, last int) {
	for i := first; i <= last; i++ {
		if o.Roles[i] == outline.Comment || o.Roles[i] == outline.Blank {
			continue
		}
		if names := namesIn(pattern, o.Text(i)); names != nil {
			r.list(o, names, i, blockEnd(o, i, last))
		}
	}
}

func (r *detail) listItems(o *outline.Outline, pattern *regexp.Regexp, marker string, first, last int) {
	head, list, ok := bytes.Cut(o.Lines(first, last), []byte(r.opener))
	if !ok {
		return
	}
	first += bytes.Count(head, []byte("\n"))
	for item := range outline.Items(list, r.separators, marker) {
		r.list(o, namesIn(pattern, item.Text), first+item.First, first+item.Last)
	}
}

func (r *detail) list(o *outline.Outline, names [][]byte, head, end int) {
	options := outline.FindParent | outline.UnlessKnown
	switch r.kind {
	case outline.Package:
		options, end = 0, head
	case outline.Key: // a selector, whose dot is no qualifier
		options = 0
	}
	for _, name := range names {
		o.List(outline.Def{Name: outline.Name(name), Kind: r.kind, Head: head, End: end}, options)
	}
}

// namesIn returns what the groups of a pattern match, split at commas.
func namesIn(pattern *regexp.Regexp, text []byte) (names [][]byte) {
	for i, group := range pattern.FindSubmatch(text[:min(len(text), maxHead)]) {
		if i > 0 && group != nil {
			names = append(names, bytes.Split(group, []byte(","))...)
		}
	}
	return names
}

// blockEnd returns the last line of what starts at head, by indentation.
func blockEnd(o *outline.Outline, head, last int) int {
	const longest = 2000 // bounds the work on a staircase of definitions
	end, indent := head, o.Indent(head)
	for i := head + 1; i <= min(last, head+longest); i++ {
		switch text := o.Text(i); {
		case len(text) == 0:
		case o.Indent(i) > indent, o.Indent(i) == indent && (text[0] == '{' || bytes.EqualFold(text, []byte("begin"))):
			end = i
		case o.Indent(i) == indent && (o.Roles[i] == outline.Closer || bytes.EqualFold(text[:min(len(text), 4)], []byte("end ")) || bytes.HasPrefix(text, []byte("{/"))):
			return i
		default:
			return end
		}
	}
	return end
}

const (
	callables = "function method test"
	names     = `(\w+(?:\s*,\s*\w+)*)`
	// A bare word in a list, with or without arguments or a value.
	enumValue = `(?:@\w+(?:\(.*?\))?\s+)*NAME(?:(?:\.\w+)?\((?s:.*)|\s*=[^>](?s:.*)|\s+@.*)?$`
)

func inner(pattern string) detail {
	return detail{in: callables, kind: outline.Local, pattern: pattern}
}

func packages(pattern string) detail { return detail{kind: outline.Package, pattern: pattern} }

var bracedEnum = detail{outline.Enum, "{", ",;\n", outline.Constant, enumValue}

// The details of languages that are cut by patterns, or whose grammar knows too little.
var (
	BracesDetails = &Details{marker: "//", details: []detail{bracedEnum}}
	DartDetails   = &Details{marker: "//", details: []detail{
		bracedEnum,
		inner(`(?:void|[A-Z][\w<>?, ]*|int|bool|double|num|dynamic)\s+NAME\([^()]*\)\s*(?:async\s*)?(?:\{|=>)|(?:final|var)\s+NAME\s*=\s*\([^()]*\)\s*(?:async\s*)?(?:\{|=>)`),
		{in: "variable constant", opener: " ", separators: ",;", kind: outline.Variable, pattern: `(?:[\w<>?]+\s+)*NAME\s*(?:=|$)`},
	}}
	ZigDetails = &Details{marker: "//", details: []detail{
		bracedEnum,
		{outline.Struct, "{", ",;\n", outline.Field, `NAME\s*:`},
		inner(zigDeclaration + `(?:fn\s+NAME|const\s+NAME\s*=\s*(?:struct|enum|union)\b)`),
	}}
	SolidityDetails = &Details{marker: "//", details: []detail{
		bracedEnum,
		{"class struct", "{", ";\n", outline.Field, `(?:mapping\s*\(.*\)|[\w.\[\]]+)\s+(?:(?:public|private|internal|constant|immutable|payable|override)\s+)*NAME\s*(?:=|$)`},
		{kind: outline.Type, pattern: `(?:event|error)\s+NAME\s*\(`},
	}}
	GraphQLDetails = &Details{marker: "#", details: []detail{
		{outline.Type, "{", ",\n", outline.Field, `NAME\s*(?:\((?s:.*))?(?::|$)`},
	}}
	HaskellDetails = &Details{marker: "--", details: []detail{
		packages(`module\s+([\w.]+)`),
		{outline.Type, "=", "|", outline.Constant, `(?:forall[^.]*\.\s*)?([A-Z][\w']*)(?:\s|$)`},
		{outline.Type, "{", ",", outline.Field, haskellName + `\s*(?:::|$)`},
		{in: outline.Type, kind: outline.Constant, pattern: `([A-Z][\w']*)\s*::`},
		inner(`(?:(?:where|let)\s+)?` + haskellName + `(?:\s+[\w'()\[\]:,]+)+\s+=(?:\s|$)`),
	}}
	FSharpDetails = &Details{marker: "//", details: []detail{
		packages(`(?:namespace|module)\s+(?:rec\s+)?([\w.]+)\s*$`),
		{outline.Type, "=", "|", outline.Constant, `([A-Z]\w*)(?:\s+of\s|\s*=|\s*$)`},
		{outline.Type, "{", ";\n", outline.Field, `(?:mutable\s+)?NAME\s*:`},
		inner(`let\s+(?:(?:rec|inline)\s+)*NAME\s+[\w(][^=]*=`),
	}}
	JuliaDetails = &Details{details: []detail{
		packages(`module\s+NAME`),
		{in: outline.Struct, kind: outline.Field, pattern: `(?:const\s+)?NAME\s*::`},
		{kind: outline.Constant, pattern: `@enum\s+NAME`},
		inner(`function\s+([\pL\w!]+)|([\pL\w!]+)\([^()]*\)\s*=[^=]`),
	}}
	NimDetails = &Details{details: []detail{
		{kind: outline.Type, pattern: `(?:type\s+)?([A-Z]\w*)\*?(?:\[.*\])?\s*(?:\{\..*\.\}\s*)?=\s*(?:(?:ref|ptr)\s+)?(?:object|enum|tuple|distinct|concept)\b`},
		{kind: outline.Field, pattern: `NAME\*\s*:`},
		{kind: outline.Macro, pattern: `template\s+NAME`},
		inner(`(?:proc|func)\s+NAME`),
	}}
	PerlDetails = &Details{details: []detail{
		packages(`package\s+([\w:]+)`),
		{kind: outline.Constant, pattern: `use\s+constant\s+NAME`},
		{kind: outline.Field, pattern: `has\s+['"]?NAME['"]?\s*=>`},
		inner(`(?:my\s+)?sub\s+NAME|my\s+\$(\w+)\s*=\s*sub\b`),
	}}
	PowerShellDetails = &Details{marker: "#", details: []detail{
		bracedEnum,
		{in: outline.Class, kind: outline.Method, pattern: `(?:(?:static|hidden)\s+)*\[.*?\]\s*([A-Za-z]\w*)\s*\(`},
		{outline.Class, "{", ";\n", outline.Field, `(?:(?:static|hidden)\s+)*(?:\[.*\]\s*)?\$(\w+)`},
		inner(`(?i:function)\s+([\w-]+)`),
	}}
	RDetails      = &Details{details: []detail{inner(`([\w.]+)\s*(?:<-|=)\s*function\b`)}}
	ErlangDetails = &Details{marker: "%", details: []detail{{outline.Struct, "{", ",", outline.Field, `NAME`}}}
	LispDetails   = &Details{details: []detail{
		packages(`\((?:ns|in-package)\s+[#:]*([^\s()]+)`),
		inner(`\(define\s+\(([^\s()]+)|\((?:letfn\s+\[|(?:flet|labels)\s+\()\(([^\s()]+)`),
	}}
	SCSSDetails = &Details{details: []detail{
		{kind: outline.Function, pattern: `@(?:mixin|function)\s+([\w-]+)|[.#]([\w-]+)\s*\(.*\)[^;]*\{`},
		{kind: outline.Variable, pattern: `[$@]([\w-]+)\s*:`},
		{kind: outline.Key, pattern: `([.%#][A-Za-z][\w-]*)\s*\{|@keyframes\s+([\w-]+)`},
	}}
	SvelteDetails = &Details{details: []detail{{kind: outline.Function, pattern: `\{#snippet\s+NAME`}}}
	SwiftDetails  = &Details{details: []detail{{kind: outline.Macro, pattern: `(?:@\w+\(.*\)\s+)*(?:(?:public|package)\s+)?macro\s+NAME`}}}
)
