package retrieve

import (
	"github.com/codeindex-go/indexer/internal/files/secrets"
	"github.com/codeindex-go/indexer/rerank"
)

// surroundings is met by the Ref of a candidate whose source can read its whole file.
// A secret may begin above the fragment that holds its end.
type surroundings interface {
	FileText() (text string, offset int)
}

// mask replaces the secrets in a loaded candidate. It keeps the lines.
func mask(c *rerank.Candidate) {
	var whole func() (string, int)
	if file, ok := c.Ref.(surroundings); ok {
		whole = file.FileText
	}
	c.Content, _ = secrets.MaskPart(c.Path, c.Content, whole)
	c.Symbol, _ = secrets.Mask("", c.Symbol) // a heading or a test's title can hold anything
}

func maskAll(candidates []rerank.Candidate) {
	for i := range candidates {
		mask(&candidates[i])
	}
}
