package chat

import (
	"context"
	"fmt"
	"slices"

	"github.com/codeindex-go/indexer/contextlib/feature"
)

// Provider adds to a request before each call of the model.
type Provider interface {
	Name() string
	// Kind is the sort of provider, such as "workspace".
	Kind() string
	Provide(ctx context.Context, turn Turn) (Contribution, error)
}

// Turn is what a provider may look at.
type Turn struct {
	// Task is the user's new query. It is empty in the tool rounds that follow.
	Task  string
	Flags feature.Flags
	// Conversation is never nil. A provider may write to its Values, and only read the rest.
	Conversation *Conversation
	// Providers is the chain that is running.
	Providers Chain
}

// Contribution is what a provider adds.
type Contribution struct {
	// Instructions go in the system message. Keep them the same from call to call, so that caches hit.
	Instructions string
	Tools        []Tool
	// Messages follow the history and enter it, unless the same ones are there already.
	Messages []Message
	// ReplaceHistory puts Messages in place of the history.
	ReplaceHistory bool
	Warnings       []Warning
}

// Chain is providers that run in order.
type Chain []Provider

// Run returns one contribution for each provider. A history that one replaces
// is replaced in turn.Conversation, where the next sees it. A provider that
// fails, or a tool whose name is taken, is left out with a warning.
func (c Chain) Run(ctx context.Context, turn Turn) ([]Contribution, error) {
	if turn.Conversation == nil {
		turn.Conversation = &Conversation{}
	}
	turn.Providers = c
	all, owners := make([]Contribution, len(c)), map[string]string{}
	for i, provider := range c {
		got, err := provider.Provide(ctx, turn)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if err != nil {
			got = Contribution{Warnings: []Warning{{AboutProvider, provider.Name(), fmt.Sprintf("the provider failed and is left out: %v", err)}}}
		}
		got.Tools = slices.DeleteFunc(slices.Clone(got.Tools), func(tool Tool) bool {
			name := tool.Spec().Name
			owner, taken := owners[name]
			if !taken {
				owners[name] = provider.Name()
				return false
			}
			reason := fmt.Sprintf("its tool %s is left out, since %s has one of that name; rename it", name, owner)
			got.Warnings = append(slices.Clip(got.Warnings), Warning{AboutProvider, provider.Name(), reason})
			return true
		})
		if got.ReplaceHistory {
			turn.Conversation.Messages = slices.Clone(got.Messages)
		}
		all[i] = got
	}
	return all, nil
}
