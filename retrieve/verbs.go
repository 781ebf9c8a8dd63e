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

	// See [Through].
	ask    func(ctx context.Context, verb string, query, answer any) error
	rename func(repo string) string
}

// Over returns the verbs that answer from a reader. A nil reranker is the built-in one.
func Over(read Reader, reranker rerank.Reranker) Verbs { return Verbs{read: read, reranker: reranker} }

// Through returns the verbs that another process answers. ask sends a verb's query, and decodes the
// result into answer. rename gives what that process calls a repository.
func Through(ask func(ctx context.Context, verb string, query, answer any) error, rename func(repo string) string) Verbs {
	return Verbs{ask: ask, rename: rename}
}

// request is the query of a verb.
type request[Q any] interface {
	Validate() error
	withRepos(repos []string) Q
	// scope returns the repositories and buffers that it is about.
	scope() Query
}

// reply is the answer of a verb.
type reply[R any] interface {
	// withWarnings returns it with more warnings before its own.
	withWarnings(warnings []string) R
}

// run answers a query with a verb's function, which also reports whether its answer is a likely one.
func run[Q request[Q], R reply[R]](ctx context.Context, v Verbs, verb string, query Q, find func(context.Context, Corpus, Q) (R, bool, error)) (R, error) {
	var answer, none R
	if err := query.Validate(); err != nil {
		return none, err
	}
	if v.ask != nil {
		var repos []string
		for _, name := range query.scope().Repos {
			repos = append(repos, v.rename(name))
		}
		if err := v.ask(ctx, verb, query.withRepos(repos), &answer); err != nil {
			return none, err
		}
		return answer, nil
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
