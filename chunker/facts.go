package chunker

import (
	"errors"

	"github.com/codeindex-go/indexer/chunker/internal/uses"
	"github.com/codeindex-go/indexer/internal/search/facts"
)

// tables has the languages whose names are resolved in depth.
var tables = map[string]*uses.Table{
	"go": uses.Go, "python": uses.Python,
	"javascript": uses.JavaScript, "typescript": uses.TypeScript, "tsx": uses.TSX, "vue": uses.Component, "svelte": uses.Component,
	"java": uses.Java, "csharp": uses.CSharp, "rust": uses.Rust,
}

// genericGrammars has the grammar of each language whose names are resolved by scope and imports alone.
var genericGrammars = map[string]string{
	"bash": "bash", "elixir": "elixir", "elm": "elm", "groovy": "groovy",
	"kotlin": "kotlin", "lua": "lua", "ocaml": "ocaml", "php": "php", "protobuf": "protobuf", "ruby": "ruby",
	"scala": "scala", "swift": "swift",
}

// HasFacts reports whether [Chunker.Facts] reads a language.
func HasFacts(language string) bool {
	return tables[language] != nil || language == "c" || language == "cpp" || genericGrammars[language] != ""
}

// Facts parses all of src, and returns its scopes, definitions and uses, from
// which an index resolves references. An error says why the text was refused.
func (c *Chunker) Facts(language string, src []byte) (*facts.File, error) {
	if table := tables[language]; table != nil {
		return table.Read(&c.parser, src)
	}
	if language == "c" || language == "cpp" {
		return uses.C(src, language == "cpp")
	}
	if !HasFacts(language) {
		return nil, errors.New("the language has no grammar")
	}
	c.Chunk(language, src)
	return uses.Generic(&c.parser, genericGrammars[language], src, c.outline.Defs)
}
