package quality

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/codeindex-go/indexer/internal/search/filekind"
	"github.com/codeindex-go/indexer/internal/search/query"
)

// A fix's message is a query for the functions that it changed. All are asked of
// one older revision, which holds none of the fixes' own words.
const (
	historyCommits    = 800
	mostChanged       = 3 // functions
	longMessages      = 30
	shortMessages     = 15
	shortestAnchor    = 16 // bytes of a line that is to be recognised in the older revision
	fixPattern        = `fix|bug|crash|wrong|broken|incorrect|fail|regress|prevent|avoid`
	commitSeparator   = "\x01"
	messageTerminator = "\x02"
)

var (
	choreSubject = regexp.MustCompile(`(?i)typo|spell|lint|format|style|warning|comment|\bdocs?\b|\btests?\b|\bci\b|revert|refactor|clean|review|clippy`)
	messageNoise = regexp.MustCompile(`(?im)^[a-z-]+-(by|id): .*$|^ok .*$|^[a-z]+(\([^)]*\))?!?: |https?://\S+|\(?#\d+\)?`)
)

func (w *workspace) history(ctx context.Context, from *corpus) (*corpus, error) {
	return w.derived(from, "history", func(c *corpus, inside string) error {
		listed, err := git(ctx, from.dir, "rev-list", "--first-parent", fmt.Sprint("--max-count=", 2*historyCommits), "HEAD")
		if err != nil {
			return err
		}
		revisions := strings.Fields(listed)
		base := revisions[len(revisions)/2]
		top, err := w.checkout(ctx, from.name, "origin", base)
		if err != nil {
			return err
		}
		c.dir = filepath.Join(append([]string{top}, strings.Split(filepath.ToSlash(inside), "/")[2:]...)...) // below revision/name
		log, err := git(ctx, from.dir, "log", "--no-merges", "--no-renames", "--diff-filter=M", "--relative", "-U1", "-i", "-E", "--grep="+fixPattern,
			"--reverse", "--format="+commitSeparator+"%B"+messageTerminator, base+"..HEAD", "--", ".")
		if err != nil {
			return err
		}
		room := map[bool]int{true: longMessages, false: shortMessages}
		for commit := range strings.SplitSeq(log, commitSeparator) {
			message, patch, _ := strings.Cut(commit, messageTerminator)
			subject, _, _ := strings.Cut(message, "\n")
			message = strings.TrimSpace(messageNoise.ReplaceAllString(message, ""))
			long := query.Parse(message).Kind == query.Report
			if room[long] == 0 || len(strings.Fields(message)) < fewestWords || choreSubject.MatchString(subject) {
				continue
			}
			if functions := functionsHolding(c.dir, changedLines(c.dir, patch)); len(functions) > 0 && len(functions) <= mostChanged {
				c.cases = append(c.cases, &labelled{suite: historySuite, query: message, targets: functions})
				room[long]--
			}
		}
		return nil
	})
}

// changedLines finds the lines of a later patch in dir's source files, by their text. It is empty for a sweeping patch.
func changedLines(dir, patch string) (lines []target) {
	const mostHunks = 8
	hunks := slices.DeleteFunc(hunksOf(patch), func(h hunk) bool { return filekind.Of(h.path) != 0 })
	if len(hunks) > mostHunks {
		return nil
	}
	for _, h := range hunks {
		data, _ := os.ReadFile(filepath.Join(dir, h.path)) // a file that came later has no lines
		for _, anchor := range slices.Concat(h.removed, h.context) {
			if text := string(data); len(anchor) >= shortestAnchor && strings.Count(text, anchor) == 1 {
				before, _, _ := strings.Cut(text, anchor)
				line := 1 + strings.Count(before, "\n")
				lines = append(lines, target{h.path, line, line})
				break
			}
		}
	}
	return lines
}

// hunk is a part of a unified diff, as it concerns the old file.
type hunk struct {
	path             string
	removed, context []string // trimmed
	changed          []target // each removed line, and the line above each insertion
}

func hunksOf(patch string) (hunks []hunk) {
	path, next, inHunk := "", 0, false
	for line := range strings.Lines(patch) {
		switch {
		case strings.HasPrefix(line, "diff "):
			path, inHunk = "", false
		case strings.HasPrefix(line, "--- a/"):
			path, inHunk = strings.TrimSpace(line[len("--- a/"):]), false
		case strings.HasPrefix(line, "@@ -") && path != "":
			_, err := fmt.Sscanf(line, "@@ -%d", &next)
			hunks, inHunk = append(hunks, hunk{path: path}), err == nil
		case inHunk:
			h := &hunks[len(hunks)-1]
			switch line[0] {
			case ' ':
				h.context, next = append(h.context, strings.TrimSpace(line)), next+1
			case '-':
				h.removed, h.changed, next = append(h.removed, strings.TrimSpace(line[1:])), append(h.changed, target{path, next, next}), next+1
			case '+':
				if above := (target{path, max(1, next-1), max(1, next-1)}); !slices.Contains(h.changed, above) {
					h.changed = append(h.changed, above)
				}
			}
		}
	}
	return hunks
}
