// Package linger gives work that is nearly done a grace period after its context ends.
package linger

import (
	"context"
	"time"
)

// After returns a context that ends the grace period after ctx does.
func After(ctx context.Context, grace time.Duration) (context.Context, context.CancelFunc) {
	later, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })
	return later, func() {
		stop()
		cancel()
	}
}
