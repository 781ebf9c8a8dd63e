package walk

import (
	"cmp"
	"crypto/sha256"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
)

const (
	sha1Size = 20
	// maxIncludes ends include cycles.
	maxIncludes = 64
)

// gitConfig is the part of git-config(1) that bears on what is ignored.
type gitConfig struct {
	excludesFile   string
	ignoreCase     bool
	hashSize       int
	worktreeConfig bool
	worktree       string
	includes       int

	remoteURLs   []string
	needsRemotes bool // some include depends on remoteURLs
}

func (r *repository) loadConfig() {
	r.readConfigs(nil)
	// An include may depend on a remote that is configured after it.
	if r.config.needsRemotes && len(r.config.remoteURLs) > 0 {
		r.readConfigs(r.config.remoteURLs)
	}
}

// readConfigs reads the configuration in git's order, in which the last wins.
func (r *repository) readConfigs(remoteURLs []string) {
	r.config = gitConfig{hashSize: sha1Size, remoteURLs: remoteURLs}
	var userFiles []string
	if dir := cmp.Or(os.Getenv("XDG_CONFIG_HOME"), expandHome("~/.config")); dir != "" {
		r.config.excludesFile = filepath.Join(dir, "git", "ignore")
		userFiles = append(userFiles, filepath.Join(dir, "git", "config"))
	}
	userFiles = append(userFiles, expandHome("~/.gitconfig"))
	if file, set := os.LookupEnv("GIT_CONFIG_GLOBAL"); set {
		userFiles = []string{file}
	}
	if !isTrue(os.Getenv("GIT_CONFIG_NOSYSTEM")) {
		for _, file := range systemConfigs() {
			r.readConfig(file)
		}
	}
	for _, file := range userFiles {
		r.readConfig(file)
	}
	if r.gitDir != "" {
		r.readConfig(filepath.Join(r.commonDir, "config"))
		if r.config.worktreeConfig {
			r.readConfig(filepath.Join(r.gitDir, "config.worktree"))
		}
	}
	count, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT"))
	for i := range count {
		key, set := os.LookupEnv("GIT_CONFIG_KEY_" + strconv.Itoa(i))
		first, last := strings.IndexByte(key, '.'), strings.LastIndexByte(key, '.')
		if !set || first < 0 {
			break
		}
		key = lowerASCII(key[:first]) + key[first:last] + lowerASCII(key[last:]) // a subsection keeps its case
		r.applyConfig(r.top, key, os.Getenv("GIT_CONFIG_VALUE_"+strconv.Itoa(i)))
	}
}

// systemConfigsByPath saves a search of PATH in each pass.
var systemConfigsByPath sync.Map

// systemConfigs returns the places of the system's configuration. A git outside
// /usr, such as Homebrew's or Git for Windows, keeps it under its own prefix.
func systemConfigs() []string {
	if file := os.Getenv("GIT_CONFIG_SYSTEM"); file != "" {
		return []string{file}
	}
	path := os.Getenv("PATH")
	if files, known := systemConfigsByPath.Load(path); known {
		return files.([]string)
	}
	files := []string{"/etc/gitconfig"}
	if git, err := exec.LookPath("git"); err == nil {
		if prefix := filepath.Dir(filepath.Dir(git)); prefix != "/usr" && prefix != "/" {
			files = append(files, filepath.Join(prefix, "etc", "gitconfig"))
		}
	}
	systemConfigsByPath.Store(path, files)
	return files
}

func (r *repository) readConfig(file string) {
	if file == "" || file == os.DevNull {
		return
	}
	file = resolve(r.top, file)
	r.pass.dependOn(file)
	parseConfig(string(r.pass.readGitFile(file)), func(key, value string) {
		r.applyConfig(filepath.Dir(file), key, value)
	})
}

// applyConfig takes one setting from a file in dir.
func (r *repository) applyConfig(dir, key, value string) {
	switch key {
	case "core.excludesfile":
		r.config.excludesFile = expandHome(value)
	case "core.worktree":
		r.config.worktree = value
	case "core.ignorecase":
		r.config.ignoreCase = isTrue(value)
	case "extensions.worktreeconfig":
		r.config.worktreeConfig = isTrue(value)
	case "extensions.objectformat":
		if value == "sha256" {
			r.config.hashSize = sha256.Size
		}
	default:
		if strings.HasPrefix(key, "remote.") && strings.HasSuffix(key[len("remote."):], ".url") {
			r.config.remoteURLs = append(r.config.remoteURLs, value)
		}
		section, isPath := strings.CutSuffix(key, ".path")
		condition, conditional := strings.CutPrefix(section, "includeif.")
		included := isPath && (section == "include" || conditional && r.meets(dir, condition))
		if file := expandHome(value); included && file != "" && r.config.includes < maxIncludes {
			r.config.includes++
			r.readConfig(resolve(dir, file))
		}
	}
}

// meets evaluates the condition of an includeIf section in a file in dir.
func (r *repository) meets(dir, condition string) bool {
	if pattern, ok := strings.CutPrefix(condition, "hasconfig:remote.*.url:"); ok {
		r.config.needsRemotes = true
		return slices.ContainsFunc(r.config.remoteURLs, func(url string) bool { return matchesURL(pattern, url) })
	}
	if r.gitDir == "" {
		return false
	}
	kind, pattern, _ := strings.Cut(condition, ":")
	if strings.HasSuffix(pattern, "/") {
		pattern += "**"
	}
	switch kind {
	case "onbranch":
		head := filepath.Join(r.gitDir, "HEAD")
		r.pass.dependOn(head)
		branch, ok := strings.CutPrefix(r.pass.readLine(head), "ref: refs/heads/")
		return ok && compileGlob(pattern, false).match(branch)
	case "gitdir", "gitdir/i":
		if rest, ok := strings.CutPrefix(pattern, "./"); ok {
			pattern = filepath.ToSlash(realPath(dir)) + "/" + rest
		} else if rest, ok := strings.CutPrefix(pattern, "~/"); ok {
			pattern = filepath.ToSlash(realPath(expandHome("~/"))) + "/" + rest
		} else if !filepath.IsAbs(pattern) {
			pattern = "**/" + pattern
		}
		gitDir, fold := filepath.ToSlash(r.gitDir), kind == "gitdir/i"
		if fold {
			gitDir = lowerASCII(gitDir)
		}
		return compileGlob(pattern, fold).match(gitDir) || compileGlob(withoutLinks(pattern), fold).match(gitDir)
	}
	return false
}

func matchesURL(pattern, url string) bool {
	// A glob needs a name after the last slash.
	if strings.HasSuffix(url, "/") {
		url += "\x00"
		if strings.HasSuffix(pattern, "/") {
			pattern += "\x00"
		}
	}
	return compileGlob(pattern, false).match(url)
}

// withoutLinks resolves the directories that a pattern starts with. Git also
// tries the path by which the user entered the repository, which a walk does not know.
func withoutLinks(pattern string) string {
	end := strings.LastIndexByte(pattern[:strings.IndexAny(pattern+"*", "*?[")], '/')
	if end <= 0 {
		return pattern
	}
	return filepath.ToSlash(realPath(pattern[:end])) + pattern[end:]
}

// expandHome returns "" for a path that needs a home when there is none.
func expandHome(path string) string {
	first, rest, ok := strings.Cut(path, "/")
	if !ok || first != "~" && first != "~"+os.Getenv("USER") {
		return path
	}
	home := os.Getenv("HOME") // git prefers it on Windows too
	if home == "" {
		var err error
		if home, err = os.UserHomeDir(); err != nil {
			return ""
		}
	}
	return filepath.Join(home, rest)
}

func isTrue(value string) bool {
	switch lowerASCII(value) {
	case "true", "yes", "on":
		return true
	}
	number, err := strconv.Atoi(value)
	return err == nil && number != 0
}
