// Package reference resolves the references in a query, such as <block:12>,
// <plan:launch> and <change:main.go:10-20>, from the host's terminals and documents.
package reference

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/codeindex-go/indexer/contextlib/chat"
	"github.com/codeindex-go/indexer/contextlib/entry"
	"github.com/codeindex-go/indexer/contextlib/internal/files"
	"github.com/codeindex-go/indexer/contextlib/internal/gitrepo"
	"github.com/codeindex-go/indexer/contextlib/internal/refs"
	"github.com/codeindex-go/indexer/contextlib/internal/warn"
	"github.com/codeindex-go/indexer/contextlib/pending"
)

// Terminal is a terminal of the host.
type Terminal interface {
	Block(id string) (block entry.Block, found bool)
}

// Resolver resolves references. The zero value is ready, and one may serve many
// sessions at once. Set its fields before the first use.
type Resolver struct {
	// Unsaved holds the documents that are being edited. It is asked first, and may be nil.
	Unsaved Store
	// Stored holds the saved ones. By default they are in .agents at the top of the repository, as in a DirStore.
	Stored Store

	mu        sync.Mutex
	terminals []*Terminal
}

// Register adds a terminal to those that blocks are looked up in, until unregister is called.
func (r *Resolver) Register(terminal Terminal) (unregister func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.terminals = append(r.terminals, &terminal)
	return func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.terminals = slices.DeleteFunc(r.terminals, func(t *Terminal) bool { return t == &terminal })
	}
}

// Resolve returns an entry for each distinct reference of a query that was typed
// in dir. One that does not resolve gives a warning, and an entry that tells the model so.
func (r *Resolver) Resolve(ctx context.Context, query, dir string, hunks []pending.Hunk) (entry.List, []chat.Warning) {
	references := refs.Parse(query)
	if len(references) == 0 {
		return nil, nil
	}
	if canonical, err := files.Canonical(dir); err == nil {
		dir = canonical
	}
	var list entry.List
	var warnings []chat.Warning
	seen := map[string]bool{}
	for _, ref := range references {
		text := ref.String()
		if seen[text] {
			continue
		}
		seen[text] = true
		var found entry.Entry
		var content string
		var err error
		switch ref.Kind {
		case "block":
			found, err = r.block(ref.ID)
		case "change":
			content, err = change(ctx, ref.ID, dir, hunks)
		default:
			content, err = r.document(ctx, Kind(ref.Kind), ref.ID, dir)
		}
		if err != nil {
			found = entry.Reference{Text: text, Error: err.Error()}
			warn.Add(&warnings, warn.Reference, text, "the reference does not resolve: %v", err)
		} else if found == nil {
			found = entry.Reference{Text: text, Content: content}
		}
		list = append(list, found)
	}
	return list, warnings
}

func (r *Resolver) block(id string) (entry.Entry, error) {
	r.mu.Lock()
	terminals := slices.Clone(r.terminals)
	r.mu.Unlock()
	for _, terminal := range terminals {
		if block, found := (*terminal).Block(id); found {
			block.ID = id
			return block, nil
		}
	}
	return nil, fmt.Errorf("none of the %d registered terminals has that block", len(terminals))
}

func (r *Resolver) document(ctx context.Context, kind Kind, id, dir string) (string, error) {
	if r.Unsaved != nil {
		if content, err := r.Unsaved.Load(ctx, kind, id); !errors.Is(err, fs.ErrNotExist) {
			return content, err
		}
	}
	if r.Stored != nil {
		return r.Stored.Load(ctx, kind, id)
	}
	if repo, ok := gitrepo.Find(dir); ok {
		dir = repo.Root
	}
	return loadFromProject(dir, kind, id)
}

// change takes a relative path from dir first, and then from the top of the repository.
func change(ctx context.Context, id, dir string, hunks []pending.Hunk) (string, error) {
	path, start, end, ok := refs.SplitChange(id)
	if !ok {
		return "", errors.New("write it as <change:FILE:START-END>, with lines counted from 1")
	}
	if files.IsSecret(path) {
		return "", files.ErrSecret
	}
	bases := []string{dir}
	repo, inRepo := gitrepo.Find(dir)
	if inRepo && repo.Root != dir {
		bases = append(bases, repo.Root)
	}
	for _, base := range bases {
		var diffs []string
		for _, hunk := range hunks {
			if hunk.StartLine <= end && start <= hunk.EndLine && files.Resolved(files.From(base, hunk.Path)) == files.Resolved(files.From(base, path)) {
				diffs = append(diffs, hunk.Diff)
			}
		}
		if len(diffs) > 0 {
			return strings.Join(diffs, "\n"), nil
		}
	}
	if !inRepo {
		return "", fmt.Errorf("no such hunk is pending, and %s is in no git repository", dir)
	}
	err := fmt.Errorf("the file is outside the repository at %s", repo.Root)
	for _, base := range bases {
		if rel, inside := files.Within(repo.Root, files.Resolved(files.From(base, path))); inside {
			var diff string
			if diff, err = repo.Change(ctx, rel, start, end); !errors.Is(err, gitrepo.ErrNoFile) {
				return diff, err
			}
		}
	}
	return "", err
}
