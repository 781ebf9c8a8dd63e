package walk

import (
	"os"
	"path/filepath"
	"sync"

	"github.com/codeindex-go/indexer/internal/git/checkout"
)

// A repository is a git working tree as one pass sees it. Outside any, there is
// one with no gitDir, which tracks nothing and has the user's configuration.
type repository struct {
	pass      *pass
	outer     *repository
	top       string
	base      base
	gitDir    string
	commonDir string // differs from gitDir in a linked worktree
	config    gitConfig
	// tracked is lazy: most walks of a few paths meet nothing ignored.
	tracked func() *pathSet
}

// findRepository returns the repository that the root is in.
func (p *pass) findRepository() *repository {
	named := p.namedRepository()
	for dir := range checkout.Upward(p.root) {
		if repo := p.openRepository(dir, base{}); repo != nil {
			if repo.config.worktree == "" || !repo.setTop(realPath(resolve(repo.gitDir, repo.config.worktree))) {
				repo.setTop(dir)
			}
			return repo
		}
		if named != nil && named.top == dir {
			return named
		}
	}
	repo := &repository{pass: p, top: p.root, tracked: func() *pathSet { return &pathSet{} }}
	repo.loadConfig()
	return repo
}

// namedRepository returns the repository of GIT_DIR, if the root is in its working tree.
func (p *pass) namedRepository() *repository {
	gitDir := os.Getenv("GIT_DIR")
	if gitDir == "" {
		return nil
	}
	cwd, err := os.Getwd()
	if err != nil {
		return nil
	}
	dirs, ok := checkout.DirsOf(resolve(cwd, gitDir), p.readLine)
	if !ok {
		return nil
	}
	repo := p.newRepository(cwd, dirs, base{})
	top := cwd
	if dir := os.Getenv("GIT_WORK_TREE"); dir != "" {
		top = resolve(cwd, dir)
	} else if repo.config.worktree != "" {
		top = resolve(repo.gitDir, repo.config.worktree)
	}
	if !repo.setTop(realPath(top)) {
		return nil
	}
	return repo
}

// setTop makes top the working tree, if the root is in it.
func (r *repository) setTop(top string) bool {
	rel, err := filepath.Rel(top, r.pass.root)
	if err != nil || !filepath.IsLocal(rel) {
		return false
	}
	r.top, r.base = top, base{}
	if rel != "." {
		r.base.above = filepath.ToSlash(rel) + "/"
	}
	return true
}

// openRepository returns nil unless top/.git is, or points to, a git directory.
func (p *pass) openRepository(top string, at base) *repository {
	if dirs, ok := checkout.DirsAt(top, p.readLine); ok {
		return p.newRepository(top, dirs, at)
	}
	return nil
}

func (p *pass) newRepository(top string, dirs checkout.Dirs, at base) *repository {
	repo := &repository{pass: p, top: top, base: at, gitDir: realPath(dirs.Own), commonDir: realPath(dirs.Common)}
	repo.tracked = sync.OnceValue(repo.loadTracked)
	repo.loadConfig()
	return repo
}

// excludes returns the user's own git rules: the global ignore file and
// info/exclude. If one cannot be read, skip is the reason for all untracked files.
func (r *repository) excludes(at base) (list *ruleList, skip string) {
	var files []string
	if r.config.excludesFile != "" {
		files = append(files, resolve(r.top, r.config.excludesFile))
	}
	if r.gitDir != "" {
		r.pass.dependOn(filepath.Join(r.gitDir, "index"))
		files = append(files, filepath.Join(r.commonDir, "info", "exclude"))
	}
	for _, file := range files {
		r.pass.dependOn(file)
		source := file
		if rel, inside := r.pass.relative(file); inside {
			source = rel
		}
		content, _, err := r.pass.readRuleFile(file)
		if err != nil {
			skip = r.pass.unreadableRules(file, source, err, untrackedLeftOut)
		}
		list = list.with(r.pass.parse(content, source, r.config.ignoreCase, true), at)
	}
	return list, skip
}

func (r *repository) isWorktreeOf(outer *repository) bool {
	for ; outer != nil; outer = outer.outer {
		if outer.commonDir == r.commonDir {
			return true
		}
	}
	return false
}

// tracks reports whether path is a tracked file or a submodule.
func (r *repository) tracks(path string) bool { return r.tracked().has(r.indexKey(path)) }

func (r *repository) tracksBelow(dir string) bool {
	return r.tracked().hasPrefix(r.indexKey(dir) + "/")
}

// tracksIn reports whether dir is a submodule or holds a tracked file.
func (r *repository) tracksIn(dir string) bool { return r.tracks(dir) || r.tracksBelow(dir) }

func (r *repository) indexKey(path string) string {
	if r.config.ignoreCase {
		return lowerASCII(r.base.relative(path))
	}
	return r.base.relative(path)
}

func (r *repository) loadTracked() *pathSet {
	file := filepath.Join(r.gitDir, "index")
	paths, err := r.pass.walker.indexes.load(file, r.config.hashSize, r.config.ignoreCase)
	if err != nil {
		r.pass.trouble(file, err, "tracked files that match an ignore rule are left out until git can read it")
		return &pathSet{}
	}
	return paths
}

// resolve makes path absolute, taking it as relative to dir.
func resolve(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// realPath resolves symbolic links, if path exists.
func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

// holds reports whether path is dir or lies below it.
func holds(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}
