package cluster_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/codeindex-go/indexer/cluster"
	"github.com/codeindex-go/indexer/index"
	"github.com/codeindex-go/indexer/internal/model/hub/hubtest"
	"github.com/codeindex-go/indexer/internal/testutil/testmodel"
	"github.com/codeindex-go/indexer/retrieve"
)

// forgetOrigins makes the heads look like those of the first release.
func (s site) forgetOrigins() {
	s.send(http.MethodPost, fmt.Sprintf("/%s-v1-heads/_refresh", s.namespace), "")
	var heads struct {
		Hits struct {
			Hits []struct {
				ID     string         `json:"_id"`
				Source map[string]any `json:"_source"`
			}
		}
	}
	check(s.t, json.Unmarshal([]byte(s.send(http.MethodGet, fmt.Sprintf("/%s-v1-heads/_search", s.namespace), "")), &heads))
	for _, head := range heads.Hits.Hits {
		delete(head.Source, "model_origin")
		body, err := json.Marshal(head.Source)
		check(s.t, err)
		s.send(http.MethodPut, fmt.Sprintf("/%s-v1-heads/_doc/%s?refresh=true", s.namespace, url.PathEscape(head.ID)), string(body))
	}
}

// searchOnNewMachine returns the warnings of a reader that has no model yet.
func (s site) searchOnNewMachine(options ...cluster.Option) (warnings string) {
	s.t.Helper()
	s.t.Setenv("HF_HOME", s.t.TempDir())
	s.t.Setenv("INDEXER_HOME", s.t.TempDir())
	s.t.Setenv("INDEXER_MODEL", "")
	s.Model = ""
	result := search(s.t, s.open(options...), retrieve.Query{Text: "upload"})
	equal(s.t, "results", len(result.Fragments), versionFiles)
	return strings.Join(result.Warnings, "\n")
}

func TestReaderKeepsOwnEmbeddersNameFromHub(t *testing.T) {
	s, hub := newSite(t), hubtest.Start(t)
	own := testmodel.Unnamed(t, s.Model) // its name and ID have the form of a hub's model
	publish(t, s.open(), s.index(writeVersion(t, 1), index.WithEmbedder(own)), "shop", "v1")
	for _, publisher := range []string{"this release", "the first release"} {
		equal(t, publisher+": a warning", strings.Contains(s.searchOnNewMachine(), "own embedder"), true)
		equal(t, publisher+": warnings with the embedder", s.searchOnNewMachine(cluster.WithEmbedder(own)), "")
		equal(t, publisher+": requests to the hub", hub.Requests(), 0)
		s.forgetOrigins()
	}
}

func TestReaderDownloadsPublishersModel(t *testing.T) {
	s, hub := newSite(t), hubtest.Start(t)
	hub.PutDir(t, "acme/small", s.Model)
	c, ix := s.open(), s.index(writeVersion(t, 1), index.WithModel("acme/small"))
	publish(t, c, ix, "shop", "v1")
	equal(t, "warnings", s.searchOnNewMachine(), "")

	s.forgetOrigins()
	equal(t, "the cure is named", strings.Contains(s.searchOnNewMachine(), "INDEXER_MODEL"), true)
	equal(t, "warnings with the model named", s.searchOnNewMachine(cluster.WithModel("acme/small")), "")
	equal(t, "documents written again", publish(t, c, ix, "shop", "v1").Written, 0)
	equal(t, "warnings after another publish", s.searchOnNewMachine(), "")
}

func TestReaderHasTheBuiltinModel(t *testing.T) {
	s, hub := newSite(t), hubtest.Start(t)
	publish(t, s.open(), s.index(writeVersion(t, 1), index.WithModel("builtin")), "shop", "v1")
	equal(t, "warnings", s.searchOnNewMachine(), "")
	equal(t, "requests to the hub", hub.Requests(), 0)
}

func TestReaderDownloadsTheFirstReleasesDefault(t *testing.T) {
	const name = "minishlab/potion-code-16M-v2"
	s := newSite(t)
	hubtest.Start(t).PutDir(t, name, s.Model)
	publish(t, s.open(), s.index(writeVersion(t, 1), index.WithModel(name)), "shop", "v1")
	s.forgetOrigins()
	equal(t, "warnings", s.searchOnNewMachine(), "")
}
