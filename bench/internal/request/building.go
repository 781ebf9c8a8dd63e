package request

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/codeindex-go/indexer/bench/internal/harness"
	"github.com/codeindex-go/indexer/contextlib/builder"
	"github.com/codeindex-go/indexer/contextlib/chat"
	"github.com/codeindex-go/indexer/contextlib/feature"
)

// measureBuilding times the builder alone. It is linear if the time for one message stays level.
func measureBuilding(ctx context.Context, report *harness.Report) error {
	for _, series := range []struct {
		name   string
		budget int
	}{{"all kept", 1 << 30}, {"cut to 4,000 tokens", 4000}} {
		var first time.Duration
		const fewest = 100
		for _, n := range []int{fewest, 1000, 10000} {
			state := builder.State{SystemPrompt: "Answer briefly.", Conversation: conversation(n), Task: "And what now?"}
			// A history's secrets are masked once, by the request in which it entered.
			earlier, err := builder.Build(ctx, builder.State{Conversation: state.Conversation}, builder.Options{MaxTokens: 1 << 30})
			if err != nil {
				return err
			}
			state.Conversation = earlier.Conversation
			times, err := harness.Warm(30, 300*time.Millisecond, func(int) (time.Duration, error) {
				return harness.Timed(func() error {
					_, err := builder.Build(ctx, state, builder.Options{Flags: feature.All, MaxTokens: series.budget})
					return err
				})
			})
			if err != nil {
				return err
			}
			row := harness.Time(fmt.Sprintf("Build, %d messages, %s", n, series.name), times.Median())
			if n == fewest {
				first = times.Median()
			} else {
				row = row.Beside("linear from 100", first.Seconds()*float64(n)/fewest).RatioAtMost(2)
			}
			report.Add(row)
		}
	}
	return nil
}

// conversation is turns of a question, a call, its result of about 1 KB, and an answer.
func conversation(messages int) (c chat.Conversation) {
	for i := 0; len(c.Messages) < messages; i++ {
		id := fmt.Sprint("call_", i)
		c.Messages = append(c.Messages,
			chat.Message{Role: chat.User, Text: fmt.Sprintf("Why does step %d of the upload fail when the connection drops?", i)},
			chat.Message{Role: chat.Assistant, ToolCalls: []chat.ToolCall{{ID: id, Name: "read_file", Arguments: fmt.Sprintf(`{"path":"steps/%d.go"}`, i)}}},
			chat.Message{Role: chat.ToolResult, CallID: id, Text: strings.Repeat(fmt.Sprintf("\tif err := send(ctx, parcels[%d]); err != nil {\n\t\treturn err\n\t}\n", i), 16)},
			chat.Message{Role: chat.Assistant, Text: "It returns the first error, and never tries again."})
	}
	return c
}
