// Package testcli runs the indexer command as real processes, for tests.
package testcli

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/codeindex-go/indexer/internal/testutil/testmodel"
)

const asCommand = "INDEXER_TEST_AS_COMMAND"

// Patience bounds every wait. It is there to end a hang, not to measure speed.
const Patience = time.Minute

// Main is a TestMain that lets the test binary stand in for the command.
func Main(m *testing.M, command func() int) {
	if os.Getenv(asCommand) != "" {
		os.Exit(command())
	}
	for _, pair := range os.Environ() {
		if name, _, _ := strings.Cut(pair, "="); strings.HasPrefix(name, "INDEXER_") && !strings.HasPrefix(name, "INDEXER_TEST_") {
			_ = os.Unsetenv(name)
		}
	}
	dir, err := os.MkdirTemp("", "indexer-test")
	if err == nil {
		config := filepath.Join(dir, "config.toml")
		err = errors.Join(os.WriteFile(config, nil, 0o600), os.Setenv("INDEXER_CONFIG", config),
			os.Setenv("HF_HUB_OFFLINE", "1"), os.Setenv("HF_HUB_CACHE", dir))
	}
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	m.Run()
}

// Check ends the test on an error.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Eventually waits for a condition.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for giveUp := time.Now().Add(Patience); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(giveUp) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// Repo writes a repository with a few Go files about uploads, and returns its root.
func Repo(t testing.TB, name string) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	Check(t, err)
	root := filepath.Join(dir, name)
	for path, text := range map[string]string{
		"net/upload.go":   "package net\n\n// RetryUpload sends a failed upload again, with backoff.\nfunc RetryUpload(file string) error {\n\treturn send(file)\n}\n",
		"net/download.go": "package net\n\n// RetryDownload fetches a failed download again, with backoff.\nfunc RetryDownload(file string) error {\n\treturn fetch(file)\n}\n",
		"main.go":         "package main\n\nfunc first() { net.RetryUpload(\"a\") }\n\nfunc second() { net.RetryUpload(\"b\") }\n",
		"invoice.py":      "def total_invoice(items):\n    return sum(items)\n",
		"blob.bin":        "\x00\x01\x02\x00",
	} {
		Write(t, root, path, text)
	}
	return root
}

// Write saves a file.
func Write(t testing.TB, root, path, text string) {
	t.Helper()
	path = filepath.Join(root, path)
	Check(t, os.MkdirAll(filepath.Dir(path), 0o700))
	Check(t, os.WriteFile(path, []byte(text), 0o600))
}

// Machine is a data directory and a model, which the commands that it runs share.
type Machine struct {
	T           testing.TB
	Home, Model string
	Dir         string // the current directory
	env         []string
}

// NewMachine returns a machine with nothing indexed.
func NewMachine(t testing.TB) Machine {
	t.Helper()
	return Machine{T: t, Home: filepath.Join(t.TempDir(), "data"), Model: testmodel.Dir(t), Dir: t.TempDir()}
}

// With returns the machine with more variables, each NAME=VALUE.
func (m Machine) With(env ...string) Machine {
	m.env = slices.Concat(m.env, env)
	return m
}

// Stalled returns the machine with a model whose hub never answers. A sync
// there holds its root's lock for good. The channel closes once one does.
func (m Machine) Stalled() (Machine, <-chan struct{}) {
	asked := make(chan struct{})
	note := sync.OnceFunc(func() { close(asked) })
	hub := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		note()
		<-r.Context().Done()
	}))
	m.T.Cleanup(hub.Close)
	return m.With("INDEXER_MODEL=test/stalled", "HF_HUB_OFFLINE=0", "HF_TOKEN=", "HF_ENDPOINT="+hub.URL, "HF_HOME="+m.T.TempDir(), "HF_HUB_CACHE="+m.T.TempDir()), asked
}

// Command prepares a run of the command.
func (m Machine) Command(args ...string) *exec.Cmd {
	self, _ := os.Executable() // starting the command reports a failure
	ctx := context.Background()
	if m.T != nil { // an example has none
		ctx = m.T.Context()
	}
	command := exec.CommandContext(ctx, self, args...)
	command.Dir = m.Dir
	command.Env = slices.Concat(os.Environ(), []string{asCommand + "=1", "GORACE=atexit_sleep_ms=0", "INDEXER_HOME=" + m.Home, "INDEXER_MODEL=" + m.Model}, m.env)
	return command
}

// Output collects what a process writes. It may be read meanwhile.
type Output struct {
	mu   sync.Mutex
	data bytes.Buffer
}

func (o *Output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.data.Write(p)
}

func (o *Output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.data.String()
}

// Process is a run of the command, which ends with the test at the latest.
type Process struct {
	*os.Process
	Stdout, Stderr Output
	Exited         chan struct{}

	t       testing.TB
	command *exec.Cmd
}

// Launch starts a prepared command.
func (m Machine) Launch(command *exec.Cmd) *Process {
	m.T.Helper()
	p := &Process{t: m.T, command: command, Exited: make(chan struct{})}
	if command.Stderr = &p.Stderr; command.Stdout == nil {
		command.Stdout = &p.Stdout
	}
	Check(m.T, command.Start())
	p.Process = command.Process
	go func() {
		_ = command.Wait() // Status tells
		close(p.Exited)
	}()
	m.T.Cleanup(func() {
		if <-p.Exited; strings.Contains(p.Stderr.String(), "DATA RACE") {
			m.T.Errorf("%s", p)
		}
	})
	return p
}

// Start starts the command.
func (m Machine) Start(args ...string) *Process {
	m.T.Helper()
	return m.Launch(m.Command(args...))
}

// Status waits for the process, and returns its exit status.
func (p *Process) Status() int {
	p.t.Helper()
	select {
	case <-p.Exited:
	case <-time.After(Patience):
		p.t.Fatalf("still running: %s", p)
	}
	return p.command.ProcessState.ExitCode()
}

// Expect waits for an exit status, and for texts on standard error.
func (p *Process) Expect(status int, texts ...string) *Process {
	p.t.Helper()
	got := p.Status()
	if got != status || slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(p.Stderr.String(), text) }) {
		p.t.Fatalf("got status %d, want %d and %q: %s", got, status, texts, p)
	}
	return p
}

// AwaitLog waits until standard error holds a text so many times.
func (p *Process) AwaitLog(text string, times int) {
	p.t.Helper()
	Eventually(p.t, "the log says "+text, func() bool { return strings.Count(p.Stderr.String(), text) >= times })
}

func (p *Process) String() string {
	return fmt.Sprintf("indexer %s\nstdout: %s\nstderr: %s", strings.Join(p.command.Args[1:], " "), &p.Stdout, &p.Stderr)
}

// Daemon starts `indexer watch` with every request logged, and waits until it listens.
func (m Machine) Daemon(args ...string) *Process {
	m.T.Helper()
	p := m.Start(append([]string{"watch", "--log-level", "debug"}, args...)...)
	p.AwaitLog("listening", 1)
	return p
}

// JSON runs a command that must succeed, and decodes its answer.
func JSON[T any](m Machine, args ...string) (answer T) {
	m.T.Helper()
	p := m.Start(append(slices.Clone(args), "--json")...).Expect(0)
	Check(m.T, json.Unmarshal([]byte(p.Stdout.String()), &answer))
	return answer
}
