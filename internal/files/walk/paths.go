package walk

import (
	"context"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
)

// WalkPaths reports the entries that Walk would report at or below the given
// root-relative paths, each once. It reads no directory above them, and calls
// EnterDir for none. A path that is missing, or lies below a directory that is
// left out, yields nothing; "" and "." mean the root.
func (w *Walker) WalkPaths(ctx context.Context, paths []string, visit func(batch []Entry) error) error {
	wanted := make(map[string]bool, len(paths))
	for _, given := range paths {
		clean, ok := cleanPath(given)
		if !ok {
			return fmt.Errorf("path %q is not inside %s; give it relative to that directory", given, w.root)
		}
		wanted[clean] = true
	}
	if wanted[""] {
		return w.Walk(ctx, visit)
	}
	p, err := w.begin()
	if err != nil {
		return err
	}
	defer w.record(p, false)
	down := descent{pass: p, reached: map[string]reached{}}
	work := worker{pass: p}
	byParent := groupByParent(wanted)
	for _, parent := range slices.Sorted(maps.Keys(byParent)) {
		if err := ctx.Err(); err != nil {
			return err
		}
		work.batch = work.batch[:0]
		if at := down.to(parent); at.skip == "" && !at.missing {
			if err := work.addNamed(parent, &at.scope, byParent[parent]); err != nil {
				return err
			}
		}
		if err := work.deliver(visit); err != nil {
			return err
		}
	}
	return p.run(ctx, work.found, visit)
}

func cleanPath(given string) (clean string, ok bool) {
	if clean = path.Clean(filepath.ToSlash(given)); clean == "." {
		return "", true
	}
	return clean, filepath.IsLocal(clean)
}

// groupByParent sorts paths into their directories, dropping those that lie
// below another.
func groupByParent(wanted map[string]bool) map[string][]string {
	byParent := map[string][]string{}
	for _, path := range slices.Sorted(maps.Keys(wanted)) {
		above := parentDir(path)
		for above != "" && !wanted[above] {
			above = parentDir(above)
		}
		if above == "" {
			byParent[parentDir(path)] = append(byParent[parentDir(path)], path)
		}
	}
	return byParent
}

// addNamed is readDirectory for just some paths in parent.
func (w *worker) addNamed(parent string, s *scope, paths []string) error {
	dir, err := w.pass.open(s, parent)
	if isGone(err) {
		return nil
	}
	if err != nil {
		return rootError(w.pass.abs(parent), err)
	}
	defer dir.close()
	for _, path := range paths {
		name := baseName(path)
		kind, err := dir.lookup(name)
		if err != nil {
			err = w.unreadable(path, false, err)
		} else {
			err = w.add(dir, s, child{path, kind}, name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
