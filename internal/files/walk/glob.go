package walk

import "strings"

// A glob is a pattern in the syntax of gitignore(5), one segment for each
// component of a path. Like git, it works on bytes, not characters.
type glob []segment

type segment struct {
	anyDepth bool // "**": zero or more components
	tokens   []token
}

// A token is a literal, one byte out of a set, or, with neither, a star.
type token struct {
	literal string
	set     *byteSet
}

func (t token) isStar() bool { return t.literal == "" && t.set == nil }

type byteSet [4]uint64

var anyByte = &byteSet{^uint64(0), ^uint64(0), ^uint64(0), ^uint64(0)}

func (s *byteSet) has(c byte) bool { return s[c>>6]>>(c&63)&1 != 0 }

func (s *byteSet) addRange(low, high byte, fold bool) {
	for c := int(low); c <= int(high); c++ {
		s[c>>6] |= 1 << (c & 63)
		if lower := lowerByte(byte(c)); fold {
			s[lower>>6] |= 1 << (lower & 63)
		}
	}
}

// compileGlob returns nil for a malformed pattern, which in git matches
// nothing. With fold, the glob is for paths that were put in lower case.
func compileGlob(pattern string, fold bool) glob {
	var (
		compiled glob
		tokens   []token
		literal  []byte
		stars    int
	)
	endLiteral := func() {
		if len(literal) > 0 {
			tokens, literal = append(tokens, token{literal: string(literal)}), literal[:0]
		}
	}
	endSegment := func() {
		endLiteral()
		compiled = append(compiled, segment{anyDepth: stars > 1 && len(tokens) == 1, tokens: tokens})
		tokens, stars = nil, 0
	}
	for i := 0; i < len(pattern); i++ {
		switch c := pattern[i]; c {
		case '/':
			endSegment()
		case '\\':
			if i++; i == len(pattern) {
				return nil
			}
			if pattern[i] == '/' {
				endSegment()
			} else {
				literal = append(literal, pattern[i])
			}
		case '*':
			endLiteral()
			if stars++; len(tokens) == 0 || !tokens[len(tokens)-1].isStar() {
				tokens = append(tokens, token{})
			}
		case '?':
			endLiteral()
			tokens = append(tokens, token{set: anyByte})
		case '[':
			endLiteral()
			set, length := compileSet(pattern[i+1:], fold)
			if set == nil {
				return nil
			}
			tokens = append(tokens, token{set: set})
			i += length
		default:
			if fold {
				c = lowerByte(c)
			}
			literal = append(literal, c)
		}
	}
	endSegment()
	if last := &compiled[len(compiled)-1]; last.anyDepth {
		// "a/**" is what is inside a, not a itself.
		compiled = append(compiled, segment{tokens: last.tokens})
	}
	return compiled
}

// namedSets holds POSIX character classes as pairs of range ends.
var namedSets = map[string]string{
	"alnum": "09AZaz", "alpha": "AZaz", "blank": "  \t\t", "cntrl": "\x00\x1f\x7f\x7f",
	"digit": "09", "graph": "!~", "lower": "az", "print": " ~", "punct": "!/:@[`{~",
	"space": "\t\n\r\r  ", "upper": "AZ", "xdigit": "09AFaf",
}

// compileSet reads what follows "[" and returns its length, with the "]".
func compileSet(s string, fold bool) (*byteSet, int) {
	set, first := new(byteSet), 0
	if strings.HasPrefix(s, "!") || strings.HasPrefix(s, "^") {
		first = 1
	}
	rangeStart := -1
	for i := first; i < len(s); i++ {
		c := s[i]
		if c == ']' && i > first {
			if first == 1 {
				*set = byteSet{^set[0], ^set[1], ^set[2], ^set[3]}
			}
			return set, i + 1
		}
		if name, ok := setName(s[i:]); ok {
			ends, known := namedSets[name]
			if !known {
				return nil, 0
			}
			for ; ends != ""; ends = ends[2:] {
				set.addRange(ends[0], ends[1], fold)
			}
			i, rangeStart = i+len(name)+3, -1
			continue
		}
		isRange := c == '-' && rangeStart >= 0 && i+1 < len(s) && s[i+1] != ']'
		if isRange {
			i++
		}
		if s[i] == '\\' {
			if i++; i == len(s) {
				break
			}
		}
		if isRange {
			set.addRange(byte(rangeStart), s[i], fold)
			rangeStart = -1
		} else {
			set.addRange(s[i], s[i], false) // git folds ranges but not single members
			rangeStart = int(s[i])
		}
	}
	return nil, 0
}

// setName returns the name if s starts with "[:name:]".
func setName(s string) (string, bool) {
	rest, opens := strings.CutPrefix(s, "[:")
	if !opens {
		return "", false
	}
	inner, _, closes := strings.Cut(rest, "]")
	name, named := strings.CutSuffix(inner, ":")
	return name, closes && named
}

// match tests one component. Only the latest star is ever retried, so no
// pattern takes exponential time.
func (s segment) match(name string) bool {
	next, at, star, starAt := 0, 0, -1, 0
	for {
		if next == len(s.tokens) {
			if at == len(name) {
				return true
			}
		} else if t := s.tokens[next]; t.isStar() {
			if next == len(s.tokens)-1 {
				return true
			}
			star, starAt = next, at
			next++
			continue
		} else if t.set == nil && strings.HasPrefix(name[at:], t.literal) || t.set != nil && at < len(name) && t.set.has(name[at]) {
			at += max(len(t.literal), 1)
			next++
			continue
		}
		if star < 0 || starAt == len(name) {
			return false
		}
		starAt++
		next, at = star+1, starAt
	}
}

// match tests a whole path, retrying "**" as segment.match retries a star.
func (g glob) match(path string) bool {
	next, star, starPath := 0, -1, ""
	for path != "" {
		name, rest, _ := strings.Cut(path, "/")
		switch {
		case next < len(g) && g[next].anyDepth:
			star, starPath = next, path
			next++
		case next < len(g) && g[next].match(name):
			next, path = next+1, rest
		case star >= 0:
			_, starPath, _ = strings.Cut(starPath, "/")
			next, path = star+1, starPath
		default:
			return false
		}
	}
	return next == len(g)
}

// leadsInto reports whether g names dir and can match something below it.
// A leading "**" alone does not count, or every directory would have to be entered.
func (g glob) leadsInto(dir string) bool {
	for n := 1; n < len(g); n++ {
		if n == 1 && g[0].anyDepth {
			continue
		}
		if g[:n].match(dir) || g[n-1].anyDepth && append(g[:n:n], segment{tokens: []token{{}}}).match(dir) {
			return true
		}
	}
	return false
}

func lowerByte(c byte) byte {
	if 'A' <= c && c <= 'Z' {
		return c + 'a' - 'A'
	}
	return c
}

// lowerASCII folds case as git does, and leaves other bytes alone.
func lowerASCII(s string) string {
	for i := range len(s) {
		if lowerByte(s[i]) != s[i] {
			lower := []byte(s)
			for ; i < len(s); i++ {
				lower[i] = lowerByte(s[i])
			}
			return string(lower)
		}
	}
	return s
}
