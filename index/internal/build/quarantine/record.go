// Package quarantine keeps a file that crashes a C grammar from stopping an
// index for good.
//
// Each worker notes the file that it is about to cut. The notes outlive a
// process that dies, and the next sync cuts those files in a child process.
package quarantine

import (
	"bytes"
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/zeebo/xxh3"
)

// A record's file is the header and then marks. It needs no checksum and no
// fsync: a wrong mark costs one child process, and a lost one another crash.
const (
	header    = "SUSP\x01\x00\x00\x00"
	markSize  = 8
	mostMarks = 4096
)

// mark is a hash of a file's path or of its text, so that both an edit and a
// rename are recognised. Its lowest bit is set once the file has crashed a child.
type mark uint64

const proven mark = 1

type marks [2]mark

func marksOf(path string, src []byte) marks {
	return marks{mark(xxh3.HashString(path)) &^ proven, mark(xxh3.Hash(src)) &^ proven}
}

func appendMarks(data []byte, list []mark) []byte {
	for _, m := range list {
		data = binary.LittleEndian.AppendUint64(data, uint64(m))
	}
	return data
}

// Record is the suspects of one root. It is safe for concurrent use.
type Record struct {
	path   string // empty if it is only read
	stored []mark

	mu        sync.Mutex
	marks     []mark
	languages []string // whose grammar has crashed in this run
	file      *os.File
	size      int64
}

// Read returns the record at path, for a query, which writes nothing.
func Read(path string) *Record {
	r := &Record{}
	data, _ := os.ReadFile(path)
	if data, ok := bytes.CutPrefix(data, []byte(header)); ok {
		for ; len(data) >= markSize; data = data[markSize:] {
			r.marks = append(r.marks, mark(binary.LittleEndian.Uint64(data)))
		}
	}
	r.marks = r.marks[max(0, len(r.marks)-mostMarks):]
	return r
}

// Open returns the record at path, for the root's one writer. Close it after use.
func Open(path string) *Record {
	r := Read(path)
	r.path, r.stored = path, slices.Clone(r.marks)
	return r
}

func (r *Record) suspects(file marks, language string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Contains(r.languages, language) || slices.ContainsFunc(r.marks, file.has)
}

func (file marks) has(m mark) bool { return file[0] == m&^proven || file[1] == m&^proven }

// judge takes a child's verdict. One crash puts the whole language under
// suspicion, or each file with the same fault would cost a sync.
func (r *Record) judge(file marks, language string, crashed bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.marks = slices.DeleteFunc(r.marks, file.has)
	if !crashed {
		return
	}
	r.marks = append(r.marks, file[0]|proven, file[1]|proven)
	if !slices.Contains(r.languages, language) {
		r.languages = append(r.languages, language)
	}
}

// note is one worker's place in the file.
type note struct {
	file *os.File
	at   int64
}

// newNote returns the zero note if the file cannot be written. The sync is
// about to fail for the same cause, and says it better.
func (r *Record) newNote() note {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.path != "" && r.file == nil {
		r.rewrite()
	}
	n := note{r.file, r.size}
	r.size += int64(len(marks{})) * markSize
	return n
}

func (n note) write(file marks) {
	if n.file != nil {
		var buffer [len(file) * markSize]byte
		_, _ = n.file.WriteAt(appendMarks(buffer[:0], file[:]), n.at)
	}
}

func (r *Record) rewrite() {
	_ = os.MkdirAll(filepath.Dir(r.path), 0o700)
	if r.file, _ = os.OpenFile(r.path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600); r.file != nil {
		n, _ := r.file.Write(appendMarks([]byte(header), r.marks))
		r.size = int64(n)
	}
}

// Close drops this run's notes. After a whole run it also drops the suspects that it had no cause to cut.
func (r *Record) Close(whole bool) {
	if whole {
		r.marks = slices.DeleteFunc(r.marks, func(m mark) bool { return m&proven == 0 })
	}
	if r.file == nil && slices.Equal(r.marks, r.stored) {
		return
	}
	_ = r.file.Close()
	if len(r.marks) == 0 {
		_ = os.Remove(r.path)
		return
	}
	r.rewrite()
	_ = r.file.Close()
}
