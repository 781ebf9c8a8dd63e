package merkle

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// maxDepth bounds the elements of a path, and with them every recursion.
const maxDepth = 4096

// Edit sets the file at Path to Hash, or removes it.
type Edit struct {
	Path   string
	Hash   Hash
	Remove bool
}

// Update returns the tree with the edits applied. It is also the fast way to
// build a tree: pass every file in one call.
//
// The edits may come in any order; of several for one path, the last counts.
// Removing a path that is not a file does nothing. As on a disk, a new file
// replaces a directory of the same name with all that it holds, and a new
// directory replaces a file, whether or not the edits also remove them.
//
// It is an error to name an invalid path, or to set both a file and a path
// below it. Update then returns t.
func (t Tree) Update(edits []Edit) (Tree, error) {
	for i := range edits {
		if err := checkPath(edits[i].Path); err != nil {
			return t, err
		}
	}
	sorted := sortEdits(edits)
	if err := checkConflicts(sorted); err != nil {
		return t, err
	}
	u := updater{edits: edits}
	return Tree{u.apply(t.root, sorted, 0)}, nil
}

func checkPath(path string) error {
	depth := 0
	for name := range strings.SplitSeq(path, "/") {
		if !validName(name) {
			return fmt.Errorf(`merkle: invalid path %q: use a relative path with no empty, "." or ".." element`, path)
		}
		depth++
	}
	if depth > maxDepth {
		return fmt.Errorf("merkle: path %.60q... has %d elements; the limit is %d", path, depth, maxDepth)
	}
	return nil
}

func validName[S string | []byte](name S) bool {
	return len(name) > 2 || len(name) > 0 && (name[0] != '.' || name[len(name)-1] != '.')
}

// editRef stands for an Edit, which is too large to sort quickly.
type editRef struct {
	path   string
	index  int
	remove bool
}

// sortEdits returns the last edit of each path, in order of path.
func sortEdits(edits []Edit) []editRef {
	refs := make([]editRef, len(edits))
	for i := range edits {
		refs[i] = editRef{edits[i].Path, i, edits[i].Remove}
	}
	slices.SortFunc(refs, func(a, b editRef) int {
		if c := strings.Compare(a.path, b.path); c != 0 {
			return c
		}
		return cmp.Compare(b.index, a.index)
	})
	return slices.CompactFunc(refs, func(a, b editRef) bool { return a.path == b.path })
}

func checkConflicts(sorted []editRef) error {
	for i, file := range sorted {
		if file.remove {
			continue
		}
		// Names such as "a.go" sort between "a" and "a/b".
		for _, next := range sorted[i+1:] {
			rest, ok := strings.CutPrefix(next.path, file.path)
			if !ok || rest[0] > '/' {
				break
			}
			if rest[0] == '/' && !next.remove {
				return fmt.Errorf("merkle: one update sets both %q and %q; a name is either a file or a directory", file.path, next.path)
			}
		}
	}
	return nil
}

type updater struct {
	edits   []Edit
	listing []byte // reused for hashing
}

// apply returns old with sorted edits applied, or nil if no file is left.
// The first prefixLen bytes of every edit's path are the directory's own path.
func (u *updater) apply(old *dir, edits []editRef, prefixLen int) *dir {
	names := 0
	for rest := edits; len(rest) > 0; names++ {
		_, _, rest = cutGroup(rest, prefixLen)
	}
	pending := old.list()
	entries := make([]entry, 0, len(pending)+names)
	var replaced map[string]bool

	for len(edits) > 0 {
		var name string
		var group []editRef
		name, group, edits = cutGroup(edits, prefixLen)

		i, existed := search(pending, name)
		entries, pending = append(entries, pending[:i]...), pending[i:]
		e := entry{name: name}
		if existed {
			e, pending = pending[0], pending[1:]
		}

		if isDir(name) {
			if e.dir = u.apply(e.dir, group, prefixLen+len(name)); e.dir == nil {
				continue
			}
			e.hash = e.dir.hash
		} else {
			if group[0].remove {
				continue
			}
			e.hash = u.edits[group[0].index].Hash
		}
		entries = append(entries, e)

		if existed {
			continue
		}
		if other, ok := old.conflicting(name); ok {
			if replaced == nil {
				replaced = map[string]bool{}
			}
			replaced[other] = true
		}
	}
	entries = append(entries, pending...)
	if replaced != nil {
		entries = slices.DeleteFunc(entries, func(e entry) bool { return replaced[e.name] })
	}
	return u.newDir(entries)
}

// cutGroup splits off the leading edits that concern one entry of a directory.
func cutGroup(edits []editRef, prefixLen int) (name string, group, rest []editRef) {
	name = firstName(edits[0].path[prefixLen:])
	n := 1
	for isDir(name) && n < len(edits) && strings.HasPrefix(edits[n].path[prefixLen:], name) {
		n++
	}
	return name, edits[:n], edits[n:]
}

func isDir[S string | []byte](name S) bool { return name[len(name)-1] == '/' }

// conflicting finds the directory with a file's name, or the file with a directory's.
func (d *dir) conflicting(name string) (string, bool) {
	if d == nil {
		return "", false
	}
	other, ok := strings.CutSuffix(name, "/")
	if !ok {
		other = name + "/"
	}
	entries := d.list()
	if i, ok := search(entries, other); ok {
		return entries[i].name, true
	}
	return "", false
}

func (u *updater) newDir(entries []entry) *dir {
	if len(entries) == 0 {
		return nil
	}
	u.listing = appendListing(u.listing[:0], entries)
	d := &dir{hash: Sum(u.listing), size: len(u.listing), entries: entries}
	for i := range entries {
		if sub := entries[i].dir; sub != nil {
			d.files += sub.files
			d.size += sub.contentSize()
		} else {
			d.files++
		}
	}
	return d
}
