package settings

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/codeindex-go/indexer/internal/text"
)

// maxFileBytes bounds a settings file.
const maxFileBytes = 64 << 10

var errTooLarge = errors.New("it is larger than 64 KiB; move long lists of patterns to .indexerignore")

// loader applies files to the settings that its table is bound to.
type loader struct {
	table    []setting
	warnings []string
}

func (l *loader) warnf(format string, args ...any) {
	l.warnings = append(l.warnings, fmt.Sprintf(format, args...))
}

// UserFile returns the path of the user's file, or "" if the user has no
// configuration directory.
func UserFile() string {
	if path := os.Getenv("INDEXER_CONFIG"); path != "" {
		return path
	}
	if dir, err := os.UserConfigDir(); err == nil {
		return filepath.Join(dir, "indexer", "config.toml")
	}
	return ""
}

// userFileName is how messages name the user's file.
func userFileName() string { return cmp.Or(UserFile(), "a file named by INDEXER_CONFIG") }

func (l *loader) loadUserFile() error {
	path := UserFile()
	if path == "" {
		return nil
	}
	data, err := read(path, os.Open)
	switch {
	case absent(err):
		if os.Getenv("INDEXER_CONFIG") != "" {
			l.warnf("INDEXER_CONFIG names %s, which does not exist; create it or unset the variable", path)
		}
		return nil
	case errors.Is(err, errTooLarge):
		return fmt.Errorf("%s: %w", path, err)
	case err != nil:
		return fmt.Errorf("cannot read settings: %w; make it a readable file, or name another in INDEXER_CONFIG", err)
	}
	return l.apply(path, data, false)
}

func (l *loader) loadRepoFile(path string) error {
	// A link could quote a secret file in an error, and a FIFO block for ever.
	data, err := read(path, text.Open)
	switch {
	case absent(err):
		return nil
	case errors.Is(err, text.ErrNotRegular):
		l.warnf("%s is not used: it is a link, a directory or a special file; replace it with a regular file", path)
		return nil
	case errors.Is(err, errTooLarge):
		l.warnf("%s is not used: %v", path, err)
		return nil
	case err != nil:
		return fmt.Errorf("cannot read settings: %w; make the file readable or remove it", err)
	}
	return l.apply(path, data, true)
}

func absent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

func read(path string, open func(string) (*os.File, error)) ([]byte, error) {
	f, err := open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, maxFileBytes+1))
	if len(data) > maxFileBytes {
		return nil, errTooLarge
	}
	return data, err
}
