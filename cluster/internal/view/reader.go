// Package view answers queries from one version of each repository in a cluster. It writes nothing.
package view

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/codeindex-go/indexer/cluster/internal/heads"
	"github.com/codeindex-go/indexer/cluster/internal/schema"
	"github.com/codeindex-go/indexer/internal/format/blockfile"
	"github.com/codeindex-go/indexer/internal/search/repos"
	"github.com/codeindex-go/indexer/retrieve"
)

// Reader is safe for concurrent use.
type Reader struct {
	Store  schema.Store
	Models Models
	Only   []string // the repositories that it sees; empty for all

	cache heads.Cache
}

// View is the versions of the repositories that one query reads. It implements [retrieve.Corpus].
type View struct {
	*Reader
	heads    []*heads.Head // in order of name
	all      []*heads.Head // nil unless they had to be listed
	suspects []string
	notes    []string // for the user
}

// mostNamed is how many heads are asked for by name rather than taken from the list of all.
const mostNamed = 32

// Read is a [retrieve.Reader].
func (r *Reader) Read(ctx context.Context, query retrieve.Query, use func(context.Context, retrieve.Corpus) (bool, error)) (warnings []string, err error) {
	if len(query.Buffers) > 0 {
		return nil, fmt.Errorf("%w: a cluster cannot search unsaved buffers; leave them out, or search a local index", retrieve.ErrInvalid)
	}
	err = r.read(ctx, query.Repos, func(v *View) error {
		v.notes = nil
		_, err := use(ctx, v)
		warnings = v.notes
		return err
	})
	return warnings, err
}

// read calls do with the current version of some repositories, or of all. It
// does so again if a publisher or a collection may have disturbed the result.
func (r *Reader) read(ctx context.Context, names []string, do func(*View) error) error {
	const mostTries = 20
	v, err := r.open(ctx, names)
	for try := 1; err == nil; try++ {
		err = v.guard(do)
		if tooNew, ok := errors.AsType[heads.TooNew](err); ok && try < mostTries {
			v.suspects, err = append(v.suspects, tooNew.Repo), nil
			continue
		}
		if err != nil && !errors.Is(err, schema.ErrDamaged) && !errors.Is(err, retrieve.ErrInvalid) {
			return err
		}
		now, openErr := r.open(ctx, names)
		switch {
		case openErr != nil:
			return openErr
		case v.wholeIn(now):
			return err
		case try >= mostTries:
			return errors.New("old versions were deleted faster than they could be searched; give the publishers a longer --grace")
		}
		v, err = now, nil
	}
	return err
}

func (v *View) guard(do func(*View) error) (err error) {
	defer func() {
		if errors.Is(err, blockfile.ErrDamaged) {
			err = schema.Damaged("%v", err)
		}
	}()
	defer blockfile.Guard(&err)()
	return do(v)
}

// wholeIn reports whether heads that were read later show that none of v's documents has been deleted.
func (v *View) wholeIn(later *View) bool {
	return !slices.ContainsFunc(v.heads, func(head *heads.Head) bool {
		now := find(later.heads, head.Name)
		return now == nil || now.ID != head.ID || now.Floor > head.Generation
	})
}

func find(sorted []*heads.Head, name string) *heads.Head {
	if i, ok := slices.BinarySearchFunc(sorted, name, func(h *heads.Head, name string) int { return strings.Compare(h.Name, name) }); ok {
		return sorted[i]
	}
	return nil
}

// Heads returns the repositories that can be searched, in order of name.
func (r *Reader) Heads(ctx context.Context) ([]*heads.Head, error) {
	v, err := r.open(ctx, nil)
	if err != nil {
		return nil, err
	}
	return v.heads, nil
}

func (r *Reader) open(ctx context.Context, names []string) (v *View, err error) {
	v = &View{Reader: r}
	first := r.Only
	if len(first) == 0 {
		first = names
	}
	first = slices.Compact(slices.Sorted(slices.Values(first)))
	if len(first) > 0 && len(first) <= mostNamed {
		if v.heads, err = heads.Named(ctx, r.Store, first); err != nil {
			return nil, err
		}
	}
	if len(first) == 0 || len(v.heads) < len(first) {
		if v.all, err = r.cache.All(ctx, r.Store); err != nil {
			return nil, err
		}
		v.heads = v.all
	}
	v.heads = slices.DeleteFunc(slices.Clone(v.heads), func(head *heads.Head) bool { return head.Generation == 0 })
	if v.heads, err = choose(v.heads, r.Only); err == nil {
		v.heads, err = choose(v.heads, names)
	}
	return v, err
}

// noRepositories is the cure for an empty cluster.
const noRepositories = "the cluster has none yet; run `indexer publish --to URL`, or check INDEXER_CLUSTER_NAMESPACE"

func choose(known []*heads.Head, names []string) ([]*heads.Head, error) {
	if len(known) == 0 && len(names) > 0 {
		return nil, fmt.Errorf("%w: no repository %q is published; %s", retrieve.ErrInvalid, names[0], noRepositories)
	}
	chosen, err := repos.Set[*heads.Head]{All: known, Names: func(h *heads.Head) (string, string) { return h.Name, h.Name }}.Choose(names)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", retrieve.ErrInvalid, err)
	}
	return chosen, nil
}

// some names a few repositories, for a message.
func some(known []*heads.Head) string {
	const most = 8
	var names []string
	for _, head := range known[:min(len(known), most)] {
		names = append(names, head.Name)
	}
	if len(known) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), len(known)-most)
	}
	return strings.Join(names, ", ")
}

func (v *View) scopeOf(some []*heads.Head) *heads.Scope {
	return heads.NewScope(some, v.all, v.suspects)
}
