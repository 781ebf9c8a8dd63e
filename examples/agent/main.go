// Agent is a small coding agent on any OpenAI-compatible endpoint. It indexes a
// directory, answers what is typed, and asks before a tool leaves the directory, changes its rules or runs a command.
//
//	go run ./examples/agent -url http://127.0.0.1:11434/v1 -model qwen3 -dir ~/project
//
// AGENT_API_KEY holds the endpoint's key, if it needs one.
package main

import (
	"bufio"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"

	"github.com/codeindex-go/indexer/contextlib"
	"github.com/codeindex-go/indexer/contextlib/chat"
	"github.com/codeindex-go/indexer/contextlib/workspace"
	"github.com/codeindex-go/indexer/index"
)

const keyVariable = "AGENT_API_KEY"

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	context.AfterFunc(ctx, stop) // the first Ctrl-C ends a running command, and a second one the agent at once
	if err := run(ctx, os.Args[1:], os.Stdin, os.Stdout); err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "agent:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, in io.Reader, out io.Writer) error {
	a := &agent{key: os.Getenv(keyVariable), input: bufio.NewReader(in), out: out}
	flags := flag.NewFlagSet("agent", flag.ContinueOnError)
	flags.StringVar(&a.url, "url", "", "the endpoint's base URL, such as http://127.0.0.1:11434/v1")
	flags.StringVar(&a.model, "model", "", "the chat model")
	dir := flags.String("dir", ".", "the workspace")
	budget := flags.Int("max-tokens", 24000, "the budget of a request")
	if err := flags.Parse(args); err != nil {
		return err
	}
	if a.url == "" || a.model == "" {
		return errors.New("name an endpoint with -url, and a model with -model")
	}

	manager, err := index.NewManager()
	if err != nil {
		return err
	}
	defer manager.Close()
	if a.index, err = manager.Add(ctx, *dir); err != nil {
		return err
	}
	root := a.index.Root()
	tools, err := workspace.New(
		workspace.Scope{Name: filepath.Base(root), Root: root, Policy: workspace.ApproveOutside},
		workspace.Options{})
	if err != nil {
		return err
	}
	// The session adds the skills and codebase providers.
	a.session, err = contextlib.New(contextlib.Config{Dir: root, Index: manager, Providers: []chat.Provider{tools}, MaxTokens: *budget})
	if err != nil {
		return err
	}
	for {
		query, more := a.prompt("> ")
		if query != "" {
			if err := a.answer(ctx, query); err != nil {
				a.say("error: %v", err)
			}
		}
		if !more || ctx.Err() != nil {
			return nil
		}
	}
}
