package verbs_test

import (
	"testing"

	"github.com/codeindex-go/indexer/rerank"
	"github.com/codeindex-go/indexer/retrieve"
	"github.com/codeindex-go/indexer/verbs"
)

func TestResult(t *testing.T) {
	result := retrieve.Result{Total: 3, Fragments: []retrieve.Fragment{{
		Path: "a.go", StartLine: 9, EndLine: 11, Symbol: "f", Score: 1, Content: "x\n\n\ty",
		Copies:  []retrieve.Location{{Path: "b.go", StartLine: 2}},
		Signals: []rerank.Signal{{Name: "text", Share: 1.5}, {Name: "test", Share: -0.5}},
	}}}
	const head, tail = "a.go:9-11  f\n  also at b.go:2\n  score 1.00 = text +1.50, test -0.50\n", "\n1 shown of 3\n"
	for style, code := range map[*verbs.Style]string{{}: "x\n\n\ty\n", {LineNumbers: true}: "   9  x\n  10\n  11  \ty\n"} {
		if got := style.Result(result); got != head+code+tail {
			t.Errorf("%+v:\n%s", style, got)
		}
	}
}
