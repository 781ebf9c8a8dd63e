// Package minetest makes small git repositories for tests.
package minetest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/codeindex-go/indexer/bench/internal/model/mine"
)

// A Repository is a git repository in a temporary folder.
type Repository struct {
	t   testing.TB
	dir string
}

// New returns an empty repository.
func New(t testing.TB) Repository {
	t.Helper()
	r := Repository{t, t.TempDir()}
	r.git("init", "--quiet")
	return r
}

// Commit writes files and commits them.
func (r Repository) Commit(message string, files map[string]string) mine.Repository {
	r.t.Helper()
	for name, text := range files {
		name = filepath.Join(r.dir, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			r.t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			r.t.Fatal(err)
		}
	}
	r.git("add", "--all")
	r.git("-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--quiet", "--message", message)
	return mine.Repository{URL: filepath.ToSlash(r.dir), Revision: r.git("rev-parse", "HEAD")}
}

func (r Repository) git(args ...string) string {
	r.t.Helper()
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Env = r.dir, append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
	out, err := cmd.CombinedOutput()
	if err != nil {
		r.t.Fatalf("git %v: %v: %s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}
