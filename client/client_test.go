package client_test

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/codeindex-go/indexer/client"
	"github.com/codeindex-go/indexer/frontend/cli"
	"github.com/codeindex-go/indexer/internal/testutil/testcli"
	"github.com/codeindex-go/indexer/retrieve"
)

func TestMain(m *testing.M) { testcli.Main(m, cli.Main) }

var check = testcli.Check

func dial(t testing.TB, m testcli.Machine) *client.Client {
	t.Helper()
	c, err := client.Dial(t.Context(), client.WithHome(m.Home))
	check(t, err)
	t.Cleanup(func() { check(t, c.Close()) })
	return c
}

func TestDialWithoutDaemon(t *testing.T) {
	t.Parallel()
	home := filepath.Join(t.TempDir(), "data")
	if _, err := client.Dial(t.Context(), client.WithHome(home)); !errors.Is(err, client.ErrNoDaemon) || !strings.Contains(err.Error(), "indexer watch") {
		t.Errorf("got %v, want ErrNoDaemon and its cure", err)
	}
	if _, err := os.Stat(home); err == nil {
		t.Error("Dial created the data directory")
	}
}

func TestAddAndRemove(t *testing.T) {
	m, root, ctx := testcli.NewMachine(t), testcli.Repo(t, "shop"), t.Context()
	daemon := m.Daemon("--all")
	c := dial(t, m)
	if info := c.Info(); info.PID != daemon.Pid || info.Settings["model"] != m.Model {
		t.Errorf("info: %+v", info)
	}
	t.Chdir(root) // relative paths are the caller's, not the daemon's
	if _, err := c.Add(ctx, "absent"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("adding no directory: %v", err)
	}
	if repo, err := c.Add(ctx, "."); err != nil || repo.Root != root {
		t.Fatalf("added %+v, %v", repo, err)
	}
	check(t, c.Await(ctx, "."))
	if result, err := c.Definitions(ctx, retrieve.Query{Text: "first", Repos: []string{"../shop"}}); err != nil || result.Total != 1 {
		t.Errorf("found %+v, %v", result, err)
	}
	if files, err := c.Skipped(ctx, "shop"); err != nil || len(files) != 1 || files[0].Path != "blob.bin" {
		t.Errorf("skipped %+v, %v", files, err)
	}
	huge := retrieve.Query{Text: "a", Buffers: map[string]string{"a.go": strings.Repeat("a", 8<<20)}}
	if _, err := c.Search(ctx, huge); !errors.Is(err, retrieve.ErrInvalid) {
		t.Errorf("a request over the limit: %v", err)
	}
	for _, want := range []bool{true, false} {
		if removed, err := c.Remove(ctx, "."); err != nil || removed != want {
			t.Errorf("removed: %v, %v; want %v", removed, err, want)
		}
	}
	if repos, err := c.Repos(ctx); err != nil || repos == nil || len(repos) != 0 {
		t.Errorf("repos: %#v, %v", repos, err)
	}
}

func TestAwaitEndsWithItsContext(t *testing.T) {
	t.Parallel()
	m, asked := testcli.NewMachine(t).Stalled()
	m.Daemon(testcli.Repo(t, "shop"))
	<-asked
	c := dial(t, m)
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if err := c.Await(ctx); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v, want the deadline", err)
	}
	if repos, err := c.Repos(t.Context()); err != nil || repos[0].State != retrieve.Syncing || repos[0].Progress == nil {
		t.Errorf("repos: %+v, %v", repos, err)
	}
}

func TestOutlivesARestart(t *testing.T) {
	t.Parallel()
	m, root := testcli.NewMachine(t), testcli.Repo(t, "shop")
	first := m.Daemon(root)
	c := dial(t, m)
	check(t, first.Kill())
	first.Status()
	if err := c.Await(t.Context()); !errors.Is(err, client.ErrNoDaemon) {
		t.Errorf("on a stale socket: %v", err)
	}
	m.Daemon(root)
	check(t, c.Await(t.Context()))
}

// BenchmarkSearch is a search of a tiny repository, so mostly the cost of asking a daemon.
func BenchmarkSearch(b *testing.B) {
	m := testcli.NewMachine(b)
	m.Daemon(testcli.Repo(b, "shop"), "--log-level", "info")
	c := dial(b, m)
	check(b, c.Await(b.Context()))
	for b.Loop() {
		_, err := c.Search(b.Context(), retrieve.Query{Text: "retry a failed upload"})
		check(b, err)
	}
}
