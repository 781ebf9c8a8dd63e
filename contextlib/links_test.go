package contextlib_test

import (
	"os"
	"testing"

	"github.com/codeindex-go/indexer/contextlib"
	"github.com/codeindex-go/indexer/contextlib/entry"
	"github.com/codeindex-go/indexer/contextlib/internal/fixture"
)

const privateSkill = "---\nname: a\ndescription: PRIVATE\n---\nPRIVATE"

func TestNoLinkBringsAFileFromOutsideTheRoot(t *testing.T) {
	outside := fixture.Repo(t, map[string]string{"AGENTS.md": "PRIVATE", "plans/a.md": "PRIVATE", "skills/a/SKILL.md": privateSkill, "shot.png": string(fixture.PNG(1, 1))})
	fixture.Git(t, outside, "checkout", "-b", "PRIVATE")
	for _, c := range []struct {
		link, content string
		topic         string
	}{
		{"AGENTS.md", "-> " + outside + "/AGENTS.md", "rule_file"},
		{"sub/AGENTS.md", "-> " + outside + "/AGENTS.md", "rule_file"},
		{"../AGENTS.md", "-> " + outside + "/AGENTS.md", "rule_file"},
		{".agents", "-> " + outside, "skill"},
		{".agents", "-> " + outside, "reference"},
		{".agents/plans", "-> " + outside + "/plans", "reference"},
		{".claude/skills", "-> " + outside + "/skills", "skill"},
		{".warp/skills/a", "-> " + outside + "/skills/a", "skill"},
		{".agents/skills/a/SKILL.md", "-> " + outside + "/skills/a/SKILL.md", "skill"},
		{"notes.md", "-> " + outside + "/AGENTS.md", "attachment"},
		{"shot.png", "-> " + outside + "/shot.png", "image"},
		{".git", "-> " + outside + "/.git", "git"},
		{".git", "gitdir: " + outside + "/.git", "reference"},
	} {
		dir := fixture.Tree(t, map[string]string{"app/a": ""}) + "/app"
		fixture.Write(t, dir, map[string]string{c.link: c.content})
		session := open(t, contextlib.Config{Dir: dir})
		request := ask(t, session, "<plan:a> <change:notes.md:1> <change:plans/a.md:1>", entry.File{Path: "notes.md"}, entry.Image{Path: "shot.png"})
		fixture.Warned(t, request.Warnings, c.topic, "leads to "+outside)
		fixture.Lacks(t, text(round(t, session, "load_skill", `{"name":"a"}`)), "PRIVATE", "sub/AGENTS.md", `kind="image"`)
	}

	dir := fixture.Tree(t, map[string]string{".git/HEAD": "ref: refs/heads/main\n", ".git/commondir": outside + "/.git"})
	request := ask(t, open(t, contextlib.Config{Dir: dir}), "<change:plans/a.md:1>")
	fixture.Warned(t, request.Warnings, "reference", "leads to "+outside)
}

func TestLinksWithinTheRootWorkButNotToSecretsOrGit(t *testing.T) {
	dir := fixture.Repo(t, map[string]string{
		"AGENTS.md": "shared rule", "a/CLAUDE.md": "-> ../docs/more.md", "docs/more.md": "linked rule", ".agents": "-> docs", "docs/plans/p.md": "linked plan",
		"docs/skills/s/SKILL.md": skill("s"), "docs/skills/s/key": "-> .env", "docs/skills/s/.env": "PRIVATE",
		"a/WARP.md": "-> ../.ssh/notes.md", ".ssh/notes.md": "PRIVATE", "a/AGENTS.md": "-> ../.git/notes.md", "docs/plans/q.md": "-> ../../.git/notes.md", "a/plain": "-> ../.env",
	})
	fixture.Write(t, dir, map[string]string{".git/notes.md": "PRIVATE", ".env": "PRIVATE"})
	session := open(t, contextlib.Config{Dir: dir + "/a", RuleFiles: []string{"CLAUDE.md"}})
	request := ask(t, session, "<plan:p> <plan:q> <change:plain:1> <change:../.git/notes.md:1>", entry.File{Path: "plain"}, entry.File{Path: "../.env"})
	fixture.Contains(t, text(request), "shared rule", "linked rule", "about s", "linked plan")
	fixture.Warned(t, request.Warnings, "rule_file", "WARP.md", "keys or credentials", "AGENTS.md", "git's own")
	fixture.Warned(t, request.Warnings, "reference", "git's own", "keys or credentials", "git's own")
	fixture.Warned(t, request.Warnings, "attachment", "keys or credentials", "keys or credentials")
	request = round(t, session, "read_skill_file", `{"name":"s","path":"key"}`)
	fixture.Contains(t, lastText(request), "keys or credentials")
	fixture.Lacks(t, text(request), "PRIVATE")
}

func TestAReloadFollowsNoNewLink(t *testing.T) {
	top := fixture.Tree(t, map[string]string{"app/docs/a.md": "open", "else/a.md": "PRIVATE"})
	session := open(t, contextlib.Config{Dir: top + "/app"})
	ask(t, session, "read", entry.File{Path: "docs/a.md"})
	fixture.Must(t, os.RemoveAll(top+"/app/docs"))
	fixture.Write(t, top, map[string]string{"app/docs": "-> ../else"})
	request := ask(t, session, "again")
	fixture.Warned(t, request.Warnings, "attachment", "become a link")
	fixture.Lacks(t, text(request), "PRIVATE")
}

func TestTheUsersOwnRulesAndSkillsMayBeLinks(t *testing.T) {
	store := fixture.Tree(t, map[string]string{"rules.md": "my rule", "SKILL.md": skill("mine"), "steps.md": "my steps"})
	home := fixture.Tree(t, map[string]string{
		".agents/AGENTS.md": "-> " + store + "/rules.md", ".claude/skills/mine/SKILL.md": "-> " + store + "/SKILL.md", ".claude/skills/mine/steps.md": "-> " + store + "/steps.md",
		"notes.md": "PRIVATE",
	})
	session := open(t, contextlib.Config{Dir: t.TempDir(), Home: home})
	equal(t, ask(t, session, "hi").Warnings, nil)
	round(t, session, "read_skill_file", `{"name":"mine","path":"../../../notes.md"}`)
	all := text(round(t, session, "read_skill_file", `{"name":"mine","path":"steps.md"}`))
	fixture.Contains(t, all, "my rule", "about mine", "escapes", "my steps")
}

func TestASubmodulesGitDataIsItsOwn(t *testing.T) {
	dir, library := fixture.Repo(t, nil), fixture.Repo(t, map[string]string{"a.txt": "old\n"})
	fixture.Git(t, dir, "-c", "protocol.file.allow=always", "submodule", "add", library, "lib")
	fixture.Write(t, dir, map[string]string{"lib/a.txt": "new\n"})
	fixture.Contains(t, text(ask(t, open(t, contextlib.Config{Dir: dir + "/lib"}), "<change:a.txt:1>")), "-old\n+new", "git: branch main")
}

func TestASkillForTheUserAloneIsNeitherListedNorLoadable(t *testing.T) {
	for _, value := range []string{"true", `"true"`, "Yes"} {
		dir := fixture.Tree(t, map[string]string{
			".claude/skills/deploy/SKILL.md": "---\nname: deploy\ndescription: PRIVATE\ndisable-model-invocation: " + value + "\n---\nPRIVATE",
			".claude/skills/open/SKILL.md":   "---\nname: open\ndescription: about open\ndisable-model-invocation: false\n---\n",
		})
		session := open(t, contextlib.Config{Dir: dir})
		equal(t, ask(t, session, "hi").Warnings, nil)
		round(t, session, "read_skill_file", `{"name":"deploy","path":"SKILL.md"}`)
		all := text(round(t, session, "load_skill", `{"name":"deploy"}`))
		fixture.Contains(t, all, "about open", "the skills are: open", "the skills are: open")
		fixture.Lacks(t, all, "PRIVATE")
	}
}

func TestASkillLinkedToTheRootDoesNotOpenTheProject(t *testing.T) {
	dir := fixture.Tree(t, map[string]string{".agents/skills/a": "-> ../..", "SKILL.md": skill("a"), "customers.csv": "PRIVATE"})
	session := open(t, contextlib.Config{Dir: dir})
	fixture.Contains(t, text(ask(t, session, "hi")), "about a")
	fixture.Contains(t, lastText(round(t, session, "read_skill_file", `{"name":"a","path":"customers.csv"}`)), "the whole project")
}

func TestNoLinkOrSkillBringsWhatTheUserExcludes(t *testing.T) {
	dir := fixture.Repo(t, map[string]string{
		".cursorignore": "private/\n*.local.md\n", "private/notes.md": "PRIVATE", "private/a/SKILL.md": privateSkill,
		"WARP.md": "-> private/notes.md", ".agents/plans/p.md": "-> ../../private/notes.md", ".warp/skills": "-> ../private",
		".agents/skills/s/SKILL.md": skill("s"), ".agents/skills/s/my.local.md": "PRIVATE",
	})
	// The user's own rules and skills, kept out of git.
	fixture.Write(t, dir, map[string]string{
		".git/info/exclude": "AGENTS.md\nCLAUDE.md\n.claude/\n", "CLAUDE.md": "own rule", "AGENTS.md": "-> CLAUDE.md",
		".claude/skills/own/SKILL.md": skill("own"), ".claude/skills/own/more.md": "own file",
	})
	session := open(t, contextlib.Config{Dir: dir})
	request := ask(t, session, "<plan:p>")
	fixture.Contains(t, text(request), "own rule", "about own", "about s")
	for _, topic := range []string{"rule_file", "reference", "skill"} {
		fixture.Warned(t, request.Warnings, topic, "the user's exclusions")
	}
	fixture.Contains(t, lastText(round(t, session, "read_skill_file", `{"name":"own","path":"more.md"}`)), "own file")
	request = round(t, session, "read_skill_file", `{"name":"s","path":"my.local.md"}`)
	fixture.Contains(t, lastText(request), "the user's exclusions")
	fixture.Lacks(t, text(request), "PRIVATE")
}
