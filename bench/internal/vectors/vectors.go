// Package vectors measures the flat vector store beside chromem-go and the speed of memory.
package vectors

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/codeindex-go/indexer/vectorstore"
	"github.com/codeindex-go/indexer/vectorstore/chromem"
)

const (
	recallRank = 10
	searchK    = 150     // about what a hybrid query asks for
	shardRows  = 1 << 16 // a full segment

	flatSamples = 200
	// chromem-go takes up to a second a query, and varies little.
	chromemSamples = 9
)

// Report holds the figures of one corpus. Times are medians of warm searches for the
// best 150 rows, on all cores.
type Report struct {
	Rows, Dimension, Queries int
	// BytesPerRow is the size of the shards over the rows.
	BytesPerRow float64
	// Recall is the share of Flat's first ten rows that are among the best ten by
	// exact float32 cosine, or tie with the tenth.
	Recall float64
	// Flat and Chromem are the two stores' times, on the same shards.
	Flat, Chromem time.Duration
	// Floor is the time to read one bit a dimension of every row from memory.
	Floor time.Duration
}

// Measure quantizes corpus and runs the queries on it. Zero queries are left out.
// chromem-go needs memory for a second copy of the corpus.
func Measure(ctx context.Context, corpus, queries [][]float32) (Report, error) {
	queries = slices.DeleteFunc(slices.Clone(queries), func(q []float32) bool { return dot(q, q) == 0 })
	if len(corpus) == 0 || len(queries) == 0 {
		return Report{}, errors.New("nothing to measure: give at least one vector and one query that is not zero")
	}
	report := Report{Rows: len(corpus), Dimension: len(corpus[0]), Queries: len(queries)}
	parts, size, err := build(ctx, corpus)
	if err != nil {
		return Report{}, err
	}
	report.BytesPerRow = float64(size) / float64(len(corpus))
	if report.Recall, err = recall(ctx, corpus, queries, parts); err != nil {
		return Report{}, err
	}
	search := func(store vectorstore.Store) func(int) error {
		return func(i int) error {
			_, err := store.Search(ctx, queries[i%len(queries)], parts, searchK)
			return err
		}
	}
	if report.Flat, err = median(max(flatSamples, len(queries)), search(vectorstore.Flat{})); err != nil {
		return Report{}, err
	}
	if report.Floor, err = floor(len(corpus) * ((report.Dimension + 7) / 8)); err != nil {
		return Report{}, err
	}
	if report.Chromem, err = median(chromemSamples, search(chromem.New())); err != nil {
		return Report{}, err
	}
	return report, nil
}

func build(ctx context.Context, corpus [][]float32) (parts []vectorstore.Part, size int, err error) {
	dim := len(corpus[0])
	if row := slices.IndexFunc(corpus, func(v []float32) bool { return len(v) != dim }); row >= 0 {
		return nil, 0, fmt.Errorf("vector %d has %d dimensions, but the first has %d", row, len(corpus[row]), dim)
	}
	var code []byte
	for vectors := range slices.Chunk(corpus, shardRows) {
		if err := ctx.Err(); err != nil {
			return nil, 0, err
		}
		w := vectorstore.NewWriter(dim)
		for _, v := range vectors {
			code = vectorstore.Quantize(code[:0], v)
			w.Add(code)
		}
		var file bytes.Buffer
		if _, err := w.WriteTo(&file); err != nil {
			return nil, 0, err
		}
		shard, err := vectorstore.FromBytes(file.Bytes())
		if err != nil {
			return nil, 0, err
		}
		parts, size = append(parts, vectorstore.Part{Shard: shard}), size+file.Len()
	}
	return parts, size, nil
}

// median times run, after one call that warms it up.
func median(samples int, run func(i int) error) (time.Duration, error) {
	times := make([]time.Duration, 1+samples)
	for i := range times {
		start := time.Now()
		if err := run(i); err != nil {
			return 0, err
		}
		times[i] = time.Since(start)
	}
	slices.Sort(times[1:])
	return times[1+samples/2], nil
}
