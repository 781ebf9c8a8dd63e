package retrieve

import "context"

// Searcher answers queries.
type Searcher interface {
	Search(ctx context.Context, query Query) (Result, error)
}

// Navigator finds code by its structure, as [Verbs] does. It gains no methods:
// a later verb is a method of Verbs alone.
type Navigator interface {
	Definitions(ctx context.Context, query Query) (Result, error)
	References(ctx context.Context, query Query) (Result, error)
	Similar(ctx context.Context, query Query) (Result, error)
	Outline(ctx context.Context, query OutlineQuery) (Outlines, error)
}
