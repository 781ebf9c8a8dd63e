package toolkit

import (
	"context"
	"errors"
	"slices"

	"github.com/codeindex-go/indexer/contextlib/chat"
)

// ErrDenied is what the model is told of a call that the user did not approve.
var ErrDenied = errors.New("the user denied this call; do not try it another way")

type approvedKey struct{}

// CallApproved runs a tool with the paths that the user approved for this one call.
// If the tool asks for approval, the request that is returned names the call.
func CallApproved(ctx context.Context, tool chat.Tool, call chat.ToolCall, paths []string) (string, error) {
	result, err := tool.Call(context.WithValue(ctx, approvedKey{}, slices.Clone(paths)), call)
	if request, paused := errors.AsType[*chat.Approval](err); paused {
		return "", &chat.Approval{Call: call, Reason: request.Reason, Paths: request.Paths}
	}
	return result, err
}

// NeedApproval returns a request for approval, unless the running call has it for all of paths.
// The request repeats the paths that are approved already, since the call will run again from its start.
func NeedApproval(ctx context.Context, reason string, paths ...string) error {
	approved, _ := ctx.Value(approvedKey{}).([]string)
	missing := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return slices.Contains(approved, path) })
	if len(missing) == 0 {
		return nil
	}
	return &chat.Approval{Reason: reason, Paths: slices.Concat(approved, missing)}
}
