package builder

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/codeindex-go/indexer/contextlib/chat"
	"github.com/codeindex-go/indexer/contextlib/feature"
	"github.com/codeindex-go/indexer/contextlib/internal/fileread"
	"github.com/codeindex-go/indexer/contextlib/internal/files"
	"github.com/codeindex-go/indexer/contextlib/internal/warn"
)

const (
	droppedMarker = "[Earlier messages were dropped here, to fit the context window.]"
	// longestSummary is in tokens.
	longestSummary = 2000
)

// condense replaces the oldest parts of a span by a summary or a marker, until
// the total is at most goal. Parts begin where starts says, which is never between a call and its result.
func (b *build) condense(ctx context.Context, goal int, span []*item, starts func([]*item, int) bool) {
	if !slices.ContainsFunc(span, func(it *item) bool { return it.Origin != originSummary }) {
		return
	}
	placeholder := chat.Message{Role: chat.User, Origin: originSummary, Text: droppedMarker, Masked: true}
	_, allowance := b.price(placeholder)
	most := min((b.MaxTokens-b.fixed)/8, longestSummary)
	summarize := b.Flags.Has(feature.SummarizationViaMessageReplacement) && most >= shortestOutput
	if summarize {
		allowance = most
	}
	var old []chat.Message
	end, saved := 0, 0
	for ; end < len(span) && (b.total+allowance > goal || !starts(span, end)); end++ {
		it := span[end]
		if !it.gone {
			old = append(old, it.Message)
			b.remove(it)
		}
		saved, it.cuts = saved+it.saved, nil
	}
	why := "dropped with a marker, oldest first"
	if summarize {
		placeholder.Text, why = b.summary(ctx, old, allowance), "replaced by a summary, oldest first"
	}
	it := &item{Message: placeholder, rewritten: true}
	it.text, it.cost = b.price(placeholder)
	b.total, it.saved = b.total+it.cost, -it.cost
	span[0].cuts = []Cut{{sourceConversation, fmt.Sprintf("%d earlier messages", end), why, saved - it.cost}}
	// A new slice, since the spans share the old one's array.
	at := slices.Index(b.items, span[0])
	b.items = slices.Concat(b.items[:at], []*item{it}, b.items[at:])
}

// summary returns a text that costs at most limit as a message.
func (b *build) summary(ctx context.Context, old []chat.Message, limit int) string {
	costOf := func(text string) int {
		_, cost := b.price(chat.Message{Role: chat.User, Origin: originSummary, Text: text})
		return cost
	}
	var text string
	if b.Summarize != nil {
		readable := make([]chat.Message, len(old))
		for i, m := range old {
			readable[i] = (&item{Message: m, text: renderMessage(m)}).rendered()
		}
		var err error
		if text, err = b.Summarize(ctx, readable, max(limit-costOf("."), 1)); err == nil && strings.TrimSpace(text) == "" {
			err = errors.New("its answer is empty")
		}
		if err != nil {
			text = ""
			warn.Add(&b.warnings, warn.History, "", "the summarizer failed, so the summary is made of quotations: %v", err)
		}
	}
	if text == "" {
		text = quotations(old)
	}
	if cost := costOf(text); cost > limit {
		text = shorten(text, cost, limit, costOf)
	}
	if text == "" {
		return droppedMarker
	}
	return text
}

// quotations is the default summary: the start of what each side said, and what was called and attached.
func quotations(messages []chat.Message) string {
	var lines []string
	for _, m := range messages {
		switch {
		case m.Origin == originSummary:
			lines = append(lines, m.Text)
		case m.Origin == originAttachment && len(m.Entries) > 0:
			lines = append(lines, "attached: "+labelOf(m.Entries[0]))
		case m.Role == chat.ToolResult && m.IsError:
			lines = append(lines, "failed: "+excerpt(m.Text, 120))
		case m.Origin == "" && m.Role != chat.ToolResult && m.Text != "":
			lines = append(lines, string(m.Role)+": "+excerpt(m.Text, 240))
		}
		for _, call := range m.ToolCalls {
			lines = append(lines, "called: "+call.Name+" "+excerpt(call.Arguments, 100))
		}
	}
	return strings.Join(lines, "\n")
}

// excerpt returns the start of text, on one line.
func excerpt(text string, bytes int) string {
	if len(text) <= bytes {
		return oneLine(text)
	}
	return oneLine(files.Prefix(text, bytes)) + "…"
}

// shorten keeps as much of the head and tail of text as costs at most limit. Cost is what the whole costs.
func shorten(text string, cost, limit int, costOf func(string) int) string {
	bare := costOf(fileread.CutMarker)
	for keep := len(text); keep > 0 && cost > bare && limit > bare; {
		// Tokens follow bytes closely enough that this takes two or three tries.
		keep = min(int(float64(keep)*float64(limit-bare)/float64(cost-bare)), keep-keep/32-1)
		shorter := headAndTail(text, keep)
		if cost = costOf(shorter); cost <= limit {
			return shorter
		}
	}
	return fileread.CutMarker
}

// headAndTail keeps about keep bytes, in whole lines where lines are short.
func headAndTail(text string, keep int) string {
	head, tail := files.Prefix(text, keep/2), text[len(files.Prefix(text, len(text)-keep/2)):]
	if end := strings.LastIndexByte(head, '\n'); end > len(head)/2 {
		head = head[:end]
	}
	if start := strings.IndexByte(tail, '\n'); start >= 0 && start < len(tail)/2 {
		tail = tail[start+1:]
	}
	return head + fileread.CutMarker + tail
}
