package chat

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/codeindex-go/indexer/contextlib/entry"
	"github.com/codeindex-go/indexer/contextlib/pending"
)

// Conversation is all that lasts from one request to the next. The zero value is a new one.
type Conversation struct {
	Messages []Message `json:"messages"`
	// Skills is the latest list that was sent.
	Skills []entry.Skill `json:"skills,omitempty"`
	// Values holds what providers record, such as a workspace's scope.
	Values map[string]json.RawMessage `json:"values,omitempty"`
	// Approval is the request that the conversation is paused on, if any.
	Approval *Approval `json:"approval,omitempty"`
	// Preamble is a hash of the last request's system message, tools and memory. The builder drops thinking blocks when it changes.
	Preamble string `json:"preamble,omitempty"`

	// Memory, Dir and Pending are filled in by a session, so that a later session can resume.
	Memory json.RawMessage `json:"memory,omitempty"`
	// Dir is where the user went with Chdir, if anywhere.
	Dir     string            `json:"dir,omitempty"`
	Pending *pending.Snapshot `json:"pending,omitempty"`
}

// Clone returns a copy that can be appended to and recorded in. The messages' contents are shared.
func (c Conversation) Clone() Conversation {
	c.Messages, c.Values = slices.Clone(c.Messages), maps.Clone(c.Values)
	return c
}

// Version 2 only adds fields, so version 1 is read alike.
const storedVersion = 2

type stored struct {
	Version int `json:"version"`
	Conversation
}

// Save writes the conversation as one JSON document, with a version.
func (c Conversation) Save(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(stored{storedVersion, c})
}

// Load reads what [Conversation.Save] wrote.
func Load(r io.Reader) (Conversation, error) {
	var document json.RawMessage
	var head struct{ Version int }
	var s stored
	err := json.NewDecoder(r).Decode(&document)
	if err == nil {
		err = json.Unmarshal(document, &head)
	}
	switch {
	case err != nil:
	case head.Version > storedVersion:
		return Conversation{}, fmt.Errorf("the conversation has version %d, and this release reads up to %d; upgrade", head.Version, storedVersion)
	case head.Version < 1:
		err = fmt.Errorf("it has the version %d", head.Version)
	default:
		err = json.Unmarshal(document, &s)
	}
	if err != nil {
		return Conversation{}, fmt.Errorf("not a saved conversation: %w", err)
	}
	return s.Conversation, nil
}
