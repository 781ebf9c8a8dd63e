package cluster_test

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/codeindex-go/indexer/cluster"
	"github.com/codeindex-go/indexer/frontend/cli"
	"github.com/codeindex-go/indexer/index"
	"github.com/codeindex-go/indexer/internal/testutil/testcli"
	"github.com/codeindex-go/indexer/internal/testutil/testserver"
	"github.com/codeindex-go/indexer/retrieve"
)

var check = testcli.Check

// shared is the one node of all tests, each of which has its own namespace.
var shared struct {
	sync.Once
	*testserver.OpenSearch
	err error
}

func TestMain(m *testing.M) {
	testcli.Main(m, cli.Main)
	if shared.OpenSearch != nil {
		shared.Close()
	}
}

type site struct {
	testcli.Machine
	t              *testing.T
	url, namespace string
}

func newSite(t *testing.T) site {
	t.Helper()
	installation := testserver.NeedOpenSearch(t)
	shared.Do(func() { shared.OpenSearch, shared.err = testserver.StartOpenSearch(installation, 1) })
	check(t, shared.err)
	return siteAt(t, shared.URLs[0])
}

func siteAt(t *testing.T, url string) site {
	namespace := strings.ToLower(rand.Text())
	return site{testcli.NewMachine(t).With("INDEXER_CLUSTER_NAMESPACE=" + namespace), t, url, namespace}
}

func (s site) open(options ...cluster.Option) *cluster.Cluster {
	s.t.Helper()
	c, err := cluster.Open(s.url, append([]cluster.Option{cluster.WithNamespace(s.namespace), cluster.WithShards(2, 0), cluster.WithModel(s.Model)}, options...)...)
	check(s.t, err)
	s.t.Cleanup(func() { c.Close() })
	return c
}

func (s site) index(root string, options ...index.Option) *index.Index {
	s.t.Helper()
	ix, err := index.Open(s.t.Context(), root, append([]index.Option{index.WithHome(s.Home), index.WithModel(s.Model)}, options...)...)
	check(s.t, err)
	s.t.Cleanup(func() { ix.Close() })
	_, err = ix.Sync(s.t.Context())
	check(s.t, err)
	return ix
}

func publish(t *testing.T, c *cluster.Cluster, ix *index.Index, name, commit string) cluster.Stats {
	t.Helper()
	_, err := ix.Sync(t.Context())
	check(t, err)
	stats, err := c.Publish(t.Context(), ix, cluster.Label{Name: name, Commit: commit})
	check(t, err)
	return stats
}

func search(t *testing.T, s retrieve.Searcher, query retrieve.Query) retrieve.Result {
	t.Helper()
	result, err := s.Search(t.Context(), query)
	check(t, err)
	return result
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

func fails(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error with %q", err, want)
	}
}

const versionFiles = 6

// writeVersion makes every file name its version, and replaces one file.
func writeVersion(t *testing.T, version int) (root string) {
	root = t.TempDir()
	for i := range versionFiles {
		path := fmt.Sprintf("f%d.py", i)
		if i == 0 {
			path = fmt.Sprintf("only%d.py", version)
		}
		testcli.Write(t, root, path, fmt.Sprintf("def upload_%d():\n    return 'v%d'\n", i, version))
	}
	return root
}

// versionSeen returns the commit of the one whole version that a search of a repository sees.
func versionSeen(t *testing.T, c *cluster.Cluster, repo string) (string, error) {
	result, err := c.Search(t.Context(), retrieve.Query{Text: "upload", Limit: 50, Repos: []string{repo}})
	if err != nil {
		return "", err
	}
	if len(result.Fragments) != versionFiles || slices.ContainsFunc(result.Fragments, func(f retrieve.Fragment) bool {
		return f.Commit != result.Fragments[0].Commit || !strings.Contains(f.Content, "'"+f.Commit+"'")
	}) {
		return "", fmt.Errorf("not one whole version: %+v", result)
	}
	return result.Fragments[0].Commit, nil
}

func (s site) expectVersion(c *cluster.Cluster, want string) {
	s.t.Helper()
	got, err := versionSeen(s.t, c, "shop")
	check(s.t, err)
	equal(s.t, "version", got, want)
}

// send talks to the node directly.
func (s site) send(method, path, body string) string {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.url+path, strings.NewReader(body))
	check(s.t, err)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	check(s.t, err)
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode >= http.StatusMultipleChoices || bytes.Contains(reply, []byte(`"errors":true`)) {
		s.t.Fatalf("%s %s: %v %s", method, path, err, reply)
	}
	return string(reply)
}

func (s site) documents() (n int) {
	indexes := fmt.Sprintf("/%[1]s-v1-files,%[1]s-v1-fragments", s.namespace)
	s.send(http.MethodPost, indexes+"/_refresh", "")
	_, err := fmt.Sscanf(s.send(http.MethodGet, indexes+"/_count", ""), `{"count":%d`, &n)
	check(s.t, err)
	return n
}

// exchange is a request on its way to the node.
type exchange struct {
	http.ResponseWriter
	*http.Request
	body string
	node http.Handler
}

func (e exchange) pass(w http.ResponseWriter, body string) {
	e.Body, e.ContentLength = io.NopCloser(strings.NewReader(body)), int64(len(body))
	e.node.ServeHTTP(w, e.Request)
}

func (e exchange) forward() { e.pass(e.ResponseWriter, e.body) }

func (e exchange) isBulk() bool { return e.URL.Path == "/_bulk" }

func (e exchange) writes() bool {
	return e.Method != http.MethodGet && !strings.HasSuffix(e.URL.Path, "search")
}

func (s site) gateway(handle func(exchange)) *httptest.Server {
	node, err := url.Parse(s.url)
	check(s.t, err)
	proxy := httputil.NewSingleHostReverseProxy(node)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, err := io.ReadAll(r.Body); err == nil {
			handle(exchange{w, r, string(body), proxy})
		}
	}))
	s.t.Cleanup(server.Close)
	return server
}

// through returns the site as seen through a gateway.
func (s site) through(handle func(exchange)) site {
	server := s.gateway(handle)
	server.Start()
	s.url = server.URL
	return s
}
