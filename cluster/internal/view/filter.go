package view

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/codeindex-go/indexer/cluster/internal/heads"
	"github.com/codeindex-go/indexer/cluster/internal/rest"
	"github.com/codeindex-go/indexer/cluster/internal/schema"
	"github.com/codeindex-go/indexer/internal/search/filter"
	"github.com/codeindex-go/indexer/retrieve"
)

// resolvePaths returns q with the names in its filters that a published file has, such as [slug], made literal.
func (v *View) resolvePaths(ctx context.Context, repos []*heads.Head, q retrieve.Query) (_ retrieve.Query, err error) {
	exists := func(probe filter.Probe) bool {
		if err != nil {
			return false
		}
		scope := v.scopeOf(repos)
		query := encoded(rest.All(matchingAny([]string{probe.Pattern}), scope.Filter()))
		var found rest.Found[struct{}]
		found, err = rest.One[struct{}](ctx, v.Store.Client, scope.Search(v.Store.Files, schema.Count(query)))
		return found.Hits.Total.Value > 0
	}
	q.Paths, q.Exclude = filter.Resolve(q.Paths, exists), filter.Resolve(q.Exclude, exists)
	if err != nil {
		return q, err
	}
	if _, err := filter.New(q.Paths, q.Exclude, nil); err != nil {
		return q, fmt.Errorf("%w: %w", retrieve.ErrInvalid, err)
	}
	return q, nil
}

// filtersOf translates a query's filters into OpenSearch queries, so that they apply before any limit.
// The query has been through resolvePaths.
func filtersOf(q retrieve.Query) (clauses []any) {
	if len(q.Paths) > 0 {
		clauses = append(clauses, matchingAny(q.Paths))
	}
	if len(q.Exclude) > 0 {
		clauses = append(clauses, rest.Object{"bool": rest.Object{"must_not": matchingAny(q.Exclude)}})
	}
	if languages := q.Languages; len(languages) > 0 {
		if slices.Contains(languages, "typescript") {
			languages = append(slices.Clip(languages), "tsx")
		}
		clauses = append(clauses, rest.Terms("language", languages))
	}
	return clauses
}

func cleanPath(name string) string { return strings.TrimPrefix(path.Clean("/"+name), "/") }

// below matches the files in a directory, at any depth.
func below(dir string) rest.Object {
	if dir == "" {
		return rest.Object{"match_all": rest.Object{}}
	}
	return rest.Object{"prefix": rest.Object{"path": schema.Escape(dir) + "/"}}
}

func matchingAny(patterns []string) rest.Object {
	var clauses []any
	for _, pattern := range patterns {
		pattern = cleanPath(pattern)
		clauses = append(clauses, rest.Term("path", schema.Escape(pattern)), below(pattern))
		if !strings.ContainsAny(pattern, "*?[{") {
			continue
		}
		forms, _ := filter.ParseGlob(pattern)
		for _, form := range forms {
			expression := regexpOf(schema.Escape(form)) + "(/.*)?"
			if !strings.Contains(pattern, "/") {
				expression = "(.*/)?" + expression
			}
			clauses = append(clauses, rest.Object{"regexp": rest.Object{"path": rest.Object{"value": expression, "flags": "NONE"}}})
		}
	}
	return rest.Any(clauses)
}

// regexpOf writes a glob without braces in Lucene's syntax.
func regexpOf(glob string) string {
	var out strings.Builder
	literal := func(r rune) {
		if r < unicode.MaxASCII && !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	runes, classStart := []rune(glob), -1
	startsWith := func(i int, text string) bool {
		return strings.HasPrefix(string(runes[i:min(i+len(text), len(runes))]), text)
	}
	for i := 0; i < len(runes); i++ {
		switch r := runes[i]; {
		case r == '\\' && i+1 < len(runes):
			i++
			literal(runes[i])
		case classStart >= 0 && r == ']':
			classStart = -1
			out.WriteByte(']')
		case classStart >= 0 && r == '-' && i > classStart && !startsWith(i+1, "]"):
			out.WriteByte('-')
		case classStart >= 0:
			literal(r)
		case r == '[':
			if out.WriteByte('['); startsWith(i+1, "!") || startsWith(i+1, "^") {
				out.WriteString("^/")
				i++
			}
			classStart = i + 1
		case startsWith(i, "**/") && (i == 0 || runes[i-1] == '/'):
			out.WriteString("(.*/)?")
			i += 2
		case startsWith(i, "/**") && i+3 == len(runes): // what lies below matches anyway
			return out.String()
		case r == '*':
			out.WriteString("[^/]*")
		case r == '?':
			out.WriteString("[^/]")
		default:
			literal(r)
		}
	}
	return out.String()
}
