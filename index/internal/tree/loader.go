package tree

import (
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/codeindex-go/indexer/internal/files/walk"
	"github.com/codeindex-go/indexer/internal/settings"
)

// Loader makes one root's [Tree] from the settings, which may change at any time. It is safe for concurrent use.
type Loader struct {
	Root     string
	Home     string                   // the data directory, which is never indexed
	Override func(*settings.Settings) // applies the program's options

	settings settings.Cache
	latest   atomic.Pointer[Tree]
	observer atomic.Pointer[func(dir string)]

	mu      sync.Mutex
	walker  *walk.Walker // kept, since it remembers the ignore files that it has parsed
	options walk.Options
}

// Load reads the user's and the repository's settings again.
func (l *Loader) Load() (*Tree, error) {
	if info, err := os.Stat(l.Root); err != nil || !info.IsDir() {
		if _, err := Canonical(l.Root); err != nil {
			return nil, err
		}
	}
	s, warnings, err := l.settings.Load(l.Root)
	if err != nil {
		return nil, err
	}
	l.Override(&s)
	options := walk.Options{
		Ignore: s.Ignore, RepoIgnore: s.RepoIgnore, EnvIgnore: s.EnvIgnore, FollowLinks: s.FollowLinks,
		Exclude: []string{l.Home}, EnterDir: l.enterDir,
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.walker == nil || !sameOptions(l.options, options) {
		walker, err := walk.New(l.Root, options)
		if err != nil {
			return nil, err
		}
		l.walker, l.options = walker, options
	}
	t := &Tree{Root: l.Root, FollowLinks: s.FollowLinks, Walker: l.walker, MaxFileSize: s.MaxFileSize, Languages: s.Languages, Warnings: warnings}
	l.latest.Store(t)
	return t, nil
}

// Latest returns the tree that was last loaded. Before the first, it is one that can be read but not walked.
func (l *Loader) Latest() *Tree {
	if t := l.latest.Load(); t != nil {
		return t
	}
	return &Tree{Root: l.Root}
}

// Observe has every walk name each directory before it reads it, so that a watch can be in place by then.
func (l *Loader) Observe(enter func(dir string)) { l.observer.Store(&enter) }

func (l *Loader) enterDir(dir string) {
	if enter := l.observer.Load(); enter != nil {
		(*enter)(dir)
	}
}

func sameOptions(a, b walk.Options) bool {
	return slices.Equal(a.Ignore, b.Ignore) && slices.Equal(a.RepoIgnore, b.RepoIgnore) && slices.Equal(a.EnvIgnore, b.EnvIgnore) &&
		a.FollowLinks == b.FollowLinks
}

// RuleFiles returns the absolute paths, whether or not they exist, of the files
// that a walk does not report and that can change what is indexed.
func (t *Tree) RuleFiles() []string {
	sources := slices.Concat(t.Walker.RuleSources(), walk.LinkTargets(filepath.Join(t.Root, settings.RepoFile)))
	if file, err := filepath.Abs(settings.UserFile()); err == nil && settings.UserFile() != "" {
		sources = slices.Concat(sources, []string{file}, walk.LinkTargets(file))
	}
	return sources
}
