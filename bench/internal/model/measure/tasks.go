package measure

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/codeindex-go/indexer/bench/internal/model/mine"
)

// A Set is queries of one sort, about several repositories.
type Set struct {
	Name  string
	tasks []*task
}

// Len returns the number of queries.
func (s Set) Len() (n int) {
	for _, t := range s.tasks {
		n += len(t.queries)
	}
	return n
}

// A task is queries about the same texts.
type task struct {
	texts   []string
	names   []string // of each text: its file and its symbol
	queries []query
}

type query struct {
	text    string
	answers []int     // any of these texts is right
	lexical []float32 // each text's BM25 score, standardized
}

// maxQueries bounds one repository's share of a mined set.
const maxQueries = 400

type target struct {
	Path      string
	StartLine int `json:"start_line"`
	EndLine   int `json:"end_line"`
}

func fragmentTask(fragments []mine.Fragment) *task {
	t := new(task)
	for _, f := range fragments {
		t.texts, t.names = append(t.texts, f.Text), append(t.names, nameOf(f.Path, f.Symbol))
	}
	return t
}

func nameOf(file, symbol string) string {
	return symbol + " " + strings.TrimSuffix(path.Base(file), path.Ext(file))
}

func overlapping(fragments []mine.Fragment, targets ...target) []int {
	var found []int
	for i, f := range fragments {
		if slices.ContainsFunc(targets, func(t target) bool { return t.Path == f.Path && t.StartLine <= f.EndLine && f.StartLine <= t.EndLine }) {
			found = append(found, i)
		}
	}
	return found
}

// Questions reads files of JSON lines, each with a repo on GitHub, a commit, a
// query and its targets. A question whose answer is in no source file is a miss.
func Questions(ctx context.Context, cache mine.Cache, name string, files ...string) (Set, error) {
	set := Set{Name: name}
	tasks, fragments := map[mine.Repository]*task{}, map[mine.Repository][]mine.Fragment{}
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			return set, err
		}
		for lines := json.NewDecoder(bytes.NewReader(data)); lines.More(); {
			var q struct {
				Repo, Commit, Query string
				Targets             []target
			}
			if err := lines.Decode(&q); err != nil {
				return set, fmt.Errorf("%s: %w", file, err)
			}
			r := mine.Repository{URL: "https://github.com/" + q.Repo, Revision: q.Commit}
			if tasks[r] == nil {
				if fragments[r], err = cache.Fragments(ctx, r); err != nil {
					return set, err
				}
				tasks[r] = fragmentTask(fragments[r])
				set.tasks = append(set.tasks, tasks[r])
			}
			tasks[r].queries = append(tasks[r].queries, query{text: q.Query, answers: overlapping(fragments[r], q.Targets...)})
		}
	}
	set.scoreWords()
	return set, nil
}

// Mined returns two sets from repositories that were left out of training: commit
// subjects among all source fragments, and doc comments among the definitions
// that they were cut from.
func Mined(ctx context.Context, cache mine.Cache, repositories []mine.Repository) ([]Set, error) {
	commits, docs := Set{Name: "Commits"}, Set{Name: "Doc comments"}
	for _, r := range repositories {
		pairs, err := cache.Pairs(ctx, r)
		if err != nil {
			return nil, err
		}
		fragments, err := cache.Fragments(ctx, r)
		if err != nil {
			return nil, err
		}
		commit, doc := fragmentTask(fragments), new(task)
		for _, p := range pairs {
			switch p.Kind {
			case mine.Survivor:
				commit.queries = append(commit.queries, query{text: p.Query, answers: overlapping(fragments, target{p.Path, p.Line, p.Line})})
			case mine.Doc:
				doc.queries = append(doc.queries, query{text: p.Query, answers: []int{len(doc.texts)}})
				doc.texts, doc.names = append(doc.texts, p.Text), append(doc.names, nameOf(p.Path, p.Symbol))
			}
		}
		commit.thin()
		doc.thin()
		commits.tasks, docs.tasks = append(commits.tasks, commit), append(docs.tasks, doc)
	}
	commits.scoreWords()
	docs.scoreWords()
	return []Set{commits, docs}, nil
}

// thin keeps maxQueries, evenly spread.
func (t *task) thin() {
	if n := len(t.queries); n > maxQueries {
		for i := range maxQueries {
			t.queries[i] = t.queries[i*n/maxQueries]
		}
		t.queries = t.queries[:maxQueries]
	}
}
