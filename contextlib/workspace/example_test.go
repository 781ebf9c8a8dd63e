package workspace_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"

	"github.com/codeindex-go/indexer/contextlib/chat"
	"github.com/codeindex-go/indexer/contextlib/workspace"
)

// existsTool is a host's own tool that keeps to the workspace's scope.
type existsTool struct{ scope workspace.Scope }

func (existsTool) WithScope(scope workspace.Scope) chat.Tool { return existsTool{scope} }

func (existsTool) Spec() chat.ToolSpec {
	return chat.ToolSpec{Name: "exists", Schema: json.RawMessage(`{"type":"object","properties":{"path":{"type":"string"}}}`)}
}

func (t existsTool) Call(ctx context.Context, call chat.ToolCall) (string, error) {
	var args struct{ Path string }
	if err := json.Unmarshal([]byte(call.Arguments), &args); err != nil {
		return "", err
	}
	place, err := t.scope.Open(ctx, args.Path)
	if err != nil {
		return "", err // a refusal, or a request for approval
	}
	defer place.Close()
	_, err = place.Dir.Stat(place.Name)
	return fmt.Sprintf(`{"scope":%q,"exists":%t}`, place.Scope, err == nil), nil
}

func ExampleProvider_Add() {
	ctx := context.Background()
	provider, err := workspace.New(workspace.Scope{Name: "here", Root: ".", Policy: workspace.DenyOutside}, workspace.Options{})
	if err != nil {
		log.Fatal(err)
	}
	provider.Add(existsTool{})

	// A session does the rest by itself.
	offered, err := provider.Provide(ctx, chat.Turn{})
	if err != nil {
		log.Fatal(err)
	}
	exists := offered.Tools[len(offered.Tools)-1]
	fmt.Println(exists.Call(ctx, chat.ToolCall{Arguments: `{"path":"workspace.go"}`}))
	_, err = exists.Call(ctx, chat.ToolCall{Arguments: `{"path":"../session.go"}`})
	fmt.Println(errors.Is(err, workspace.ErrOutside))
	// Output:
	// {"scope":"workspace","exists":true} <nil>
	// true
}
