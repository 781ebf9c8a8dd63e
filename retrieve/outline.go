package retrieve

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/codeindex-go/indexer/internal/files/secrets"
	"github.com/codeindex-go/indexer/internal/format/segment"
	"github.com/codeindex-go/indexer/internal/search/symbols"
	"github.com/codeindex-go/indexer/internal/search/tokens"
	"github.com/codeindex-go/indexer/rerank"
)

// OutlineQuery asks for an outline.
type OutlineQuery struct {
	// Repo is a root or a name. It is needed where several repositories have Path.
	Repo string `json:"repo,omitempty"`
	// Path is a file or directory, absolute or from the root. Empty is the root.
	Path string `json:"path,omitempty"`
	// MaxTokens is the budget: by default 2,000 for a directory, and none for a file.
	MaxTokens int `json:"max_tokens,omitempty"`
}

// Validate returns an error that matches [ErrInvalid] if the query cannot be run.
func (q OutlineQuery) Validate() error { return checkBudget(q.MaxTokens) }

func (q OutlineQuery) scope() Query {
	if q.Repo == "" {
		return Query{}
	}
	return Query{Repos: []string{q.Repo}}
}

func (q OutlineQuery) withRepos(repos []string) OutlineQuery {
	q.Repo = cmp.Or(repos...)
	return q
}

// Outlines is the answer to an [OutlineQuery]. Its slices are never nil.
type Outlines struct {
	Repo  string        `json:"repo"`
	Files []FileOutline `json:"files"` // in order of path
	// Directories are those of the files and the largest others, in order of path. The outline of one file has none.
	Directories []Directory `json:"directories,omitempty"`
	Omitted     int         `json:"omitted"` // symbols that are not shown
	Tokens      int         `json:"tokens"`
	Warnings    []string    `json:"warnings"`
}

func (o Outlines) withWarnings(warnings []string) Outlines {
	o.Warnings = joinWarnings(warnings, o.Warnings)
	return o
}

// FileOutline is symbols of one file, in source order.
type FileOutline struct {
	Path    string   `json:"path"`
	Symbols []Symbol `json:"symbols"`
	// EntryPoint marks, in the outline of a directory, where a program starts or requests arrive.
	EntryPoint bool `json:"entry_point,omitempty"`
}

// Directory is a directory in an outline.
type Directory struct {
	Path  string `json:"path"`  // with a closing slash, or empty for the root
	Files int    `json:"files"` // that are indexed below it
}

func (d Directory) String() string { return fmt.Sprintf("%s  (%d)", cmp.Or(d.Path, "./"), d.Files) }

// Symbol is something that a file defines or declares. It has the fields Name,
// Kind, Parent (the enclosing type, if any), StartLine, EndLine and Signature.
type Symbol = segment.Symbol

// Outline lists a file's symbols, or maps a directory by its entry points and its most used symbols.
func (v Verbs) Outline(ctx context.Context, query OutlineQuery) (Outlines, error) {
	return run(ctx, v, "outline", query, outline)
}

func outline(ctx context.Context, corpus Corpus, query OutlineQuery) (Outlines, bool, error) {
	at, err := corpus.Locate(ctx, query.Path)
	if err != nil {
		return Outlines{}, false, err
	}
	var chosen *selection
	if at.Single {
		chosen, err = listFile(ctx, corpus, at.Files[0], query.MaxTokens)
	} else {
		chosen, err = mapDirectory(ctx, corpus, at, query.MaxTokens)
	}
	if err != nil {
		return Outlines{}, false, err
	}
	result := Outlines{Repo: at.Repo, Files: []FileOutline{}, Omitted: chosen.total, Tokens: chosen.tokens}
	for _, dir := range slices.Sorted(maps.Keys(chosen.directories)) {
		result.Directories = append(result.Directories, Directory{strings.Clone(dir), chosen.sizes[dir]})
	}
	slices.SortFunc(chosen.files, func(a, b rerank.Candidate) int { return cmp.Compare(a.Path, b.Path) })
	files, warnings, err := corpus.Load(ctx, chosen.files)
	if err != nil {
		return Outlines{}, false, err
	}
	for _, file := range files {
		listed := chosen.symbols[file.Path]
		slices.SortStableFunc(listed, func(a, b Symbol) int { return cmp.Or(a.StartLine-b.StartLine, b.EndLine-a.EndLine) })
		result.Files = append(result.Files, FileOutline{Path: strings.Clone(file.Path), Symbols: listed, EntryPoint: chosen.entries[file.Path]})
		result.Omitted -= len(listed)
	}
	if result.Warnings = joinWarnings(warnings, chosen.warnings); chosen.hasAny && len(chosen.files) == 0 {
		result.Warnings = append(result.Warnings, fmt.Sprintf("no symbol fits in %d tokens; raise the budget", chosen.budget))
	}
	return result, chosen.hasAny, nil
}

// listFile chooses all the symbols of a file, or under a budget the most central.
func listFile(ctx context.Context, corpus Corpus, file File, budget int) (chosen *selection, err error) {
	var ranked []rankedSymbol
	if chosen = newSelection(cmp.Or(budget, math.MaxInt)); budget > 0 {
		ranked, chosen.total, err = centralSymbols(ctx, corpus, []File{file}, &links{})
	} else {
		for _, symbol := range symbols.Outlined(file.Symbols()) {
			ranked = append(ranked, rankedSymbol{Symbol: symbol, file: file, path: pathOf(file)})
		}
		chosen.total = len(ranked)
		chosen.addFile(file, false, chosen.budget)
	}
	chosen.hasAny = len(ranked) > 0
	chosen.addSymbols(ranked)
	return chosen, err
}

// selection is what an outline shows so far, and its cost.
type selection struct {
	budget, tokens int
	files          []rerank.Candidate
	symbols        map[string][]Symbol
	entries        map[string]bool
	directories    map[string]bool // nil for the outline of one file
	sizes          map[string]int  // of directories, in files
	total          int             // symbols, shown or not
	hasAny         bool            // that could be shown
	warnings       []string
}

func newSelection(budget int) *selection {
	return &selection{budget: budget, symbols: map[string][]Symbol{}, entries: map[string]bool{}}
}

func (s *selection) directoryCost(dir string) int {
	if s.directories == nil || s.directories[dir] {
		return 0
	}
	return tokens.Count(Directory{dir, s.sizes[dir]}.String()) + 1
}

// addFile shows a file and its directory, unless that takes the cost past a limit.
func (s *selection) addFile(file File, isEntry bool, limit int) bool {
	name := pathOf(file)
	if s.symbols[name] != nil {
		return s.tokens <= limit
	}
	dir, heading := "", name
	if s.directories != nil {
		dir, heading = path.Split(name)
	}
	if isEntry {
		heading += "  entry point"
	}
	cost := s.directoryCost(dir) + tokens.Count(" "+heading) + 1
	if s.tokens+cost > limit {
		return false
	}
	s.tokens, s.files, s.symbols[name] = s.tokens+cost, append(s.files, file.Span(0, 0)), []Symbol{}
	if s.directories != nil {
		s.directories[dir] = true
	}
	if isEntry {
		s.entries[name] = true
	}
	return true
}

// addSymbols shows symbols in order, until one does not fit.
func (s *selection) addSymbols(ranked []rankedSymbol) {
	for _, item := range ranked {
		item.Name, _ = secrets.Mask("", item.Name) // a heading or a test's title can hold anything
		item.Parent, _ = secrets.Mask("", item.Parent)
		cost := symbols.Cost(item.Symbol)
		if !s.addFile(item.file, false, s.budget-cost) {
			return
		}
		s.tokens, s.symbols[item.path] = s.tokens+cost, append(s.symbols[item.path], item.Symbol)
	}
}
