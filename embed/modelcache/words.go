package modelcache

import (
	"context"
	"strings"
	"sync"

	"github.com/codeindex-go/indexer/embed"
)

// mostWords bounds the cache at a few megabytes.
const mostWords = 4096

// wordVectors caches the vectors of single words, of which ranking asks for a hundred or so in each query.
type wordVectors struct {
	model *embed.Static
	mu    sync.Mutex
	known map[string][]float32
}

// Words returns a function that gives the vector of one word, and remembers it.
func (c *Cache) Words(model *embed.Static) func(word string) []float32 {
	words := c.words.Load()
	if words == nil || words.model != model {
		words = &wordVectors{model: model, known: map[string][]float32{}}
		c.words.Store(words)
	}
	return words.vector
}

func (w *wordVectors) vector(word string) []float32 {
	w.mu.Lock()
	defer w.mu.Unlock()
	vector, ok := w.known[word]
	if !ok {
		if len(w.known) == mostWords {
			clear(w.known)
		}
		vector, _ = w.model.Query(context.Background(), word) // it fails only once closed, and nil means an unknown word
		w.known[strings.Clone(word)] = vector
	}
	return vector
}
