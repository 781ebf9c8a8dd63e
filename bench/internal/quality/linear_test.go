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
	var lessons []*lesson
	for range 40 {
		lessons = append(lessons, example{Query: q, Candidates: randomCandidates(random), Weight: 1, Answer: func(c *rerank.Candidate) (string, bool) {
			return c.Path, c.Path == planted
		}}.lesson(learned.Read))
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
	fitLinear(&trained, lessons)
	fitLinear(&ablated, lessons, "file role")
	if without, with := storedWeight(&ablated), storedWeight(&trained); with <= 0 || without != 0 {
		t.Errorf("being a document weighs %v, and %v with its family left out", with, without)
	}
	for range 20 {
		if ranked, err := stored.Rerank(t.Context(), q, randomCandidates(random)); err != nil || ranked[0].Path != planted {
			t.Fatalf("%s comes first (%v)", ranked[0].Path, err)
		}
	}
	if (example{Query: q, Candidates: randomCandidates(random), Answer: func(*rerank.Candidate) (string, bool) { return "", false }}).lesson(learned.Read) != nil {
		t.Error("an example with no right answer is a lesson")
	}
}
