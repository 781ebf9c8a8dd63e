package index

import (
	"time"

	"github.com/codeindex-go/indexer/internal/settings"
)

// WithDiskFaults calls before ahead of each step of each write; its error fails that step.
func WithDiskFaults(before func(step, path string) error) Option {
	return func(c *config) { c.disk.Before = before }
}

// WithWatchFaults calls admit before each directory is watched; its error refuses the watch.
func WithWatchFaults(admit func(dir string) error) Option {
	return func(c *config) { c.watch.AdmitWatch = admit }
}

// WithSmallStorage makes a tree of a few dozen files take several segments and a base.
func WithSmallStorage() Option {
	return func(c *config) { c.segmentRows, c.largestDelta = 32, 6 }
}

// WithEventHook calls before ahead of each file-system event.
func WithEventHook(before func()) Option { return func(c *config) { c.watch.BeforeEvent = before } }

// WithoutFsync saves the time that only a loss of power would repay.
func WithoutFsync() Option { return func(c *config) { c.disk.Volatile = true } }

// WithDebounce sets how long a watcher lets changes settle before it syncs.
func WithDebounce(d time.Duration) Option {
	return override(func(s *settings.Settings) { s.Debounce = d })
}
