package builder_test

import (
	"context"
	"fmt"
	"log"

	"github.com/codeindex-go/indexer/contextlib/builder"
	"github.com/codeindex-go/indexer/contextlib/chat"
	"github.com/codeindex-go/indexer/contextlib/feature"
)

// tickets is a host's own provider.
type tickets struct{}

func (tickets) Name() string { return "tickets" }
func (tickets) Kind() string { return "tracker" }

func (tickets) Provide(context.Context, chat.Turn) (chat.Contribution, error) {
	return chat.Contribution{Instructions: "The open ticket is SHOP-7."}, nil
}

// A host that gathers its own context can use the builder without a session.
func ExampleBuild() {
	request, err := builder.Build(context.Background(),
		builder.State{SystemPrompt: "Be brief.", Task: "What is left to do?", Providers: chat.Chain{tickets{}}},
		builder.Options{Flags: feature.All, MaxTokens: 1000})
	if err != nil {
		log.Fatal(err)
	}
	for _, message := range request.Messages {
		fmt.Printf("%s: %q\n", message.Role, message.Text)
	}
	// Output:
	// system: "# Instructions\n\nBe brief.\n\n# Provider instructions\n\n## tickets (tracker)\n\nThe open ticket is SHOP-7."
	// user: "What is left to do?"
}
