package retrieve

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/codeindex-go/indexer/internal/format/segment"
	"github.com/codeindex-go/indexer/internal/search/query"
	"github.com/codeindex-go/indexer/internal/search/resolve"
	"github.com/codeindex-go/indexer/internal/search/symbols"
	"github.com/codeindex-go/indexer/internal/search/terms"
)

// defaultDeadline is how long a query may take to resolve names.
const defaultDeadline = 10 * time.Second

// resolution is the resolvers of one query, and the symbol that it asks about. Close it after use.
type resolution struct {
	repos    []*resolving // none, if the corpus cannot parse
	name     string       // bare
	warnings []string
	deadline time.Time // for the whole answer. The resolvers stop earlier
	cancel   context.CancelFunc
}

// resolving is one repository's part in a query.
type resolving struct {
	*resolve.Resolver
	code   Code
	wanted resolve.Wanted
}

func newResolution(ctx context.Context, corpus Corpus, q Query) (*resolution, error) {
	all, err := corpus.Code(ctx, q)
	if err != nil {
		return nil, err
	}
	allowed := cmp.Or(time.Duration(q.DeadlineMS)*time.Millisecond, defaultDeadline)
	if deadline, ok := ctx.Deadline(); ok {
		allowed = min(allowed, time.Until(deadline))
	}
	r := &resolution{deadline: time.Now().Add(allowed * 9 / 10)}
	ctx, r.cancel = context.WithTimeout(ctx, allowed*3/4)
	for _, code := range all {
		r.repos = append(r.repos, &resolving{Resolver: resolve.New(ctx, code), code: code})
	}
	return r, nil
}

func (r *resolution) close() {
	for _, repo := range r.repos {
		repo.Close()
	}
	r.cancel()
}

func (r *resolution) warn(format string, args ...any) {
	r.warnings = append(r.warnings, fmt.Sprintf(format, args...))
}

// repo returns nil for a repository that cannot be parsed.
func (r *resolution) repo(name string) *resolving {
	if i := slices.IndexFunc(r.repos, func(repo *resolving) bool { return repo.code.Name() == name }); i >= 0 {
		return r.repos[i]
	}
	return nil
}

var placeWithColumn = regexp.MustCompile(`^(.+:\d+):(\d+)$`)

// aim sets what each repository wants, from a name, PATH:LINE or PATH:LINE:COLUMN.
func (r *resolution) aim(ctx context.Context, corpus Corpus, text string) error {
	place, column := strings.TrimSpace(text), 0
	if parts := placeWithColumn.FindStringSubmatch(place); parts != nil {
		place = parts[1]
		column, _ = strconv.Atoi(parts[2]) // one that is too large finds no name
	}
	if path, line, err := query.Place(place); err == nil {
		return r.aimAtPlace(ctx, corpus, path, line, column)
	}
	name := symbols.ParseName(text)
	if r.name = name.Bare; name.Qualifier() == "" {
		r.aimAtEvery()
		return nil
	}
	found, best := make([][]resolve.Symbol, len(r.repos)), symbols.Fit(0)
	fits := make([]symbols.Fit, len(r.repos))
	for i, repo := range r.repos {
		found[i], fits[i] = repo.qualified(name)
		best = max(best, fits[i])
	}
	for i, repo := range r.repos {
		if repo.wanted = (resolve.Wanted{Name: r.name, Symbols: found[i]}); best == 0 || fits[i] < best {
			repo.wanted = resolve.Wanted{Name: r.name, Outside: true, Qualifier: name.Qualifier(), Elsewhere: best > 0}
		}
	}
	if all := r.targets(); len(all) > 0 && best != symbols.Exact {
		r.warn("nothing is defined as exactly %q; the nearest is %s", text, describeSymbols(all))
	} else {
		r.warnOfSeveral()
	}
	return nil
}

// aimAtEvery wants all that the repositories define under the bare name or, if that is nothing, what they import under it.
func (r *resolution) aimAtEvery() {
	for _, repo := range r.repos {
		repo.wanted = resolve.Wanted{Name: r.name, Symbols: repo.Named(r.name), Every: true}
	}
	isDefined := len(r.targets()) > 0
	for _, repo := range r.repos {
		repo.wanted.Outside = len(repo.wanted.Symbols) == 0
		repo.wanted.Elsewhere = repo.wanted.Outside && isDefined
	}
	r.warnOfSeveral()
}

func (r *resolution) targets() (all []resolve.Symbol) {
	for _, repo := range r.repos {
		all = append(all, repo.wanted.Symbols...)
	}
	return all
}

func (r *resolution) warnOfSeveral() {
	// The assignments to one variable are one symbol, and so are a function and its prototypes.
	all := slices.CompactFunc(slices.DeleteFunc(r.targets(), resolve.Symbol.IsPrototype), func(a, b resolve.Symbol) bool { return a.Path == b.Path && a.Parent == b.Parent })
	if len(all) > 1 {
		r.warn("%d symbols have this name: %s; qualify it, or give PATH:LINE, to choose one", len(all), describeSymbols(all))
	}
}

func describeSymbols(all []resolve.Symbol) string {
	var names []string
	for _, s := range all {
		names = append(names, fmt.Sprintf("%s (%s:%d)", s.Qualified(), s.Path, s.Line))
	}
	return some(names)
}

// some names the first few of a list, and counts the rest.
func some(list []string) string {
	const few = 3
	if len(list) <= few {
		return strings.Join(list, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(list[:few], ", "), len(list)-few)
}

// qualified returns the symbols that fit a qualified name best.
func (r *resolving) qualified(name symbols.Name) (found []resolve.Symbol, best symbols.Fit) {
	offer := func(fit symbols.Fit, candidates ...resolve.Symbol) {
		if fit > best && len(candidates) > 0 {
			found, best = nil, fit
		}
		if fit == best && fit > 1 { // 1 is the bare name alone
			found = append(found, candidates...)
		}
	}
	consider := func(path string) {
		for _, s := range r.Defined(path, name.Bare) {
			offer(name.Fit(Symbol{Name: s.Name, Parent: s.Parent}, nil, r.code.Name(), path), s)
			if s.Namespace() != "" { // a package need not be named as its directory is
				offer(name.Fit(Symbol{Name: s.Name, Parent: s.Namespace() + "." + s.Parent}, nil, r.code.Name(), path), s)
			}
		}
	}
	// The index's symbols say which files are worth a parse.
	for _, path := range r.code.Holders(name.Bare, true) {
		if slices.ContainsFunc(r.code.File(path).Symbols(), func(s Symbol) bool {
			return segment.BareName(s.Name) == name.Bare && name.Fit(s, nil, r.code.Name(), path) == symbols.Exact
		}) {
			consider(path)
		}
	}
	if best != symbols.Exact { // an inherited member, or one that the index does not list
		for _, typ := range r.Named(name.Qualifier()) {
			offer(name.Fit(Symbol{Name: name.Bare, Parent: typ.Qualified()}, nil, r.code.Name(), typ.Path), r.Member(typ, name.Bare)...)
		}
	}
	if best != symbols.Exact {
		for _, path := range r.code.Holders(name.Bare, true) {
			consider(path)
		}
	}
	if len(found) == 0 {
		return nil, 0
	}
	slices.SortFunc(found, func(a, b resolve.Symbol) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), a.Line-b.Line, a.Column-b.Column)
	})
	return slices.Compact(found), best
}

func (r *resolution) aimAtPlace(ctx context.Context, corpus Corpus, path string, line, column int) error {
	at, err := corpus.Locate(ctx, path)
	if err != nil {
		return err
	}
	if !at.Single {
		return fmt.Errorf("%w: %s is a directory; name a file", ErrInvalid, path)
	}
	home, wanted := r.repo(at.Repo), resolve.Wanted{}
	if home != nil {
		wanted = home.At(pathOf(at.Files[0]), line, column)
	}
	if wanted.Name == "" { // the file cannot be parsed, or the line is inside a definition
		around, ok := symbolAround(at.Files[0].Symbols(), line)
		if !ok {
			return fmt.Errorf("%w: %s:%d has no name, and is in no definition; give the line of a definition or of a use", ErrInvalid, path, line)
		}
		wanted.Name = segment.BareName(around.Name)
		if home != nil {
			wanted.Symbols = slices.DeleteFunc(home.Defined(pathOf(at.Files[0]), wanted.Name), func(s resolve.Symbol) bool {
				return s.Line < around.StartLine || s.Line > around.EndLine
			})
		}
	}
	if r.name = wanted.Name; len(wanted.Symbols) == 0 && !wanted.Outside {
		if home != nil {
			r.warn("what %s means at %s:%d is not known, so all of that name are taken", r.name, path, line)
		}
		r.aimAtEvery()
		return nil
	}
	r.aimAt(home, wanted)
	return nil
}

// aimAt wants symbols of one repository, and in the others what may be imported from there.
func (r *resolution) aimAt(home *resolving, wanted resolve.Wanted) {
	r.name = wanted.Name
	for _, repo := range r.repos {
		if repo.wanted = wanted; repo != home && !wanted.Outside {
			qualifier := cmp.Or(wanted.Symbols[0].Parent, wanted.Symbols[0].Namespace())
			repo.wanted = resolve.Wanted{Name: r.name, Outside: true, Qualifier: segment.BareName(qualifier), Elsewhere: true}
		}
	}
}

// symbolAround returns the innermost symbol that has a line.
func symbolAround(all []Symbol, line int) (around Symbol, ok bool) {
	for _, s := range all {
		if s.Kind != "package" && s.StartLine <= line && line <= s.EndLine && (!ok || s.EndLine-s.StartLine < around.EndLine-around.StartLine) {
			around, ok = s, true
		}
	}
	return around, ok
}

// usesByName returns the places of a word in a fragment, with what the text around each says of it.
func usesByName(content string, firstLine int, word string) (uses []Use) {
	for i, line := range strings.Split(content, "\n") {
		for offset := range terms.WordOffsets(line, word) {
			use := Use{Line: firstLine + i, Column: offset + 1, Kind: UseRead, Match: Possible}
			switch head, _, _ := strings.Cut(strings.TrimSpace(line), " "); {
			case terms.IsComment(line) || strings.Contains(line[:offset], " // ") || strings.Contains(line[:offset], "  # "):
				use.Kind = UseMention
			case slices.Contains([]string{"import", "from", "use", "using"}, head):
				use.Kind = UseImport
			case strings.HasPrefix(line[offset+len(word):], "("):
				use.Kind = UseCall
			}
			uses = append(uses, use)
		}
	}
	return uses
}
