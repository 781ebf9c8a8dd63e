package embed

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/codeindex-go/indexer/internal/model/hub"
)

// Load opens a static model. The name is one of:
//
//   - "" or [Builtin], for the model that is part of this package;
//   - the name of a model on the Hugging Face hub, which is downloaded once;
//   - a folder.
//
// If the name is that of a BERT-style transformer, a static model is derived
// from its token table. A named model that is already on disk loads without the
// network. Several processes may load the same model at once.
//
// The error is ctx's if that has ended, and otherwise matches [ErrUnavailable].
func Load(ctx context.Context, name string, opts Options) (*Static, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if name == "" || name == Builtin {
		return openBuiltin()
	}
	var err error
	if opts.CacheDir, err = opts.cacheDir(); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	l := &loader{Options: opts, hub: hub.FromEnv()}
	l.hub.Progress = opts.Progress

	var m *Static
	switch info, statErr := os.Stat(name); {
	case statErr == nil && info.IsDir():
		m, err = l.loadFolder(ctx, name)
	case hub.ValidName(name):
		m, err = l.loadNamed(ctx, name)
	default:
		err = fmt.Errorf("%q is neither a folder nor the name of a model on the hub", name)
	}
	switch {
	case err == nil:
		return m, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	}
	return nil, fmt.Errorf("%w: %w; %s", ErrUnavailable, err, cure(err))
}

func cure(err error) string {
	_, isFileError := errors.AsType[*os.PathError](err)
	switch {
	case errors.Is(err, hub.ErrOffline):
		return "unset HF_HUB_OFFLINE, or name a model folder"
	case errors.Is(err, hub.ErrUnreachable):
		return "check the network, set HF_ENDPOINT to a mirror, or name a model folder"
	case errors.Is(err, hub.ErrRefused), errors.Is(err, hub.ErrNotFound):
		return "check the name, set HF_TOKEN if the model is private or gated, or name a model folder"
	case isFileError:
		return "check that the path can be read and written, and that its disk has room"
	}
	return "name a whole Model2Vec model or BERT-style transformer, or the default: " + Builtin
}

type loader struct {
	Options
	hub *hub.Client
}

func (l *loader) loadFolder(ctx context.Context, dir string) (*Static, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	m, err := l.openFolder(ctx, dir, "")
	if err != nil {
		return nil, err
	}
	m.info.Name = dir
	return m, nil
}

// openFolder opens the model in dir, which is the snapshot of hubName unless that is empty.
func (l *loader) openFolder(ctx context.Context, dir, hubName string) (*Static, error) {
	files, err := findLayout(dir)
	if err != nil {
		return nil, err
	}
	cfg, err := readConfig(files.config)
	if err != nil {
		return nil, err
	}
	if !cfg.isTransformer() {
		return l.openStatic(files)
	}
	source := hubName
	if source == "" {
		if source, err = l.identify(files); err != nil {
			return nil, err
		}
	}
	return l.deriveFromFiles(ctx, l.derivedDir(source), files)
}

// loadNamed opens a model of the hub, and downloads it if it is absent or damaged.
func (l *loader) loadNamed(ctx context.Context, name string) (*Static, error) {
	m, err := l.openCached(ctx, name)
	if err != nil {
		return l.download(ctx, name, err)
	}
	return m, nil
}

var errNotCached = errors.New("not downloaded yet")

// openCached opens a model of the hub without the network.
func (l *loader) openCached(ctx context.Context, name string) (*Static, error) {
	m, err := l.openStatic(layouts[0].in(l.derivedDir(name)))
	if err != nil {
		derivedErr := err
		if snapshot := l.hub.Repo(name).Snapshot(); snapshot != "" {
			m, err = l.openFolder(ctx, snapshot, name)
		} else {
			err = errNotCached
		}
		if err != nil && !errors.Is(derivedErr, os.ErrNotExist) {
			err = derivedErr
		}
	}
	if err != nil {
		return nil, err
	}
	m.info.Name = name
	return m, nil
}

// download gets a model that openCached failed to open with cacheErr.
func (l *loader) download(ctx context.Context, name string, cacheErr error) (*Static, error) {
	m, err := l.downloadRepo(ctx, name)
	switch {
	case err == nil:
		m.info.Name = name
		return m, nil
	case !errors.Is(cacheErr, errNotCached) && isHubError(err):
		return nil, fmt.Errorf("%s: %w, and cannot be downloaded again: %w", name, cacheErr, err)
	}
	return nil, fmt.Errorf("%s: %w", name, err)
}

func isHubError(err error) bool {
	return errors.Is(err, hub.ErrOffline) || errors.Is(err, hub.ErrUnreachable) || errors.Is(err, hub.ErrRefused)
}

func (l *loader) downloadRepo(ctx context.Context, name string) (*Static, error) {
	repo := l.hub.Repo(name)
	var firstErr error
	for _, candidate := range layouts {
		m, err := l.downloadLayout(ctx, name, repo, candidate)
		if !errors.Is(err, hub.ErrNotFound) {
			return m, err
		}
		if firstErr == nil {
			firstErr = err
		}
	}
	return nil, firstErr
}

func (l *loader) downloadLayout(ctx context.Context, name string, repo *hub.Repo, files layout) (*Static, error) {
	path, err := repo.Download(ctx, files.config)
	if err != nil {
		return nil, err
	}
	cfg, err := readConfig(path)
	if err != nil {
		return nil, err
	}
	if cfg.isTransformer() {
		return l.deriveFromHub(ctx, l.derivedDir(name), repo)
	}
	if path, err = repo.Download(ctx, files.tokenizer); err != nil {
		return nil, err
	}
	// Finding out now spares the download of weights that could not be used.
	if _, _, err := readTokenizer(path); err != nil {
		return nil, err
	}
	if _, err := repo.Download(ctx, files.weights); err != nil {
		return nil, err
	}
	return l.openStatic(files.in(repo.Snapshot()))
}
