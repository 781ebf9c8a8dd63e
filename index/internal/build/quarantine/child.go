package quarantine

import (
	"bufio"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/codeindex-go/indexer/chunker"
)

// childArgument, as its only one, makes any program that links this package a child.
const childArgument = "--indexer-parser-child"

// childTimeout is well above the chunker's own time-out, which a grammar that loops never sees.
// Like that, it is for each 4 MiB begun.
var childTimeout = 30 * time.Second

// greeting shows that the child is a program like this one, before it is sent any source.
var greeting = fmt.Sprintf("indexer parser %d\n", chunker.Version)

type request struct {
	Language string
	Source   []byte
}

type reply struct {
	File     chunker.File
	Panicked bool
}

// A library cannot count on its host's main function, so the child starts here.
func init() {
	if len(os.Args) == 2 && os.Args[1] == childArgument {
		serve(os.Stdin, os.Stdout)
		os.Exit(0)
	}
}

// serve cuts files until its parent hangs up.
func serve(in io.Reader, out io.Writer) {
	signal.Ignore(os.Interrupt, syscall.SIGTERM) // a Ctrl-C must not pass for a crash
	cutter, requests, replies := Cutter{chunker: chunker.New()}, gob.NewDecoder(in), gob.NewEncoder(out)
	for _, err := io.WriteString(out, greeting); err == nil; {
		var r request
		if err = requests.Decode(&r); err == nil {
			file, failure := cutter.cutHere(r.Language, r.Source)
			err = replies.Encode(reply{file, failure != nil})
		}
	}
}

// child is this program, started again to cut files.
type child struct {
	command  *exec.Cmd
	requests *gob.Encoder
	replies  *gob.Decoder
}

func startChild(ctx context.Context) (*child, error) {
	if info, ok := debug.ReadBuildInfo(); ok && slices.ContainsFunc(info.Settings, isLibrary) {
		return nil, errors.New("this code is loaded into another program")
	}
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	c := &child{command: exec.Command(program, childArgument)}
	in, err := c.command.StdinPipe()
	if err != nil {
		return nil, err
	}
	out, err := c.command.StdoutPipe()
	if err == nil {
		err = c.command.Start()
	}
	if err != nil {
		return nil, err
	}
	lines := bufio.NewReader(out)
	c.requests, c.replies = gob.NewEncoder(in), gob.NewDecoder(lines)
	err = c.await(ctx, childTimeout, func() (err error) {
		for line := ""; err == nil && !strings.HasSuffix(line, greeting); { // the host's packages may print first
			line, err = lines.ReadString('\n')
		}
		return err
	})
	if err != nil {
		c.end()
		return nil, fmt.Errorf("%s does not answer; start this program again", program)
	}
	return c, nil
}

func isLibrary(s debug.BuildSetting) bool {
	return s.Key == "-buildmode" && s.Value != "exe" && s.Value != "pie"
}

func (c *child) cut(ctx context.Context, language string, src []byte) (chunker.File, error) {
	var r reply
	err := c.await(ctx, childTimeout*time.Duration(1+len(src)>>22), func() error {
		if err := c.requests.Encode(request{language, src}); err != nil {
			return err
		}
		return c.replies.Decode(&r)
	})
	if err == nil && r.Panicked {
		err = errPanicked
	}
	return r.File, err
}

// await runs an exchange, and kills the child if that takes too long.
func (c *child) await(ctx context.Context, limit time.Duration, exchange func() error) error {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	stop := context.AfterFunc(ctx, func() { _ = c.command.Process.Kill() })
	switch err := exchange(); {
	case !stop():
		return errHung
	case err != nil:
		return errCrashed
	}
	return nil
}

func (c *child) end() {
	_ = c.command.Process.Kill()
	_ = c.command.Wait()
}
