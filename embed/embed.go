// Package embed turns text into unit vectors.
//
// [Load] opens a static model, a token table that is mean-pooled (the
// Model2Vec format): the [Builtin] one, or one from the Hugging Face hub or a
// folder. It runs in pure Go. For bulk work, give each goroutine an [Encoder].
//
// [Connect] uses a model behind an OpenAI-compatible endpoint instead.
package embed

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// ErrUnavailable is matched, by [errors.Is], by every error that means a model
// cannot be had: it is missing, refused, damaged or of an unsupported kind.
var ErrUnavailable = errors.New("embedding model unavailable")

// Info identifies a model.
type Info struct {
	// Name is what users see, and what [Load] takes to get a static model again.
	Name string
	// ID is a fingerprint of the weights, the tokenizer and the preprocessing:
	// vectors can be compared only if they were made under one ID. It is safe
	// in a file name and at most 16 characters long.
	ID string
	// Dimension is the length of each vector.
	Dimension int
}

// An Embedder turns text into unit vectors. A text of which the model knows
// nothing gets the zero vector.
type Embedder interface {
	// Info identifies the model.
	Info() Info
	// Documents returns one vector for each text, in order.
	Documents(ctx context.Context, texts []string) ([][]float32, error)
	// Query returns the vector of a search query.
	Query(ctx context.Context, text string) ([]float32, error)
}

// Options adjusts [Load] and [Connect]. The zero value is ready to use.
type Options struct {
	// CacheDir holds derived models and compiled tokenizers. The default is
	// indexer/models in the user's cache directory. Downloads go to the Hugging
	// Face cache instead.
	CacheDir string
	// Progress, if set, is called as each file downloads, with byte counts. The
	// last call for a file that arrives whole has done equal to total.
	Progress func(file string, done, total int64)
	// Warn, if set, is told of trouble that Load works around.
	Warn func(string)
}

func (o Options) warn(message string) {
	if o.Warn != nil {
		o.Warn(message)
	}
}

func (o Options) cacheDir() (string, error) {
	if o.CacheDir != "" {
		return o.CacheDir, nil
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("%w; name a cache folder", err)
	}
	return filepath.Join(dir, "indexer", "models"), nil
}
