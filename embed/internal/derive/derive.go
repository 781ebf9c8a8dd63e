// Package derive makes a static Model2Vec model from the token table of a
// BERT-style transformer, without running the transformer.
//
// Equal input gives equal bytes on every machine. So the arithmetic keeps to
// operations that IEEE 754 defines exactly, in a fixed order, and converts each
// product, which keeps the compiler from fusing it with a sum.
//
// For the same reason the PCA is not gonum's. A model's ID is a hash of its bytes, so
// other bytes would orphan every stored vector. For all-MiniLM-L6-v2, gonum's EigenSym
// gives 132 of 258 axes the opposite sign, and with the signs matched 27,876 bytes still differ.
package derive

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/codeindex-go/indexer/embed/internal/safetensors"
	"github.com/codeindex-go/indexer/embed/internal/sections"
	"github.com/codeindex-go/indexer/embed/internal/tokenizer"
)

// Version changes whenever the same transformer would give other files.
const Version = 1

const (
	dimension = 256
	// droppedAxes is the number of leading principal axes that are left out.
	droppedAxes = 2
	// smoothing is a in the weight a/(a+p) of a token with probability p.
	smoothing = 1e-3
	// pieceWeight is for "##" pieces, so that a word of many pieces does not outweigh others.
	pieceWeight = 0.6
	// Single characters are listed first whatever their frequency, so they get these ranks.
	asciiRank, otherCharacterRank = 50, 3000
)

// A Model is the contents of the files of a Model2Vec folder.
type Model struct{ Config, Tokenizer, Weights []byte }

// A Recipe holds the parts of a derived model that depend on the tokenizer alone.
type Recipe struct {
	tokenizer []byte
	weights   []float64
}

// NewRecipe reads a transformer's tokenizer.json.
func NewRecipe(tokenizerJSON []byte) (*Recipe, error) {
	var fields map[string]json.RawMessage
	var parsed struct {
		Model struct {
			Prefix string `json:"continuing_subword_prefix"`
			Vocab  map[string]int
		}
	}
	if _, err := tokenizer.Compile(tokenizerJSON); err != nil {
		return nil, err
	}
	if json.Unmarshal(tokenizerJSON, &fields) != nil || json.Unmarshal(tokenizerJSON, &parsed) != nil {
		return nil, errors.New("a static model can be derived only from a transformer with a WordPiece tokenizer")
	}
	tokens := make([]string, len(parsed.Model.Vocab))
	for token, id := range parsed.Model.Vocab {
		if id < 0 || id >= len(tokens) || tokens[id] != "" {
			return nil, errors.New("the ids of the vocabulary have gaps or repeats")
		}
		tokens[id] = token
	}

	steps := []any{map[string]any{"type": "Replace", "pattern": map[string]string{"Regex": tokenizer.IdentifierBoundary}, "content": " "}}
	if n := fields["normalizer"]; n != nil && string(n) != "null" {
		steps = append(steps, n)
	}
	out, err := json.Marshal(map[string]any{
		"version":       "1.0",
		"added_tokens":  []any{},
		"normalizer":    map[string]any{"type": "Sequence", "normalizers": steps},
		"pre_tokenizer": fields["pre_tokenizer"],
		"model":         fields["model"],
	})
	return &Recipe{out, tokenWeights(tokens, parsed.Model.Prefix)}, err
}

var specialToken = regexp.MustCompile(`^(\[.+\]|<.+>)$`)

// tokenWeights gives smooth inverse frequencies. A WordPiece vocabulary is in
// order of frequency, so Zipf's law estimates each probability from a rank.
func tokenWeights(tokens []string, prefix string) []float64 {
	var harmonic float64
	for rank := range tokens {
		harmonic += 1 / float64(rank+2)
	}
	weights, words := make([]float64, len(tokens)), 0
	for id, token := range tokens {
		if specialToken.MatchString(token) || !strings.ContainsFunc(token, isAlphanumeric) {
			continue
		}
		rank := words
		switch {
		case len(token) == 1:
			rank = asciiRank
		case utf8.RuneCountInString(token) == 1:
			rank = otherCharacterRank
		default:
			words++
		}
		weights[id] = smoothing / (smoothing + 1/(float64(rank+2)*harmonic))
		if prefix != "" && strings.HasPrefix(token, prefix) {
			weights[id] *= pieceWeight
		}
	}
	return weights
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }

// TokenTable picks the token table from a transformer's tensors.
func TokenTable(tensors map[string]safetensors.Tensor) (safetensors.Tensor, error) {
	var found []safetensors.Tensor
	for name, t := range tensors {
		if strings.HasSuffix(name, "embeddings.word_embeddings.weight") && len(t.Shape) == 2 {
			found = append(found, t)
		}
	}
	if len(found) != 1 {
		return safetensors.Tensor{}, errors.New("it is neither a static model nor a BERT-style transformer with one token table")
	}
	return found[0], nil
}

// Make derives the model from the transformer's token table.
func (r *Recipe) Make(ctx context.Context, table safetensors.Tensor) (Model, error) {
	count, width := len(r.weights), int(table.Shape[1])
	if int(table.Shape[0]) < count || width <= droppedAxes {
		return Model{}, fmt.Errorf("a token table of shape %v does not suit a vocabulary of %d", table.Shape, count)
	}
	var ids []int
	var rows [][]float32
	for id, weight := range r.weights {
		if weight > 0 {
			row := make([]float32, width)
			table.Read(row, id*width)
			ids, rows = append(ids, id), append(rows, row)
		}
	}
	axes, err := principalAxes(ctx, rows, min(width, droppedAxes+dimension))
	if err != nil {
		return Model{}, err
	}
	axes = axes[droppedAxes:]

	dim := len(axes)
	vectors, weights := make([]int8, count*dim), make([]byte, 4*count)
	err = forEach(ctx, len(rows), func(i int) {
		var projected [dimension]float32
		dots(projected[:dim], rows[i], axes)
		scale := safetensors.Quantize(vectors[ids[i]*dim:], projected[:dim])
		binary.LittleEndian.PutUint32(weights[4*ids[i]:], math.Float32bits(scale*float32(r.weights[ids[i]])))
	})
	if err != nil {
		return Model{}, err
	}
	file, err := safetensors.Marshal(map[string]safetensors.Tensor{
		"embeddings": {DType: "I8", Shape: []int64{int64(count), int64(dim)}, Data: sections.Bytes(vectors)},
		"weights":    {DType: "F32", Shape: []int64{int64(count)}, Data: weights},
	})
	config := fmt.Appendf(nil, `{"model_type":"model2vec","architectures":["StaticModel"],"hidden_dim":%d,`+
		`"embedding_dtype":"int8","normalize":true,"max_length":null,"derivation_version":%d}`+"\n", dim, Version)
	return Model{config, r.tokenizer, file}, err
}
