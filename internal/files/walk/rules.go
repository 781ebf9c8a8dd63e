package walk

import (
	"bytes"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/codeindex-go/indexer/internal/files/charset"
)

// A rule is one line of an ignore file.
type rule struct {
	glob     glob
	negated  bool
	dirOnly  bool
	anywhere bool   // matches a name at any depth, not a path
	prefix   string // every matching name starts with this
	infix    string // and contains this
	source   string
	line     int
	text     string // empty if it is not to be quoted
}

func (r *rule) reason() string {
	if r.text == "" {
		return fmt.Sprintf("ignored by a rule (%s:%d)", r.source, r.line)
	}
	return fmt.Sprintf("ignored by %q (%s:%d)", r.text, r.source, r.line)
}

// A base turns a root-relative path into one relative to another directory,
// which may lie above the root or below it.
type base struct {
	above string // from that directory down to the root, with a final slash
	below int    // length of the path from the root to it, with a final slash
}

func (b base) relative(path string) string { return b.above + path[b.below:] }

// A ruleList is one ignore file, chained to those that it overrides.
type ruleList struct {
	parent *ruleList
	base   base
	fold   bool
	rules  []rule
	// exclusionsOnly makes a negation cancel only the patterns of its own file.
	exclusionsOnly bool

	// Ascending indexes into rules, by what the last component must be.
	byName, byExtension map[string][]int
	others              []int
	// Negations that name a path, and so can reach into a left-out directory.
	reaching []int
}

// with returns the chain with one file's rules, which may be nil, on top.
func (l *ruleList) with(file *ruleList, at base) *ruleList {
	if file == nil {
		return l
	}
	top := *file // a parsed file is shared between passes
	top.parent, top.base = l, at
	return &top
}

func newRuleList(fold bool) *ruleList {
	return &ruleList{fold: fold, byName: map[string][]int{}, byExtension: map[string][]int{}}
}

// parseRules returns nil if an ignore file's content has no rule.
func parseRules(content []byte, source string, fold, quote bool) *ruleList {
	if len(content) == 0 {
		return nil
	}
	// Legacy encodings stay as they are, to match names in the same encoding.
	if bytes.IndexByte(content, 0) >= 0 {
		content = charset.Decode(content)
	}
	if bytes.IndexByte(content, '\n') < 0 { // git would read CR throughout as one pattern, which nobody means
		content = bytes.ReplaceAll(content, []byte("\r"), []byte("\n"))
	}
	list := newRuleList(fold)
	number := 0
	for line := range strings.Lines(strings.TrimPrefix(string(content), "\ufeff")) {
		number++
		if r, ok := parseRule(line, fold); ok {
			r.source, r.line = source, number
			if !quote {
				r.text = ""
			}
			list.add(r)
		}
	}
	if len(list.rules) == 0 {
		return nil
	}
	return list
}

func parseRule(line string, fold bool) (rule, bool) {
	line = trimSpaces(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"))
	if line == "" || line[0] == '#' {
		return rule{}, false
	}
	r := rule{text: line}
	line, r.negated = strings.CutPrefix(line, "!")
	line, r.dirOnly = strings.CutSuffix(line, "/")
	r.anywhere = !strings.Contains(line, "/")
	if r.glob = compileGlob(strings.TrimPrefix(line, "/"), fold); r.glob == nil {
		return rule{}, false
	}
	if len(r.glob) == 2 && r.glob[0].anyDepth {
		r.glob, r.anywhere = r.glob[1:], true
	}
	return r, len(r.nameTokens()) > 0
}

// trimSpaces drops trailing spaces, except one that a backslash escapes.
func trimSpaces(line string) string {
	trimmed := strings.TrimRight(line, " ")
	backslashes := len(trimmed) - len(strings.TrimRight(trimmed, `\`))
	if backslashes%2 == 1 && len(trimmed) < len(line) {
		return line[:len(trimmed)+1]
	}
	return trimmed
}

func (r *rule) nameTokens() []token { return r.glob[len(r.glob)-1].tokens }

// matchesAnyName reports whether the last component is only stars.
func (r *rule) matchesAnyName() bool { return len(r.nameTokens()) == 1 && r.nameTokens()[0].isStar() }

func (l *ruleList) add(r rule) {
	index, tokens := len(l.rules), r.nameTokens()
	r.prefix = tokens[0].literal
	for _, t := range tokens[1:] {
		if len(t.literal) > len(r.infix) {
			r.infix = t.literal
		}
	}
	l.rules = append(l.rules, r)
	if suffix := extension(tokens[len(tokens)-1].literal); len(tokens) == 1 && r.prefix != "" {
		l.byName[r.prefix] = append(l.byName[r.prefix], index)
	} else if suffix != "" {
		l.byExtension[suffix] = append(l.byExtension[suffix], index)
	} else {
		l.others = append(l.others, index)
	}
	if r.negated && !r.anywhere {
		l.reaching = append(l.reaching, index)
	}
}

// match returns the rule that decides path, or nil. Parents are not considered.
func (l *ruleList) match(path, name string, isDir bool) *rule {
	for ; l != nil; l = l.parent {
		if i := l.matchBefore(len(l.rules), path, name, isDir); i >= 0 && (!l.rules[i].negated || !l.exclusionsOnly) {
			return &l.rules[i]
		}
	}
	return nil
}

// matchBefore returns the index of this file's last matching rule before end, or -1.
func (l *ruleList) matchBefore(end int, path, name string, isDir bool) int {
	name = l.folded(name)
	best := l.lastMatch(l.byName[name], -1, end, path, name, isDir)
	best = l.lastMatch(l.byExtension[extension(name)], best, end, path, name, isDir)
	return l.lastMatch(l.others, best, end, path, name, isDir)
}

func (l *ruleList) lastMatch(candidates []int, best, end int, path, name string, isDir bool) int {
	if end < len(l.rules) {
		n, _ := slices.BinarySearch(candidates, end)
		candidates = candidates[:n]
	}
	for i := len(candidates) - 1; i >= 0 && candidates[i] > best; i-- {
		r := &l.rules[candidates[i]]
		if r.dirOnly && !isDir || !strings.HasPrefix(name, r.prefix) || !strings.Contains(name, r.infix) {
			continue
		}
		if r.anywhere && r.glob[0].match(name) || !r.anywhere && r.glob.match(l.folded(l.base.relative(path))) {
			return candidates[i]
		}
	}
	return best
}

// ignores returns the rule that ignores path, or nil.
func (l *ruleList) ignores(path, name string, isDir bool) *rule {
	if r := l.match(path, name, isDir); r != nil && !r.negated {
		return r
	}
	return nil
}

// anyFileIgnores is ignores for a chain in which a negation acts only within its own file.
func (l *ruleList) anyFileIgnores(path, name string, isDir bool) *rule {
	for ; l != nil; l = l.parent {
		if i := l.matchBefore(len(l.rules), path, name, isDir); i >= 0 && !l.rules[i].negated {
			return &l.rules[i]
		}
	}
	return nil
}

// negations yields, with their files, the negations that match path and that no exclusion overrides.
func (l *ruleList) negations(path, name string, isDir bool) iter.Seq2[*ruleList, *rule] {
	return func(yield func(*ruleList, *rule) bool) {
		for file := l; file != nil; file = file.parent {
			for i := file.matchBefore(len(file.rules), path, name, isDir); i >= 0; i = file.matchBefore(i, path, name, isDir) {
				if file.rules[i].negated && file.exclusionsOnly {
					break
				}
				if !file.rules[i].negated || !yield(file, &file.rules[i]) {
					return
				}
			}
		}
	}
}

// negationsInto yields, with their files, the negations that may match something below dir.
func (l *ruleList) negationsInto(dir string) iter.Seq2[*ruleList, *rule] {
	return func(yield func(*ruleList, *rule) bool) {
		for file := l; file != nil; file = file.parent {
			for _, i := range file.reaching {
				r := &file.rules[i]
				if !file.exclusionsOnly && len(dir) > file.base.below && r.glob.leadsInto(file.folded(file.base.relative(dir))) && !yield(file, r) {
					return
				}
			}
		}
	}
}

// withoutCatchAlls returns the chain less the rules that would ignore any name at all in the root.
func (l *ruleList) withoutCatchAlls() *ruleList {
	if l == nil {
		return nil
	}
	kept := newRuleList(l.fold)
	for _, r := range l.rules {
		if r.negated || !r.matchesAnyName() || !r.anywhere && !r.glob.match(l.folded(l.base.above)+"\x00") {
			kept.add(r)
		}
	}
	return l.parent.withoutCatchAlls().with(kept, l.base)
}

func (l *ruleList) folded(s string) string {
	if l.fold {
		return lowerASCII(s)
	}
	return s
}

// extension returns name from its last dot on, or "".
func extension(name string) string {
	if dot := strings.LastIndexByte(name, '.'); dot >= 0 {
		return name[dot:]
	}
	return ""
}
