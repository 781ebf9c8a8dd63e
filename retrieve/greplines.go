package retrieve

import (
	"bytes"
	"cmp"
	"context"
	"iter"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
	"unsafe"

	"github.com/codeindex-go/indexer/internal/files/secrets"
	"github.com/codeindex-go/indexer/internal/search/pattern"
)

// scanners finds the matches in several files at once.
type scanners struct{ sync.Pool }

func newScanners(ctx context.Context, p *pattern.Pattern, q GrepQuery) *scanners {
	return &scanners{sync.Pool{New: func() any { return newFileScanner(ctx, p, q) }}}
}

// scan counts the matches of each file, and returns up to room of each.
func (s *scanners) scan(ctx context.Context, corpus Corpus, files []File, room int) (counts []int, lines [][]MatchingLine, err error) {
	counts, lines = make([]int, len(files)), make([][]MatchingLine, len(files))
	err = corpus.Texts(ctx, files, func(i int, text []byte) {
		scanner := s.Get().(*fileScanner)
		defer s.Put(scanner)
		counts[i], lines[i] = scanner.scan(files[i], text, room)
	})
	return counts, lines, cmp.Or(err, ctx.Err())
}

// fileScanner finds the matches in a file, for one goroutine.
type fileScanner struct {
	GrepQuery
	pattern *pattern.Pattern
	matcher *pattern.Matcher
	lines   [][2]int
}

func newFileScanner(ctx context.Context, p *pattern.Pattern, q GrepQuery) *fileScanner {
	if q.Before, q.After = cmp.Or(q.Before, q.Context), cmp.Or(q.After, q.Context); q.FilesOnly {
		q.PerFile, q.OnlyMatching = 1, false
	}
	if q.OnlyMatching || q.FilesOnly || q.Count {
		q.Before, q.After = 0, 0
	}
	return &fileScanner{GrepQuery: q, pattern: p, matcher: p.NewMatcher(ctx)}
}

// scan counts a file's matches, and returns as many as there is room for. It keeps nothing of text.
func (s *fileScanner) scan(file File, text []byte, room int) (count int, found []MatchingLine) {
	// A secret is blanked before the pattern runs. Were it only masked afterwards, a series of patterns could spell it out.
	if s.pattern.TakesBlank {
		s.collect(s.matcher.Likely(text), 0)
	} else {
		s.collect(s.matcher.Lines(text), s.PerFile)
	}
	if len(s.lines) == 0 {
		return 0, nil
	}
	place := file.Span(0, 0)
	searched := s.withoutSecrets(place.Path, text)
	if s.pattern.TakesBlank || searched != nil {
		s.collect(s.matcher.Lines(orElse(searched, text)), s.PerFile)
	}
	if s.FilesOnly || s.Count {
		room = 0
	}
	if len(s.lines) == 0 || room == 0 && !s.OnlyMatching {
		return len(s.lines), nil
	}
	var shown []string // the masked lines, if there is a secret
	if searched != nil {
		masked, _ := secrets.Mask(place.Path, string(text))
		shown = strings.Split(masked, "\n")
	}
	searched = orElse(searched, text)
	symbols, number, counted := symbolWalk{rest: file.Symbols()}, 1, 0
	slices.SortStableFunc(symbols.rest, func(a, b Symbol) int { return a.StartLine - b.StartLine })
	for i, bounds := range s.lines {
		number, counted = number+bytes.Count(text[counted:bounds[0]], []byte{'\n'}), bounds[0]
		if !s.OnlyMatching && len(found) == room {
			return len(s.lines), found
		}
		line := searched[bounds[0]:bounds[1]]
		match := MatchingLine{Repo: place.Repo, Path: place.Path, Line: number, Symbol: symbols.at(number)}
		for _, span := range s.matcher.Spans(line, !s.OnlyMatching) {
			if s.OnlyMatching && span[0] == span[1] {
				continue
			}
			if count++; len(found) == room {
				continue
			}
			match.Column, match.Text = span[0]+1, string(line)
			if match.Redacted = shown != nil && shown[number-1] != string(text[bounds[0]:bounds[1]]); match.Redacted {
				match.Text, span = shown[number-1], spanIn(shown[number-1], line[span[0]:span[1]])
			}
			if s.OnlyMatching {
				match.Text, span[0] = match.Text[span[0]:span[1]], 0
			}
			match.Text = clip(match.Text, span[0], s.Width)
			match.Before, match.After = s.around(text, shown, i, number)
			found = append(found, match)
		}
	}
	return count, found
}

func orElse(text, otherwise []byte) []byte {
	if text == nil {
		return otherwise
	}
	return text
}

func (s *fileScanner) collect(lines iter.Seq2[int, int], most int) {
	s.lines = s.lines[:0]
	for start, end := range lines {
		if s.lines = append(s.lines, [2]int{start, end}); len(s.lines) == most {
			break
		}
	}
}

// withoutSecrets returns a copy of text with its secrets blanked. It returns nil if the collected lines, and those shown with them, hold none.
func (s *fileScanner) withoutSecrets(path string, text []byte) (blanked []byte) {
	const bytesPerLine = 4 << 10 // about what it takes to check one line in its surroundings
	whole := unsafe.String(unsafe.SliceData(text), len(text))
	hasSecret := func(line [2]int) bool {
		_, found := secrets.MaskPart(path, whole[line[0]:line[1]], func() (string, int) { return whole, line[0] })
		return found
	}
	if s.Before+s.After == 0 && len(s.lines)*bytesPerLine < len(text) && !slices.ContainsFunc(s.lines, hasSecret) {
		return nil
	}
	for _, span := range secrets.Find(path, whole) {
		if blanked == nil {
			blanked = slices.Clone(text)
		}
		at := span.Start
		for part := range strings.Lines(whole[span.Start:span.End]) {
			if value := strings.TrimSpace(part); !s.pattern.Spells(value) {
				copy(blanked[at+strings.Index(part, value):], bytes.Repeat([]byte{pattern.Blank}, len(value)))
			}
			at += len(part)
		}
	}
	return blanked
}

// spanIn returns where a match stands in its masked line, or else all of that.
func spanIn(masked string, match []byte) [2]int {
	if at := strings.Index(masked, string(match)); at >= 0 {
		return [2]int{at, at + len(match)}
	}
	return [2]int{0, len(masked)}
}

// around returns the lines before and after the i-th match, up to its neighbours.
func (s *fileScanner) around(text []byte, shown []string, i, number int) (before, after []string) {
	if s.Before+s.After == 0 {
		return nil, nil
	}
	from, to := 0, len(text)
	if i > 0 {
		from = s.lines[i-1][1] + 1
	}
	if i+1 < len(s.lines) {
		to = s.lines[i+1][0]
	}
	display := func(line []byte, number int) string {
		if shown != nil {
			return clip(shown[number-1], 0, s.Width)
		}
		return clip(string(line), 0, s.Width)
	}
	for end := s.lines[i][0]; end > from && len(before) < s.Before; {
		start := bytes.LastIndexByte(text[:end-1], '\n') + 1
		before, end = append(before, display(text[start:end-1], number-1-len(before))), start
	}
	slices.Reverse(before)
	for line := range bytes.Lines(text[min(s.lines[i][1]+1, to):to]) {
		if len(after) == s.After {
			break
		}
		after = append(after, display(bytes.TrimSuffix(line, []byte{'\n'}), number+1+len(after)))
	}
	return before, after
}

// clip cuts a line to about width bytes that hold an offset, and marks the cuts. A width of 0 is none.
func clip(line string, offset, width int) string {
	if width == 0 || len(line) <= width {
		return line
	}
	start := min(max(offset-width/4, 0), len(line)-width)
	end := start + width
	for start > 0 && !utf8.RuneStart(line[start]) {
		start--
	}
	for end < len(line) && !utf8.RuneStart(line[end]) {
		end++
	}
	return strings.Repeat("…", min(start, 1)) + line[start:end] + strings.Repeat("…", min(len(line)-end, 1))
}

// symbolWalk names the symbol around each of a rising series of lines.
type symbolWalk struct {
	rest, open []Symbol // those that start after the last line, in order, and those around it
	last       Symbol
	name       string
}

func (w *symbolWalk) at(line int) string {
	w.open = slices.DeleteFunc(w.open, func(s Symbol) bool { return s.EndLine < line })
	for ; len(w.rest) > 0 && w.rest[0].StartLine <= line; w.rest = w.rest[1:] {
		if w.rest[0].EndLine >= line {
			w.open = append(w.open, w.rest[0])
		}
	}
	if around, _ := symbolAround(w.open, line); around != w.last {
		w.last = around
		w.name, _ = secrets.Mask("", around.Qualified())
	}
	return w.name
}
