package chunker

import (
	"maps"
	"slices"
	"testing"

	"github.com/codeindex-go/indexer/internal/search/language"
)

func TestEveryLanguageHasAMethod(t *testing.T) {
	if got := slices.Sorted(maps.Keys(methods)); !slices.Equal(got, language.Names()) {
		t.Errorf("methods are given for %v, and the languages are %v", got, language.Names())
	}
}
