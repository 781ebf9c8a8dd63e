package index

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/codeindex-go/indexer/index/internal/store/manifest"
	"github.com/codeindex-go/indexer/index/internal/store/pool"
)

// ErrNoIndex is returned for a directory that has no index to forget.
var ErrNoIndex = errors.New("no index")

// forget deletes the index, and at once all data that no other root uses.
func (ix *Index) forget(ctx context.Context) error {
	ctx, done, err := ix.calls.begin(ctx)
	if err != nil {
		return err
	}
	defer done()
	if !ix.dir.Exists() {
		return fmt.Errorf("%w of %s; `indexer status --all` lists those there are", ErrNoIndex, ix.root)
	}
	if err := ix.deleteIndex(ctx); err != nil {
		return err
	}
	for giveUp := time.Now().Add(briefWait); ; time.Sleep(holderCheck) {
		err := ix.engine.collect(ctx, pool.Collection{Forget: true})
		if !errors.As(err, new(pool.Holder)) {
			return ix.explain(err)
		}
		if time.Now().After(giveUp) {
			ix.engine.log.Warn(fmt.Sprintf("the data of %s is left for a later collection: %v", ix.root, err))
			return nil
		}
	}
}

func (ix *Index) deleteIndex(ctx context.Context) error {
	unlock, err := ix.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	if _, err := manifest.ReadMeta(string(ix.dir)); errors.Is(err, ErrNewer) {
		return ix.explain(err)
	}
	if err := ix.dir.Delete(); err != nil {
		return err
	}
	ix.install(nil)
	return nil
}
