package query

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// How many mentions a word is worth, by where in a report it stands.
const (
	titleEmphasis = 6
	blockEmphasis = 0.5 // in pasted code or output
)

// templateNoise matches what a tracker's form leaves in a report: its comments, and the host of each link.
var templateNoise = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)<!--.*?-->|https?://[\w.-]+(/[\w.-]+/[\w.-]+/(blob|tree|issues|pull|commit)/\w+)?`)
})

func (p *parser) readReport() {
	title, body, _ := strings.Cut(p.Text, "\n")
	if strings.Contains(body, "<!--") || strings.Contains(body, "://") {
		body = templateNoise().ReplaceAllString(body, " ")
	}
	p.Title, p.emphasis = title, titleEmphasis
	p.read(title, false)
	for i := range p.Terms {
		p.Terms[i].InTitle = true
	}
	var prose, blocks strings.Builder
	fenced := false
	lines := slices.Collect(strings.Lines(body))
	for i, line := range lines {
		if !fenced && isHeading(line) || isEnvironment(lines, i) {
			continue
		}
		if strings.Count(line, "```") == 1 {
			fenced = !fenced
			continue
		}
		part := &prose
		if p.emphasis = 1; fenced {
			part, p.emphasis = &blocks, blockEmphasis
		}
		part.WriteString(line)
		p.read(line, false)
	}
	p.emphasis = 1
	// A model reads only the start of a long text, and weighs words by their count.
	p.Gist = strings.Repeat(title+"\n", 2) + prose.String() + blocks.String()
}

// isHeading reports whether a line is a short heading in Markdown, such as a form's "Expected behaviour".
func isHeading(line string) bool {
	line = strings.TrimSpace(line)
	marked := strings.HasPrefix(line, "##") || strings.HasPrefix(line, "**") && strings.HasSuffix(strings.TrimSuffix(line, ":"), "**")
	return marked && strings.Count(line, " ") < 8 && !strings.Contains(line, "`")
}

// isEnvironment reports whether a line is in a list of versions, such as "- OS: Linux" beside "- Python: 3.9".
func isEnvironment(lines []string, i int) bool {
	const reach = 3
	if !isSetting(lines[i]) {
		return false
	}
	settings, versions := 0, 0
	for _, line := range lines[max(0, i-reach):min(len(lines), i+reach+1)] {
		if isSetting(line) {
			if settings++; versionPattern().MatchString(line) {
				versions++
			}
		}
	}
	return settings > 2 && versions > 0
}

var versionPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\d\.\d|: (None|not installed)`) })

// isSetting reports whether a line is a short name and its value. An error's message is none.
func isSetting(line string) bool {
	name, _, ok := strings.Cut(line, ": ")
	if !ok {
		name, _, ok = strings.Cut(line, "==")
	}
	return ok && len(line) < 120 && len(strings.Fields(name)) <= 4 && !strings.ContainsAny(name, "(.") && !strings.HasSuffix(name, "rror") && !strings.HasSuffix(name, "Exception")
}
