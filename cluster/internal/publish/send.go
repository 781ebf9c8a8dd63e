package publish

import (
	"context"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/codeindex-go/indexer/cluster/internal/rest"
	"github.com/codeindex-go/indexer/cluster/internal/schema"
	"github.com/codeindex-go/indexer/embed"
)

const (
	senders    = 3 // one analyses while two wait for the cluster
	batchFiles = 32
	bulkBytes  = 4 << 20
)

// send writes the new documents, and marks those that they replace as dead.
func (a *attempt) send(ctx context.Context, work []task) error {
	batches := make(chan []task, len(work)/batchFiles+1)
	for batch := range slices.Chunk(work, batchFiles) {
		batches <- batch
	}
	close(batches)
	var mu sync.Mutex
	done := 0
	group, ctx := errgroup.WithContext(ctx)
	for range senders {
		s := &sender{attempt: a, writer: schema.Writer{Store: a.Store, Repo: a.base.ID, Generation: a.generation, Model: embed.Info(a.next.Model)}}
		group.Go(func() error {
			for batch := range batches {
				if err := s.add(ctx, batch); err != nil {
					return err
				}
				mu.Lock()
				if done += len(batch); a.Progress != nil {
					a.Progress(done, len(work))
				}
				mu.Unlock()
			}
			err := s.flush(ctx)
			mu.Lock()
			defer mu.Unlock()
			a.Written, a.Retired = a.Written+s.writer.Written, a.Retired+s.writer.Retired
			return err
		})
	}
	return group.Wait()
}

type sender struct {
	*attempt
	writer        schema.Writer
	counted, size int // actions, and their bytes
}

func (s *sender) add(ctx context.Context, batch []task) error {
	olds, err := s.olds(ctx, batch)
	if err != nil {
		return err
	}
	for _, t := range batch {
		if err := s.addFile(t, olds[t.path]); err != nil {
			return err
		}
		for ; s.counted < len(s.writer.Actions); s.counted++ {
			s.size += len(s.writer.Actions[s.counted])
		}
		if s.size >= bulkBytes {
			if err := s.flush(ctx); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

func (s *sender) addFile(t task, old *schema.Old) error {
	if t.remove {
		s.writer.Remove(old)
		return nil
	}
	file, err := s.Read(t.path)
	if err != nil {
		return err
	}
	missing := len(slices.DeleteFunc(slices.Clone(file.Vectors), func(vector []float32) bool { return len(vector) > 0 }))
	if t.unembedded > 0 && missing >= t.unembedded {
		return nil
	}
	return s.writer.Put(t.path, t.hash, file, old)
}

func (s *sender) flush(ctx context.Context) error {
	actions := s.writer.Actions
	if s.writer.Actions, s.counted, s.size = nil, 0, 0; len(actions) == 0 {
		return nil
	}
	if err := s.checkClaim(ctx); err != nil {
		return err
	}
	err := s.Store.Bulk(ctx, actions)
	if rest.Is(err, "document_missing_exception") {
		return schema.Damaged("a fragment of %s is missing", s.Name)
	}
	return err
}
