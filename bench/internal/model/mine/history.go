package mine

import (
	"bytes"
	"context"
	"regexp"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"
)

const (
	maxCommits = 8000 // the newest are read
	// A commit that changes more is not described by one line.
	maxChangedFiles, maxChangedLines = 3, 150
	contextLines                     = 5
	maxChangeSize                    = 2000 // bytes, as of a fragment
)

var (
	// chores change code without changing what it does.
	chores = regexp.MustCompile(`^(merge|revert|bump|release|version|chore|docs?|tests?|ci|build|style|wip)\b|` +
		`\b(typos?|lint\w*|whitespace|clean ?up|rubocop|clippy|gofmt|prettier|spelling|unused|review|copyright|indentation|javadoc|changelog)\b`)
	// subjectTags are a ticket's number or a conventional commit's type.
	subjectTags = regexp.MustCompile(`^(\[[^]]*\]|[A-Z]+-\d+|(fix|feat|refactor|perf)(\([^)]*\))?!?:)[:. ]*`)
)

type commit struct {
	subject, reason string
	files           []changedFile
}

type changedFile struct {
	path, before, after string
	isChangelog         bool
	added               []string
	excerpt             string
}

// historyPairs describes changes by their commits. The source is today's.
func historyPairs(ctx context.Context, gitDir, revision string, source []Fragment) ([]Pair, error) {
	commits, err := smallCommits(ctx, gitDir, revision)
	if err != nil {
		return nil, err
	}
	var ids []string
	var files []*changedFile
	for _, c := range commits {
		for i, f := range c.files {
			ids, files = append(ids, f.after, f.before), append(files, &c.files[i])
		}
	}
	var after []byte
	err = readBlobs(ctx, gitDir, ids, func(i int, data []byte) {
		if f := files[i/2]; i%2 == 0 {
			after = data
		} else if data != nil || strings.Trim(f.before, "0") == "" {
			f.added, f.excerpt = compare(data, after)
		}
	})
	if err != nil {
		return nil, err
	}
	var pairs []Pair
	owners := lineOwners(source)
	for _, c := range commits {
		pairs = c.appendPairs(pairs, source, owners)
	}
	return pairs, nil
}

func (c *commit) appendPairs(pairs []Pair, source []Fragment, owners map[uint64]int) []Pair {
	var change Fragment
	var added []string
	var entry string
	for _, f := range c.files {
		switch {
		case f.isChangelog && len(f.added) <= 3:
			entry = description(strings.TrimLeft(strings.Join(f.added, "\n"), "-*+ "), 4)
		case !f.isChangelog && f.excerpt != "":
			added = append(added, f.added...)
			if len(change.Text) < maxChangeSize/2 {
				change.Path, change.Text = f.path, change.Text+f.excerpt
			}
		}
	}
	if len(added) > maxChangedLines {
		return pairs
	}
	pairs = appendPair(pairs, Commit, c.subject, change.Text, change)
	pairs = appendPair(pairs, Reason, c.reason, change.Text, change)
	pairs = appendPair(pairs, Changelog, entry, change.Text, change)

	votes, best := map[int]int{}, -1
	for _, line := range added {
		if at, ok := owners[xxh3.HashString(line)]; ok && at >= 0 {
			if votes[at]++; votes[at] > votes[best] {
				best = at
			}
		}
	}
	if best >= 0 && votes[best]*8 >= len(added) && source[best].Symbol != "" {
		pairs = appendPair(pairs, Survivor, c.subject, source[best].Text, source[best])
	}
	return pairs
}

// lineOwners maps the hash of each longer line to its fragment, or to -1 if several have it.
func lineOwners(source []Fragment) map[uint64]int {
	owners := map[uint64]int{}
	for i, f := range source {
		for line := range strings.Lines(f.Text) {
			if line = strings.TrimSpace(line); len(line) >= 20 {
				hash := xxh3.HashString(line)
				if at, seen := owners[hash]; seen && at != i {
					owners[hash] = -1
				} else {
					owners[hash] = i
				}
			}
		}
	}
	return owners
}

// smallCommits returns the commits with a telling subject that change few source files.
func smallCommits(ctx context.Context, gitDir, revision string) ([]*commit, error) {
	log, err := git(ctx, gitDir, "", "log", "--no-merges", "-z", "--format=%H%n%s%n%b", "-n", strconv.Itoa(2*maxCommits), revision, "--")
	if err != nil {
		return nil, err
	}
	byID := map[string]*commit{}
	var ids strings.Builder
	for record := range strings.SplitSeq(log, "\x00") {
		id, message, _ := strings.Cut(record, "\n")
		subject, body, _ := strings.Cut(message, "\n")
		if len(byID) == maxCommits {
			break
		}
		subject = description(subjectTags.ReplaceAllString(subject, ""), 3)
		if subject != "" && !chores.MatchString(strings.ToLower(subject)) {
			byID[id] = &commit{subject: subject}
			if !strings.HasPrefix(body, "*") { // A squashed merge lists its commits.
				byID[id].reason = description(body, 6)
			}
			ids.WriteString(id + "\n")
		}
	}
	// Comparing trees alone is cheap. Only the commits that pass have their files read.
	raw, err := git(ctx, gitDir, ids.String(), "diff-tree", "--stdin", "-r", "--root", "--no-renames", "--diff-filter=AM")
	if err != nil {
		return nil, err
	}
	var all, small []*commit
	for line := range strings.Lines(raw) {
		meta, name, isFile := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		if !isFile {
			all = append(all, byID[meta])
			continue
		}
		if c := all[len(all)-1]; len(c.files) <= maxChangedFiles {
			if class, fields := classify(name), strings.Fields(meta); class == sourceFile || class == changelogFile {
				c.files = append(c.files, changedFile{path: name, before: fields[2], after: fields[3], isChangelog: class == changelogFile})
			}
		}
	}
	for _, c := range all {
		if n := len(c.files); n > 0 && n <= maxChangedFiles && (n > 1 || !c.files[0].isChangelog) {
			small = append(small, c)
		}
	}
	return small, nil
}

// compare returns the lines that only the later version has, and the start of an
// excerpt that shows them in context. A line that only moved is no change.
func compare(before, after []byte) (added []string, excerpt string) {
	before, after = trimCommon(before, after)
	old := map[uint64]bool{}
	for line := range bytes.Lines(before) {
		old[xxh3.Hash(bytes.TrimSpace(line))] = true
	}
	lines := bytes.SplitAfter(after, []byte("\n"))
	var out []byte
	next := 0
	for i, line := range lines {
		line = bytes.TrimSpace(line)
		if len(line) == 0 || old[xxh3.Hash(line)] {
			continue
		}
		added = append(added, string(line))
		if isImport(line) {
			continue
		}
		for next = max(next, i-contextLines); next <= min(i+contextLines, len(lines)-1) && len(out)+len(lines[next]) <= maxChangeSize; next++ {
			out = append(out, lines[next]...)
		}
	}
	return added, string(out)
}

// trimCommon drops most of the start and end that two versions share, and leaves
// enough for context. It cuts both at the same place, so no line seems new.
func trimCommon(a, b []byte) ([]byte, []byte) {
	const step, kept = 256, 1024
	for min(len(a), len(b)) >= kept && bytes.Equal(a[:kept], b[:kept]) {
		a, b = a[step:], b[step:]
	}
	for min(len(a), len(b)) >= kept && bytes.Equal(a[len(a)-kept:], b[len(b)-kept:]) {
		a, b = a[:len(a)-step], b[:len(b)-step]
	}
	return a, b
}

func isImport(line []byte) bool {
	switch word, _, _ := bytes.Cut(line, []byte(" ")); string(word) {
	case "import", "from", "use", "using", "#include", "require":
		return true
	}
	return false
}
