package store

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/codeindex-go/indexer/index/internal/store/manifest"
)

// Dir is where one root's manifest lies.
type Dir string

// DirOf returns the directory of a canonical root.
func (s *Store) DirOf(root string) Dir {
	sum := sha256.Sum256([]byte(root))
	return Dir(filepath.Join(s.Home, "roots", hex.EncodeToString(sum[:8])))
}

// ID names the root among others, as in its locks.
func (d Dir) ID() string { return filepath.Base(string(d)) }

// Exists reports whether the root has an index.
func (d Dir) Exists() bool { return exists(string(d)) }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// LastSync returns when a sync last finished, or the zero time.
func (d Dir) LastSync() time.Time {
	info, err := os.Stat(string(d))
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// NoteSync records a finished sync in the directory's timestamp, so that one
// which changed nothing writes nothing. If that fails, status is only less exact.
func (d Dir) NoteSync() {
	now := time.Now()
	_ = os.Chtimes(string(d), now, now)
}

// Suspects is the path of the root's notes on files that may crash the parser.
// It lies outside d, since a first build needs it before the root has an index.
func (d Dir) Suspects() string { return filepath.Join(string(d), "..", "..", "suspects", d.ID()) }

// Delete removes the root's manifest and notes.
func (d Dir) Delete() error {
	_ = os.Remove(d.Suspects())
	return manifest.Delete(string(d))
}

func (d Dir) damageNote() string { return filepath.Join(string(d), "damaged") }

// NoteDamage asks the next sync to check every byte. If that fails, a full reindex still does.
func (d Dir) NoteDamage() { d.note(d.damageNote()) }

// note writes an empty file in d, and leaves the time of the last sync as it is.
func (d Dir) note(path string) {
	before := d.LastSync()
	if os.WriteFile(path, nil, 0o600) == nil {
		_ = os.Chtimes(string(d), before, before)
	}
}

// Damaged reports whether [Dir.NoteDamage] was called since the last [Dir.NoteRepair].
func (d Dir) Damaged() bool { return exists(d.damageNote()) }

// NoteRepair undoes [Dir.NoteDamage].
func (d Dir) NoteRepair() { _ = os.Remove(d.damageNote()) }

// Record is the head of one root.
type Record struct {
	Dir
	manifest.Meta
	Err error // if its head cannot be read; Meta is then zero
}

// Records lists the roots that have an index.
func (s *Store) Records() ([]Record, error) {
	entries, err := os.ReadDir(filepath.Join(s.Home, "roots"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var records []Record
	for _, entry := range entries {
		r := Record{Dir: Dir(filepath.Join(s.Home, "roots", entry.Name()))}
		if r.Meta, r.Err = manifest.ReadMeta(string(r.Dir)); entry.IsDir() && !errors.Is(r.Err, fs.ErrNotExist) {
			records = append(records, r)
		}
	}
	return records, nil
}
