package checkout

import (
	"bytes"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Checkout is a directory as git knows it.
type Checkout struct {
	// Name is the normalised origin URL and the directory's place below it, or else the directory's name.
	Name   string
	Commit string // empty outside git, and before the first commit
	root   string
}

// Of describes an absolute directory. With an error, the Checkout is as for a directory outside git.
func Of(ctx context.Context, root string) (Checkout, error) {
	c := Checkout{Name: filepath.Base(root), root: root}
	if !slices.ContainsFunc(slices.Collect(Upward(root)), IsTop) {
		return c, nil
	}
	prefix, err := Git(ctx, root, "rev-parse", "--show-prefix")
	if err != nil {
		return c, err
	}
	// These two fail where there is none.
	commit, _ := Git(ctx, root, "rev-parse", "--quiet", "--verify", "HEAD")
	origin, _ := Git(ctx, root, "config", "--get", "remote.origin.url")
	if name := NameOf(string(origin)); name != "" {
		c.Name = path.Join(name, strings.TrimSpace(string(prefix)))
	}
	c.Commit = string(bytes.TrimSpace(commit))
	return c, ctx.Err()
}

var (
	withScheme = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]*://(?:.*@)?(\[[^\]]+\]|[^/:@]+)(?::\d*)?/([^?#@]*)`)
	likeSCP    = regexp.MustCompile(`^(?:[^/]*@)?([^/:@]{2,}):(/?[^/:@][^@]*)$`)
)

// NameOf turns a git URL into HOST/PATH, alike for SSH and HTTPS, without any
// credentials. It is empty for a local path.
func NameOf(origin string) string {
	origin = strings.TrimSpace(origin)
	for _, form := range []*regexp.Regexp{withScheme, likeSCP} {
		if parts := form.FindStringSubmatch(origin); parts != nil {
			return strings.ToLower(parts[1]) + strings.TrimSuffix(path.Clean("/"+parts[2]), ".git")
		}
	}
	return ""
}

// Uncommitted returns those of some files whose content is not as in Commit.
// It hashes them itself, since git status would run the repository's filters.
// A file of a submodule counts as committed.
func (c Checkout) Uncommitted(ctx context.Context, files []string) (differing []string, err error) {
	listing, err := Git(ctx, c.root, "ls-tree", "-r", "-z", c.Commit)
	if err != nil {
		return nil, err
	}
	blobs, submodules := map[string]string{}, map[string]bool{}
	for line := range strings.SplitSeq(string(listing), "\x00") {
		about, name, _ := strings.Cut(line, "\t")
		if fields := strings.Fields(about); len(fields) == 3 && fields[1] == "commit" {
			submodules[name] = true
		} else if len(fields) == 3 {
			blobs[name] = fields[2]
		}
	}
	for _, file := range files {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		dir := path.Dir(file)
		for len(submodules) > 0 && dir != "." && !submodules[dir] {
			dir = path.Dir(dir)
		}
		if !submodules[dir] && !Holds(filepath.Join(c.root, filepath.FromSlash(file)), blobs[file]) {
			differing = append(differing, file)
		}
	}
	return differing, nil
}

// Holds reports whether a file has the content of a blob, with either kind of line end.
func Holds(file, blob string) bool {
	if blob == "" {
		return false
	}
	data, err := os.ReadFile(file)
	return err == nil && (isBlob(data, blob) || isBlob(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")), blob))
}

func isBlob(data []byte, id string) bool {
	hash := sha1.New()
	if len(id) == 2*sha256.Size {
		hash = sha256.New()
	}
	_, _ = fmt.Fprintf(hash, "blob %d\x00", len(data))
	hash.Write(data)
	return hex.EncodeToString(hash.Sum(nil)) == id
}
