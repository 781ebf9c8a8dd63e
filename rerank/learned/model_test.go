package learned

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/codeindex-go/indexer/internal/search/query"
	"github.com/codeindex-go/indexer/rerank"
)

var (
	allModes    = []rerank.Mode{rerank.Hybrid, rerank.Lexical, rerank.Semantic, rerank.Outline}
	sampleTexts = []string{"retry a failed upload", "pool.Get", "upload fails\npanic: stale\n\tnet/upload.go:12\n\tpool.go:3"}
)

// randomCandidates returns three fragments of each of a few files, with consistent evidence.
func randomCandidates(random *rand.Rand) (candidates []rerank.Candidate) {
	match := func() rerank.Match {
		return rerank.Match{BM25: 9 * random.Float32(), Similarity: random.Float32(), Words: random.Float32(), Symbols: random.Float32(), Defines: float32(random.IntN(2))}
	}
	for _, path := range []string{"net/upload.go", "net/upload_test.go", "pool.go", "docs/retry.md", "a/b/__init__.py"} {
		parts, file := []rerank.Match{match(), match(), match()}, match()
		for i, part := range parts {
			candidates = append(candidates, rerank.Candidate{
				Path: path, Position: i, StartLine: 10*i + 1, EndLine: 10*i + 9, Kind: "function", Symbol: []string{"Pool.Get", "retryUpload", ""}[i],
				Content:  "// retry the upload\npool.Get()",
				Evidence: rerank.Evidence{Match: part, File: file, Best: parts[0].Highest(parts[1]).Highest(parts[2]), Fragments: 3},
			})
		}
	}
	return candidates
}

func forRandomSearches(t *testing.T, check func(rank func([]rerank.Candidate) []rerank.Candidate, candidates []rerank.Candidate, random *rand.Rand)) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, mode := range allModes {
		for _, text := range slices.Repeat(sampleTexts, 10) {
			check(func(candidates []rerank.Candidate) []rerank.Candidate {
				ranked, err := Builtin().Rerank(t.Context(), rerank.Query{Text: text, Mode: mode, Explain: true}, slices.Clone(candidates))
				if err != nil || len(ranked) != len(candidates) {
					t.Fatalf("%d of %d candidates, %v", len(ranked), len(candidates), err)
				}
				return ranked
			}, randomCandidates(random), random)
		}
	}
}

func samePlace(a, b rerank.Candidate) bool { return a.Path == b.Path && a.Position == b.Position }

func TestSharesAddUpToFallingScores(t *testing.T) {
	forRandomSearches(t, func(rank func([]rerank.Candidate) []rerank.Candidate, candidates []rerank.Candidate, _ *rand.Rand) {
		above := math.Inf(1)
		for _, c := range rank(candidates) {
			sum := 0.0
			for _, signal := range c.Signals {
				sum += signal.Share
			}
			if !(math.Abs(sum-c.Score) < 1e-3) || c.Score > above {
				t.Fatalf("score %v after %v, with shares of %v", c.Score, above, sum)
			}
			above = c.Score
		}
	})
}

func TestOrderIgnoresScalesAndInputOrder(t *testing.T) {
	forRandomSearches(t, func(rank func([]rerank.Candidate) []rerank.Candidate, candidates []rerank.Candidate, random *rand.Rand) {
		want := rank(candidates)
		for _, change := range []struct{ scale, shift float32 }{{0.2, 0}, {0.25, 0.7}, {1, -0.5}, {0.5, -0.9}} {
			changed := slices.Clone(candidates)
			for i := range changed {
				e := &changed[i].Evidence
				for _, m := range []*rerank.Match{&e.Match, &e.File, &e.Best} {
					m.Similarity, m.BM25 = m.Similarity*change.scale+change.shift, m.BM25*change.scale
				}
			}
			random.Shuffle(len(changed), func(i, j int) { changed[i], changed[j] = changed[j], changed[i] })
			if !slices.EqualFunc(rank(changed), want, samePlace) {
				t.Fatalf("%+v changes the order", change)
			}
		}
	})
}

func TestBuiltinModelIsComplete(t *testing.T) {
	var stored storedModel
	if err := json.Unmarshal(builtinJSON, &stored); err != nil {
		t.Fatal(err)
	}
	for _, mode := range allModes {
		for _, stage := range []Stage{Unread, Read} {
			for _, kind := range []query.Kind{query.Prose, query.Identifier, query.Report} {
				for _, files := range []bool{false, true} {
					column := Column{mode, stage, files, kind}
					if weights := Builtin().weights[column.String()]; weights == nil || slices.Max(weights[:]) <= 0 {
						t.Errorf("no weights for %s", column)
					}
				}
			}
		}
	}
	known := map[string]bool{"": true}
	for i, s := range signals {
		if known[s.name] {
			t.Errorf("signal %d has no name of its own", i)
		}
		known[s.name] = true
	}
	for name, row := range stored.Weights {
		if !known[name] || len(row) != len(stored.Columns) {
			t.Errorf("%q is no signal, or has %d weights for %d columns", name, len(row), len(stored.Columns))
		}
	}
}

func TestAModelOfAnotherVersionIsRefused(t *testing.T) {
	if json.Unmarshal([]byte(`{"version":99}`), new(Model)) == nil {
		t.Error("a model of another version is read")
	}
}

func TestShortlistHoldsEnoughFiles(t *testing.T) {
	var candidates []rerank.Candidate
	for i := range 2000 {
		match := rerank.Match{BM25: float32(2000 - i)}
		candidates = append(candidates, rerank.Candidate{Path: fmt.Sprint(i/50, ".go"), Position: i % 50, Evidence: rerank.Evidence{Match: match, File: match, Best: match}})
	}
	files := map[string]bool{}
	short, _ := Builtin().Shortlist(rerank.Query{Text: sampleTexts[0], Files: true}, candidates)
	for _, c := range short {
		files[c.Path] = true
	}
	if len(files) < 10 || len(short) > 100 {
		t.Errorf("%d candidates of %d files are loaded to show 10 files", len(short), len(files))
	}
}
