package harness

import (
	"context"
	"errors"
	"time"

	"github.com/codeindex-go/indexer/client"
)

// Daemon is an `indexer watch` process on the scratch tree.
type Daemon struct {
	*client.Client
	Process *Process
}

// StartDaemon returns once the daemon has synced the tree.
func (b *Bench) StartDaemon(ctx context.Context) (d Daemon, err error) {
	if d.Process, err = Start(ctx, b.Indexer(b.Home, "watch", b.Tree, "--log-level", "warn")); err != nil {
		return d, err
	}
	err = Until(d.Process.Ended, 20*time.Millisecond, func() (bool, error) {
		if d.Client, err = client.Dial(ctx, client.WithHome(b.Home)); errors.Is(err, client.ErrNoDaemon) {
			return false, nil
		}
		return true, err
	})
	if err != nil {
		return d, errors.Join(err, d.Process.Stop())
	}
	if _, err = d.Add(ctx, b.Tree); err == nil {
		err = d.Await(ctx)
	}
	if err != nil {
		return d, errors.Join(err, d.Stop())
	}
	return d, nil
}

// Stop ends the client and the process.
func (d Daemon) Stop() error { return errors.Join(d.Close(), d.Process.Stop()) }
