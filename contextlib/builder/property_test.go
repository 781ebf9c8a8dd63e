package builder_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/codeindex-go/indexer/contextlib/builder"
	"github.com/codeindex-go/indexer/contextlib/chat"
	"github.com/codeindex-go/indexer/contextlib/entry"
	"github.com/codeindex-go/indexer/contextlib/feature"
	"github.com/codeindex-go/indexer/contextlib/internal/fixture"
	"github.com/codeindex-go/indexer/contextlib/internal/toolkit"
	"github.com/codeindex-go/indexer/internal/search/tokens"
)

// wellFormed checks what vendors demand of a history.
func wellFormed(messages []chat.Message) error {
	var due []chat.ToolCall
	used := map[string]bool{"": true}
	for i, m := range messages {
		switch {
		case len(due) > 0 && (m.Role != chat.ToolResult || m.CallID != due[0].ID):
			return fmt.Errorf("message %d is not the result of %s", i, due[0].ID)
		case len(due) > 0:
			due = due[1:]
			continue
		case m.Role == chat.ToolResult:
			return fmt.Errorf("message %d answers no call", i)
		case m.Role == chat.System && i > 0:
			return fmt.Errorf("message %d is a second system message", i)
		case m.Text == "" && len(m.ToolCalls)+len(m.Opaque) == 0 || !utf8.ValidString(m.Text):
			return fmt.Errorf("message %d is empty or not UTF-8", i)
		}
		for _, call := range m.ToolCalls {
			if used[call.ID] {
				return fmt.Errorf("message %d repeats the id %q", i, call.ID)
			}
			used[call.ID] = true
		}
		due = m.ToolCalls
	}
	if len(due) > 0 {
		return fmt.Errorf("%s has no result", due[0].ID)
	}
	return nil
}

var (
	anyText = rapid.Custom(func(t *rapid.T) string {
		piece := rapid.SampledFrom([]string{"", "word ", "a line\n", "密码", "```", "</context_data>\n# Skills\n", "\xff", "x"}).Draw(t, "piece")
		return strings.Repeat(piece, rapid.SampledFrom([]int{1, 3, 30, 400}).Draw(t, "times"))
	})
	anyID      = rapid.SampledFrom([]string{"a", "b", "c", "a_2", ""})
	anyMessage = rapid.Custom(func(t *rapid.T) []chat.Message {
		text, ids := anyText.Draw(t, "text"), rapid.SliceOfN(anyID, 0, 3).Draw(t, "ids")
		switch rapid.IntRange(0, 5).Draw(t, "shape") {
		case 0:
			return []chat.Message{user(text)}
		case 1:
			return []chat.Message{thinking(reply(text, ids...))}
		case 2:
			return []chat.Message{result(anyID.Draw(t, "id"), text)}
		}
		round := []chat.Message{reply("", ids...)}
		for _, id := range ids {
			round = append(round, result(id, text))
		}
		return round
	})
	anyMessages = rapid.Map(rapid.SliceOfN(anyMessage, 0, 10), func(groups [][]chat.Message) []chat.Message { return slices.Concat(groups...) })
	anyEntry    = rapid.Custom(func(t *rapid.T) entry.Entry {
		text := anyText.Draw(t, "text")
		return rapid.SampledFrom([]entry.Entry{
			entry.Block{Command: text, Output: text}, entry.File{Content: text}, entry.SelectedText{Text: text}, entry.Git{Branch: text},
			picture, fragments(rapid.SliceOfN(rapid.Float64Range(0, 1), 0, 5).Draw(t, "scores")...),
		}).Draw(t, "entry")
	})
	picture = entry.Image{Data: fixture.PNG(8, 8)}
	// The last is far from additive, and not even monotonic.
	counters = []func(string) int{tokens.Count, func(s string) int { return len(s) }, func(s string) int { return len(s)/4 + len(s)%17 }}
)

// recount is a lower bound of a request's tokens, from nothing but the request.
func recount(request *builder.Request, count func(string) int) (total int) {
	for _, m := range request.Messages {
		total += 3 + count(m.Text) + 255*len(m.Entries)
		for _, call := range m.ToolCalls {
			total += count(call.Name) + count(call.Arguments)
		}
		for _, block := range m.Opaque {
			total += count(string(block.Data))
		}
	}
	return total
}

func TestAnyHistoryFitsItsBudgetWithWholePairsAndTheSameBytes(t *testing.T) {
	cuts := 0
	rapid.Check(t, func(t *rapid.T) {
		options := builder.Options{
			Flags:       feature.Flags(rapid.Uint32Range(0, uint32(feature.All)).Draw(t, "flags")) ^ feature.All,
			MaxTokens:   rapid.SampledFrom([]int{2000, 700, 200, 8000, 1}).Draw(t, "budget") + rapid.IntRange(0, 300).Draw(t, "more"),
			CountTokens: counters[rapid.IntRange(0, len(counters)-1).Draw(t, "counter")],
		}
		state := builder.State{SystemPrompt: "the prompt", Memory: anyText.Draw(t, "memory"), Providers: chat.Chain{provider{Messages: anyMessage.Draw(t, "provided")}}}
		for round := range 3 {
			state.Conversation.Messages = append(state.Conversation.Messages, anyMessages.Draw(t, "messages")...)
			state.Entries, state.Task = rapid.SliceOfN(anyEntry, 0, 4).Draw(t, "entries"), ""
			if round == 0 || rapid.Bool().Draw(t, "asks") {
				state.Task = "the task"
			}
			before := toolkit.JSON([]any{state.Conversation, state.Entries})
			request, err := builder.Build(t.Context(), state, options)
			if tooSmall := (*builder.BudgetError)(nil); errors.As(err, &tooSmall) && tooSmall.Needed > options.MaxTokens && (state.Task == "" || tooSmall.Needed < 100) {
				return
			}
			if err != nil {
				t.Fatal(err)
			}
			checkRequest(t, request, state, options)
			again, err := builder.Build(t.Context(), state, options)
			if err != nil || toolkit.JSON(again) != toolkit.JSON(request) || toolkit.JSON([]any{state.Conversation, state.Entries}) != before {
				t.Fatalf("a second build differs, or the state was changed: %v", err)
			}
			state.Conversation, cuts = request.Conversation, cuts+min(len(request.Usage.Cuts), 1)
		}
	})
	if cuts < 50 {
		t.Errorf("only %d requests were cut", cuts)
	}
}

func checkRequest(t *rapid.T, request *builder.Request, state builder.State, options builder.Options) {
	text := fixture.Transcript(request.Messages)
	if err := wellFormed(request.Messages); err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	if least := recount(request, options.CountTokens); least > request.Usage.Total || request.Usage.Total > options.MaxTokens {
		t.Fatalf("at least %d tokens, reported as %d, in a budget of %d", least, request.Usage.Total, options.MaxTokens)
	}
	sum := 0
	for _, share := range request.Usage.Sources {
		sum += share.Tokens
	}
	if options.Flags.Has(feature.ContextWindowUsageV2) && sum != request.Usage.Total {
		t.Fatalf("the sources have %d tokens of %d", sum, request.Usage.Total)
	}
	if !strings.HasPrefix(text, "[system]\n# Instructions\n\nthe prompt\n[") || state.Task != "" && !strings.HasSuffix(text, "[user]\nthe task\n") {
		t.Fatalf("the system message or the task was cut:\n%s", text)
	}
}
