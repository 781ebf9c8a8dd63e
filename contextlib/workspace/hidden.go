package workspace

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/codeindex-go/indexer/contextlib/internal/files"
	"github.com/codeindex-go/indexer/internal/files/walk"
	"github.com/codeindex-go/indexer/internal/settings"
)

// ErrHidden matches the refusal, under every policy, of a secret file or of one that the user's own exclusions hide.
var ErrHidden = errors.New("hidden from the model")

// hider knows which files no tool returns. It reads the user's rules once, so it serves one call.
type hider struct {
	root     string
	excluded func(rel string) (reason string)
}

func newHider(root string) (hider, error) {
	user, _, err := settings.Load("")
	if err != nil {
		return hider{}, fmt.Errorf("the user's exclusions cannot be read: %w", err)
	}
	walker, err := walk.New(root, walk.Options{Ignore: user.Ignore, EnvIgnore: user.EnvIgnore})
	if err != nil {
		return hider{}, err
	}
	excluded, err := walker.UserExclusions()
	return hider{root, excluded}, err
}

// check refuses the absolute path of a hidden file.
func (h hider) check(path string) error {
	rel, inside := files.Within(h.root, path)
	if !inside {
		rel = path
	}
	if files.IsSecret(path) {
		return fmt.Errorf("%s is %w, as a file of keys or credentials; ask the user for what you need of it", rel, ErrHidden)
	}
	if !inside {
		return nil
	}
	if reason := h.excluded(filepath.ToSlash(rel)); reason != "" {
		return fmt.Errorf("%s is %w by the user's exclusions: %s; ask the user for what you need of it", rel, ErrHidden, reason)
	}
	return nil
}

func (h hider) hides(path string) bool { return h.check(path) != nil }

// checkVisible refuses a hidden file, by the name that it was given or by its real one. A directory may be listed.
func checkVisible(root, given, target string) error {
	if info, err := os.Stat(target); err == nil && info.IsDir() {
		return nil
	}
	h, err := newHider(root)
	if err == nil {
		err = h.check(target)
	}
	if named := filepath.Clean(files.From(root, given)); err == nil && named != target {
		err = h.check(named)
	}
	return err
}
