package query_test

import (
	"strings"
	"testing"

	"github.com/codeindex-go/indexer/internal/search/query"
)

func FuzzPhrasesAndMessagesComeFromTheQuery(f *testing.F) {
	f.Add(`find "a b" and “c”`, `printf("find %s and %d\n")`)
	f.Add("host not allowed: x", `raise 'host not allowed: #{x}'`)
	f.Fuzz(func(t *testing.T, text, code string) {
		q := query.Parse(text)
		for _, phrase := range q.Phrases() {
			if !strings.Contains(text, phrase) {
				t.Errorf("%q is no part of %q", phrase, text)
			}
		}
		if m := q.Message(); m != nil && m.PrintedBy(code) > min(len(text), len(code)) {
			t.Errorf("%q accounts for more than all of %q", code, text)
		}
	})
}
