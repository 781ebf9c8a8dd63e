package walk

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/codeindex-go/indexer/internal/files/regular"
)

// indexCache keeps the paths of each git index until the file changes.
type indexCache struct {
	mu     sync.Mutex
	byFile map[string]cachedIndex
}

type cachedIndex struct {
	version indexVersion
	paths   *pathSet
}

type indexVersion struct {
	stat Stat
	// The checksum tells apart two writes within one tick of the clock.
	checksum [sha1Size]byte
	hashSize int
	fold     bool
}

// load returns the tracked paths, in lower case with fold.
func (c *indexCache) load(path string, hashSize int, fold bool) (*pathSet, error) {
	file, err := regular.Open(realPath(path))
	if errors.Is(err, fs.ErrNotExist) {
		return &pathSet{}, nil // nothing was ever added
	}
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	version := indexVersion{stat: StatOf(info), hashSize: hashSize, fold: fold}
	if _, err := file.ReadAt(version.checksum[:], info.Size()-sha1Size); err != nil {
		return nil, errIndexDamaged
	}
	c.mu.Lock()
	cached := c.byFile[path]
	c.mu.Unlock()
	if cached.version == version {
		return cached.paths, nil
	}
	paths, err := readTracked(file, filepath.Dir(path), hashSize)
	if err != nil {
		return nil, err
	}
	if fold {
		for i, b := range paths.data {
			paths.data[i] = lowerByte(b)
		}
		paths = sortedSet(paths.list())
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.byFile == nil {
		c.byFile = map[string]cachedIndex{}
	}
	c.byFile[path] = cachedIndex{version, paths}
	return paths, nil
}

// keepOnly forgets the indexes of repositories that are gone.
func (c *indexCache) keepOnly(files map[string]bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for file := range c.byFile {
		if !files[file] {
			delete(c.byFile, file)
		}
	}
}

func readTracked(file *os.File, gitDir string, hashSize int) (*pathSet, error) {
	index, err := readIndex(file, hashSize)
	if err != nil || index.shared == "" {
		return index.paths, err
	}
	sharedFile, err := regular.Open(realPath(filepath.Join(gitDir, index.shared)))
	if err != nil {
		return nil, fmt.Errorf("split index: %w", err)
	}
	defer func() { _ = sharedFile.Close() }()
	shared, err := readIndex(sharedFile, hashSize)
	if err != nil {
		return nil, err
	}
	return index.merge(shared.paths)
}

func readIndex(file *os.File, hashSize int) (gitIndex, error) {
	const maxIndexSize = 1<<31 - 1
	data, err := readAll(file, maxIndexSize)
	if err != nil {
		return gitIndex{}, err
	}
	return parseIndex(data, hashSize)
}

func readAll(file *os.File, limit int64) ([]byte, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if info.Size() > limit {
		return nil, fmt.Errorf("larger than %d bytes", limit)
	}
	data := make([]byte, info.Size())
	n, err := io.ReadFull(file, data)
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		err = nil // it shrank, and whoever watches it will ask again
	}
	return data[:n], err
}
