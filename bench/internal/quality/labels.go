// Package quality measures how well searches rank, and trains the ranking model.
package quality

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/codeindex-go/indexer/chunker"
	"github.com/codeindex-go/indexer/internal/files/text"
)

// corpus is a directory, with the questions asked of it.
type corpus struct {
	name     string // of the repository, as its labels give it
	language string
	dir      string
	origin   string // the last part of the repository's URL, which is the same in every suite
	cases    []*labelled
}

// labelled is a query and what answers it.
type labelled struct {
	corpus   *corpus
	suite    string
	query    string
	category string
	targets  []target
	// functions holds the outermost functions that a fix changed.
	functions []target
	files     bool // each file is shown once
	testOnly  bool // never trained on
}

// The suites. Each file of questions is one more, named after the file.
const (
	sembleSuite  = "semble"
	issueSuite   = "issues"
	fixSuite     = "fixes"
	historySuite = "history"
	docSuite     = "doc"
	literalSuite = "literal"
)

// isMined reports whether a query comes from a repository's own text or history.
func (l *labelled) isMined() bool {
	return l.suite == historySuite || l.suite == docSuite || l.suite == literalSuite
}

// add adds a query twice: as it is, and asking for files.
func (c *corpus) add(l labelled) {
	l.corpus = c
	byFile := l
	byFile.files, byFile.targets, byFile.functions = true, nil, nil
	for _, t := range l.targets {
		if whole := (target{Path: t.Path}); l.suite == sembleSuite { // its scoring keeps the lines
			byFile.targets = append(byFile.targets, t)
		} else if !slices.Contains(byFile.targets, whole) {
			byFile.targets = append(byFile.targets, whole)
		}
	}
	c.cases = append(c.cases, &l, &byFile)
}

// target is a file, or some lines of one.
type target struct {
	Path      string `json:"path"`
	StartLine int    `json:"start_line"`
	EndLine   int    `json:"end_line"`
}

func (t *target) UnmarshalJSON(data []byte) error {
	if bytes.HasPrefix(data, []byte(`"`)) {
		return json.Unmarshal(data, &t.Path)
	}
	type fields target
	return json.Unmarshal(data, (*fields)(t))
}

func (t target) hitBy(path string, startLine, endLine int) bool {
	return (endsWith(path, t.Path) || endsWith(t.Path, path)) && (t.EndLine == 0 || startLine <= t.EndLine && t.StartLine <= endLine)
}

func endsWith(path, tail string) bool {
	above, ok := strings.CutSuffix(path, tail)
	return ok && (above == "" || strings.HasSuffix(above, "/"))
}

func readJSON(file string, into any) error {
	data, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, into); err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	return nil
}

// loadSemble reads a folder in the format of semble's benchmark, and checks its repositories out.
func (w *workspace) loadSemble(ctx context.Context, dir string) ([]*corpus, error) {
	var repos []struct {
		Name, Language, URL, Revision string
		Root                          string `json:"benchmark_root"`
	}
	if err := readJSON(filepath.Join(dir, "repos.json"), &repos); err != nil {
		return nil, fmt.Errorf("%w; --labels takes a folder with repos.json and annotations/", err)
	}
	var corpora []*corpus
	for _, repo := range repos {
		var annotations []struct {
			Query, Category     string
			Relevant, Secondary []target
		}
		if err := readJSON(filepath.Join(dir, "annotations", repo.Name+".json"), &annotations); err != nil {
			return nil, err
		}
		top, err := w.checkout(ctx, repo.Name, repo.URL, repo.Revision)
		if err != nil {
			return nil, err
		}
		c := &corpus{name: repo.Name, language: repo.Language, dir: filepath.Join(top, repo.Root), origin: strings.TrimSuffix(path.Base(repo.URL), ".git")}
		for _, a := range annotations {
			if len(a.Relevant)+len(a.Secondary) == 0 {
				return nil, fmt.Errorf("the query %q of %s has no relevant file; label it or remove it", a.Query, repo.Name)
			}
			c.add(labelled{suite: sembleSuite, query: a.Query, category: a.Category, targets: append(a.Relevant, a.Secondary...)})
		}
		corpora = append(corpora, c)
	}
	return corpora, nil
}

// loadLines reads JSON lines of queries, ours or SWE-bench's, and checks their repositories out.
func (w *workspace) loadLines(ctx context.Context, file, suite string) ([]*corpus, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	var corpora []*corpus
	for decoder := json.NewDecoder(bytes.NewReader(data)); decoder.More(); {
		var line struct {
			Repo, Commit, Query, Patch string
			Targets                    []target
			Files                      []target
			BaseCommit                 string `json:"base_commit"`
			Statement                  string `json:"problem_statement"`
		}
		if err := decoder.Decode(&line); err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		name, commit := path.Base(line.Repo), cmp.Or(line.Commit, line.BaseCommit)
		l := labelled{suite: suite, query: cmp.Or(line.Query, line.Statement), targets: line.Targets}
		if len(l.targets) == 0 {
			for _, h := range hunksOf(line.Patch) {
				l.targets = append(l.targets, h.changed...)
			}
		}
		if len(l.targets) == 0 {
			l.targets = line.Files
		}
		if len(l.targets) == 0 {
			return nil, fmt.Errorf("%s: the query at %s has no targets, files or patch", file, cmp.Or(commit, "an unknown commit"))
		}
		dir, err := w.checkout(ctx, name, "https://github.com/"+line.Repo+".git", commit)
		if err != nil {
			return nil, err
		}
		if suite == issueSuite || suite == fixSuite {
			l.functions = functionsHolding(dir, l.targets)
		}
		i := slices.IndexFunc(corpora, func(c *corpus) bool { return c.dir == dir })
		if i < 0 {
			i, corpora = len(corpora), append(corpora, &corpus{name: name, language: name, dir: dir, origin: name})
		}
		corpora[i].add(l)
	}
	return corpora, nil
}

// functionsHolding returns the outermost functions that hold a line of some targets.
func functionsHolding(dir string, targets []target) (functions []target) {
	cutter := chunker.New()
	defer cutter.Close()
	symbols := map[string][]chunker.Symbol{}
	for _, t := range targets {
		if _, known := symbols[t.Path]; !known {
			raw, _ := os.ReadFile(filepath.Join(dir, t.Path)) // a file that the fix adds has no functions yet
			src, _ := text.Source(t.Path, raw, 16<<20)
			symbols[t.Path] = cutter.Chunk(chunker.Detect(t.Path, src), src).Symbols
		}
		covered := 0
		for _, s := range symbols[t.Path] {
			if s.Kind != "function" && s.Kind != "method" || s.EndLine <= covered {
				continue
			}
			covered = s.EndLine
			if f := (target{t.Path, s.StartLine, s.EndLine}); t.EndLine > 0 && t.hitBy(f.Path, f.StartLine, f.EndLine) && !slices.Contains(functions, f) {
				functions = append(functions, f)
			}
		}
	}
	return functions
}
