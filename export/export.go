// Package export holds the types that Index.Export hands to a publisher, such as
// Cluster.Publish, so that neither package imports the other.
package export

import (
	"errors"

	"github.com/codeindex-go/indexer/embed"
	"github.com/codeindex-go/indexer/merkle"
	"github.com/codeindex-go/indexer/retrieve"
)

// ErrChanged matches the error for a file that is no longer as it was indexed.
var ErrChanged = errors.New("changed since the last sync")

// Version is one whole, synced version of a repository.
type Version struct {
	Tree  merkle.Tree
	Model embed.Info // zero without one
	// Loadable says that embed.Load opens the model by its name. Any other name,
	// such as that of a program's own embedder, must not be sent to the hub.
	Loadable bool
	Chunker  int // the chunker.Version that cut its files
	// Languages is the setting of that name as text, which differs when the setting does.
	Languages string
	// Read returns a file of Tree, checked against its hash, with its secrets masked. It is safe for concurrent use.
	Read func(path string) (File, error)
}

// File is a file with all that the index knows of it.
type File struct {
	Language  string
	Text      []byte // decoded
	Fragments []Fragment
	Symbols   []retrieve.Symbol
	Vectors   [][]float32 // by fragment; nil for one that has none yet
}

// Fragment is Text[StartByte:EndByte] of a [File]. Its fields are those of chunker.Fragment,
// which would bring cgo with it.
type Fragment struct {
	StartByte, EndByte, StartLine, EndLine int
	Symbol, Kind                           string
}
