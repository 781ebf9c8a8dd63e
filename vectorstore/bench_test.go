package vectorstore_test

import (
	"fmt"
	"testing"

	"github.com/codeindex-go/indexer/internal/format/vectorfile"
	"github.com/codeindex-go/indexer/vectorstore"
)

// noiseParts returns mapped segments of 256-dimensional noise, which is mixed from
// a pool because drawing it afresh would take longer than the benchmark.
func noiseParts(b *testing.B, rows int) []vectorstore.Part {
	const segment = 65000
	r := seeded(1)
	vectors := gaussians(r, 4096, 256)
	var parts []vectorstore.Part
	var code []byte
	w := vectorfile.NewWriter(256)
	for ; rows > 0; rows -= segment {
		w.Reset()
		for range min(rows, segment) {
			first, second := r.IntN(len(vectors)), r.IntN(len(vectors))
			var sum [256]float32
			for i := range sum {
				sum[i] = vectors[first][i] + vectors[second][255-i]
			}
			code = vectorfile.Quantize(code[:0], sum[:])
			w.Add(code)
		}
		shard, _ := mapped(b, written(b, w))
		if err := shard.Verify(); err != nil {
			b.Fatal(err)
		}
		parts = append(parts, vectorstore.Part{Shard: (*vectorstore.Shard)(shard)})
	}
	return parts
}

func BenchmarkSearch(b *testing.B) {
	queries := gaussians(seeded(2), 64, 256)
	for _, rows := range []int{1000, 4000, 10_000, 100_000, 1_300_000} {
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			parts := noiseParts(b, rows)
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				mustSearch(b, vectorstore.Flat{}, queries[i%len(queries)], parts, 150)
			}
		})
	}
}

func BenchmarkScore(b *testing.B) {
	shard := (*vectorfile.Shard)(noiseParts(b, 65000)[0].Shard)
	scorer := vectorfile.NewScorer(gaussian(seeded(2), 256))
	for name, mask := range map[string]int{"cached": 1<<9 - 1, "scattered": 1<<15 - 1} {
		b.Run(name, func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				if _, err := scorer.Score(shard, i*7919&mask); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkQuantize(b *testing.B) {
	for _, dim := range []int{256, 384, 768, 1024} {
		b.Run(fmt.Sprint(dim), func(b *testing.B) {
			v := gaussian(seeded(1), dim)
			var code []byte
			for b.Loop() {
				code = vectorfile.Quantize(code[:0], v)
			}
		})
	}
}
