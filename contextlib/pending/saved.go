package pending

import (
	"reflect"

	"github.com/codeindex-go/indexer/contextlib/feature"
)

// Saved is a whole state, as a conversation stores it.
type Saved struct {
	Snapshot
	Queued     string `json:"queued,omitempty"`
	FullScreen bool   `json:"full_screen,omitempty"`
}

// Saved returns a copy of the whole state, or nil if it is empty.
func (s *State) Saved() *Saved {
	var saved Saved
	s.locked(func() { saved = Saved{joined(Snapshot{}, s.next), s.queued, s.fullScreen} })
	if reflect.ValueOf(saved).IsZero() {
		return nil
	}
	return &saved
}

// Restore returns the state that was saved. Nil gives an empty one.
func Restore(flags feature.Flags, saved *Saved) *State {
	s := New(flags)
	if saved != nil {
		s.next, s.queued, s.fullScreen = joined(Snapshot{}, saved.Snapshot), saved.Queued, saved.FullScreen
	}
	return s
}
