// Package pending holds what the user has gathered for the next query.
package pending

import (
	"slices"
	"sync"

	"github.com/codeindex-go/indexer/contextlib/entry"
	"github.com/codeindex-go/indexer/contextlib/feature"
)

// Hunk is a change that the user picked, for a <change:FILE:START-END> reference to name.
type Hunk struct {
	Path      string `json:"path"`
	StartLine int    `json:"start_line"`
	EndLine   int    `json:"end_line"` // inclusive
	Diff      string `json:"diff"`
}

// Snapshot is the context of the next query at one moment.
type Snapshot struct {
	Blocks       []entry.Block `json:"blocks,omitempty"`      // chosen by the user
	AutoBlocks   []entry.Block `json:"auto_blocks,omitempty"` // attached as they completed
	SelectedText string        `json:"selected_text,omitempty"`
	Attachments  entry.List    `json:"attachments,omitempty"` // files and images
	Hunks        []Hunk        `json:"hunks,omitempty"`
	// NewConversation says that the query opens a conversation, rather than continues one.
	NewConversation bool `json:"new_conversation,omitempty"`
}

// Entries returns the chosen blocks, the auto-attached ones, the selected text and the attachments. No block comes twice.
func (s Snapshot) Entries() entry.List {
	var list entry.List
	seen := map[entry.Block]bool{}
	for _, block := range slices.Concat(s.Blocks, s.AutoBlocks) {
		key := block
		if block.ID != "" {
			key = entry.Block{ID: block.ID}
		}
		if !seen[key] {
			seen[key], list = true, append(list, block)
		}
	}
	if s.SelectedText != "" {
		list = append(list, entry.SelectedText{Text: s.SelectedText})
	}
	return append(list, s.Attachments...)
}

// State is the pending state. It is safe for concurrent use.
type State struct {
	flags feature.Flags

	mu         sync.Mutex
	next       Snapshot
	fullScreen bool
	queued     string
}

// New returns an empty state.
func New(flags feature.Flags) *State { return &State{flags: flags} }

func (s *State) locked(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
}

// SetBlocks chooses blocks in place of those chosen before. Choosing any clears the selected text.
func (s *State) SetBlocks(blocks ...entry.Block) {
	s.locked(func() {
		if s.next.Blocks = slices.Clone(blocks); len(blocks) > 0 {
			s.next.SelectedText = ""
		}
	})
}

// SetSelectedText selects text. Selecting any clears the chosen blocks.
func (s *State) SetSelectedText(text string) {
	s.locked(func() {
		if s.next.SelectedText = text; text != "" {
			s.next.Blocks = nil
		}
	})
}

// AttachFile adds a file, or some of its lines.
func (s *State) AttachFile(file entry.File) {
	s.locked(func() { s.next.Attachments = append(s.next.Attachments, file) })
}

// AttachImage adds an image.
func (s *State) AttachImage(image entry.Image) {
	s.locked(func() { s.next.Attachments = append(s.next.Attachments, image) })
}

// AddHunk adds a diff hunk.
func (s *State) AddHunk(hunk Hunk) {
	s.locked(func() { s.next.Hunks = append(s.next.Hunks, hunk) })
}

// SetNewConversation says whether the next query opens a conversation. By default it continues one.
func (s *State) SetNewConversation(opens bool) {
	s.locked(func() { s.next.NewConversation = opens })
}

// SetFullScreen says whether the user is in the full-screen agent view.
func (s *State) SetFullScreen(on bool) {
	s.locked(func() { s.fullScreen = on })
}

// Queue keeps a prompt that was typed while the agent was answering. A second one is added to it.
func (s *State) Queue(prompt string) {
	s.locked(func() {
		if s.queued != "" && prompt != "" {
			s.queued += "\n\n"
		}
		s.queued += prompt
	})
}

// TakeQueued returns the queued prompt, or "", and forgets it.
func (s *State) TakeQueued() (prompt string) {
	s.locked(func() { prompt, s.queued = s.queued, "" })
	return prompt
}

// Runner is who ran a command.
type Runner int

// The runners.
const (
	ByUser Runner = iota
	ByAgent
)

// CommandCompleted notes that a command has ended. Without AgentViewBlockContext
// a user's command resets the state. With it nothing resets, and in the
// full-screen view the block is attached. An agent's command does neither.
func (s *State) CommandCompleted(block entry.Block, runner Runner) {
	s.locked(func() {
		switch {
		case runner != ByUser:
		case !s.flags.Has(feature.AgentViewBlockContext):
			s.next = Snapshot{}
		case s.fullScreen:
			s.next.AutoBlocks = append(s.next.AutoBlocks, block)
		}
	})
}

// Reset empties the snapshot. A queued prompt stays, since the user typed it.
func (s *State) Reset() {
	s.locked(func() { s.next = Snapshot{} })
}

// Snapshot returns a copy of the state.
func (s *State) Snapshot() (snapshot Snapshot) {
	s.locked(func() { snapshot = joined(Snapshot{}, s.next) })
	return snapshot
}

// Spend empties the snapshot and hands it to use, while the state stays open to
// changes. If use fails, the snapshot is put back, behind those changes.
func (s *State) Spend(use func(Snapshot) error) error {
	var taken Snapshot
	s.locked(func() { taken, s.next = s.next, Snapshot{} })
	err := use(taken)
	if err != nil {
		s.locked(func() { s.next = joined(taken, s.next) })
	}
	return err
}

func joined(earlier, later Snapshot) Snapshot {
	choice := later
	if len(later.Blocks) == 0 && later.SelectedText == "" {
		choice = earlier
	}
	return Snapshot{
		Blocks:          slices.Clone(choice.Blocks),
		SelectedText:    choice.SelectedText,
		AutoBlocks:      slices.Concat(earlier.AutoBlocks, later.AutoBlocks),
		Attachments:     slices.Concat(earlier.Attachments, later.Attachments),
		Hunks:           slices.Concat(earlier.Hunks, later.Hunks),
		NewConversation: earlier.NewConversation || later.NewConversation,
	}
}
