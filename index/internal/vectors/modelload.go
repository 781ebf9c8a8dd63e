package vectors

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/codeindex-go/indexer/embed"
	"github.com/codeindex-go/indexer/index/internal/store/pool"
	"github.com/codeindex-go/indexer/index/internal/wait"
)

// loadUnlessBlocked is [embed.Load], which gives up if it gets nowhere while another process is suspended in a load.
func loadUnlessBlocked(ctx context.Context, p *pool.Pool, name string, options embed.Options) (*embed.Static, error) {
	unlock, err := p.Lock(ctx, pool.ModelLock, pool.NoWait)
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
			case <-time.After(wait.ForProcess):
				if holder := p.Holder(pool.ModelLock, since); !advanced.Swap(false) && holder.Stalled && holder.PID != 0 {
					giveUp(holder)
				}
			}
		}
	})
	model, err := embed.Load(loadCtx, name, options)
	if holder, blocked := errors.AsType[pool.Holder](context.Cause(loadCtx)); blocked && err != nil {
		return nil, fmt.Errorf("%w: %s", embed.ErrUnavailable, holder.Error())
	}
	return model, err
}
