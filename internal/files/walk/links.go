package walk

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Why a symbolic link is left out. One that an ignore rule or its name leaves out has that reason instead.
const (
	// What these lead to is not in the index, unless links are followed.
	SkipLinkedDir  = "symbolic link to a directory outside the root"
	SkipLinkedFile = "symbolic link to a file outside the root"
	// What these lead to is judged, and indexed, under its real path.
	SkipLinkedDirInside  = "symbolic link to a directory inside the root"
	SkipLinkedFileInside = "symbolic link to a file inside the root"
)

const (
	skipBrokenLink  = "broken symbolic link"
	skipLinkLoop    = "symbolic link to a directory that the walk has passed through"
	skipLinkNesting = "symbolic link behind too many others"
)

// maxLinkNesting bounds the walk: directories that link to each other have exponentially many paths.
const maxLinkNesting = 4

// A followedLink is a link to a directory that the walk went through, chained to those above it.
type followedLink struct {
	path, target string
	outer        *followedLink
}

// realPath returns the absolute place of a path below the link.
func (l *followedLink) realPath(path string) string {
	return filepath.Join(l.target, path[len(l.path):])
}

// judgeLink returns the entry for a symbolic link. For a directory with no Skip, it also returns the scope to enter it with.
func (p *pass) judgeLink(s *scope, path, name string) (entry Entry, inner scope) {
	abs := p.abs(path)
	info, err := os.Stat(abs)
	entry = Entry{Path: path, Dir: err == nil && info.IsDir()}
	if entry.Dir {
		inner, entry.Skip = p.judgeDir(s, path, name)
	} else {
		entry.Skip = s.judgeFile(path, name)
	}
	if entry.Skip != "" {
		return entry, inner
	}
	var target string
	if err == nil {
		target, err = filepath.EvalSymlinks(abs)
	}
	if err != nil {
		entry.Skip = p.brokenLinkReason(abs, err)
		return entry, inner
	}
	if entry.Skip = p.targetReason(s, path, target, info); entry.Skip != "" {
		return entry, inner
	}
	if !entry.Dir {
		p.dependOn(target) // no watched directory holds it
		entry.Stat = StatOf(info)
		return entry, inner
	}
	inner.link = &followedLink{path, target, s.link}
	if cmp.Or(inner.gitSkip, inner.excludesSkip) != "" && s.repo.tracks(path) {
		inner.gitSkip, inner.excludesSkip = "", "" // git tracks a link, but never what it leads to
	}
	return entry, inner
}

func (p *pass) brokenLinkReason(abs string, err error) string {
	switch {
	case isExhaustion(err):
		p.trouble(abs, err, "")
	case errors.Is(err, fs.ErrPermission):
		return unreadableReason(err)
	}
	return skipBrokenLink
}

// targetReason returns why the link at path is not followed to target, or "".
func (p *pass) targetReason(s *scope, path, target string, info fs.FileInfo) string {
	isDir, inside := info.IsDir(), holds(p.root, target)
	switch special := kindReason(info.Mode()); {
	case special != "":
		return "symbolic link to a " + special
	case inside && isDir:
		return SkipLinkedDirInside
	case inside:
		return SkipLinkedFileInside
	case !p.walker.opts.FollowLinks && isDir:
		return SkipLinkedDir
	case !p.walker.opts.FollowLinks:
		return SkipLinkedFile
	case holds(target, p.root):
		return skipLinkLoop
	}
	nesting := 0
	for link := s.link; link != nil; link = link.outer {
		switch nesting++; {
		case holds(link.target, target) && isDir:
			return SkipLinkedDirInside
		case holds(link.target, target):
			return SkipLinkedFileInside
		case holds(target, link.target):
			return skipLinkLoop
		case nesting == maxLinkNesting:
			return skipLinkNesting
		}
	}
	for dir := range p.excluded {
		if filepath.IsAbs(dir) && holds(dir, target) {
			return skipExcluded
		}
	}
	name := filepath.Base(target)
	if r := s.user.ignores(dirPrefix(parentDir(path))+name, name, isDir); r != nil && r.anywhere && !r.matchesAnyName() {
		return r.reason()
	}
	return SecretReason(target, isDir)
}

// SecretReason returns why a link is never followed to the absolute path, or "".
func SecretReason(path string, isDir bool) string {
	dir := filepath.ToSlash(path) + "/" // with no file name to judge
	switch {
	case strings.Contains(dir, "/.git/"):
		return skipVCS
	case IsSecret(dir):
		return skipSecretDir
	case !isDir && IsSecret(filepath.Base(path)):
		return skipSecret
	}
	return ""
}

// LinkTargets returns each absolute path that the link at path leads through,
// of which the last may not exist. It returns none if path is no link.
func LinkTargets(path string) (targets []string) {
	const maxHops = 40 // as in Linux
	for range maxHops {
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		path = resolve(realPath(filepath.Dir(path)), target)
		targets = append(targets, path)
	}
	return targets
}
