package builder

import (
	"slices"

	"github.com/codeindex-go/indexer/contextlib/chat"
	"github.com/codeindex-go/indexer/contextlib/internal/mask"
)

// maskMessages masks, in place, the messages that have not been through a request, and returns which it changed.
func maskMessages(messages []chat.Message) (changed map[int]bool) {
	changed = map[int]bool{}
	answersMasked := false
	for i := range messages {
		m := &messages[i]
		switch {
		case m.Masked:
			answersMasked = true
		case m.Role == chat.Assistant && answersMasked:
			// The model saw no secret, and a vendor may refuse a reply of its own that was altered.
			m.Masked = true
		default:
			answersMasked = false
			changed[i] = maskMessage(m)
		}
	}
	return changed
}

// maskMessage masks all of a message but the words of the user's task.
func maskMessage(m *chat.Message) (changed bool) {
	output := func(text *string) {
		if masked := mask.Output(*text); masked != *text {
			*text, changed = masked, true
		}
	}
	if m.Role != chat.User || m.Origin != "" {
		output(&m.Text)
	}
	m.ToolCalls, m.Entries = slices.Clone(m.ToolCalls), slices.Clone(m.Entries)
	for i := range m.ToolCalls {
		output(&m.ToolCalls[i].Arguments)
	}
	if len(m.Entries) > 0 {
		m.Entries = m.Entries.Values()
	}
	for i, e := range m.Entries {
		if masked, found := mask.Entry(e); found {
			m.Entries[i], changed = masked, true
		}
	}
	// Thinking is signed, so it cannot be masked. It is dropped, like all that follows a change.
	for _, block := range m.Opaque {
		changed = changed || mask.Output(string(block.Data)) != string(block.Data)
	}
	m.Masked = true
	return changed
}
