package index

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/codeindex-go/indexer/embed"
	"github.com/codeindex-go/indexer/index/internal/store/manifest"
	"github.com/codeindex-go/indexer/internal/model/endpoint"
)

// userEndpoint returns the endpoint that the user named. Its URL is empty without one.
func (e *engine) userEndpoint() embed.Endpoint {
	if e.endpoint != nil {
		return *e.endpoint
	}
	return embed.Endpoint(e.settings.Endpoint())
}

// wantsRemote reports whether an index's model should be one behind an endpoint.
func (e *engine) wantsRemote(recorded manifest.Meta) bool {
	return e.embedder == nil && e.wantsVectors() && (e.settings.EmbedURL != "" || e.settings.Model == "" && embed.IsRemote(recorded.Model.ID))
}

// wantedEndpoint returns the user's endpoint with the model asked for, else with the index's.
func (e *engine) wantedEndpoint(recorded manifest.Meta) (embed.Endpoint, error) {
	config := e.userEndpoint()
	if config.Model = e.settings.Model; embed.IsRemote(recorded.Model.ID) {
		config.Model = cmp.Or(config.Model, recorded.Model.Name)
	}
	if config.Model == "" {
		return config, errors.New("INDEXER_EMBED_URL is set, but not the name of its model; set INDEXER_MODEL")
	}
	return config, nil
}

func (e *engine) connect(ctx context.Context, recorded manifest.Meta, hurried bool) (embed.Embedder, error) {
	config, err := e.wantedEndpoint(recorded)
	if err != nil {
		return nil, err
	}
	remote, err := e.models.Remote(ctx, config, hurried)
	if err != nil {
		return nil, err
	}
	e.noteServer(modelOf(remote, recorded).ID, config)
	return remote, nil
}

// server is where a remote model was last used, so that it can answer until its successor is whole.
type server struct {
	URL            string `json:"url"`
	QueryPrefix    string `json:"query_prefix"`
	DocumentPrefix string `json:"document_prefix"`
	// KeyCheck keeps another server's key from it. It is too short to give the key away.
	KeyCheck string `json:"key_check"`
}

func serverOf(id string, config embed.Endpoint) server {
	sum := sha256.Sum256([]byte(id + config.Key))
	return server{endpoint.Shown(config.URL), config.QueryPrefix, config.DocumentPrefix, fmt.Sprintf("%x", sum[:3])}
}

func (e *engine) serverFile(id string) string {
	return filepath.Join(e.modelDir(), "servers-v1", id)
}

// noteServer may fail: a later change of model then answers by words meanwhile, and says so.
func (e *engine) noteServer(id string, config embed.Endpoint) {
	path := e.serverFile(id)
	data, _ := json.Marshal(serverOf(id, config))
	if old, _ := os.ReadFile(path); !bytes.Equal(old, data) && os.MkdirAll(filepath.Dir(path), 0o700) == nil {
		_ = e.pool.Disk.Write(path, bytes.NewReader(data))
	}
}

// recordedEndpoint returns where to embed queries for an index's remote model. A
// server that the settings no longer name is asked only while they name another model.
func (e *engine) recordedEndpoint(recorded manifest.Meta) embed.Endpoint {
	config, id := e.userEndpoint(), recorded.Model.ID
	config.Model = recorded.Model.Name
	replaced := e.embedder != nil || e.settings.Model != "" && (e.settings.Model != config.Model || recorded.NextModel != "")
	var former server
	if data, err := os.ReadFile(e.serverFile(id)); replaced && err == nil && json.Unmarshal(data, &former) == nil {
		if now := serverOf(id, config); now.URL != former.URL {
			if config.URL = former.URL; now.KeyCheck != former.KeyCheck {
				config.Key = ""
			}
		}
		config.QueryPrefix, config.DocumentPrefix = former.QueryPrefix, former.DocumentPrefix
	}
	return config
}
