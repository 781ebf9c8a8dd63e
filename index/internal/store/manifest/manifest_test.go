package manifest_test

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/codeindex-go/indexer/index/internal/store/manifest"
	"github.com/codeindex-go/indexer/internal/files/walk"
	"github.com/codeindex-go/indexer/internal/format/atomicfile"
	"github.com/codeindex-go/indexer/internal/format/blockfile/blocktest"
	"github.com/codeindex-go/indexer/internal/search/terms"
	_ "github.com/codeindex-go/indexer/internal/testutil/testseed"
	"github.com/codeindex-go/indexer/merkle"
)

const (
	root         = "/not/utf-8/\xff"
	largestDelta = 4
)

var disk = atomicfile.Disk{Volatile: true}

// fileOf returns a removed file, a skipped one, or one of several contents.
func fileOf(path string, n int) manifest.File {
	switch n {
	case 0:
		return manifest.File{Path: path, Removed: true}
	case 1:
		return manifest.File{Path: path, Skip: "binary content"}
	}
	return manifest.File{
		Path: path, Stat: walk.Stat{Size: int64(n), ModTime: -1, ChangeTime: 2, Inode: 3}, Racy: n%2 == 0,
		Hash: merkle.Hash{byte(n)}, Language: "go", Segment: uint64(1 + n%3), Entry: n, Fragments: n,
	}
}

func TestAgainstAMap(t *testing.T) {
	parent := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		dir := filepath.Join(parent, "root")
		if err := manifest.Delete(dir); err != nil {
			t.Fatal(err)
		}
		m, model := manifest.Empty(root), map[string]manifest.File{}
		for range rapid.IntRange(1, 8).Draw(t, "saves") {
			var changes []manifest.File
			for _, path := range rapid.SliceOf(rapid.StringMatching(`(lib/|lib2/|)[a-d]\.go`)).Draw(t, "paths") {
				file := fileOf(path, rapid.IntRange(0, 6).Draw(t, "content"))
				if changes, model[path] = append(changes, file), file; file.Removed {
					delete(model, path)
				}
			}
			saved, err := m.With(changes).Save(disk, dir, largestDelta)
			if err != nil || m.Current(dir) || !saved.Current(dir) {
				t.Fatalf("after a save: %v, and the old is current: %v", err, m.Current(dir))
			}
			if m, err = manifest.Load(dir, nil); err != nil {
				t.Fatal(err)
			}
			agree(t, saved, model)
			agree(t, m, model)
		}
	})
}

func agree(t *rapid.T, m *manifest.Manifest, model map[string]manifest.File) {
	want := manifest.Meta{Root: root, Generation: m.Generation, Base: m.Base}
	var edits []merkle.Edit
	inLib := 0
	for path, file := range model {
		id, ok := m.Find(path)
		if !ok || m.File(id) != file {
			t.Fatalf("%s is not found as %+v", path, file)
		}
		if !file.Indexed() {
			want.Skipped++
			continue
		}
		if !slices.Contains(m.AppendHolders(nil, file.Segment, file.Entry), id) {
			t.Fatalf("%s does not hold its entry", path)
		}
		if filepath.Dir(path) != "." {
			inLib++
		}
		want.Files, want.Fragments, want.Segments = want.Files+1, want.Fragments+file.Fragments, append(want.Segments, file.Segment)
		edits = append(edits, merkle.Edit{Path: path, Hash: file.Hash})
	}
	tree, err := merkle.Tree{}.Update(edits)
	want.MerkleRoot, want.Segments = tree.Root().String(), slices.Compact(slices.Sorted(slices.Values(want.Segments)))
	if diff := cmp.Diff(want, m.Meta); diff != "" || errors.Join(err, m.VerifyTree()) != nil {
		t.Fatal(diff, err, m.VerifyTree())
	}
	var listed []string
	for id := range m.WithPrefix("") {
		listed = append(listed, m.Path(id))
	}
	if !slices.Equal(listed, slices.Sorted(maps.Keys(model))) {
		t.Fatalf("the paths are %q", listed)
	}
	if got := len(m.AppendPathPostings(nil, terms.Whole("lib"))); got != inLib {
		t.Fatalf("%d paths hold the word lib, want %d", got, inLib)
	}
}

func FuzzHead(f *testing.F) { fuzzFile(f, "head") }

func FuzzBase(f *testing.F) { fuzzFile(f, "base-*") }

func fuzzFile(f *testing.F, pattern string) {
	dir, m := f.TempDir(), manifest.Empty(root)
	var first []manifest.File
	for n := 1; n <= 6; n++ {
		first = append(first, fileOf(fmt.Sprintf("lib/%d.go", n), n))
	}
	var err error
	for _, changes := range [][]manifest.File{first, {fileOf("a.go", 2), fileOf("lib/2.go", 0), fileOf("lib/3.go", 1)}} {
		if m, err = m.With(changes).Save(disk, dir, largestDelta); err != nil {
			f.Fatal(err)
		}
	}
	names, _ := fs.Glob(os.DirFS(dir), pattern)
	path := filepath.Join(dir, names[0])
	sound, err := os.ReadFile(path)
	if err != nil {
		f.Fatal(err)
	}
	blocktest.Fuzz(f, sound, func(t *testing.T, data []byte) error {
		if err := errors.Join(os.Remove(path), os.WriteFile(path, data, 0o600)); err != nil {
			t.Fatal(err)
		}
		m, err := manifest.Load(dir, nil)
		if err != nil {
			return err
		}
		for id := range m.WithPrefix("") {
			if found, ok := m.Find(m.Path(id)); !ok || found != id {
				t.Fatalf("%+v is listed, but not found", m.File(id))
			}
			if file := m.File(id); file.Indexed() && !slices.Contains(m.Segments, file.Segment) {
				t.Fatalf("the segment of %+v is not listed", file)
			}
		}
		for _, posting := range m.AppendPathPostings(nil, terms.Whole("lib")) {
			m.File(posting.Document())
		}
		m.With([]manifest.File{fileOf("lib/1.go", 2)})
		return m.VerifyTree()
	})
}
