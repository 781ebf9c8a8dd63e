package index

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/codeindex-go/indexer/index/internal/store/pool"
	"github.com/codeindex-go/indexer/retrieve"
)

const (
	// briefWait is how long a query waits for another process's sync, if it can do without.
	briefWait = 2 * time.Second
	// holderCheck is how often a goroutine that waits behind another looks at the process that holds them both up.
	holderCheck = 50 * time.Millisecond
)

// lock is lockRoot for work that shows its progress, and waits however long it takes.
func (ix *Index) lock(ctx context.Context) (unlock func(), err error) {
	return ix.lockRoot(ctx, ix.report, ix.waitAloud())
}

// lockRoot makes the caller the root's one writer, among goroutines and processes.
func (ix *Index) lockRoot(ctx context.Context, report func(retrieve.Progress), wait pool.Wait) (unlock func(), err error) {
	for since, turn := time.Now(), false; !turn; {
		select {
		case ix.writing <- struct{}{}:
			turn = true
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(holderCheck):
			if holder := ix.engine.pool.Holder(ix.dir.ID(), since); !holder.IsSelf() {
				if err := wait(holder); err != nil {
					return nil, err
				}
			}
		}
	}
	finish := func() {
		report(retrieve.Progress{Phase: retrieve.Done})
		<-ix.writing
	}
	report(retrieve.Progress{Phase: retrieve.Waiting})
	release, err := ix.engine.pool.Lock(ctx, ix.dir.ID(), wait)
	if err != nil {
		finish()
		return nil, err
	}
	return func() {
		release()
		finish()
	}, nil
}

// isNotable reports whether a wait for another process has lasted long enough to act on.
func isNotable(holder pool.Holder) bool {
	return holder.Stalled || holder.Waited > briefWait && !holder.IsSelf()
}

// waitAloud never gives up, and logs whom it waits for.
func (ix *Index) waitAloud() pool.Wait {
	said := ""
	return func(holder pool.Holder) error {
		if isNotable(holder) && holder.Error() != said {
			said = holder.Error()
			ix.engine.log.Warn(fmt.Sprintf("waiting for the index of %s: %s", ix.root, said))
		}
		return nil
	}
}

// waitForQuery gives up on a holder that is suspended, and on one that is busy
// if the changes are few enough for a query to cut them in memory.
func (ix *Index) waitForQuery(ctx context.Context) pool.Wait {
	canDoWithout := sync.OnceValue(func() bool { return ix.hasFewChanges(ctx) })
	return func(holder pool.Holder) error {
		if holder.Stalled || isNotable(holder) && canDoWithout() {
			return holder
		}
		return nil
	}
}

func heldUpWarning(root string, holder pool.Holder) string {
	return fmt.Sprintf("%s is searched from its last index and the files changed since, as it cannot be synced: %v", root, holder)
}
