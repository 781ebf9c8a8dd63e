//go:build unix

package index_test

import (
	"bufio"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/gofrs/flock"

	"github.com/codeindex-go/indexer/index"
	"github.com/codeindex-go/indexer/internal/model/hub/hubtest"
	"github.com/codeindex-go/indexer/retrieve"
)

// TestSuspendedChild is a sync that suspends itself at the first step of writing that matches a pattern.
func TestSuspendedChild(t *testing.T) {
	args := flag.Args()
	if len(args) < 4 {
		t.Skip("it runs only as a child process")
	}
	root, home, pattern, modelName := args[0], args[1], args[2], args[3]
	for _, pair := range args[4:] {
		name, value, _ := strings.Cut(pair, "=")
		t.Setenv(name, value)
	}
	embedder := index.WithModel(modelName)
	if modelName == "own" {
		embedder = index.WithEmbedder(newFlaky(t, model, 1000))
	}
	var stopped atomic.Bool
	ix := open(t, root, index.WithHome(home), embedder, index.WithDiskFaults(func(step, path string) error {
		if match, _ := filepath.Match(pattern, step+" "+filepath.Base(path)); match && !stopped.Swap(true) {
			fmt.Println("stopping")
			_, err := os.Stdin.Read(make([]byte, 1)) // the parent stops it here
			return err
		}
		return nil
	}))
	equal(t, "warnings", mustSync(t, ix).Warnings, nil)
}

type child struct {
	*exec.Cmd
	t       *testing.T
	lines   *bufio.Scanner
	proceed func()
}

func startChild(t *testing.T, args ...string) *child {
	program, err := os.Executable()
	check(t, err)
	c := &child{Cmd: exec.CommandContext(t.Context(), program, append([]string{"-test.run=^TestSuspendedChild$"}, args...)...), t: t}
	c.Env = append(os.Environ(), "TMPDIR="+t.TempDir(), "GORACE=atexit_sleep_ms=0")
	out, err := c.StdoutPipe()
	check(t, err)
	in, err := c.StdinPipe()
	check(t, err)
	c.lines, c.proceed = bufio.NewScanner(out), func() { fmt.Fprintln(in) }
	check(t, c.Start())
	t.Cleanup(func() { _ = c.Wait() })
	return c
}

// suspend returns once a sync in another process is stopped at a step.
func suspend(t *testing.T, root, home, pattern, modelName string) *child {
	c := startChild(t, root, home, pattern, modelName)
	if !c.lines.Scan() || c.lines.Text() != "stopping" {
		t.Fatalf("the child did not come to %q: %s", pattern, c.lines.Text())
	}
	check(t, c.Process.Signal(syscall.SIGSTOP))
	return c
}

func (c *child) name() string { return fmt.Sprintf("process %d (", c.Process.Pid) }

func (c *child) finish() {
	check(c.t, c.Process.Signal(syscall.SIGCONT))
	c.proceed()
	var said []string
	for c.lines.Scan() {
		said = append(said, c.lines.Text())
	}
	if err := c.Wait(); err != nil {
		c.t.Fatalf("the resumed sync failed: %v: %q", err, said)
	}
}

func TestQueriesBesideASuspendedSync(t *testing.T) {
	for _, name := range []string{"delta", "first build", "watched delta", "watched first build"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			root, home := tree(t, files{"kept.go": marker("Kept"), "edited.go": marker("Before"), "deleted.go": marker("Deleted"), "hidden.go": marker("Ignored")}), t.TempDir()
			ix := open(t, root, index.WithHome(home))
			if strings.HasSuffix(name, "delta") {
				mustSync(t, ix)
			}
			write(t, root, files{"early.go": marker("Early")})
			writer := suspend(t, root, home, "create *.seg", model)
			if strings.HasPrefix(name, "watched") {
				watch(t, ix)
			} else {
				warns(t, mustSync(t, ix, index.Hurried()).Warnings, writer.name())
			}
			write(t, root, files{"edited.go": marker("After"), "new/new.go": marker("Fresh"), ".gitignore": "hidden.go\n"})
			remove(t, root, "deleted.go")
			check(t, ix.Await(t.Context()))
			for word, want := range map[string][]string{
				"Kept": {"kept.go"}, "Early": {"early.go"}, "After": {"edited.go"}, "Fresh": {"new/new.go"}, "Before": nil, "Deleted": nil, "Ignored": nil,
			} {
				result := search(t, ix, retrieve.Query{Text: word, Mode: retrieve.Lexical})
				equal(t, word, paths(result), want)
				warns(t, result.Warnings, writer.name())
				warns(t, result.Warnings, "kill -CONT")
			}
			writer.finish()
			eventually(t, "a sync", func() bool {
				return ix.Await(t.Context()) == nil && !mentions(search(t, ix, probes[0]).Warnings, writer.name())
			})
			likeFresh(t, ix)
		})
	}
}

// The suspended sync relies on a segment that no head names, and on files that it has half written.
func TestCollectionBesideASuspendedSync(t *testing.T) {
	for _, step := range []string{"rename *.vec", "rename *.seg", "rename head"} {
		t.Run(step, func(t *testing.T) {
			t.Parallel()
			home := t.TempDir()
			m := newManager(t, index.WithHome(home))
			twin, other := add(t, m, project(1, 10)), add(t, m, project(2, 10))
			mustSync(t, twin)
			before := stored(t, home, "pool/*")
			root := tree(t, project(1, 12))
			writer := suspend(t, root, home, step, model)
			needed := stored(t, home, "pool/*")
			equal(t, "it has written", len(needed) > len(before), true)

			mustSync(t, other)
			equal(t, "the other has data", len(stored(t, home, "pool/*")) > len(needed), true)
			check(t, errors.Join(m.Forget(t.Context(), twin.Root()), m.Forget(t.Context(), other.Root())))
			equal(t, "what is left", stored(t, home, "pool/*"), needed)

			writer.finish()
			ix := open(t, root, index.WithHome(home))
			likeFresh(t, ix)
			equal(t, "work left", workOf(mustSync(t, ix)), work{})
		})
	}
}

func TestOthersBesideASuspendedFill(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	writer := suspend(t, tree(t, project(1, 3)), home, "create *.vec", "own") // it holds the journal's lock and the sidecars'
	ix := open(t, tree(t, files{"a.go": marker("Wanted")}), index.WithHome(home), index.WithEmbedder(newFlaky(t, model, 1000)))
	warns(t, mustSync(t, ix).Warnings, writer.name())
	check(t, ix.Await(t.Context()))
	equal(t, "holders", holders(t, ix, "Wanted"), []string{"a.go"})
	writer.finish()
	equal(t, "afterwards", workOf(mustSync(t, ix)).Embedded, status(t, ix).Fragments)
}

func TestOthersBesideASuspendedDownload(t *testing.T) {
	hub, home, asked := hubtest.Start(t), t.TempDir(), make(chan struct{})
	hub.PutDir(t, "acme/small", model)
	var held atomic.Bool
	hub.SetFault(func(_ http.ResponseWriter, r *http.Request) bool {
		if r.Method != http.MethodGet || held.Swap(true) {
			return false
		}
		close(asked)
		<-r.Context().Done()
		return true
	})
	args := []string{tree(t, project(1, 3)), home, "none", "acme/small", "HF_HUB_OFFLINE=0"}
	for _, pair := range os.Environ() {
		if strings.HasPrefix(pair, "HF_") {
			args = append(args, pair)
		}
	}
	writer := startChild(t, args...)
	<-asked
	check(t, writer.Process.Signal(syscall.SIGSTOP))
	ix := open(t, tree(t, files{"a.go": marker("Wanted")}), index.WithHome(home), index.WithModel("acme/small"))
	warns(t, mustSync(t, ix, index.Hurried()).Warnings, writer.name())
	equal(t, "holders", holders(t, ix, "Wanted"), []string{"a.go"})
}

// The first release leaves no note and takes no pin: a writer holds its root's lock and shares the pool's, and collection has that alone.
func TestBesideTheFirstRelease(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	m := newManager(t, index.WithHome(home))
	kept, forgotten := add(t, m, project(1, 3)), add(t, m, project(2, 3))
	_, err := m.Sync(t.Context())
	check(t, err)
	write(t, home, files{"pool/0000000000000001.seg.1.tmp": "half"})
	before := stored(t, home, "pool/*")
	root, pool := flock.New(filepath.Join(home, "locks", "00112233aabbccdd")), flock.New(filepath.Join(home, "locks", "pool"))
	check(t, errors.Join(root.Lock(), pool.RLock()))
	check(t, m.Forget(t.Context(), forgotten.Root()))
	equal(t, "beside its writer", stored(t, home, "pool/*"), before)

	check(t, errors.Join(pool.Close(), pool.Lock()))
	write(t, kept.Root(), files{"new.go": marker("Fresh")})
	warns(t, mustSync(t, kept, index.Hurried()).Warnings, "another process")
	equal(t, "beside its collection", holders(t, kept, "Fresh"), []string{"new.go"})

	check(t, errors.Join(root.Close(), pool.Close(), m.Forget(t.Context(), kept.Root())))
	equal(t, "afterwards", stored(t, home, "pool/*"), nil)
}

func TestSegmentThatAKilledCollectionSetAsideComesBack(t *testing.T) {
	home := t.TempDir()
	ix := build(t, project(1, 3), index.WithHome(home))
	segment := stored(t, home, "pool/*.seg")[0]
	check(t, os.Rename(segment, segment+".aside"))
	build(t, project(2, 3), index.WithHome(home))
	likeFresh(t, open(t, ix.Root(), index.WithHome(home)))
}
