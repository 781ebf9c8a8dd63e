// Package testserver starts the servers that tests talk to, on loopback: real
// ones of llama.cpp and OpenSearch, and a fake model server for faults.
package testserver

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"testing"
	"time"
)

// startLimit is there to end a hang, not to measure speed.
const startLimit = 4 * time.Minute

// Need returns a variable that names something heavy. Without it the test is skipped, but fails in CI.
func Need(t testing.TB, variable, what string) string {
	t.Helper()
	value := os.Getenv(variable)
	if value == "" {
		if os.Getenv("CI") != "" {
			t.Fatalf("%s does not name %s", variable, what)
		}
		t.Skipf("%s does not name %s; .ci/run installs it", variable, what)
	}
	return value
}

type process struct {
	command *exec.Cmd
	log     string
	exited  chan struct{}
}

func start(command *exec.Cmd, log string) (*process, error) {
	out, err := os.Create(log)
	if err != nil {
		return nil, err
	}
	defer out.Close()
	command.Stdout, command.Stderr = out, out
	if err := command.Start(); err != nil {
		return nil, err
	}
	p := &process{command, log, make(chan struct{})}
	go func() {
		_ = command.Wait() // the log tells why
		close(p.exited)
	}()
	return p, nil
}

func (p *process) kill() {
	_ = p.command.Process.Kill() // it may have ended
	<-p.exited
}

// await waits until a URL answers with 200.
func (p *process) await(url string) error {
	client := http.Client{Timeout: time.Minute}
	defer client.CloseIdleConnections()
	for giveUp := time.Now().Add(startLimit); time.Now().Before(giveUp); {
		if response, err := client.Get(url); err == nil {
			if _ = response.Body.Close(); response.StatusCode == http.StatusOK {
				return nil
			}
		}
		select {
		case <-p.exited:
			giveUp = time.Time{}
		case <-time.After(100 * time.Millisecond):
		}
	}
	log, _ := os.ReadFile(p.log)
	return fmt.Errorf("%s did not start:\n%s", p.command.Path, log[max(len(log)-4000, 0):])
}

func freePorts(n int) (ports []int, err error) {
	for range n {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		defer listener.Close() // only at the end, so that they differ
		ports = append(ports, listener.Addr().(*net.TCPAddr).Port)
	}
	return ports, nil
}
