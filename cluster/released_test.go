package cluster_test

import (
	"encoding/json"
	"flag"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/codeindex-go/indexer/cluster"
	"github.com/codeindex-go/indexer/index"
	"github.com/codeindex-go/indexer/internal/testutil/testcli"
	"github.com/codeindex-go/indexer/internal/testutil/testmodel"
	"github.com/codeindex-go/indexer/retrieve"
)

var newFixture = flag.String("fixture", "", "record the present format in this new `file` of testdata/released")

const anyNamespace = "NAMESPACE"

type write struct{ Method, Path, Body string }

// The files of testdata/released hold what a release wrote to a cluster. They never change; a new format adds one.
func TestReleasedFormatsOpenWhole(t *testing.T) {
	fixtures, _ := filepath.Glob("testdata/released/*.json")
	if len(fixtures) == 0 {
		t.Fatal("the fixtures are gone")
	}
	for _, fixture := range fixtures {
		s := newSite(t)
		data, err := os.ReadFile(fixture)
		check(t, err)
		var writes []write
		check(t, json.Unmarshal([]byte(strings.ReplaceAll(string(data), anyNamespace, s.namespace)), &writes))
		for _, w := range writes {
			s.send(w.Method, w.Path, w.Body)
		}
		c := s.open()
		s.expectVersion(c, "v2")
		for _, mode := range []retrieve.Mode{retrieve.Lexical, retrieve.Semantic, retrieve.Outline} {
			result := search(t, c, retrieve.Query{Text: "upload", Mode: mode})
			equal(t, string(mode), []int{len(result.Fragments), len(result.Warnings)}, []int{versionFiles, 0})
		}
		// The same files are sent again, since this release may read their bytes as another text.
		same := publish(t, c, s.index(writeVersion(t, 2)), "shop", "v2")
		equal(t, "files changed, and whether any was written", []any{same.Changed, same.Written > 0}, []any{0, true})
		s.expectVersion(c, "v2")
		stats := publish(t, s.open(cluster.WithGrace(0)), s.index(writeVersion(t, 3)), "shop", "v3")
		s.expectVersion(c, "v3")
		equal(t, "documents", s.documents(), stats.Files+stats.Fragments)
	}
}

func TestAnotherFormatIsRefusedUntouched(t *testing.T) {
	s := newSite(t)
	const later = `{"mappings":{"_meta":{"indexer_format":2}}}`
	s.send(http.MethodPut, "/"+s.namespace+"-v2-heads", later)
	_, err := s.open().Search(t.Context(), retrieve.Query{Text: "upload"})
	fails(t, err, "holds format 2")

	s.send(http.MethodPut, "/"+s.namespace+"-v1-fragments", later)
	_, err = s.through(func(e exchange) {
		equal(t, "a write", e.writes(), false)
		e.forward()
	}).open().Publish(t.Context(), s.index(writeVersion(t, 1)), cluster.Label{Name: "shop"})
	fails(t, err, "INDEXER_CLUSTER_NAMESPACE")
}

func TestWriteFixture(t *testing.T) {
	if *newFixture == "" {
		t.Skip("run with -fixture NAME after a change of format")
	}
	s := newSite(t)
	model := testmodel.Unnamed(t, s.Model)
	var mu sync.Mutex
	var writes []write
	c := s.through(func(e exchange) {
		mu.Lock()
		defer mu.Unlock()
		if e.writes() {
			writes = append(writes, write{e.Method, e.URL.RequestURI(), e.body})
		}
		e.forward()
	}).open()
	publish(t, c, s.index(writeVersion(t, 1), index.WithEmbedder(model)), "shop", "v1")
	publish(t, c, s.index(writeVersion(t, 2), index.WithEmbedder(model)), "shop", "v2")
	mu.Lock()
	defer mu.Unlock()
	data, err := json.MarshalIndent(writes, "", " ")
	check(t, err)
	testcli.Write(t, "testdata/released", *newFixture+".json", strings.ReplaceAll(string(data), s.namespace, anyNamespace)+"\n")
}
