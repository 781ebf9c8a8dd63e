package snapshot

import (
	"github.com/codeindex-go/indexer/index/internal/store/manifest"
	"github.com/codeindex-go/indexer/internal/files/charset"
	"github.com/codeindex-go/indexer/internal/files/text"
)

// SkippedFiles returns the files and directories that are left out.
func (s *Snapshot) SkippedFiles() []manifest.File {
	s.listSkipped.Do(func() {
		for id := 0; id < s.Len() && len(s.skipped) < s.Skipped; id++ {
			if file := s.File(id); file.Skip != "" && s.Live(id) {
				s.skipped = append(s.skipped, file)
			}
		}
	})
	return s.skipped
}

// TextInto is like [View.Text], for reading many files. It reuses buf, and takes unchanged timestamps for unchanged text.
func (v View) TextInto(buf *[]byte, id int) (src []byte, ok bool) {
	file := v.File(id)
	if _, unsaved := v.Tree.Buffer(file.Path); unsaved || file.Racy || text.IsNotebook(file.Path) {
		return v.Text(id)
	}
	source, err := v.Tree.Open(file.Path)
	if err != nil {
		return nil, false
	}
	defer source.Done()
	if source.Stat != file.Stat {
		return v.Text(id)
	}
	if *buf, err = source.ReadAll(*buf); err != nil {
		return nil, false
	}
	return charset.Decode(*buf), true
}
