package pending_test

import (
	"sync"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/codeindex-go/indexer/contextlib/entry"
	"github.com/codeindex-go/indexer/contextlib/feature"
	"github.com/codeindex-go/indexer/contextlib/pending"
)

var first, second = entry.Block{ID: "1", Command: "make"}, entry.Block{ID: "2", Command: "ls"}

func expect(t *testing.T, state *pending.State, want pending.Snapshot) {
	t.Helper()
	if diff := cmp.Diff(want, state.Snapshot(), cmpopts.EquateEmpty()); diff != "" {
		t.Error(diff)
	}
}

func TestHoldsAllThatTheUserGathers(t *testing.T) {
	state, hunk := pending.New(feature.All), pending.Hunk{Path: "a", StartLine: 1, EndLine: 2, Diff: "+x"}
	state.SetBlocks(first)
	state.AttachFile(entry.File{Path: "a"})
	state.AttachImage(entry.Image{Path: "b"})
	state.AddHunk(hunk)
	state.SetNewConversation(true)
	state.Queue("and then")
	state.Queue("test it")
	state.Snapshot().Blocks[0].ID = "a copy"
	expect(t, state, pending.Snapshot{
		Blocks: []entry.Block{first}, Attachments: entry.List{entry.File{Path: "a"}, entry.Image{Path: "b"}}, Hunks: []pending.Hunk{hunk}, NewConversation: true,
		Queued: "and then\n\ntest it",
	})
	state.Reset()
	expect(t, state, pending.Snapshot{Queued: "and then\n\ntest it"})
	if once, twice := state.TakeQueued(), state.TakeQueued(); once != "and then\n\ntest it" || twice != "" {
		t.Errorf("the queued prompt is %q, and then %q", once, twice)
	}
}

func TestBlocksAndSelectedTextExcludeEachOther(t *testing.T) {
	state := pending.New(0)
	state.SetBlocks(first)
	state.SetSelectedText("")
	expect(t, state, pending.Snapshot{Blocks: []entry.Block{first}})
	state.SetSelectedText("this")
	state.SetBlocks()
	expect(t, state, pending.Snapshot{SelectedText: "this"})
	state.SetBlocks(second)
	expect(t, state, pending.Snapshot{Blocks: []entry.Block{second}})
}

func TestCompletedCommandWithAndWithoutAgentViewBlockContext(t *testing.T) {
	untouched := pending.Snapshot{SelectedText: "this"}
	for name, c := range map[string]struct {
		flags      feature.Flags
		fullScreen bool
		runner     pending.Runner
		want       pending.Snapshot
	}{
		"off resets":            {0, true, pending.ByUser, pending.Snapshot{}},
		"on keeps":              {feature.AgentViewBlockContext, false, pending.ByUser, untouched},
		"full screen gathers":   {feature.AgentViewBlockContext, true, pending.ByUser, pending.Snapshot{SelectedText: "this", AutoBlocks: []entry.Block{first, second}}},
		"the agent's, when off": {0, true, pending.ByAgent, untouched},
		"the agent's, when on":  {feature.AgentViewBlockContext, true, pending.ByAgent, untouched},
	} {
		t.Run(name, func(t *testing.T) {
			state := pending.New(c.flags)
			state.SetFullScreen(c.fullScreen)
			state.SetSelectedText("this")
			state.CommandCompleted(first, c.runner)
			state.CommandCompleted(second, c.runner)
			c.want.FullScreen = c.fullScreen
			expect(t, state, c.want)
		})
	}
}

func TestAFailedQueryPutsTheStateBackBehindNewerChanges(t *testing.T) {
	state := pending.New(0)
	state.SetBlocks(first)
	state.AttachFile(entry.File{Path: "old"})
	state.Queue("next")
	taken := state.Take()
	expect(t, state, pending.Snapshot{Queued: "next"})
	state.SetSelectedText("newer")
	state.AttachFile(entry.File{Path: "new"})
	state.Restore(taken)
	expect(t, state, pending.Snapshot{Queued: "next", SelectedText: "newer", Attachments: entry.List{entry.File{Path: "old"}, entry.File{Path: "new"}}})
}

func TestConcurrentUseLosesAndRepeatsNothing(t *testing.T) {
	const writers, each = 8, 200
	state := pending.New(feature.All)
	var spent atomic.Int64
	var group sync.WaitGroup
	for range writers {
		group.Go(func() {
			for i := range each {
				state.AttachFile(entry.File{Path: "a"})
				state.SetBlocks(first)
				state.SetSelectedText("this")
				s := state.Take()
				if len(s.Blocks) > 0 && s.SelectedText != "" {
					t.Error("blocks and selected text at once")
				}
				if i%2 == 0 {
					state.Restore(s)
				} else {
					spent.Add(int64(len(s.Attachments)))
				}
			}
		})
	}
	group.Wait()
	if got := int(spent.Load()) + len(state.Snapshot().Attachments); got != writers*each {
		t.Errorf("%d attachments of %d", got, writers*each)
	}
}
