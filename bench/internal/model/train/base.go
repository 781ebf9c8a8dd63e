package train

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"gonum.org/v1/gonum/mat"

	"github.com/codeindex-go/indexer/bench/internal/model/teacher"
	"github.com/codeindex-go/indexer/bench/internal/model/vec"
)

// A Base gives training its first vocabulary and vectors, from a transformer.
type Base struct {
	transformer *teacher.Transformer
	pieces      vocabulary // the transformer's
	// outputs take minutes to compute, so they are kept in a file.
	outputs map[string][]float32
	file    string
}

// NewBase loads a transformer. What it computes is kept in the folder cache.
func NewBase(ctx context.Context, name, cache string) (*Base, error) {
	transformer, err := teacher.Load(ctx, name)
	if err != nil {
		return nil, err
	}
	b := &Base{transformer: transformer, outputs: map[string][]float32{}, file: filepath.Join(cache, "words-v1", filepath.Base(name))}
	for _, token := range transformer.Tokens {
		b.pieces.add(token)
	}
	if f, err := os.Open(b.file); err == nil {
		defer f.Close()
		if err := gob.NewDecoder(f).Decode(&b.outputs); err != nil {
			return nil, fmt.Errorf("%s: %w; delete it", b.file, err)
		}
	}
	return b, nil
}

// words returns the transformer's tokens but for special ones and punctuation, which may as well be unknown.
func (b *Base) words() []string {
	return slices.DeleteFunc(slices.Clone(b.pieces.tokens), func(token string) bool {
		return strings.IndexAny(token, "[<") == 0 || !strings.ContainsFunc(token, func(r rune) bool { return unicode.In(r, unicode.L, unicode.N) })
	})
}

func (b *Base) spell(tokens []string) [][]int32 {
	texts := make([][]int32, len(tokens))
	for i, token := range tokens {
		if id, ok := b.pieces.ids[token]; ok {
			texts[i] = []int32{id}
		} else {
			texts[i] = b.pieces.spell(token)
		}
	}
	return texts
}

// features returns what the transformer makes of each token: unit vectors, less their mean.
func (b *Base) features(ctx context.Context, tokens []string, inputTable bool) ([]float32, error) {
	var rows []float32
	if inputTable {
		rows = b.transformer.Lookup(b.spell(tokens))
	} else if err := b.compute(ctx, tokens); err != nil {
		return nil, err
	} else {
		for _, token := range tokens {
			rows = append(rows, b.outputs[token]...)
		}
	}
	mean := make([]float32, b.transformer.Width)
	for row := range slices.Chunk(rows, len(mean)) {
		vec.Normalize(row)
		vec.Add(mean, row, 1/float32(len(tokens)))
	}
	for row := range slices.Chunk(rows, len(mean)) {
		vec.Add(row, mean, -1)
	}
	return rows, nil
}

func (b *Base) compute(ctx context.Context, tokens []string) error {
	missing := slices.DeleteFunc(slices.Clone(tokens), func(token string) bool { return b.outputs[token] != nil })
	if len(missing) == 0 {
		return nil
	}
	for batch := range slices.Chunk(missing, 128) {
		if err := ctx.Err(); err != nil {
			return err
		}
		vectors, width := b.transformer.Embed(b.spell(batch)), b.transformer.Width
		for i, token := range batch {
			b.outputs[token] = vectors[i*width:][:width]
		}
	}
	if err := os.MkdirAll(filepath.Dir(b.file), 0o755); err != nil {
		return err
	}
	f, err := os.Create(b.file + ".partial")
	if err != nil {
		return err
	}
	if err := errors.Join(gob.NewEncoder(f).Encode(b.outputs), f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), b.file)
}

// products returns a's transpose times b, for tables with equally many rows.
func products(a, b []float32, rows int) *mat.Dense {
	const block = 512
	widthA, widthB := len(a)/rows, len(b)/rows
	sums := make([]float64, widthA*widthB)
	var m vec.Matrix
	var part []float32
	for from := 0; from < rows; from += block {
		to := min(from+block, rows)
		m.Set(vec.Transpose(b[from*widthB:to*widthB], widthB), to-from)
		part = m.Dots(part, vec.Transpose(a[from*widthA:to*widthA], widthA))
		for i, x := range part {
			sums[i] += float64(x)
		}
	}
	return mat.NewDense(widthA, widthB, sums)
}

// project returns the rows times a matrix, at unit length.
func project(rows []float32, by mat.Matrix) []float32 {
	width, dimension := by.Dims()
	columns := make([]float32, dimension*width)
	for i := range columns {
		columns[i] = float32(by.At(i%width, i/width))
	}
	var m vec.Matrix
	m.Set(columns, width)
	projected := m.Dots(nil, rows)
	for row := range slices.Chunk(projected, dimension) {
		vec.Normalize(row)
	}
	return projected
}

// principalAxes returns the directions in which centred rows vary most. They are
// scaled to even out half of the differences, so that the first do not drown the rest.
func principalAxes(rows []float32, width, dimension int) (mat.Matrix, error) {
	var eigen mat.EigenSym
	if !eigen.Factorize(mat.NewSymDense(width, products(rows, rows, len(rows)/width).RawMatrix().Data), true) {
		return nil, errors.New("the transformer's vectors have no principal axes")
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	values, axes := eigen.Values(nil), mat.NewDense(width, dimension, nil)
	axes.Apply(func(i, j int, _ float64) float64 {
		return vectors.At(i, width-1-j) * math.Pow(max(values[width-1-j], 1e-3), -0.25)
	}, axes)
	return axes, nil
}

// fitAxes returns the matrix that best turns features into trained rows, by ridge
// regression. Through it, what training did to common words reaches rare ones too.
func fitAxes(features, trained, trust []float32) (mat.Matrix, error) {
	const ridge = 0.1
	n, weighted := len(trust), slices.Clone(features)
	width := len(features) / n
	for i := range weighted {
		weighted[i] *= trust[i/width]
	}
	gram := products(weighted, features, n)
	extra := ridge * mat.Trace(gram) / float64(width)
	for i := range width {
		gram.Set(i, i, gram.At(i, i)+extra)
	}
	var axes mat.Dense
	return &axes, axes.Solve(gram, products(weighted, trained, n))
}
