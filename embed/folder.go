package embed

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
)

const (
	configFile    = "config.json"
	tokenizerFile = "tokenizer.json"
	weightsFile   = "model.safetensors"

	sentenceConfigFile = "config_sentence_transformers.json"
	defaultMaxLength   = 512 // Model2Vec's

	// trainedType is Model2Vec's layout with a pooling and query weights. It has a
	// name of its own, so that a reader that would ignore them refuses the model.
	trainedType   = "indexer-static-1"
	maxLeadWeight = 1000
)

// A layout names the files of a model.
type layout struct{ config, tokenizer, weights string }

// layouts are those that Model2Vec reads, in its order.
var layouts = []layout{
	{configFile, tokenizerFile, weightsFile},
	{sentenceConfigFile, tokenizerFile, weightsFile},
	{sentenceConfigFile, "0_StaticEmbedding/" + tokenizerFile, "0_StaticEmbedding/" + weightsFile},
}

func (l layout) files() []string { return []string{l.config, l.tokenizer, l.weights} }

func (l layout) in(dir string) layout {
	return layout{filepath.Join(dir, l.config), filepath.Join(dir, l.tokenizer), filepath.Join(dir, l.weights)}
}

// findLayout returns the paths of the model in dir.
func findLayout(dir string) (layout, error) {
	var fewest []string
	for _, l := range layouts {
		var missing []string
		for _, path := range l.in(dir).files() {
			if _, err := os.Stat(path); err != nil {
				missing = append(missing, path)
			}
		}
		if missing == nil {
			return l.in(dir), nil
		}
		if fewest == nil || len(missing) < len(fewest) {
			fewest = missing
		}
	}
	return layout{}, fmt.Errorf("%s is missing", fewest[0])
}

// config is what matters of a model's configuration. Its "normalize" does not:
// vectors are compared by cosine, so they are always normalized.
type config struct {
	ModelType string  `json:"model_type"`
	MaxLength *int    `json:"max_length"` // null for no limit
	Pooling   pooling `json:"indexer_pooling"`
}

// pooling says how a token's occurrences make its share of a vector. The zero
// value is Model2Vec's way: each counts once.
type pooling struct {
	// SquareRoot takes the root of each count, so that repeats matter less.
	SquareRoot bool `json:"square_root"`
	// A document's first token counts 1+LeadWeight times, and the rest of its
	// first LeadTokens less and less. That is where a definition says what it is.
	LeadTokens int     `json:"lead_tokens"`
	LeadWeight float32 `json:"lead_weight"`
}

func readConfig(path string) (config, error) {
	c := config{MaxLength: new(defaultMaxLength)}
	data, err := os.ReadFile(path)
	if err != nil {
		return c, err
	}
	if err := json.Unmarshal(data, &c); err != nil {
		return c, fmt.Errorf("%s: %w", path, err)
	}
	if p := c.Pooling; p != (pooling{}) && c.ModelType != trainedType || p.LeadTokens < 0 || p.LeadWeight < 0 || p.LeadWeight > maxLeadWeight {
		return c, fmt.Errorf("%s: indexer_pooling needs the model_type %q, lead_tokens of 0 or more, and a lead_weight from 0 to %d", path, trainedType, maxLeadWeight)
	}
	return c, nil
}

func (c config) isTransformer() bool {
	return c.ModelType != "" && c.ModelType != "model2vec" && c.ModelType != trainedType
}

func (c config) maxTokens() int {
	if c.MaxLength == nil {
		return 0
	}
	return min(*c.MaxLength, 1<<24)
}
