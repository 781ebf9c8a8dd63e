package reference

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/codeindex-go/indexer/contextlib/internal/files"
)

// Kind is a kind of document.
type Kind string

// The kinds.
const (
	Workflow Kind = "workflow"
	Notebook Kind = "notebook"
	Plan     Kind = "plan"
	Rule     Kind = "rule"
)

// Store holds workflows, notebooks, plans and rules.
type Store interface {
	// Load returns a document's text, or an error that matches [fs.ErrNotExist] if it has none.
	Load(ctx context.Context, kind Kind, id string) (string, error)
}

// DirStore is a store in a directory: <plan:launch> is plans/launch.md.
// No id and no link leads out of the directory.
type DirStore string

// Load implements [Store].
func (d DirStore) Load(_ context.Context, kind Kind, id string) (content string, err error) {
	err = d.with(kind, id, func(root *os.Root, name string) error {
		if _, err := files.Confine("", filepath.Join(root.Name(), name)); err != nil {
			return err
		}
		content, err = files.ReadTextIn(root, name, files.MaxText)
		return err
	})
	return content, err
}

// Save writes a document, whole or not at all.
func (d DirStore) Save(kind Kind, id, content string) error {
	if err := os.MkdirAll(string(d), 0o777); err != nil {
		return err
	}
	return d.with(kind, id, func(root *os.Root, name string) error { return files.WriteIn(root, name, []byte(content), nil) })
}

func fileName(kind Kind, id string) (string, error) {
	if !fs.ValidPath(id) || !filepath.IsLocal(id) {
		return "", fmt.Errorf("%q is no id; use the file's name without .md", id)
	}
	return filepath.Join(string(kind)+"s", id+".md"), nil
}

// loadFromProject reads a document from a project's .agents, whose links may not leave the project.
func loadFromProject(root string, kind Kind, id string) (string, error) {
	name, err := fileName(kind, id)
	if err != nil {
		return "", err
	}
	path := filepath.Join(root, ".agents", name)
	if files.IsHome(root) {
		root = ""
	}
	content, err := files.ReadInstructions(root, path, files.MaxText)
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, files.Cause(err))
	}
	return content, nil
}

func (d DirStore) with(kind Kind, id string, use func(root *os.Root, name string) error) error {
	name, err := fileName(kind, id)
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(string(d))
	if err == nil {
		defer root.Close()
		err = use(root, name)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", filepath.Join(string(d), name), files.Cause(err))
	}
	return nil
}
