package chat_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/codeindex-go/indexer/contextlib/chat"
	"github.com/codeindex-go/indexer/contextlib/entry"
	"github.com/codeindex-go/indexer/contextlib/internal/fixture"
	"github.com/codeindex-go/indexer/contextlib/internal/toolkit"
)

type provider struct {
	name    string
	provide func(chat.Turn) (chat.Contribution, error)
}

func (p provider) Name() string { return p.name }
func (p provider) Kind() string { return "test" }
func (p provider) Provide(_ context.Context, turn chat.Turn) (chat.Contribution, error) {
	return p.provide(turn)
}

func echo() chat.Tool {
	return toolkit.New("echo", "", func(_ context.Context, args struct {
		Text string `json:"text"`
	}) (string, error) {
		return args.Text, nil
	})
}

func TestChainRunsProvidersInOrderPastOneThatFails(t *testing.T) {
	replacement := []chat.Message{{Role: chat.User, Text: "in brief"}}
	got, err := chat.Chain{
		provider{"first", func(chat.Turn) (chat.Contribution, error) {
			return chat.Contribution{Tools: []chat.Tool{echo()}, Messages: replacement, ReplaceHistory: true}, nil
		}},
		provider{"broken", func(chat.Turn) (chat.Contribution, error) { return chat.Contribution{Instructions: "half"}, io.EOF }},
		provider{"last", func(turn chat.Turn) (chat.Contribution, error) {
			return chat.Contribution{Instructions: turn.Task + fixture.Transcript(turn.Conversation.Messages), Tools: []chat.Tool{echo()}}, nil
		}},
	}.Run(t.Context(), chat.Turn{Task: "go", Conversation: &chat.Conversation{Messages: []chat.Message{{Role: chat.User, Text: "at length"}}}})
	fixture.Must(t, err)
	if len(got[0].Tools) != 1 || got[1].Instructions != "" || got[2].Instructions != "go[user]\nin brief\n" || len(got[2].Tools) != 0 {
		t.Errorf("got %+v", got)
	}
	fixture.Warned(t, got[1].Warnings, "provider", "broken", "EOF")
	fixture.Warned(t, got[2].Warnings, "provider", "last", "echo", "first")
}

func TestEveryCallGetsOneResultHoweverBad(t *testing.T) {
	c := chat.Conversation{Messages: []chat.Message{{Role: chat.Assistant, ToolCalls: []chat.ToolCall{
		{Name: "echo", Arguments: `{"text":"one"}`}, {Name: "echo", Arguments: `{"text":"two"}`},
		{ID: "a", Name: "eko"}, {ID: "b", Name: "echo", Arguments: `{"text":`}, {ID: "c", Name: "echo"}, {ID: "d", Name: "echo", Arguments: `{"txt":""}`},
	}}}}
	for range 2 {
		if approval, err := c.RunTools(t.Context(), []chat.Tool{echo()}); approval != nil || err != nil || len(c.Messages) != 7 {
			t.Fatalf("got %v, %v and %d messages", approval, err, len(c.Messages))
		}
	}
	fixture.Contains(t, fixture.Transcript(c.Messages), "one", "two", `no tool "eko"; the tools are: echo`, "not a JSON object", `"text" is missing`, `unknown field "txt"`)
	if c.Messages[2].IsError || !c.Messages[3].IsError {
		t.Errorf("errors are marked wrongly: %+v", c.Messages)
	}
	if _, err := c.Answer(t.Context(), nil, true); !errors.Is(err, chat.ErrNoApproval) {
		t.Errorf("an answer to nothing gave %v", err)
	}
}

func TestConversationIsSavedAndLoaded(t *testing.T) {
	call := chat.ToolCall{ID: "a", Name: "echo", Arguments: "{broken"}
	want := chat.Conversation{
		Messages: []chat.Message{
			{Role: chat.User, Origin: "attachment", Entries: entry.List{entry.File{Path: "a", Content: "b"}}},
			{Role: chat.Assistant, Text: "hm", ToolCalls: []chat.ToolCall{call}, Opaque: []chat.Opaque{{Format: "anthropic", Data: []byte(`{"thinking":"a<b"}`), AfterText: 1}}},
		},
		Skills: []entry.Skill{{Name: "s"}}, Values: map[string]json.RawMessage{"k": []byte(`1`)},
		Approval: &chat.Approval{Call: call, Reason: "why", Paths: []string{"/p"}}, Preamble: "digest",
	}
	var file bytes.Buffer
	fixture.Must(t, want.Save(&file))
	got, err := chat.Load(&file)
	fixture.Must(t, err)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	// What users have stored. It never changes; a new version adds a file.
	released, err := os.ReadFile("testdata/version1.json")
	fixture.Must(t, err)
	got, err = chat.Load(bytes.NewReader(released))
	fixture.Must(t, err)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	for input, want := range map[string]string{`{"version":3,"messages":7}`: "upgrade", `{}`: "not a saved", `{"version":1,"mess`: "not a saved"} {
		_, err := chat.Load(strings.NewReader(input))
		fixture.Contains(t, fmt.Sprint(err), want)
	}
}
