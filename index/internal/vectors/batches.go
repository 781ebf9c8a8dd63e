package vectors

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/codeindex-go/indexer/embed"
)

// batchSize is how many fragments go to a plain embedder at once.
const batchSize = 256

// stream embeds texts as [embed.Remote.Stream] does, with any embedder. Calls of keep may overlap.
func stream(ctx context.Context, embedder embed.Embedder, workers int, texts iter.Seq[string], keep func([]embed.Answer) error) error {
	if remote, ok := embedder.(*embed.Remote); ok {
		return remote.Stream(ctx, texts, keep)
	}
	var batches errgroup.Group // a failure cancels no other batch, which may be paid for
	batches.SetLimit(workers)
	var failed atomic.Bool
	var batch []string
	drawn := 0
	send := func() {
		batch, first := slices.Clone(batch), drawn-len(batch)
		batches.Go(func() error {
			if len(batch) == 0 || failed.Load() {
				return nil
			}
			answers, err := answersOf(ctx, embedder, batch, first)
			if err == nil {
				err = keep(answers)
			}
			if err != nil {
				failed.Store(true)
			}
			return err
		})
	}
	for text := range texts {
		if batch, drawn = append(batch, text), drawn+1; len(batch) == batchSize {
			send()
			batch = batch[:0]
		}
		if failed.Load() {
			break
		}
	}
	send()
	return batches.Wait()
}

func answersOf(ctx context.Context, embedder embed.Embedder, texts []string, first int) ([]embed.Answer, error) {
	vectors, err := embedder.Documents(ctx, texts)
	if err != nil {
		return nil, err
	}
	model := embedder.Info()
	if len(vectors) != len(texts) || slices.ContainsFunc(vectors, func(v []float32) bool { return len(v) != model.Dimension }) {
		return nil, fmt.Errorf("%s did not return one vector of %d dimensions for each text", model.Name, model.Dimension)
	}
	answers := make([]embed.Answer, len(vectors))
	for i, vector := range vectors {
		answers[i] = embed.Answer{Index: first + i, Vector: vector}
	}
	return answers, nil
}
