package secrets

import (
	"regexp"
	"strings"
	"sync"
)

// A rule is one of gitleaks.
type rule struct {
	id         string
	keywords   []string
	pattern    pattern
	minLength  int     // of the secret
	entropy    float64 // which the secret must exceed
	group      int     // of the secret in the pattern; -1 for the first that matched
	allowlists []allowlist
}

type allowlist struct {
	inContext bool // the patterns see the name as well as the secret
	patterns  []pattern
	stopwords string
}

// A pattern is compiled at its first use, which most never have.
type pattern struct {
	expr     string
	once     sync.Once
	compiled *regexp.Regexp
}

func (p *pattern) regexp() *regexp.Regexp {
	p.once.Do(func() { p.compiled = regexp.MustCompile(p.expr) })
	return p.compiled
}

// A word is a stretch of the characters that tokens are made of.
type word struct {
	start, end int
	opaque     bool // it may hold a token, unlike self.options.timeout
}

func wordAt(text string, at int) word {
	w := word{start: skipBack(text, at, tokenChar), end: skip(text, at, tokenChar)}
	if w.end-w.start < 12 {
		return w
	}
	for i := w.start; i < w.end && !w.opaque; {
		end := skip(text, i, alnum)
		part := text[i:end]
		w.opaque = len(part) >= 32 || len(part) >= 8 && has(part, digit) || isRandom(part)
		i = end + 1
	}
	w.opaque = w.opaque || isRandom(text[w.start:w.end])
	return w
}

// vendorToken runs r on the word that holds its keyword, or from there to the
// value that is assigned to that word, if either is long and opaque enough.
func (s *scanner) vendorToken(r *rule, at, keywordEnd int) {
	const maxGap = 48 // between a vendor's name and the value
	if at >= s.word.end {
		s.word = wordAt(s.text, at)
	}
	fits := func(w word) bool { return w.opaque && w.end-w.start >= r.minLength }
	end := 0
	if fits(s.word) {
		end = s.word.end
	}
	// Short keywords start tokens. Only the longer ones can be names.
	for next := s.word.end; keywordEnd-at > 3 && next < min(keywordEnd+maxGap, len(s.text)); next++ {
		if is(s.text[next], tokenChar) {
			w := wordAt(s.text, next)
			if fits(w) {
				end = w.end
			}
			next = w.end
		}
	}
	if end == 0 || end <= s.ruleDone[r] {
		return
	}
	if s.ruleDone == nil {
		s.ruleDone = map[*rule]int{}
	}
	s.ruleDone[r] = end
	start := s.word.start
	if byteAt(s.text, start-1) == '\\' && start < at {
		start++ // the n of \n
	} else {
		start -= min(len(lineBefore(s.text, start)), 2*maxGap) // the vendor's name may come first
	}
	for _, span := range r.find(s.text[start:end]) {
		if !isSelector(s.text[start+span.Start : start+span.End]) {
			s.add(start+span.Start, start+span.End, r.id)
		}
	}
}

// isSelector tells s.ReadUint16LengthPrefixed from a token of the same shape.
func isSelector(text string) bool {
	receiver, member, ok := strings.Cut(text, ".")
	return ok && len(text) < 32 && only(receiver, letter) && only(member, alnum) && !isRandom(member)
}

func (r *rule) find(text string) (spans []Span) {
	for _, match := range r.pattern.regexp().FindAllStringSubmatchIndex(text, -1) {
		group := r.group
		if group < 0 {
			group = 0
			for g := len(match)/2 - 1; g > 0; g-- {
				if match[2*g] < match[2*g+1] {
					group = g
				}
			}
		}
		start, end := match[2*group], match[2*group+1]
		context := text[max(match[0]-50, 0):match[1]]
		if start < end && entropy(text[start:end]) > r.entropy && !r.allows(text[start:end], context) {
			spans = append(spans, Span{Start: start, End: end})
		}
	}
	return spans
}

func (r *rule) allows(secret, context string) bool {
	for i := range r.allowlists {
		if r.allowlists[i].allows(secret, context) {
			return true
		}
	}
	return globalAllowlist.allows(secret, context)
}

func (a *allowlist) allows(secret, context string) bool {
	small := strings.ToLower(secret)
	for stopword := range strings.FieldsSeq(a.stopwords) {
		if strings.Contains(small, stopword) {
			return true
		}
	}
	if !a.inContext {
		context = secret
	}
	for i := range a.patterns {
		if a.patterns[i].regexp().MatchString(context) {
			return true
		}
	}
	return false
}
