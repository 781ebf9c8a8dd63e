package walk

import (
	"cmp"
	"slices"
	"strings"
)

// A verdict holds the reasons to leave out a path. They are kept apart because different
// things can override each, as the comments on the fields say after their colons.
type verdict struct {
	userSkip     string // the user's setting or another tool's ignore file: only the user's negation
	skip         string // the repository's own patterns, or a name: any negation
	excludesSkip string // the user's git excludes: the user's negation, or being tracked
	gitSkip      string // a .gitignore: those, or a negation that names what it ignores

	ignoredDirs *ignoredDir // also those that were brought back
	broughtBack bool        // a negation matches this very path
}

// An ignoredDir is a directory that a .gitignore leaves out, chained to those above it.
type ignoredDir struct {
	path  string
	rule  *rule
	outer *ignoredDir
}

// judgeFile returns the reason to leave out a regular file, or "".
func (s *scope) judgeFile(path, name string) string {
	byName := fileReason(name)
	if byName == skipSecret {
		return byName
	}
	v := s.judge(path, name, false)
	if skip := cmp.Or(v.userSkip, v.skip); skip != "" {
		return skip
	}
	if skip := cmp.Or(v.gitSkip, v.excludesSkip); skip != "" && !s.repo.tracks(path) {
		return skip
	}
	if v.broughtBack {
		return ""
	}
	return byName
}

// judgeDir returns the scope to enter a directory with, or why to leave it out.
func (s *scope) judgeDir(path, name string) (scope, string) {
	byName := dirReasons[name]
	if byName == skipSecretDir {
		return scope{}, byName
	}
	inner := *s
	inner.verdict = s.judge(path, name, true)
	reason := cmp.Or(inner.userSkip, inner.skip)
	if untracked := cmp.Or(inner.gitSkip, inner.excludesSkip); reason == "" && untracked != "" && !s.repo.tracksIn(path) {
		reason = untracked
	}
	if reason == "" && !inner.broughtBack {
		reason = byName
	}
	skip := inner.leaveOut(path, reason)
	return inner, skip
}

// leaveOut returns reason, unless the directory has to be entered after all.
func (s *scope) leaveOut(dir, reason string) string {
	if reason == "" || !s.mayHoldExceptions(dir) {
		return reason
	}
	s.skip = reason
	if s.userSkip == "" && s.excludesSkip != "" && !s.repo.tracksIn(dir) {
		s.userSkip = s.excludesSkip // which a nested repository does not lift
	}
	return ""
}

// mayHoldExceptions reports whether a negation may bring back something below the left-out dir.
func (s *scope) mayHoldExceptions(dir string) bool {
	for range s.user.negationsInto(dir) {
		return true
	}
	if s.userSkip != "" {
		return false
	}
	for file, r := range s.layers[ownLayer].negationsInto(dir) {
		if s.excludesSkip == "" && (s.gitSkip == "" || s.ignoredDirs.namedBy(file, r)) || s.repo.tracksIn(dir) {
			return true
		}
	}
	return false
}

// judge applies the ignore rules of every layer.
func (s *scope) judge(path, name string, isDir bool) verdict {
	user, own := s.user.match(path, name, isDir), s.layers[ownLayer].match(path, name, isDir)
	if user != nil && user.negated && own.negated && s.acts(user) {
		return verdict{broughtBack: true}
	}
	v := s.verdict
	v.broughtBack = false
	if user != nil && !user.negated {
		v.userSkip = user.reason()
	}
	if own != nil && !own.negated {
		v.skip = own.reason()
	}
	for _, layer := range s.layers[firstToolLayer:] {
		if r := layer.anyFileIgnores(path, name, isDir); r != nil && v.userSkip == "" {
			v.userSkip = r.reason()
		}
	}
	if r := s.excludes.ignores(path, name, isDir); r != nil && v.excludesSkip == "" {
		v.excludesSkip = r.reason()
	}
	var ignoredBy *rule
	if v.gitSkip == "" {
		ignoredBy = s.layers[gitLayer].ignores(path, name, isDir)
	}
	if ignoredBy != nil {
		v.gitSkip = ignoredBy.reason()
		if ignoredBy.empties(parentDir(path)) {
			v.ignoredDirs = &ignoredDir{parentDir(path), ignoredBy, v.ignoredDirs}
		}
		if isDir {
			v.ignoredDirs = &ignoredDir{path, ignoredBy, v.ignoredDirs}
		}
	}
	if own != nil && own.negated {
		s.bringBack(&v, ignoredBy, path, name, isDir)
	}
	return v
}

// empties reports whether a rule that matched something in dir is another way to ignore dir: "gen/*", or "*" in gen/.gitignore.
func (r *rule) empties(dir string) bool {
	return r.matchesAnyName() && (!r.anywhere || parentDir(r.source) == dir)
}

// bringBack applies a repository's negations. Git's rule gives way only to one that
// names what it left out: the path itself, or the ignored directory that holds it.
func (s *scope) bringBack(v *verdict, ignoredBy *rule, path, name string, isDir bool) {
	for file, r := range s.layers[ownLayer].negations(path, name, isDir) {
		if !s.acts(r) {
			continue
		}
		v.skip, v.broughtBack = "", true
		if v.gitSkip == "" || r.glob[len(r.glob)-1].names(ignoredBy) || v.ignoredDirs.namedBy(file, r) {
			v.gitSkip = ""
			return
		}
	}
}

// acts reports whether a matching negation can bring a path back, or only cancels the patterns before it.
func (s *scope) acts(r *rule) bool {
	// "!*/" is how an allow-list lets the walk descend; it does not ask for node_modules.
	descends := r.dirOnly && r.anywhere && r.matchesAnyName()
	insideLeftOut := cmp.Or(s.userSkip, s.skip, s.excludesSkip, s.gitSkip) != ""
	return !descends && (!r.anywhere || !insideLeftOut)
}

// namedBy reports whether a negation in file spells out one of the directories.
func (d *ignoredDir) namedBy(file *ruleList, r *rule) bool {
	for ; d != nil; d = d.outer {
		if len(d.path) <= file.base.below {
			continue
		}
		path := file.folded(file.base.relative(d.path))
		for n := 1; n < len(r.glob); n++ {
			if r.glob[n-1].names(d.rule) && r.glob[:n].match(path) {
				return true
			}
		}
	}
	return false
}

// names reports whether a component of a negation is a plain name, or a pattern no
// wider than that of the rule that it is to overcome, as "*.pb.go" is for "*.go".
func (s segment) names(ignoredBy *rule) bool {
	if len(s.tokens) == 1 && s.tokens[0].literal != "" {
		return true
	}
	if ignoredBy == nil || ignoredBy.matchesAnyName() {
		return false
	}
	theirs := ignoredBy.glob[len(ignoredBy.glob)-1]
	sameToken := func(a, b token) bool {
		return a.literal == b.literal && (a.set == b.set || a.set != nil && b.set != nil && *a.set == *b.set)
	}
	if slices.EqualFunc(s.tokens, theirs.tokens, sameToken) {
		return true
	}
	var sample strings.Builder // with a byte for each wildcard that only a wildcard matches
	for _, t := range s.tokens {
		sample.WriteString(cmp.Or(t.literal, "\x00"))
	}
	return theirs.match(sample.String())
}
