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

	"github.com/codeindex-go/indexer/internal/files/regular"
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

// A file is a settings file as it was read.
type file struct {
	path, content string
	linked        bool
	err           error
}

func readUserFile(path string) file {
	content, err := read(path, os.Open)
	f := file{path: path, content: content, err: err}
	if errors.Is(err, fs.ErrNotExist) {
		_, statErr := os.Lstat(path)
		f.linked = statErr == nil
	}
	return f
}

// readRepoFile reads only a regular file, as a FIFO would block for ever.
func readRepoFile(path string) file {
	f := file{path: path}
	f.content, f.err = read(path, regular.Open)
	if errors.Is(f.err, regular.ErrNotRegular) {
		if target, err := filepath.EvalSymlinks(path); err == nil {
			f.linked = true
			f.content, f.err = read(target, regular.Open)
		} else if errors.Is(err, fs.ErrPermission) {
			f.err = err
		}
	}
	return f
}

func (l *loader) applyUserFile(f file) error {
	switch {
	case f.path == "":
		return nil
	case errors.Is(f.err, fs.ErrNotExist) && f.linked:
		l.warnf("%s is a broken link, so your settings do not apply; mend or remove it", f.path)
		return nil
	case errors.Is(f.err, fs.ErrNotExist):
		if os.Getenv("INDEXER_CONFIG") != "" {
			l.warnf("INDEXER_CONFIG names %s, which does not exist; create it or unset the variable", f.path)
		}
		return nil
	case errors.Is(f.err, errTooLarge):
		return fmt.Errorf("%s: %w", f.path, f.err)
	case f.err != nil:
		return fmt.Errorf("cannot read settings: %w; make it a readable file, or name another in INDEXER_CONFIG", f.err)
	}
	return l.apply(f.path, []byte(f.content), false)
}

// applyRepoFile fails for a file that it cannot use, as going on would index what that file leaves out.
func (l *loader) applyRepoFile(f file) error {
	switch {
	case f.path == "" || errors.Is(f.err, fs.ErrNotExist):
		return nil
	case errors.Is(f.err, regular.ErrNotRegular):
		l.warnf("%s is not used: it is a broken link, a directory or a special file; replace it with a regular file", f.path)
		return nil
	case errors.Is(f.err, errTooLarge):
		return fmt.Errorf("%s: %w", f.path, f.err)
	case f.err != nil:
		return fmt.Errorf("cannot read settings: %w; make the file readable or remove it", f.err)
	case !f.linked:
		return l.apply(f.path, []byte(f.content), true)
	}
	// A repository could link to a secret file, so no message quotes the content.
	const cure = "replace the link with a copy of the file to see which"
	quiet := loader{table: l.table}
	if quiet.apply(f.path, []byte(f.content), true) != nil {
		return fmt.Errorf("%s links to a file with a line that is not a valid setting; %s", f.path, cure)
	}
	if len(quiet.warnings) > 0 {
		l.warnf("%s links to a file with keys that are ignored; %s", f.path, cure)
	}
	return nil
}

// read returns fs.ErrNotExist itself for a missing file, so that two results can be compared.
func read(path string, open func(string) (*os.File, error)) (string, error) {
	f, err := open(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return "", fs.ErrNotExist
	}
	if err != nil {
		return "", err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, maxFileBytes+1))
	if len(data) > maxFileBytes {
		return "", errTooLarge
	}
	return string(data), err
}
