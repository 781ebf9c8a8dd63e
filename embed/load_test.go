package embed_test

import (
	"bytes"
	"context"
	"errors"
	"math"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/codeindex-go/indexer/embed"
	"github.com/codeindex-go/indexer/embed/internal/safetensors"
	"github.com/codeindex-go/indexer/embed/internal/sections"
	"github.com/codeindex-go/indexer/internal/model/hub/hubtest"
	"github.com/codeindex-go/indexer/internal/testutil/testmodel"
)

const weightsFile = "model.safetensors"

// options has an empty cache, and collects warnings.
func options(t *testing.T) (embed.Options, *[]string) {
	warnings := new([]string)
	return embed.Options{CacheDir: t.TempDir(), Warn: func(s string) { *warnings = append(*warnings, s) }}, warnings
}

func editTensors(t *testing.T, dir string, edit func(map[string]safetensors.Tensor)) {
	t.Helper()
	tensors, err := safetensors.Parse(read(t, dir, weightsFile))
	check(t, err)
	edit(tensors)
	data, err := safetensors.Marshal(tensors)
	check(t, err)
	write(t, filepath.Join(dir, weightsFile), data)
}

func renameTable(t *testing.T, dir, name string) {
	t.Helper()
	editTensors(t, dir, func(tensors map[string]safetensors.Tensor) {
		tensors[name] = tensors["embeddings"]
		delete(tensors, "embeddings")
	})
}

func replaceIn(t *testing.T, path, old, with string) {
	t.Helper()
	write(t, path, bytes.Replace(read(t, path), []byte(old), []byte(with), 1))
}

// transformer writes a small BERT folder.
func transformer(t *testing.T) string {
	dir := testmodel.Dir(t)
	write(t, filepath.Join(dir, "config.json"), []byte(`{"model_type":"bert"}`))
	renameTable(t, dir, "bert.embeddings.word_embeddings.weight")
	editTensors(t, dir, func(tensors map[string]safetensors.Tensor) {
		tensors["encoder.weight"] = safetensors.Tensor{DType: "U8", Shape: []int64{999}, Data: make([]byte, 999)}
	})
	return dir
}

func TestIDFollowsContent(t *testing.T) {
	opts, _ := options(t)
	dir := testmodel.Dir(t)
	age := func(d time.Duration) {
		for _, name := range []string{"config.json", "tokenizer.json", weightsFile} {
			check(t, os.Chtimes(filepath.Join(dir, name), time.Time{}, time.Now().Add(-d)))
		}
	}
	age(time.Hour)
	first := load(t, dir, opts).Info()
	if copied := load(t, testmodel.Dir(t), opts).Info(); copied.ID != first.ID || len(first.ID) != 16 || first.Name != dir || first.Dimension != 64 {
		t.Errorf("equal models: %+v and %+v", first, copied)
	}
	seen := map[string]bool{first.ID: true}
	for _, edit := range []func(){
		func() {
			write(t, filepath.Join(dir, weightsFile), read(t, testmodel.DirWith(t, 64, 2), weightsFile))
			age(time.Minute)
		},
		func() { replaceIn(t, filepath.Join(dir, "tokenizer.json"), `"hello"`, `"howdy"`) },
		func() { // Same size, same time.
			path := filepath.Join(dir, "tokenizer.json")
			info, err := os.Stat(path)
			check(t, err)
			replaceIn(t, path, `"howdy"`, `"hallo"`)
			check(t, os.Chtimes(path, time.Time{}, info.ModTime()))
		},
		func() { write(t, filepath.Join(dir, "config.json"), []byte(`{"max_length":3}`)) },
	} {
		edit()
		id := load(t, dir, opts).Info().ID
		if seen[id] {
			t.Errorf("edit %d kept the ID", len(seen))
		}
		seen[id] = true
	}
}

func TestSentenceTransformersLayouts(t *testing.T) {
	for _, sub := range []string{".", "0_StaticEmbedding"} {
		server := hubtest.Start(t)
		opts, _ := options(t)
		source, dir := testmodel.Dir(t), t.TempDir()
		want := query(t, load(t, testmodel.Dir(t), opts), "open file")
		renameTable(t, source, "embedding.weight")
		write(t, filepath.Join(dir, "config_sentence_transformers.json"), []byte("{}"))
		for _, name := range []string{"tokenizer.json", weightsFile} {
			write(t, filepath.Join(dir, sub, name), read(t, source, name))
		}
		server.PutDir(t, "acme/static", dir)
		for _, name := range []string{dir, "acme/static", "acme/static"} {
			if !slices.Equal(query(t, load(t, name, opts), "open file"), want) {
				t.Errorf("%s in %s gives another vector", name, sub)
			}
		}
	}
}

func TestBadModels(t *testing.T) {
	hubtest.Start(t).Put("acme/empty", "README.md", nil)
	opts, _ := options(t)
	loadFails(t, "./no/such/folder", opts, "neither a folder")
	loadFails(t, "acme/private", opts, "acme/private", "401", "HF_TOKEN")
	loadFails(t, "acme/empty", opts, "config.json", "404")

	for _, c := range []struct{ file, old, with, want string }{
		{"config.json", "{", "", "invalid character"},
		{"tokenizer.json", `"WordPiece"`, `"BPE"`, "not supported"},
		{"tokenizer.json", "BertNormalizer", "Precompiled", "Precompiled is not supported"},
		{"tokenizer.json", "BertPreTokenizer", "ByteLevel", "not supported"},
		{"tokenizer.json", `"[UNK]":0`, `"[UNK]":-5`, "impossible id"},
		{weightsFile, "embeddings", "embeddingz", "not a dense static model"},
		{weightsFile, ",64]", ",63]", "do not fit"},
	} {
		dir := testmodel.Dir(t)
		replaceIn(t, filepath.Join(dir, c.file), c.old, c.with)
		loadFails(t, dir, opts, filepath.Join(dir, c.file), c.want)
	}
	for want, edit := range map[string]func(tensors map[string]safetensors.Tensor, n int64){
		"not finite": func(tensors map[string]safetensors.Tensor, _ int64) {
			copy(tensors["embeddings"].Data[400:], sections.Bytes([]float32{float32(math.NaN())}))
		},
		"maps to row -1": func(tensors map[string]safetensors.Tensor, n int64) {
			tensors["mapping"] = safetensors.Tensor{DType: "I8", Shape: []int64{n}, Data: bytes.Repeat([]byte{255}, int(n))}
		},
		`"weights" has 1 values`: func(tensors map[string]safetensors.Tensor, _ int64) {
			tensors["weights"] = safetensors.Tensor{DType: "I8", Shape: []int64{1}, Data: []byte{1}}
		},
		"but the tokenizer has": func(tensors map[string]safetensors.Tensor, n int64) {
			tensors["embeddings"].Shape[0], tensors["embeddings"].Shape[1] = 2*n, 32
		},
	} {
		dir := testmodel.Dir(t)
		editTensors(t, dir, func(tensors map[string]safetensors.Tensor) { edit(tensors, tensors["embeddings"].Shape[0]) })
		loadFails(t, dir, opts, weightsFile, want)
	}
	dir := testmodel.Dir(t)
	check(t, os.Truncate(filepath.Join(dir, weightsFile), 1000))
	loadFails(t, dir, opts, weightsFile, "truncated")
	check(t, os.Remove(filepath.Join(dir, weightsFile)))
	loadFails(t, dir, opts, weightsFile+" is missing")
}

func TestDamagedCompiledModelIsMadeAgain(t *testing.T) {
	opts, warnings := options(t)
	dir := testmodel.Dir(t)
	vector := func() []float32 {
		m := load(t, dir, opts)
		defer m.Close()
		return query(t, m, "writer")
	}
	want := vector()
	path := only(t, opts.CacheDir, "*", "*.model")
	sound := read(t, path)
	flipped := slices.Clone(sound)
	flipped[len(flipped)-1]++
	for _, damaged := range [][]byte{flipped, sound[:len(sound)/2], sound[:10], nil} {
		write(t, path, damaged)
		if !slices.Equal(vector(), want) || !bytes.Equal(read(t, path), sound) {
			t.Errorf("not repaired from %d bytes", len(damaged))
		}
	}
	if len(*warnings) < 3 {
		t.Errorf("warnings: %q", *warnings)
	}
}

func TestUnwritableCacheOnlyWarns(t *testing.T) {
	opts, warnings := options(t)
	opts.CacheDir = filepath.Join(opts.CacheDir, "file")
	write(t, opts.CacheDir, nil)
	if v := query(t, load(t, testmodel.Dir(t), opts), "hello"); dot(v, v) < 0.99 || len(*warnings) != 1 {
		t.Errorf("vector %v, warnings %q", v, *warnings)
	}
}

func TestTruncatedFileIsNamedOfflineAndRepairedOnline(t *testing.T) {
	for _, derived := range []bool{false, true} {
		server := hubtest.Start(t)
		opts, _ := options(t)
		source, pattern := testmodel.Dir(t), []string{os.Getenv("HF_HOME"), "hub", "*", "snapshots", "*", weightsFile}
		if derived {
			source, pattern = transformer(t), []string{opts.CacheDir, "derived-*", "*", weightsFile}
		}
		server.PutDir(t, "acme/model", source)
		want := load(t, "acme/model", opts).Info()
		requests := server.Requests()
		if load(t, want.Name, opts).Info() != want || server.Requests() != requests {
			t.Error("the second load differs, or uses the network")
		}

		path := only(t, pattern...)
		check(t, os.Truncate(path, 1000))
		t.Setenv("HF_HUB_OFFLINE", "1")
		loadFails(t, want.Name, opts, path, "truncated", "unset HF_HUB_OFFLINE")
		t.Setenv("HF_HUB_OFFLINE", "")
		if got := load(t, want.Name, opts).Info(); got != want {
			t.Errorf("repaired to %+v, want %+v", got, want)
		}
	}
}

func TestDerivedModelIsTheSameFromEverySource(t *testing.T) {
	dir := transformer(t)
	opts, _ := options(t)
	m := load(t, dir, opts)
	if got := cosine(query(t, m, "parseHTTPResponse(max_size);"), query(t, m, "parse http response max size")); got < 0.9999 {
		t.Errorf("identifiers are not split: cosine %v", got)
	}
	for _, fault := range []hubtest.Fault{nil, hubtest.IgnoreRanges} {
		server := hubtest.Start(t)
		server.PutDir(t, "acme/bert", dir)
		server.SetFault(fault)
		opts, _ := options(t)
		if got := load(t, "acme/bert", opts).Info(); got.ID != m.Info().ID || got.Name != "acme/bert" {
			t.Errorf("got %+v, want the ID of %+v", got, m.Info())
		}
		if whole := slices.Contains(server.Ranges(weightsFile), ""); whole != (fault != nil) {
			t.Errorf("asked for %q", server.Ranges(weightsFile))
		}
	}
}

func TestHubOutageNamesItsCure(t *testing.T) {
	server := hubtest.Start(t)
	server.SetFault(func(w http.ResponseWriter, _ *http.Request) bool { w.WriteHeader(http.StatusBadGateway); return true })
	opts, _ := options(t)
	loadFails(t, "acme/bert", opts, "cannot be reached", "HF_ENDPOINT")
}

func TestLoadStopsWithItsContext(t *testing.T) {
	hubtest.Start(t).PutDir(t, "acme/bert", transformer(t))
	opts, _ := options(t)
	ctx, cancel := context.WithCancel(t.Context())
	opts.Progress = func(file string, _, _ int64) {
		if strings.HasSuffix(file, weightsFile) {
			cancel()
		}
	}
	if _, err := embed.Load(ctx, "acme/bert", opts); !errors.Is(err, context.Canceled) || errors.Is(err, embed.ErrUnavailable) {
		t.Fatalf("got %v", err)
	}
	load(t, "acme/bert", opts)
}

func TestProcessesShareOneDerivation(t *testing.T) {
	if cache := os.Getenv("INDEXER_TEST_CHILD_CACHE"); cache != "" {
		load(t, "acme/bert", embed.Options{CacheDir: cache})
		return
	}
	server := hubtest.Start(t)
	server.PutDir(t, "acme/bert", transformer(t))
	t.Setenv("INDEXER_TEST_CHILD_CACHE", t.TempDir())
	var children []*exec.Cmd
	for range 4 {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Stdout = new(bytes.Buffer)
		check(t, child.Start())
		children = append(children, child)
	}
	for _, child := range children {
		if err := child.Wait(); err != nil {
			t.Errorf("%v: %s", err, child.Stdout)
		}
	}
	if got := server.Ranges(weightsFile); len(got) != 3 {
		t.Errorf("asked for %q, want the header's size, the header and the table", got)
	}
}
