package read

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/codeindex-go/indexer/index/internal/read/names"
	"github.com/codeindex-go/indexer/index/internal/report"
	"github.com/codeindex-go/indexer/index/internal/store/manifest"
	"github.com/codeindex-go/indexer/index/internal/store/snapshot"
	"github.com/codeindex-go/indexer/index/internal/watch"
	"github.com/codeindex-go/indexer/internal/search/filter"
	"github.com/codeindex-go/indexer/rerank"
	"github.com/codeindex-go/indexer/retrieve"
)

// corpus is the [retrieve.Corpus] of one pass of a query over some indexes.
type corpus struct {
	*session
	notes    report.Warnings
	stale    map[string][]string  // by root: the files that Load found changed
	overlays []*snapshot.Snapshot // of the tables that were read for this pass
	code     []*code
}

func (c *corpus) lend(ctx context.Context, use func(context.Context, retrieve.Corpus) (bool, error)) (found bool, err error) {
	defer func() {
		err = cmp.Or(c.closeCode(), err)
		for _, snap := range c.overlays {
			snap.Release()
		}
	}()
	c.stale = map[string][]string{}
	return use(ctx, c)
}

// filterOf compiles a query's filters, and says of each path in them that is left out why it is.
func (c *corpus) filterOf(q retrieve.Query) (*filter.Filter, error) {
	manifests := make([]*manifest.Manifest, len(c.views))
	for i, v := range c.views {
		manifests[i] = v.Manifest
	}
	f, err := filter.New(resolvePatterns(q.Paths, manifests), resolvePatterns(q.Exclude, manifests), q.Languages)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", retrieve.ErrInvalid, err)
	}
	for _, pattern := range q.Paths {
		for _, m := range manifests {
			if why := whyLeftOut(m, plainPart(m, pattern)); why != "" {
				c.notes.Addf("%s is not searched: %s", pattern, why)
			}
		}
	}
	return f, nil
}

func (c *corpus) Sources(_ context.Context, q retrieve.Query) ([]retrieve.Source, error) {
	if _, err := c.filterOf(q); err != nil {
		return nil, err
	}
	var groups []*source
	var sources []retrieve.Source
	byWords := q.Mode == retrieve.Lexical || q.Mode == retrieve.Outline || !c.Models.Enabled()
	for _, v := range c.views {
		if v.Files == 0 {
			continue
		}
		i := slices.IndexFunc(groups, func(s *source) bool { return byWords || s.members[0].Model.ID == v.Model.ID })
		if i < 0 {
			i, groups = len(groups), append(groups, &source{corpus: c})
			sources = append(sources, groups[i])
		}
		groups[i].members = append(groups[i].members, v)
	}
	return sources, nil
}

func (c *corpus) Holders(ctx context.Context, q retrieve.Query, name string, defined bool) ([]retrieve.File, error) {
	f, err := c.filterOf(q)
	if err != nil {
		return nil, err
	}
	snapshots := make([]snapshot.View, len(c.views))
	for i, v := range c.views {
		if snapshots[i], err = c.withLeftOut(ctx, v, q, f, name); err != nil {
			return nil, err
		}
	}
	return filesOf(names.Holders(snapshots, f, name, defined)), nil
}

func filesOf(found []*names.File) []retrieve.File {
	files := make([]retrieve.File, len(found))
	for i, file := range found {
		files[i] = file
	}
	return files
}

func (c *corpus) Locate(ctx context.Context, name string) (found retrieve.Listing, err error) {
	if name == "" && len(c.views) == 1 && c.views[0].Files == 0 {
		return retrieve.Listing{Repo: c.views[0].Root}, nil
	}
	why := "nothing is indexed there, outside the repository; name the repository that holds it"
	for _, v := range c.views {
		path, inside := v.Tree.Relative(cmp.Or(name, "."))
		if !inside {
			continue
		}
		snap, err := c.withTable(ctx, v, path)
		if err != nil {
			return found, err
		}
		files, single := names.At(snap, path)
		switch {
		case len(files) == 0:
			why = cmp.Or(whyLeftOut(snap.Manifest, path), "nothing is indexed there; check the path, which is relative to the repository's root")
		case found.Repo != "":
			return found, fmt.Errorf("%w: both %s and %s have %q; name the repository", retrieve.ErrInvalid, found.Repo, v.Root, name)
		default:
			found = retrieve.Listing{Repo: v.Root, Files: filesOf(files), Single: single}
		}
	}
	if found.Repo == "" {
		return found, fmt.Errorf("%w: %s: %s", retrieve.ErrInvalid, cmp.Or(name, "."), strings.Join(append([]string{why}, c.warnings...), "; "))
	}
	return found, nil
}

func (c *corpus) Usage(_ context.Context, among []retrieve.File, wanted []string, rough bool) ([]retrieve.Usage, error) {
	if len(wanted) == 0 {
		return nil, nil
	}
	snap := among[0].(*names.File).Snapshot
	if rough {
		return names.RoughUsage(snap, wanted), nil
	}
	ids := make([]int, len(among))
	for i, file := range among {
		ids[i] = file.(*names.File).ID
	}
	return names.Usage(snap, ids, wanted), nil
}

func (c *corpus) Load(ctx context.Context, candidates []rerank.Candidate) (loaded []rerank.Candidate, warnings []string, err error) {
	repos := make([]*watch.Repo, len(c.views))
	for i, v := range c.views {
		repos[i] = v.repo
	}
	loaded, stale, err := load(ctx, repos, candidates)
	for _, file := range stale {
		c.stale[file.Root] = append(c.stale[file.Root], file.Path)
	}
	return loaded, staleWarnings(stale), err
}

func (c *corpus) WhyNone(_ context.Context, q retrieve.Query) (string, error) {
	f, err := c.filterOf(q)
	if err != nil {
		return "", err
	}
	for _, v := range c.views {
		for id := range v.WithPrefix("") {
			if file := v.File(id); (file.Indexed() || isTable(file)) && f.Admits(file.Path, languageOf(file)) {
				return "", nil
			}
		}
	}
	switch {
	case f != nil:
		return "no indexed file passes the filters; paths are relative to the repository's root", nil
	case len(c.warnings) > 0: // which say that there is no repository, or that it is not indexed yet
		return "", nil
	}
	return "no file is indexed", nil
}

// resolvePatterns prepares a query's paths for [filter.New]: a name such as
// [slug] is made literal if any of the repositories has it.
func resolvePatterns(patterns []string, manifests []*manifest.Manifest) []string {
	return filter.Resolve(patterns, func(probe filter.Probe) bool {
		for _, m := range manifests {
			if probe.OnDisk(m.Root) {
				return true
			}
			for id := range m.WithPrefix(probe.Prefix) {
				if probe.Matches(m.Path(id)) {
					return true
				}
			}
		}
		return false
	})
}
