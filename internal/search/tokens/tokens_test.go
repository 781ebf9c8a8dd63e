package tokens_test

import (
	"encoding/json"
	"flag"
	"os"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/codeindex-go/indexer/internal/search/tokens"
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

type sample struct{ Name, Data string }

func samples(t testing.TB) (all []sample) {
	raw, err := os.ReadFile("testdata/samples.txt")
	if err != nil {
		t.Fatal(err)
	}
	for _, part := range strings.Split(strings.TrimSuffix(string(raw), "\n"), "\n-- ")[1:] {
		name, text, _ := strings.Cut(part, " --\n")
		all = append(all, sample{name, text + "\n"})
	}
	return all
}

// None of the samples had a part in fitting the prices.
func TestErrsHighAgainstRealTokenizersWithoutMuchWaste(t *testing.T) {
	raw, err := os.ReadFile("testdata/counts.json")
	if err != nil {
		t.Fatal(err)
	}
	var counts map[string]map[string]int
	if err := json.Unmarshal(raw, &counts); err != nil {
		t.Fatal(err)
	}
	estimated, exact := 0, 0
	for _, sample := range samples(t) {
		count := counts[sample.Name]
		if count["bytes"] != len(sample.Data) {
			t.Fatalf("%s has changed; run testdata/count.py", sample.Name)
		}
		got, want := tokens.Count(sample.Data), max(count["o200k_base"], count["cl100k_base"])
		t.Logf("%-10s %.2f of o200k_base, %.2f of cl100k_base", sample.Name, float64(got)/float64(count["o200k_base"]), float64(got)/float64(count["cl100k_base"]))
		most := 1.3
		if utf8.RuneCountInString(sample.Data) < len(sample.Data) {
			most = 1.8 // beyond ASCII, the prices must also cover rare characters
		}
		if got < want || float64(got) > most*float64(want) {
			t.Errorf("%s: estimated %d tokens for %d", sample.Name, got, want)
		}
		estimated, exact = estimated+got, exact+want
	}
	if exact == 0 || float64(estimated) > 1.3*float64(exact) {
		t.Errorf("estimated %d tokens in all for %d", estimated, exact)
	}
}

// Search budgets set one token aside for the lines between fragments that they merge.
func TestJoiningByBlankLinesCostsAtMostOneToken(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b := rapid.StringN(1, -1, -1).Draw(t, "a"), rapid.StringN(1, -1, -1).Draw(t, "b")
		if joined, apart := tokens.Count(a+"\n\n\n\n"+b), tokens.Count(a)+tokens.Count(b); joined > apart+1 {
			t.Fatalf("%d tokens joined, %d apart", joined, apart)
		}
	})
}

func TestOnlyEmptyTextIsFree(t *testing.T) {
	if got := tokens.Count(""); got != 0 {
		t.Errorf("empty text costs %d", got)
	}
	for b := range 256 {
		if tokens.Count(string([]byte{byte(b)})) < 1 {
			t.Errorf("the byte %#x is free", b)
		}
	}
}

func BenchmarkCount(b *testing.B) {
	text := ""
	for _, sample := range samples(b) {
		text += sample.Data
	}
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		tokens.Count(text)
	}
}
