package segment

import (
	"encoding/binary"
	"strings"

	"github.com/codeindex-go/indexer/internal/format/blockfile"
	"github.com/codeindex-go/indexer/internal/search/terms"
)

// Symbol is something that a file defines or declares.
type Symbol struct {
	Name      string `json:"name"`
	Kind      string `json:"kind"`
	Parent    string `json:"parent,omitempty"`
	StartLine int    `json:"start_line"`
	EndLine   int    `json:"end_line"`
	// Signature is how it is declared, on one line. Only the outline of a directory has it.
	Signature string `json:"signature,omitempty"`
}

// IsMajor reports whether the symbol is a unit of code, such as a function or a type.
func (s Symbol) IsMajor() bool {
	switch s.Kind {
	case "declaration", "macro", "variable", "constant", "key", "section", "namespace", "extension", "test":
		return false
	}
	return !s.IsDetail()
}

// IsDetail reports whether the symbol is a field, lies inside a function, or names the file's
// package. A search gives such a symbol no weight, and an outline leaves it out.
func (s Symbol) IsDetail() bool { return s.Kind == "field" || s.Kind == "local" || s.Kind == "package" }

// DetailTerm returns the term under which the postings have the details of a name. No query has that term.
func DetailTerm(bare string) terms.Term { return terms.Whole(bare) ^ 0x5bd1e995 }

// Qualified returns the name behind its parent's.
func (s Symbol) Qualified() string {
	if s.Parent == "" {
		return s.Name
	}
	return s.Parent + "." + s.Name
}

// BareName returns the last part of a qualified name.
func BareName(name string) string {
	if bare := name[strings.LastIndexAny(name, `.:#\`)+1:]; bare != "" {
		return bare
	}
	return name
}

// Generated headers define millions of names that differ only at the end, so
// a symbol stores what sets it apart from the one before.
const (
	newKind = 1 << iota
	newParent
	manyLines
	flagBits = iota
)

func encodeSymbols(symbols []Symbol) []byte {
	var data []byte
	var last Symbol
	for _, s := range symbols {
		shared := 0
		for shared < min(len(s.Name), len(last.Name)) && s.Name[shared] == last.Name[shared] {
			shared++
		}
		start := max(s.StartLine, last.StartLine)
		head := uint64(start-last.StartLine) << flagBits
		if s.Kind != last.Kind {
			head |= newKind
		}
		if s.Parent != last.Parent {
			head |= newParent
		}
		if s.EndLine > start {
			head |= manyLines
		}
		data = binary.AppendUvarint(binary.AppendUvarint(data, head), uint64(shared))
		data = blockfile.AppendText(data, s.Name[shared:])
		if head&newKind != 0 {
			data = blockfile.AppendText(data, s.Kind)
		}
		if head&newParent != 0 {
			data = blockfile.AppendText(data, s.Parent)
		}
		if head&manyLines != 0 {
			data = binary.AppendUvarint(data, uint64(s.EndLine-start))
		}
		last = s
		last.StartLine = start
	}
	return data
}

func decodeSymbols(c blockfile.Cursor) []Symbol {
	var symbols []Symbol
	var s Symbol
	for len(c.Data) > 0 {
		head, shared := c.Int(), c.Int()
		if shared > len(s.Name) {
			c.File.Malformed("bad symbol name")
		}
		s.Name = s.Name[:shared] + string(c.Take(c.Int()))
		if head&newKind != 0 {
			s.Kind = c.Text()
		}
		if head&newParent != 0 {
			s.Parent = c.Text()
		}
		s.StartLine += head >> flagBits
		s.EndLine = s.StartLine
		if head&manyLines != 0 {
			s.EndLine += c.Int()
		}
		symbols = append(symbols, s)
	}
	return symbols
}

// Lines is a range of lines, inclusive.
type Lines struct{ Start, End int }

// AppendFunctions appends the lines of an entry's functions, in source order. It is much quicker than [Segment.Symbols].
func (s *Segment) AppendFunctions(dst []Lines, entry int) []Lines {
	start, function := 0, false
	for c := (blockfile.Cursor{File: s.File, Data: s.encodedSymbols(entry)}); len(c.Data) > 0; {
		head, _ := c.Int(), c.Int()
		c.Take(c.Int())
		if head&newKind != 0 {
			function = IsFunction(string(c.Take(c.Int())))
		}
		if head&newParent != 0 {
			c.Take(c.Int())
		}
		if start += head >> flagBits; head&manyLines == 0 {
			continue
		}
		if end := start + c.Int(); function {
			dst = append(dst, Lines{start, end})
		}
	}
	return dst
}

// IsFunction reports whether symbols of a kind have statements for a body.
func IsFunction(kind string) bool { return kind == "function" || kind == "method" || kind == "test" }
