package builder

import (
	"fmt"
	"strings"

	"github.com/codeindex-go/indexer/contextlib/chat"
	"github.com/codeindex-go/indexer/contextlib/entry"
	"github.com/codeindex-go/indexer/contextlib/feature"
	"github.com/codeindex-go/indexer/contextlib/internal/mask"
)

// The headings of the system message.
const (
	headingPrompt       = "Instructions"
	headingAgentRules   = "Agent rules"
	headingProjectRules = "Project rules"
	headingSkills       = "Skills"
	headingProviders    = "Provider instructions"
)

type section struct{ source, text string }

func (b *build) collectSections(contributions []chat.Contribution) {
	add := func(source, heading string, paragraphs ...string) {
		text := joinParagraphs(paragraphs)
		if source != sourceProjectRules { // those were masked as entries
			text = mask.Text(text)
		}
		if text != "" {
			b.sections = append(b.sections, section{source, "# " + heading + "\n\n" + text})
		}
	}
	var project, skills, providers []string
	for _, e := range b.state.Entries {
		if rules, ok := e.(entry.ProjectRules); ok {
			project = append(project, renderRules(rules))
		}
	}
	if b.Flags.Has(feature.ListSkills) {
		skills = append(skills, renderSkills(b.state.Conversation.Skills))
	}
	for i, got := range contributions {
		if strings.TrimSpace(got.Instructions) == "" {
			continue
		}
		title := b.state.Providers[i].Name()
		if kind := b.state.Providers[i].Kind(); kind != title {
			title += " (" + kind + ")"
		}
		providers = append(providers, "## "+oneLine(title), got.Instructions)
	}
	add(sourcePrompt, headingPrompt, b.state.SystemPrompt)
	add(sourceAgentRules, headingAgentRules, b.state.AgentRules...)
	add(sourceProjectRules, headingProjectRules, project...)
	add(sourceSkills, headingSkills, skills...)
	add(sourceProviders, headingProviders, providers...)
}

func (b *build) systemMessage() string {
	texts := make([]string, len(b.sections))
	for i, s := range b.sections {
		texts[i] = s.text
	}
	return joinParagraphs(texts)
}

func joinParagraphs(paragraphs []string) string {
	var kept []string
	for _, paragraph := range paragraphs {
		if paragraph = strings.TrimSpace(paragraph); paragraph != "" {
			kept = append(kept, paragraph)
		}
	}
	return strings.ToValidUTF8(strings.Join(kept, "\n\n"), "\uFFFD")
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func renderRules(rules entry.ProjectRules) string {
	var parts []string
	if len(rules.Active) > 1 {
		parts = append(parts, "Where these files disagree, the later one wins.")
	}
	for _, file := range rules.Active {
		parts = append(parts, fmt.Sprintf("<%s path=%s>\n%s\n</%[1]s>", rulesTag, attribute(file.Path), escapeMarkup(strings.TrimSpace(file.Content))))
	}
	if len(rules.Other) > 0 {
		lines := []string{"Before you work in the directory of one of these rule files, read it:"}
		for _, path := range rules.Other {
			lines = append(lines, "- "+attribute(path))
		}
		parts = append(parts, strings.Join(lines, "\n"))
	}
	if len(parts) > 0 && rules.ScanStopped != "" {
		parts = append(parts, "The search for rule files stopped at "+oneLine(rules.ScanStopped)+", so there may be more.")
	}
	return joinParagraphs(parts)
}

func renderSkills(skills []entry.Skill) string {
	var out strings.Builder
	for _, skill := range skills {
		fmt.Fprintf(&out, "- %s: %s (%s)\n", oneLine(skill.Name), oneLine(skill.Description), oneLine(skill.Path))
	}
	return escapeMarkup(out.String())
}
