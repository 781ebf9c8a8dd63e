package contextlib_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/codeindex-go/indexer/contextlib"
	"github.com/codeindex-go/indexer/contextlib/builder"
	"github.com/codeindex-go/indexer/contextlib/entry"
	"github.com/codeindex-go/indexer/contextlib/internal/fixture"
)

func rulesOf(t *testing.T, config contextlib.Config) (contents []string, rules entry.ProjectRules, request *builder.Request) {
	t.Helper()
	request = ask(t, open(t, config), "hi")
	rules = entries[entry.ProjectRules](request)[0]
	for _, file := range rules.Active {
		contents = append(contents, file.Content)
	}
	return contents, rules, request
}

func TestRuleFileNamesAndTheirRank(t *testing.T) {
	home := fixture.Tree(t, map[string]string{".agents/AGENTS.md": "global"})
	dir := fixture.Repo(t, map[string]string{
		"AGENTS.md": "loses", "warp.MD": "warp", "a/agents.md": "lower case", "a/CLAUDE.md": "loses", "a/b/CLAUDE.md": "further", "a/b/c/x": "",
	})
	got, _, _ := rulesOf(t, contextlib.Config{Dir: dir + "/a/b/c", Home: home})
	equal(t, got, []string{"global", "warp", "lower case"})
	got, rules, _ := rulesOf(t, contextlib.Config{Dir: dir + "/a/b/c", Home: home, RuleFiles: []string{"CLAUDE.md"}})
	equal(t, got, []string{"global", "warp", "lower case", "further"})
	equal(t, rules.Other, []string{})
}

func TestTwoLinksToOneRuleFileCountOnce(t *testing.T) {
	home := fixture.Tree(t, map[string]string{".agents/AGENTS.md": "shared"})
	dir := fixture.Repo(t, map[string]string{"AGENTS.md": "-> " + home + "/.agents/AGENTS.md", "a/b/x": "", "other/WARP.md": "-> ../AGENTS.md"})
	fixture.Must(t, os.Link(home+"/.agents/AGENTS.md", dir+"/a/WARP.md"))
	_, rules, _ := rulesOf(t, contextlib.Config{Dir: dir + "/a/b", Home: home})
	equal(t, rules, entry.ProjectRules{Root: dir, Active: []entry.RuleFile{{Path: dir + "/a/WARP.md", Content: "shared"}}, Other: []string{}})
}

func TestRulesApplyUpwardFromTheCanonicalDirectoryAndOthersAreListed(t *testing.T) {
	top := fixture.Tree(t, map[string]string{
		"AGENTS.md": "above", "app/AGENTS.md": "root", "app/api/AGENTS.md": "nearest", "elsewhere/AGENTS.md": "not ours", "elsewhere/link": "-> ../app/api",
		"app/web/AGENTS.md": "unsent", "app/1/2/3/AGENTS.md": "unsent", "app/node_modules/x/AGENTS.md": "foreign",
	})
	fixture.Git(t, top+"/app", "init")
	config := contextlib.Config{Dir: top + "/elsewhere/link"}
	got, rules, request := rulesOf(t, config)
	equal(t, got, []string{"above", "root", "nearest"})
	equal(t, []string{rules.Root, rules.ScanStopped}, []string{top + "/app", ""})
	fixture.Contains(t, text(request), "the later one wins", "above", "nearest", "web/AGENTS.md")
	fixture.Lacks(t, text(request), "unsent")

	fixture.Write(t, top, map[string]string{"app/1/2/3/4/AGENTS.md": "too deep"})
	_, rules, request = rulesOf(t, config)
	equal(t, rules.Other, []string{top + "/app/1/2/3/AGENTS.md", top + "/app/web/AGENTS.md"})
	fixture.Contains(t, text(request), "stopped at depth 3")
	fixture.Warned(t, request.Warnings, "rule_scan", "depth 3")

	for i := range 5000 {
		fixture.Must(t, os.Link(top+"/AGENTS.md", fmt.Sprintf("%s/app/1/2/f%d", top, i)))
	}
	_, rules, request = rulesOf(t, config)
	equal(t, append(rules.Other, rules.ScanStopped), []string{top + "/app/web/AGENTS.md", "5000 files"})
	fixture.Warned(t, request.Warnings, "rule_scan", "5000 files")
}

func TestAnUnreadableRuleFileIsNamedAndTheNextApplies(t *testing.T) {
	outside := fixture.Tree(t, map[string]string{"key": "private"})
	for content, want := range map[string]string{
		"-> nowhere.md": "no such file", "\x00\x01\x02": "not a text file", "-> " + outside + "/key": "outside", "-> local.yml": "not Markdown", strings.Repeat("x", 2<<20): "over the limit",
	} {
		dir := fixture.Tree(t, map[string]string{"WARP.md": content, "local.yml": "private", "AGENTS.md": "\xff\xfeo\x00k\x00\r\x00\n\x00"})
		got, _, request := rulesOf(t, contextlib.Config{Dir: dir})
		equal(t, got, []string{"ok\n"})
		fixture.Warned(t, request.Warnings, "rule_file", dir+"/WARP.md", want)
	}
}
