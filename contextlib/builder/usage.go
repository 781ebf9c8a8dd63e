package builder

import (
	"slices"
	"strings"

	"github.com/codeindex-go/indexer/contextlib/chat"
	"github.com/codeindex-go/indexer/contextlib/feature"
	"github.com/codeindex-go/indexer/contextlib/internal/warn"
)

// Usage is how much of the budget a request takes. Sources and Cuts need ContextWindowUsageV2.
type Usage struct {
	Budget int `json:"budget"`
	Total  int `json:"total"`
	// Sources adds up to Total, in the order of the request.
	Sources []Share `json:"sources,omitempty"`
	Cuts    []Cut   `json:"cuts,omitempty"`
}

// Share is the tokens of one source: tools, system_prompt, agent_rules,
// project_rules, skills, providers, memory, conversation, tool_results,
// attachments, environment, fragments, task, or the framing around them.
type Share struct {
	Source string `json:"source"`
	Tokens int    `json:"tokens"`
}

// Cut is something that was shortened or left out.
type Cut struct {
	Source string `json:"source"`
	What   string `json:"what"`
	Why    string `json:"why"`
	Tokens int    `json:"tokens"` // that it saved
}

const (
	sourceFraming      = "framing"
	sourceTools        = "tools"
	sourcePrompt       = "system_prompt"
	sourceAgentRules   = "agent_rules"
	sourceProjectRules = "project_rules"
	sourceSkills       = "skills"
	sourceProviders    = "providers"
	sourceConversation = "conversation"
	sourceToolResults  = "tool_results"
	sourceAttachments  = "attachments"
	sourceTask         = "task"
)

// fixedShares prices the tools and the system message.
func (b *build) fixedShares(system string) []Share {
	shares := []Share{{sourceFraming, requestOverhead}}
	for _, tool := range b.tools {
		spec := tool.Spec()
		shares = addShare(shares, sourceTools, callOverhead+b.CountTokens(spec.Name)+b.CountTokens(spec.Description)+b.CountTokens(string(spec.Schema)))
	}
	if system == "" {
		return shares
	}
	shares[0].Tokens += messageOverhead
	// The sections' counts need not add up to that of the joined text, so the last one gets the remainder.
	left := b.CountTokens(system)
	for i, s := range b.sections {
		tokens := left
		if i < len(b.sections)-1 {
			tokens = min(b.CountTokens(s.text+"\n\n"), left)
		}
		shares, left = append(shares, Share{s.source, tokens}), left-tokens
	}
	return shares
}

func addShare(shares []Share, source string, tokens int) []Share {
	i := slices.IndexFunc(shares, func(s Share) bool { return s.Source == source })
	if i < 0 {
		return append(shares, Share{source, tokens})
	}
	shares[i].Tokens += tokens
	return shares
}

func (b *build) sourceOf(it *item) string {
	switch {
	case it == b.task:
		return sourceTask
	case strings.HasPrefix(it.Origin, originProvider):
		return sourceProviders
	case it.Role == chat.ToolResult || it.Origin == originObservation:
		return sourceToolResults
	case it.Origin == originAttachment:
		return sourceAttachments
	case it.Origin == originMemory || it.Origin == originEnvironment || it.Origin == originFragments:
		return it.Origin
	}
	return sourceConversation
}

func (b *build) usage(fixed []Share) Usage {
	usage, saved := Usage{Budget: b.MaxTokens, Total: b.total, Sources: slices.Clone(fixed)}, 0
	for _, it := range b.items {
		if !it.gone {
			usage.Sources = addShare(usage.Sources, b.sourceOf(it), it.cost)
		}
		usage.Cuts, saved = append(usage.Cuts, it.cuts...), saved+it.saved
	}
	if b.wasOver {
		warn.Add(&b.warnings, warn.Budget, "", "%d tokens were cut to fit the budget of %d", saved, b.MaxTokens)
	}
	if !b.Flags.Has(feature.ContextWindowUsageV2) {
		usage.Sources, usage.Cuts = nil, nil
	}
	return usage
}
