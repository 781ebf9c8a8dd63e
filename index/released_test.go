package index_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"flag"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/codeindex-go/indexer/index"
	"github.com/codeindex-go/indexer/internal/testutil/testmodel"
	"github.com/codeindex-go/indexer/retrieve"
)

var newFixture = flag.String("fixture", "", "write the present format to this new `folder` of testdata/released")

// fixtureRoot is the root that a fixture's head names. It is long, so that a temporary directory can take its place.
var fixtureRoot = "/" + strings.Repeat("x", 179)

type fixtureFacts struct {
	MerkleRoot                string
	Files, Fragments, Vectors int
	Skipped                   []retrieve.SkippedFile
}

func factsOf(t *testing.T, ix *index.Index) fixtureFacts {
	s := stateOf(t, ix)
	for _, result := range s.Results {
		equal(t, "warnings", result.Warnings, nil)
		trueToDisk(t, result)
	}
	return fixtureFacts{s.MerkleRoot, s.Files, s.Fragments, s.Vectors, s.Skipped}
}

// The folders of testdata/released are what users have stored. They never change; a new format adds one.
func TestReleasedFormatsOpenWhole(t *testing.T) {
	fixtures := stored(t, "testdata", "released/format-?") // the others have tests of their own
	if len(fixtures) == 0 {
		t.Fatal("the fixtures are gone")
	}
	for _, fixture := range fixtures {
		t.Run(filepath.Base(fixture), func(t *testing.T) {
			root, home := unpack(t, fixture)
			var want fixtureFacts
			check(t, json.Unmarshal([]byte(contents(t, fixture)["facts.json"]), &want))

			ix := open(t, root, index.WithHome(home), index.WithEmbedder(testmodel.Unnamed(t, model)))
			equal(t, "before any sync", factsOf(t, ix), want)
			for _, mode := range []retrieve.Mode{retrieve.Hybrid, retrieve.Lexical, retrieve.Semantic, retrieve.Outline} {
				equal(t, string(mode), paths(search(t, ix, retrieve.Query{Text: "circle area", Mode: mode, Limit: 1})), []string{"circle.py"})
			}
			faults, err := ix.Verify(t.Context())
			check(t, err)
			equal(t, "faults", faults, nil)

			stats := mustSync(t, ix, index.Full())
			equal(t, "embedded, and warnings", []int{stats.Embedded, len(stats.Warnings)}, []int{0, 0})
			write(t, root, files{"circle.py": "def circle_sum(): pass\n"})
			mustSync(t, ix)
			likeFresh(t, ix, index.WithEmbedder(testmodel.Unnamed(t, model)))
		})
	}
}

// unpack copies a fixture to temporary directories.
func unpack(t *testing.T, fixture string) (root, home string) {
	root, home = rootAsLongAsAFixtures(t), t.TempDir()
	check(t, os.CopyFS(root, os.DirFS(filepath.Join(fixture, "repo"))))
	check(t, os.CopyFS(home, os.DirFS(filepath.Join(fixture, "home"))))
	relocate(t, home, fixtureRoot, root)
	return root, home
}

func rootAsLongAsAFixtures(t *testing.T) string {
	root := tree(t, nil)
	return filepath.Join(root, strings.Repeat("x", len(fixtureRoot)-len(root)-1))
}

// relocate gives an index another root of the same length, by docs/format.md and with none of the product's code.
func relocate(t *testing.T, home, from, to string) {
	dir := func(root string) string {
		sum := sha256.Sum256([]byte(root))
		return filepath.Join(home, "roots", fmt.Sprintf("%x", sum[:8]))
	}
	check(t, os.Rename(dir(from), dir(to)))
	path := filepath.Join(dir(to), "head")
	head, err := os.ReadFile(path)
	check(t, err)
	head = bytes.Replace(head, base64.StdEncoding.AppendEncode(nil, []byte(from)), base64.StdEncoding.AppendEncode(nil, []byte(to)), 1)
	order, castagnoli := binary.LittleEndian, crc32.MakeTable(crc32.Castagnoli)
	body := len(head) - int(order.Uint64(head[16:])) // one block
	order.PutUint32(head[24+16*order.Uint32(head[12:]):], crc32.Checksum(head[body:], castagnoli))
	order.PutUint32(head[body-4:], crc32.Checksum(head[:body-4], castagnoli))
	check(t, os.WriteFile(path, head, 0o600))
}

func TestWriteFixture(t *testing.T) {
	if *newFixture == "" {
		t.Skip("run with -fixture NAME after a change of format")
	}
	root, home := rootAsLongAsAFixtures(t), t.TempDir()
	write(t, root, project(1, 12))
	ix := open(t, root, index.WithHome(home), index.WithEmbedder(testmodel.Unnamed(t, model)), index.WithSmallStorage(), index.WithWorkers(1))
	mustSync(t, ix)
	remove(t, root, "pkg0/file0.go") // so that the head overrides its base in each way
	write(t, root, files{
		"pkg1/file1.go": goFile(1, 2), "notes.md": "# Notes\n\nOn the queue.\n", "picture.png": "",
		"circle.py": "class Circle:\n    def area(self):\n        return circle_area(self)\n",
	})
	mustSync(t, ix)
	facts, err := json.MarshalIndent(factsOf(t, ix), "", "  ")
	check(t, err)
	check(t, ix.Close())

	relocate(t, home, root, fixtureRoot)
	fixture := filepath.Join("testdata", "released", *newFixture)
	for from, to := range map[string]string{root: "repo", home + "/pool": "home/pool", home + "/roots": "home/roots"} {
		check(t, os.CopyFS(filepath.Join(fixture, to), os.DirFS(from)))
	}
	write(t, fixture, files{"facts.json": string(facts) + "\n"})
}
