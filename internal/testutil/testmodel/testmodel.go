// Package testmodel writes small, real Model2Vec folders for tests.
//
// The vectors are random, so two texts are similar as far as they share words.
package testmodel

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// words have a vector of their own. Any other word is spelled in letters.
const words = `
account add address all allocate append area array auth average backoff balance binary block body buffer build byte
cache call cancel channel check checksum child circle class clear client close code column command commit compare
compress compute config connect connection context convert copy count create customer data database date decode
default delete delta directory disk document download edit email empty encode encrypt end entry error event expire
fail fetch field file filter find first flush format func function get graph handle handler hash header hello helper
http image import index input insert int invoice item job json key last length limit line list load lock log login
loop main map match matrix max memory merge message method min model name network new next node number object open
order output package page parse parser password path payment pool port print process query queue read reader record
remove render request reset response result retry return root route row run save scan schedule search send server
service session set size socket sort source split stack stale start state status stop store stream string struct sum
sync table task test text thread time timeout token total tree type update upload url user validate value vector
verify wait walk watch word worker world write writer`

// letterWeight keeps the letters of an unknown word from drowning known words.
const letterWeight = 0.25

// Dir writes a model of 64 dimensions to a temporary folder, and returns it.
func Dir(t testing.TB) string {
	t.Helper()
	return DirWith(t, 64, 1)
}

// DirWith is like [Dir] with a chosen dimension and seed. Equal arguments give
// equal files.
func DirWith(t testing.TB, dim int, seed uint64) string {
	t.Helper()
	tokens := []string{"[UNK]"}
	for _, c := range "abcdefghijklmnopqrstuvwxyz0123456789" {
		tokens = append(tokens, string(c), "##"+string(c))
	}
	letters := len(tokens)
	tokens = append(tokens, strings.Fields(words)...)

	vocab := make(map[string]int, len(tokens))
	random := rand.NewPCG(seed, 0)
	var table []byte
	for id, token := range tokens {
		vocab[token] = id
		for range dim {
			x := float32(int32(random.Uint64())) / (1 << 31)
			if id < letters {
				x *= letterWeight
			}
			table = binary.LittleEndian.AppendUint32(table, math.Float32bits(x))
		}
	}
	header := fmt.Sprintf(`{"embeddings":{"dtype":"F32","shape":[%d,%d],"data_offsets":[0,%d]}}`, len(tokens), dim, len(table))
	header += strings.Repeat(" ", -len(header)&7)
	weights := append(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header...)

	tokenizer, err := json.Marshal(map[string]any{
		"version":      "1.0",
		"added_tokens": []any{},
		"normalizer": map[string]any{
			"type": "BertNormalizer", "clean_text": true, "handle_chinese_chars": true, "strip_accents": nil, "lowercase": true,
		},
		"pre_tokenizer": map[string]any{"type": "BertPreTokenizer"},
		"model": map[string]any{
			"type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##",
			"max_input_chars_per_word": 100, "vocab": vocab,
		},
	})
	if err != nil {
		t.Fatal(err)
	}

	dir := t.TempDir()
	for name, data := range map[string][]byte{
		"config.json":       fmt.Appendf(nil, `{"model_type":"model2vec","hidden_dim":%d,"normalize":true}`, dim),
		"tokenizer.json":    tokenizer,
		"model.safetensors": append(weights, table...),
	} {
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}
