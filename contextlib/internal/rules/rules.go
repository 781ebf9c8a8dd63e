// Package rules finds the rule files of a directory and its project.
package rules

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/codeindex-go/indexer/contextlib/chat"
	"github.com/codeindex-go/indexer/contextlib/entry"
	"github.com/codeindex-go/indexer/contextlib/internal/files"
)

// The limits of the scan for other rule files.
const (
	maxDepth = 3
	maxFiles = 5000
)

type finder struct {
	names    []string // the winner in one directory is first
	home     string
	rules    entry.ProjectRules
	seen     []fs.FileInfo
	visited  map[string]bool // the directories from pwd upward
	warnings []chat.Warning
}

// Find returns the rules for pwd, in the project at root. Both are canonical.
// The further names rank after WARP.md and AGENTS.md.
func Find(pwd, root, home string, further []string) (entry.ProjectRules, []chat.Warning) {
	f := &finder{
		names:   append([]string{"WARP.md", "AGENTS.md"}, further...),
		rules:   entry.ProjectRules{Root: root, Active: []entry.RuleFile{}, Other: []string{}},
		home:    home,
		visited: map[string]bool{},
	}
	for dir := pwd; !f.visited[dir]; dir = filepath.Dir(dir) {
		f.visited[dir] = true
		f.activate(dir, f.names, boundary(dir, root, home))
	}
	if global := filepath.Join(home, ".agents"); home != "" && !f.visited[global] {
		f.activate(global, []string{"AGENTS.md"}, "")
	}
	slices.Reverse(f.rules.Active)
	if f.rules.ScanStopped = f.scan(); f.rules.ScanStopped != "" {
		reason := "the search for other rule files stopped at " + f.rules.ScanStopped + "; any beyond apply only from their own directories"
		f.warnings = append(f.warnings, chat.Warning{Topic: chat.AboutRuleScan, Subject: root, Reason: reason})
	}
	slices.Sort(f.rules.Other)
	return f.rules, f.warnings
}

// boundary returns the directory that a link in dir may not leave, or "" for the user's own rules.
func boundary(dir, root, home string) string {
	if dir == home || dir == filepath.Join(home, ".agents") {
		return ""
	}
	if _, inside := files.Within(root, dir); inside {
		return root
	}
	return dir
}

func (f *finder) leaveOut(path string, err error) {
	reason := fmt.Sprintf("the rule file is left out: %v", files.Cause(err))
	f.warnings = append(f.warnings, chat.Warning{Topic: chat.AboutRuleFile, Subject: path, Reason: reason})
}

// activate takes the best readable rule file of dir.
func (f *finder) activate(dir string, names []string, boundary string) {
	present, err := namesIn(dir)
	if err != nil { // a directory may be open to pass through and closed to list
		present = slices.DeleteFunc(slices.Clone(names), func(name string) bool {
			_, err := os.Lstat(filepath.Join(dir, name))
			return err != nil
		})
	}
	for _, name := range ranked(present, names) {
		path := filepath.Join(dir, name)
		content, err := files.ReadInstructions(boundary, path, files.MaxInstructions)
		if err != nil {
			f.leaveOut(path, err)
			continue
		}
		if strings.TrimSpace(content) == "" {
			continue
		}
		if f.isNew(path) {
			f.rules.Active = append(f.rules.Active, entry.RuleFile{Path: path, Content: content})
		}
		return
	}
}

func namesIn(dir string) ([]string, error) {
	file, err := openDir(dir)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return file.Readdirnames(-1)
}

// openDir fails on a pipe, where opening the name itself would wait.
func openDir(dir string) (*os.File, error) { return os.Open(files.From(dir, ".")) }

// ranked returns the rule files among present, best first.
func ranked(present, names []string) []string {
	var found []string
	for _, name := range names {
		from := len(found)
		for _, candidate := range present {
			if len(candidate) == len(name) && strings.EqualFold(candidate, name) && !slices.Contains(found, candidate) {
				found = append(found, candidate)
			}
		}
		slices.Sort(found[from:])
	}
	return found
}

// isNew reports whether path is a regular file that no earlier path led to.
func (f *finder) isNew(path string) bool {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || slices.ContainsFunc(f.seen, func(seen fs.FileInfo) bool { return os.SameFile(seen, info) }) {
		return false
	}
	f.seen = append(f.seen, info)
	return true
}

// scan lists the other rule files, level by level, and names the limit that stopped it.
func (f *finder) scan() (stopped string) {
	level, left := []string{f.rules.Root}, maxFiles
	for depth := 0; len(level) > 0; depth++ {
		if depth > maxDepth {
			return fmt.Sprintf("depth %d", maxDepth)
		}
		var below []string
		for _, dir := range level {
			entries, err := entriesIn(dir, left+1)
			if err != nil {
				reason := fmt.Sprintf("the directory cannot be searched for rule files: %v", files.Cause(err))
				f.warnings = append(f.warnings, chat.Warning{Topic: chat.AboutRuleScan, Subject: dir, Reason: reason})
			}
			below = append(below, f.list(dir, entries)...)
			if left -= len(entries); left < 0 {
				return fmt.Sprintf("%d files", maxFiles)
			}
		}
		slices.Sort(below)
		level = below
	}
	return ""
}

// list notes the rule file among the entries of dir, and returns the directories to enter.
func (f *finder) list(dir string, entries []fs.DirEntry) (below []string) {
	names := make([]string, 0, len(entries))
	for _, e := range entries {
		if !e.IsDir() {
			names = append(names, e.Name())
		} else if !files.IsForeignDir(e.Name()) {
			below = append(below, filepath.Join(dir, e.Name()))
		}
	}
	if found := ranked(names, f.names); len(found) > 0 && !f.visited[dir] {
		path := filepath.Join(dir, found[0])
		if _, err := files.Confine(boundary(dir, f.rules.Root, f.home), path); err != nil {
			f.leaveOut(path, err) // the model would be told to read it
		} else if f.isNew(path) {
			f.rules.Other = append(f.rules.Other, path)
		}
	}
	return below
}

func entriesIn(dir string, limit int) ([]fs.DirEntry, error) {
	file, err := openDir(dir)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	entries, err := file.ReadDir(limit)
	if errors.Is(err, io.EOF) {
		return nil, nil
	}
	return entries, err
}
