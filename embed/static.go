package embed

import (
	"context"
	"errors"
	"sync"

	"github.com/codeindex-go/indexer/embed/internal/tokenizer"
)

var errClosed = errors.New("embed: the model is closed")

// Static is a static embedding model: a text's vector is the normalized sum of
// its tokens' vectors. It is safe for concurrent use.
type Static struct {
	info      Info
	maxTokens int // of a text; 0 for no limit
	pooling   pooling
	tokenizer *tokenizer.Tokenizer
	table     table
	encoders  sync.Pool

	// mu keeps Close from unmapping memory that is being read.
	mu     sync.RWMutex
	closed bool
	unmap  func() error
}

var _ Embedder = (*Static)(nil)

// Info identifies the model.
func (m *Static) Info() Info { return m.info }

// Documents returns the vector of each text: a unit vector, or zero for a text
// with no known token.
func (m *Static) Documents(ctx context.Context, texts []string) ([][]float32, error) {
	return m.embed(ctx, texts, false)
}

func (m *Static) embed(ctx context.Context, texts []string, isQuery bool) ([][]float32, error) {
	e, ok := m.encoders.Get().(*Encoder)
	if !ok {
		e = m.NewEncoder()
	}
	defer m.encoders.Put(e)

	dim := m.info.Dimension
	vectors, all := make([][]float32, len(texts)), make([]float32, len(texts)*dim)
	var text []byte
	for i := range texts {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		vectors[i] = all[i*dim : (i+1)*dim : (i+1)*dim]
		text = append(text[:0], texts[i]...)
		if _, err := e.encode(vectors[i], text, isQuery); err != nil {
			return nil, err
		}
	}
	return vectors, nil
}

// Query returns the vector of text. A Model2Vec model embeds queries and documents alike.
func (m *Static) Query(ctx context.Context, text string) ([]float32, error) {
	vectors, err := m.embed(ctx, []string{text}, true)
	if err != nil {
		return nil, err
	}
	return vectors[0], nil
}

// Close waits for the texts being embedded, then releases the model's memory.
// Afterwards Documents and Query return an error, and Encode panics.
func (m *Static) Close() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	wasClosed := m.closed
	m.closed = true
	if wasClosed || m.unmap == nil {
		return nil
	}
	return m.unmap()
}
