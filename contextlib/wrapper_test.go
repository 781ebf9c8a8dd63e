package contextlib_test

import (
	"context"
	"testing"

	"github.com/codeindex-go/indexer/contextlib/chat"
	"github.com/codeindex-go/indexer/contextlib/codebase"
	"github.com/codeindex-go/indexer/contextlib/entry"
	"github.com/codeindex-go/indexer/contextlib/internal/fixture"
	"github.com/codeindex-go/indexer/contextlib/workspace"
)

// wrapper is a host's provider around another, with no method Scope.
type wrapper func(context.Context, chat.Turn) (chat.Contribution, error)

func (wrapper) Name() string { return "wrapper" }
func (wrapper) Kind() string { return "host" }
func (w wrapper) Provide(ctx context.Context, turn chat.Turn) (chat.Contribution, error) {
	return w(ctx, turn)
}

func TestAWrappedWorkspaceStillConfinesTheCode(t *testing.T) {
	configFor, mono := monorepo(t)
	config := configFor(workspace.DenyOutside)
	inner, calls := config.Providers[0], 0
	onlyTools := wrapper(func(ctx context.Context, turn chat.Turn) (chat.Contribution, error) {
		calls++
		got, err := inner.Provide(ctx, turn)
		return chat.Contribution{Tools: got.Tools}, err
	})
	for name, providers := range map[string][]chat.Provider{
		"a new contribution": {onlyTools},
		"a new context": {wrapper(func(_ context.Context, turn chat.Turn) (chat.Contribution, error) {
			calls++
			return inner.Provide(t.Context(), turn)
		})},
		"a chain of its own": {wrapper(func(ctx context.Context, turn chat.Turn) (chat.Contribution, error) {
			_, err := chat.Chain{onlyTools}.Run(ctx, turn)
			return chat.Contribution{}, err
		})},
		"after the code tools": {codebase.NewProvider(config.Index, config.Dir), onlyTools},
	} {
		t.Run(name, func(t *testing.T) {
			config.Providers, calls = providers, 0
			session := open(t, config)
			request := ask(t, session, "upload a parcel")
			equal(t, calls, 1)
			equal(t, entries[entry.Codebase](request), []entry.Codebase{{Path: mono, Name: "mono"}})
			fixture.Contains(t, text(request), "func RetryUpload")
			fixture.Lacks(t, text(request), "func AcceptUpload", "func BillUpload")
			fixture.Contains(t, lastText(round(t, session, "find_definition", `{"name":"AcceptUpload","repo":"other"}`)), outsideScope, "refuses")
		})
	}
}
