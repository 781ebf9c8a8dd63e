package contextlib_test

import (
	"bytes"
	"fmt"
	"os"
	"testing"

	"github.com/codeindex-go/indexer/contextlib"
	"github.com/codeindex-go/indexer/contextlib/chat"
	"github.com/codeindex-go/indexer/contextlib/entry"
	"github.com/codeindex-go/indexer/contextlib/internal/fixture"
	"github.com/codeindex-go/indexer/contextlib/pending"
)

// throughDisk saves a conversation and loads it again.
func throughDisk(t *testing.T, conversation chat.Conversation) chat.Conversation {
	t.Helper()
	var file bytes.Buffer
	fixture.Must(t, conversation.Save(&file))
	loaded, err := chat.Load(&file)
	fixture.Must(t, err)
	return loaded
}

func TestMemorySurvivesSaveAndLoad(t *testing.T) {
	config := contextlib.Config{Dir: t.TempDir()}
	session := open(t, config)
	session.SetMemory(map[string]int{"visits": 1})
	first := ask(t, session, "hello")
	session.SetMemory(map[string]int{"visits": 2})

	config.Conversation = throughDisk(t, first.Conversation)
	fixture.Contains(t, text(ask(t, open(t, config), "again")), text(first))
	config.Conversation = throughDisk(t, session.Conversation())
	config.Conversation = throughDisk(t, open(t, config).Conversation())
	session = open(t, config)
	fixture.Contains(t, text(ask(t, session, "again")), `{"visits":2}`)

	session.SetMemory(nil)
	fixture.Lacks(t, text(ask(t, session, "forget it")), "visits")
	config.Conversation = throughDisk(t, session.Conversation())
	fixture.Lacks(t, text(ask(t, open(t, config), "and now?")), "visits")
}

func TestThePendingStateAndTheDirectorySurviveSaveAndLoad(t *testing.T) {
	dir := fixture.Tree(t, map[string]string{"sub/a.txt": "attached text"})
	session := open(t, contextlib.Config{Dir: dir})
	fixture.Must(t, session.Chdir("sub"))
	state := session.Pending()
	state.SetFullScreen(true)
	state.CommandCompleted(entry.Block{ID: "1", Command: "make"}, pending.ByUser)
	state.SetSelectedText("selected")
	state.AttachFile(entry.File{Path: "a.txt"})
	state.AddHunk(pending.Hunk{Path: "a.txt", StartLine: 1, EndLine: 1, Diff: "+picked"})
	state.Queue("and then this")
	saved := throughDisk(t, session.Conversation())

	session = open(t, contextlib.Config{Conversation: saved})
	equal(t, session.Pending().TakeQueued(), "and then this")
	fixture.Contains(t, text(ask(t, session, "see <change:a.txt:1>")), "$ make", "selected", "attached text", "+picked", "directory: "+dir+"/sub")
	equal(t, session.Conversation().Pending, &pending.Snapshot{FullScreen: true})

	fixture.Must(t, os.RemoveAll(dir+"/sub"))
	_, err := contextlib.New(contextlib.Config{Conversation: saved})
	fixture.Contains(t, fmt.Sprint(err), dir+"/sub", "Config.Dir")
	fixture.Contains(t, text(ask(t, open(t, contextlib.Config{Dir: dir, Conversation: saved}), "hi")), "directory: "+dir+";")
}
