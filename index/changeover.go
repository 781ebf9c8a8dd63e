package index

import (
	"context"
	"sync"

	"github.com/codeindex-go/indexer/embed"
	"github.com/codeindex-go/indexer/index/internal/store/manifest"
	"github.com/codeindex-go/indexer/index/internal/store/pool"
)

// modelOf names an embedder as an index does.
func modelOf(embedder embed.Embedder, recorded manifest.Meta) manifest.Model {
	if embedder == nil {
		return manifest.Model{}
	}
	model := manifest.Model(embedder.Info())
	for _, id := range []string{recorded.NextModel, recorded.Model.ID} {
		if embed.SameModel(id, model.ID) {
			model.ID = id
		}
	}
	return model
}

// changeModel moves the index towards a model. Until its vectors are whole, the old ones answer.
func (s *syncer) changeModel(ctx context.Context, want manifest.Model, whole bool) error {
	if !whole && want.ID != s.m.Model.ID && want.ID != "" && s.m.Model.ID != "" {
		s.setModel(s.m.Model, want.ID)
		return nil
	}
	s.setModel(want, s.nextBeside(s.m.Meta, want))
	return s.adopt(ctx, want)
}

// nextBeside returns the change of model that may go on while another answers:
// one that a live process works on, or that this process has no view on.
func (ix *Index) nextBeside(m manifest.Meta, answering manifest.Model) string {
	if m.NextModel == "" || m.NextModel == answering.ID || ix.engine.choseModel() && !ix.engine.pool.Shared(ix.dir.ID()+pool.UsesLock+m.NextModel) {
		return ""
	}
	return m.NextModel
}

func (s *syncer) setModel(model manifest.Model, next string) {
	if model != s.m.Model || next != s.m.NextModel {
		for _, id := range s.m.Segments {
			s.engine.pool.TouchVectors(id, s.m.Model.ID)
		}
		s.m, s.unsaved = s.m.With(nil), true
		s.m.Model, s.m.NextModel = model, next
	}
}

// claim is a watcher's hold on the model that it was asked for. Whatever model
// another process gives the root, the watcher's vectors are kept and answer its
// searches, so that the two do not undo each other's work.
type claim struct {
	mu     sync.Mutex
	model  manifest.Model
	unlock func() // nil without a claim
}

// adopt notes that the index has a model now.
func (ix *Index) adopt(ctx context.Context, model manifest.Model) error {
	w := ix.watcher.Load()
	if w == nil || !ix.engine.choseModel() {
		return nil
	}
	if held, ok := w.claim.held(); ok && held == model {
		return nil
	}
	unlock, err := ix.engine.pool.LockShared(ctx, ix.dir.ID()+pool.UsesLock+model.ID, pool.UnlessStalled)
	if err == nil {
		w.claim.replace(model, unlock)
	}
	return err
}

func (c *claim) held() (manifest.Model, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.model, c.unlock != nil
}

func (c *claim) replace(model manifest.Model, unlock func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.unlock != nil {
		c.unlock()
	}
	c.model, c.unlock = model, unlock
}

// claimed returns a manifest as this process sees it.
func (ix *Index) claimed(m *manifest.Manifest) *manifest.Manifest {
	if w := ix.watcher.Load(); w != nil {
		if model, ok := w.claim.held(); ok && model != m.Model {
			view := *m
			view.Model = model
			return &view
		}
	}
	return m
}
