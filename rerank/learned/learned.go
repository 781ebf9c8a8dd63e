// Package learned is the built-in reranker: a model over signals of a fragment,
// its file and its path. docs/ranking.md lists them.
//
// Programs need only [New]. The other names serve package retrieve and the
// trainer in bench, and change with the model.
package learned

import "github.com/codeindex-go/indexer/rerank"

// New returns the reranker. It is safe for concurrent use.
func New() rerank.Reranker { return Builtin() }
