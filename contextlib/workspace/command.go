package workspace

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/codeindex-go/indexer/internal/files/secrets"
)

// pipeGrace is how long output is awaited from what a finished command left running.
const pipeGrace = 200 * time.Millisecond

type runArgs struct {
	Command string `json:"command"`
	Path    string `json:"path,omitempty" about:"the working directory; by default the root"`
	Timeout int    `json:"timeout_seconds,omitempty" about:"to end it sooner than the host's limit"`
}

func (t toolbox) run(ctx context.Context, args runArgs) (string, error) {
	place, err := t.scope.locate(args.Path)
	switch {
	case err != nil:
	case strings.TrimSpace(args.Command) == "":
		err = errors.New("the command is empty")
	case secrets.HasMask(args.Command):
		err = errors.New("the command has " + secrets.Marker + ", which only stands in for a value, and must not be written anywhere; use write_file, or ask the user")
	case t.scope.Policy == ApproveOutside:
		err = needApproval(ctx, place.Path, "a shell command's reach cannot be known; this one would start in "+place.Path)
	case t.scope.Policy == DenyOutside && !t.options.AllowCommands:
		err = errors.New("shell commands are off, since the policy cannot keep them inside the workspace; use the file tools")
	}
	if err != nil {
		return failure(place.Scope, err)
	}
	limit := t.options.CommandTimeout
	if args.Timeout > 0 && float64(args.Timeout) < limit.Seconds() {
		limit = time.Duration(args.Timeout) * time.Second
	}
	return t.at(ctx, args.Path, func(place Place, where located) (any, error) {
		if err := needDirectory(place); err != nil {
			return nil, err
		}
		limited, cancel := context.WithTimeout(ctx, limit)
		defer cancel()
		output := &headAndTail{half: (t.options.MaxOutput + 1) / 2}
		env, withheld := environment()
		if t.options.Env != nil {
			env = t.options.Env
		}
		command := shellCommand(limited, args.Command)
		command.Dir, command.Env, command.Stdout, command.Stderr = place.Path, env, output, output
		command.Cancel, command.WaitDelay = func() error { return endGroup(command.Process) }, pipeGrace
		if err := command.Run(); command.ProcessState == nil {
			return nil, fmt.Errorf("the command did not start: %w", err)
		}
		endLeftovers(command.Process)
		text := output.text(func(text string) string { return maskOutput(text, withheld) })
		return struct {
			located
			ExitCode int    `json:"exit_code"`
			TimedOut bool   `json:"timed_out,omitempty"`
			Redacted bool   `json:"redacted,omitempty"`
			Output   string `json:"output"`
		}{where, command.ProcessState.ExitCode(), limited.Err() != nil && !command.ProcessState.Success(), secrets.HasMask(text), text}, ctx.Err()
	})
}

// maskMargin is how far past a cut the output is looked at, so that a key that the cut divides is still known as one.
const maskMargin = 16 << 10

// headAndTail keeps the first and last bytes of what is written, in bounded memory.
type headAndTail struct {
	half       int
	head, tail []byte
	total      int64
}

func (h *headAndTail) Write(p []byte) (int, error) {
	h.total += int64(len(p))
	room := h.half + maskMargin
	taken := min(room-len(h.head), len(p))
	h.head, h.tail = append(h.head, p[:taken]...), append(h.tail, p[taken:]...)
	if len(h.tail) > 2*room {
		h.tail = append(h.tail[:0], h.tail[len(h.tail)-room:]...)
	}
	return len(p), nil
}

// text returns what is kept, masked before it is cut.
func (h *headAndTail) text(mask func(string) string) string {
	cut := h.total - int64(len(h.head)+len(h.tail))
	separator := ""
	if cut > 0 {
		separator = "\n"
	}
	text := mask(string(h.head) + separator + string(h.tail))
	if over := len(text) - len(separator) - 2*h.half; over > 0 || cut > 0 {
		keep := min(h.half, len(text)/2)
		text = fmt.Sprintf("%s\n[%d bytes are cut]\n%s", text[:keep], cut+int64(max(over, 0)), text[len(text)-keep:])
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}
