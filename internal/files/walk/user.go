package walk

import "strings"

// UserExclusions returns a function that says why the user's own rules hide the file at a
// root-relative path, or "". Those are the user's patterns, git's excludes, and the files that
// keep other tools from reading; not a .gitignore, or what is only kept out of an index.
// The function reads each rule file once, and is not safe for concurrent use.
func (w *Walker) UserExclusions() (func(path string) (reason string), error) {
	p, err := w.begin()
	if err != nil {
		return nil, err
	}
	down, scopes := descent{pass: p}, map[string]*scope{}
	var scopeOf func(dir string) *scope
	scopeOf = func(dir string) *scope {
		if known := scopes[dir]; known != nil {
			return known
		}
		var s scope
		if dir == "" {
			s = p.rootScope()
		} else {
			s = *scopeOf(parentDir(dir))
			s.verdict = s.judge(dir, baseName(dir), true)
		}
		found, _ := down.lookUpMarks(&s, dir) // a directory that cannot be opened has no file to hide
		s.broughtBack = true                  // so that a dependency's directory is entered too
		if unreadable := p.enter(&s, dir, found&^markSettings); unreadable != "" {
			s.userSkip = unreadable
		}
		for layer := firstToolLayer; layer < layerCount; layer++ {
			if strings.HasSuffix(markNames[layer], "indexingignore") {
				s.layers[layer] = nil
			}
		}
		scopes[dir] = &s
		return &s
	}
	scopeOf("")
	return func(path string) string {
		s := scopeOf(parentDir(path))
		v := s.judge(path, baseName(path), false)
		if v.userSkip == "" && v.excludesSkip != "" && !s.repo.tracks(path) {
			return v.excludesSkip
		}
		return v.userSkip
	}, p.failed()
}
