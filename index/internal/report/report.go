// Package report carries progress and warnings from work in hand to those who ask for them.
package report

import (
	"cmp"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/codeindex-go/indexer/retrieve"
)

// Warnings lists each warning once.
type Warnings []string

// Add appends the warnings that are new and not empty.
func (w *Warnings) Add(warnings ...string) {
	for _, warning := range warnings {
		if warning != "" && !slices.Contains(*w, warning) {
			*w = append(*w, warning)
		}
	}
}

// Addf formats a warning and adds it.
func (w *Warnings) Addf(format string, args ...any) { w.Add(fmt.Sprintf(format, args...)) }

// Tracker keeps the state of one kind of work on one root. It is safe for concurrent use.
type Tracker struct {
	Listener func(retrieve.Progress) // may be nil

	progress atomic.Pointer[retrieve.Progress]
	warnings atomic.Pointer[Warnings]
}

// Set records progress, and passes it to the listener.
func (t *Tracker) Set(progress retrieve.Progress) {
	if progress.Phase != retrieve.Done {
		t.progress.Store(&progress)
	} else if t.progress.Swap(nil) == nil {
		return // nothing was reported, so nothing has ended
	}
	if t.Listener != nil {
		t.Listener(progress)
	}
}

// Enter records a phase that has no count.
func (t *Tracker) Enter(phase retrieve.Phase) { t.Set(retrieve.Progress{Phase: phase}) }

// Progress returns nil while idle.
func (t *Tracker) Progress() *retrieve.Progress { return t.progress.Load() }

// SetWarnings replaces the warnings of the previous run.
func (t *Tracker) SetWarnings(warnings Warnings) { t.warnings.Store(new(slices.Clone(warnings))) }

// Warnings returns those of the latest run.
func (t *Tracker) Warnings() Warnings { return *cmp.Or(t.warnings.Load(), new(Warnings)) }

// Counted returns the progress of a phase whose items cost about the same.
func Counted(phase retrieve.Phase, done, total int64) retrieve.Progress {
	return retrieve.Progress{Phase: phase, Done: done, Total: total, Fraction: min(1, float64(done)/float64(max(total, 1)))}
}
