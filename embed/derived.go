package embed

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/codeindex-go/indexer/embed/internal/derive"
	"github.com/codeindex-go/indexer/embed/internal/safetensors"
	"github.com/codeindex-go/indexer/internal/format/atomicfile"
	"github.com/codeindex-go/indexer/internal/model/hub"
)

// derivedDir returns the folder of the model derived from a hub name, or from
// the folder with the given fingerprint.
func (l *loader) derivedDir(source string) string {
	return filepath.Join(l.CacheDir, fmt.Sprintf("derived-v%d", derive.Version), strings.ReplaceAll(source, "/", "--"))
}

// openDerived opens the derived model in dir. If there is none, or it is damaged, it
// makes one from a transformer's tokenizer and from the token table that
// readTable gets, which may keep files in dir.
func (l *loader) openDerived(ctx context.Context, dir, tokenizerPath string, readTable func() (safetensors.Tensor, error)) (*Static, error) {
	files := layouts[0].in(dir)
	if m, err := l.openStatic(files); err == nil {
		return m, nil
	}
	unlock, err := hub.Lock(ctx, dir+".lock")
	if err != nil {
		return nil, err
	}
	defer unlock()
	m, err := l.openStatic(files)
	if err == nil {
		return m, nil // Another process has just made it.
	}
	damage := err

	source, err := os.ReadFile(tokenizerPath)
	if err != nil {
		return nil, err
	}
	recipe, err := derive.NewRecipe(source)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", tokenizerPath, err)
	}
	table, err := readTable()
	if err != nil {
		return nil, err
	}
	model, err := recipe.Make(ctx, table)
	if err != nil {
		return nil, err
	}
	// The weights go last: they mark the folder as whole.
	for i, data := range [][]byte{model.Config, model.Tokenizer, model.Weights} {
		if err := atomicfile.WriteFile(files.files()[i], data); err != nil {
			return nil, err
		}
	}
	if !errors.Is(damage, os.ErrNotExist) {
		l.warn(fmt.Sprintf("%v; derived it again", damage))
	}
	return l.openStatic(files)
}

// deriveFromFiles opens the model derived from a transformer that is on disk.
func (l *loader) deriveFromFiles(ctx context.Context, dir string, files layout) (*Static, error) {
	return l.openDerived(ctx, dir, files.tokenizer, func() (safetensors.Tensor, error) {
		if err := errors.Join(hub.Verify(files.tokenizer), hub.Verify(files.weights)); err != nil {
			return safetensors.Tensor{}, err
		}
		return readTokenTable(files.weights)
	})
}

func readTokenTable(path string) (table safetensors.Tensor, err error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return table, err
	}
	tensors, err := safetensors.Parse(data)
	if err == nil {
		table, err = derive.TokenTable(tensors)
	}
	if err != nil {
		return table, fmt.Errorf("%s: %w", path, err)
	}
	return table, nil
}

// deriveFromHub opens the model derived from a transformer on the hub.
func (l *loader) deriveFromHub(ctx context.Context, dir string, repo *hub.Repo) (*Static, error) {
	tokenizerPath, err := repo.Download(ctx, tokenizerFile)
	if err != nil {
		return nil, err
	}
	return l.openDerived(ctx, dir, tokenizerPath, func() (safetensors.Tensor, error) {
		table, err := downloadTokenTable(ctx, repo, dir)
		if !errors.Is(err, hub.ErrNoRanges) {
			return table, err
		}
		path, err := repo.Download(ctx, weightsFile)
		if err != nil {
			return table, err
		}
		return readTokenTable(path)
	})
}

// downloadTokenTable gets the one tensor that is needed, and not the layers.
func downloadTokenTable(ctx context.Context, repo *hub.Repo, dir string) (table safetensors.Tensor, err error) {
	prefix, err := repo.Peek(ctx, weightsFile, safetensors.PrefixSize, dir)
	if err != nil {
		return table, err
	}
	size, err := safetensors.HeaderSize(prefix)
	if err != nil {
		return table, fmt.Errorf("%s: %w", weightsFile, err)
	}
	header, err := repo.Peek(ctx, weightsFile, size, dir)
	if err != nil {
		return table, err
	}
	tensors, err := safetensors.ParseHeader(header)
	if err == nil {
		table, err = derive.TokenTable(tensors)
	}
	if err != nil {
		return table, fmt.Errorf("%s: %w", weightsFile, err)
	}
	table.Data, err = repo.ReadRange(ctx, weightsFile, table.Offsets[0], table.Offsets[1], dir)
	return table, err
}
