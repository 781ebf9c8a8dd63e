package change

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/sourcegraph/go-diff/diff"
)

// Patch is the part of a unified diff that is about one file.
type Patch struct {
	Path    string
	OldPath string // if it is renamed

	creates, deletes bool
	hunks            []hunk
}

// The versions that a hunk has.
const (
	before = iota
	after
)

type hunk [2]struct {
	start   int // the index of its first line in the file
	lines   []string
	changed []int // indexes of lines: where this version has a line that the other lacks, or lacks one
}

const devNull = "/dev/null"

// ParsePatch reads the output of git diff, git format-patch or diff -u.
func ParsePatch(text string) (patches []Patch, err error) {
	files, err := diff.ParseMultiFileDiff([]byte(text))
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		if file.NewName == "" {
			continue // diff -r says that only one directory has it
		}
		old, current := withoutPrefixes(file.OrigName, file.NewName)
		p := Patch{Path: current, creates: old == devNull, deletes: current == devNull}
		if p.deletes {
			p.Path = old
		} else if slices.ContainsFunc(file.Extended, func(line string) bool { return strings.HasPrefix(line, "rename from ") }) {
			p.OldPath = old
		}
		for _, parsed := range file.Hunks {
			h, ok := newHunk(parsed)
			if !ok {
				return nil, fmt.Errorf("the hunk at line %d of %q does not have the lines that its head counts", parsed.NewStartLine, p.Path)
			}
			p.hunks = append(p.hunks, h)
		}
		if len(file.Hunks)+len(file.Extended) == 0 || len(file.Hunks) == 0 && slices.ContainsFunc(file.Extended, isCombined) {
			return nil, fmt.Errorf("%q has no hunk of a unified diff", p.Path)
		}
		patches = append(patches, p)
	}
	if len(patches) == 0 && strings.TrimSpace(text) != "" {
		return nil, errors.New("it names no file in --- and +++ lines")
	}
	return patches, nil
}

func isCombined(line string) bool {
	return strings.HasPrefix(line, "diff --cc ") || strings.HasPrefix(line, "diff --combined ")
}

// withoutPrefixes drops git's a/ and b/, or the two directories that diff compared.
func withoutPrefixes(old, current string) (string, string) {
	oldTop, oldRest, _ := strings.Cut(old, "/")
	top, rest, _ := strings.Cut(current, "/")
	isLetter := func(top, rest string) bool { return len(top) == 1 && strings.ContainsAny(top, "abciow") && rest != "" }
	switch {
	case old == devNull && isLetter(top, rest):
		current = rest
	case current == devNull && isLetter(oldTop, oldRest):
		old = oldRest
	case oldTop != top && rest != "" && (oldRest == rest || isLetter(oldTop, oldRest) && isLetter(top, rest)):
		old, current = oldRest, rest
	}
	return path.Clean(old), path.Clean(current)
}

func newHunk(parsed *diff.Hunk) (h hunk, ok bool) {
	counts := [2]int{int(parsed.OrigLines), int(parsed.NewLines)}
	for side, line := range [2]int32{parsed.OrigStartLine, parsed.NewStartLine} {
		h[side].start = max(int(line)-min(max(counts[side], 0), 1), 0) // an empty side names the line before it
	}
	missing := func(side int) int { return counts[side] - len(h[side].lines) }
	for _, line := range linesOf(parsed.Body) {
		if missing(before) <= 0 && missing(after) <= 0 {
			break // a mail's signature follows
		}
		line = cmp.Or(line, " ") // an editor took the space
		for side, other := range [2]byte{'+', '-'} {
			if line[0] != ' ' {
				h[side].changed = append(h[side].changed, len(h[side].lines))
			}
			if line[0] != other {
				h[side].lines = append(h[side].lines, line[1:])
			}
		}
	}
	// Blank lines at the end of a patch are often lost.
	return h, missing(before) == missing(after) && missing(after) >= 0 && len(h[after].changed) > 0
}

// Fitted is a patch laid on a file.
type Fitted struct {
	File
	// Touched are the lines of the present text that the patch changes. Of those,
	// Guessed are from hunks that fit nowhere, and so are in neither version.
	Touched, Guessed []int
}

// Fit returns the versions of a file whose present text has the patch applied, or not yet.
// present is nil if there is no such file, and then only a patch that creates or deletes it fits.
func (p Patch) Fit(present []byte) (f Fitted, ok bool) {
	f.Path, f.OldPath = p.Path, p.OldPath
	lines := linesOf(present)
	if p.creates || p.deletes {
		text := present
		if present == nil {
			var all []string
			for _, h := range p.hunks {
				all = slices.Concat(all, h[before].lines, h[after].lines)
			}
			text = textOf(all)
		}
		if f.New = text; p.deletes {
			f.Old, f.New = text, nil
		}
		for i := range lines {
			f.Touched = append(f.Touched, i+1)
		}
		return f, true
	}
	if present == nil {
		return f, false
	}
	trimmed := make([]string, len(lines))
	for i, line := range lines {
		trimmed[i] = strings.TrimSpace(line)
	}
	side := after
	starts, score := p.locate(trimmed, after)
	if others, otherScore := p.locate(trimmed, before); slices.Compare(otherScore, score) > 0 {
		side, starts = before, others
	}
	var other []string
	done := 0
	for i, h := range p.hunks {
		start := starts[i]
		if start >= 0 {
			other = append(append(other, lines[done:start]...), h[1-side].lines...)
			done = start + len(h[side].lines)
		} else {
			start = h[side].start
		}
		for _, at := range h[side].changed {
			if f.Touched = append(f.Touched, start+at+1); starts[i] < 0 {
				f.Guessed = append(f.Guessed, start+at+1)
			}
		}
	}
	if f.Old, f.New = textOf(append(other, lines[done:]...)), present; side == before {
		f.Old, f.New = f.New, f.Old
	}
	return f, true
}

func textOf(lines []string) []byte { return []byte(strings.Join(lines, "\n") + "\n") }

// farthest is how many lines from its stated place a hunk is looked for.
const farthest = 2000

// locate returns where one version of each hunk starts in some lines, or -1. The score is higher for a better fit.
func (p Patch) locate(lines []string, side int) (starts, score []int) {
	var found, exact, matched, done, shift int
	for _, h := range p.hunks {
		want, start := h[side].lines, -1
		fits := func(at int) bool {
			return at >= done && at+len(want) <= len(lines) &&
				slices.EqualFunc(lines[at:at+len(want)], want, func(line, wanted string) bool { return line == strings.TrimSpace(wanted) })
		}
		for distance, near := 0, h[side].start+shift; distance <= farthest && start < 0; distance++ {
			if fits(near + distance) {
				start = near + distance
			} else if fits(near - distance) {
				start = near - distance
			}
		}
		if starts = append(starts, start); start >= 0 {
			found, matched, done, shift = found+1, matched+len(want), start+len(want), start-h[side].start
		}
		if start == h[side].start {
			exact++
		}
	}
	return starts, []int{found, exact, matched}
}
