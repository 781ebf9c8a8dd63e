package retrieve_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/codeindex-go/indexer/retrieve"
)

var vocabulary = strings.Fields("upload retry customer invoice session pool cart refund token cache order total parse render queue")

func someWords(random *rand.Rand, n int) []string {
	words := make([]string, n)
	for i := range words {
		words[i] = vocabulary[random.IntN(len(vocabulary))]
	}
	return words
}

// crowd returns far more matching functions than a search has candidates. Some are long, and some files are copies.
func crowd(random *rand.Rand) map[string]string {
	files := map[string]string{}
	for i := range 90 {
		text := "package crowd\n"
		for j := range 1 + random.IntN(8) {
			text += fmt.Sprintf("\nfunc %s%d() {\n", strings.Join(someWords(random, 2), "_"), j)
			for range []int{8, 14, 20, 120}[random.IntN(4)] {
				text += "\tdo(" + strings.Join(someWords(random, 3), ", ") + ")\n"
			}
			text += "}\n"
		}
		path := fmt.Sprintf("%s/%s%d%s.go", someWords(random, 1)[0], someWords(random, 1)[0], i, []string{"", "", "_test"}[i%3])
		if files[path] = text; i%10 == 0 {
			files["copy/"+path] = text
		}
	}
	return files
}

func TestFirstResultsAreTheSameForAnyLimit(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	ix := build(t, crowd(random))
	modes := []retrieve.Mode{retrieve.Hybrid, retrieve.Lexical, retrieve.Semantic, retrieve.Outline}
	for i := range 24 {
		words := someWords(random, []int{1, 3, 50}[i%3])
		query := retrieve.Query{Text: strings.Join(words, " "), Mode: modes[i%4], Files: i%8 >= 4, Limit: 300}
		all := search(t, ix, query).Fragments
		if len(all) < 25 {
			t.Fatalf("%+v has only %d results", query, len(all))
		}
		for _, query.Limit = range []int{1, 2 + random.IntN(8), 10, 11 + random.IntN(30), 41 + random.IntN(150)} {
			// A longer search may come upon more copies of a result.
			if diff := cmp.Diff(all[:min(len(all), query.Limit)], search(t, ix, query).Fragments, cmpopts.IgnoreFields(retrieve.Fragment{}, "Copies")); diff != "" {
				t.Fatalf("%+v: %s", query, diff)
			}
		}
	}
}

func TestARareWordIsNotBuried(t *testing.T) {
	files := crowd(rand.New(rand.NewPCG(1, 2)))
	files["misc/other.go"] = "package misc\n\nfunc other() {\n\tlog(\"zanzibar\")\n}\n"
	ix := build(t, files)
	for _, text := range []string{"zanzibar", "zanzibar upload", "retry the zanzibar upload"} {
		if found := search(t, ix, retrieve.Query{Text: text}).Fragments; !slices.ContainsFunc(found[:min(3, len(found))], func(f retrieve.Fragment) bool { return f.Path == "misc/other.go" }) {
			t.Errorf("%q: the only file with that word is not in the top 3", text)
		}
	}
}
