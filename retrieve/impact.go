package retrieve

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/codeindex-go/indexer/internal/search/change"
	"github.com/codeindex-go/indexer/internal/search/language"
)

// MaxPatchBytes is the size of the largest patch.
const MaxPatchBytes = 4 << 20

const impactLimit = 30

// ImpactQuery names a change. The zero query is the working tree, with its untracked files, against HEAD.
// The filters choose what is listed; uses are followed everywhere.
type ImpactQuery struct {
	// Rev is the commit to compare the working tree with, or a range: A..B, or A...B for what B
	// has added since it parted from A. A range without B ends in the working tree.
	Rev string `json:"rev,omitempty"`
	// Patch is a unified diff, which may be applied already or not. It needs no git.
	Patch string `json:"patch,omitempty"`
	// Depth is how many uses in a row Affected goes: by default 1. Tests are sought farther.
	Depth int `json:"depth,omitempty"`
	// Limit is the most places in each list: by default 30.
	Limit int `json:"limit,omitempty"`
	Scope
}

// Validate returns an error that matches [ErrInvalid] if the query cannot be run.
func (q ImpactQuery) Validate() error {
	const longestRev = 1000
	switch {
	case q.Rev != "" && q.Patch != "":
		return fmt.Errorf("%w: it has both a revision and a patch; give one", ErrInvalid)
	case len(q.Rev) > longestRev || strings.HasPrefix(q.Rev, "-") || strings.ContainsFunc(q.Rev, unicode.IsControl):
		return fmt.Errorf("%w: %.60q is no revision; give a branch, a commit such as HEAD~1, or a range such as main...HEAD", ErrInvalid, q.Rev)
	case len(q.Patch) > MaxPatchBytes:
		return fmt.Errorf("%w: the patch has over %d bytes; give a part of it, or a revision", ErrInvalid, MaxPatchBytes)
	}
	if _, err := change.ParsePatch(q.Patch); err != nil {
		return fmt.Errorf("%w: the patch cannot be read: %w; give the output of git diff --no-color, or of diff -u", ErrInvalid, err)
	}
	return q.validate("impact", q.Limit, q.Depth)
}

func (q ImpactQuery) withRepos(repos []string) ImpactQuery {
	q.Repos = repos
	return q
}

// Impact is the answer to an [ImpactQuery]. Its slices are never nil.
type Impact struct {
	Changed  []Changed `json:"changed"`  // source code first
	Affected []Reached `json:"affected"` // what uses the changed symbols, the nearest and surest first
	Tests    []Reached `json:"tests"`    // by file, the likeliest to notice the change first
	Similar  []Alike   `json:"similar"`  // the most alike first
	// Totals counts what was found for each list, shown or not.
	Totals   ImpactTotals `json:"totals"`
	Warnings []string     `json:"warnings"`
}

// ImpactTotals counts the lists of an [Impact].
type ImpactTotals struct {
	Changed  int `json:"changed"`
	Affected int `json:"affected"`
	Tests    int `json:"tests"`
	Similar  int `json:"similar"`
}

func (i Impact) withWarnings(warnings []string) Impact {
	i.Warnings = joinWarnings(warnings, i.Warnings)
	return i
}

// Changed is a symbol or a file that a change edits. If the index lacks it, its lines are those of the version that has it.
type Changed struct {
	Place
	Change  string `json:"change"`             // added, modified, deleted, or for a file renamed
	OldPath string `json:"old_path,omitempty"` // of a renamed file
}

// Reached is a place from which a chain of uses leads to the change.
type Reached struct {
	Place
	// Depth is the length of the chain. It is 0 for a test that changed, or whose file is only named after one that did.
	Depth int `json:"depth"`
	// Line has the first use of the chain, and Uses names what is used there.
	Line  int    `json:"line,omitempty"`
	Uses  string `json:"uses,omitempty"`
	Match Match  `json:"match"` // resolved if every use in the chain is
}

// Alike is code that resembles what a change edits, as that was before.
type Alike struct {
	Place
	Like  string  `json:"like"`  // the changed symbol
	Score float64 `json:"score"` // how much of the old text it has, up to 1
}

// Impact returns the symbols that a change edits, what uses them, the tests that reach them, and code that may need the same change.
func (v Verbs) Impact(ctx context.Context, query ImpactQuery) (Impact, error) {
	return run(ctx, v, "impact", query, impact)
}

func impact(ctx context.Context, corpus Corpus, query ImpactQuery) (Impact, bool, error) {
	g, err := newGraph(ctx, corpus, Query{DeadlineMS: query.DeadlineMS})
	if err != nil {
		return Impact{}, false, err
	}
	defer g.close()
	edits, err := g.edits(ctx, query)
	if err != nil {
		return Impact{}, false, err
	}
	var result Impact
	if result.Similar, err = g.lookAlikes(ctx, edits, query.scope()); err != nil {
		return Impact{}, false, err
	}
	r := newReach(g, max(query.Depth, 1))
	if err := r.spread(ctx, edits); err != nil {
		return Impact{}, false, err
	}
	for _, e := range edits {
		result.Changed = append(result.Changed, Changed{e.masked(), string(e.change), e.oldPath})
	}
	result.Affected, result.Tests = r.affected(), r.tests()
	if err := g.cut(ctx, &result, query); err != nil {
		return Impact{}, false, err
	}
	if result.Warnings = g.warnings; len(edits) == 0 && query.Patch == "" {
		result.Warnings = append(result.Warnings, fmt.Sprintf("no indexed file differs in a comparison with %s; for the last commit, give HEAD~1", cmp.Or(query.Rev, "HEAD")))
	}
	return result, len(edits) > 0, nil
}

// placed is an item of a list in an [Impact].
type placed interface{ place() Place }

func (p Place) place() Place { return p }

func placesOf[T placed](list []T) (places []Place) {
	for _, item := range list {
		places = append(places, item.place())
	}
	return places
}

func keepPlaces[T placed](list []T, keep func(Place) bool) []T {
	return slices.DeleteFunc(append([]T{}, list...), func(item T) bool { return !keep(item.place()) })
}

func (i *Impact) places() []Place {
	return slices.Concat(placesOf(i.Changed), placesOf(i.Affected), placesOf(i.Tests), placesOf(i.Similar))
}

func (i *Impact) keep(keep func(Place) bool) {
	i.Changed, i.Affected, i.Tests, i.Similar = keepPlaces(i.Changed, keep), keepPlaces(i.Affected, keep), keepPlaces(i.Tests, keep), keepPlaces(i.Similar, keep)
}

// cut applies the filters and the limit to whole lists.
func (g *graph) cut(ctx context.Context, i *Impact, query ImpactQuery) error {
	var paths []string
	for _, p := range i.places() {
		paths = append(paths, p.Path)
	}
	f, err := query.filterAmong(paths)
	if err != nil {
		return err
	}
	i.keep(func(p Place) bool {
		if file := g.files[[2]string{p.Repo, p.Path}]; file != nil {
			return f.Admits(p.Path, file.language)
		}
		return f.Admits(p.Path, language.Detect(p.Path, nil))
	})
	i.Totals = ImpactTotals{len(i.Changed), len(i.Affected), len(i.Tests), len(i.Similar)}
	limit := cmp.Or(query.Limit, impactLimit)
	i.Changed, i.Affected, i.Similar = firstOf(i.Changed, limit), firstOf(i.Affected, limit), firstOf(i.Similar, limit)
	i.Tests = byFile(firstOf(i.Tests, limit))
	isCurrent, err := g.finish(ctx, i.places())
	if err == nil {
		i.keep(isCurrent)
	}
	return err
}

func firstOf[T any](list []T, most int) []T { return list[:min(len(list), most)] }

// byFile brings the places of each file together, where its first one is.
func byFile(list []Reached) []Reached {
	first := map[[2]string]int{}
	for i, r := range slices.Backward(list) {
		first[[2]string{r.Repo, r.Path}] = i
	}
	slices.SortStableFunc(list, func(a, b Reached) int {
		return first[[2]string{a.Repo, a.Path}] - first[[2]string{b.Repo, b.Path}]
	})
	return list
}
