package workspace

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/codeindex-go/indexer/contextlib/internal/ctxkey"
	"github.com/codeindex-go/indexer/contextlib/internal/files"
	"github.com/codeindex-go/indexer/internal/git/checkout"
	"github.com/codeindex-go/indexer/internal/settings"
)

// The names, in lower case, of what steers an agent or the indexer, or runs code unasked.
// A name protects all below it.
const (
	gitNames   = `.git .hg .svn .jj .gitconfig .gitmodules .gitattributes .githooks .husky .pre-commit-config.yaml lefthook.yml .lefthook.yml`
	agentNames = `agents.md agents.override.md warp.md claude.md claude.local.md gemini.md skill.md copilot-instructions.md
		.agents .warp .claude .claude.json .cursor .cursorrules .codex .gemini .windsurf .windsurfrules .clinerules .aider.conf.yml .mcp.json mcp.json`
	indexerNames = `.indexer.toml .indexerignore .gitignore .ignore .cursorignore .cursorindexingignore .codeiumignore .warpindexingignore`
	startupNames = `.vscode .idea .zed .devcontainer .devcontainer.json .envrc .mise.toml mise.toml .exrc .nvim.lua .vimrc .dir-locals.el
		.profile .bashrc .bash_profile .bash_login .bash_logout .zshrc .zshenv .zprofile .zlogin`
	// These match a directory and a name in it.
	protectedPairs = `.github/workflows .github/instructions .cargo/config.toml .config/git .config/fish .config/autostart .config/systemd library/launchagents`
)

// The limits of the search for protected links.
const (
	maxLinkDepth   = 4 // that of .agents/skills/NAME/SKILL.md, with one to spare
	maxLinkEntries = 20_000
)

// protection decides which writes need approval under every policy.
type protection struct {
	root  string
	names []string
	pairs []string
}

// isProtected judges a write to the real path target, which the call named as given.
func isProtected(ctx context.Context, root, given, target string) bool {
	session, _ := ctx.Value(ctxkey.Instructions{}).(ctxkey.InstructionFiles)
	p := protection{root, strings.Fields(gitNames + " " + agentNames + " " + indexerNames + " " + startupNames), strings.Fields(protectedPairs)}
	for _, name := range session.Names {
		p.names = append(p.names, files.Fold(name))
	}
	if p.byName(filepath.Clean(files.From(root, given))) || p.byName(target) || isGitData(target) {
		return true
	}
	// What a protected name links to is protected too.
	data, _ := settings.Home()
	for _, source := range slices.Concat(session.Paths, []string{settings.UserFile(), data}, gitSettingPaths(ctx, root), p.links(target)) {
		if source == "" {
			continue
		}
		resolved, err := realPath(files.From(root, source))
		if _, holdsRoot := files.Within(resolved, root); err != nil || holdsRoot {
			continue
		}
		if _, holds := files.Within(files.Fold(resolved), files.Fold(target)); holds {
			return true
		}
	}
	return false
}

// byName reports whether a part of the path is a protected name. It skips the root's own path, since a worktree may lie under .claude.
func (p protection) byName(file string) bool {
	if rel, inside := files.Within(p.root, file); inside {
		file = rel
	}
	names := strings.Split(files.Fold(file), "/")
	for i, name := range names {
		isShortGit := strings.HasPrefix(name, "git~") // the 8.3 name on Windows
		if isShortGit || slices.Contains(p.names, name) || i > 0 && slices.Contains(p.pairs, path.Join(names[i-1], name)) {
			return true
		}
	}
	return false
}

// links returns the links with protected names near the top of the root, among git's hooks, and in the directories above target.
func (p protection) links(target string) (found []string) {
	left := maxLinkEntries
	list := func(dir string) (below []string) {
		entries, _ := os.ReadDir(dir)
		left -= len(entries)
		for _, e := range entries {
			switch file := filepath.Join(dir, e.Name()); {
			case e.Type() == fs.ModeSymlink && p.byName(file):
				found = append(found, file)
			case e.IsDir() && !files.IsForeignDir(e.Name()):
				below = append(below, file)
			}
		}
		return below
	}
	list(filepath.Join(p.root, ".git", "hooks"))
	for dir := filepath.Dir(target); len(dir) > len(p.root); dir = filepath.Dir(dir) {
		list(dir)
	}
	level := []string{p.root}
	for depth := 0; depth <= maxLinkDepth; depth++ {
		var below []string
		for _, dir := range level {
			if depth == 0 || left > 0 || p.byName(dir) {
				below = append(below, list(dir)...)
			}
		}
		level = below
	}
	return found
}

// isGitData reports whether a file is in a git directory of any name, or would make one.
func isGitData(file string) bool {
	has := func(dir, name string) bool { _, err := os.Lstat(filepath.Join(dir, name)); return err == nil }
	for dir := filepath.Dir(file); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if has(dir, "HEAD") && (has(dir, "objects") && has(dir, "refs") || has(dir, "commondir")) {
			return true
		}
	}
	return strings.EqualFold(filepath.Base(file), "HEAD")
}

// gitSettingPaths returns the hooks, ignore files and further settings that git's settings name.
func gitSettingPaths(ctx context.Context, root string) (paths []string) {
	listing, _ := checkout.Git(ctx, root, "config", "--null", "--type=path", "--get-regexp", `^(core\.(hookspath|excludesfile|attributesfile)|include.*\.path)$`)
	for setting := range strings.SplitSeq(string(listing), "\x00") {
		key, value, _ := strings.Cut(setting, "\n")
		if strings.HasPrefix(key, "include") {
			value = files.From(".git", value)
		}
		paths = append(paths, value)
	}
	return paths
}
