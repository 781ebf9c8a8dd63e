package events

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/codeindex-go/indexer/index/internal/store/manifest"
	"github.com/codeindex-go/indexer/internal/files/walk"
)

const (
	fewLinks     = 256  // so many are compared before each query
	linksPerTurn = 2048 // of more, as in a tree that a package store shares, so many at each turn
)

// Links is the indexed files that have several hard links, or are symbolic links. A save
// through another name raises no event for this one. The zero value has none.
type Links struct {
	mu    sync.Mutex
	paths []string // sorted, and never changed in place
	next  int
}

func statOf(root, path string) (stat walk.Stat, linked bool) {
	path = filepath.Join(root, filepath.FromSlash(path))
	info, err := os.Lstat(path)
	if linked = err == nil && info.Mode()&os.ModeSymlink != 0; linked {
		info, err = os.Stat(path)
	}
	if err != nil {
		return stat, false
	}
	return walk.StatOf(info), linked || hasOtherLinks(info)
}

// FindAll looks at every file of a manifest.
func (l *Links) FindAll(m *manifest.Manifest) {
	var paths []string
	for id := range m.WithPrefix("") {
		if file := m.File(id); file.Indexed() {
			if _, linked := statOf(m.Root, file.Path); linked {
				paths = append(paths, strings.Clone(file.Path))
			}
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.paths = paths
}

// Update looks again at some files that were just synced. It must not run beside itself or FindAll.
func (l *Links) Update(m *manifest.Manifest, synced []string) {
	l.mu.Lock()
	paths := l.paths
	l.mu.Unlock()
	gained, lost := map[uint64]bool{}, map[string]bool{}
	for _, path := range synced {
		stat, linked := statOf(m.Root, path)
		linked = linked && m.Lookup(path).Indexed()
		if _, known := slices.BinarySearch(paths, path); linked && !known {
			gained[stat.Inode] = true
		} else if known && !linked {
			lost[path] = true
		}
	}
	if len(gained)+len(lost) == 0 {
		return
	}
	all := map[string]bool{}
	for _, path := range paths {
		if !lost[path] {
			all[path] = true
		}
	}
	for id := range m.WithPrefix("") { // the other names may be in the tree too
		if file := m.File(id); file.Indexed() && gained[file.Stat.Inode] {
			all[strings.Clone(file.Path)] = true
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.paths = slices.Sorted(maps.Keys(all))
}

// Few returns them all if they are few, and else none.
func (l *Links) Few() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.paths) > fewLinks {
		return nil
	}
	return l.paths
}

// Turn returns the next batch of them, and starts over after the last.
func (l *Links) Turn() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.next >= len(l.paths) {
		l.next = 0
	}
	from := l.next
	l.next = min(from+linksPerTurn, len(l.paths))
	return l.paths[from:l.next]
}

// MarkChanged marks those of paths that may differ from a manifest.
func MarkChanged(m *manifest.Manifest, paths []string, mark func(path string)) {
	for _, path := range paths {
		file := m.Lookup(path)
		if stat, _ := statOf(m.Root, path); file.Indexed() && (file.Racy || stat != file.Stat) {
			mark(path)
		}
	}
}
