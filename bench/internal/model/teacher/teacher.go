// Package teacher runs a sentence transformer, BERT or MPNet, on single words.
package teacher

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"

	"github.com/codeindex-go/indexer/bench/internal/model/vec"
	"github.com/codeindex-go/indexer/internal/model/hub"
)

// A Transformer is an encoder with a WordPiece vocabulary.
type Transformer struct {
	// Tokens is the vocabulary, in order of ID.
	Tokens []string
	// Width is the length of a vector.
	Width int

	heads       int
	first, last int32 // the tokens around a text
	words       []float32
	positions   []float32
	distances   []float32 // MPNet's bias of attention, by bucket and head
	norm        norm
	layers      []layer
}

type layer struct {
	query, key, value, mix, up, down linear
	afterAttention, afterOutput      norm
}

type linear struct {
	vec.Matrix
	bias []float32
}

type norm struct{ weight, bias []float32 }

// Load reads a folder, or a model of the Hugging Face hub.
func Load(ctx context.Context, name string) (*Transformer, error) {
	var files [3][]byte
	for i, file := range []string{"config.json", "tokenizer.json", "model.safetensors"} {
		path := filepath.Join(name, file)
		_, err := os.Stat(name)
		if err != nil && hub.ValidName(name) {
			path, err = hub.FromEnv().Repo(name).Download(ctx, file)
		}
		if err == nil {
			files[i], err = os.ReadFile(path)
		}
		if err != nil {
			return nil, fmt.Errorf("the teacher %s: %w", name, err)
		}
	}
	t, err := parse(files[0], files[1], files[2])
	if err != nil {
		return nil, fmt.Errorf("the teacher %s: %w; name a BERT or MPNet in float32", name, err)
	}
	return t, nil
}

func parse(configJSON, tokenizerJSON, weights []byte) (*Transformer, error) {
	var config struct {
		Type   string `json:"model_type"`
		Width  int    `json:"hidden_size"`
		Inner  int    `json:"intermediate_size"`
		Heads  int    `json:"num_attention_heads"`
		Layers int    `json:"num_hidden_layers"`
	}
	var tokenizer struct {
		Model struct{ Vocab map[string]int32 }
	}
	if err := errors.Join(json.Unmarshal(configJSON, &config), json.Unmarshal(tokenizerJSON, &tokenizer)); err != nil {
		return nil, err
	}
	width, ids := config.Width, tokenizer.Model.Vocab
	if config.Heads <= 0 || width <= 0 || width%vec.Lanes != 0 || config.Inner <= 0 || config.Inner%vec.Lanes != 0 {
		return nil, fmt.Errorf("it needs attention heads, and sizes that are multiples of %d", vec.Lanes)
	}
	t := &Transformer{Tokens: make([]string, len(ids)), Width: width, heads: config.Heads, first: ids["[CLS]"], last: ids["[SEP]"]}
	for token, id := range ids {
		if id < 0 || int(id) >= len(ids) {
			return nil, errors.New("the ids of its vocabulary have gaps")
		}
		t.Tokens[id] = token
	}
	f := openTensors(weights)
	t.words = f.read("embeddings.word_embeddings.weight", len(ids)*width)
	t.positions = f.read("embeddings.position_embeddings.weight", (2+maxTokens)*width)
	t.norm = f.norm("embeddings.LayerNorm", width)
	names := []string{"self.query", "self.key", "self.value", "output.dense", "output.LayerNorm"}
	if config.Type == "mpnet" {
		names = []string{"attn.q", "attn.k", "attn.v", "attn.o", "LayerNorm"}
		t.first, t.last, t.positions = ids["<s>"], ids["</s>"], t.positions[2*width:]
		t.distances = f.read("encoder.relative_attention_bias.weight", 2*bucketsEachWay*t.heads)
	} else {
		segment := f.read("embeddings.token_type_embeddings.weight", width)
		for i := range maxTokens {
			vec.Add(t.positions[i*width:][:width], segment, 1)
		}
	}
	for i := range config.Layers {
		prefix := fmt.Sprintf("encoder.layer.%d.", i)
		attention := func(n int) linear { return f.linear(prefix+"attention."+names[n], width, width) }
		t.layers = append(t.layers, layer{
			attention(0), attention(1), attention(2), attention(3),
			f.linear(prefix+"intermediate.dense", width, config.Inner), f.linear(prefix+"output.dense", config.Inner, width),
			f.norm(prefix+"attention."+names[4], width), f.norm(prefix+"output.LayerNorm", width),
		})
	}
	return t, f.err
}

// tensors reads a safetensors file, and remembers the first error.
type tensors struct {
	header map[string]struct {
		DType   string `json:"dtype"`
		Offsets [2]int `json:"data_offsets"`
	}
	data []byte
	err  error
}

func openTensors(file []byte) *tensors {
	if len(file) < 8 || binary.LittleEndian.Uint64(file) > uint64(len(file)-8) {
		return &tensors{err: errors.New("its weights are cut short")}
	}
	end := 8 + binary.LittleEndian.Uint64(file)
	f := &tensors{data: file[end:]}
	f.err = json.Unmarshal(file[8:end], &f.header)
	return f
}

// read returns the first n values of a tensor.
func (f *tensors) read(name string, n int) []float32 {
	values, tensor := make([]float32, n), f.header[name]
	start := tensor.Offsets[0]
	if f.err == nil && (tensor.DType != "F32" || start < 0 || start+4*n > min(tensor.Offsets[1], len(f.data))) {
		f.err = fmt.Errorf("it lacks %d values of %s", n, name)
	}
	for i := 0; i < n && f.err == nil; i++ {
		values[i] = math.Float32frombits(binary.LittleEndian.Uint32(f.data[start+4*i:]))
	}
	return values
}

func (f *tensors) linear(name string, in, out int) linear {
	l := linear{bias: f.read(name+".bias", out)}
	l.Set(f.read(name+".weight", in*out), in)
	return l
}

func (f *tensors) norm(name string, width int) norm {
	return norm{f.read(name+".weight", width), f.read(name+".bias", width)}
}
