package builder_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/codeindex-go/indexer/contextlib/builder"
	"github.com/codeindex-go/indexer/contextlib/chat"
	"github.com/codeindex-go/indexer/contextlib/entry"
	"github.com/codeindex-go/indexer/contextlib/feature"
	"github.com/codeindex-go/indexer/contextlib/internal/fixture"
)

func TestSystemMessageAndTaskAreNeverCut(t *testing.T) {
	state := fullState()
	state.Task = lines("task", 50)
	whole, _ := build(t, state, within(0))
	_, err := builder.Build(t.Context(), state, within(100))
	var tooSmall *builder.BudgetError
	if !errors.As(err, &tooSmall) {
		t.Fatalf("got %v", err)
	}
	fixture.Contains(t, err.Error(), "100 tokens", "project rules", "task", "raise the budget")
	if _, text := build(t, state, within(tooSmall.Needed)); text != fixture.Transcript([]chat.Message{whole.Messages[0], user(state.Task)}) {
		t.Errorf("got %s", text)
	}
	if _, err := builder.Build(t.Context(), state, within(tooSmall.Needed-1)); !errors.As(err, &tooSmall) {
		t.Errorf("one token less gave %v", err)
	}
}

func TestFragmentsDropWholeLowestScoreFirst(t *testing.T) {
	state := builder.State{Task: "go", Entries: entry.List{fragments(3, 1, 4, 2)}}
	whole, _ := build(t, state, within(0))
	request, text := build(t, state, within(whole.Usage.Total*2/3))
	fixture.Contains(t, text, lines("score4", 20), lines("score3", 20))
	fixture.Lacks(t, text, "score1", "score2")
	fixture.Contains(t, fmt.Sprint(request.Usage.Cuts), "/r/score1:1-20", "lowest score", "/r/score2:1-20")
	if diff := cmp.Diff(entry.List{fragments(4, 3)}, request.Entries); diff != "" {
		t.Error(diff)
	}
}

func TestLongOutputKeepsItsHeadAndTailAndSparesTheRest(t *testing.T) {
	for name, state := range map[string]builder.State{
		"block":  {Conversation: history(turns(2)...), Task: "why", Entries: entry.List{entry.Block{Command: "make", Output: lines("log", 5000)}}},
		"result": {Conversation: history(append(turns(2), user("why"), reply("", "x"), result("x", lines("log", 5000)))...)},
	} {
		request, text := build(t, state, within(2000))
		fixture.Contains(t, text, "[user]\nquestion 0.", "log line 1.\n", "cut to fit", "log line 5000.\n")
		if fixture.Lacks(t, text, "line 2500."); request.Usage.Total < 1400 {
			t.Errorf("%s: only %d tokens are used", name, request.Usage.Total)
		}
	}
}

func TestTokenCounterCanBeReplaced(t *testing.T) {
	options := within(3000)
	options.CountTokens = func(text string) int { return len(text) }
	if _, text := build(t, builder.State{Task: "go", Entries: entry.List{entry.File{Content: lines("a", 400)}}}, options); len(text) > 3000 || len(text) < 1500 {
		t.Errorf("%d bytes", len(text))
	}
}

func TestOldTurnsWithAndWithoutSummarization(t *testing.T) {
	state, options := builder.State{Conversation: history(turns(60)...), Task: "go"}, within(3000)
	_, text := build(t, state, options)
	fixture.Contains(t, text, "[user]\nA summary", "user: question 0.\ncalled: look {}\nassistant: answer 0.", "[user]\nquestion 59.")

	var given string
	calls := 0
	options.Summarize = func(_ context.Context, old []chat.Message, _ int) (string, error) {
		given, calls = fixture.Transcript(old), calls+1
		return "the host's digest" + lines("padding", 500), nil
	}
	request, text := build(t, state, options)
	fixture.Contains(t, text, "the host's digest")
	fixture.Contains(t, given, "question 0.", "output line 5.")
	fixture.Lacks(t, text+given[len(given)-20:], "question 0.", "answer 59.\n[assistant]")
	next := builder.State{Conversation: request.Conversation, Task: "and on"}
	next.Conversation.Messages = append(next.Conversation.Messages, turns(1)[1:]...)
	if _, after := build(t, next, options); calls != 1 || !strings.HasPrefix(after, text) {
		t.Errorf("the next turn was cut again, with %d summaries in all", calls)
	}

	options.Summarize = func(context.Context, []chat.Message, int) (string, error) { return "", io.EOF }
	request, text = build(t, state, options)
	fixture.Contains(t, text, "user: question 0.")
	fixture.Warned(t, request.Warnings, "history", "summarizer", "EOF")

	options.Flags &^= feature.SummarizationViaMessageReplacement
	_, text = build(t, state, options)
	fixture.Contains(t, text, "[user]\n[Earlier messages were dropped here, to fit the context window.]\n[user]\nquestion ", "question 59.")
	fixture.Lacks(t, text, "question 0.", "summary")
}

func TestALongTurnKeepsItsTaskAndLatestRound(t *testing.T) {
	messages := []chat.Message{user("the task")}
	for i := range 80 {
		messages = append(messages, reply("", fmt.Sprint("c", i)), result(fmt.Sprint("c", i), lines(fmt.Sprint("round", i), 4)))
	}
	_, text := build(t, builder.State{Conversation: history(messages...)}, within(1500))
	fixture.Contains(t, text, "[user]\nthe task\n[user]\nA summary", lines("round79", 4))
	fixture.Lacks(t, text, "round0 ")
}

func TestUsageWithAndWithoutContextWindowUsageV2(t *testing.T) {
	state := fullState()
	state.Entries[1] = fragments(1, 2, 3, 4, 5, 6, 7, 8)
	whole, _ := build(t, state, within(0))
	fixture.Contains(t, fmt.Sprint(whole.Usage.Sources), strings.Fields(`framing tools system_prompt agent_rules project_rules skills providers
		memory conversation tool_results attachments environment fragments task`)...)
	on, _ := build(t, state, within(1200))
	if cut := on.Usage.Cuts[0]; cut.Source != "fragments" || cut.What != "/r/score1:1-20" || cut.Why == "" || cut.Tokens < 100 || whole.Usage.Cuts != nil {
		t.Errorf("cut %+v", on.Usage.Cuts)
	}
	off, _ := build(t, state, builder.Options{Flags: feature.All &^ feature.ContextWindowUsageV2, MaxTokens: 1200})
	if diff := cmp.Diff(builder.Usage{Budget: 1200, Total: on.Usage.Total}, off.Usage); diff != "" {
		t.Error(diff)
	}
	fixture.Warned(t, off.Warnings, "budget", "were cut")
}
