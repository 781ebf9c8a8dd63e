package teacher

import (
	"math"
	"slices"

	"github.com/codeindex-go/indexer/bench/internal/model/vec"
)

const (
	// maxTokens keeps all distances below 8, where each has its own bucket in MPNet.
	maxTokens      = 8
	bucketsEachWay = 16
)

// Lookup returns for each text the sum of its tokens' rows in the input table, which takes no layer.
func (t *Transformer) Lookup(texts [][]int32) []float32 {
	vectors := make([]float32, len(texts)*t.Width)
	for i, ids := range texts {
		for _, id := range ids {
			vec.Add(t.row(vectors, i), t.row(t.words, int(id)), 1)
		}
	}
	return vectors
}

// Embed returns the mean of each text's outputs. It reads the first six tokens of a text.
func (t *Transformer) Embed(texts [][]int32) []float32 {
	var x, queries, keys, values, inner, out []float32
	starts := []int{0}
	for _, ids := range texts {
		for position, id := range slices.Concat([]int32{t.first}, ids[:min(len(ids), maxTokens-2)], []int32{t.last}) {
			x = append(x, t.row(t.words, int(id))...)
			vec.Add(x[len(x)-t.Width:], t.row(t.positions, position), 1)
		}
		starts = append(starts, len(x)/t.Width)
	}
	t.norm.apply(x)
	for _, l := range t.layers {
		queries, keys, values = l.query.apply(queries, x), l.key.apply(keys, x), l.value.apply(values, x)
		for i := range texts {
			from, to := starts[i]*t.Width, starts[i+1]*t.Width
			t.attend(queries[from:to], keys[from:to], values[from:to])
		}
		out = l.mix.apply(out, queries)
		vec.Add(x, out, 1)
		l.afterAttention.apply(x)
		inner = l.up.apply(inner, x)
		for i, v := range inner { // GELU, by its usual approximation
			if v < -8 {
				inner[i] = 0
			} else if v < 8 {
				inner[i] = v / (1 + vec.Exp(-v*(1.5957691+0.0713548*v*v)))
			}
		}
		out = l.down.apply(out, inner)
		vec.Add(x, out, 1)
		l.afterOutput.apply(x)
	}
	vectors := make([]float32, len(texts)*t.Width)
	for i := range texts {
		for at := starts[i]; at < starts[i+1]; at++ {
			vec.Add(t.row(vectors, i), t.row(x, at), 1/float32(starts[i+1]-starts[i]))
		}
	}
	return vectors
}

func (t *Transformer) row(rows []float32, i int) []float32 { return rows[i*t.Width:][:t.Width] }

// attend replaces one text's queries by what they attend to.
func (t *Transformer) attend(queries, keys, values []float32) {
	n, size := len(queries)/t.Width, t.Width/t.heads
	for i := range n {
		for head := range t.heads {
			part := func(rows []float32, at int) []float32 { return rows[at*t.Width+head*size:][:size] }
			query := part(queries, i)
			var scores [maxTokens]float64
			for j := range n {
				var dot float32
				for k, key := range part(keys, j) {
					dot += query[k] * key
				}
				scores[j] = float64(dot) / math.Sqrt(float64(size))
				if bucket := i - j; t.distances != nil {
					if bucket < 0 {
						bucket = bucketsEachWay - bucket
					}
					scores[j] += float64(t.distances[bucket*t.heads+head])
				}
			}
			highest, total := slices.Max(scores[:n]), 0.0
			for j := range n {
				scores[j] = math.Exp(scores[j] - highest)
				total += scores[j]
			}
			clear(query)
			for j := range n {
				share := float32(scores[j] / total)
				for k, value := range part(values, j) {
					query[k] += share * value
				}
			}
		}
	}
}

func (l *linear) apply(dst, rows []float32) []float32 {
	dst = l.Dots(dst, rows)
	for row := range slices.Chunk(dst, l.Width) {
		vec.Add(row, l.bias, 1)
	}
	return dst
}

func (n norm) apply(rows []float32) {
	for row := range slices.Chunk(rows, len(n.weight)) {
		var mean float32
		for _, x := range row {
			mean += x
		}
		mean /= float32(len(row))
		scale := float32(1 / math.Sqrt(float64(vec.Dot(row, row)/float32(len(row))-mean*mean)+1e-12))
		for i, x := range row {
			row[i] = (x-mean)*scale*n.weight[i] + n.bias[i]
		}
	}
}
