package walk

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/codeindex-go/indexer/internal/files/regular"
)

// maxRuleFileSize is git's own limit for an ignore file.
const maxRuleFileSize = 100 << 20

const (
	untrackedLeftOut = "the untracked files that it covers are left out until it is readable"
	rulesNotApplied  = "its rules do not apply until it is a readable file"
)

// readRuleFile returns a file's content, and its real path if it is a link. What
// is missing or is no regular file holds no rules. An error means that there may be some.
func (p *pass) readRuleFile(path string) (content []byte, target string, err error) {
	target = path
	file, err := regular.Open(path)
	if errors.Is(err, regular.ErrNotRegular) {
		for _, hop := range LinkTargets(path) {
			p.dependOn(hop)
		}
		if target, err = filepath.EvalSymlinks(path); err == nil {
			file, err = regular.Open(target)
		}
		if err != nil && !errors.Is(err, os.ErrPermission) && !isExhaustion(err) {
			if target != os.DevNull {
				p.trouble(path, err, rulesNotApplied)
			}
			return nil, path, nil
		}
	}
	if err == nil {
		content, err = readAll(file, maxRuleFileSize)
		_ = file.Close()
		return content, target, err
	}
	if isGone(err) {
		return nil, path, nil
	}
	if _, statErr := os.Lstat(path); statErr != nil { // such as in another user's home: nothing says that there is a file
		p.trouble(path, err, rulesNotApplied)
		return nil, path, nil //nolint:nilerr // it is a warning
	}
	return nil, path, err
}

// unreadableRules warns of an ignore file, and returns the reason for what it covers.
func (p *pass) unreadableRules(file, source string, err error, consequence string) (skip string) {
	p.trouble(file, err, consequence)
	return fmt.Sprintf("unreadable ignore file %s: %v", source, cause(err))
}

// readGitFile reads one of git's files that holds no patterns. Git too goes on without it.
func (p *pass) readGitFile(path string) []byte {
	content, _, err := p.readRuleFile(path)
	if err != nil {
		p.trouble(path, err, rulesNotApplied)
	}
	return content
}

func (p *pass) readLine(path string) string {
	return strings.TrimRight(string(p.readGitFile(path)), "\r\n")
}

// parse is parseRules, but for content that an earlier pass has parsed.
func (p *pass) parse(content []byte, source string, fold, quote bool) *ruleList {
	if p.whole || len(content) == 0 {
		return parseRules(content, source, fold, quote)
	}
	return p.walker.parsed.parse(content, parseKey{source, fold, quote})
}
