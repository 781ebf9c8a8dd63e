package retrieve

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/codeindex-go/indexer/internal/files/secrets"
	"github.com/codeindex-go/indexer/internal/format/segment"
	"github.com/codeindex-go/indexer/internal/search/symbols"
	"github.com/codeindex-go/indexer/internal/search/tokens"
	"github.com/codeindex-go/indexer/rerank"
)

const directoryBudget = 2000 // tokens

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
	Repo     string        `json:"repo"`
	Files    []FileOutline `json:"files"`   // in order of path
	Omitted  int           `json:"omitted"` // symbols that are not shown
	Tokens   int           `json:"tokens"`
	Warnings []string      `json:"warnings"`
}

func (o Outlines) withWarnings(warnings []string) Outlines {
	o.Warnings = joinWarnings(warnings, o.Warnings)
	return o
}

// FileOutline is symbols of one file, in source order.
type FileOutline struct {
	Path    string   `json:"path"`
	Symbols []Symbol `json:"symbols"`
}

// Symbol is something that a file defines or declares. It has the fields Name,
// Kind, Parent (the enclosing type, if any), StartLine and EndLine.
type Symbol = segment.Symbol

// Outline lists a file's symbols, or the most central ones of a directory.
func (v Verbs) Outline(ctx context.Context, query OutlineQuery) (Outlines, error) {
	return run(ctx, v, "outline", query, outline)
}

func outline(ctx context.Context, corpus Corpus, query OutlineQuery) (Outlines, bool, error) {
	at, err := corpus.Locate(ctx, query.Path)
	if err != nil {
		return Outlines{}, false, err
	}
	result := Outlines{Repo: at.Repo, Files: []FileOutline{}}
	var ranked []rankedSymbol
	chosen, budget := map[string][]Symbol{}, query.MaxTokens
	var files []rerank.Candidate
	choose := func(file rerank.Candidate) {
		files, chosen[file.Path] = append(files, file), []Symbol{}
	}
	if at.Single && budget == 0 {
		file := at.Files[0].Span(0, 0)
		for _, symbol := range symbols.Outlined(at.Files[0].Symbols()) {
			ranked = append(ranked, rankedSymbol{Symbol: symbol, file: at.Files[0], path: file.Path})
		}
		choose(file)
		result.Omitted, result.Tokens = len(ranked), tokens.Count(file.Path)+1
	} else {
		budget = cmp.Or(budget, directoryBudget)
		if ranked, result.Omitted, err = centralSymbols(ctx, corpus, at.Files); err != nil {
			return Outlines{}, false, err
		}
		result.Omitted += at.Unseen
	}
	for _, item := range ranked {
		item.Name, _ = secrets.Mask("", item.Name) // a heading or a test's title can hold anything
		item.Parent, _ = secrets.Mask("", item.Parent)
		cost := symbols.Cost(item.Symbol)
		if chosen[item.path] == nil {
			cost += tokens.Count(item.path) + 1
		}
		if budget > 0 && result.Tokens+cost > budget {
			break
		}
		if chosen[item.path] == nil {
			choose(item.file.Span(0, 0))
		}
		result.Tokens, chosen[item.path] = result.Tokens+cost, append(chosen[item.path], item.Symbol)
	}

	slices.SortFunc(files, func(a, b rerank.Candidate) int { return cmp.Compare(a.Path, b.Path) })
	if files, result.Warnings, err = corpus.Load(ctx, files); err != nil {
		return Outlines{}, false, err
	}
	for _, file := range files {
		listed := chosen[file.Path]
		slices.SortStableFunc(listed, func(a, b Symbol) int { return cmp.Or(a.StartLine-b.StartLine, b.EndLine-a.EndLine) })
		result.Files, result.Omitted = append(result.Files, FileOutline{Path: strings.Clone(file.Path), Symbols: listed}), result.Omitted-len(listed)
	}
	if len(ranked) > 0 && len(chosen) == 0 {
		result.Warnings = append(result.Warnings, fmt.Sprintf("no symbol fits in %d tokens; raise the budget", budget))
	}
	return result, len(ranked) > 0, nil
}
