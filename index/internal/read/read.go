// Package read is the [retrieve.Corpus] of local indexes: their latest versions,
// under the caller's unsaved buffers and the changes that no sync has published yet.
package read

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/codeindex-go/indexer/index/internal/build"
	"github.com/codeindex-go/indexer/index/internal/report"
	"github.com/codeindex-go/indexer/index/internal/store/manifest"
	"github.com/codeindex-go/indexer/index/internal/store/snapshot"
	"github.com/codeindex-go/indexer/index/internal/vectors"
	"github.com/codeindex-go/indexer/index/internal/watch"
	"github.com/codeindex-go/indexer/internal/format/blockfile"
	"github.com/codeindex-go/indexer/internal/search/facts"
	"github.com/codeindex-go/indexer/retrieve"
	"github.com/codeindex-go/indexer/vectorstore"
)

// Reader is what the queries of a process share.
type Reader struct {
	Models      *vectors.Models
	Slots       *build.Slots
	VectorStore vectorstore.Store
	Facts       *facts.Cache
	MaxFileSize int64 // of a buffer; 0 for a limit by the kind of file
}

// session is one query's hold on some indexes.
type session struct {
	*Reader
	views    []*view
	warnings report.Warnings
}

// Read is a [retrieve.Reader] for some repositories.
func (r *Reader) Read(ctx context.Context, repos []*watch.Repo, buffers map[string]string, use func(context.Context, retrieve.Corpus) (found bool, err error)) (warnings []string, err error) {
	s := &session{Reader: r}
	if len(repos) == 0 {
		s.warnings.Add("there is no repository to search; index one with `indexer index DIR`")
	}
	lags := watch.CatchUp(ctx, repos)
	defer r.Slots.Pause()()
	for i, repo := range repos {
		s.warnings.Add(lags[i].Warning)
		v, err := newView(repo, lags[i])
		if err != nil && len(repos) == 1 {
			return nil, repo.HandleError(err)
		}
		if err != nil {
			s.warnings.Addf("%s was not searched: %v", repo.Root.Path, repo.HandleError(err))
			continue
		}
		defer v.release()
		s.views = append(s.views, v)
		s.warnings.Add(whyIncomplete(repo, v.published.Meta))
	}
	warnings, err = s.run(ctx, buffers, use)
	if len(repos) == 1 {
		return warnings, repos[0].HandleError(err)
	}
	if errors.Is(err, blockfile.ErrDamaged) {
		for _, repo := range repos { // any of them may be the damaged one
			_ = repo.HandleError(err)
		}
		err = fmt.Errorf("an index is damaged: %w; the next sync of each repairs it", err)
	}
	return warnings, err
}

// run calls use, and again with the present text of the files that it found changed
// or, if it found nothing, of those that a watcher has not heard of. Files that
// are found changed in the last pass are left out, with a warning.
func (s *session) run(ctx context.Context, buffers map[string]string, use func(context.Context, retrieve.Corpus) (bool, error)) (warnings []string, err error) {
	const mostPasses = 4
	defer blockfile.Guard(&err)()
	if err := s.addBuffers(buffers); err != nil {
		return nil, err
	}
	for _, v := range s.views {
		v.catchUp(ctx)
		if err := s.overlay(ctx, v); err != nil {
			return nil, err
		}
	}
	for pass := 1; ; pass++ {
		c := &corpus{session: s}
		found, err := c.lend(ctx, use)
		if err != nil {
			return c.notes, err
		}
		again := false
		for _, v := range s.views {
			if pass < mostPasses && v.lookAgain(ctx, c.stale[v.Root], pass, found) {
				if err := s.overlay(ctx, v); err != nil {
					return c.notes, err
				}
				again = true
			}
		}
		if !again {
			for _, v := range s.views {
				s.warnings.Add(v.unreadWarning())
			}
			return append(s.warnings, c.notes...), nil
		}
	}
}

// whyIncomplete says how far an unfinished index is, or nothing.
func whyIncomplete(repo *watch.Repo, m manifest.Meta) string {
	if m.Whole() {
		return ""
	}
	state := "run `indexer index` to finish it"
	if p := repo.Tracker.Progress(); p != nil {
		state = fmt.Sprintf("a sync is %s", p.Phase)
		if p.Total > 0 {
			state += fmt.Sprintf(", %.0f%% done", 100*p.Fraction)
		}
	}
	if m.Generation == 0 {
		return fmt.Sprintf("%s is not indexed yet; %s", repo.Root.Path, state)
	}
	return fmt.Sprintf("the index of %s is incomplete: %d files can be searched and %d are yet to be read; %s", repo.Root.Path, m.Files, m.Pending, state)
}

// addBuffers gives each unsaved buffer to the views whose tree it lies in.
func (s *session) addBuffers(buffers map[string]string) error {
	for _, name := range slices.Sorted(maps.Keys(buffers)) {
		if !filepath.IsAbs(name) && len(s.views) > 1 {
			return fmt.Errorf("%w: the buffer %s could be in any of the repositories; give its absolute path", retrieve.ErrInvalid, name)
		}
		placed := false
		for _, v := range s.views {
			path, inside := v.Tree.Relative(name)
			if !inside {
				continue
			}
			placed = true
			t, err := v.repo.Files.Load()
			if err != nil {
				return err
			}
			if skip := t.Walker.Allows(path); skip != "" {
				s.warnings.Addf("the buffer %s is not searched: %s", name, skip)
			} else {
				v.overrides[path], v.unsaved = append([]byte{}, buffers[name]...), append(v.unsaved, path)
			}
		}
		if !placed {
			s.warnings.Addf("the buffer %s is not searched: it lies outside the repository", name)
		}
	}
	return nil
}

// overlay cuts a view's overrides in memory, and lays them over its published version.
func (s *session) overlay(ctx context.Context, v *view) error {
	if len(v.overrides) == 0 {
		return nil
	}
	model := s.Models.Static(ctx, v.published.Meta) // the search itself reports a missing model
	maxFileSize := max(v.published.Recipe.MaxFileSize, s.MaxFileSize)
	base := snapshot.View{Snapshot: v.published, Tree: v.repo.Files.Latest()}
	next, warnings, err := build.Overlay(ctx, base, v.overrides, maxFileSize, model, v.suspects())
	if err != nil {
		return err
	}
	v.Release()
	v.View = next
	s.warnings.Add(warnings...)
	return nil
}
