// Package change tells which symbols differ between two versions of a file, and gets those versions from a patch.
package change

import (
	"cmp"
	"slices"
	"strings"

	"github.com/codeindex-go/indexer/internal/format/segment"
)

// File is two versions of a file's text. One in which the file is absent is nil.
type File struct {
	Path     string
	OldPath  string // if it was renamed
	Old, New []byte
}

// Kind is what happened to a symbol or a file.
type Kind string

// The kinds.
const (
	Added    Kind = "added"
	Modified Kind = "modified"
	Deleted  Kind = "deleted"
	Renamed  Kind = "renamed"
)

// Symbol is one that changed, with its lines in the last version that has it. One without a Kind is the top level.
type Symbol struct {
	segment.Symbol
	Change Kind
	// Before is the old text around what differs in a modified symbol.
	Before string
}

// Symbols compares each symbol's own lines, which are those in no symbol inside it. Blank lines and the order
// of symbols do not count. What lies inside an added or a deleted symbol is not listed.
func (f File) Symbols(old, current []segment.Symbol) (changed []Symbol) {
	before := map[string][]owned{}
	for _, o := range ownedOf(f.Old, old) {
		before[o.Qualified()] = append(before[o.Qualified()], o)
	}
	take := func(o owned, test func(owned) bool) (was owned, ok bool) {
		namesakes := before[o.Qualified()]
		i := slices.IndexFunc(namesakes, test)
		if i < 0 {
			return was, false
		}
		was = namesakes[i]
		before[o.Qualified()] = slices.Delete(namesakes, i, i+1)
		return was, true
	}
	// Of several with one name, the equal ones are paired first.
	differing := slices.DeleteFunc(ownedOf(f.New, current), func(o owned) bool {
		_, isSame := take(o, func(was owned) bool { return slices.Equal(was.lines, o.lines) })
		return isSame
	})
	var added, deleted []Symbol
	for _, o := range differing {
		if was, ok := take(o, func(owned) bool { return true }); ok {
			changed = append(changed, Symbol{o.Symbol, Modified, around(was.lines, o.lines)})
		} else {
			added = append(added, Symbol{Symbol: o.Symbol, Change: Added})
		}
	}
	for _, rest := range before {
		for _, o := range rest {
			deleted = append(deleted, Symbol{Symbol: o.Symbol, Change: Deleted})
		}
	}
	changed = slices.Concat(changed, outermost(added), outermost(deleted))
	slices.SortStableFunc(changed, byPlace)
	return changed
}

func byPlace(a, b Symbol) int {
	return cmp.Or(a.StartLine-b.StartLine, b.EndLine-a.EndLine, cmp.Compare(a.Qualified(), b.Qualified()))
}

func outermost(all []Symbol) []Symbol {
	slices.SortFunc(all, byPlace)
	var outer Symbol
	return slices.DeleteFunc(all, func(s Symbol) bool {
		isInside := s.EndLine <= outer.EndLine && s.Parent != "" && strings.HasPrefix(s.Parent+".", outer.Qualified()+".")
		if !isInside {
			outer = s
		}
		return isInside
	})
}

// owned is a symbol with its own lines.
type owned struct {
	segment.Symbol
	lines []string
}

// ownedOf returns the top level, which takes in namespaces, and then the other symbols.
func ownedOf(text []byte, symbols []segment.Symbol) (all []owned) {
	if text == nil {
		return nil
	}
	lines := linesOf(text)
	symbols = slices.Concat([]segment.Symbol{{StartLine: 1, EndLine: max(len(lines), 1)}}, symbols)
	symbols = slices.DeleteFunc(symbols, func(s segment.Symbol) bool { return s.Kind == "namespace" || s.Kind == "package" })
	size := func(s segment.Symbol) int {
		if s.Kind == "" {
			return len(lines) + 1
		}
		return s.EndLine - s.StartLine
	}
	smallest := slices.Repeat([]int{len(lines) + 1}, len(lines)) // of the symbols that have each line
	for _, s := range symbols {
		for i := max(s.StartLine-1, 0); i < min(s.EndLine, len(lines)); i++ {
			smallest[i] = min(smallest[i], size(s))
		}
	}
	for _, s := range symbols {
		o := owned{Symbol: s}
		for i := max(s.StartLine-1, 0); i < min(s.EndLine, len(lines)); i++ {
			if line := strings.TrimRight(lines[i], " \t\r"); smallest[i] == size(s) && line != "" {
				o.lines = append(o.lines, line)
			}
		}
		all = append(all, o)
	}
	return all
}

func linesOf(text []byte) []string {
	if len(text) == 0 {
		return nil
	}
	return strings.Split(strings.TrimSuffix(string(text), "\n"), "\n")
}

// around returns the old lines from the first that differs to the last, and a few on each side.
func around(old, current []string) string {
	const context, most = 3, 60
	start, end, shared := 0, len(old), min(len(old), len(current))
	for start < shared && old[start] == current[start] {
		start++
	}
	for len(old)-end < shared-start && old[end-1] == current[len(current)-1-(len(old)-end)] {
		end--
	}
	return strings.Join(old[max(start-context, 0):min(end+context, start+most, len(old))], "\n")
}

// mostPairs bounds the files that are compared to find renames.
const mostPairs = 40_000

// PairRenames joins each deleted file with an added one that has over half of its lines.
func PairRenames(files []File) []File {
	files = slices.Clone(files)
	var added, deleted []int
	for i, f := range files {
		if f.Old == nil {
			added = append(added, i)
		} else if f.New == nil {
			deleted = append(deleted, i)
		}
	}
	if len(added)*len(deleted) > mostPairs || len(deleted) == 0 {
		return files
	}
	sets := map[int]map[string]bool{}
	for _, i := range slices.Concat(added, deleted) {
		sets[i] = map[string]bool{}
		for _, line := range slices.Concat(linesOf(files[i].Old), linesOf(files[i].New)) {
			if line = strings.TrimSpace(line); len(line) > 2 {
				sets[i][line] = true
			}
		}
	}
	for _, from := range deleted {
		best, bestShare := -1, 0.5
		for _, to := range added {
			if share := Share(sets[from], sets[to]) * min(float64(len(sets[from]))/float64(len(sets[to])), 1); files[to].Old == nil && share > bestShare {
				best, bestShare = to, share
			}
		}
		if best >= 0 {
			files[best].OldPath, files[best].Old, files[from].Old = files[from].Path, files[from].Old, nil
		}
	}
	return slices.DeleteFunc(files, func(f File) bool { return f.Old == nil && f.New == nil })
}

// Share returns how much of one set another has, from 0 to 1.
func Share(of, in map[string]bool) float64 {
	shared := 0
	for item := range of {
		if in[item] {
			shared++
		}
	}
	return float64(shared) / float64(max(len(of), 1))
}
