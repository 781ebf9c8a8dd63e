package train

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
)

// Write saves the model as a folder that package embed loads.
func (m *Model) Write(dir string) error {
	if m.QueryRows || len(m.phrases) > 0 {
		return errors.New("package embed reads neither query rows nor phrases")
	}
	config, err := json.Marshal(map[string]any{
		"model_type": "indexer-static-1", "max_length": nil,
		"indexer_pooling": map[string]any{"square_root": m.SquareRoot, "lead_tokens": m.LeadTokens, "lead_weight": m.LeadWeight},
	})
	if err != nil {
		return err
	}
	tokenizer, err := m.marshalTokenizer()
	if err != nil {
		return err
	}
	table, err := m.marshalTable()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	write := func(name string, data []byte) error { return os.WriteFile(filepath.Join(dir, name), data, 0o644) }
	return errors.Join(write("config.json", config), write("tokenizer.json", tokenizer), write("model.safetensors", table))
}

// identifierBoundary is where eachWord splits a run of letters and digits.
const identifierBoundary = `(?<=[a-z])(?=[A-Z0-9])|(?<=[0-9])(?=[A-Za-z])|(?<=[A-Z])(?=[0-9]|[A-Z][a-z]{2})`

type tensor struct {
	DType   string `json:"dtype"`
	Shape   []int  `json:"shape"`
	Offsets [2]int `json:"data_offsets"`
}

func (m *Model) marshalTokenizer() ([]byte, error) {
	type object = map[string]any
	return json.Marshal(object{
		"version": "1.0", "added_tokens": []any{},
		"normalizer": object{"type": "Sequence", "normalizers": []object{
			{"type": "Replace", "pattern": object{"Regex": identifierBoundary}, "content": " "},
			{"type": "BertNormalizer", "clean_text": true, "handle_chinese_chars": true, "strip_accents": nil, "lowercase": true},
		}},
		"pre_tokenizer": object{"type": "BertPreTokenizer"},
		"model": object{
			"type": "WordPiece", "unk_token": unknownToken, "continuing_subword_prefix": piecePrefix,
			"max_input_chars_per_word": maxWordChars, "vocab": m.ids,
		},
	})
}

// marshalTable rounds each row to int8, and moves its scale into its weights.
func (m *Model) marshalTable() ([]byte, error) {
	var rows []byte
	var weights [2][]byte
	for id := range int32(m.size()) {
		row := m.row(textSide, id)
		scale := max(slices.Max(row), -slices.Min(row), math.SmallestNonzeroFloat32) / math.MaxInt8
		for _, x := range row {
			if x != 0 {
				x /= scale
			}
			rows = append(rows, byte(int8(math.Round(float64(x)))))
		}
		for side := range weights {
			weights[side] = binary.LittleEndian.AppendUint32(weights[side], math.Float32bits(scale*m.weights[side][id]))
		}
	}
	n := m.size()
	header, err := json.Marshal(map[string]tensor{
		"weights":       {"F32", []int{n}, [2]int{0, 4 * n}},
		"query_weights": {"F32", []int{n}, [2]int{4 * n, 8 * n}},
		"embeddings":    {"I8", []int{n, m.dimension}, [2]int{8 * n, 8*n + len(rows)}},
	})
	size := binary.LittleEndian.AppendUint64(nil, uint64(len(header)))
	return slices.Concat(size, header, weights[textSide], weights[querySide], rows), err
}
