//go:build !cgo

package syntax

import "errors"

// Parser refuses every file, since the grammars are C.
type Parser struct {
	tree     tree
	abridged abridged
	hints    []uint32
	hasError bool
}

// Close does nothing.
func (p *Parser) Close() {}

func (g *Grammar) load() {}

func (p *Parser) parse(*Grammar, []byte, []shift) ([]record, error) {
	return nil, errors.New("built without cgo; rebuild with a C compiler and CGO_ENABLED=1")
}
