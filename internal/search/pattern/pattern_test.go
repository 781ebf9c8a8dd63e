package pattern_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"

	"github.com/codeindex-go/indexer/internal/format/ngram"
	"github.com/codeindex-go/indexer/internal/search/pattern"
	_ "github.com/codeindex-go/indexer/internal/testutil/testseed"
)

func meets(text string, need ngram.Need) bool {
	met := func(part ngram.Need) bool { return meets(text, part) }
	return strings.Contains(strings.ToLower(text), need.Text) && (len(need.Any) == 0 || slices.ContainsFunc(need.Any, met)) &&
		!slices.ContainsFunc(need.All, func(part ngram.Need) bool { return !met(part) })
}

// agree compares with package regexp, which on printable ASCII reads a pattern alike.
func agree(t *testing.T, fail func(string, ...any), expression, text string) {
	oracle, err := regexp.Compile(expression)
	p, ourErr := pattern.Compile([]string{expression}, pattern.Options{})
	if err != nil || ourErr != nil {
		return
	}
	m := p.NewMatcher(t.Context())
	var want, got []string
	for line := range strings.Lines(text) {
		if line = strings.TrimSuffix(line, "\n"); oracle.MatchString(line) {
			want = append(want, line)
		}
	}
	for start, end := range m.Lines([]byte(text)) {
		got = append(got, text[start:end])
	}
	if !slices.Equal(got, want) {
		fail("%q in %q: got %q, want %q", expression, text, got, want)
	}
	for _, line := range want {
		spans := m.Spans([]byte(line), false)
		if len(line) < 60 && !slices.EqualFunc(spans, oracle.FindAllStringIndex(line, -1), func(a [2]int, b []int) bool { return a == [2]int(b) }) {
			fail("%q in %q: got %v, want %v", expression, line, spans, oracle.FindAllStringIndex(line, -1))
		}
		if !meets(line, p.Need) {
			fail("%q matches %q, which lacks %+v", expression, line, p.Need)
		}
	}
}

func TestMatchesAreThoseOfRegexp(t *testing.T) {
	pieces := rapid.SampledFrom(strings.Fields(`a b ab abc B _ . * + ? *? | (a|bc) (?:ab)+ [ab] [^a] []a] [\w-] [\W] \w \W \s \S \b \B ^ $ {2} (?i) \d (b*)* [[:upper:]]`))
	rapid.Check(t, func(rt *rapid.T) {
		for range 20 {
			text := rapid.StringOfN(rapid.SampledFrom([]rune("aabbcB_ 1]-\n")), 0, 60, -1).Draw(rt, "text")
			agree(t, rt.Fatalf, strings.Join(rapid.SliceOfN(pieces, 0, 6).Draw(rt, "pattern"), ""), text)
		}
	})
}

func FuzzMatchesAreThoseOfRegexp(f *testing.F) {
	f.Add(`fo+\(\w*|[^]\s]$`, "foo(bar\n\nx] ")
	f.Fuzz(func(t *testing.T, expression, text string) {
		unusual := func(r rune) bool { return r > unicode.MaxASCII || r != '\n' && !unicode.IsPrint(r) }
		if !strings.ContainsFunc(expression+text, unusual) && !strings.Contains(expression, `\<`) && !strings.Contains(expression, `\>`) {
			agree(t, t.Fatalf, expression, text)
		}
	})
}

func TestWordsAndCaseAreUnicode(t *testing.T) {
	for _, c := range []struct {
		expression string
		options    pattern.Options
		line, want string
	}{
		{`caf\w`, pattern.Options{}, "un café", "café"},
		{`caf\b`, pattern.Options{}, "un café", ""},
		{`caf`, pattern.Options{Word: true}, "un café", ""},
		{`-v`, pattern.Options{Word: true}, "a-v -v", "-v"},
		{`ab|abc`, pattern.Options{Word: true}, "abc", "abc"},
		{`été\S`, pattern.Options{SmartCase: true}, "ÉTÉS", "ÉTÉS"},
		{`Été`, pattern.Options{SmartCase: true}, "ÉTÉ", ""},
		{`a.b`, pattern.Options{Fixed: true, Line: true}, "a.b", "a.b"},
		{`\<in\>`, pattern.Options{}, "inner in", "in"},
	} {
		p, err := pattern.Compile([]string{c.expression}, c.options)
		if err != nil {
			t.Fatal(err)
		}
		got, m := "", p.NewMatcher(t.Context())
		for range m.Lines([]byte(c.line)) {
			span := m.Spans([]byte(c.line), true)[0]
			got = c.line[span[0]:span[1]]
		}
		if got != c.want {
			t.Errorf("%s in %q: got %q, want %q", c.expression, c.line, got, c.want)
		}
	}
}

func TestAnAutomatonThatOutgrowsItsMemoryStaysRight(t *testing.T) {
	letters := rapid.StringOfN(rapid.SampledFrom([]rune("ab")), 30000, 30000, -1).Example(1)
	agree(t, t.Fatalf, `[ab]*a[ab]{15}[cd]`, letters+"\n"+letters+strings.Repeat("a", 16)+"c\n")
}

func TestABadPatternNamesItsCure(t *testing.T) {
	for expression, want := range map[string]string{
		`open(\w`: "missing closing ): `open(\\w`; escape it", `a(?!b)`: "look-around", `(a)\1`: "backreferences",
		`a\nb`: "cannot span lines", strings.Repeat(`a{1000}`, 30): "too large",
	} {
		if _, err := pattern.Compile([]string{expression}, pattern.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20s: got %v, want %q", expression, err, want)
		}
	}
}
