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
	"github.com/codeindex-go/indexer/contextlib/internal/warn"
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
		warn.Add(&f.warnings, warn.RuleScan, root, "the search for other rule files stopped at %s; any beyond apply only from their own directories", f.rules.ScanStopped)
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
	warn.Add(&f.warnings, warn.RuleFile, path, "the rule file is left out: %v", files.Cause(err))
}

// activate takes the best readable rule file of dir.
func (f *finder) activate(dir string, names []string, boundary string) {
	entries, err := entriesIn(dir, -1)
	present := fileNames(entries)
	if err != nil { // a directory may allow access to its files, but no listing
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
				warn.Add(&f.warnings, warn.RuleScan, dir, "the directory cannot be searched for rule files: %v", files.Cause(err))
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
	for _, e := range entries {
		if e.IsDir() && !files.IsForeignDir(e.Name()) {
			below = append(below, filepath.Join(dir, e.Name()))
		}
	}
	if found := ranked(fileNames(slices.DeleteFunc(entries, fs.DirEntry.IsDir)), f.names); len(found) > 0 && !f.visited[dir] {
		path := filepath.Join(dir, found[0])
		if _, err := files.Confine(boundary(dir, f.rules.Root, f.home), path); err != nil {
			f.leaveOut(path, err) // a listed path invites the model to read it
		} else if f.isNew(path) {
			f.rules.Other = append(f.rules.Other, path)
		}
	}
	return below
}

func fileNames(entries []fs.DirEntry) (names []string) {
	for _, e := range entries {
		names = append(names, e.Name())
	}
	return names
}

func entriesIn(dir string, limit int) ([]fs.DirEntry, error) {
	file, err := os.Open(files.From(dir, ".")) // fails on a pipe, where opening dir itself would wait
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
