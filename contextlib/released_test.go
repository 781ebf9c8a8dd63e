package contextlib_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/codeindex-go/indexer/contextlib"
	"github.com/codeindex-go/indexer/contextlib/chat"
	"github.com/codeindex-go/indexer/contextlib/entry"
	"github.com/codeindex-go/indexer/contextlib/internal/fixture"
	"github.com/codeindex-go/indexer/contextlib/workspace"
)

// The files of testdata/released are conversations that a release's Session saved. They never change.
func TestReleasedConversationLoadsWholeAndGoesOn(t *testing.T) {
	top := fixture.Tree(t, map[string]string{
		"app/AGENTS.md": "Keep functions short.\n", "app/.agents/skills/review/SKILL.md": skill("review"),
		"app/upload.go": uploadCode, "app/server.go": serverCode, "notes.txt": "from outside\n",
	})
	saved, err := os.ReadFile("testdata/released/version-1.json")
	fixture.Must(t, err)
	saved = bytes.ReplaceAll(saved, []byte("/tmp/released-conversation"), []byte(filepath.ToSlash(top)))
	conversation, err := chat.Load(bytes.NewReader(saved))
	fixture.Must(t, err)

	var again bytes.Buffer
	fixture.Must(t, conversation.Save(&again))
	var before, after map[string]any
	fixture.Must(t, errors.Join(json.Unmarshal(saved, &before), json.Unmarshal(again.Bytes(), &after)))
	delete(before, "version")
	keepsAll(t, "", before, after)
	fixture.Contains(t, again.String(), `{"type":"thinking","thinking":"Read <server.go> first.","signature":"c2lnbmVk"}`) // signed, so byte for byte

	tools, err := workspace.New(workspace.Scope{Name: "app", Root: top + "/app", Policy: workspace.ApproveOutside}, workspace.Options{})
	fixture.Must(t, err)
	session := open(t, contextlib.Config{Dir: top + "/app", Home: top, Providers: []chat.Provider{tools}, Conversation: conversation})
	var waiting *chat.Approval
	if _, err := session.Continue(t.Context()); !errors.As(err, &waiting) || waiting.Call.ID != "call_5" {
		t.Fatalf("got %v, want the saved request for approval", err)
	}
	waiting, err = session.Answer(t.Context(), true)
	fixture.Must(t, err)
	equal(t, waiting, nil)
	_, err = session.Continue(t.Context())
	fixture.Must(t, err)
	session.Append(chat.Message{Role: chat.Assistant, Text: "It stores nothing yet."})

	request := ask(t, session, "Then write it.")
	equal(t, request.Warnings, nil)
	fixture.Contains(t, text(request), "Why do parcels get lost?", "What about time-outs?", "a failed parcel", "func RetryUpload() {}",
		"func AcceptUpload() {}", "Let me look.", "missing.go: no such file", "from outside", "It stores nothing yet.", "Then write it.")
	var images [][]byte
	for _, message := range request.Messages {
		for _, e := range message.Entries {
			if image, ok := e.(entry.Image); ok {
				images = append(images, image.Data[:4])
			}
		}
	}
	equal(t, images, [][]byte{[]byte("\x89PNG")})
}

// keepsAll fails unless every value of one JSON document is in another, which may have more fields.
func keepsAll(t *testing.T, place string, want, got any) {
	t.Helper()
	switch want := want.(type) {
	case map[string]any:
		fields, _ := got.(map[string]any)
		for key, value := range want {
			keepsAll(t, place+"."+key, value, fields[key])
		}
	case []any:
		list, _ := got.([]any)
		if len(list) != len(want) {
			t.Fatalf("%s has %d elements, want %d", place, len(list), len(want))
		}
		for i := range want {
			keepsAll(t, place+"[]", want[i], list[i])
		}
	default:
		if got != want {
			t.Errorf("%s is %v, want %v", place, got, want)
		}
	}
}
