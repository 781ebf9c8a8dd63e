package contextlib_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing/fstest"

	"github.com/codeindex-go/indexer/contextlib"
	"github.com/codeindex-go/indexer/contextlib/adapter"
	"github.com/codeindex-go/indexer/contextlib/chat"
	"github.com/codeindex-go/indexer/contextlib/entry"
	"github.com/codeindex-go/indexer/contextlib/reference"
	"github.com/codeindex-go/indexer/contextlib/workspace"
	"github.com/codeindex-go/indexer/index"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// project writes a small project, with a home directory beside it.
func project() (dir, home string, remove func()) {
	top, err := os.MkdirTemp("", "example")
	check(err)
	check(os.CopyFS(top, fstest.MapFS{
		"shop/AGENTS.md": {Data: []byte("Run the tests before you finish.")},
		"shop/upload.go": {Data: []byte("// RetryUpload sends a failed upload again.\nfunc RetryUpload() {}\n")},
		"notes.txt":      {Data: []byte("Three tries are enough.")},
	}))
	return filepath.Join(top, "shop"), filepath.Join(top, "home"), func() { _ = os.RemoveAll(top) }
}

// A directory and a query in, messages out.
func Example() {
	dir, home, remove := project()
	defer remove()

	session, err := contextlib.New(contextlib.Config{Dir: dir, Home: home})
	check(err)
	request, err := session.Ask(context.Background(), "Why does the upload time out?")
	check(err)
	for _, message := range request.Messages {
		firstLine, _, _ := strings.Cut(message.Text, "\n")
		fmt.Printf("%s: %s\n", message.Role, firstLine)
	}
	// Output:
	// system: # Instructions
	// user: <context_data kind="environment">
	// user: Why does the upload time out?
}

// With an index, the request has the code that answers the query.
func Example_index() {
	dir, home, remove := project()
	defer remove()
	ctx := context.Background()

	manager, err := index.NewManager(index.WithHome(home), index.WithModel("none"))
	check(err)
	defer manager.Close()
	ix, err := manager.Add(ctx, dir)
	check(err)
	_, err = ix.Sync(ctx)
	check(err)

	session, err := contextlib.New(contextlib.Config{Dir: dir, Home: home, Index: manager})
	check(err)
	request, err := session.Ask(ctx, "Where do we retry an upload?")
	check(err)
	for _, e := range request.Entries {
		if found, ok := e.(entry.Fragments); ok {
			fmt.Println(found.Fragments[0].Path, found.Fragments[0].Symbol)
		}
	}
	body, err := adapter.Anthropic(request, adapter.Options{Model: "your-model"})
	check(err)
	fmt.Println(bytes.Contains(body, []byte("func RetryUpload")))
	// Output:
	// upload.go RetryUpload
	// true
}

// A tool that leaves the workspace waits for the user.
func ExampleSession_RunTools() {
	dir, home, remove := project()
	defer remove()
	ctx := context.Background()

	tools, err := workspace.New(workspace.Scope{Name: "shop", Root: dir, Policy: workspace.ApproveOutside}, workspace.Options{})
	check(err)
	session, err := contextlib.New(contextlib.Config{Dir: dir, Home: home, Providers: []chat.Provider{tools}})
	check(err)
	_, err = session.Ask(ctx, "What do my notes say?")
	check(err)

	// The model's reply, as adapter.OpenAIReply would return it.
	session.Append(chat.Message{Role: chat.Assistant, ToolCalls: []chat.ToolCall{{ID: "1", Name: "read_file", Arguments: `{"path":"../notes.txt"}`}}})
	waiting, err := session.RunTools(ctx)
	for err == nil && waiting != nil {
		fmt.Println("approving", waiting.Call.Name, filepath.Base(waiting.Paths[0]))
		waiting, err = session.Answer(ctx, true)
	}
	check(err)
	request, err := session.Continue(ctx)
	check(err)
	result := request.Messages[len(request.Messages)-1]
	fmt.Println(result.Role, strings.Contains(result.Text, "Three tries"))
	// Output:
	// approving read_file notes.txt
	// tool true
}

// What the user gathers goes with the next query.
func ExampleSession_Pending() {
	dir, home, remove := project()
	defer remove()
	session, err := contextlib.New(contextlib.Config{Dir: dir, Home: home})
	check(err)

	session.Pending().SetBlocks(entry.Block{ID: "1", Command: "go test", Output: "FAIL", ExitCode: 1})
	session.Pending().AttachFile(entry.File{Path: "upload.go", StartLine: 2, EndLine: 2})
	request, err := session.Ask(context.Background(), "Why does this fail?")
	check(err)
	for _, e := range request.Entries {
		switch e := e.(type) {
		case entry.Block:
			fmt.Println(e.Kind(), e.Command)
		case entry.File:
			fmt.Print(e.Kind(), " ", e.Content)
		}
	}
	// Output:
	// block go test
	// file func RetryUpload() {}
}

// shellTab is a host's terminal, with the commands that ran in it.
type shellTab map[string]entry.Block

func (t shellTab) Block(id string) (entry.Block, bool) { block, ok := t[id]; return block, ok }

// A query may refer to the host's terminals and documents.
func Example_references() {
	dir, home, remove := project()
	defer remove()
	store := reference.DirStore(filepath.Join(home, "documents"))
	check(store.Save(reference.Plan, "launch", "Ship on Friday."))
	resolver := &reference.Resolver{Stored: store}
	unregister := resolver.Register(shellTab{"7": {Command: "make release"}})
	defer unregister()

	session, err := contextlib.New(contextlib.Config{Dir: dir, Home: home, References: resolver})
	check(err)
	request, err := session.Ask(context.Background(), "Does <block:7> follow <plan:launch>?")
	check(err)
	for _, e := range request.Entries {
		switch e := e.(type) {
		case entry.Block:
			fmt.Println(e.Command)
		case entry.Reference:
			fmt.Println(e.Content)
		}
	}
	// Output:
	// make release
	// Ship on Friday.
}

// A saved conversation goes on in another session.
func ExampleSession_Conversation() {
	dir, home, remove := project()
	defer remove()
	session, err := contextlib.New(contextlib.Config{Dir: dir, Home: home})
	check(err)
	session.SetMemory(map[string]int{"tries": 3})
	session.Pending().Queue("Then run the tests.")
	var file bytes.Buffer
	check(session.Conversation().Save(&file))

	saved, err := chat.Load(&file)
	check(err)
	session, err = contextlib.New(contextlib.Config{Dir: dir, Home: home, Conversation: saved})
	check(err)
	fmt.Println(string(session.Conversation().Memory), session.Pending().TakeQueued())
	// Output:
	// {"tries":3} Then run the tests.
}
