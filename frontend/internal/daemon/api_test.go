package daemon_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/codeindex-go/indexer/client"
	"github.com/codeindex-go/indexer/embed"
	"github.com/codeindex-go/indexer/frontend/cli"
	"github.com/codeindex-go/indexer/frontend/internal/daemon"
	"github.com/codeindex-go/indexer/index"
	"github.com/codeindex-go/indexer/internal/testutil/testcli"
	"github.com/codeindex-go/indexer/internal/testutil/testmodel"
	"github.com/codeindex-go/indexer/internal/wire"
	"github.com/codeindex-go/indexer/retrieve"
)

func TestMain(m *testing.M) { testcli.Main(m, cli.Main) }

var check = testcli.Check

// run runs a daemon in this process. Calling stop waits for its end.
func run(t *testing.T, m testcli.Machine, config daemon.Config) (c *client.Client, stop func()) {
	t.Helper()
	config.Home, config.Options = m.Home, append(config.Options, index.WithModel(m.Model))
	ctx, cancel := context.WithCancel(t.Context())
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		if err := daemon.Run(ctx, config); err != nil {
			t.Error(err)
		}
	}()
	stop = func() { cancel(); <-stopped }
	t.Cleanup(stop)
	testcli.Eventually(t, "the daemon answers", func() bool {
		c, _ = client.Dial(ctx, client.WithHome(m.Home))
		return c != nil
	})
	return c, stop
}

func send(ctx context.Context, m testcli.Machine, method, route string, body io.Reader) (status int, failure wire.Failure, err error) {
	transport := &http.Transport{
		DialContext:           func(ctx context.Context, _, _ string) (net.Conn, error) { return wire.Dial(ctx, wire.Socket(m.Home)) },
		ExpectContinueTimeout: testcli.Patience,
	}
	defer transport.CloseIdleConnections()
	request, err := http.NewRequestWithContext(ctx, method, "http://indexer"+route, body)
	if err != nil {
		return 0, failure, err
	}
	request.Header.Set("Expect", "100-continue") // the body is taken only once the daemon asks for it
	response, err := transport.RoundTrip(request)
	if err != nil {
		return 0, failure, err
	}
	defer response.Body.Close()
	err = json.NewDecoder(response.Body).Decode(&failure)
	return response.StatusCode, failure, err
}

func TestBadRequests(t *testing.T) {
	t.Parallel()
	m, _ := testcli.NewMachine(t).Stalled()
	root := testcli.Repo(t, "shop")
	m.Daemon(root)
	absent, err := json.Marshal(wire.Repo{Repo: root + "-absent"})
	check(t, err)
	for _, c := range []struct {
		method, route, body string
		status              int
		kind, message       string
	}{
		{"POST", "/v2/search", `{"text":"a"}`, 404, "version", "/v1/"},
		{"POST", "/v1/rename", `{}`, 404, "invalid", "no route"},
		{"GET", "/v1/search", ``, 405, "invalid", "takes POST"},
		{"POST", "/v1/search", ``, 400, "invalid", "JSON"},
		{"POST", "/v1/search", `{"text":`, 400, "invalid", "JSON"},
		{"POST", "/v1/search", `{"text":"a"}{}`, 400, "invalid", "more follows"},
		{"POST", "/v1/search", `{"text":"a","lang":"go"}`, 400, "invalid", `"lang"`},
		{"POST", "/v1/search", `{"text":"a","limit":1001}`, 400, "invalid", "1 to 1000"},
		{"POST", "/v1/search", strings.Repeat(" ", wire.MaxBody+1), 413, "invalid", "fewer buffers"},
		{"POST", "/v1/repos/add", `{"repo":"."}`, 400, "invalid", "absolute"},
		{"POST", "/v1/repos/add", string(absent), 404, "not_found", "does not exist"},
		{"POST", "/v1/repos/remove", `{}`, 400, "invalid", "absolute"},
		{"POST", "/v1/repos/skipped", `{}`, 400, "invalid", "missing"},
		{"POST", "/v1/repos/await", `{"timeout_ms":-1}`, 400, "invalid", "timeout_ms"},
		{"POST", "/v1/repos/await", `{"timeout_ms":20}`, 504, "deadline", root},
	} {
		status, failure, err := send(t.Context(), m, c.method, c.route, strings.NewReader(c.body))
		if err != nil || status != c.status || failure.Kind != c.kind || !strings.Contains(failure.Message, c.message) {
			t.Errorf("%s %s %.40s: got %d %+v, %v; want %d %s with %q", c.method, c.route, c.body, status, failure, err, c.status, c.kind, c.message)
		}
	}
}

// holdSearch starts a search, and returns once the daemon is reading its body. It ends, with its status, when finish is called.
func holdSearch(t *testing.T, m testcli.Machine) (finish func() int) {
	body, rest := io.Pipe()
	answered := make(chan int, 1)
	go func() {
		status, _, _ := send(t.Context(), m, "POST", wire.Route("search"), body)
		answered <- status
	}()
	_, err := io.WriteString(rest, `{"text":`)
	check(t, err)
	_, err = io.WriteString(rest, ` `) // the transport reads one byte ahead before it sends anything
	check(t, err)
	return func() int {
		_, err := io.WriteString(rest, `"upload"}`)
		check(t, errors.Join(err, rest.Close()))
		return <-answered
	}
}

// slowEmbedder holds up the query "slowly".
type slowEmbedder struct {
	embed.Embedder
	asked, proceed chan struct{}
}

func (s slowEmbedder) Query(ctx context.Context, text string) ([]float32, error) {
	if text == "slowly" {
		close(s.asked)
		select {
		case <-s.proceed:
		case <-ctx.Done():
		}
	}
	return s.Embedder.Query(ctx, text)
}

func TestQueriesAreLimited(t *testing.T) {
	t.Parallel()
	m, root := testcli.NewMachine(t), testcli.Repo(t, "shop")
	slow := slowEmbedder{testmodel.Unnamed(t, m.Model), make(chan struct{}), make(chan struct{})}
	m = m.With("INDEXER_MODEL=", "XDG_CONFIG_HOME=", "GIT_CONFIG_GLOBAL=", "GIT_CONFIG_SYSTEM=")
	c, _ := run(t, m, daemon.Config{
		Dirs: []string{root}, Queries: 1, Queue: 100 * time.Millisecond, Settings: map[string]string{"INDEXER_CONFIG": os.Getenv("INDEXER_CONFIG")},
		Options: []index.Option{index.WithEmbedder(slow), index.WithQueryTimeout(testcli.Patience)},
	})
	check(t, c.Await(t.Context()))
	held := make(chan error, 1)
	go func() {
		_, err := c.Search(t.Context(), retrieve.Query{Text: "slowly"})
		held <- err
	}()
	<-slow.asked
	if _, err := c.Search(t.Context(), retrieve.Query{Text: "upload"}); !errors.Is(err, client.ErrBusy) {
		t.Errorf("got %v, want ErrBusy", err)
	}
	_, err := c.Repos(t.Context())
	check(t, err)
	if p := m.Start("def", "RetryUpload", "--repo", root).Expect(0, "without the daemon", "busy"); !strings.Contains(p.Stdout.String(), "net/upload.go") {
		t.Errorf("no answer in process: %s", p)
	}
	close(slow.proceed)
	check(t, <-held)
	_, err = c.Search(t.Context(), retrieve.Query{Text: "upload"})
	check(t, err)
}

func TestShutdownFinishesQueries(t *testing.T) {
	t.Parallel()
	m := testcli.NewMachine(t)
	c, stop := run(t, m, daemon.Config{Dirs: []string{testcli.Repo(t, "shop")}})
	finish := holdSearch(t, m)
	go stop()
	testcli.Eventually(t, "new requests are refused", func() bool {
		_, err := c.Repos(t.Context())
		return errors.Is(err, client.ErrNoDaemon)
	})
	if status := finish(); status != http.StatusOK {
		t.Errorf("the search in progress got %d", status)
	}
}

func TestAllFollowsTheStoredIndexes(t *testing.T) {
	t.Parallel()
	m := testcli.NewMachine(t)
	early, late, last := testcli.Repo(t, "early"), testcli.Repo(t, "late"), testcli.Repo(t, "last")
	m.Start("index", early).Expect(0)
	c, _ := run(t, m, daemon.Config{All: true, Rescan: 10 * time.Millisecond})
	watched := func() (names string) {
		repos, err := c.Repos(t.Context())
		check(t, err)
		for _, repo := range repos {
			names += repo.Name + " "
		}
		return names
	}
	if got := watched(); got != "early " {
		t.Errorf("at the start it watches %q", got)
	}
	m.Start("index", late).Expect(0)
	testcli.Eventually(t, "a later index is watched", func() bool { return watched() == "early late " })

	m.Start("watch", "--remove", early).Expect(0)
	m.Start("forget", late).Expect(0)
	m.Start("index", last).Expect(0)
	testcli.Eventually(t, "another look has been taken", func() bool { return strings.Contains(watched(), "last") })
	if got := watched(); got != "last " {
		t.Errorf("it watches %q; what was removed or forgotten came back", got)
	}
}
