package builder

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/codeindex-go/indexer/contextlib/chat"
	"github.com/codeindex-go/indexer/contextlib/internal/warn"
)

const noResult = "The call has no result: it was interrupted, or never ran."

// pairing matches the results of a history with their calls.
type pairing struct {
	history []item
	// waiting holds, by id, the unanswered calls of the latest reply to use that id.
	waiting map[string][]slot
	// results holds, by the index of a reply, where each call's result is. Zero means that it has none.
	results map[int][]int
}

type slot struct{ reply, call int }

func (p *pairing) open(reply int) {
	calls := p.history[reply].ToolCalls
	for _, call := range calls {
		delete(p.waiting, call.ID)
	}
	for n, call := range calls {
		p.waiting[call.ID] = append(p.waiting[call.ID], slot{reply, n})
	}
	p.results[reply] = make([]int, len(calls))
}

func (p *pairing) answer(result int) bool {
	id := p.history[result].CallID
	slots := p.waiting[id]
	if len(slots) == 0 {
		return false
	}
	p.results[slots[0].reply][slots[0].call], p.waiting[id] = result, slots[1:]
	return true
}

// repair returns a history that every vendor accepts: each call has an id of its
// own and is followed at once by its result, and no message is empty.
func (b *build) repair(history []item) []*item {
	p := pairing{history, map[string][]slot{}, map[int][]int{}}
	for i := range history {
		it := &history[i]
		if it.Role != chat.Assistant {
			it.ToolCalls, it.Opaque = nil, nil
		}
		switch it.Role {
		case chat.User:
		case chat.Assistant:
			if len(it.ToolCalls) > 0 {
				p.open(i)
			}
		case chat.ToolResult:
			if !p.answer(i) {
				it.observe()
			}
		default:
			warn.Add(&b.warnings, warn.History, fmt.Sprintf("message %d", i+1), "a conversation cannot have the role %q, so this is sent as an observation", it.Role)
			it.observe()
		}
	}
	items, used := make([]*item, 0, len(history)+1), make(map[string]bool, len(p.results))
	skipped := false
	for i := range history {
		it := &history[i]
		if it.Role == chat.ToolResult || it.isEmpty() {
			skipped = skipped || it.isEmpty() && it.rewritten
			continue
		}
		it.rewritten, skipped = it.rewritten || skipped, false
		items = append(items, it)
		for n, at := range p.results[i] {
			result := &history[at]
			if at == 0 {
				result = &item{Message: chat.Message{Role: chat.ToolResult, Text: noResult, IsError: true, Masked: true}}
				warn.Add(&b.warnings, warn.History, it.ToolCalls[n].ID, "the call of %s has no result; the model is told so", it.ToolCalls[n].Name)
			}
			if id := uniqueID(it.ToolCalls[n].ID, used); id != it.ToolCalls[n].ID {
				it.ToolCalls = slices.Clone(it.ToolCalls)
				it.ToolCalls[n].ID = id
			}
			result.CallID, result.Origin = it.ToolCalls[n].ID, it.Origin
			result.rewritten = result.rewritten || at == 0 || at > i+len(it.ToolCalls)
			items = append(items, result)
		}
	}
	return items
}

func (it *item) observe() {
	it.Role, it.Origin, it.CallID, it.IsError, it.rewritten = chat.User, originObservation, "", false, true
}

func uniqueID(id string, used map[string]bool) string {
	unique := id
	for n := len(used); unique == "" || used[unique]; n++ {
		unique = fmt.Sprintf("%.24s_%d", cmp.Or(id, "call"), n)
	}
	used[unique] = true
	return unique
}
