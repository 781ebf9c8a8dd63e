// Package chromem is a [vectorstore.Store] on chromem-go, which compares the query
// with every vector in float32. It is slower than [vectorstore.Flat] and takes more
// memory, but has no approximate first pass.
//
// Shards stay the only persistence. chromem-go's own files are named by 32 bits of a
// hash, so in a large collection documents overwrite each other.
package chromem

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"runtime"
	"slices"
	"sync"
	"weak"

	"github.com/codeindex-go/indexer/internal/format/vectorfile"
	"github.com/codeindex-go/indexer/vectorstore"
)

// idleSearches is how many searches may leave a shard out before its copy is dropped.
// One is too few, since a filter can leave whole shards out of a search.
const idleSearches = 8

type shardKey = weak.Pointer[vectorstore.Shard]

// Store copies each shard into memory when it is first searched. It lets go of the
// copy once the shard is closed, unreachable, or absent from several searches in a row.
type Store struct {
	mu       sync.Mutex
	copies   map[shardKey]*shardCopy
	searches int
}

// New returns an empty store.
func New() *Store { return &Store{copies: map[shardKey]*shardCopy{}} }

// Search implements [vectorstore.Store].
func (s *Store) Search(ctx context.Context, query []float32, parts []vectorstore.Part, k int) ([]vectorstore.Hit, error) {
	copies := s.track(parts)
	unit, err := unitQuery(query, parts)
	if err != nil {
		return nil, err
	}
	if unit == nil || k <= 0 {
		return nil, ctx.Err()
	}
	var hits []vectorstore.Hit
	for i, part := range parts {
		if copies[i] == nil {
			continue
		}
		found, err := copies[i].search(ctx, unit, part, k)
		if err != nil {
			return nil, err
		}
		for _, hit := range found {
			hit.Part = i
			hits = append(hits, hit)
		}
	}
	slices.SortFunc(hits, func(a, b vectorstore.Hit) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), a.Part-b.Part, a.Row-b.Row)
	})
	return hits[:min(k, len(hits))], ctx.Err()
}

// track returns the copy of each part that has rows, and drops those no longer needed.
func (s *Store) track(parts []vectorstore.Part) []*shardCopy {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.searches++
	copies := make([]*shardCopy, len(parts))
	for i, part := range parts {
		if part.Shard == nil || part.Shard.Len() == 0 {
			continue
		}
		key := weak.Make(part.Shard)
		if s.copies[key] == nil {
			s.copies[key] = newShardCopy(runtime.AddCleanup(part.Shard, s.forget, key))
		}
		copies[i] = s.copies[key]
		copies[i].lastSearch = s.searches
	}
	maps.DeleteFunc(s.copies, func(key shardKey, c *shardCopy) bool {
		shard := key.Value()
		drop := shard == nil || s.searches-c.lastSearch >= idleSearches || checkOpen(shard) != nil
		if drop {
			c.cleanup.Stop()
		}
		return drop
	})
	return copies
}

func (s *Store) forget(key shardKey) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.copies, key)
}

func checkOpen(shard *vectorstore.Shard) error { return (*vectorfile.Shard)(shard).CheckOpen() }

// unitQuery checks query against the parts and returns it at unit length, or nil if it is zero.
func unitQuery(query []float32, parts []vectorstore.Part) ([]float32, error) {
	if vectorfile.CodeSize(len(query)) == 0 {
		return nil, fmt.Errorf("a query of %d dimensions cannot be searched: use a model with 1 to 4096", len(query))
	}
	for _, part := range parts {
		if part.Shard == nil {
			continue
		}
		if dim := part.Shard.Dimension(); dim != len(query) {
			return nil, fmt.Errorf("the query has %d dimensions, but a shard has %d: embed it with the model that made the index", len(query), dim)
		}
		if err := checkOpen(part.Shard); err != nil {
			return nil, err
		}
	}
	var squares float64
	for _, x := range query {
		squares += float64(x) * float64(x)
	}
	if math.IsNaN(squares) || math.IsInf(squares, 0) {
		return nil, errors.New("the query vector holds NaN or infinity: check the embedding model")
	}
	if squares == 0 {
		return nil, nil
	}
	unit := make([]float32, len(query))
	for i, x := range query {
		unit[i] = float32(float64(x) / math.Sqrt(squares))
	}
	return unit, nil
}
