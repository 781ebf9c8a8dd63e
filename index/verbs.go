package index

import (
	"context"

	"github.com/codeindex-go/indexer/retrieve"
)

func (ix *Index) verbs() retrieve.Verbs {
	return retrieve.Over(ix.engine.reader(ix.itself), ix.engine.reranker)
}

func (m *Manager) verbs() retrieve.Verbs {
	return retrieve.Over(m.engine.reader(m.Indexes), m.engine.reranker)
}

// Search is that of [retrieve.Verbs].
func (ix *Index) Search(ctx context.Context, query retrieve.Query) (retrieve.Result, error) {
	return ix.verbs().Search(ctx, query)
}

// Definitions is that of [retrieve.Verbs].
func (ix *Index) Definitions(ctx context.Context, query retrieve.Query) (retrieve.Result, error) {
	return ix.verbs().Definitions(ctx, query)
}

// References is that of [retrieve.Verbs].
func (ix *Index) References(ctx context.Context, query retrieve.Query) (retrieve.Result, error) {
	return ix.verbs().References(ctx, query)
}

// Similar is that of [retrieve.Verbs].
func (ix *Index) Similar(ctx context.Context, query retrieve.Query) (retrieve.Result, error) {
	return ix.verbs().Similar(ctx, query)
}

// Outline is that of [retrieve.Verbs].
func (ix *Index) Outline(ctx context.Context, query retrieve.OutlineQuery) (retrieve.Outlines, error) {
	return ix.verbs().Outline(ctx, query)
}

// Search is that of [retrieve.Verbs].
func (m *Manager) Search(ctx context.Context, query retrieve.Query) (retrieve.Result, error) {
	return m.verbs().Search(ctx, query)
}

// Definitions is that of [retrieve.Verbs].
func (m *Manager) Definitions(ctx context.Context, query retrieve.Query) (retrieve.Result, error) {
	return m.verbs().Definitions(ctx, query)
}

// References is that of [retrieve.Verbs].
func (m *Manager) References(ctx context.Context, query retrieve.Query) (retrieve.Result, error) {
	return m.verbs().References(ctx, query)
}

// Similar is that of [retrieve.Verbs].
func (m *Manager) Similar(ctx context.Context, query retrieve.Query) (retrieve.Result, error) {
	return m.verbs().Similar(ctx, query)
}

// Outline is that of [retrieve.Verbs].
func (m *Manager) Outline(ctx context.Context, query retrieve.OutlineQuery) (retrieve.Outlines, error) {
	return m.verbs().Outline(ctx, query)
}
