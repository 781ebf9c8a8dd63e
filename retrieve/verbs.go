package retrieve

import (
	"context"
	"slices"

	"github.com/codeindex-go/indexer/rerank"
)

// Verbs has a method for each kind of query. An index, a manager, a cluster and
// the daemon's client embed it, and so answer alike. It meets [Searcher] and [Navigator].
type Verbs struct {
	read     Reader
	reranker rerank.Reranker
}

// Over returns the verbs that answer from a reader. A nil reranker is the built-in one.
func Over(read Reader, reranker rerank.Reranker) Verbs { return Verbs{read: read, reranker: reranker} }

// request is the query of a verb.
type request interface {
	Validate() error
	// scope returns the repositories and buffers that it is about.
	scope() Query
}

// reply is the answer of a verb.
type reply[R any] interface {
	// withWarnings returns it with more warnings before its own.
	withWarnings(warnings []string) R
}

// run answers a query with a verb's function, which also reports whether its answer is a likely one.
func run[Q request, R reply[R]](ctx context.Context, v Verbs, query Q, find func(context.Context, Corpus, Q) (R, bool, error)) (R, error) {
	var answer, none R
	if err := query.Validate(); err != nil {
		return none, err
	}
	warnings, err := v.read(ctx, query.scope(), func(ctx context.Context, corpus Corpus) (found bool, err error) {
		answer, found, err = find(ctx, corpus, query)
		return found, err
	})
	if err != nil {
		return none, err
	}
	return answer.withWarnings(warnings), nil
}

// joinWarnings never returns nil, which JSON would write as null.
func joinWarnings(first, then []string) []string {
	joined := []string{}
	for _, warning := range slices.Concat(first, then) {
		if !slices.Contains(joined, warning) {
			joined = append(joined, warning)
		}
	}
	return joined
}
