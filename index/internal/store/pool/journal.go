package pool

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/codeindex-go/indexer/internal/format/vectorfile"
)

const journalSuffix = ".paid-v1"

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Journal holds vector codes, by the hash of their text, from when they arrive
// until sidecars have them. A kill then costs none that was paid for. The zero
// value keeps them in memory only.
type Journal struct {
	codes map[uint64][]byte

	pool      *Pool
	path      string
	file      *os.File
	unlock    func()
	inherited map[uint64]bool // from a killed process, and not yet asked for
	modified  time.Time
}

// OpenJournal makes the caller the only one to pay for a model's vectors, until Close.
func (p *Pool) OpenJournal(ctx context.Context, model string, dimension int) (_ *Journal, err error) {
	j := &Journal{pool: p, path: filepath.Join(p.dir(), model+journalSuffix), inherited: map[uint64]bool{}}
	if j.unlock, err = p.Lock(ctx, journalLock+model, UnlessStalled); err != nil {
		return nil, err
	}
	if err := j.load(vectorfile.CodeSize(dimension)); err != nil {
		j.Close()
		return nil, journalError(err)
	}
	return j, nil
}

func journalError(err error) error {
	return fmt.Errorf("vectors cannot be saved: %w; free some space, or set INDEXER_HOME to another disk", err)
}

func (j *Journal) load(codeSize int) (err error) {
	data, err := os.ReadFile(j.path)
	if unlessMissing(err) != nil {
		return err
	}
	size := 8 + codeSize + 4
	data = data[:len(data)-len(data)%size]
	for rest := data; len(rest) > 0; rest = rest[size:] {
		if body := rest[:size-4]; crc32.Checksum(body, castagnoli) == binary.LittleEndian.Uint32(rest[size-4:]) {
			hash := binary.LittleEndian.Uint64(body)
			j.Hold(hash, body[8:])
			j.inherited[hash] = true
		}
	}
	if j.file, err = os.OpenFile(j.path, os.O_WRONLY|os.O_CREATE, 0o600); err != nil {
		return err
	}
	if info, err := j.file.Stat(); err == nil {
		j.modified = info.ModTime()
	}
	_, err = j.file.Seek(int64(len(data)), 0) // over a torn record
	return err
}

func appendRecord(dst []byte, hash uint64, code []byte) []byte {
	start := len(dst)
	dst = append(binary.LittleEndian.AppendUint64(dst, hash), code...)
	return binary.LittleEndian.AppendUint32(dst, crc32.Checksum(dst[start:], castagnoli))
}

// Len returns the number of codes.
func (j *Journal) Len() int { return len(j.codes) }

// Code returns a text's code, or nil. It counts as used.
func (j *Journal) Code(hash uint64) []byte {
	delete(j.inherited, hash)
	return j.codes[hash]
}

// Hold adds a code in memory only, as the pool already has it.
func (j *Journal) Hold(hash uint64, code []byte) {
	if j.codes == nil {
		j.codes = map[uint64][]byte{}
	}
	j.codes[hash] = code
}

// Add adds codes, and writes them down.
func (j *Journal) Add(codes map[uint64][]byte) error {
	var records []byte
	for hash, code := range codes {
		j.Hold(hash, code)
		if j.file != nil {
			records = appendRecord(records, hash, code)
		}
	}
	if len(records) > 0 {
		if _, err := j.file.Write(records); err != nil {
			return journalError(err)
		}
	}
	return nil
}

// Settle says that sidecars have the codes that were used. It keeps the rest for the root that paid for them.
func (j *Journal) Settle() error {
	if j.file == nil {
		return nil
	}
	_ = j.file.Close() // Windows replaces no open file
	if len(j.inherited) == 0 {
		return remove(j.path)
	}
	var records []byte
	for hash := range j.inherited {
		records = appendRecord(records, hash, j.codes[hash])
	}
	if err := j.pool.Disk.Write(j.path, bytes.NewReader(records)); err != nil {
		return err
	}
	return os.Chtimes(j.path, j.modified, j.modified) // so that their PaidGrace does not start over
}

// Close lets others open the journal.
func (j *Journal) Close() {
	if j.file != nil {
		_ = j.file.Close()
	}
	if j.unlock != nil {
		j.unlock()
	}
}

// sweepJournals deletes those that nobody has written for longer than age.
func (p *Pool) sweepJournals(age time.Duration) error {
	entries, err := os.ReadDir(p.dir())
	failures := []error{err}
	for _, entry := range entries {
		model, isJournal := strings.CutSuffix(entry.Name(), journalSuffix)
		if !isJournal {
			continue
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) >= age && !p.Locked(journalLock+model) {
			failures = append(failures, remove(filepath.Join(p.dir(), entry.Name())))
		}
	}
	return errors.Join(failures...)
}
