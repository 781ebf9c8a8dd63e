package retrieve

import (
	"cmp"
	"context"
	"maps"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/codeindex-go/indexer/internal/files/secrets"
	"github.com/codeindex-go/indexer/internal/search/resolve"
	"github.com/codeindex-go/indexer/internal/search/symbols"
)

const (
	mapBudget      = 2000 // tokens
	cheapestSymbol = 6    // tokens
	mostEntries    = 8
	// The shares of a budget that entry points, and directories with no file shown, may take.
	entryShare, directoryShare = 0.12, 0.12
)

// repoMap chooses what the outline of a directory shows.
type repoMap struct {
	*selection
	files []File
	dir   string // that holds them all: empty, or with a closing slash
}

func mapDirectory(ctx context.Context, corpus Corpus, at Listing, budget int) (*selection, error) {
	m := repoMap{selection: newSelection(cmp.Or(budget, mapBudget)), files: at.Files, dir: commonDirectory(at.Files)}
	m.directories, m.sizes = map[string]bool{}, directorySizes(at.Files, m.dir)
	links, err := findLinks(ctx, corpus, at, m.dir)
	if err != nil {
		return nil, err
	}
	ranked, total, err := centralSymbols(ctx, corpus, at.Files, links)
	if err != nil {
		return nil, err
	}
	m.total, m.hasAny, m.warnings = total+at.Unseen, len(ranked) > 0, links.warnings
	ranked = firstOf(m.shareAmongLanguages(ranked), m.budget/cheapestSymbol+1)
	if err := addSignatures(ctx, corpus, ranked); err != nil {
		return nil, err
	}
	for _, file := range m.entryPoints(links) {
		if m.addFile(file, true, int(entryShare*float64(m.budget))); len(m.entries) == mostEntries {
			break
		}
	}
	m.addDirectories(m.tokens + int(directoryShare*float64(m.budget)))
	m.addSymbols(ranked)
	return m.selection, nil
}

func commonDirectory(files []File) (dir string) {
	for i, file := range files {
		name := pathOf(file)
		if i == 0 {
			dir, _ = path.Split(name)
		}
		for !strings.HasPrefix(name, dir) {
			dir, _ = path.Split(dir[:len(dir)-1])
		}
	}
	return dir
}

// directorySizes counts the files below top and each directory in it.
func directorySizes(files []File, top string) map[string]int {
	sizes := map[string]int{top: len(files)}
	for _, file := range files {
		for dir, _ := path.Split(pathOf(file)); dir != top; dir, _ = path.Split(dir[:len(dir)-1]) {
			sizes[dir]++
		}
	}
	return sizes
}

// addDirectories lists the largest directories at the top, so that the map says what else is there.
func (m repoMap) addDirectories(limit int) {
	top := slices.DeleteFunc(slices.Collect(maps.Keys(m.sizes)), func(dir string) bool {
		return strings.Count(dir[len(m.dir):], "/") != 1 || strings.HasPrefix(dir[len(m.dir):], ".")
	})
	slices.SortFunc(top, func(a, b string) int { return cmp.Or(m.sizes[b]-m.sizes[a], cmp.Compare(a, b)) })
	for _, dir := range top {
		if cost := m.directoryCost(dir); m.tokens+cost <= limit {
			m.tokens, m.directories[dir] = m.tokens+cost, true
		}
	}
}

// shareAmongLanguages interleaves the symbols of source code by language. Each gets a share by
// the square root of its lines, since counts of uses do not compare between them. Other files follow.
func (m repoMap) shareAmongLanguages(ranked []rankedSymbol) []rankedSymbol {
	familyOf := func(file File) string { return resolve.Family(file.Span(0, 0).Language) }
	lines, most := map[string]float64{}, 0.0
	for _, file := range m.files {
		if isSource(pathOf(file)) {
			lines[familyOf(file)] += float64(linesOf(file))
			most = max(most, lines[familyOf(file)])
		}
	}
	taken := map[string]float64{}
	for i := range ranked {
		item := &ranked[i]
		if family := familyOf(item.file); isSource(item.path) {
			taken[family]++
			size := lines[family] / max(most, 1)
			item.score = min(math.Sqrt(size), 5*size) / taken[family] // a few scripts get little
		} else {
			item.score = -float64(i)
		}
	}
	return best(ranked)
}

// entryNames are what programs and frameworks call the files that they start from.
var entryNames = []string{"main", "__main__", "cli", "server", "program", "urls", "routes", "router", "app-routing.module", "app.routes"}

// entryPoints returns the files where programs start and requests arrive, the likeliest first.
func (m repoMap) entryPoints(l *links) []File {
	const wide = 10 // a file that defines nothing and that nothing uses is a script, if it uses so many others
	var entries []File
	scores := map[string]float64{}
	for _, file := range m.files {
		name := pathOf(file)
		if !isSource(name) {
			continue
		}
		score := 0.0
		if slices.Contains(entryNames, strings.ToLower(strings.TrimSuffix(path.Base(name), path.Ext(name)))) || path.Base(name) == "manage.py" {
			score++
		}
		if slices.ContainsFunc(file.Symbols(), func(s Symbol) bool { return strings.EqualFold(s.Name, "main") && s.IsMajor() }) {
			score++
		}
		if l.isWhole() && l.in[name] == 0 && l.out[name] >= wide && !slices.ContainsFunc(file.Symbols(), Symbol.IsMajor) {
			score += 0.25
		}
		if score > 0 {
			entries = append(entries, file)
			scores[name] = score * math.Log(3+l.out[name]) / float64(1+strings.Count(name[len(m.dir):], "/"))
		}
	}
	slices.SortFunc(entries, func(a, b File) int {
		return cmp.Or(cmp.Compare(scores[pathOf(b)], scores[pathOf(a)]), cmp.Compare(pathOf(a), pathOf(b)))
	})
	return entries
}

// addSignatures reads how the functions and types among some symbols are declared.
func addSignatures(ctx context.Context, corpus Corpus, ranked []rankedSymbol) error {
	var files []File
	wanted := map[string][]*Symbol{}
	for i, item := range ranked {
		if item.IsMajor() {
			if wanted[item.path] = append(wanted[item.path], &ranked[i].Symbol); len(wanted[item.path]) == 1 {
				files = append(files, item.file)
			}
		}
	}
	return corpus.Texts(ctx, files, func(i int, src []byte) {
		text, starts := string(src), []int{0}
		for line := range strings.Lines(text) {
			starts = append(starts, starts[len(starts)-1]+len(line))
		}
		for _, s := range wanted[pathOf(files[i])] {
			from, to := starts[min(s.StartLine, len(starts))-1], starts[min(s.EndLine, len(starts)-1)]
			start, end := symbols.Head(*s, text[from:to])
			head, _ := secrets.MaskPart(pathOf(files[i]), text[from+start:from+end], func() (string, int) { return text, from + start })
			s.Signature = symbols.Signature(head)
		}
	})
}
