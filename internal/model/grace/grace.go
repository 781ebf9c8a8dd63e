// Package grace gives work that is nearly done a grace period after its context ends.
package grace

import (
	"context"
	"time"
)

// Extend returns a context that ends a period after ctx does.
func Extend(ctx context.Context, period time.Duration) (context.Context, context.CancelFunc) {
	later, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(period, cancel) })
	return later, func() {
		stop()
		cancel()
	}
}
