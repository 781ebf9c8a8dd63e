package index

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/codeindex-go/indexer/embed"
	"github.com/codeindex-go/indexer/index/internal/store/manifest"
	"github.com/codeindex-go/indexer/internal/format/vectorfile"
	"github.com/codeindex-go/indexer/internal/model/endpoint"
	"github.com/codeindex-go/indexer/internal/settings"
)

func (e *engine) wantsVectors() bool {
	return e.embedder != nil || e.settings.Model != settings.NoModel
}

// choseModel reports whether the user asked for a model, instead of taking an index's own.
func (e *engine) choseModel() bool { return e.embedder != nil || e.settings.Model != "" }

// syncModel returns the model that an index should have: the one asked for,
// else the one that it has, else the default. It is nil for none. It is not for
// an endpoint, which may keep its caller waiting.
func (e *engine) syncModel(ctx context.Context, recorded manifest.Model, options embed.Options) (embed.Embedder, error) {
	if e.embedder != nil {
		if err := checkInfo(e.embedder.Info()); err != nil {
			return nil, err
		}
		notes, info := ownNotes, e.embedder.Info()
		if _, loaded := e.embedder.(*embed.Static); loaded {
			notes = loadedNotes
		}
		e.noteOrigin(notes, info.ID, info.Name)
		return e.embedder, nil
	}
	if !e.wantsVectors() {
		return nil, nil
	}
	name := e.settings.Model
	if name == "" {
		if err := e.checkLoadable(recorded); err != nil {
			return nil, err
		}
		name = recorded.Name
	}
	model, err := e.models.Static(ctx, name, options)
	if err != nil {
		return nil, err
	}
	if info := model.Info(); !filepath.IsAbs(info.Name) {
		e.noteOrigin(loadedNotes, info.ID, info.Name)
	}
	return model, nil
}

// fillModel is syncModel, or the model behind the endpoint.
func (e *engine) fillModel(ctx context.Context, recorded manifest.Meta, hurried bool) (embed.Embedder, error) {
	if !e.wantsRemote(recorded) {
		return e.syncModel(ctx, recorded.Model, embed.Options{})
	}
	remote, err := e.connect(ctx, recorded, hurried)
	if err != nil {
		return nil, err
	}
	return remote, checkInfo(remote.Info())
}

// checkInfo vets a caller's embedder, whose ID becomes part of file names.
func checkInfo(info embed.Info) error {
	if info.ID == "" || strings.ContainsAny(info.ID, `/\:`) || vectorfile.CodeSize(info.Dimension) == 0 {
		return fmt.Errorf("the embedder %q has the ID %q and %d dimensions; give it an ID that is safe in a file name, and 1 to 4096 dimensions",
			info.Name, info.ID, info.Dimension)
	}
	return nil
}

// queryModel returns the model that made an index's vectors. Its queries give up after the query time-out.
func (e *engine) queryModel(ctx context.Context, meta manifest.Meta) (embed.Embedder, error) {
	recorded := meta.Model
	switch {
	case recorded.ID == "":
		return nil, errors.New("the index has no vectors yet; `indexer index` adds them once a model can be had")
	case e.embedder != nil && embed.SameModel(e.embedder.Info().ID, recorded.ID):
		if _, instant := e.embedder.(*embed.Static); instant {
			return e.embedder, nil
		}
		return timed{e.embedder, e.settings.QueryTimeout}, nil
	case embed.IsRemote(recorded.ID):
		return e.models.ForQueries(ctx, embed.Info(recorded), e.recordedEndpoint(meta))
	}
	if err := e.checkLoadable(recorded); err != nil {
		return nil, err
	}
	return e.models.ForQueries(ctx, embed.Info(recorded), embed.Endpoint{})
}

// staticOf returns the model that made an index's vectors, if that is static and can be had.
func (e *engine) staticOf(ctx context.Context, meta manifest.Meta) *embed.Static {
	if !e.wantsVectors() {
		return nil
	}
	model, _ := e.queryModel(ctx, meta)
	static, _ := model.(*embed.Static)
	return static
}

// timed is a caller's embedder that cannot keep a search waiting.
type timed struct {
	embed.Embedder
	timeout time.Duration
}

func (t timed) Query(ctx context.Context, text string) ([]float32, error) {
	limited, cancel := context.WithTimeout(ctx, t.timeout)
	defer cancel()
	vector, err := t.Embedder.Query(limited, text)
	if err != nil && limited.Err() != nil && ctx.Err() == nil {
		err = endpoint.Late(t.Info().Name, t.timeout)
	}
	return vector, err
}
