package blockfile

import "sync"

// mapped holds the open files. A block is checked only once, so later damage
// can make a reader panic; [Guard] then checks these files again.
var mapped = fileSet{files: map[*File]bool{}}

type fileSet struct {
	mu    sync.Mutex
	files map[*File]bool
}

func (s *fileSet) add(f *File) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.files[f] = true
}

func (s *fileSet) remove(f *File) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.files, f)
}

// recheck verifies every open file, and returns the first error.
func recheck() error {
	mapped.mu.Lock()
	defer mapped.mu.Unlock()
	for f := range mapped.files {
		if err := f.Verify(); err != nil {
			return err
		}
	}
	return nil
}
