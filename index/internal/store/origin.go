package store

import (
	"os"
	"path/filepath"
	"strings"
)

// Origin says where a model came from, which a head does not record. It names a
// directory of notes, in which the file named by a model's ID holds its name.
type Origin string

// The origins.
const (
	Loaded Origin = "loaded-v1" // by embed.Load, from a folder or the hub
	Own    Origin = "own-v1"    // a Go program's own embedder
)

// ModelDir is where models and the notes on them lie.
func (s *Store) ModelDir() string { return filepath.Join(s.Home, "models") }

func (s *Store) originFile(origin Origin, id string) string {
	return filepath.Join(s.ModelDir(), string(origin), id)
}

// NoteOrigin may fail: the model is then judged as one from the first release is.
func (s *Store) NoteOrigin(origin Origin, id, name string) {
	path := s.originFile(origin, id)
	if !s.HasOrigin(origin, id, name) && os.MkdirAll(filepath.Dir(path), 0o700) == nil {
		_ = os.WriteFile(path, []byte(name), 0o600)
	}
}

// HasOrigin reports whether [Store.NoteOrigin] has noted just this.
func (s *Store) HasOrigin(origin Origin, id, name string) bool {
	noted, err := os.ReadFile(s.originFile(origin, id))
	return err == nil && string(noted) == name
}

// IsShortHash reports whether id is 16 hex digits, as that of a root is, and that of a model from embed.Load.
func IsShortHash(id string) bool { return len(id) == 16 && strings.Trim(id, "0123456789abcdef") == "" }

// IsPaid reports whether a model's vectors may have cost money or hours: those of an endpoint, or of a program's own embedder.
func (s *Store) IsPaid(id string) bool {
	if !IsShortHash(id) {
		return id != ""
	}
	return exists(s.originFile(Own, id))
}
