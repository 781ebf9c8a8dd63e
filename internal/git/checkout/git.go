// Package checkout finds a working tree's git data, and asks git about it without
// running anything that the repository names: no hook, monitor, filter, diff driver or transport.
package checkout

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// Git runs a command that reads only settings, refs and objects. Allowing no
// transport keeps a partial clone from fetching through a program of its choice.
func Git(ctx context.Context, dir string, args ...string) ([]byte, error) {
	output, err := Command(ctx, dir, args...).Output()
	if exit := (*exec.ExitError)(nil); errors.As(err, &exit) && len(exit.Stderr) > 0 {
		return nil, fmt.Errorf("git %s: %s", args[0], bytes.TrimSpace(exit.Stderr))
	}
	if err != nil {
		return nil, fmt.Errorf("git %s: %w", args[0], err)
	}
	return output, nil
}

// Command is [Git] for a caller that needs the pipes.
func Command(ctx context.Context, dir string, args ...string) *exec.Cmd {
	safe := []string{"--literal-pathspecs", "-c", "core.fsmonitor=false", "-c", "core.hooksPath=" + os.DevNull}
	command := exec.CommandContext(ctx, "git", append(safe, args...)...)
	command.Dir = dir
	command.Env = append(
		slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "GIT_") && !strings.HasPrefix(v, "GIT_CONFIG") }),
		"GIT_ALLOW_PROTOCOL=none", "GIT_NO_LAZY_FETCH=1", "GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0")
	return command
}
