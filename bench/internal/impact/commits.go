package impact

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/codeindex-go/indexer/chunker"
	"github.com/codeindex-go/indexer/internal/search/change"
	"github.com/codeindex-go/indexer/internal/search/filekind"
)

// mostFiles leaves out sweeping commits, in which some changed test is always hit.
const mostFiles = 10

// commit is one that changed source code and an existing test.
type commit struct {
	id     string
	source []string // changed, added or deleted
	tests  []string // changed
}

var testFile = regexp.MustCompile(`(^|/)test_[^/]*\.py$|_test\.(go|py)$|\.(test|spec)\.tsx?$`)

func isSource(file string) bool {
	return slices.Contains([]string{".go", ".py", ".ts", ".tsx"}, path.Ext(file)) && filekind.Of(file) == 0
}

func git(ctx context.Context, dir string, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	command := exec.CommandContext(ctx, "git", append([]string{"--literal-pathspecs", "-c", "core.quotePath=false"}, args...)...)
	command.Dir, command.Stderr = dir, &stderr
	output, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("git %s: %w: %s", strings.Join(args, " "), err, stderr.Bytes())
	}
	return output, nil
}

// latest returns the newest commits that qualify.
func latest(ctx context.Context, dir string, count int) (commits []commit, err error) {
	log, err := git(ctx, dir, "log", "--no-merges", "--no-renames", "--name-status", "--format=%x00%H", fmt.Sprint("-", 100*count))
	for entry := range strings.SplitSeq(string(log), "\x00") {
		lines := strings.FieldsFunc(entry, func(r rune) bool { return r == '\n' })
		if len(lines) == 0 || len(lines) > 1+mostFiles || len(commits) == count {
			continue
		}
		c := commit{id: lines[0]}
		for _, line := range lines[1:] {
			if status, file, _ := strings.Cut(line, "\t"); isSource(file) {
				c.source = append(c.source, file)
			} else if status == "M" && testFile.MatchString(file) {
				c.tests = append(c.tests, file)
			}
		}
		if len(c.source) > 0 && len(c.tests) > 0 {
			commits = append(commits, c)
		}
	}
	if err == nil && len(commits) < count {
		err = fmt.Errorf("only %d commits changed both code and a test; give a repository with more history", len(commits))
	}
	return commits, err
}

// checkOut leaves the commit's parent in the working tree, with only the commit's source code changed.
func (c commit) checkOut(ctx context.Context, dir string) error {
	if _, err := git(ctx, dir, "checkout", "--quiet", "--force", "--detach", c.id+"^"); err != nil {
		return err
	}
	_, err := git(ctx, dir, append([]string{"restore", "--staged", "--worktree", "--source", c.id, "--"}, c.source...)...)
	return err
}

// changedCases returns the path and name of each existing symbol that the commit edited in its tests.
func (c commit) changedCases(ctx context.Context, dir string) (cases [][2]string, err error) {
	cutter := chunker.New()
	defer cutter.Close()
	for _, test := range c.tests {
		var file change.File
		if file.Old, err = git(ctx, dir, "cat-file", "blob", c.id+"^:"+test); err != nil {
			return nil, err
		}
		if file.New, err = git(ctx, dir, "cat-file", "blob", c.id+":"+test); err != nil {
			return nil, err
		}
		language := chunker.Detect(test, nil)
		for _, s := range file.Symbols(cutter.Chunk(language, file.Old).Symbols, cutter.Chunk(language, file.New).Symbols) {
			isCase := s.Kind == "test" || s.Kind != "class" && strings.HasPrefix(strings.ToLower(s.Name), "test")
			if isCase && s.Change != change.Added {
				cases = append(cases, [2]string{test, s.Qualified()})
			}
		}
	}
	return cases, nil
}
