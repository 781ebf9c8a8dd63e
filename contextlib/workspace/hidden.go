package workspace

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/codeindex-go/indexer/contextlib/internal/files"
)

// errHidden matches the refusal, under every policy, of a secret file or of one that the user's own exclusions hide.
var errHidden = errors.New("hidden from the model")

// hiddenCheck returns a function that refuses the absolute path of a file which the tools must not show.
// It reads the user's exclusions once, so make one for each call.
func hiddenCheck(root string) (func(path string) error, error) {
	excluded, err := files.UserExclusions(root)
	return func(path string) error {
		rel, inside := files.Within(root, path)
		if !inside {
			rel = path
		}
		if files.IsSecret(path) {
			return fmt.Errorf("%s is %w, as a file of keys or credentials; ask the user for what you need of it", rel, errHidden)
		}
		if reason := excluded(path); reason != "" {
			return fmt.Errorf("%s is %w by the user's exclusions: %s; ask the user for what you need of it", rel, errHidden, reason)
		}
		return nil
	}, err
}

// checkVisible refuses a hidden file, by the name that it was given or by its real one. A directory may be listed.
func checkVisible(root, given, target string) error {
	if info, err := os.Stat(target); err == nil && info.IsDir() {
		return nil
	}
	check, err := hiddenCheck(root)
	if err == nil {
		err = check(target)
	}
	if named := filepath.Clean(files.From(root, given)); err == nil && named != target {
		err = check(named)
	}
	return err
}
