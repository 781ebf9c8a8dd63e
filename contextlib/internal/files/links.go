package files

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/codeindex-go/indexer/internal/files/walk"
)

// ErrSecret is why a file of keys is not read.
var ErrSecret = errors.New("it is a file of keys or credentials, which is never sent to a model")

// Fold returns a path with slashes, as the most lenient file systems compare it: those of macOS and Windows.
func Fold(path string) string {
	names := strings.Split(filepath.ToSlash(path), "/")
	for i, name := range names {
		name = strings.Map(func(r rune) rune {
			if unicode.Is(unicode.Cf, r) {
				return -1
			}
			return unicode.ToLower(unicode.ToUpper(r))
		}, name)
		if trimmed := strings.TrimRight(strings.TrimSuffix(name, "::$data"), ". "); trimmed != "" {
			name = trimmed
		}
		names[i] = name
	}
	return strings.Join(names, "/")
}

// IsSecret reports whether a path names a file of keys or credentials.
func IsSecret(path string) bool { return path != "" && walk.IsSecret(Fold(path)) }

// InGit reports whether a path has a .git in it.
func InGit(path string) bool { return slices.Contains(strings.Split(Fold(path), "/"), ".git") }

// IsHome reports whether the canonical dir is the user's home directory.
func IsHome(dir string) bool {
	home, err := os.UserHomeDir()
	if err == nil {
		home, err = Canonical(home)
	}
	return err == nil && home == dir
}

// Confine returns the real path of a file that a project offers to the model. It
// refuses one that is outside the canonical root, secret, or git's own. An
// empty root stands for the user's own files, which may lie anywhere.
func Confine(root, path string) (string, error) {
	target, err := Canonical(path)
	if err != nil {
		return "", err
	}
	rel, inside := target, true
	if root != "" {
		rel, inside = Within(root, target)
	}
	switch {
	case !inside:
		return "", fmt.Errorf("a link leads to %s, outside %s; copy it into the project, or keep it in ~/.agents", target, root)
	case IsSecret(rel):
		return "", fmt.Errorf("it is really %s: %w", target, ErrSecret)
	case InGit(rel):
		return "", fmt.Errorf("it is really %s, which is git's own; link to a file of the project", target)
	}
	return target, nil
}
