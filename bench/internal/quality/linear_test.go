package quality

import (
	"encoding/json"
	"math/rand/v2"
	"testing"

	"github.com/codeindex-go/indexer/internal/testutil/testcli"
	"github.com/codeindex-go/indexer/rerank"
	"github.com/codeindex-go/indexer/rerank/learned"
)

func randomCandidates(random *rand.Rand) (candidates []rerank.Candidate) {
	for _, path := range []string{"net/upload.go", "net/upload_test.go", "pool.go", "docs/retry.md", "a/b/__init__.py"} {
		match := rerank.Match{BM25: 9 * random.Float32(), Similarity: random.Float32(), Words: random.Float32()}
		candidates = append(candidates, rerank.Candidate{Path: path, Evidence: rerank.Evidence{Match: match, File: match, Best: match, Fragments: 3}})
	}
	return candidates
}

func TestTrainingLearnsAPlantedSignal(t *testing.T) {
	random, q := rand.New(rand.NewPCG(3, 4)), rerank.Query{Text: "retry a failed upload"}
	const planted = "docs/retry.md" // whatever its evidence
	lessonWith := func(right string) *lesson {
		candidates := randomCandidates(random)
		column, rows := learned.Features(q, candidates, learned.Read)
		return newLesson(column, rows, candidates, func(c *rerank.Candidate) (any, bool) { return c.Path, c.Path == right })
	}
	var recordings []*recording
	for range 40 {
		recordings = append(recordings, &recording{lessons: map[learned.Stage]*lesson{learned.Read: lessonWith(planted)}})
	}
	var trained, ablated, stored learned.Model
	storedWeight := func(model *learned.Model) float32 {
		data, err := json.Marshal(model)
		testcli.Check(t, err)
		testcli.Check(t, json.Unmarshal(data, &stored))
		var file struct{ Weights map[string][]float32 }
		testcli.Check(t, json.Unmarshal(data, &file))
		return file.Weights["document"][0]
	}
	fit(&trained, recordings, learned.Read)
	fit(&ablated, recordings, learned.Read, "file role")
	if without, with := storedWeight(&ablated), storedWeight(&trained); with <= 0 || without != 0 {
		t.Errorf("being a document weighs %v, and %v with its family left out", with, without)
	}
	for range 20 {
		if ranked, err := stored.Rerank(t.Context(), q, randomCandidates(random)); err != nil || ranked[0].Path != planted {
			t.Fatalf("%s comes first (%v)", ranked[0].Path, err)
		}
	}
	if lessonWith("absent.go") != nil {
		t.Error("an example with no right answer is a lesson")
	}
}
