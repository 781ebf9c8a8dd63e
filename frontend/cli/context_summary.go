package cli

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/codeindex-go/indexer/contextlib/builder"
	"github.com/codeindex-go/indexer/contextlib/entry"
	"github.com/codeindex-go/indexer/internal/render"
	"github.com/codeindex-go/indexer/retrieve"
	"github.com/codeindex-go/indexer/verbs"
)

func toolNames(request *builder.Request) []string {
	names := make([]string, len(request.Tools))
	for i, tool := range request.Tools {
		names[i] = tool.Spec().Name
	}
	return names
}

func transcript(request *builder.Request) string {
	parts := make([]string, len(request.Messages))
	for i, m := range request.Messages {
		parts[i] = fmt.Sprintf("=== %s\n%s\n", m.Role, render.Safe(m.Text))
	}
	return strings.Join(parts, "\n")
}

// summary is a request for people: what went in, and each source's share.
type summary struct {
	strings.Builder
	style verbs.Style
	pwd   string
	label string // of the last row
}

func summarize(request *builder.Request, style verbs.Style) string {
	s := &summary{style: style}
	for _, e := range request.Entries {
		s.entry(e)
	}
	if len(request.Tools) > 0 {
		s.row("tools", "%s", strings.Join(toolNames(request), ", "))
	}
	for _, warning := range request.Warnings {
		if warning.Topic == topicRuleScan {
			s.row("note", "%s", warning.Reason)
		}
	}
	s.usage(request.Usage)
	return s.String()
}

// row shows its label unless the row before has the same.
func (s *summary) row(label, format string, args ...any) {
	shown := fmt.Sprintf("%-14s", label)
	if label == s.label {
		shown = strings.Repeat(" ", len(shown))
	} else if s.style.Colour {
		shown = "\x1b[1m" + shown + "\x1b[0m"
	}
	s.label = label
	fmt.Fprintf(s, "%s %s\n", shown, render.SafeLine(strings.TrimRight(fmt.Sprintf(format, args...), " ")))
}

// near shortens a path below the working directory.
func (s *summary) near(path string) string {
	if rel, err := filepath.Rel(s.pwd, path); err == nil && filepath.IsLocal(rel) {
		return filepath.ToSlash(rel)
	}
	return path
}

func redactedNote(redacted bool) string {
	if redacted {
		return " (redacted)"
	}
	return ""
}

func (s *summary) entry(e entry.Entry) {
	switch e := e.(type) {
	case entry.Directory:
		s.pwd = e.Pwd
		s.row("directory", "%s (%s)", e.Pwd, map[bool]string{true: "indexed", false: "not indexed"}[e.Indexed])
	case entry.Git:
		s.row("git", "%s at %s", cmp.Or(e.Branch, "detached"), cmp.Or(e.Head[:min(len(e.Head), 12)], "no commit yet"))
	case entry.ProjectRules:
		for _, file := range e.Active {
			s.row("rules", "%s%s", s.near(file.Path), redactedNote(file.Redacted))
		}
		for _, path := range e.Other {
			s.row("rules", "%s (path only)", s.near(path))
		}
	case entry.CurrentTime:
		s.row("time", "%s", e.Time.Format("2006-01-02 15:04:05 -07:00"))
	case entry.ExecutionEnvironment:
		s.row("system", "%s, %s %s", cmp.Or(e.Distribution, e.OS), e.Shell, e.ShellVersion)
	case entry.Codebase:
		s.row("codebases", "%s (%s)", e.Name, e.Path)
	case entry.Skills:
		for _, skill := range e.Skills {
			s.row("skills", "%s (%s)", skill.Name, s.near(skill.Path))
		}
	case entry.File:
		if e.EndLine > 0 {
			e.Path += fmt.Sprintf(":%d-%d", max(e.StartLine, 1), e.EndLine)
		}
		s.row("attachments", "%s%s", s.near(e.Path), redactedNote(e.Redacted))
	case entry.Image:
		s.row("attachments", "%s (%s, %s)", s.near(e.Path), e.MediaType, render.Bytes(int64(len(e.Data))))
	case entry.Reference:
		s.row("references", "%s %s", e.Text, map[bool]string{true: "(unresolved)"}[e.Error != ""])
	case entry.Fragments:
		label := map[bool]string{true: "code, outline", false: "code"}[e.Mode == retrieve.Outline]
		for _, f := range e.Fragments {
			s.row(label, "%s:%d-%d  %s%s", s.near(filepath.Join(f.Repo, f.Path)), f.StartLine, f.EndLine, f.Symbol, redactedNote(f.Redacted))
		}
	}
}

func (s *summary) usage(usage builder.Usage) {
	const barWidth = 30
	s.WriteString("\n")
	s.row("total", "%6d tokens of %d (%.1f%%)", usage.Total, usage.Budget, 100*float64(usage.Total)/float64(usage.Budget))
	largest := 1
	for _, share := range usage.Sources {
		largest = max(largest, share.Tokens)
	}
	for _, share := range slices.SortedStableFunc(slices.Values(usage.Sources), func(a, b builder.Share) int { return b.Tokens - a.Tokens }) {
		bar := strings.Repeat("█", (barWidth*share.Tokens+largest/2)/largest)
		s.row(strings.ReplaceAll(share.Source, "_", " "), "%6d %5.1f%%  %s", share.Tokens, 100*float64(share.Tokens)/float64(usage.Budget), bar)
	}
	for _, cut := range usage.Cuts {
		s.row("cut", "%6d %s: %s", cut.Tokens, s.near(cut.What), cut.Why)
	}
}
