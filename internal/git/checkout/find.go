package checkout

import (
	"iter"
	"os"
	"path/filepath"
	"strings"
)

// Dirs says where a working tree's git data is. The paths are not cleaned, since "link/.." is not ".".
type Dirs struct {
	Own    string // holds the HEAD and the index
	Common string // holds the refs and the settings; it differs from Own in a linked worktree
}

// Upward yields dir, and then each directory above it.
func Upward(dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for at := dir; yield(at) && at != filepath.Dir(at); {
			at = filepath.Dir(at)
		}
	}
}

// IsTop reports whether dir holds a .git, even a broken one.
func IsTop(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, ".git"))
	return err == nil
}

// DirsAt returns the git data that top/.git is, or points to. The caller decides
// how files are read: readLine returns a file's one line, or "" if it cannot.
func DirsAt(top string, readLine func(path string) string) (Dirs, bool) {
	gitDir := filepath.Join(top, ".git")
	info, err := os.Stat(gitDir)
	if err != nil {
		return Dirs{}, false
	}
	if !info.IsDir() {
		target, ok := strings.CutPrefix(readLine(gitDir), "gitdir: ")
		if !ok {
			return Dirs{}, false
		}
		gitDir = from(top, target)
	}
	return DirsOf(gitDir, readLine)
}

// DirsOf is [DirsAt] for a git directory that is already known, as from GIT_DIR.
func DirsOf(gitDir string, readLine func(path string) string) (Dirs, bool) {
	if _, err := os.Lstat(from(gitDir, "HEAD")); err != nil {
		return Dirs{}, false
	}
	if common := readLine(from(gitDir, "commondir")); common != "" {
		return Dirs{gitDir, from(gitDir, common)}, true
	}
	return Dirs{gitDir, gitDir}, true
}

func from(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return dir + string(filepath.Separator) + path
}
