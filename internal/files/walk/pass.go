package walk

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"syscall"
)

// A pass is one call's view of the tree and its rules.
type pass struct {
	walker   *Walker
	root     string          // without symbolic links
	excluded map[string]bool // root-relative; absolute for those outside the root
	whole    bool            // walks the whole tree, and so keeps no parsed file for later

	mu       sync.Mutex
	sources  map[string]bool
	warnings map[string]bool
	failure  error
}

func (w *Walker) begin() (*pass, error) {
	root, err := resolveRoot(w.root)
	if err != nil {
		return nil, err
	}
	p := &pass{walker: w, root: root, excluded: map[string]bool{}, sources: map[string]bool{}, warnings: map[string]bool{}}
	for _, dir := range w.opts.Exclude {
		dir = realPath(dir)
		if rel, inside := p.relative(dir); inside {
			dir = rel
		}
		p.excluded[dir] = true
	}
	return p, nil
}

func resolveRoot(root string) (string, error) {
	resolved, err := filepath.EvalSymlinks(root)
	if err != nil {
		return "", rootError(root, err)
	}
	// The final "." needs the right to search the directory, not just to list it.
	dir, err := openDirectory(resolved + string(filepath.Separator) + ".")
	if err != nil {
		return "", rootError(root, err)
	}
	dir.close()
	return resolved, nil
}

func rootError(root string, err error) error {
	return fmt.Errorf("cannot read directory %s: %w; check the path and its permissions", root, cause(err))
}

func (p *pass) abs(rel string) string { return filepath.Join(p.root, rel) }

func (p *pass) relative(abs string) (rel string, inside bool) {
	rel, err := filepath.Rel(p.root, abs)
	return filepath.ToSlash(rel), err == nil && filepath.IsLocal(rel)
}

// dependOn notes a file outside the walk that affects its result.
func (p *pass) dependOn(file string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.sources[file] = true
}

// trouble notes a rule file that is there but could not be read.
func (p *pass) trouble(file string, err error, consequence string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if isExhaustion(err) {
		p.failure = exhaustionError(file, err)
	} else {
		p.warnings[fmt.Sprintf("cannot read %s: %v; %s", file, cause(err), consequence)] = true
	}
}

// fail makes this pass's verdicts unsound.
func (p *pass) fail(err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.failure = err
}

// failed returns the error, if any, that makes this pass's verdicts unsound.
func (p *pass) failed() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.failure
}

// isGone reports whether err says that there is nothing at a path.
func isGone(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.ELOOP)
}

// isExhaustion reports whether err is about this process, not about a file.
// Leaving the file out for it would drop good files from the index.
func isExhaustion(err error) bool {
	return errors.Is(err, syscall.EMFILE) || errors.Is(err, syscall.ENFILE) || errors.Is(err, syscall.ENOMEM)
}

func exhaustionError(path string, err error) error {
	return fmt.Errorf("cannot read %s: %w; raise the process's limits (ulimit) and try again", path, cause(err))
}

// cause strips the path from err, for messages that name it themselves.
func cause(err error) error {
	if pathError, ok := errors.AsType[*os.PathError](err); ok {
		return pathError.Err
	}
	return err
}
