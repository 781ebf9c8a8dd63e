package contextlib_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/codeindex-go/indexer/contextlib"
	"github.com/codeindex-go/indexer/contextlib/builder"
	"github.com/codeindex-go/indexer/contextlib/chat"
	"github.com/codeindex-go/indexer/contextlib/entry"
	"github.com/codeindex-go/indexer/contextlib/feature"
	"github.com/codeindex-go/indexer/contextlib/internal/fixture"
	"github.com/codeindex-go/indexer/contextlib/pending"
	"github.com/codeindex-go/indexer/contextlib/reference"
	"github.com/codeindex-go/indexer/contextlib/workspace"
	"github.com/codeindex-go/indexer/internal/testutil/testmodel"
)

var noon = time.Date(2030, 6, 1, 12, 0, 0, 0, time.FixedZone("", 7200))

func open(t *testing.T, config contextlib.Config) *contextlib.Session {
	t.Helper()
	if config.Home == "" {
		config.Home = t.TempDir()
	}
	config.Now = func() time.Time { return noon }
	session, err := contextlib.New(config)
	fixture.Must(t, err)
	return session
}

func ask(t *testing.T, session *contextlib.Session, query string, additional ...entry.Entry) *builder.Request {
	t.Helper()
	request, err := session.Ask(t.Context(), query, additional...)
	fixture.Must(t, err)
	return request
}

// round has the model call a tool, and returns the next request.
func round(t *testing.T, session *contextlib.Session, tool, arguments string) *builder.Request {
	t.Helper()
	session.Append(chat.Message{Role: chat.Assistant, ToolCalls: []chat.ToolCall{{ID: "id", Name: tool, Arguments: arguments}}})
	_, err := session.RunTools(t.Context())
	fixture.Must(t, err)
	request, err := session.Continue(t.Context())
	fixture.Must(t, err)
	return request
}

func text(request *builder.Request) string { return fixture.Transcript(request.Messages) }

func lastText(request *builder.Request) string { return request.Messages[len(request.Messages)-1].Text }

func entries[E entry.Entry](request *builder.Request) (found []E) {
	for _, e := range request.Entries {
		if e, ok := e.(E); ok {
			found = append(found, e)
		}
	}
	return found
}

func kinds(request *builder.Request) string {
	var names []string
	for _, e := range request.Entries {
		names = append(names, e.Kind())
	}
	return strings.Join(names, " ")
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func skill(name string) string {
	return "---\nname: " + name + "\ndescription: about " + name + "\n---\nbody"
}

type terminal struct{}

func (terminal) Block(id string) (entry.Block, bool) { return entry.Block{Command: "echo " + id}, true }

func TestLayersComeInOrderAndAttachmentsOnlyWithAQuery(t *testing.T) {
	dir := fixture.Repo(t, map[string]string{
		"AGENTS.md": "rule", ".agents/skills/a/SKILL.md": skill("a"), "upload.go": uploadCode, "shot.png": string(fixture.PNG(2, 2)),
	})
	references := &reference.Resolver{}
	references.Register(terminal{})
	session := open(t, contextlib.Config{Dir: dir, Index: synced(t, testmodel.Dir(t), dir), References: references})
	state := session.Pending()
	state.SetFullScreen(true)
	state.CommandCompleted(entry.Block{ID: "auto"}, pending.ByUser)
	state.CommandCompleted(entry.Block{ID: "chosen"}, pending.ByUser)
	state.SetBlocks(entry.Block{ID: "chosen"})
	state.AttachImage(entry.Image{Path: "shot.png"})
	state.AttachFile(entry.File{Path: "upload.go", StartLine: 1, EndLine: 1})
	request := ask(t, session, "RetryUpload fails in <block:chosen> and <block:other>, see <plan:none>", &entry.SelectedText{Text: "the caller's"})
	equal(t, kinds(request), "directory git project_rules block block image file block reference current_time execution_environment codebase skills selected_text fragments")
	equal(t, entries[entry.Block](request), []entry.Block{{ID: "chosen"}, {ID: "auto"}, {ID: "other", Command: "echo other"}})
	equal(t, entries[entry.File](request)[0].Content, "package upload\n")
	fixture.Warned(t, request.Warnings, "reference", "<plan:none>")
	fixture.Contains(t, text(request), "unresolved=", "see <plan:none>\n")

	state.CommandCompleted(entry.Block{ID: "meanwhile"}, pending.ByUser)
	state.SetSelectedText("for the next query")
	next := round(t, session, "load_skill", `{"name":"a"}`)
	equal(t, kinds(next), "directory git project_rules current_time execution_environment codebase")
	equal(t, next.Messages[:len(next.Messages)-2], request.Messages)
	fixture.Contains(t, kinds(ask(t, session, "and now?")), "project_rules block selected_text current_time")
}

func TestDefaultsNeedNoHost(t *testing.T) {
	dir, home := fixture.Tree(t, map[string]string{"real/a": "", "link": "-> real"}), fixture.Tree(t, nil)
	bash, err := exec.LookPath("bash")
	fixture.Must(t, err)
	t.Setenv("SHELL", bash)
	session := open(t, contextlib.Config{Dir: dir + "/link", Home: home})
	request := ask(t, session, "hello")
	equal(t, kinds(request), "directory current_time execution_environment")
	equal(t, entries[entry.Directory](request)[0], entry.Directory{Pwd: dir + "/real", Home: home})
	fixture.Contains(t, text(request), "[system]", "time: Saturday 2030-06-01 12:00:00 +02:00", "[user]\nhello\n")
	if got := entries[entry.ExecutionEnvironment](request)[0]; got.OS != runtime.GOOS || got.Distribution == "" || got.Shell != "bash" || got.ShellVersion == "" {
		t.Errorf("got %+v", got)
	}
	fixture.Must(t, session.Chdir(".."))
	session.SetMemory(map[string]int{"visits": 2})
	fixture.Contains(t, text(ask(t, session, "again")), `{"visits":2}`, "directory: "+dir+";")
	fixture.Contains(t, fmt.Sprint(session.Chdir("real/a")), "real/a", "not a directory")
}

func TestGitEntry(t *testing.T) {
	check := func(dir string, want entry.Git) {
		t.Helper()
		equal(t, entries[entry.Git](ask(t, open(t, contextlib.Config{Dir: dir}), "hi")), []entry.Git{want})
	}
	unborn := fixture.Tree(t, nil)
	fixture.Git(t, unborn, "init", "-b", "first")
	check(unborn, entry.Git{Branch: "first"})

	dir, worktree := fixture.Repo(t, map[string]string{"sub/a": ""}), filepath.Join(t.TempDir(), "tree")
	head := fixture.Git(t, dir, "rev-parse", "HEAD")
	check(dir+"/sub", entry.Git{Head: head, Branch: "main"})
	fixture.Git(t, dir, "worktree", "add", "-b", "fix/it", worktree)
	fixture.Git(t, worktree, "commit", "--allow-empty", "-m", "More")
	fixture.Git(t, dir, "pack-refs", "--all")
	check(worktree, entry.Git{Head: fixture.Git(t, worktree, "rev-parse", "HEAD"), Branch: "fix/it"})
	fixture.Git(t, dir, "symbolic-ref", "refs/heads/alias", "refs/heads/main")
	fixture.Git(t, dir, "symbolic-ref", "HEAD", "refs/heads/alias")
	check(dir, entry.Git{Head: head, Branch: "main"})
	fixture.Git(t, dir, "checkout", "--detach")
	check(dir, entry.Git{Head: head})

	fixture.Write(t, dir, map[string]string{".git/HEAD": "garbage"})
	fixture.Warned(t, ask(t, open(t, contextlib.Config{Dir: dir}), "hi").Warnings, "git", dir, "cannot be read")
}

func TestSkillsEntryWithAndWithoutListSkills(t *testing.T) {
	dir := fixture.Tree(t, map[string]string{".agents/skills/a/SKILL.md": skill("a")})
	session := open(t, contextlib.Config{Dir: dir})
	check := func(sent, mentions int) {
		t.Helper()
		request := ask(t, session, "hi")
		equal(t, []int{len(entries[entry.Skills](request)), strings.Count(text(request), ": about ")}, []int{sent, mentions})
	}
	check(1, 1)
	check(0, 1)
	fixture.Write(t, dir, map[string]string{".warp/skills/b/SKILL.md": skill("b")})
	check(1, 2)
	session.Pending().SetNewConversation(true)
	check(1, 2)
	equal(t, len(session.Conversation().Messages), 2)
	fixture.Must(t, os.RemoveAll(dir+"/.warp"))
	check(1, 1)
	session = open(t, contextlib.Config{Dir: dir, Disable: feature.ListSkills})
	check(0, 0)
}

func TestChangedFileWithAndWithoutReloadStaleConversationFiles(t *testing.T) {
	for disable, copies := range map[feature.Flags]int{0: 1, feature.ReloadStaleConversationFiles: 0} {
		dir := fixture.Tree(t, map[string]string{"a.txt": "one\nbefore\n", "b.txt": "steady\nbefore\n", "buffer.txt": "saved"})
		session := open(t, contextlib.Config{Dir: dir, Disable: disable})
		first := ask(t, session, "read", entry.File{Path: "a.txt"}, entry.File{Path: "b.txt", EndLine: 1}, entry.File{Path: dir + "/buffer.txt", Content: "unsaved"})
		fixture.Write(t, dir, map[string]string{"a.txt": "one\nafterwards\n", "b.txt": "steady\nafterwards\n"})
		round(t, session, "none", "")
		later := text(ask(t, session, "and now?"))
		fixture.Contains(t, later, text(first))
		equal(t, []int{strings.Count(later, "afterwards"), strings.Count(later, "replaces the earlier copy")}, []int{copies, copies})
		fixture.Must(t, os.Remove(dir+"/a.txt"))
		equal(t, len(ask(t, session, "gone?").Warnings), copies)
		equal(t, strings.Count(text(ask(t, session, "still?")), "out of date"), copies)
	}
}

func TestBadAttachmentsAreNamedAndTheRestIsBuilt(t *testing.T) {
	dir := fixture.Tree(t, map[string]string{"a.txt": "fine\n", "a.bin": "\x00\x01\x02", "huge.png": strings.Repeat("x", 4<<20)})
	request := ask(t, open(t, contextlib.Config{Dir: dir}), "look",
		entry.File{Path: "none"}, entry.File{Path: "a.bin"}, entry.File{Path: "a.txt", StartLine: 9}, entry.File{Path: "."}, entry.File{Path: "a.txt"}, entry.Image{Path: "huge.png"})
	fixture.Warned(t, request.Warnings, "attachment", "none", "no such file", "a.bin", "not a text file", "no line 9", "not a regular file")
	fixture.Warned(t, request.Warnings, "image", "huge.png", "over the limit")
	equal(t, kinds(request), "directory current_time execution_environment file")
}

func TestAFailedQueryLosesNothing(t *testing.T) {
	session := open(t, contextlib.Config{Dir: t.TempDir(), MaxTokens: 400})
	ask(t, session, "first")
	session.Pending().SetSelectedText("keep me")
	session.Pending().SetNewConversation(true)
	before := session.Conversation()
	var tooSmall *builder.BudgetError
	if _, err := session.Ask(t.Context(), strings.Repeat("long ", 500)); !errors.As(err, &tooSmall) {
		t.Fatalf("got %v", err)
	}
	equal(t, session.Conversation(), before)
	fixture.Contains(t, text(ask(t, session, "short")), "keep me")
}

func TestAPausedConversationResumesInAnotherSession(t *testing.T) {
	top := fixture.Tree(t, map[string]string{"app/a": "", "notes.txt": "from outside"})
	tools, err := workspace.New(workspace.Scope{Name: "app", Root: top + "/app", Policy: workspace.ApproveOutside}, workspace.Options{})
	fixture.Must(t, err)
	config := contextlib.Config{Dir: top + "/app", Home: top, Providers: []chat.Provider{tools}}
	session := open(t, config)
	first := ask(t, session, "read my notes")
	session.Append(chat.Message{Role: chat.Assistant, ToolCalls: []chat.ToolCall{
		{ID: "1", Name: "read_file", Arguments: `{"path":"../notes.txt"}`}, {ID: "2", Name: "list_files"},
	}})
	waiting, err := session.RunTools(t.Context())
	fixture.Must(t, err)
	if _, err := session.Continue(t.Context()); waiting == nil || !errors.Is(err, waiting) {
		t.Fatalf("got %v while %v waits", err, waiting)
	}
	var file bytes.Buffer
	fixture.Must(t, session.Conversation().Save(&file))
	fixture.Contains(t, text(ask(t, session, "never mind")), "never ran", "never ran", "never mind")
	equal(t, session.Conversation().Approval, nil)

	config.Conversation, err = chat.Load(&file)
	fixture.Must(t, err)
	session = open(t, config)
	waiting, err = session.Answer(t.Context(), true)
	fixture.Must(t, err)
	equal(t, waiting, nil)
	next, err := session.Continue(t.Context())
	fixture.Must(t, err)
	fixture.Contains(t, text(next), text(first), "from outside", `"entries":["a"]`)
}
