package ingest

import (
	"errors"
	"io"
	"slices"
	"time"

	"github.com/codeindex-go/indexer/internal/files/text"
	"github.com/codeindex-go/indexer/internal/files/walk"
	"github.com/codeindex-go/indexer/merkle"
)

// Source is an open file of a repository.
type Source struct {
	handle
	Stat walk.Stat
	Racy bool
}

// Open opens the regular file at a root-relative path, and takes its Stat before anything is
// read. A link anywhere in the path is [text.ErrNotRegular], unless [FollowLinks] allows it.
func Open(root, path string) (Source, error) {
	now := time.Now()
	file, stat, err := openBelow(root, path)
	if errors.Is(err, text.ErrNotRegular) {
		if target, ok := linkTarget(root, path); ok {
			file, stat, err = open(target)
		}
	}
	return Source{file, stat, stat.Racy(now)}, err
}

// ReadAll reads as many bytes as the file had when it was opened, into buf if
// they fit. Any that came later also changed its Stat.
func (s Source) ReadAll(buf []byte) ([]byte, error) {
	buf = slices.Grow(buf[:0], int(s.Stat.Size))[:s.Stat.Size]
	n, err := s.ReadAt(buf, 0)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return buf[:n], err
}

// Done closes the file, which was only read.
func (s Source) Done() { _ = s.Close() }

// Text returns the decoded text of a file, if its bytes still have the given size and hash.
func Text(root, path string, size int64, hash merkle.Hash) (src []byte, ok bool) {
	source, err := Open(root, path)
	if err != nil {
		return nil, false
	}
	defer source.Done()
	if source.Stat.Size != size {
		return nil, false
	}
	raw, err := source.ReadAll(nil)
	if err != nil || merkle.Sum(raw) != hash {
		return nil, false
	}
	const noLimit = 1 << 40 // these bytes passed it when they were indexed
	src, skip := text.Source(path, raw, noLimit)
	return src, skip == ""
}
