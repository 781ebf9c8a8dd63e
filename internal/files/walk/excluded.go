package walk

import "io/fs"

// Allows returns the reason why a regular file at the root-relative path would
// be left out, or "". Neither the file nor its directories need exist.
func (w *Walker) Allows(path string) (skip string) { return w.Excluded([]string{path})[path] }

// Excluded is [Walker.Allows] for several paths, and reads the rules that they share once. It
// returns the reasons of those that are left out. If the rules cannot be read, all are, with that error.
func (w *Walker) Excluded(paths []string) map[string]string {
	excluded := map[string]string{}
	if len(paths) == 0 {
		return excluded
	}
	p, err := w.begin()
	if err == nil {
		down := descent{pass: p, reached: map[string]reached{}, cache: &w.dirs}
		for _, path := range paths {
			if skip := down.judgeFile(path); skip != "" {
				excluded[path] = skip
			}
		}
		w.record(p, false)
		err = p.failed()
	}
	if err != nil {
		for _, path := range paths {
			excluded[path] = err.Error()
		}
	}
	return excluded
}

func (d *descent) judgeFile(given string) (skip string) {
	path, ok := cleanPath(given)
	if !ok || path == "" {
		return skipOutsideRoot
	}
	name := baseName(path)
	if name == ".git" {
		return skipVCS
	}
	at := d.to(parentDir(path))
	if at.skip != "" {
		return at.skip
	}
	if d.pass.walker.opts.FollowLinks && !at.missing {
		if kind, err := d.kindOf(&at.scope, path); err == nil && kind&fs.ModeSymlink != 0 {
			entry, _ := d.pass.judgeLink(&at.scope, path, name)
			return entry.Skip
		}
	}
	return at.scope.judgeFile(path, name)
}
