package vectorfile

import (
	"errors"
	"fmt"
	"math"
	"runtime/debug"

	"github.com/codeindex-go/indexer/internal/format/blockfile"
)

// Scorer scores single rows against one query. It is safe for concurrent use.
type Scorer struct {
	dim     int
	weights weights
	offset  int     // maxLevel times the sum of the weights
	scale   float32 // gives the weights unit length; zero for a zero query
	err     error
}

// NewScorer prepares query, which need not be a unit vector. If it cannot be
// used, Score says why.
func NewScorer(query []float32) *Scorer {
	sc := &Scorer{dim: len(query), err: checkDimension(len(query))}
	if sc.err != nil {
		return sc
	}
	rotated := make([]float32, shapeOf(sc.dim).width())
	peak := rotate(rotated, query)
	if peak == 0 {
		if peakOf(query) != 0 {
			sc.err = errors.New("the query vector holds NaN or infinity: check the embedding model")
		}
		return sc
	}
	perStep := math.MaxInt8 / peak
	sc.weights.values = make([]int8, len(rotated))
	squares := 0
	for i, x := range rotated {
		weight := int(math.RoundToEven(float64(x * perStep)))
		sc.weights.values[i] = int8(weight)
		sc.offset += maxLevel * weight
		squares += weight * weight
	}
	sc.scale = float32(1 / math.Sqrt(float64(squares)))
	if !simdDot {
		sc.weights.widen()
	}
	return sc
}

// Score returns the cosine of the query and a row, exactly as the flat store gives it. It
// is zero if the row has no vector, or if either vector is zero.
func (sc *Scorer) Score(s *Shard, row int) (_ float32, err error) {
	if err := sc.Check(s); err != nil {
		return 0, err
	}
	if err := s.checkRow(row); err != nil || sc.scale == 0 || !has(s.nonzero, row) {
		return 0, err
	}
	// This is blockfile.Guard without its allocations, which cost more than a score.
	before := debug.SetPanicOnFault(true)
	defer func() {
		debug.SetPanicOnFault(before)
		if cause := recover(); cause != nil {
			err = damage(cause)
		}
	}()
	return sc.ScoreCode(s.Signs(row, 1), s.Detail(row)), nil
}

// damage returns the error for a panic of a guarded read, and passes others on.
func damage(cause any) (err error) {
	defer blockfile.Guard(&err)()
	panic(cause)
}

// Err says why the query cannot be used, if it cannot.
func (sc *Scorer) Err() error { return sc.err }

// IsZero reports whether the query matches nothing.
func (sc *Scorer) IsZero() bool { return sc.scale == 0 }

// Check says why the query cannot be scored against s, if it cannot.
func (sc *Scorer) Check(s *Shard) error {
	if sc.err == nil && sc.dim != s.dim {
		return fmt.Errorf("the query has %d dimensions, but %s has %d: embed it with the model that made the index",
			sc.dim, s.file.Name(), s.dim)
	}
	return sc.err
}

// ScoreCode scores a row from its [Shard.Signs] and [Shard.Detail].
func (sc *Scorer) ScoreCode(signs, detail []byte) float32 {
	return float32(2*dot(&sc.weights, signs, detail)-sc.offset) * scaleOf(detail) * sc.scale
}

// SignTables returns the tables that estimate a row from its signs alone. The
// estimate is the summed size of the weights whose sign the row shares.
func (sc *Scorer) SignTables() *SignTables {
	values := sc.weights.values
	sums := make([][32]int, len(values)/8)
	largest := 1
	for i := range sums {
		first := i/groupSigns*groupDims + i%groupSigns
		for nibble := range 2 {
			table := sums[i][nibble*16:][:16]
			four := values[first+nibble*4*16:]
			for bit := range 4 {
				table[0] += max(0, -int(four[bit*16]))
			}
			for bit := range 4 {
				for below := range 1 << bit {
					table[1<<bit|below] = table[below] + int(four[bit*16])
					largest = max(largest, table[below], table[1<<bit|below])
				}
			}
		}
	}
	t := &SignTables{nibbles: make([][32]byte, len(sums))}
	factor := maxEntry << 16 / largest
	for i := range sums {
		for j, sum := range &sums[i] {
			t.nibbles[i][j] = byte((sum*factor + 1<<15) >> 16)
		}
	}
	if !simdScan {
		t.widen()
	}
	return t
}
