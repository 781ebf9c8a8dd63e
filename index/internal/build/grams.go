package build

import (
	"context"

	"github.com/codeindex-go/indexer/index/internal/store/snapshot"
	"github.com/codeindex-go/indexer/internal/format/blockfile"
	"github.com/codeindex-go/indexer/internal/format/ngram"
)

// restoreGrams writes the n-grams that a segment has lost, from the files that use it.
func (s *Sync) restoreGrams(ctx context.Context) (err error) {
	defer blockfile.Guard(&err)()
	snap, err := snapshot.Open(s.b.Root.Pool, s.tx.Manifest)
	if err != nil {
		return err
	}
	defer snap.Release()
	view, restored := snapshot.View{Snapshot: snap, Tree: s.Tree}, false
	var builder ngram.Builder
	for _, part := range snap.Parts {
		if part.Grams != nil {
			continue
		}
		filters := make([]ngram.Filter, part.Segment.Entries())
		snap.EachHolder(part.ID, func(id, entry int) {
			if ctx.Err() != nil {
				return
			}
			if text, ok := view.Text(id); ok {
				filters[entry] = builder.Filter(text)
			}
		})
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := s.b.Root.Pool.WriteGrams(part.ID, filters); err != nil {
			return err
		}
		restored = true
	}
	if !restored {
		return nil
	}
	return s.tx.Publish(s.tx.Manifest.With(nil)) // readers open sidecars when they meet a new head
}
