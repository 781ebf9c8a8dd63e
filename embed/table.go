package embed

import (
	"errors"
	"fmt"
	"math"

	"github.com/codeindex-go/indexer/embed/internal/safetensors"
)

// lanes is the number of dimensions that the kernel sums at once.
const lanes = 64

// A table holds a model's vectors as int8, each row with its own scale. At a
// quarter of the size of float32, the common tokens stay in the CPU's cache.
type table struct {
	tokens      []term
	queryTokens []term // the same rows, with the weights that they have in a query
	rows        []int8
	stride      int // the dimension, rounded up to lanes
}

// A term is a weighted row. The assembly knows its layout.
type term struct {
	offset uint32
	weight float32
}

func strideOf(dimension int) int { return (dimension + lanes - 1) / lanes * lanes }

// sumRowsPortable sets sum to the sum of the terms.
func sumRowsPortable(sum []float32, rows []int8, terms []term) {
	clear(sum)
	for _, t := range terms {
		for i, x := range rows[t.offset:][:len(sum)] {
			sum[i] += t.weight * float32(x)
		}
	}
}

// readTable quantizes a Model2Vec weights file for a vocabulary of the given size.
func readTable(file []byte, vocabulary int) (t table, dimension int, err error) {
	tensors, err := safetensors.Parse(file)
	if err != nil {
		return t, 0, err
	}
	vectors, ok := tensors["embeddings"]
	if !ok {
		vectors = tensors["embedding.weight"] // as sentence-transformers names it
	}
	if len(vectors.Shape) != 2 || vectors.Len() == 0 {
		return t, 0, errors.New(`it has no table named "embeddings" or "embedding.weight", so it is not a dense static model`)
	}
	count, dimension := int(vectors.Shape[0]), int(vectors.Shape[1])
	t.stride = strideOf(dimension)
	if int64(count)*int64(t.stride) > math.MaxInt32 {
		return t, 0, fmt.Errorf("a table of %d by %d is too large", count, dimension)
	}
	weights, err := perToken(tensors, "weights", vocabulary)
	if err != nil {
		return t, 0, err
	}
	queryWeights, err := perToken(tensors, "query_weights", vocabulary)
	if err != nil {
		return t, 0, err
	}
	mapping, err := perToken(tensors, "mapping", vocabulary)
	if err != nil {
		return t, 0, err
	}
	if mapping == nil && count != vocabulary {
		return t, 0, fmt.Errorf("it has %d vectors, but the tokenizer has %d tokens", count, vocabulary)
	}

	t.rows = make([]int8, count*t.stride)
	scales, row := make([]float32, count), make([]float32, dimension)
	for i := range scales {
		vectors.Read(row, i*dimension)
		scales[i] = safetensors.Quantize(t.rows[i*t.stride:], row)
	}
	if t.tokens, err = t.termsOf(vocabulary, scales, mapping, weights); err == nil && queryWeights != nil {
		t.queryTokens, err = t.termsOf(vocabulary, scales, mapping, queryWeights)
	}
	return t, dimension, err
}

// termsOf returns each token's row and weight. The mapping and the weights may be nil.
func (t table) termsOf(vocabulary int, scales, mapping, weights []float32) ([]term, error) {
	terms := make([]term, vocabulary)
	for id := range terms {
		at, weight := id, float32(1)
		if mapping != nil {
			if !(mapping[id] >= 0 && mapping[id] < float32(len(scales))) {
				return nil, fmt.Errorf("token %d maps to row %v of %d", id, mapping[id], len(scales))
			}
			at = int(mapping[id])
		}
		if weights != nil {
			weight = weights[id]
		}
		weight *= scales[at]
		if w := float64(weight); math.IsNaN(w) || math.IsInf(w, 0) {
			return nil, fmt.Errorf("the vector of token %d is not finite", id)
		}
		terms[id] = term{uint32(at * t.stride), weight}
	}
	return terms, nil
}

// perToken reads an optional tensor that has a value for each token.
func perToken(tensors map[string]safetensors.Tensor, name string, vocabulary int) ([]float32, error) {
	tensor, ok := tensors[name]
	if !ok {
		return nil, nil
	}
	if tensor.Len() != vocabulary {
		return nil, fmt.Errorf("%q has %d values, but the tokenizer has %d tokens", name, tensor.Len(), vocabulary)
	}
	values := make([]float32, vocabulary)
	tensor.Read(values, 0)
	return values, nil
}
