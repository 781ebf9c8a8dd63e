package walk

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/codeindex-go/indexer/internal/settings"
)

// A scope is all that decides the entries of one directory.
type scope struct {
	layers   [layerCount]*ruleList
	user     *ruleList // the user's patterns alone; they are in ownLayer too
	excludes *ruleList // the global git ignore file and info/exclude
	repo     *repository
	link     *followedLink // the innermost that the directory is reached through

	// A left-out directory is still entered for what may come back out of it,
	// and hands its reasons down.
	verdict
}

// enter completes the scope of dir with what dir holds, which may also show
// that it is to be left out.
func (p *pass) enter(s *scope, dir string, found marks) (skip string) {
	var nested *repository
	// To git, a directory with tracked files is an ordinary one, .git or not.
	if dir != "" && found&markGit != 0 && !s.repo.tracksBelow(dir) {
		nested = p.openRepository(p.abs(dir), base{below: len(dir) + 1})
	}
	if dir != "" && !s.broughtBack {
		if skip := s.leaveOut(dir, s.contentReason(dir, found, nested)); skip != "" {
			return skip
		}
	}
	if nested != nil {
		nested.outer = s.repo
		s.repo, s.layers[gitLayer], s.gitSkip = nested, nil, ""
		s.excludes, s.excludesSkip = nested.excludes(nested.base)
	}
	if dir != "" && found&markSettings != 0 {
		if skip := p.addNestedSettings(s, dir); skip != "" {
			return skip
		}
	}
	for layer, name := range markNames[:layerCount] {
		if found&(1<<layer) != 0 {
			prefix := dirPrefix(dir)
			if skip := p.addIgnoreFile(s, layer, p.abs(prefix+name), prefix+name, base{below: len(prefix)}, dir == ""); skip != "" {
				return skip
			}
		}
	}
	return ""
}

// addIgnoreFile adds a file to its layer. One that cannot be read might name
// anything in its reach, so all of that is left out; if that is the whole tree, the pass fails.
func (p *pass) addIgnoreFile(s *scope, layer int, file, source string, at base, coversRoot bool) (skip string) {
	content, target, err := p.readRuleFile(file)
	switch {
	case err == nil:
		// A repository could link to any file, so the lines of one outside it are never quoted.
		quote := target == file || holds(s.repo.top, target) || holds(p.root, target)
		s.layers[layer] = s.layers[layer].with(p.parse(content, source, s.repo.config.ignoreCase, quote), at)
	case layer == gitLayer || isExhaustion(err):
		s.excludesSkip = p.unreadableRules(file, source, err, untrackedLeftOut)
	case coversRoot:
		p.fail(fmt.Errorf("cannot read %s: %w; it says what must not be indexed, so make it readable or remove it", file, cause(err)))
	default:
		return p.unreadableRules(file, source, err, "its directory is left out until it is readable")
	}
	return ""
}

func (s *scope) contentReason(dir string, found marks, nested *repository) string {
	switch {
	case nested != nil && nested.isWorktreeOf(s.repo):
		return skipWorktree
	case isVendored(dir, found):
		return skipDependency
	case found&(markVirtualenv|markConda|markCache) == 0 || nested != nil || s.repo.tracksBelow(dir):
		// People do run "python -m venv ." among their sources.
		return ""
	case found&(markVirtualenv|markConda) != 0:
		return skipDependency
	}
	return skipCache
}

// rootScope gathers the rules that reach the root from outside it.
func (p *pass) rootScope() scope {
	s := scope{repo: p.findRepository()}
	s.excludes, s.excludesSkip = s.repo.excludes(base{})
	if s.repo.base.above != "" {
		p.inheritRules(&s)
	}
	opts := &p.walker.opts
	user := p.parsePatterns(&s, opts.Ignore, "ignore setting")
	repo := p.parsePatterns(&s, opts.RepoIgnore, "ignore setting of "+settings.RepoFile)
	env := p.parsePatterns(&s, opts.EnvIgnore, "INDEXER_IGNORE")
	s.user = s.user.with(user, base{}).with(env, base{})
	s.layers[ownLayer] = s.layers[ownLayer].with(user, base{}).with(repo, base{}).with(env, base{})
	return s
}

// inheritRules reads the ignore files from the top of the repository down to the root's parent.
func (p *pass) inheritRules(s *scope) {
	steps := strings.Split(strings.TrimSuffix(s.repo.base.above, "/"), "/")
	lists := []**ruleList{&s.excludes}
	for layer := range s.layers {
		lists = append(lists, &s.layers[layer])
	}
	ignoresRoot := make([]bool, len(lists))
	// While descending, paths are relative to the top of the repository.
	dir := ""
	for i, step := range steps {
		up, at := strings.Repeat("../", len(steps)-i), base{below: len(dir)}
		p.addRepoSettings(s, filepath.Join(s.repo.top, dir), up+settings.RepoFile, at)
		for layer, name := range markNames[:layerCount] {
			file := filepath.Join(s.repo.top, dir, name)
			p.dependOn(file)
			p.addIgnoreFile(s, layer, file, up+name, at, true)
		}
		for j, list := range lists {
			ignoresRoot[j] = ignoresRoot[j] || (*list).ignores(dir+step, step, true) != nil
		}
		dir += step + "/"
	}
	for j, list := range lists {
		for l := *list; l != nil; l = l.parent {
			l.base = base{above: dir[l.base.below:]}
		}
		if ignoresRoot[j] {
			// The user asked for this root, so the rules that hide all of it are not meant for it. The others are.
			*list = (*list).withoutCatchAlls()
		}
	}
}

// addRepoSettings adds the ignore setting of a directory above the root. The root's own is in the Options.
func (p *pass) addRepoSettings(s *scope, dir, source string, at base) {
	file := filepath.Join(dir, settings.RepoFile)
	for _, path := range append(LinkTargets(file), file) {
		p.dependOn(path)
	}
	patterns, err := settings.RepoIgnore(dir)
	if err != nil {
		p.fail(err)
	}
	s.layers[ownLayer] = s.layers[ownLayer].with(p.parsePatterns(s, patterns, "ignore setting of "+source), at)
}

// addNestedSettings adds the ignore setting of a directory below the root. A file
// that cannot be used might name anything there, so the directory is then left out.
func (p *pass) addNestedSettings(s *scope, dir string) (skip string) {
	source := dir + "/" + settings.RepoFile
	for _, path := range LinkTargets(p.abs(source)) {
		p.dependOn(path)
	}
	patterns, err := settings.RepoIgnore(p.abs(dir))
	if err != nil {
		return p.unreadableRules(p.abs(source), source, err, "its directory is left out until it is mended")
	}
	if rules := p.parsePatterns(s, patterns, "ignore setting of "+source); rules != nil {
		s.layers[ownLayer] = s.layers[ownLayer].with(rules, base{below: len(dir) + 1})
		s.layers[ownLayer].exclusionsOnly = true
	}
	return ""
}

func (p *pass) parsePatterns(s *scope, patterns []string, source string) *ruleList {
	return p.parse([]byte(strings.Join(patterns, "\n")), source, s.repo.config.ignoreCase, true)
}
