package secrets

import (
	"math/rand/v2"
	resyntax "regexp/syntax"
	"slices"
	"strings"
	"testing"
)

// example writes a random text that re matches, as a rule's author meant it.
func example(out *strings.Builder, r *rand.Rand, re *resyntax.Regexp) {
	switch re.Op {
	case resyntax.OpLiteral:
		text := string(re.Rune)
		if re.Flags&resyntax.FoldCase != 0 {
			text = strings.ToLower(text)
		}
		out.WriteString(text)
	case resyntax.OpAnyCharNotNL:
		out.WriteByte('.')
	case resyntax.OpCharClass:
		var chars []byte
		for pair := range slices.Chunk(re.Rune, 2) {
			for c := max(pair[0], ' '); c <= min(pair[1], '~'); c++ {
				if c != '\\' {
					chars = append(chars, byte(c))
				}
			}
		}
		out.WriteByte(chars[r.IntN(len(chars))])
	case resyntax.OpAlternate:
		example(out, r, re.Sub[r.IntN(len(re.Sub))])
	case resyntax.OpConcat, resyntax.OpCapture:
		for _, sub := range re.Sub {
			example(out, r, sub)
		}
	case resyntax.OpRepeat, resyntax.OpPlus:
		count := re.Min
		switch {
		case re.Op == resyntax.OpPlus:
			count = 12
		case re.Max < 0:
			count += 8
		default:
			count += r.IntN(min(re.Max-re.Min, 20) + 1)
		}
		for range count {
			example(out, r, re.Sub[0])
		}
	}
}

// The scanner runs a rule only near a keyword and a word that looks opaque.
func TestFiltersLetVendorTokensThrough(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	total, lost := 0, 0
	for i := range vendorRules {
		rule := &vendorRules[i]
		re, err := resyntax.Parse(rule.pattern.expr, resyntax.Perl)
		if err != nil {
			t.Fatal(err)
		}
		tried, missed, last := 0, 0, ""
		for range 40 {
			var out strings.Builder
			example(&out, r, re)
			text := out.String()
			spans := rule.find(text)
			if spans == nil {
				continue
			}
			if !containsAny(strings.ToLower(text), rule.keywords...) {
				text = rule.keywords[len(rule.keywords)-1] + ": " + text
			}
			secret := out.String()[spans[0].Start:spans[0].End]
			tried++
			if masked, _ := Mask("a.go", text); strings.Contains(masked, secret) {
				missed, last = missed+1, text
			}
		}
		if tried == 0 || missed*5 > tried {
			t.Errorf("%s: missed %d of %d, such as %s", rule.id, missed, tried, last)
		}
		total, lost = total+tried, lost+missed
	}
	t.Logf("missed %d of %d", lost, total)
	if lost*200 > total {
		t.Error("that is over 0.5%")
	}
}
