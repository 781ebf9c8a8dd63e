package adapter

import (
	"cmp"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"strings"

	"github.com/codeindex-go/indexer/contextlib/builder"
	"github.com/codeindex-go/indexer/contextlib/chat"
)

const formatAnthropic = "anthropic"

type anthropicMessage struct {
	Role    chat.Role `json:"role"`
	Content []any     `json:"content"`
}

// Anthropic returns the body for POST /v1/messages. Neighbours of one role are
// joined, and the system message and the end of the request are marked for the cache.
func Anthropic(request *builder.Request, options Options) ([]byte, error) {
	body := object{"max_tokens": cmp.Or(options.MaxReplyTokens, 4096)}
	var messages []anthropicMessage
	for _, m := range request.Messages {
		role, blocks := chat.User, anthropicBlocks(m)
		if m.Role == chat.Assistant {
			role = chat.Assistant
		}
		switch last := len(messages) - 1; {
		case len(blocks) == 0:
		case m.Role == chat.System:
			body["system"] = cached(blocks)
		case last >= 0 && messages[last].Role == role:
			messages[last].Content = append(messages[last].Content, blocks...)
		case last < 0 && role == chat.Assistant: // the user must speak first
			messages = append(messages, anthropicMessage{chat.User, appendText(nil, "[The conversation begins.]")}, anthropicMessage{role, blocks})
		default:
			messages = append(messages, anthropicMessage{role, blocks})
		}
	}
	if len(messages) == 0 {
		return nil, builder.ErrNothingToSend
	}
	cached(messages[len(messages)-1].Content)
	body["messages"] = messages
	tools, err := describe(request.Tools, "input_schema")
	if err != nil {
		return nil, err
	}
	return options.encode(body, tools)
}

// cached marks the last block as the end of a prefix for the prompt cache. An opaque block must stay as it is.
func cached(blocks []any) []any {
	if last, ours := blocks[len(blocks)-1].(object); ours {
		last["cache_control"] = object{"type": "ephemeral"}
	}
	return blocks
}

func appendText(blocks []any, text string) []any {
	if strings.TrimSpace(text) == "" { // the service refuses a blank block
		return blocks
	}
	return append(blocks, object{"type": "text", "text": text})
}

func anthropicBlocks(m chat.Message) (blocks []any) {
	if m.Role == chat.ToolResult {
		result := object{"type": "tool_result", "tool_use_id": anthropicID(m.CallID), "content": appendText([]any{}, m.Text)}
		if m.IsError {
			result["is_error"] = true
		}
		return []any{result}
	}
	for _, image := range imagesOf(m) {
		blocks = append(blocks, object{"type": "image", "source": object{"type": "base64", "media_type": image.MediaType, "data": image.Data}})
	}
	// Opaque blocks go back where they were, among the text and the calls.
	text, calls := 0, 0
	advance := func(toText, toCalls int) {
		toText = min(max(toText, text), len(m.Text))
		blocks, text = appendText(blocks, m.Text[text:toText]), toText
		for ; calls < min(toCalls, len(m.ToolCalls)); calls++ {
			call := m.ToolCalls[calls]
			blocks = append(blocks, object{"type": "tool_use", "id": anthropicID(call.ID), "name": call.Name, "input": anthropicInput(call.Arguments)})
		}
	}
	for _, block := range m.Opaque {
		if block.Format == formatAnthropic {
			advance(block.AfterText, block.AfterCalls)
			blocks = append(blocks, block.Data)
		}
	}
	advance(len(m.Text), len(m.ToolCalls))
	return blocks
}

// anthropicID makes another vendor's id acceptable, and keeps distinct ones apart.
func anthropicID(id string) string {
	if plain := plainName(id); plain != id {
		return fmt.Sprintf("%s_%08x", plain, crc32.ChecksumIEEE([]byte(id)))
	}
	return id
}

func anthropicInput(arguments string) any {
	switch {
	case isObject([]byte(arguments)):
		return json.RawMessage(arguments)
	case strings.TrimSpace(arguments) == "":
		return object{}
	}
	return object{"invalid_arguments": arguments}
}

// AnthropicReply returns a response as a message. Blocks other than text and tool
// calls, such as thinking, become opaque blocks, which [Anthropic] sends back.
// A reply that ended early gives [ErrCutOff], [ErrRefused] or [ErrPaused].
func AnthropicReply(body []byte) (chat.Message, error) {
	var response struct {
		Content     []json.RawMessage
		StopReason  string                       `json:"stop_reason"`
		StopDetails struct{ Explanation string } `json:"stop_details"`
	}
	if err := decodeReply(body, &response); err != nil {
		return chat.Message{}, err
	}
	if response.Content == nil && response.StopReason != "refusal" {
		return chat.Message{}, fmt.Errorf("the response %.200q has no content", body)
	}
	reply := chat.Message{Role: chat.Assistant}
	for _, raw := range response.Content {
		var block struct {
			Type, Text, ID, Name string
			Input                json.RawMessage
		}
		if err := json.Unmarshal(raw, &block); err != nil {
			return chat.Message{}, fmt.Errorf("the response has a bad block %.200q: %w", raw, err)
		}
		switch block.Type {
		case "text":
			reply.Text += block.Text
		case "tool_use":
			reply.ToolCalls = append(reply.ToolCalls, chat.ToolCall{ID: block.ID, Name: block.Name, Arguments: string(block.Input)})
		default:
			reply.Opaque = append(reply.Opaque, chat.Opaque{Format: formatAnthropic, Data: raw, AfterText: len(reply.Text), AfterCalls: len(reply.ToolCalls)})
		}
	}
	return stopped(reply, response.StopReason, response.StopDetails.Explanation)
}
