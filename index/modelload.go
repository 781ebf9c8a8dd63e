package index

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/codeindex-go/indexer/embed"
	"github.com/codeindex-go/indexer/index/internal/store/pool"
)

// modelLock is held by one of those who load a model. It excludes nobody: the
// model cache has its own locks, and this one tells who is suspended with them.
const modelLock = "model"

// loadUnlessHeldUp is [embed.Load], which gives up if it gets nowhere while another process is suspended in a load.
func loadUnlessHeldUp(ctx context.Context, p *pool.Pool, name string, options embed.Options) (*embed.Static, error) {
	unlock, err := p.Lock(ctx, modelLock, pool.NoWait)
	if err == nil {
		defer unlock()
		return embed.Load(ctx, name, options)
	}
	var advanced atomic.Bool
	report := options.Progress
	options.Progress = func(file string, done, total int64) {
		if advanced.Store(true); report != nil {
			report(file, done, total)
		}
	}
	loadCtx, giveUp := context.WithCancelCause(ctx)
	var watching sync.WaitGroup
	defer watching.Wait()
	defer giveUp(nil)
	watching.Go(func() {
		for since := time.Now(); ; {
			select {
			case <-loadCtx.Done():
				return
			case <-time.After(briefWait):
				if holder := p.Holder(modelLock, since); !advanced.Swap(false) && holder.Stalled && holder.PID != 0 {
					giveUp(holder)
				}
			}
		}
	})
	model, err := embed.Load(loadCtx, name, options)
	if holder, heldUp := errors.AsType[pool.Holder](context.Cause(loadCtx)); heldUp && err != nil {
		return nil, fmt.Errorf("%w: %s", embed.ErrUnavailable, holder.Error())
	}
	return model, err
}
