package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"runtime/debug"
	"slices"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/codeindex-go/indexer/internal/render"
	"github.com/codeindex-go/indexer/verbs"
)

func (s *server) addTools(life context.Context, protocol *sdk.Server) error {
	t := toolbox{s, protocol, life}
	for _, verb := range verbs.All() {
		if verb.Tool.Name == "" {
			continue
		}
		empty := verb.NewCall()
		output, err := jsonschema.ForType(reflect.TypeOf(empty.Answer).Elem(), nil)
		if err != nil {
			return err
		}
		tool := &sdk.Tool{Name: verb.Tool.Name, Title: verb.Tool.Summary, Description: verb.Tool.Details, InputSchema: empty.Schema(), OutputSchema: output}
		addTool(t, tool, func(ctx context.Context, arguments json.RawMessage) (any, string, error) {
			call := verb.NewCall()
			text, err := s.ask(ctx, call, arguments)
			return call.Answer, text, err
		})
	}
	addTool(t, &sdk.Tool{
		Name: "status", Title: "Show index status",
		Description: "Show which repositories are served, how far their indexing is, and why files are left out. " +
			"Call it when results seem to be missing; the other tools need no call before them.",
	}, s.status)
	return nil
}

type toolbox struct {
	*server
	protocol *sdk.Server
	life     context.Context // ends the calls in progress, which the protocol's shutdown waits for
}

// addTool adds a read-only tool that answers with structured content and its text.
func addTool[In, Out any](t toolbox, tool *sdk.Tool, run func(context.Context, In) (Out, string, error)) {
	tool.Annotations = &sdk.ToolAnnotations{ReadOnlyHint: true, IdempotentHint: true, DestructiveHint: new(false), OpenWorldHint: new(false)}
	sdk.AddTool(t.protocol, tool, func(ctx context.Context, _ *sdk.CallToolRequest, in In) (_ *sdk.CallToolResult, out Out, err error) {
		if t.Unusable != nil {
			return nil, out, t.Unusable
		}
		defer func() { // few hosts restart a server that dies
			if cause := recover(); cause != nil {
				t.Log.Error("panic", "tool", tool.Name, "cause", cause, "stack", string(debug.Stack()))
				err = fmt.Errorf("a bug in indexer ended the call: %v; please report it with the server's log", cause)
			}
		}()
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(t.life, cancel)()
		start := time.Now()
		out, text, err := run(ctx, in)
		t.Log.Debug("tool call", "tool", tool.Name, "elapsed_ms", time.Since(start).Milliseconds(), "error", err)
		if err != nil {
			return nil, out, errors.New(render.Safe(err.Error()))
		}
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: text}}}, out, nil
	})
}

// ask runs a verb, and returns the text of its answer.
func (s *server) ask(ctx context.Context, call *verbs.Call, arguments []byte) (string, error) {
	if err := call.Decode(arguments); err != nil {
		return "", err
	}
	s.relativize(call)
	if err := call.Query.Validate(); err != nil { // before the wait
		return "", err
	}
	repos := call.Param(verbs.Repos).Strings()
	due := time.Now().Add(s.Deadline)
	warnings := s.await(ctx, cmp.Or(call.Params[0].Strings()...), repos)
	call.SetTerms(true, due)
	if err := call.Run(ctx, s.Backend); err != nil {
		return "", explain(err, warnings)
	}
	text := call.Answer.Text(verbs.Style{FullPaths: len(s.Roots) != 1})
	if nothing := call.Answer.Empty(); nothing != "" {
		text, warnings = nothing+"\n", append(warnings, s.remarks(ctx, repos, emptiness)...)
	}
	notes := call.Answer.Notes()
	*notes = append([]string{}, slices.Concat(warnings, *notes)...)
	return withWarnings(*notes, text), nil
}

// relativize turns a filter that is an absolute path into a repository and a path in it.
// Agents often give one, and results have them where there are several roots.
func (s *server) relativize(call *verbs.Call) {
	filter := call.Param(verbs.Filter)
	given := cmp.Or(filter.Strings()...)
	nearest, path := "", given
	for _, root := range s.Roots {
		if rel, err := filepath.Rel(root, given); err == nil && filepath.IsLocal(rel) && len(root) > len(nearest) {
			nearest, path = root, filepath.ToSlash(rel)
		}
	}
	if nearest != "" {
		call.Param(verbs.Repos).Set(nearest)
		filter.Set(path)
	}
	if path == "." {
		filter.Set()
	}
}
