package testserver

import (
	_ "embed" // for the converter
	"fmt"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
)

//go:embed testdata/to_gguf.py
var converter string

// Llama is a server of llama.cpp.
type Llama struct {
	URL string // ends in /v1
	*process
}

// StartLlama serves a BERT model of the Hugging Face hub until the test ends. The role is --embeddings or --reranking.
func StartLlama(t testing.TB, model, role string) *Llama {
	t.Helper()
	server := Need(t, "INDEXER_TEST_LLAMA", "llama.cpp's llama-server")
	python := Need(t, "INDEXER_TEST_PYTHON", "a Python with internal/testutil/testserver/testdata/requirements.txt installed")
	dir := t.TempDir()
	file := filepath.Join(dir, "model.gguf")
	if out, err := exec.CommandContext(t.Context(), python, "-c", converter, model, file).CombinedOutput(); err != nil {
		t.Fatalf("converting %s: %v\n%s", model, err, out)
	}
	ports, err := freePorts(1)
	if err != nil {
		t.Fatal(err)
	}
	// One thread: several spin while they wait, which other tests would slow to a crawl.
	command := exec.Command(server, "--model", file, role, "--threads", "1", "--host", "127.0.0.1", "--port", strconv.Itoa(ports[0]))
	command.SysProcAttr = attributes(false)
	l := &Llama{URL: fmt.Sprintf("http://127.0.0.1:%d/v1", ports[0])}
	if l.process, err = start(command, filepath.Join(dir, "log")); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(l.Kill)
	if err := l.await(l.URL + "/health"); err != nil {
		t.Fatal(err)
	}
	return l
}

// Kill ends the server without notice.
func (l *Llama) Kill() { l.kill() }
