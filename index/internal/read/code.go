package read

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/codeindex-go/indexer/chunker"
	"github.com/codeindex-go/indexer/index/internal/build/quarantine"
	"github.com/codeindex-go/indexer/index/internal/read/names"
	"github.com/codeindex-go/indexer/index/internal/store/manifest"
	"github.com/codeindex-go/indexer/internal/format/blockfile"
	"github.com/codeindex-go/indexer/internal/format/segment"
	"github.com/codeindex-go/indexer/internal/search/facts"
	"github.com/codeindex-go/indexer/internal/search/filter"
	"github.com/codeindex-go/indexer/merkle"
	"github.com/codeindex-go/indexer/retrieve"
)

// code is the [retrieve.Code] of a view, for one pass of a query.
type code struct {
	view     *view
	filter   *filter.Filter
	cache    *facts.Cache
	suspects *quarantine.Record

	mu      sync.Mutex
	idle    []*quarantine.Cutter
	stale   []string
	failure error // damage to the index, which the pass returns
}

func (c *corpus) Code(_ context.Context, q retrieve.Query) ([]retrieve.Code, error) {
	f, err := c.filterOf(q)
	if err != nil {
		return nil, err
	}
	all := make([]retrieve.Code, len(c.views))
	for i, v := range c.views {
		next := &code{view: v, filter: f, cache: c.Facts, suspects: v.suspects()}
		all[i], c.code = next, append(c.code, next)
	}
	return all, nil
}

// closeCode ends a pass's parsers, and takes over what they found changed or damaged.
func (c *corpus) closeCode() (err error) {
	for _, done := range c.code {
		for _, cutter := range done.idle {
			cutter.Close()
		}
		c.stale[done.view.Root], err = append(c.stale[done.view.Root], done.stale...), errors.Join(err, done.failure)
	}
	return err
}

func (c *code) Name() string { return c.view.Root }

func (c *code) File(path string) retrieve.File {
	if files, single := names.At(c.view.View, path); single && len(files) == 1 {
		return files[0]
	}
	return nil
}

func (c *code) Language(path string) string { return c.view.Lookup(path).Language }

func (c *code) Admits(path string) bool { return c.filter.Admits(path, c.Language(path)) }

var errChanged = errors.New("it has changed since the last sync")

func (c *code) Facts(path string) (*facts.File, error) {
	file := c.view.Lookup(path)
	if !file.Indexed() || !chunker.HasFacts(file.Language) {
		return nil, nil
	}
	key := facts.Content{Hash: file.Hash, Language: file.Language}
	if known := c.cache.Get(key); known != nil && c.isUnchanged(file) {
		return known, nil
	}
	src := c.Text(path)
	if src == nil {
		return nil, errChanged
	}
	return c.parse(key, path, src)
}

// isUnchanged reports whether a file's timestamps vouch for its text.
func (c *code) isUnchanged(file manifest.File) bool {
	if _, unsaved := c.view.Tree.Buffer(file.Path); unsaved {
		return true
	}
	source, err := c.view.Tree.Open(file.Path)
	if err != nil {
		return false
	}
	defer source.Done()
	return !file.Racy && source.Stat == file.Stat
}

func (c *code) Text(path string) []byte {
	id, ok := c.view.Find(path)
	if !ok || !c.view.File(id).Indexed() {
		return nil
	}
	src, ok := c.view.Text(id)
	if !ok {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.stale = append(c.stale, path)
		return nil
	}
	return src
}

func (c *code) Parse(language string, src []byte) (*facts.File, error) {
	return c.parse(facts.Content{Hash: merkle.Sum(src), Language: language}, "", src)
}

func (c *code) parse(key facts.Content, path string, src []byte) (*facts.File, error) {
	if known := c.cache.Get(key); known != nil {
		return known, nil
	}
	cutter := c.borrowCutter()
	defer c.returnCutter(cutter)
	parsed, err := cutter.Facts(path, key.Language, src)
	if err == nil {
		c.cache.Add(key, parsed)
	}
	return parsed, err
}

func (c *code) borrowCutter() *quarantine.Cutter {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.idle) == 0 {
		return c.suspects.NewCutter()
	}
	cutter := c.idle[len(c.idle)-1]
	c.idle = c.idle[:len(c.idle)-1]
	return cutter
}

func (c *code) returnCutter(cutter *quarantine.Cutter) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.idle = append(c.idle, cutter)
}

func (c *code) Holders(name string, defined bool) (paths []string) {
	c.guarded(func() { paths = names.Paths(c.view.View, name, defined) })
	return paths
}

func (c *code) Symbols(path string) (symbols []segment.Symbol) {
	c.guarded(func() {
		if file := c.File(path); file != nil {
			symbols = file.Symbols()
		}
	})
	return symbols
}

// guarded notes damage to the index, since the resolver has goroutines of its own.
func (c *code) guarded(read func()) {
	err := func() (err error) {
		defer blockfile.Guard(&err)()
		read()
		return nil
	}()
	if err != nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.failure = err
	}
}

func (c *code) Named(name string) (paths []string) {
	for id := range c.view.WithPrefix("") {
		if at := c.view.Path(id); path.Base(at) == name && c.view.File(id).Indexed() {
			paths = append(paths, at)
		}
	}
	slices.Sort(paths)
	return paths
}

func (c *code) Has(dir, ending string) bool {
	for id := range c.view.WithPrefix(strings.TrimPrefix(dir+"/", "./")) {
		if strings.HasSuffix(c.view.Path(id), ending) {
			return true
		}
	}
	return false
}
