package retrieve

import (
	"cmp"
	"slices"

	"github.com/codeindex-go/indexer/internal/files/secrets"
	"github.com/codeindex-go/indexer/internal/search/filekind"
	"github.com/codeindex-go/indexer/internal/search/tokens"
)

// Use is a place where a name stands.
type Use struct {
	Line   int     `json:"line"`
	Column int     `json:"column"` // in bytes of UTF-8, from 1
	Kind   UseKind `json:"kind"`
	Match  Match   `json:"match"`
}

// Match says how sure it is that a name means a symbol.
type Match string

// The matches.
const (
	Resolved Match = "resolved"
	Possible Match = "possible" // its receiver's type is unknown, or is an interface or base that the symbol implements
)

// UseKind is how a name is used.
type UseKind string

// The kinds of use. The last two are no uses, and are listed only on request.
const (
	UseCall           UseKind = "call"
	UseRead           UseKind = "read"
	UseWrite          UseKind = "write"
	UseType           UseKind = "type"
	UseImport         UseKind = "import"
	UseImplementation UseKind = "implementation" // a subtype, or a method that overrides or implements the symbol
	UseNamesake       UseKind = "namesake"       // something else of the same name
	UseMention        UseKind = "mention"        // in a comment, a string, prose, or a language that cannot use the symbol
)

// UseCounts counts the places of a name, shown or not.
type UseCounts struct {
	Resolved  int `json:"resolved"`
	Possible  int `json:"possible"`
	Namesakes int `json:"namesakes"`
	Mentions  int `json:"mentions"`
}

func (c *UseCounts) add(use Use) {
	switch {
	case use.Kind == UseNamesake:
		c.Namesakes++
	case use.Kind == UseMention:
		c.Mentions++
	case use.Match == Resolved:
		c.Resolved++
	default:
		c.Possible++
	}
}

// groups are the values of [Fragment.Group], in the order of an answer.
var groups = []string{"calls", "implementations", "uses", "imports", "tests", "possible", "possible in tests", "namesakes", "mentions"}

// groupOf returns an index of groups.
func groupOf(use Use, kind filekind.Kind) int {
	group, inTest := "uses", kind&filekind.Test != 0
	switch {
	case use.Kind == UseNamesake || use.Kind == UseMention:
		group = string(use.Kind) + "s"
	case use.Match == Possible && inTest:
		group = "possible in tests"
	case use.Match == Possible:
		group = "possible"
	case inTest:
		group = "tests"
	case use.Kind == UseCall || use.Kind == UseImplementation || use.Kind == UseImport:
		group = string(use.Kind) + "s"
	}
	return slices.Index(groups, group)
}

// placedReference is a reference with its place in an answer, which is that of its best use.
type placedReference struct {
	reference
	group int
	kind  filekind.Kind
}

func place(r reference, kind filekind.Kind) placedReference {
	placed := placedReference{r, len(groups), kind}
	for _, use := range r.uses {
		placed.group = min(placed.group, groupOf(use, kind))
	}
	return placed
}

func comparePlaced(a, b placedReference) int {
	return cmp.Or(a.group-b.group, cmp.Compare(a.kind, b.kind), cmp.Compare(a.Repo, b.Repo), cmp.Compare(a.Path, b.Path), a.uses[0].Line-b.uses[0].Line)
}

// fragment returns a masked reference as a result, and its tokens. A brief one also pays for its heading.
func (r placedReference) fragment(brief bool) (f Fragment, cost int) {
	f = hitOf(r.Candidate, 0).Fragment
	f.Score, f.Uses, f.Group = 1, r.uses, groups[r.group]
	if !brief {
		return f, tokens.Count(f.Content)
	}
	f.StartLine, f.EndLine, f.Content = r.uses[0].Line, r.uses[0].Line, lineAround(r.Candidate, r.uses[0])
	around, _ := symbolAround(r.file.Symbols(), f.StartLine)
	f.Symbol, _ = secrets.Mask("", around.Qualified())
	f.Redacted = secrets.HasMask(f.Content)
	return f, tokens.Count(f.Path + " " + f.Symbol + " " + f.Content)
}
