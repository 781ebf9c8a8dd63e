package read

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/codeindex-go/indexer/chunker"
	"github.com/codeindex-go/indexer/internal/files/text"
	"github.com/codeindex-go/indexer/internal/git/checkout"
	"github.com/codeindex-go/indexer/internal/git/compare"
	"github.com/codeindex-go/indexer/internal/search/change"
	"github.com/codeindex-go/indexer/retrieve"
)

// What one comparison reads.
const (
	mostChangedFiles = 2000
	mostChangedBytes = 64 << 20
)

func (c *code) Changes(ctx context.Context, revisions string) (files []change.File, warnings []string, err error) {
	compared, err := compare.Versions(ctx, c.view.Root, revisions, c.view.unsaved)
	switch {
	case errors.Is(err, compare.ErrNoGit):
		return nil, nil, fmt.Errorf("%w: %w; give a patch instead, such as the output of diff -ru", retrieve.ErrInvalid, err)
	case errors.Is(err, compare.ErrRevision):
		return nil, nil, fmt.Errorf("%w: %w; give a branch, a commit such as HEAD~1, or a range such as main...HEAD", retrieve.ErrInvalid, err)
	case err != nil:
		return nil, nil, fmt.Errorf("the changes of %s cannot be read, so give a patch instead: %w", c.view.Root, err)
	case compared.Unborn:
		warnings = append(warnings, c.view.Root+" has no commit yet, so every file counts as added")
	}
	admitted, err := c.admitted(compared.Changes)
	if err != nil {
		return nil, nil, err
	}
	leftOut := len(compared.Changes) - len(admitted)
	if len(admitted) > mostChangedFiles {
		warnings = append(warnings, fmt.Sprintf("only the first %d of %d changed files are compared; give a nearer revision, or a patch", mostChangedFiles, len(admitted)))
		admitted = admitted[:mostChangedFiles]
	}
	var ids, unread []string
	for _, changed := range admitted {
		for _, id := range []string{changed.Old, changed.New} {
			if id != "" && id != compare.Working {
				ids = append(ids, id)
			}
		}
	}
	blobs, err := compare.Blobs(ctx, c.view.Root, ids, max(text.DefaultSourceSize, c.view.Tree.MaxFileSize), mostChangedBytes)
	if err != nil {
		return nil, nil, err
	}
	for _, changed := range admitted {
		file := change.File{Path: changed.Path, Old: c.version(changed.Path, changed.Old, blobs), New: c.version(changed.Path, changed.New, blobs)}
		switch lacksOld := file.Old == nil && changed.Old != ""; {
		case file.New == nil && (changed.New != "" || lacksOld):
			leftOut++
		case lacksOld:
			file.Old, unread = []byte{}, append(unread, file.Path)
			files = append(files, file)
		case file.Old == nil || file.New == nil || !bytes.Equal(file.Old, file.New):
			files = append(files, file)
		}
	}
	if len(unread) > 0 {
		warnings = append(warnings, fmt.Sprintf("all symbols of %s count as added, as the old text is binary, too large or not in this clone", some(unread, 3)))
	}
	if leftOut > 0 {
		warnings = append(warnings, fmt.Sprintf("changes to files that are not indexed are left out: %d of %d; `indexer status --skipped` says why", leftOut, len(compared.Changes)))
	}
	return change.PairRenames(files), warnings, nil
}

// admitted returns the changes of the files that no rule excludes.
func (c *code) admitted(changes []compare.Change) (admitted []compare.Change, err error) {
	paths := make([]string, len(changes))
	for i, changed := range changes {
		paths[i] = changed.Path
	}
	excluded, err := c.Excluded(paths)
	for _, changed := range changes {
		if excluded[changed.Path] == "" {
			admitted = append(admitted, changed)
		}
	}
	return admitted, err
}

func (c *code) Excluded(paths []string) (map[string]string, error) {
	return excludedNow(c.view.repo, paths)
}

// version returns the text of a blob or of the working file, or nil if an index would not take it.
func (c *code) version(path, id string, blobs map[string][]byte) []byte {
	if id == compare.Working {
		return c.Text(path)
	}
	raw, ok := blobs[id]
	if src, skip := text.Source(path, raw, c.view.Tree.MaxFileSize); ok && (skip == "" || len(raw) == 0) {
		return append([]byte{}, src...)
	}
	return nil
}

func (c *code) Outline(ctx context.Context, path string, src []byte) ([]retrieve.Symbol, error) {
	cutter := c.borrowCutter()
	defer c.returnCutter(cutter)
	file, _, err := cutter.Cut(ctx, path, chunker.Detect(path, src), src) // a sync warns of a file that loses its grammar
	return file.Symbols, err
}

func (c *code) Subdirectory() string {
	for dir := range checkout.Upward(c.view.Root) {
		if below, err := filepath.Rel(dir, c.view.Root); err == nil && checkout.IsTop(dir) {
			return filepath.ToSlash(below)
		}
	}
	return "."
}
