package mine

import (
	"bufio"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/codeindex-go/indexer/chunker"
)

// A Cache is a folder that keeps clones, and what was mined from them.
type Cache string

// Pairs is [Pairs] of a repository, which is cloned and mined once.
func (c Cache) Pairs(ctx context.Context, r Repository) ([]Pair, error) {
	return cached(ctx, c, r, "pairs", Pairs)
}

// Fragments is [Fragments] of a repository, which is cloned and cut once.
func (c Cache) Fragments(ctx context.Context, r Repository) ([]Fragment, error) {
	return cached(ctx, c, r, "fragments", Fragments)
}

func cached[T any](ctx context.Context, c Cache, r Repository, what string, read func(context.Context, string, string) ([]T, error)) ([]T, error) {
	var values []T
	name := filepath.Join(string(c), fmt.Sprintf("%s-v%d.%d", what, Version, chunker.Version), r.Name()+"@"+r.Revision)
	if f, err := os.Open(name); err == nil {
		defer f.Close()
		if err := gob.NewDecoder(bufio.NewReader(f)).Decode(&values); err != nil {
			return nil, fmt.Errorf("%s: %w; delete it", name, err)
		}
		return values, nil
	}
	gitDir, err := r.Clone(ctx, filepath.Join(string(c), "repos"))
	if err != nil {
		return nil, err
	}
	if values, err = read(ctx, gitDir, r.Revision); err != nil {
		return nil, fmt.Errorf("%s: %w", r.URL, err)
	}
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return nil, err
	}
	f, err := os.Create(name + ".partial")
	if err != nil {
		return nil, err
	}
	if err := errors.Join(gob.NewEncoder(f).Encode(values), f.Close()); err != nil {
		return nil, err
	}
	return values, os.Rename(f.Name(), name)
}
