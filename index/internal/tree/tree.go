// Package tree is the one way to the text of a repository's files: those of the
// working tree, and unsaved buffers laid over them. It also holds the rules that
// say which files are indexed.
package tree

import (
	"errors"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/codeindex-go/indexer/internal/files/regular"
	"github.com/codeindex-go/indexer/internal/files/text"
	"github.com/codeindex-go/indexer/internal/files/walk"
	"github.com/codeindex-go/indexer/internal/format/segment"
	"github.com/codeindex-go/indexer/internal/search/language"
	"github.com/codeindex-go/indexer/merkle"
)

// Tree is a repository's files under the rules of one moment. It is immutable.
type Tree struct {
	Root        string
	FollowLinks bool // that lead out of Root
	Walker      *walk.Walker
	MaxFileSize int64 // 0 for a limit by the kind of file
	Languages   language.Mapping
	Warnings    []string // about the settings

	buffers map[string][]byte
}

// WithBuffers returns a tree in which some files have other text, already decoded.
func (t *Tree) WithBuffers(texts map[string][]byte) *Tree {
	next := *t
	next.buffers = map[string][]byte{}
	maps.Copy(next.buffers, t.buffers)
	maps.Copy(next.buffers, texts)
	return &next
}

// Buffer returns a file's text, if that is in memory.
func (t *Tree) Buffer(path string) (src []byte, ok bool) {
	src, ok = t.buffers[path]
	return src, ok
}

// Text returns the decoded text of a file: its buffer, or else its bytes if they still have the given size and hash.
func (t *Tree) Text(path string, size int64, hash merkle.Hash) (src []byte, ok bool) {
	if src, ok := t.Buffer(path); ok {
		return src, true
	}
	raw := t.Read(path, size)
	if raw == nil || int64(len(raw)) != size || merkle.Sum(raw) != hash {
		return nil, false
	}
	const noLimit = 1 << 40 // these bytes passed it when they were indexed
	src, skip := text.Source(path, raw, noLimit)
	return src, skip == ""
}

// Read returns the bytes of a saved file, or nil if it cannot be read or has more than limit.
func (t *Tree) Read(path string, limit int64) []byte {
	file, err := t.Open(path)
	if err != nil {
		return nil
	}
	defer file.Done()
	if file.Stat.Size <= limit {
		if raw, err := file.ReadAll([]byte{}); err == nil {
			return raw
		}
	}
	return nil
}

// File is an open file of a repository.
type File struct {
	handle
	Stat walk.Stat
	Racy bool // it changed so lately that a further change could leave Stat as it is
}

// Open opens the saved, regular file at a root-relative path, and takes its Stat before anything
// is read. A link anywhere in the path is [regular.ErrNotRegular], unless FollowLinks allows it.
func (t *Tree) Open(path string) (File, error) {
	now := time.Now()
	file, stat, err := openBelow(t.Root, path)
	if errors.Is(err, regular.ErrNotRegular) && t.FollowLinks {
		if target, ok := linkTarget(t.Root, path); ok {
			file, stat, err = open(target)
		}
	}
	return File{file, stat, stat.Racy(now)}, err
}

// ReadAll reads as many bytes as the file had when it was opened, into buf if
// they fit. Any that came later also changed its Stat.
func (f File) ReadAll(buf []byte) ([]byte, error) {
	buf = slices.Grow(buf[:0], int(f.Stat.Size))[:f.Stat.Size]
	n, err := f.ReadAt(buf, 0)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return buf[:n], err
}

// Done closes the file, which was only read.
func (f File) Done() { _ = f.Close() }

// Cut returns a fragment's text from src, if it is there and has the given hash.
func Cut(src []byte, fragment segment.Fragment, hash uint64) ([]byte, bool) {
	if fragment.EndByte > len(src) {
		return nil, false
	}
	text := src[fragment.StartByte:fragment.EndByte]
	return text, segment.TextHash(text) == hash
}
