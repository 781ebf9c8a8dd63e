package facts

import "sync"

// Content is what a file's facts depend on.
type Content struct {
	Hash     [32]byte
	Language string
}

// generationBytes is half of what a [Cache] may hold.
const generationBytes = 128 << 20

// Cache keeps the facts that were used last. It has two generations: when the
// young one is full, the old one is dropped. The zero Cache is ready, and safe for concurrent use.
type Cache struct {
	mu         sync.Mutex
	young, old map[Content]*File
	bytes      int // of young
}

// Get returns nil if the facts are not kept.
func (c *Cache) Get(key Content) *File {
	c.mu.Lock()
	defer c.mu.Unlock()
	f := c.young[key]
	if f == nil {
		if f = c.old[key]; f != nil {
			c.add(key, f)
		}
	}
	return f
}

// Add keeps a file's facts.
func (c *Cache) Add(key Content, f *File) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.add(key, f)
}

func (c *Cache) add(key Content, f *File) {
	if c.young == nil || c.bytes+f.Size() > generationBytes {
		c.young, c.old, c.bytes = map[Content]*File{}, c.young, 0
	}
	c.young[key] = f
	c.bytes += f.Size()
}
