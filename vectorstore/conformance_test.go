package vectorstore_test

import (
	"context"
	"errors"
	"io/fs"
	"math"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/codeindex-go/indexer/internal/format/blockfile"
	"github.com/codeindex-go/indexer/internal/format/vectorfile"
	"github.com/codeindex-go/indexer/vectorstore"
	"github.com/codeindex-go/indexer/vectorstore/chromem"
)

// tolerance bounds how far quantization may move a cosine. The rounding errors of
// few dimensions do not average out.
func tolerance(dim int) float64 { return 0.002 + 0.12/math.Sqrt(float64(max(dim, 16))) }

func TestConformance(t *testing.T) {
	stores := map[string]func() vectorstore.Store{
		"flat":    func() vectorstore.Store { return vectorstore.Flat{} },
		"chromem": func() vectorstore.Store { return chromem.New() },
	}
	suite := map[string]func(*testing.T, vectorstore.Store){
		"agrees with exact cosines":   agreesWithExactCosines,
		"filters before the cut":      filtersBeforeTheCut,
		"breaks ties by part and row": breaksTies,
		"finds nothing in nothing":    findsNothing,
		"refuses bad queries":         refusesBadQueries,
		"honours its context":         honoursContext,
		"reports a closed shard":      reportsClosedShard,
		"reports damage":              reportsDamage,
		"reports a shrunken file":     reportsFault,
		"is safe for concurrent use":  isConcurrent,
	}
	for kind, newStore := range stores {
		for name, test := range suite {
			t.Run(kind+"/"+name, func(t *testing.T) { test(t, newStore()) })
		}
	}
}

func mustSearch(t failer, store vectorstore.Store, query []float32, parts []vectorstore.Part, k int) []vectorstore.Hit {
	t.Helper()
	hits, err := store.Search(context.Background(), query, parts, k)
	if err != nil {
		t.Fatal(err)
	}
	return hits
}

func places(hits []vectorstore.Hit) [][2]int {
	var out [][2]int
	for _, hit := range hits {
		out = append(out, [2]int{hit.Part, hit.Row})
	}
	return out
}

func agreesWithExactCosines(t *testing.T, store vectorstore.Store) {
	for seed := range uint64(80) {
		r := seeded(seed)
		dim := []int{2, 3, 64, 100, 256, 384, 768}[seed%7]
		query, k := gaussian(r, dim), 1+r.IntN(200)
		parts := make([]vectorstore.Part, 1+r.IntN(4))
		exact := map[[2]int]float64{}
		for i := range parts {
			vectors := gaussians(r, []int{0, 1, 63, 64, 65, 150}[r.IntN(6)], dim)
			if r.IntN(3) > 0 { // shorter or longer than the shard
				parts[i].Allowed = bitmap(r.IntN(260), func(int) bool { return r.IntN(2) == 0 })
			}
			for row := range vectors {
				switch kind := r.IntN(10); {
				case kind == 0:
					vectors[row] = nil
				case kind == 1:
					clear(vectors[row])
				case allows(parts[i], row):
					exact[[2]int{i, row}] = cosine(query, vectors[row])
				}
			}
			parts[i].Shard = (*vectorstore.Shard)(shardOf(t, dim, vectors))
		}

		hits := mustSearch(t, store, query, parts, k)
		if len(hits) != min(k, len(exact)) || !slices.IsSortedFunc(hits, byRank) {
			t.Fatalf("seed %d: want the best %d of %d in order, got %v", seed, k, len(exact), hits)
		}
		for _, hit := range hits {
			want, ok := exact[[2]int{hit.Part, hit.Row}]
			if !ok || math.Abs(want-float64(hit.Score)) > tolerance(dim) {
				t.Fatalf("seed %d: %v is repeated, not allowed, or far from %v", seed, hit, want)
			}
			delete(exact, [2]int{hit.Part, hit.Row})
		}
		for place, score := range exact {
			if last := hits[len(hits)-1]; score > float64(last.Score)+tolerance(dim) {
				t.Fatalf("seed %d: %v scores %v but lost to %v", seed, place, score, last)
			}
		}
	}
}

func filtersBeforeTheCut(t *testing.T, store vectorstore.Store) {
	r := seeded(1)
	query := gaussian(r, 64)
	vectors := make([][]float32, 20000)
	far := func(row int) bool { return row%2 == 1 }
	for row := range vectors {
		if vectors[row] = gaussian(r, 64); !far(row) {
			vectors[row] = near(r, query, 0.1)
		}
	}
	vectors[19999] = near(r, query, 0.6)
	shard := shardOf(t, 64, vectors)
	for _, keep := range []func(int) bool{far, func(row int) bool { return row%1000 == 999 }} {
		hits := mustSearch(t, store, query, []vectorstore.Part{{Shard: (*vectorstore.Shard)(shard), Allowed: bitmap(len(vectors), keep)}}, 10)
		if len(hits) != 10 || hits[0].Row != 19999 || slices.ContainsFunc(hits, func(h vectorstore.Hit) bool { return !keep(h.Row) }) {
			t.Errorf("want ten allowed rows, the last row first; got %v", hits)
		}
	}
}

func breaksTies(t *testing.T, store vectorstore.Store) {
	r := seeded(2)
	v := gaussian(r, 32)
	few := shardOf(t, 32, [][]float32{gaussian(r, 32), v, v})
	many := shardOf(t, 32, slices.Repeat([][]float32{v}, 12000))
	got := places(mustSearch(t, store, v, whole(few, few, many), 6))
	if want := [][2]int{{0, 1}, {0, 2}, {1, 1}, {1, 2}, {2, 0}, {2, 1}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func findsNothing(t *testing.T, store vectorstore.Store) {
	v, zero := []float32{1, 2}, []float32{0, 0}
	shard := shardOf(t, 2, [][]float32{v})
	for name, hits := range map[string][]vectorstore.Hit{
		"no parts":     mustSearch(t, store, v, nil, 5),
		"no shard":     mustSearch(t, store, v, whole(nil), 5),
		"no rows":      mustSearch(t, store, v, whole(shardOf(t, 2, nil)), 5),
		"no direction": mustSearch(t, store, v, whole(shardOf(t, 2, [][]float32{nil, zero})), 5),
		"empty filter": mustSearch(t, store, v, []vectorstore.Part{{Shard: (*vectorstore.Shard)(shard), Allowed: []uint64{}}}, 5),
		"zero query":   mustSearch(t, store, zero, whole(shard), 5),
		"zero k":       mustSearch(t, store, v, whole(shard), 0),
		"negative k":   mustSearch(t, store, v, whole(shard), -1),
	} {
		if len(hits) != 0 {
			t.Errorf("%s: got %v", name, hits)
		}
	}
	if hits := mustSearch(t, store, []float32{-1, -2}, whole(nil, shard), math.MaxInt); len(hits) != 1 || hits[0].Part != 1 || hits[0].Score > -0.99 {
		t.Errorf("the opposite vector, with no limit: got %v", hits)
	}
}

func refusesBadQueries(t *testing.T, store vectorstore.Store) {
	parts := whole(shardOf(t, 2, [][]float32{{1, 2}}))
	for cause, query := range map[string][]float32{
		"0 dimensions": nil,
		"3 dimensions": {1, 2, 3},
		"NaN":          {1, float32(math.NaN())},
		"infinity":     {1, float32(math.Inf(-1))},
	} {
		if _, err := store.Search(t.Context(), query, parts, 1); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("want an error that names %s, got %v", cause, err)
		}
	}
}

func honoursContext(t *testing.T, store vectorstore.Store) {
	vectors := gaussians(seeded(3), 100, 8)
	parts := whole(shardOf(t, 8, vectors))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for range 2 { // before and after the store has seen the shard
		if _, err := store.Search(ctx, vectors[7], parts, 1); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v, want cancellation", err)
		}
		if hits := mustSearch(t, store, vectors[7], parts, 1); hits[0].Row != 7 {
			t.Errorf("after a cancelled search: got %v", hits)
		}
	}
}

func reportsClosedShard(t *testing.T, store vectorstore.Store) {
	v := []float32{1, 2}
	shard, _ := mapped(t, encode(t, 2, [][]float32{v}))
	mustSearch(t, store, v, whole(shard), 1)
	if err := shard.Close(); err != nil {
		t.Fatal(err)
	}
	if _, err := store.Search(t.Context(), v, whole(shard), 1); !errors.Is(err, fs.ErrClosed) {
		t.Errorf("got %v, want fs.ErrClosed", err)
	}
}

func reportsDamage(t *testing.T, store vectorstore.Store) {
	vectors := gaussians(seeded(4), 500, 128)
	data := encode(t, 128, vectors)
	data[len(data)-10] ^= 1
	if _, err := store.Search(t.Context(), vectors[499], whole(fromBytes(t, data)), 1); !errors.Is(err, blockfile.ErrChecksum) {
		t.Errorf("got %v, want a checksum mismatch", err)
	}
}

func reportsFault(t *testing.T, store vectorstore.Store) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows refuses to shrink a mapped file")
	}
	vectors := gaussians(seeded(5), 10000, 8)
	shard, path := mapped(t, encode(t, 8, vectors))
	// With the checksums out of the way, the fault happens inside a kernel.
	if err := errors.Join(shard.Verify(), os.Truncate(path, 100)); err != nil {
		t.Fatal(err)
	}
	one := []vectorstore.Part{{Shard: (*vectorstore.Shard)(shard), Allowed: bitmap(10000, func(row int) bool { return row == 9000 })}}
	for _, parts := range [][]vectorstore.Part{one, whole(shard), slices.Repeat(whole(shard), 30)} {
		if _, err := store.Search(t.Context(), vectors[0], parts, 1); !errors.Is(err, blockfile.ErrFault) {
			t.Errorf("got %v, want a fault", err)
		}
	}
	if _, err := vectorfile.NewScorer(vectors[0]).Score(shard, 9000); !errors.Is(err, blockfile.ErrFault) {
		t.Errorf("scoring a row: got %v, want a fault", err)
	}
}

func isConcurrent(t *testing.T, store vectorstore.Store) {
	vectors := gaussians(seeded(6), 400, 64)
	shards := []*vectorfile.Shard{shardOf(t, 64, vectors[:200]), shardOf(t, 64, vectors[200:])}
	var wg sync.WaitGroup
	for worker := range 8 {
		wg.Go(func() {
			for i := worker; i < len(vectors); i += 8 {
				hits, err := store.Search(t.Context(), vectors[i], whole(shards[i/200]), 1)
				if err != nil || len(hits) != 1 || hits[0].Row != i%200 {
					t.Errorf("vector %d: got %v, %v", i, hits, err)
				}
			}
		})
	}
	wg.Wait()
}
