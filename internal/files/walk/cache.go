package walk

import (
	"bytes"
	"sync"
	"time"
)

// maxCached bounds each cache, which starts afresh when it is full.
const maxCached = 4096

// parseCache keeps parsed ignore files. It compares their content, so it is never stale.
type parseCache struct {
	mu    sync.Mutex
	files map[parseKey]parsedFile
}

type parseKey struct {
	source      string
	fold, quote bool
}

type parsedFile struct {
	content []byte
	rules   *ruleList
}

func (c *parseCache) parse(content []byte, key parseKey) *ruleList {
	c.mu.Lock()
	defer c.mu.Unlock()
	file := c.files[key]
	if !bytes.Equal(file.content, content) {
		file = parsedFile{content, parseRules(content, key.source, key.fold, key.quote)}
		if c.files == nil || len(c.files) >= maxCached {
			c.files = map[parseKey]parsedFile{}
		}
		c.files[key] = file
	}
	return file.rules
}

// dirCache keeps the marks of directories, so that one stat stands in for a lookup of each name.
type dirCache struct {
	mu   sync.Mutex
	dirs map[string]markedDir
}

type markedDir struct {
	stat  Stat
	found marks
}

func (c *dirCache) get(dir string, stat Stat) (marks, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	cached, ok := c.dirs[dir]
	return cached.found, ok && cached.stat == stat
}

// put takes the marks that were looked up after stat, which was taken after start.
func (c *dirCache) put(dir string, stat Stat, start time.Time, found marks) {
	// A second change within one tick of the file system's clock would leave the times as they are.
	const longestTick = 2 * time.Second
	if stat.ChangeTime == 0 || start.Sub(time.Unix(0, max(stat.ChangeTime, stat.ModTime))) <= longestTick {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.dirs == nil || len(c.dirs) >= maxCached {
		c.dirs = map[string]markedDir{}
	}
	c.dirs[dir] = markedDir{stat, found}
}
