// Package build is the work of a sync: finding what changed, turning files into pool entries, and publishing them.
package build

import (
	"context"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/codeindex-go/indexer/index/internal/store/manifest"
	"github.com/codeindex-go/indexer/index/internal/tree"
	"github.com/codeindex-go/indexer/internal/files/text"
	"github.com/codeindex-go/indexer/internal/files/walk"
)

// Plan is how a tree differs from its manifest, as far as a walk can tell.
type Plan struct {
	Read    []Pending       // may have changed; sorted by path
	Changes []manifest.File // known without reading: gone, or left out
}

// Pending is a file to read.
type Pending struct {
	Path string
	Size int64
}

// Diff compares a tree with a manifest. It takes no lock and reads no file.
type Diff struct {
	Tree     *tree.Tree
	Manifest *manifest.Manifest
	Paths    []string // files and directories; nil for the whole tree
	Rehash   bool     // read every file, whatever its timestamps say
}

// Plan walks the tree.
func (s Diff) Plan(ctx context.Context) (Plan, error) {
	var (
		mu   sync.Mutex
		plan Plan
		m    = s.Manifest
	)
	seen := make([]bool, m.Len())
	visit := func(batch []walk.Entry) error {
		var found Plan
		previous := -1
		for _, entry := range batch {
			if entry.Dir {
				entry.Path += "/"
			}
			var old manifest.File
			if id, ok := m.FindAfter(entry.Path, previous); ok {
				seen[id], previous, old = true, id, m.File(id)
			}
			s.compare(&found, entry, old)
		}
		mu.Lock()
		defer mu.Unlock()
		plan.Read, plan.Changes = append(plan.Read, found.Read...), append(plan.Changes, found.Changes...)
		return nil
	}
	var err error
	if s.Paths == nil {
		err = s.Tree.Walker.Walk(ctx, visit)
	} else {
		err = s.Tree.Walker.WalkPaths(ctx, s.Paths, visit)
	}
	if err != nil {
		return Plan{}, err
	}
	s.eachInReach(plan, func(id int) {
		if !seen[id] {
			seen[id] = true
			plan.Changes = append(plan.Changes, manifest.File{Path: m.Path(id), Removed: true})
		}
	})
	slices.SortFunc(plan.Read, func(a, b Pending) int { return strings.Compare(a.Path, b.Path) })
	return plan, nil
}

func (s Diff) compare(plan *Plan, entry walk.Entry, old manifest.File) {
	if entry.Skip == "" {
		entry.Skip = text.SkipBySize(entry.Path, entry.Stat.Size, s.Tree.MaxFileSize)
	}
	switch {
	case entry.Skip != "":
		// With no Stat, so that a busy log file costs no writes.
		if skipped := (manifest.File{Path: entry.Path, Skip: entry.Skip}); skipped != old {
			plan.Changes = append(plan.Changes, skipped)
		}
	case s.Rehash || old.Racy || old.Stat != entry.Stat:
		plan.Read = append(plan.Read, Pending{entry.Path, entry.Stat.Size})
	}
}

// eachInReach visits the recorded files that the walk would have met, were they still there.
func (s Diff) eachInReach(plan Plan, visit func(id int)) {
	m := s.Manifest
	if s.Paths == nil {
		for id := range m.Len() {
			if m.Live(id) {
				visit(id)
			}
		}
		return
	}
	visitFile := func(p string) {
		if id, ok := m.Find(p); ok {
			visit(id)
		}
	}
	for _, p := range s.Paths {
		visitFile(p)
		for id := range m.WithPrefix(p + "/") {
			visit(id)
		}
	}
	for _, file := range plan.Read { // what holds a file is no longer a file itself
		for dir := path.Dir(file.Path); dir != "."; dir = path.Dir(dir) {
			visitFile(dir)
		}
	}
}

// Include has the indexed files among paths read even if their timestamps show no
// change. A write by mmap to a page that is already dirty leaves them as they were.
func (p *Plan) Include(m *manifest.Manifest, paths []string) {
	if len(paths) == 0 {
		return
	}
	planned := map[string]bool{}
	for _, file := range p.Read {
		planned[file.Path] = true
	}
	for _, change := range p.Changes {
		planned[change.Path] = true
	}
	for _, path := range paths {
		if old := m.Lookup(path); old.Indexed() && !planned[path] {
			p.Read, planned[path] = append(p.Read, Pending{Path: path, Size: old.Stat.Size}), true
		}
	}
}
