//go:build unix

package daemon_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/codeindex-go/indexer/client"
	"github.com/codeindex-go/indexer/frontend/internal/daemon"
	"github.com/codeindex-go/indexer/internal/testutil/testcli"
	"github.com/codeindex-go/indexer/internal/wire"
	"github.com/codeindex-go/indexer/retrieve"
)

// post sends the start of a request, and reads nothing.
func post(t *testing.T, m testcli.Machine, route string, length int, body string) net.Conn {
	connection, err := wire.Dial(t.Context(), wire.Socket(m.Home))
	check(t, err)
	t.Cleanup(func() { connection.Close() })
	_, err = fmt.Fprintf(connection, "POST %s HTTP/1.1\r\nHost: indexer\r\nContent-Length: %d\r\n\r\n%s", route, length, body)
	check(t, err)
	return connection
}

func TestStalledBodiesTakeNoTurn(t *testing.T) {
	t.Parallel()
	m := testcli.NewMachine(t)
	c, _ := run(t, m, daemon.Config{Dirs: []string{testcli.Repo(t, "shop")}, Queue: time.Millisecond, Memory: 1 << 20})
	check(t, c.Await(t.Context()))
	var stalled []func() int
	for range 40 {
		stalled = append(stalled, holdSearch(t, m))
	}
	_, err := c.Search(t.Context(), retrieve.Query{Text: "upload"})
	check(t, err)
	for _, finish := range stalled {
		finish()
	}

	large := retrieve.Query{Text: "upload", Buffers: map[string]string{"notes.txt": strings.Repeat("upload\n", 50_000)}}
	isRefused := func() bool { _, err := c.Search(t.Context(), large); return errors.Is(err, client.ErrBusy) }
	var hog net.Conn
	testcli.Eventually(t, "large bodies are refused", func() bool {
		if hog != nil { // the search came first, and so it was the hog that was refused
			check(t, hog.Close())
		}
		hog = post(t, m, wire.Route("search"), wire.MaxBody, "")
		_, err := fmt.Fprint(hog, strings.Repeat(" ", 1100<<10))
		return err == nil && isRefused()
	})
	_, err = c.Search(t.Context(), retrieve.Query{Text: "upload"})
	check(t, err)
	check(t, hog.Close())
	testcli.Eventually(t, "the memory is given back", func() bool { return !isRefused() })
}

func TestSlowReadersTakeNoTurn(t *testing.T) {
	t.Parallel()
	m, root := testcli.NewMachine(t), testcli.Repo(t, "shop")
	for i := range 1000 {
		testcli.Write(t, root, fmt.Sprint(i, ".txt"), fmt.Sprintln("parcel", i, strings.Repeat("<> ", 250)))
	}
	c, _ := run(t, m, daemon.Config{Dirs: []string{root}, Queries: 1, Memory: 1})
	check(t, c.Await(t.Context()))
	body, large := `{"text":"parcel","limit":1000,"mentions":true}`, retrieve.Query{Text: "parcel", Limit: 1000, Mentions: true}
	response, err := http.ReadResponse(bufio.NewReader(post(t, m, wire.Route("references"), len(body), body)), nil)
	check(t, err)
	defer response.Body.Close()
	_, err = c.Search(t.Context(), retrieve.Query{Text: "upload"})
	check(t, err)
	if _, err := c.References(t.Context(), large); !errors.Is(err, client.ErrBusy) {
		t.Errorf("a second large answer: got %v, want ErrBusy", err)
	}
	_, err = io.Copy(io.Discard, response.Body)
	check(t, err)
	testcli.Eventually(t, "the memory is given back", func() bool { _, err := c.References(t.Context(), large); return err == nil })
}

func TestCommandsBesideASuspendedSync(t *testing.T) {
	t.Parallel()
	m, root, other := testcli.NewMachine(t), testcli.Repo(t, "shop"), testcli.Repo(t, "other")
	m.Start("index", root).Expect(0)
	m.Start("index", other).Expect(0)
	stalled, asked := m.Stalled()
	writer := stalled.Start("index", root)
	<-asked
	check(t, writer.Signal(syscall.SIGSTOP))
	name := fmt.Sprintf("process %d (%s index) is suspended", writer.Pid, filepath.Base(os.Args[0]))
	finds := func(function string) {
		t.Helper()
		testcli.Write(t, root, function+".py", "def "+function+"():\n    pass\n")
		result := testcli.JSON[retrieve.Result](m, "def", function, "--repo", root)
		if result.Total != 1 || result.Fragments[0].Symbol != function || strings.Count(strings.Join(result.Warnings, ""), name) != 1 {
			t.Errorf("got %+v", result)
		}
	}
	finds("alone")
	m.Start("forget", other).Expect(0)
	watcher := m.Daemon(root)
	finds("watched")
	watcher.AwaitLog(wire.Route("definitions"), 1)

	index, verify, forget := m.Start("index", root), m.Start("verify", root), m.Start("forget", root)
	for _, p := range []*testcli.Process{index, verify, forget} {
		p.AwaitLog(name, 1)
	}
	check(t, errors.Join(verify.Kill(), forget.Kill(), writer.Kill()))
	index.Expect(0)
}

func TestQueryOutlivesASuspendedDaemon(t *testing.T) {
	t.Parallel()
	m, root := testcli.NewMachine(t), testcli.Repo(t, "shop")
	stalled, asked := m.Stalled()
	watcher := stalled.Daemon(root)
	<-asked
	query := m.With("INDEXER_MODEL=").Start("def", "RetryUpload", "--repo", root)
	watcher.AwaitLog(wire.RouteRepos+" ", 2)
	check(t, watcher.Signal(syscall.SIGSTOP))
	if !strings.Contains(query.Expect(0, "without the daemon", fmt.Sprint("process ", watcher.Pid)).Stdout.String(), "net/upload.go") {
		t.Errorf("no answer: %s", query)
	}
}

func TestDaemonDoesNotServeWhatTheCommandExcludes(t *testing.T) {
	t.Parallel()
	m, root, dir := testcli.NewMachine(t), testcli.Repo(t, "shop"), t.TempDir()
	testcli.Write(t, root, ".git/HEAD", "ref: refs/heads/main\n")
	testcli.Write(t, dir, "config.toml", `ignore = ["upload.go"]`)
	testcli.Write(t, dir, "git/ignore", "upload.go\n")
	testcli.Write(t, dir, "gitconfig", "[core]\nexcludesFile = "+dir+"/git/ignore\n")
	m.Daemon(root)
	for _, variable := range []string{
		"INDEXER_IGNORE=upload.go", "INDEXER_CONFIG=" + dir + "/config.toml", "GIT_CONFIG_GLOBAL=" + dir + "/gitconfig", "XDG_CONFIG_HOME=" + dir,
	} {
		m.Start("index", root).Expect(0)
		for _, f := range search(m.With(variable), root).Fragments {
			if f.Path == "net/upload.go" {
				t.Errorf("with %s it is served", variable)
			}
		}
	}
}
