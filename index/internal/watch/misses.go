package watch

import (
	"sync"
	"time"
)

// A query that finds nothing has the tree walked, in case a save raised no event.
// Such walks may take missBurst in a row, and then one part in missRest of the time.
const (
	missBurst = 250 * time.Millisecond
	missRest  = 20
)

// walkLimit rations those walks.
type walkLimit struct {
	mu      sync.Mutex
	walking bool
	rested  time.Time // when the walks so far are paid for
}

// run calls walk, unless it is too soon.
func (l *walkLimit) run(walk func()) {
	start := time.Now()
	l.mu.Lock()
	if l.walking || l.rested.Sub(start) > missRest*missBurst {
		l.mu.Unlock()
		return
	}
	l.walking = true
	l.mu.Unlock()
	defer func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		if l.rested.Before(start) {
			l.rested = start
		}
		l.walking, l.rested = false, l.rested.Add(missRest*time.Since(start))
	}()
	walk()
}
