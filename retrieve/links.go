package retrieve

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/codeindex-go/indexer/internal/search/filekind"
	"github.com/codeindex-go/indexer/internal/search/language"
)

// The lines of source that a map resolves: of the mapped directory, and of the rest of its repository.
const (
	linesInside  = 80_000
	linesOutside = 20_000
)

const linksDeadlineMS = 5000

// links is who uses what among a repository's source files, or a sample of them.
type links struct {
	coverage float64             // the share of the source's lines that was resolved
	users    map[[2]string][]int // for a file and a name, the defining line that each user means
	named    map[string]float64  // the files in which a name is resolved, to whatever symbol
	in, out  map[string]float64  // the files that use a file, and those that it uses
	warnings []string
}

// isSource reports whether a file is code, and no test, example or the like.
func isSource(path string) bool { return filekind.Of(path) == 0 && language.IsCode(path) }

func findLinks(ctx context.Context, corpus Corpus, at Listing, dir string) (*links, error) {
	l := &links{users: map[[2]string][]int{}, named: map[string]float64{}, in: map[string]float64{}, out: map[string]float64{}}
	r, err := newResolution(ctx, corpus, Query{DeadlineMS: linksDeadlineMS})
	if err != nil {
		return nil, err
	}
	defer r.close()
	repo := r.repo(at.Repo)
	if repo == nil {
		return l, nil
	}
	lines := map[string]int{}
	total := addSample(lines, at.Files, linesInside)
	if total > 10*linesInside { // so small a sample says little, and leads to most of the headers
		return l, nil
	}
	if dir != "" {
		whole, err := corpus.Locate(ctx, at.Repo)
		if err != nil {
			return nil, err
		}
		around := map[string]int{}
		outside := addSample(around, slices.DeleteFunc(whole.Files, func(f File) bool { return strings.HasPrefix(pathOf(f), dir) }), linesOutside)
		if total += outside; outside <= 10*linesOutside {
			maps.Copy(lines, around)
		}
	}
	for _, file := range repo.Links(slices.Sorted(maps.Keys(lines))) {
		l.coverage += float64(lines[file.Path]) / float64(max(total, 1))
		for name := range file.Names {
			l.named[name]++
		}
		used := map[string]bool{}
		for _, s := range file.Symbols {
			key := [2]string{s.Path, s.Name}
			if l.users[key] = append(l.users[key], s.Line); !used[s.Path] {
				used[s.Path] = true
				l.in[s.Path]++
			}
		}
		l.out[file.Path] = float64(len(used))
	}
	if repo.Err() != nil {
		l.warnings = []string{"not all uses could be resolved in time, so the map is ranked partly by names"}
	}
	return l, ctx.Err()
}

// addSample notes the sizes of source files, evenly spaced, that have about most lines in all. It returns the lines of all source files.
func addSample(lines map[string]int, files []File, most int) (total int) {
	files = slices.DeleteFunc(slices.Clone(files), func(f File) bool { return !isSource(pathOf(f)) })
	for _, file := range files {
		total += linesOf(file)
	}
	due := 0.0
	for _, file := range files {
		if due += min(1, float64(most)/float64(max(total, 1))); due >= 1 {
			if due--; total <= most || linesOf(file) < most/10 {
				lines[pathOf(file)] = linesOf(file)
			}
		}
	}
	return total
}

// isWhole reports whether so much was resolved that a file with no known user has none.
func (l *links) isWhole() bool { return l.coverage > 0.9 }

// usersOf counts the files that use a symbol. For those that were not resolved it trusts an estimate
// from names, as far as the name meant this symbol in those that were. share is that trust with no such evidence.
func (l *links) usersOf(s rankedSymbol, byName, share float64) float64 {
	const unresolvable = 0.1 // tests, templates and receivers of unknown type
	resolved := 0.0
	for _, line := range l.users[[2]string{s.path, s.bare}] {
		if s.StartLine <= line && line <= s.EndLine {
			resolved++
		}
	}
	return resolved + max(1-l.coverage, unresolvable)*byName*min(1, (resolved+share)/(l.named[s.bare]+1))
}
