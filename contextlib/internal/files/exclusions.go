package files

import (
	"fmt"
	"path/filepath"

	"github.com/codeindex-go/indexer/internal/files/walk"
	"github.com/codeindex-go/indexer/internal/settings"
)

// UserExclusions reads the user's own ignore rules for root. It returns a function that
// says why they hide the file at an absolute path, or "". They hide nothing outside root.
func UserExclusions(root string) (func(path string) (reason string), error) {
	user, _, err := settings.Load("")
	if err != nil {
		return nil, fmt.Errorf("the user's exclusions cannot be read: %w", err)
	}
	walker, err := walk.New(root, walk.Options{Ignore: user.Ignore, EnvIgnore: user.EnvIgnore})
	if err != nil {
		return nil, err
	}
	excluded, err := walker.UserExclusions()
	return func(path string) string {
		if rel, inside := Within(root, path); inside {
			return excluded(filepath.ToSlash(rel))
		}
		return ""
	}, err
}

// CheckExclusions refuses a target that the user's exclusions hide, unless they also hide the
// link or skill that leads to it: people keep their own rules out of git, and still want them sent.
func CheckExclusions(root, from, target string) error {
	if root == "" || from == target {
		return nil
	}
	excluded, err := UserExclusions(root)
	if err != nil {
		return err
	}
	if reason := excluded(target); reason != "" && excluded(from) == "" {
		return fmt.Errorf("%s is hidden by the user's exclusions: %s", target, reason)
	}
	return nil
}
