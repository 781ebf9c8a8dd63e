package secrets

import (
	"encoding/base64"
	"strings"
)

const (
	minKeyLine = 24
	// maxKeyGap is what may stand between two lines of a key: indentation,
	// quotes, operators, or the prefix that grep gives a line.
	maxKeyGap = 160
)

// keyBlock masks the body of a PEM, PGP or OpenVPN key, however it is quoted.
// text[at:end] is the "PRIVATE KEY" of its first or last line.
func (s *scanner) keyBlock(at, end int) {
	before := s.text[max(at-32, 0):at]
	if at < s.blockDone || !strings.Contains(s.text[end:min(end+10, len(s.text))], "--") {
		return
	}
	switch begin, finish := strings.LastIndex(before, "BEGIN "), strings.LastIndex(before, "END "); {
	case begin > finish:
		s.keyBody(end, 2*maxKeyGap) // headers may come first
	case finish >= 0:
		// The text may start in the middle of the key.
		start := at
		for i := at; i > s.blockDone && start-i < maxKeyGap; i-- {
			from := skipBack(s.text, i, base64Char)
			if isKeyLine(s.text[from:i]) {
				start = from
			}
			i = from
		}
		if byteAt(s.text, start-1) == '\\' {
			start--
		}
		s.keyBody(start, 1)
	}
	s.blockDone = max(s.blockDone, end)
}

func isKeyLine(text string) bool {
	// The lines of an OpenSSH key can be mostly A, the base64 of zeros.
	return len(text) >= minKeyLine && (isRandom(text) || len(text) >= 60 || has(text, digit) && !strings.Contains(text, "/"))
}

func (s *scanner) keyBody(at, firstGap int) {
	text := s.text
	limit, started := at+firstGap+1, false
	var tail Span // a short last line
	for at < min(limit, len(text)) && !hasAnyPrefix(text[at:], "--END ", "-- END ") {
		if text[at] == '\\' {
			at += 2
			continue
		}
		end := skip(text, at, base64Char)
		for end > at && strings.HasPrefix(text[end:], `\/`) {
			end = skip(text, end+1, base64Char)
		}
		switch line := text[at:end]; {
		case isKeyLine(line):
			s.add(at, end, "private-key")
			limit, started, tail = end+maxKeyGap, true, Span{}
		case started && tail.End == 0 && isBase64(strings.TrimLeft(line, "+")) && !only(line, digit) && byteAt(text, end) != '(':
			tail = Span{Start: at, End: end}
		}
		at = max(end, at+1)
	}
	if at < limit && at < len(text) || strings.HasSuffix(text[tail.Start:tail.End], "=") {
		s.add(tail.Start, tail.End, "private-key")
	}
	if started {
		s.blockDone = at + 40 // past the name in the last line
	}
}

// encodedKey masks a PEM key that was encoded in base64 once more.
func (s *scanner) encodedKey(at int) {
	if at < s.blockDone || len(s.text)-at < 56 {
		return
	}
	head, _ := base64.StdEncoding.DecodeString(s.text[at : at+56]) // what decodes is enough
	if strings.Contains(string(head), "PRIVATE KEY") {
		s.blockDone = skip(s.text, at, base64Char)
		s.add(at, s.blockDone, "private-key")
	}
}
