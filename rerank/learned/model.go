package learned

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/codeindex-go/indexer/internal/search/query"
	"github.com/codeindex-go/indexer/rerank"
)

// Stage is when candidates are scored.
type Stage string

// The stages.
const (
	Unread Stage = "unread" // to choose which are loaded
	Read   Stage = "read"   // with their text
)

const modelVersion = 1

// Model holds a weight for each signal, by mode, stage and kind of query.
type Model struct {
	weights map[string]*[signalCount]float32
}

func key(mode rerank.Mode, stage Stage, kind query.Kind) string {
	return fmt.Sprintf("%s %s %s", cmp.Or(mode, rerank.Hybrid), stage, kind)
}

//go:embed model.json
var builtinJSON []byte

// Builtin returns the model that `bench train` last wrote.
var Builtin = sync.OnceValue(func() *Model {
	m := &Model{}
	if err := json.Unmarshal(builtinJSON, m); err != nil {
		panic(err) // it is part of the program
	}
	return m
})

// storedModel has a row for each signal, and in it a weight for each column.
type storedModel struct {
	Version int                  `json:"version"`
	Columns []string             `json:"columns"`
	Weights map[string][]float32 `json:"weights"`
}

// UnmarshalJSON reads what [Model.MarshalJSON] wrote. A signal that it lacks weighs nothing.
func (m *Model) UnmarshalJSON(data []byte) error {
	var stored storedModel
	if err := json.Unmarshal(data, &stored); err != nil {
		return err
	}
	if stored.Version != modelVersion {
		return fmt.Errorf("ranking model of version %d, not %d; train it again", stored.Version, modelVersion)
	}
	m.weights = map[string]*[signalCount]float32{}
	for column, name := range stored.Columns {
		m.weights[name] = new([signalCount]float32)
		for i, s := range signals {
			if row := stored.Weights[s.name]; column < len(row) {
				m.weights[name][i] = row[column]
			}
		}
	}
	return nil
}

// MarshalJSON writes the weights, rounded.
func (m *Model) MarshalJSON() ([]byte, error) {
	stored := storedModel{Version: modelVersion, Weights: map[string][]float32{}}
	for name := range m.weights {
		stored.Columns = append(stored.Columns, name)
	}
	slices.Sort(stored.Columns)
	for i, s := range signals {
		for _, column := range stored.Columns {
			stored.Weights[s.name] = append(stored.Weights[s.name], float32(math.Round(100*float64(m.weights[column][i]))/100)+0)
		}
	}
	return json.Marshal(stored)
}

// sameFile is what a fragment loses for each better one of its file: an agent
// that has seen a file once learns more from another.
const sameFile = 3.0

// Set replaces the weights of a column, as [Features] names it.
func (m *Model) Set(column string, weights []float32) {
	if m.weights == nil {
		m.weights = map[string]*[signalCount]float32{}
	}
	m.weights[column] = (*[signalCount]float32)(weights)
}

// Features returns the signals of each candidate, and the model's column that weighs them.
func Features(q rerank.Query, candidates []rerank.Candidate, stage Stage) (column string, rows [][]float32) {
	r := newReader(q, candidates, stage)
	for i := range candidates {
		row := new(values)
		r.read(i, row)
		rows = append(rows, row[:])
	}
	return key(q.Mode, stage, r.query.Kind), rows
}

// Rerank implements [rerank.Reranker].
func (m *Model) Rerank(ctx context.Context, q rerank.Query, candidates []rerank.Candidate) ([]rerank.Candidate, error) {
	return m.order(q, candidates, Read), ctx.Err()
}

// Shortlist returns the candidates that are worth loading for limit results, or for that many files.
func (m *Model) Shortlist(q rerank.Query, candidates []rerank.Candidate, limit int, files bool) []rerank.Candidate {
	const spare, perFile = 10, 2 // for the reranker to choose from
	q.Explain = false
	ordered, n := m.order(q, candidates, Unread), limit+limit/2+spare
	if !files {
		return ordered[:min(len(ordered), n)]
	}
	taken := map[fileKey]int{}
	return slices.DeleteFunc(ordered, func(c rerank.Candidate) bool {
		file := fileKey{c.Repo, c.Path}
		if taken[file] == perFile || taken[file] == 0 && len(taken) == n {
			return true
		}
		taken[file]++
		return false
	})
}

type fileKey struct{ repo, path string }

func (m *Model) order(q rerank.Query, candidates []rerank.Candidate, stage Stage) []rerank.Candidate {
	r := newReader(q, candidates, stage)
	weights := m.weights[key(q.Mode, stage, r.query.Kind)]
	if weights == nil {
		weights = new([signalCount]float32)
	}
	order := make([]int32, len(candidates))
	var row values
	for i := range candidates {
		c := &candidates[i]
		r.read(i, &row)
		var score float32
		for s, value := range row {
			score += weights[s] * value
		}
		if c.Score, c.Signals, order[i] = float64(score), nil, int32(i); q.Explain {
			c.Signals = explain(weights, &row)
		}
	}
	byScore := func(i, j int32) int {
		a, b := &candidates[i], &candidates[j]
		if a.Score != b.Score {
			return cmp.Compare(b.Score, a.Score)
		}
		return cmp.Or(cmp.Compare(a.Path, b.Path), a.Position-b.Position, cmp.Compare(a.Repo, b.Repo))
	}
	slices.SortFunc(order, byScore)
	for _, i := range order {
		c, file := &candidates[i], r.files[i]
		if file.shown > 0 {
			loss := sameFile * math.Sqrt(float64(file.shown))
			if stage == Unread {
				loss /= 2 // its text may yet show it to be the file's best
			}
			if c.Score -= loss; q.Explain {
				c.Signals = append(c.Signals, rerank.Signal{Name: "variety", Share: -loss})
			}
		}
		file.shown++
	}
	slices.SortFunc(order, byScore)
	ordered := make([]rerank.Candidate, len(candidates))
	for rank, i := range order {
		ordered[rank] = candidates[i]
	}
	return ordered
}

// explain lists the shares, largest first, with the slight ones summed.
func explain(weights *[signalCount]float32, row *values) []rerank.Signal {
	const slight = 0.1
	var shares []rerank.Signal
	rest := 0.0
	for s, value := range row {
		if share := float64(weights[s] * value); math.Abs(share) >= slight {
			shares = append(shares, rerank.Signal{Name: signals[s].name, Share: share})
		} else {
			rest += share
		}
	}
	slices.SortStableFunc(shares, func(a, b rerank.Signal) int { return cmp.Compare(b.Share, a.Share) })
	return append(shares, rerank.Signal{Name: "others", Share: rest})
}
