package vectorstore_test

import (
	"runtime"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/codeindex-go/indexer/internal/format/vectorfile"
	_ "github.com/codeindex-go/indexer/internal/testutil/testseed"
	"github.com/codeindex-go/indexer/vectorstore"
)

// topics draws vectors as embeddings of code lie: around a common mean, in clusters,
// with many near and exact duplicates.
func topics(seed uint64, n, dim int, mean float32) (corpus, queries [][]float32) {
	r := seeded(seed)
	common := gaussian(r, dim)
	for i := range common {
		common[i] *= mean
	}
	centres := make([][]float32, 300)
	for i := range centres {
		centres[i] = near(r, common, 0.7)
	}
	for len(corpus) < n {
		v := near(r, centres[r.IntN(len(centres))], 0.7)
		corpus = append(corpus, v)
		if r.IntN(4) == 0 {
			corpus = append(corpus, v, near(r, v, 0.2))
		}
	}
	for range 12 {
		queries = append(queries, near(r, centres[r.IntN(len(centres))], 1.5))
	}
	return corpus[:n], queries
}

func TestSmallIndexesAreSearchedExactly(t *testing.T) {
	corpus, queries := topics(1, 4096, 64, 1)
	shard := shardOf(t, 64, corpus)
	rapid.Check(t, func(t *rapid.T) {
		query, k := rapid.SampledFrom(queries).Draw(t, "query"), rapid.IntRange(1, 300).Draw(t, "k")
		rows, step := rapid.IntRange(0, 4096).Draw(t, "rows"), rapid.IntRange(1, 70).Draw(t, "step")
		parts := []vectorstore.Part{{Shard: (*vectorstore.Shard)(shard), Allowed: bitmap(rows, func(row int) bool { return row%step == 0 })}}
		want := scoreAll(t, query, parts)
		if got := mustSearch(t, vectorstore.Flat{}, query, parts, k); !slices.Equal(got, want[:min(k, len(want))]) {
			t.Fatalf("got %v", got)
		}
	})
}

func TestRecall(t *testing.T) {
	if testing.Short() {
		t.Skip("takes seconds")
	}
	for name, c := range map[string]struct {
		dim  int
		mean float32
	}{"256 dimensions": {256, 0.9}, "384 dimensions": {384, 0.9}, "a dominant mean": {256, 4}} {
		t.Run(name, func(t *testing.T) {
			corpus, queries := topics(2, 8000, c.dim, c.mean)
			parts := whole(shardOf(t, c.dim, corpus))
			var ofExact, ofScored float64
			for _, query := range queries {
				exact := make([]float64, len(corpus))
				for row, v := range corpus {
					exact[row] = cosine(query, v)
				}
				tenth, scored := slices.Sorted(slices.Values(exact))[len(exact)-10], scoreAll(t, query, parts)[:10]
				for _, hit := range mustSearch(t, vectorstore.Flat{}, query, parts, 100)[:10] {
					if exact[hit.Row] >= tenth {
						ofExact += 0.1 / float64(len(queries))
					}
					if slices.Contains(scored, hit) {
						ofScored += 0.1 / float64(len(queries))
					}
				}
			}
			// Under a dominant mean, cosines differ by less than six bits can tell.
			if ofScored < 0.99 || c.mean < 1 && ofExact < 0.95 {
				t.Errorf("recall@10 is %.3f against float32, and %.3f against scoring every row", ofExact, ofScored)
			}
		})
	}
}

// Signs say little about rows that are all alike, so the search must go far past its
// first shortlist.
func TestSearchDeepensWhenSignsSayLittle(t *testing.T) {
	r := seeded(3)
	centre := gaussian(r, 128)
	corpus := make([][]float32, 20000)
	for row := range corpus {
		corpus[row] = near(r, centre, 0.02)
	}
	parts := whole(shardOf(t, 128, corpus))
	found := 0
	for _, query := range gaussians(r, 5, 128) {
		want := scoreAll(t, query, parts)[:100]
		for _, hit := range mustSearch(t, vectorstore.Flat{}, query, parts, 100) {
			if slices.Contains(want, hit) {
				found++
			}
		}
	}
	if found < 450 {
		t.Errorf("found %d of the 500 best rows", found)
	}
}

func TestLayoutAndThreadsDoNotChangeTheAnswer(t *testing.T) {
	const rows, dim = 90000, 24
	corpus, queries := topics(4, rows, dim, 2)
	codes := make([][]byte, rows)
	for i, v := range corpus {
		codes[i] = vectorfile.Quantize(nil, v)
	}
	r := seeded(5)
	// layOut spreads the codes over shards in a random order, among rows that are filtered out.
	layOut := func(sizes ...int) (parts []vectorstore.Part) {
		rest := r.Perm(rows)
		for i := 0; len(rest) > 0; i++ {
			w, allowed := vectorfile.NewWriter(dim), map[int]bool{}
			for ; len(rest) > 0 && w.Len() < sizes[i%len(sizes)]; rest = rest[1:] {
				if r.IntN(1000) == 0 {
					for range r.IntN(300) {
						w.Add(codes[r.IntN(rows)])
					}
				}
				allowed[w.Len()] = true
				w.Add(codes[rest[0]])
			}
			parts = append(parts, vectorstore.Part{
				Shard:   (*vectorstore.Shard)(fromBytes(t, written(t, w))),
				Allowed: bitmap(w.Len(), func(row int) bool { return allowed[row] }),
			})
		}
		return parts
	}
	scores := func(threads int, parts []vectorstore.Part) (all []float32) {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(threads))
		for _, query := range queries {
			scorer := vectorfile.NewScorer(query)
			for _, hit := range mustSearch(t, vectorstore.Flat{}, query, parts, 150) {
				if score, err := scorer.Score((*vectorfile.Shard)(parts[hit.Part].Shard), hit.Row); err != nil || score != hit.Score || !allows(parts[hit.Part], hit.Row) {
					t.Fatalf("%v is not allowed, or its Scorer gives %v, %v", hit, score, err)
				}
				all = append(all, hit.Score)
			}
		}
		return all
	}
	want := scores(1, layOut(2*rows))
	if got := scores(4, layOut(3, 64, 1, 20000, 700, 65)); len(got) != 150*len(queries) || !slices.Equal(got, want) {
		t.Error("many shards on several threads give other scores than one shard on one")
	}
}
