// Package files reads and writes small files with care: never a pipe, never
// without a limit, and never half a write.
package files

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"unicode/utf8"

	"github.com/codeindex-go/indexer/internal/files/charset"
	"github.com/codeindex-go/indexer/internal/files/regular"
)

// The sizes of the largest text file that is read whole, and of the largest rule file or skill.
const (
	MaxText         = 8 << 20
	MaxInstructions = 1 << 20
)

// ErrBinary is why a file has no text.
var ErrBinary = errors.New("not a text file")

// Canonical returns the absolute path of an existing file, with links resolved.
func Canonical(path string) (string, error) {
	if !filepath.IsAbs(path) {
		dir, err := os.Getwd()
		if err != nil {
			return "", err
		}
		path = From(dir, path)
	}
	return filepath.EvalSymlinks(path)
}

// Directory is Canonical for a path that must be a directory.
func Directory(path string) (string, error) {
	dir, err := Canonical(path)
	if info, statErr := os.Stat(dir); err == nil && (statErr != nil || !info.IsDir()) {
		err = errors.New("not a directory")
	}
	return dir, err
}

// Resolved returns path with links resolved, or merely cleaned if it does not exist.
func Resolved(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return filepath.Clean(path)
}

// From makes path absolute. It does not clean it, since "link/.." is not ".".
func From(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return dir + string(filepath.Separator) + path
}

// Within returns path relative to root, if it is root or below it. Both are absolute and clean.
func Within(root, path string) (rel string, ok bool) {
	rel, err := filepath.Rel(root, path)
	return rel, err == nil && rel != ".." && !strings.HasPrefix(rel, ".."+string(filepath.Separator))
}

// Read returns the bytes of a regular file of at most limit bytes. It does not follow a final link.
func Read(path string, limit int64) ([]byte, error) {
	file, err := regular.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return readAll(file, limit)
}

// ReadText is Read for text, which it returns as UTF-8 with LF line ends.
func ReadText(path string, limit int64) (string, error) {
	raw, err := Read(path, limit)
	if err != nil {
		return "", err
	}
	return Text(raw)
}

// ReadInstructions reads a file that is sent to the model unasked. A link must
// stay inside root, as for [Confine], and may lead only to Markdown or to a file of its
// own name, so that a repository cannot have the user's local settings sent as its rules.
func ReadInstructions(root, path string, limit int64) (string, error) {
	target, err := Confine(root, path)
	if err != nil {
		return "", err
	}
	switch strings.ToLower(filepath.Ext(target)) {
	case ".md", ".mdc", ".markdown":
	default:
		if filepath.Base(target) != filepath.Base(path) && !isSiblingRules(path, target) {
			return "", fmt.Errorf("it links to %s, which is not Markdown; link to a .md file", target)
		}
	}
	if err := CheckExclusions(root, path, target); err != nil {
		return "", err
	}
	return ReadText(target, limit)
}

// isSiblingRules allows a link such as AGENTS.md -> .cursorrules.
func isSiblingRules(link, target string) bool {
	return filepath.Dir(link) == filepath.Dir(target) && strings.HasSuffix(target, "rules")
}

// ReadIn is Read for a file in root.
func ReadIn(root *os.Root, name string, limit int64) ([]byte, error) {
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0) // or opening a pipe would wait
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return readAll(file, limit)
}

// ReadTextIn is ReadText for a file in root.
func ReadTextIn(root *os.Root, name string, limit int64) (string, error) {
	raw, err := ReadIn(root, name, limit)
	if err != nil {
		return "", err
	}
	return Text(raw)
}

// Text decodes a file's bytes, or returns ErrBinary.
func Text(raw []byte) (string, error) {
	decoded := charset.Decode(raw)
	if bytes.IndexByte(decoded, 0) >= 0 {
		return "", ErrBinary
	}
	return string(decoded), nil
}

func readAll(file *os.File, limit int64) ([]byte, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, regular.ErrNotRegular
	}
	size := info.Size()
	if size <= limit {
		raw := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
		if size, err = raw.ReadFrom(io.LimitReader(file, limit+1)); size <= limit {
			return raw.Bytes(), err
		}
	}
	return nil, fmt.Errorf("it has %d bytes, over the limit of %d", size, limit)
}

// Lines returns the lines from start to end, counted from 1. A zero is the first or the last.
func Lines(content string, start, end int) (string, error) {
	if start < 0 || end < 0 || end > 0 && end < start {
		return "", fmt.Errorf("lines %d to %d are no range; count from 1, and put the lower first", start, end)
	}
	from, to, number := 0, 0, 0
	for line := range strings.Lines(content) {
		if number++; number < start {
			from += len(line)
		}
		if to += len(line); number == end {
			break
		}
	}
	if start > max(number, 1) {
		return "", fmt.Errorf("it has only %d lines, so there is no line %d", number, start)
	}
	return content[from:to], nil
}

// Prefix returns at most limit bytes of content, in whole characters.
func Prefix(content string, limit int) string {
	end := min(limit, len(content))
	for back := 0; back < utf8.UTFMax && end > 0 && end < len(content) && !utf8.RuneStart(content[end]); back++ {
		end--
	}
	return content[:end]
}

// WriteIn replaces a file in root, whole or not at all. It keeps the file's mode, and makes its
// directories. An error from lastCheck, which may be nil, stops it at the last moment.
func WriteIn(root *os.Root, name string, content []byte, lastCheck func() error) error {
	old, err := root.Lstat(name)
	mode := fs.FileMode(0o666)
	switch {
	case err == nil && !old.Mode().IsRegular():
		return regular.ErrNotRegular
	case err == nil:
		mode = old.Mode().Perm()
	case !errors.Is(err, fs.ErrNotExist):
		return err
	}
	if err := root.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	temporary := filepath.Join(filepath.Dir(name), "."+rand.Text()+".tmp")
	file, err := root.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	if _, err = file.Write(content); err == nil && old != nil {
		err = file.Chmod(mode) // which the umask may have narrowed
	}
	if err = errors.Join(err, file.Sync(), file.Close()); err == nil && lastCheck != nil {
		err = lastCheck()
	}
	if err == nil {
		err = root.Rename(temporary, name)
	}
	if err != nil {
		_ = root.Remove(temporary)
	}
	return err
}

// Cause strips the operation and path from an error, for a message that names the file itself.
func Cause(err error) error {
	if wrapped := (*fs.PathError)(nil); errors.As(err, &wrapped) {
		return wrapped.Err
	}
	return err
}

// IsForeignDir reports whether a directory of this name holds version control data, dependencies or caches.
func IsForeignDir(name string) bool {
	switch name {
	case ".git", ".hg", ".svn", ".jj", "node_modules", ".venv", ".tox", "site-packages", "__pycache__", ".mypy_cache":
		return true
	}
	return false
}
