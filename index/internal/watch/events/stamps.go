package events

import (
	"os"
	"sync"
	"time"

	"github.com/codeindex-go/indexer/internal/files/walk"
)

// Stamps notices changes to a few files by comparing their timestamps. Unlike a
// watch, that works for one whose directory is missing, and through links. The zero value has no files.
type Stamps struct {
	mu    sync.Mutex
	files map[string]stamp
}

type stamp struct {
	stat walk.Stat // zero if the file is missing
	racy bool      // another write might leave stat as it is
}

func stampOf(file string) stamp {
	now := time.Now()
	info, err := os.Stat(file)
	if err != nil {
		return stamp{}
	}
	stat := walk.StatOf(info)
	return stamp{stat, stat.Racy(now)}
}

// Follow replaces the files with some that were read after then. It reports whether one that is new may have changed since.
func (s *Stamps) Follow(files []string, then time.Time) (changed bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	next := make(map[string]stamp, len(files))
	for _, file := range files {
		known, ok := s.files[file]
		if !ok {
			known = stampOf(file)
			changed = changed || known != stamp{} && known.stat.Racy(then)
		}
		next[file] = known
	}
	s.files = next
	return changed
}

// Check calls changed if a file may have changed since the last check. Other checks wait for that call.
func (s *Stamps) Check(changed func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	differs := false
	for file, before := range s.files {
		now := stampOf(file)
		// A racy one is looked at again once, when its stamp can be trusted.
		differs = differs || now.stat != before.stat || before.racy && !now.racy
		s.files[file] = now
	}
	if differs {
		changed()
	}
}
