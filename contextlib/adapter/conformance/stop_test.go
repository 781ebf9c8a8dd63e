package conformance

import (
	"errors"
	"fmt"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"

	"github.com/codeindex-go/indexer/contextlib/adapter"
	"github.com/codeindex-go/indexer/contextlib/chat"
	"github.com/codeindex-go/indexer/contextlib/internal/fixture"
)

func checkStop(t *testing.T, reason string, reply chat.Message, err, want error) {
	t.Helper()
	for _, kind := range []error{adapter.ErrCutOff, adapter.ErrContextWindow, adapter.ErrRefused, adapter.ErrPaused} {
		if errors.Is(err, kind) != errors.Is(want, kind) || (err == nil) != (want == nil) {
			t.Errorf("%s gave %v, want %v", reason, err, want)
		}
	}
	runs := want == nil || errors.Is(want, adapter.ErrPaused)
	if reply.Role != chat.Assistant || reply.Text != "Writing." || (len(reply.ToolCalls) == 1) != runs {
		t.Errorf("%s gave %+v", reason, reply)
	}
}

func TestOnlyAFinishedReplyHasCalls(t *testing.T) {
	for reason, want := range map[anthropic.BetaStopReason]error{
		anthropic.BetaStopReasonEndTurn: nil, anthropic.BetaStopReasonToolUse: nil, anthropic.BetaStopReasonStopSequence: nil,
		anthropic.BetaStopReasonMaxTokens: adapter.ErrCutOff, anthropic.BetaStopReasonModelContextWindowExceeded: adapter.ErrContextWindow,
		anthropic.BetaStopReasonRefusal: adapter.ErrRefused, anthropic.BetaStopReasonPauseTurn: adapter.ErrPaused, anthropic.BetaStopReasonCompaction: adapter.ErrPaused,
	} {
		reply, err := adapter.AnthropicReply(fmt.Appendf(nil, `{"stop_reason":%q,"content":[{"type":"text","text":"Writing."},`+
			`{"type":"tool_use","id":"a","name":"write_file","input":{"path":"a","content":"half"}}]}`, reason))
		checkStop(t, string(reason), reply, err, want)
	}
	for reason, want := range map[string]error{
		"stop": nil, "tool_calls": nil, "eos": nil, "length": adapter.ErrCutOff, "content_filter": adapter.ErrRefused,
		"MAX_TOKENS": adapter.ErrCutOff, "error": adapter.ErrCutOff, "abort": adapter.ErrCutOff, "insufficient_system_resource": adapter.ErrCutOff,
		"model_length": adapter.ErrContextWindow, "SAFETY": adapter.ErrRefused,
	} {
		reply, err := adapter.OpenAIReply(fmt.Appendf(nil, `{"choices":[{"finish_reason":%q,"message":{"content":"Writing.",`+
			`"tool_calls":[{"id":"a","function":{"name":"write_file","arguments":"{}"}}]}}]}`, reason))
		checkStop(t, reason, reply, err, want)
	}
}

func TestARefusalIsNoEmptyReply(t *testing.T) {
	for _, c := range []struct {
		decode     func([]byte) (chat.Message, error)
		body, want string
	}{
		{adapter.OpenAIReply, `{"choices":[{"finish_reason":"stop","message":{"content":null,"refusal":"I cannot."}}]}`, "I cannot."},
		{adapter.OpenAIReply, `{"choices":[{"finish_reason":"content_filter","message":{"content":null}}]}`, "content_filter"},
		{adapter.AnthropicReply, `{"stop_reason":"refusal","stop_details":{"explanation":"Not allowed."},"content":[]}`, "Not allowed."},
		{adapter.AnthropicReply, `{"stop_reason":"refusal","stop_details":null}`, "refusal"},
	} {
		_, err := c.decode([]byte(c.body))
		if fixture.Contains(t, fmt.Sprint(err), c.want); !errors.Is(err, adapter.ErrRefused) {
			t.Errorf("%s gave %v", c.body, err)
		}
	}
	_, err := adapter.OpenAIReply([]byte(`{"choices":[{"finish_reason":"overloaded","message":{}}]}`))
	fixture.Contains(t, fmt.Sprint(err), "empty", "overloaded")
}
