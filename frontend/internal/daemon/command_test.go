//go:build unix

package daemon_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/codeindex-go/indexer/client"
	"github.com/codeindex-go/indexer/internal/testutil/testcli"
	"github.com/codeindex-go/indexer/internal/testutil/testmodel"
	"github.com/codeindex-go/indexer/internal/wire"
	"github.com/codeindex-go/indexer/retrieve"
)

func status(m testcli.Machine, args ...string) []retrieve.Repo {
	return testcli.JSON[wire.Repos[retrieve.Repo]](m, append([]string{"status"}, args...)...).Repos
}

func search(m testcli.Machine, root string, args ...string) retrieve.Result {
	return testcli.JSON[retrieve.Result](m, append([]string{"search", "failed upload", "--repo", root}, args...)...)
}

func warns(result retrieve.Result, text string) bool {
	return strings.Contains(strings.Join(result.Warnings, "\n"), text)
}

func TestCommandsAnswerAlikeWithAndWithoutTheDaemon(t *testing.T) {
	t.Parallel()
	m := testcli.NewMachine(t)
	m.Dir = testcli.Repo(t, "shop")
	commands := map[string][]string{
		wire.Route("search"):      {"search", "failed upload", "--explain"},
		wire.Route("definitions"): {"def", "RetryUpload"},
		wire.Route("references"):  {"refs", "RetryUpload", "--all"},
		wire.Route("similar"):     {"similar", "net/upload.go:4"},
		wire.Route("outline"):     {"outline", "net"},
	}
	alone := map[string]string{}
	m.Start("index").Expect(0)
	for route, args := range commands {
		alone[route] = m.Start(args...).Expect(0).Stdout.String()
	}
	if _, err := os.Stat(filepath.Dir(wire.Socket(m.Home))); err == nil {
		t.Error("a command started a daemon unasked")
	}
	daemon := m.Daemon()
	for route, args := range commands {
		if diff := cmp.Diff(alone[route], m.Start(args...).Expect(0).Stdout.String()); diff != "" || !strings.Contains(alone[route], ".go") {
			t.Errorf("%s (-alone +daemon):\n%s", route, diff)
		}
		daemon.AwaitLog(route, 1)
	}
	m.Start("similar", "absent.go:1").Expect(2, "nothing is indexed there")

	if result := search(m, testcli.Repo(t, "other")); len(result.Fragments) == 0 || len(result.Warnings) > 0 {
		t.Errorf("a root that is not watched: %+v", result)
	}
	if n := strings.Count(daemon.Stderr.String(), wire.Route("search")); n != 1 {
		t.Errorf("the daemon got %d searches, want only that of its root", n)
	}
	repos := status(m, "--all", "--skipped")
	if len(repos) != 2 || repos[0].Watching == repos[1].Watching || len(repos[0].SkippedFiles) != 1 || len(repos[1].SkippedFiles) != 1 {
		t.Errorf("status: %+v", repos)
	}
}

func TestSignalsStopItCleanly(t *testing.T) {
	t.Parallel()
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		m := testcli.NewMachine(t)
		daemon := m.Daemon(testcli.Repo(t, "shop"), "--log-format", "json")
		socket := wire.Socket(m.Home)
		for _, path := range []string{socket, filepath.Dir(socket)} {
			if info, err := os.Stat(path); err != nil || info.Mode().Perm()&0o077 != 0 {
				t.Errorf("%s is open to others: %v, %v", path, info, err)
			}
		}
		check(t, daemon.Signal(signal))
		daemon.Expect(0, `"msg":"stopped"`)
		for line := range strings.Lines(daemon.Stderr.String()) {
			if !json.Valid([]byte(line)) {
				t.Errorf("not JSON: %s", line)
			}
		}
		if _, err := os.Lstat(socket); err == nil || daemon.Stdout.String() != "" {
			t.Errorf("the socket is left, or something was printed: %s", daemon)
		}
	}
}

func TestLongDataDirectory(t *testing.T) {
	t.Parallel()
	temp := t.TempDir()
	m, root := testcli.NewMachine(t).With("TMPDIR="+temp), testcli.Repo(t, "shop")
	m.Home = filepath.Join(m.Home, strings.Repeat("long", 40))
	daemon := m.Daemon(root)
	// Neither another temporary directory nor one that is itself too long hides the daemon.
	search(m.With("TMPDIR="+m.Home), root)
	daemon.AwaitLog(wire.Route("search"), 1)
	if left, err := os.ReadDir(temp); err != nil || len(left) > 0 {
		t.Errorf("left behind: %v, %v", left, err)
	}
}

func TestDaemonsThatStartAtOnceBecomeOne(t *testing.T) {
	t.Parallel()
	m := testcli.NewMachine(t)
	killed := m.Daemon("--all") // leaves a stale socket
	check(t, killed.Kill())
	killed.Status()

	var running []*testcli.Process
	for i := range 4 {
		running = append(running, m.Start("watch", testcli.Repo(t, fmt.Sprint("repo", i))))
	}
	testcli.Eventually(t, "one is left", func() bool {
		running = slices.DeleteFunc(running, func(p *testcli.Process) bool {
			select {
			case <-p.Exited:
				if !strings.Contains(p.Expect(0).Stdout.String(), "now watches") {
					t.Errorf("no word of the hand-over: %s", p)
				}
				return true
			default:
				return false
			}
		})
		return len(running) == 1
	})
	if repos := status(m, "--all"); len(repos) != 4 || slices.ContainsFunc(repos, func(r retrieve.Repo) bool { return !r.Watching }) {
		t.Errorf("status: %+v", repos)
	}
}

func TestRemoveAndForget(t *testing.T) {
	t.Parallel()
	m, kept, forgotten := testcli.NewMachine(t), testcli.Repo(t, "kept"), testcli.Repo(t, "forgotten")
	m.Start("watch", "--remove", kept).Expect(1, "no daemon is running")
	m.Daemon(kept, "--poll", "50ms")
	m.Start("watch", forgotten, "--full-interval", "1h").Expect(0, "does not change the running daemon")
	m.Start("watch", kept+"-absent").Expect(1, "does not exist")
	search(m, kept, "--repo", forgotten)
	if repo := status(m, kept)[0]; repo.Polling != "polling was asked for" {
		t.Errorf("status: %+v", repo)
	}
	m.Start("watch", "--remove", kept).Expect(0)
	m.Start("watch", "--remove", kept).Expect(1, "does not watch")
	m.Start("forget", forgotten).Expect(0)
	if repos := status(m, "--all"); len(repos) != 1 || repos[0].Root != kept || repos[0].Watching || repos[0].Files != 4 {
		t.Errorf("status: %+v", repos)
	}
}

func TestWrongUsage(t *testing.T) {
	t.Parallel()
	m := testcli.NewMachine(t)
	for _, flags := range []string{"--poll=-1s", "--full-interval 0", "--log-format xml", "--log-level loud", "--all --remove"} {
		m.Start(strings.Fields("watch "+flags)...).Expect(2, "--")
	}
	m.Start("watch", "absent").Expect(1, "does not exist")
	m.Dir = "/"
	m.Start("watch").Expect(1, "too wide", "--all")
}

func TestOtherSettingsAreNotServedByTheDaemon(t *testing.T) {
	t.Parallel()
	m, root, other := testcli.NewMachine(t), testcli.Repo(t, "shop"), testmodel.DirWith(t, 32, 2)
	daemon := m.Daemon(root)
	if result := search(m.With("INDEXER_MODEL="), root); result.Model != m.Model || len(result.Warnings) > 0 {
		t.Errorf("with no model chosen: %+v", result)
	}
	daemon.AwaitLog(wire.Route("search"), 1)
	if result := search(m, root, "--model", other); result.Model != other || !warns(result, "model setting is "+m.Model) {
		t.Errorf("with another model: %+v", result)
	}
	if result := search(m, root); result.Model != m.Model {
		t.Errorf("after another process changed the model: %+v", result)
	}
	if result := search(m, root, "--max-file-size", "2MiB"); !warns(result, "max_file_size") {
		t.Errorf("with another size limit: %+v", result)
	}
	m.Start("watch", root, "--model", "none").Expect(1, "model setting")
}

func TestEmptyIndexIsReported(t *testing.T) {
	t.Parallel()
	m, root := testcli.NewMachine(t), t.TempDir()
	daemon := m.Daemon(root)
	if result := search(m, root); !warns(result, "nothing is indexed") {
		t.Errorf("got %+v", result)
	}
	daemon.AwaitLog(wire.Route("search"), 1)
}

func TestFirstBuildIsWaitedFor(t *testing.T) {
	t.Parallel()
	m, root := testcli.NewMachine(t), testcli.Repo(t, "shop")
	stalled, asked := m.Stalled()
	writer := stalled.Start("index", root)
	<-asked
	daemon := m.Daemon(root)

	if result := search(m, root, "--no-sync"); !warns(result, "not indexed yet") {
		t.Errorf("with --no-sync: %+v", result)
	}
	if result := search(m, root, "--deadline", "300ms"); !warns(result, "deadline") {
		t.Errorf("with --deadline: %+v", result)
	}
	daemon.AwaitLog(wire.Route("search"), 2)
	before := strings.Count(daemon.Stderr.String(), wire.RouteRepos+" ")
	patient := m.Start("def", "RetryUpload", "--repo", root)
	daemon.AwaitLog(wire.RouteRepos+" ", before+2) // it asks for progress
	check(t, writer.Kill())
	if !strings.Contains(patient.Expect(0).Stdout.String(), "net/upload.go") {
		t.Errorf("no answer: %s", patient)
	}
}

func TestQueryOutlivesTheDaemon(t *testing.T) {
	t.Parallel()
	for _, signal := range []os.Signal{syscall.SIGTERM, os.Kill} {
		m, root := testcli.NewMachine(t), testcli.Repo(t, "shop")
		stalled, asked := m.Stalled()
		daemon := stalled.Daemon(root)
		<-asked
		query := m.With("INDEXER_MODEL=").Start("def", "RetryUpload", "--repo", root)
		daemon.AwaitLog(wire.RouteRepos+" ", 2)
		check(t, daemon.Signal(signal))
		if !strings.Contains(query.Expect(0, "without the daemon").Stdout.String(), "net/upload.go") {
			t.Errorf("no answer: %s", query)
		}
	}
}

func TestDaemonThatCannotBeUsed(t *testing.T) {
	t.Parallel()
	for text, handler := range map[string]http.HandlerFunc{
		"speaks version 2":    func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, `{"api":2,"pid":7}`) },
		"is not of version 1": http.NotFound,
		"did not answer":      func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
	} {
		t.Run(text, func(t *testing.T) {
			t.Parallel()
			m := testcli.NewMachine(t)
			check(t, os.MkdirAll(filepath.Dir(wire.Socket(m.Home)), 0o700))
			listener, err := wire.Listen(wire.Socket(m.Home))
			check(t, err)
			server := &http.Server{Handler: handler}
			defer server.Close()
			go func() { _ = server.Serve(listener) }()

			if result := search(m, testcli.Repo(t, "shop")); len(result.Fragments) == 0 || !warns(result, text) {
				t.Errorf("got %+v", result)
			}
			if strings.Contains(text, "version") {
				if _, err := client.Dial(t.Context(), client.WithHome(m.Home)); !errors.Is(err, client.ErrVersion) {
					t.Errorf("got %v, want ErrVersion", err)
				}
			}
		})
	}
}
