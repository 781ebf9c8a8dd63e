package quality

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/codeindex-go/indexer/internal/search/tokens"
	"github.com/codeindex-go/indexer/retrieve"
)

func TestMetrics(t *testing.T) {
	const content = "some text"
	for _, c := range []struct {
		targets    []target
		results    string // each of lines 10 to 20
		ndcg, top2 float64
		readBefore int
	}{
		{[]target{{Path: "a"}}, "a x", 1, 1, 0},
		{[]target{{Path: "a"}}, "x y src/a a", 0.5, 0, 2},              // 1/log2(4); a second hit earns nothing
		{[]target{{Path: "a"}, {Path: "b"}}, "x b a", 0.693426, 1, 1},  // (0.63093+0.5) / (1+0.63093)
		{[]target{{Path: "a"}, {Path: "b"}}, "a a", 0.613147, 1, 0},    // 1 / (1+0.63093)
		{[]target{{"a", 1, 10}, {"a", 20, 30}}, "a", 0.613147, 1, 0},   // one result earns once
		{[]target{{"a", 1, 9}, {"a", 21, 30}}, "a", 0, 0, 1},           // beside the lines
		{[]target{{Path: "a"}}, "data", 0, 0, 1},                       // not the end of a name
		{[]target{{Path: "a"}}, "x x x x x x x x x a", 0.289065, 0, 9}, // 1/log2(11)
		{[]target{{Path: "a"}}, "x x x x x x x x x x a", 0, 0, 11},     // past the cutoff
		{[]target{{Path: "a"}}, "", 0, 0, 0},
	} {
		l, a := &labelled{targets: c.targets}, answers{}
		for path := range strings.FieldsSeq(c.results) {
			a[l] = retrieve.Result{Fragments: append(a[l].Fragments, retrieve.Fragment{Path: path, StartLine: 10, EndLine: 20, Content: content})}
		}
		if !(math.Abs(a.ndcg(l)-c.ndcg) < 1e-6) || a.within(2)(l) != c.top2 || int(a.tokensRead(l)) != c.readBefore*tokens.Count(content) {
			t.Errorf("%+v: NDCG %f, top 2 %v, tokens %v", c, a.ndcg(l), a.within(2)(l), a.tokensRead(l))
		}
	}
}

func TestAverages(t *testing.T) {
	a, b, c := &corpus{name: "a", language: "go"}, &corpus{name: "b", language: "go"}, &corpus{name: "c", language: "lua"}
	cases := []*labelled{{corpus: a, files: true}, {corpus: a}, {corpus: b, files: true}, {corpus: c}}
	value := func(l *labelled) float64 { return map[bool]float64{true: 1}[l.files] }
	if got := macro(cases, value).mean; got != 0.375 { // ((1/2 + 1)/2 + 0)/2
		t.Errorf("macro average %v", got)
	}
	// 400 coin tosses: 0.5, give or take 1.96 * 0.025.
	if got := average(slices.Repeat(cases, 100), value); math.Abs(got.mean-0.5) > 1e-9 || math.Abs(got.low-0.451) > 0.012 || math.Abs(got.high-0.549) > 0.012 {
		t.Errorf("average %v", got)
	}
}

func TestDocCommentsAreTakenOut(t *testing.T) {
	for source, rest := range map[string]string{
		"// send posts the file again. It waits.\n// More.\nfunc send() {\n\t// inner\n}": "\n\nfunc send() {\n\t// inner\n}",
		"/**\n * posts the file again\n * @param file\n */\nvoid send() {}":               "\n\n\n\nvoid send() {}",
		"def send():\n    \"\"\"posts the file again.\n    \"\"\"\n    pass":              "def send():\n\n\n    pass",
	} {
		lines := strings.Split(source, "\n")
		if query := firstSentence(takeDoc(lines), "send"); query != "posts the file again" || strings.Join(lines, "\n") != rest {
			t.Errorf("%q gives %q and leaves %q", source, query, lines)
		}
	}
}
