// Package hubtest runs a small Hugging Face hub on the loopback interface.
package hubtest

import (
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// Commit is the head of every repository.
const Commit = "0123456789abcdef0123456789abcdef01234567"

// A Fault sees each request first, and reports whether it has answered.
type Fault func(http.ResponseWriter, *http.Request) bool

// IgnoreRanges is the Fault of a server that sends only whole files.
func IgnoreRanges(_ http.ResponseWriter, r *http.Request) bool {
	r.Header.Del("Range")
	return false
}

// A Server serves the files put on it, and refuses other repositories.
type Server struct {
	mu       sync.Mutex
	repos    map[string]map[string][]byte
	fault    Fault
	requests int
	ranges   map[string][]string
}

// Start runs a hub until the test ends. It points the HF_* variables at the hub
// and at an empty cache.
func Start(t testing.TB) *Server {
	s := &Server{repos: map[string]map[string][]byte{}, ranges: map[string][]string{}}
	server := httptest.NewServer(http.HandlerFunc(s.serve))
	t.Cleanup(server.Close)
	t.Setenv("HF_ENDPOINT", server.URL)
	t.Setenv("HF_HOME", t.TempDir())
	for _, name := range []string{"HF_HUB_CACHE", "HF_TOKEN", "HF_HUB_OFFLINE"} {
		t.Setenv(name, "")
	}
	return s
}

// Put adds a file to a repository.
func (s *Server) Put(repo, name string, data []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.repos[repo] == nil {
		s.repos[repo] = map[string][]byte{}
	}
	s.repos[repo][name] = data
}

// PutDir adds the files under dir to a repository.
func (s *Server) PutDir(t testing.TB, repo, dir string) {
	t.Helper()
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return err
		}
		data, err := fs.ReadFile(os.DirFS(dir), name)
		s.Put(repo, name, data)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

// SetFault replaces the fault; nil means none.
func (s *Server) SetFault(fault Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.fault = fault
}

// Requests returns the number of requests so far.
func (s *Server) Requests() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.requests
}

// Ranges returns the Range header of each GET of a file with this base name.
func (s *Server) Ranges(name string) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.ranges[name])
}

// ETag returns the hub's tag for a file: weights are in LFS, the rest in git.
func ETag(name string, data []byte) string {
	if path.Ext(name) == ".safetensors" {
		return fmt.Sprintf(`"%x"`, sha256.Sum256(data))
	}
	return fmt.Sprintf(`"%x"`, sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(data), data)))
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	repo, rest, _ := strings.Cut(r.URL.Path[1:], "/resolve/")
	_, name, _ := strings.Cut(rest, "/")
	s.mu.Lock()
	s.requests++
	if r.Method == http.MethodGet {
		s.ranges[path.Base(name)] = append(s.ranges[path.Base(name)], r.Header.Get("Range"))
	}
	files, fault := s.repos[repo], s.fault
	data, found := files[name]
	s.mu.Unlock()

	switch {
	case fault != nil && fault(w, r):
	case files == nil:
		w.WriteHeader(http.StatusUnauthorized)
	case !found:
		w.WriteHeader(http.StatusNotFound)
	default:
		w.Header().Set("X-Repo-Commit", Commit)
		w.Header().Set("ETag", ETag(name, data))
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(data))
	}
}
