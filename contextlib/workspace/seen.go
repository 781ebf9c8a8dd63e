package workspace

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/codeindex-go/indexer/contextlib/chat"
	"github.com/codeindex-go/indexer/contextlib/entry"
	"github.com/codeindex-go/indexer/contextlib/internal/ctxkey"
	"github.com/codeindex-go/indexer/contextlib/internal/fileread"
	"github.com/codeindex-go/indexer/contextlib/internal/files"
	"github.com/codeindex-go/indexer/contextlib/internal/mask"
)

// A view is some whole lines of a file that the model can see. Views are
// taken from the conversation itself, so they follow every cut, Save and Load.
type view struct {
	start int
	text  string
	total int // the lines that the file had, or -1 if unknown
}

func viewOfRead(read fileread.Result) view {
	text := ""
	if read.EndLine >= read.StartLine {
		text, _ = files.Lines(read.Content, 1, read.EndLine-read.StartLine+1)
	}
	return view{read.StartLine, text, read.TotalLines}
}

func viewOfWrite(content string) view {
	text, _ := files.Text([]byte(content))
	return view{1, text, countLines(text)}
}

func (v view) end() int { return v.start + countLines(v.text) - 1 }

// isCurrent reports whether the view agrees with a file's masked text.
func (v view) isCurrent(path, shown string) bool {
	if v.total >= 0 && v.total != countLines(shown) {
		return false
	}
	if v.text == "" {
		return true
	}
	lines, err := files.Lines(shown, v.start, v.end())
	// Masking depends on the surrounding text, and the model's own write is unmasked, so both sides are masked again.
	return err == nil && (lines == v.text || mask.File(path, lines) == mask.File(path, v.text))
}

// viewsIn returns the views of a file in a history, oldest first.
func viewsIn(history []chat.Message, place Place, shownPath string) (views []view) {
	var calls []chat.ToolCall
	for _, m := range history {
		for _, e := range m.Entries {
			file, ok := e.(entry.File)
			if !ok || file.Path != place.Path || file.Content == "" || strings.Contains(file.Content, fileread.CutMarker) {
				continue
			}
			attached := view{max(file.StartLine, 1), file.Content, -1}
			if file.EndLine == 0 {
				attached.total = attached.end()
			}
			views = append(views, attached)
		}
		if m.Role != chat.ToolResult {
			calls = slices.Clone(m.ToolCalls)
			continue
		}
		i := slices.IndexFunc(calls, func(call chat.ToolCall) bool { return call.ID == m.CallID })
		if i < 0 {
			continue
		}
		call := calls[i]
		calls = slices.Delete(calls, i, i+1) // some servers give several calls one id
		if v, ok := viewOfCall(call, m.Text, shownPath); ok && !m.IsError {
			views = append(views, v)
		}
	}
	return views
}

func viewOfCall(call chat.ToolCall, result, shownPath string) (view, bool) {
	switch call.Name {
	case readTool:
		read, ok := fileread.Parse(result)
		return viewOfRead(read), ok && read.Path == shownPath
	case writeTool:
		var args writeArgs
		var done written
		if json.Unmarshal([]byte(result), &done) != nil || done.Path != shownPath || done.Bytes == nil || json.Unmarshal([]byte(call.Arguments), &args) != nil {
			return view{}, false
		}
		return viewOfWrite(args.Content), !args.isRange()
	}
	return view{}, false
}

// viewLog holds the views of a host that calls the tools with no conversation.
type viewLog struct {
	mu     sync.Mutex
	byPath map[string][]view
}

func history(ctx context.Context) ([]chat.Message, bool) {
	messages, known := ctx.Value(ctxkey.History{}).([]chat.Message)
	return messages, known
}

func (t toolbox) logView(ctx context.Context, place Place, v view) {
	if _, known := history(ctx); !known {
		t.log.mu.Lock()
		defer t.log.mu.Unlock()
		covered := func(old view) bool { return v.start <= old.start && old.end() <= v.end() }
		t.log.byPath[place.Path] = append(slices.DeleteFunc(t.log.byPath[place.Path], covered), v)
	}
}

func (t toolbox) views(ctx context.Context, place Place, shownPath string) []view {
	if messages, known := history(ctx); known {
		return viewsIn(messages, place, shownPath)
	}
	t.log.mu.Lock()
	defer t.log.mu.Unlock()
	return slices.Clone(t.log.byPath[place.Path])
}

const rangeCure = "read just the lines to change, and give write_file the same start_line and end_line"

// checkSeen refuses a write over lines that the model cannot see in their present state.
func checkSeen(views []view, path, shown string, args writeArgs) error {
	// Only the views after the last outdated one count. An older one may match again, but the model has seen other text since.
	changed := false
	for i, v := range slices.Backward(views) {
		if changed = !v.isCurrent(path, shown); changed {
			views = views[i+1:]
			break
		}
	}
	slices.SortFunc(views, func(a, b view) int { return a.start - b.start })
	total, unseen := countLines(shown), 1
	for _, v := range views {
		if args.isRange() && v.start == max(args.StartLine, 1) && v.end() == min(cmp.Or(args.EndLine, total), total) {
			return nil
		}
		if v.start <= unseen {
			unseen = max(unseen, v.end()+1)
		}
	}
	switch {
	case changed && len(views) == 0:
		return errors.New("it has changed since you read it, so nothing is written; read it again, and make your change to what it holds now")
	case args.isRange():
		return errors.New("those lines are not the range of a current read, so nothing is written; " + rangeCure)
	case unseen <= total:
		return fmt.Errorf("line %d of its %d is not before you (unread, changed, or cut from the conversation), so nothing is written; "+
			"read the file whole first, or if it is large, %s", unseen, total, rangeCure)
	}
	return nil
}
