package chunker

import (
	"maps"
	"slices"
	"testing"
)

func TestEveryLanguageHasAMethod(t *testing.T) {
	if got := slices.Sorted(maps.Keys(methods)); !slices.Equal(got, Languages()) {
		t.Errorf("methods are given for %v, and the languages are %v", got, Languages())
	}
}
