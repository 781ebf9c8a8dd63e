package quality

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/codeindex-go/indexer/embed"
	"github.com/codeindex-go/indexer/retrieve"
)

//go:embed ask_semble.py
var askSemble string

// sembleModel is the model that semble gets, as derived from this transformer. It cannot read our own.
const sembleModel = "sentence-transformers/all-MiniLM-L6-v2"

func (w *workspace) deriveForSemble(ctx context.Context) (dir string, err error) {
	cache := filepath.Join(w.dir, "semble", "models")
	model, err := embed.Load(ctx, sembleModel, embed.Options{CacheDir: cache})
	if err != nil {
		return "", err
	}
	derived, _ := filepath.Glob(filepath.Join(cache, "derived-*", strings.ReplaceAll(sembleModel, "/", "--")))
	if len(derived) == 0 {
		return "", fmt.Errorf("no model was derived in %s; delete that folder", cache)
	}
	return derived[len(derived)-1], model.Close()
}

// semble asks the peer.
func (w *workspace) semble(ctx context.Context, python string, corpora []*corpus) (answers, error) {
	model, err := w.deriveForSemble(ctx)
	if err != nil {
		return nil, err
	}
	var jobs bytes.Buffer
	for _, c := range corpora {
		queries, k := []string{}, cutoff
		for _, l := range c.cases {
			if queries = append(queries, l.query); l.files {
				k = 10 * cutoff // enough for ten different files
			}
		}
		if err := json.NewEncoder(&jobs).Encode(map[string]any{"dir": c.dir, "model": model, "k": k, "queries": queries}); err != nil {
			return nil, err
		}
	}
	command := exec.CommandContext(ctx, python, "-c", askSemble)
	command.Stdin, command.Stderr = &jobs, w.log
	command.Env = append(os.Environ(), "SEMBLE_CACHE_LOCATION="+filepath.Join(w.dir, "semble", "cache"))
	out, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("run semble: %w; --semble takes a Python in which `pip install semble` was run", err)
	}
	found, decoder := answers{}, json.NewDecoder(bytes.NewReader(out))
	for _, c := range corpora {
		var lists [][]retrieve.Fragment
		if err := decoder.Decode(&lists); err != nil || len(lists) != len(c.cases) {
			return nil, fmt.Errorf("semble gave %d answers for the %d queries of %s: %w", len(lists), len(c.cases), c.name, err)
		}
		for i, l := range c.cases {
			seen := map[string]bool{}
			found[l] = retrieve.Result{Fragments: slices.DeleteFunc(lists[i], func(f retrieve.Fragment) bool {
				repeated := l.files && seen[f.Path]
				seen[f.Path] = true
				return repeated
			})}
		}
	}
	return found, nil
}
