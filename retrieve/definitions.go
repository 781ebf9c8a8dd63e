package retrieve

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/codeindex-go/indexer/internal/format/segment"
	"github.com/codeindex-go/indexer/internal/search/filekind"
	"github.com/codeindex-go/indexer/internal/search/symbols"
	"github.com/codeindex-go/indexer/internal/search/terms"
	"github.com/codeindex-go/indexer/internal/search/tokens"
	"github.com/codeindex-go/indexer/rerank"
)

const (
	// largeType is the number of lines from which a type is shown as its head and its members.
	largeType = 120
	// longestDefinition is the most lines of one definition without a budget. Only generated tables have more.
	longestDefinition = 5000
)

// Definitions returns the whole definitions of the name in Text, which may be
// qualified, as in Server.Close. A large type is its head and its Members. A
// definition that MaxTokens cuts short has ContinuesAt. A name that the repository
// only imports is looked up in its installed dependencies, and is External. Mode is ignored.
func (v Verbs) Definitions(ctx context.Context, query Query) (Result, error) {
	return run(ctx, v, "definitions", query.withDefaults(), definitions)
}

// definition is a symbol that has the name which was asked for.
type definition struct {
	Symbol
	file       File // unless it is external
	isExternal bool
	score      float64

	members []Symbol // of a large type
	shownTo int      // the last line to show
}

func definitions(ctx context.Context, corpus Corpus, query Query) (Result, bool, error) {
	all, exact, err := findDefinitions(ctx, corpus, query)
	if err != nil {
		return Result{}, false, err
	}
	var outside Retrieved
	if !exact {
		if outside, err = externalDefinitions(ctx, corpus, query); err != nil {
			return Result{}, false, err
		}
		if outside.Total > 0 {
			return withinBudget(query, outside), true, nil
		}
	}
	if len(all) == 0 {
		why, err := explainNone(ctx, corpus, query, fmt.Sprintf("nothing is defined as %q; a search finds it in other forms", query.Text))
		return Fragments(query, Retrieved{Warnings: append(outside.Warnings, why)}), false, err
	}
	shown := all[:min(len(all), 2*query.Limit)] // some may turn out to be copies
	found, err := loadDefinitions(ctx, corpus, shown, query.MaxTokens)
	if err != nil {
		return Result{}, false, err
	}
	if !exact {
		found.Warnings = append(slices.Concat(found.Warnings, outside.Warnings), fmt.Sprintf("nothing is defined as exactly %q; these are the nearest names", query.Text))
	}
	found.Total = len(all)
	return withinBudget(query, found), exact, nil
}

func withinBudget(query Query, found Retrieved) Result {
	result := Fragments(Query{Limit: query.Limit, Files: query.Files}, found)
	fitBudget(&result, query.MaxTokens)
	return result
}

// isOperator reports whether a query is only punctuation, such as <=>. That has no words to search for, but may be a symbol's name.
func isOperator(text string) bool { return terms.Whole(text) == terms.Whole("") }

// findDefinitions returns the definitions that fit the name best, in order, and whether they fit it in full.
func findDefinitions(ctx context.Context, corpus Corpus, query Query) (found []definition, exact bool, err error) {
	name := symbols.ParseName(query.Text)
	found, exact, err = definitionsOf(ctx, corpus, query, name)
	// A heading, a test's title or a make target may hold what looked like parameters or a path.
	if literal := symbols.LiteralName(query.Text); err == nil && literal.Bare != name.Bare {
		if others, fit, err := definitionsOf(ctx, corpus, query, literal); err != nil || fit && segment.BareName(others[0].Name) == literal.Bare || len(found) == 0 {
			return others, fit, err
		}
	}
	return found, exact, err
}

func definitionsOf(ctx context.Context, corpus Corpus, query Query, name symbols.Name) (found []definition, exact bool, err error) {
	files, err := corpus.Holders(ctx, query, name.Bare, true)
	term, best := terms.Whole(name.Bare), symbols.Fit(0)
	for _, file := range files {
		place, all := file.Span(0, 0), definedIn(file)
		for i, symbol := range all {
			if terms.Whole(segment.BareName(symbol.Name)) != term || symbol.Kind == "package" {
				continue
			}
			fit := name.Fit(symbol, all[:i], place.Repo, place.Path)
			if fit > best {
				found, best = found[:0], fit
			}
			if fit == best {
				found = append(found, definition{Symbol: symbol, file: file, score: symbols.Standing(symbol, filekind.Of(place.Path))})
			}
		}
	}
	slices.SortStableFunc(found, func(a, b definition) int { return cmp.Compare(b.score, a.score) })
	return found, best == symbols.Exact, err
}

// loadDefinitions reads the lines to show of each definition.
func loadDefinitions(ctx context.Context, corpus Corpus, all []definition, budget int) (found Retrieved, err error) {
	spans, byRef := make([]rerank.Candidate, len(all)), map[any]definition{}
	for i, d := range all {
		var others []Symbol
		if d.EndLine-d.StartLine >= largeType {
			others = d.file.Symbols()
		}
		d.choose(others, budget)
		c := d.file.Span(fragmentAt(d.file, d.StartLine), fragmentAfter(d.file, d.shownTo))
		c.Symbol, c.Kind, c.Score = d.Qualified(), d.Kind, d.score
		spans[i], byRef[c.Ref] = c, d
	}
	found.Candidates, found.Warnings, err = corpus.Load(ctx, spans)
	for i := range found.Candidates {
		c := &found.Candidates[i]
		d := byRef[c.Ref]
		mask(c) // while its text still starts where its first fragment does
		keepLines(c, d.StartLine, d.shownTo)
		c.Ref = d
	}
	return found, err
}

// choose decides which lines and members to show, given the symbols of the file.
func (d *definition) choose(others []Symbol, budget int) {
	mostLines := cmp.Or(budget, longestDefinition) // a line costs a token at least
	d.members, d.shownTo = membersOf(*d, others), d.EndLine
	if len(d.members) > 0 {
		d.shownTo = d.members[0].StartLine - 1
	}
	d.shownTo = min(d.shownTo, d.StartLine+min(mostLines, d.EndLine)-1)
}

// membersOf returns the members of a large type, and none of anything else.
func membersOf(d definition, others []Symbol) (members []Symbol) {
	if d.EndLine-d.StartLine < largeType || d.Kind == "function" || d.Kind == "method" || d.Kind == "test" || d.IsDetail() {
		return nil
	}
	end := d.StartLine
	for _, symbol := range symbols.Outlined(others) {
		if symbol.StartLine > end && symbol.EndLine <= d.EndLine { // not inside the member before
			members, end = append(members, symbol), symbol.EndLine
		}
	}
	return members
}

// keepLines cuts a candidate down to some of its lines, less any blank ones at the end.
func keepLines(c *rerank.Candidate, first, last int) {
	lines := strings.Split(c.Content, "\n")
	first, last = min(max(first, c.StartLine), c.EndLine), min(last, c.EndLine)
	for last > first && strings.TrimSpace(lines[last-c.StartLine]) == "" {
		last--
	}
	last = max(first, last)
	c.Content, c.StartLine, c.EndLine = strings.Join(lines[first-c.StartLine:last-c.StartLine+1], "\n"), first, last
}

// describe adds to a fragment what its lines leave out of the definition.
func (d definition) describe(f *Fragment) {
	if f.External = d.isExternal; d.shownTo < d.EndLine {
		f.Members, f.ContinuesAt, f.LastLine = d.members, f.EndLine+1, d.EndLine
	}
}

// fitBudget keeps the definitions that fit in order, and as much as fits of the next. A budget of 0 is none.
func fitBudget(result *Result, budget int) {
	result.Tokens = 0
	for i := range result.Fragments {
		f := &result.Fragments[i]
		whole := budget == 0 || result.Tokens+costOf(f) <= budget
		if !whole && !shorten(f, budget-result.Tokens) {
			if i == 0 {
				result.Warnings = append(result.Warnings, fmt.Sprintf("the definition at %s:%d was left out, as not even its first line fits; raise the budget", f.Path, f.StartLine))
			}
			result.Fragments = result.Fragments[:i]
			return
		}
		result.Tokens += costOf(f)
		if f.ContinuesAt > 0 && (!whole || len(f.Members) == 0) {
			result.Warnings = append(result.Warnings, fmt.Sprintf(
				"%s is cut short, and continues at %s:%d-%d; read those lines, or raise the token budget", f.Symbol, f.Path, f.ContinuesAt, f.LastLine))
		}
		if !whole {
			result.Fragments = result.Fragments[:i+1]
			return
		}
	}
}

func costOf(f *Fragment) int {
	cost := tokens.Count(f.Content)
	for _, member := range f.Members {
		cost += symbols.Cost(member)
	}
	return cost
}

// shorten drops a definition's last members, and then its last lines, until it fits. It reports whether anything is left.
func shorten(f *Fragment, budget int) bool {
	for cost := costOf(f); cost > budget && len(f.Members) > 0; f.Members = f.Members[:len(f.Members)-1] {
		cost -= symbols.Cost(f.Members[len(f.Members)-1])
	}
	lines := strings.Split(f.Content, "\n")
	fitting := sort.Search(len(lines), func(i int) bool { return tokens.Count(strings.Join(lines[:i+1], "\n")) > budget })
	if fitting < len(lines) {
		f.LastLine = max(f.LastLine, f.EndLine)
		f.Content, f.EndLine = strings.Join(lines[:fitting], "\n"), f.StartLine+fitting-1
		f.ContinuesAt = f.EndLine + 1
	}
	return fitting > 0
}
