package index

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/codeindex-go/indexer/index/internal/store/manifest"
	"github.com/codeindex-go/indexer/internal/model/hub"
)

// A head records a model's name, but not whether a folder or the hub has it, or
// only the Go program that gave it. A note, named by the model's ID, tells which.
const (
	loadedNotes = "loaded-v1" // each holds a name that embed.Load has opened
	ownNotes    = "own-v1"    // each holds the name of a program's own embedder
)

// noteOrigin may fail: the model is then judged as one from the first release is.
func (e *engine) noteOrigin(notes, id, name string) {
	path := filepath.Join(e.modelDir(), notes, id)
	if !e.isNoted(notes, id, name) && os.MkdirAll(filepath.Dir(path), 0o700) == nil {
		_ = os.WriteFile(path, []byte(name), 0o600)
	}
}

func (e *engine) isNoted(notes, id, name string) bool {
	noted, err := os.ReadFile(filepath.Join(e.modelDir(), notes, id))
	return err == nil && bytes.Equal(noted, []byte(name))
}

// isStaticID reports whether an ID has the form that embed.Load gives.
func isStaticID(id string) bool { return len(id) == 16 && strings.Trim(id, "0123456789abcdef") == "" }

// isPaid reports whether a model's vectors may have cost money or hours: those of an endpoint, or of a program's own embedder.
func (e *engine) isPaid(id string) bool {
	if !isStaticID(id) {
		return id != ""
	}
	_, err := os.Stat(filepath.Join(e.modelDir(), ownNotes, id))
	return err == nil
}

// checkLoadable fails for an index's model unless its name is known to be a
// folder's or the hub's. Any other name is private, and must not be sent there.
func (e *engine) checkLoadable(recorded manifest.Model) error {
	name, id := recorded.Name, recorded.ID
	if id == "" || name != "" && name == e.settings.Model {
		return nil
	}
	if e.models.Has(name, id) {
		return nil
	}
	if isStaticID(id) {
		if filepath.IsAbs(name) || e.isNoted(loadedNotes, id, name) {
			return nil
		}
		if !e.isNoted(ownNotes, id, name) && hub.ValidName(name) && hub.FromEnv().Repo(name).Snapshot() != "" {
			return nil
		}
	}
	return fmt.Errorf("the index's vectors are those of %q, a Go program's own embedder, and are kept for it; "+
		"sync and search with that program, or choose a model with INDEXER_MODEL", name)
}
