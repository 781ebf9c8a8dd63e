package vec

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestKernelsAgreeWithPortableCode(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	rows := make([]float32, 4000)
	for i := range rows {
		rows[i] = random.Float32() - 0.5
	}
	for _, n := range []int{Lanes, 4 * Lanes} {
		terms := []Term{{3, 0.5}, {1000, -2}, {uint32(len(rows) - n), 1}}
		got, want := make([]float32, n), make([]float32, n)
		Sum(got, rows, terms)
		sumPortable(want, rows, terms)
		Add(got, rows[7:], 3)
		addPortable(want, rows[7:], 3)
		got, want = append(got, Dot(got, rows)), append(want, dotPortable(want, rows))
		for i := range got {
			if math.Abs(float64(got[i]-want[i])) > 1e-4 {
				t.Fatalf("length %d, value %d: got %v, want %v", n, i, got[i], want[i])
			}
		}
	}
}
