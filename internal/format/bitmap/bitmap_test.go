package bitmap_test

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/codeindex-go/indexer/internal/format/bitmap"
	_ "github.com/codeindex-go/indexer/internal/testutil/testseed"
)

func draw(t *rapid.T) (bitmap.Bitmap, map[int]bool) {
	n := rapid.IntRange(1, 300).Draw(t, "size")
	set, model := bitmap.New(n), map[int]bool{}
	for range rapid.IntRange(0, 4).Draw(t, "ranges") {
		start := rapid.IntRange(0, n).Draw(t, "start")
		end := rapid.IntRange(start, n).Draw(t, "end")
		for set.AddRange(start, end); start < end; start++ {
			model[start] = true
		}
	}
	one := rapid.IntRange(0, n-1).Draw(t, "one")
	set.Add(one)
	model[one] = true
	return set, model
}

func TestAgainstAMap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		set, model := draw(t)
		other, otherModel := draw(t)
		missing := 0
		for i := range 64 * len(set) {
			if set.Has(i) != model[i] {
				t.Fatalf("Has(%d) is %v", i, set.Has(i))
			}
			if model[i] && !otherModel[i] {
				missing++
			}
		}
		if got := set.CountMissing(other); got != missing {
			t.Fatalf("%d are missing, want %d", got, missing)
		}
	})
}
