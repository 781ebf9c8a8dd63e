package pool

import (
	"io"
	"os"
	"sync"
)

// Ref is a mapped file that the whole process shares.
type Ref[T io.Closer] struct {
	Value T

	cache *cache
	path  string
	info  os.FileInfo
	users int
}

// Release gives the file back; the last user unmaps it. A nil Ref is fine.
func (r *Ref[T]) Release() {
	if r == nil {
		return
	}
	r.cache.mu.Lock()
	r.users--
	last := r.users == 0
	if last && r.cache.open[r.path] == r {
		delete(r.cache.open, r.path)
	}
	r.cache.mu.Unlock()
	if last {
		_ = r.Value.Close() // it was only read
	}
}

// Get returns the value, which is zero for a nil Ref.
func (r *Ref[T]) Get() (value T) {
	if r == nil {
		return value
	}
	return r.Value
}

// cache holds a *Ref for each open path.
type cache struct {
	mu   sync.Mutex
	open map[string]any
}

// acquire shares an open file only while path still names it.
func acquire[T io.Closer](c *cache, path string, open func(string) (T, error)) (*Ref[T], error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	ref, _ := c.open[path].(*Ref[T])
	if ref == nil || !os.SameFile(ref.info, info) || ref.info.Size() != info.Size() {
		value, err := open(path)
		if err != nil {
			return nil, err
		}
		if c.open == nil {
			c.open = map[string]any{}
		}
		ref = &Ref[T]{Value: value, cache: c, path: path, info: info}
		c.open[path] = ref
	}
	ref.users++
	return ref, nil
}
