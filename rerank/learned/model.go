package learned

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"fmt"
	"maps"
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

// Column is a kind of search that has weights of its own.
type Column struct {
	Mode  rerank.Mode
	Stage Stage
	Files bool
	Kind  query.Kind
}

func columnOf(q rerank.Query, stage Stage) Column {
	return Column{cmp.Or(q.Mode, rerank.Hybrid), stage, q.Files, query.Parse(q.Text).Kind}
}

func (c Column) String() string {
	name := string(c.Mode) + " " + string(c.Stage) + " " + c.Kind.String()
	if c.Files {
		name += " files"
	}
	return name
}

// Model scores a candidate by a weight for each signal.
type Model struct {
	weights map[string]*values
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
	m.weights = map[string]*values{}
	for column, name := range stored.Columns {
		m.weights[name] = new(values)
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

// Clone returns a model that [Model.Set] may change.
func (m *Model) Clone() *Model { return &Model{weights: maps.Clone(m.weights)} }

// Set replaces the weights of a column.
func (m *Model) Set(column Column, weights []float32) {
	if m.weights == nil {
		m.weights = map[string]*values{}
	}
	m.weights[column.String()] = (*values)(weights)
}

// Features returns the signals of each candidate, and the model's column that weighs them.
func Features(q rerank.Query, candidates []rerank.Candidate, stage Stage) (column Column, rows [][]float32) {
	r, all := newReader(q, candidates, stage), make([]values, len(candidates))
	for i := range all {
		r.read(i, &all[i])
		rows = append(rows, all[i][:])
	}
	return columnOf(q, stage), rows
}
