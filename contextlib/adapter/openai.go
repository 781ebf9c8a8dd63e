package adapter

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"

	"github.com/codeindex-go/indexer/contextlib/builder"
	"github.com/codeindex-go/indexer/contextlib/chat"
)

const formatOpenAI = "openai"

// OpenAI returns the body for POST /v1/chat/completions.
func OpenAI(request *builder.Request, options Options) ([]byte, error) {
	messages := make([]object, len(request.Messages))
	for i, m := range request.Messages {
		var err error
		if messages[i], err = openAIMessage(m); err != nil {
			return nil, fmt.Errorf("message %d: %w", i+1, err)
		}
	}
	body := object{"messages": messages}
	tools, err := describe(request.Tools, "parameters")
	if err != nil {
		return nil, err
	}
	for i, function := range tools {
		tools[i] = object{"type": "function", "function": function}
	}
	if options.MaxReplyTokens > 0 {
		body["max_completion_tokens"] = options.MaxReplyTokens
	}
	return options.encode(body, tools)
}

func openAIMessage(m chat.Message) (object, error) {
	message := object{}
	for _, block := range m.Opaque {
		if block.Format != formatOpenAI {
			continue
		}
		var fields map[string]json.RawMessage
		if err := json.Unmarshal(block.Data, &fields); err != nil {
			return nil, fmt.Errorf("an opaque block is not a JSON object: %w", err)
		}
		for key, value := range fields {
			message[key] = value
		}
	}
	if message["role"] = m.Role; m.Text != "" || len(m.ToolCalls) == 0 {
		message["content"] = m.Text
	}
	if m.Role == chat.ToolResult {
		message["tool_call_id"] = m.CallID
	}
	var parts, calls []object
	for _, image := range imagesOf(m) {
		url := "data:" + image.MediaType + ";base64," + base64.StdEncoding.EncodeToString(image.Data)
		parts = append(parts, object{"type": "image_url", "image_url": object{"url": url}})
	}
	if parts != nil {
		message["content"] = append(parts, object{"type": "text", "text": m.Text})
	}
	for _, call := range m.ToolCalls {
		calls = append(calls, object{"id": call.ID, "type": "function", "function": object{"name": call.Name, "arguments": cmp.Or(call.Arguments, "{}")}})
	}
	if calls != nil {
		message["tool_calls"] = calls
	}
	return message, nil
}

// OpenAIReply returns the message of a response's first choice. The reasoning
// fields of compatible servers become an opaque block, which [OpenAI] sends back.
// A reply that ended early gives [ErrCutOff] or [ErrRefused].
func OpenAIReply(body []byte) (chat.Message, error) {
	type reasoning struct {
		Content json.RawMessage `json:"reasoning_content,omitempty"`
		Details json.RawMessage `json:"reasoning_details,omitempty"`
	}
	var response struct {
		Choices []struct {
			FinishReason string `json:"finish_reason"`
			Message      struct {
				reasoning
				Text      string `json:"content"`
				Refusal   string
				ToolCalls []struct {
					ID       string
					Function struct {
						Name      string
						Arguments json.RawMessage
					}
				} `json:"tool_calls"`
			}
		}
	}
	if err := decodeReply(body, &response); err != nil {
		return chat.Message{}, err
	}
	if len(response.Choices) == 0 {
		return chat.Message{}, fmt.Errorf("the response %.200q has no choices", body)
	}
	got := response.Choices[0].Message
	reply := chat.Message{Role: chat.Assistant, Text: cmp.Or(got.Text, got.Refusal)}
	for _, call := range got.ToolCalls {
		var arguments string
		if json.Unmarshal(call.Function.Arguments, &arguments) != nil {
			arguments = string(call.Function.Arguments) // some servers send the object itself
		}
		reply.ToolCalls = append(reply.ToolCalls, chat.ToolCall{ID: call.ID, Name: call.Function.Name, Arguments: arguments})
	}
	if isSet(got.Content) || isSet(got.Details) {
		data, err := json.Marshal(got.reasoning)
		if err != nil {
			return chat.Message{}, err
		}
		reply.Opaque = []chat.Opaque{{Format: formatOpenAI, Data: data}}
	}
	if got.Refusal != "" {
		return stopped(reply, "refusal", got.Refusal)
	}
	return stopped(reply, response.Choices[0].FinishReason, "")
}
