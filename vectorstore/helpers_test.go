package vectorstore_test

import (
	"bytes"
	"cmp"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/codeindex-go/indexer/internal/format/vectorfile"
	"github.com/codeindex-go/indexer/vectorstore"
)

// failer is what *testing.T, *testing.B and *rapid.T share.
type failer interface {
	Helper()
	Fatal(...any)
	Fatalf(string, ...any)
}

func seeded(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }

func gaussian(r *rand.Rand, dim int) []float32 {
	v := make([]float32, dim)
	for i := range v {
		v[i] = float32(r.NormFloat64())
	}
	return v
}

func gaussians(r *rand.Rand, n, dim int) [][]float32 {
	vectors := make([][]float32, n)
	for i := range vectors {
		vectors[i] = gaussian(r, dim)
	}
	return vectors
}

// near returns centre plus Gaussian noise of the given size.
func near(r *rand.Rand, centre []float32, noise float32) []float32 {
	v := gaussian(r, len(centre))
	for i := range v {
		v[i] = centre[i] + noise*v[i]
	}
	return v
}

// cosine is NaN if either vector is zero or nil.
func cosine(a, b []float32) float64 {
	var ab, aa, bb float64
	for i := range min(len(a), len(b)) {
		x, y := float64(a[i]), float64(b[i])
		ab, aa, bb = ab+x*y, aa+x*x, bb+y*y
	}
	return ab / math.Sqrt(aa*bb)
}

func written(t failer, w *vectorfile.Writer) []byte {
	t.Helper()
	var out bytes.Buffer
	if n, err := w.WriteTo(&out); err != nil || n != int64(out.Len()) {
		t.Fatalf("WriteTo = %d, %v; it wrote %d bytes", n, err, out.Len())
	}
	return out.Bytes()
}

// encode makes a shard's bytes; a nil vector is a row without one.
func encode(t failer, dim int, vectors [][]float32) []byte {
	t.Helper()
	w := vectorfile.NewWriter(dim)
	for _, v := range vectors {
		w.Add(vectorfile.Quantize(nil, v))
	}
	return written(t, w)
}

func fromBytes(t failer, data []byte) *vectorfile.Shard {
	t.Helper()
	s, err := vectorfile.FromBytes(data)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func shardOf(t failer, dim int, vectors [][]float32) *vectorfile.Shard {
	t.Helper()
	return fromBytes(t, encode(t, dim, vectors))
}

func mapped(t testing.TB, data []byte) (*vectorfile.Shard, string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "shard")
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	s, err := vectorfile.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	return s, path
}

func whole(shards ...*vectorfile.Shard) []vectorstore.Part {
	parts := make([]vectorstore.Part, len(shards))
	for i, s := range shards {
		parts[i].Shard = (*vectorstore.Shard)(s)
	}
	return parts
}

func bitmap(rows int, keep func(row int) bool) []uint64 {
	words := make([]uint64, (rows+63)/64)
	for row := range rows {
		if keep(row) {
			words[row/64] |= 1 << (row % 64)
		}
	}
	return words
}

func allows(p vectorstore.Part, row int) bool {
	return p.Allowed == nil || row/64 < len(p.Allowed) && p.Allowed[row/64]>>(row%64)&1 != 0
}

func byRank(a, b vectorstore.Hit) int {
	return cmp.Or(cmp.Compare(b.Score, a.Score), a.Part-b.Part, a.Row-b.Row)
}

// scoreAll ranks every allowed row by its Scorer, which is what a perfect shortlist would give.
func scoreAll(t failer, query []float32, parts []vectorstore.Part) []vectorstore.Hit {
	t.Helper()
	scorer := vectorfile.NewScorer(query)
	var hits []vectorstore.Hit
	for i, p := range parts {
		for row := range p.Shard.Len() {
			if !allows(p, row) {
				continue
			}
			score, err := scorer.Score((*vectorfile.Shard)(p.Shard), row)
			if err != nil {
				t.Fatal(err)
			}
			hits = append(hits, vectorstore.Hit{Part: i, Row: row, Score: score})
		}
	}
	slices.SortFunc(hits, byRank)
	return hits
}
