// Package adapter encodes a request for OpenAI's Chat Completions or Anthropic's
// Messages, and decodes the reply. It calls no service.
package adapter

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"

	"github.com/codeindex-go/indexer/contextlib/chat"
	"github.com/codeindex-go/indexer/contextlib/entry"
)

// Options are the parts of a body that are not context.
type Options struct {
	// Model is required.
	Model string
	// MaxReplyTokens limits the reply. Anthropic needs a limit, and gets 4,096 by default.
	MaxReplyTokens int
	// Extra holds further fields of the body, such as "tool_choice". They override ours.
	Extra map[string]any
}

// object is a JSON object. Its keys are encoded in order, so equal requests give equal bytes.
type object = map[string]any

func (o Options) encode(body object, tools []object) ([]byte, error) {
	if o.Model == "" {
		return nil, errors.New("the request has no model; name one in the adapter's options")
	}
	body["model"] = o.Model
	if tools != nil {
		body["tools"] = tools
	}
	maps.Copy(body, o.Extra)
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(body); err != nil {
		return nil, fmt.Errorf("the request does not encode as JSON: %w", err)
	}
	return out.Bytes(), nil
}

// describe returns each tool's name and description, and its schema under schemaKey.
func describe(tools []chat.Tool, schemaKey string) (all []object, err error) {
	for _, tool := range tools {
		spec := tool.Spec()
		if spec.Name == "" || len(spec.Name) > 64 || plainName(spec.Name) != spec.Name {
			return nil, fmt.Errorf("%q is no name for a tool; use up to 64 letters, digits, _ and -", spec.Name)
		}
		if len(spec.Schema) == 0 {
			spec.Schema = json.RawMessage(`{"type":"object","properties":{}}`)
		}
		if !isObject(spec.Schema) {
			return nil, fmt.Errorf("the schema of the tool %s is not a JSON object", spec.Name)
		}
		described := object{"name": spec.Name, schemaKey: spec.Schema}
		if spec.Description != "" {
			described["description"] = spec.Description
		}
		all = append(all, described)
	}
	return all, nil
}

// plainName replaces what vendors refuse in a name or an id.
func plainName(name string) string {
	plain := []byte(name)
	for i, c := range plain {
		if letter := c | 0x20; c != '-' && (c < '0' || c > '9') && (letter < 'a' || letter > 'z') {
			plain[i] = '_'
		}
	}
	return string(plain)
}

func isObject(data []byte) bool {
	return bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")) && json.Valid(data)
}

func isSet(field json.RawMessage) bool { return len(field) > 0 && string(field) != "null" }

func imagesOf(m chat.Message) (images []entry.Image) {
	for _, e := range m.Entries {
		if image, ok := e.(entry.Image); ok {
			images = append(images, image)
		}
	}
	return images
}

// decodeReply reads a response into reply, or returns the error that the service sent instead.
func decodeReply(body []byte, reply any) error {
	var failure struct{ Error json.RawMessage }
	if json.Unmarshal(body, &failure) == nil && isSet(failure.Error) {
		return fmt.Errorf("the service answered with an error: %.500s", failure.Error)
	}
	if err := json.Unmarshal(body, reply); err != nil {
		return fmt.Errorf("the response %.200q is not a reply: %w", body, err)
	}
	return nil
}
