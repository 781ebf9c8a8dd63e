package walk

import (
	"io/fs"
	"os"
	"time"
)

// A descent finds the scopes of directories without listing them.
type descent struct {
	pass    *pass
	reached map[string]reached
	// cache, if set, avoids the lookups in a directory whose times have not changed.
	cache *dirCache
}

type reached struct {
	scope   scope
	skip    string // why the walk does not get inside
	missing bool
}

func (d *descent) to(dir string) reached {
	at, known := d.reached[dir]
	if !known {
		at = d.step(dir)
		d.reached[dir] = at
	}
	return at
}

func (d *descent) step(dir string) reached {
	var at reached
	if dir == "" {
		at.scope = d.pass.rootScope()
	} else if at = d.to(parentDir(dir)); at.skip != "" {
		return at
	}
	name := baseName(dir)
	if name == ".git" {
		return reached{skip: skipVCS}
	}
	start := time.Now()
	stat, cacheable := d.stat(dir, at)
	var found marks
	known := false
	if cacheable {
		found, known = d.cache.get(dir, stat)
	}
	if dir != "" {
		if at = d.judge(at, dir, known); at.skip != "" {
			return at
		}
	}
	if !known && !at.missing {
		var err error
		if found, err = d.lookUpMarks(&at.scope, dir); err != nil {
			at.skip, at.missing = d.obstacle(dir, err)
		} else if cacheable {
			d.cache.put(dir, stat, start, found)
		}
	}
	if at.skip == "" {
		at.skip = d.pass.enter(&at.scope, dir, found)
	}
	return at
}

// stat returns the key of dir in the cache, if it can have one.
func (d *descent) stat(dir string, parent reached) (Stat, bool) {
	if d.cache == nil || parent.missing {
		return Stat{}, false
	}
	info, err := os.Lstat(d.pass.abs(dir))
	if err != nil || !info.IsDir() {
		return Stat{}, false
	}
	return StatOf(info), true
}

// judge goes from the scope of dir's parent to that with which dir is entered.
func (d *descent) judge(at reached, dir string, knownDir bool) reached {
	if !at.missing && !knownDir {
		kind, err := d.kindOf(&at.scope, dir)
		switch {
		case err != nil:
			at.skip, at.missing = d.obstacle(dir, err)
		case kind&fs.ModeSymlink != 0:
			entry, inner := d.pass.judgeLink(&at.scope, dir, baseName(dir))
			if entry.Dir || entry.Skip != "" {
				return reached{scope: inner, skip: entry.Skip}
			}
			at.missing = true
		default:
			at.skip, at.missing = kindReason(kind), !kind.IsDir()
		}
	}
	if at.skip == "" {
		at.scope, at.skip = d.pass.judgeDir(&at.scope, dir, baseName(dir))
	}
	return at
}

// kindOf looks at path from its parent, whose scope is s, so as not to go through a link.
func (d *descent) kindOf(s *scope, path string) (fs.FileMode, error) {
	parent, err := d.pass.open(s, parentDir(path))
	if err != nil {
		return 0, err
	}
	defer parent.close()
	return parent.lookup(baseName(path))
}

func (d *descent) lookUpMarks(s *scope, dir string) (found marks, err error) {
	opened, err := d.pass.open(s, dir)
	if err != nil {
		return 0, err
	}
	defer opened.close()
	for i, name := range &markNames {
		if _, err := opened.lookup(name); err == nil {
			found |= 1 << i
		}
	}
	return found, nil
}

func (d *descent) obstacle(dir string, err error) (skip string, missing bool) {
	if isGone(err) {
		return "", true
	}
	if isExhaustion(err) {
		d.pass.trouble(d.pass.abs(dir), err, "")
	}
	return unreadableReason(err), false
}
