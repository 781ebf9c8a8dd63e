package secrets

import (
	"sort"
	"strings"
)

// How far from a fragment the rest of a secret, or its name, can be.
const (
	nearby      = 1 << 10
	maxKeyBlock = 16 << 10
)

// MaskPart masks the secrets in a fragment of a file. whole gives the file's
// text and the fragment's byte offset in it. It is called only if the fragment
// alone cannot decide, and may be nil or return "".
func MaskPart(path, part string, whole func() (text string, offset int)) (masked string, found bool) {
	f := formatOf(path)
	if whole == nil || !f.credentials && !needsContext(f, part) {
		return Mask(path, part)
	}
	text, offset := whole()
	path = pathOfParts(path, text)
	if offset < 0 || offset > len(text) || !strings.HasPrefix(text[offset:], part) {
		// A wrong offset must not cost the context.
		offset = strings.Index(text, part)
	}
	if offset < 0 {
		return Mask(path, part)
	}
	return maskWithin(path, part, offset, merge(findAround(path, text, offset, offset+len(part))))
}

// Fragments searches a whole file once, and returns a function that masks
// text[start:end].
func Fragments(path, text string) func(start, end int) (masked string, found bool) {
	spans, partPath := Find(path, text), pathOfParts(path, text)
	return func(start, end int) (string, bool) { return maskWithin(partPath, text[start:end], start, spans) }
}

// maskWithin masks the part at offset, given the ordered spans of its file.
func maskWithin(path, part string, offset int, inFile []Span) (masked string, found bool) {
	spans := Find(path, part)
	first := sort.Search(len(inFile), func(i int) bool { return inFile[i].End > offset })
	for _, span := range inFile[first:] {
		if span.Start >= offset+len(part) {
			break
		}
		spans = append(spans, Span{max(span.Start-offset, 0), min(span.End-offset, len(part)), span.Rule})
	}
	return settle(path, part, merge(spans))
}

// needsContext reports whether a secret may cross an edge of the fragment, or
// be known as one only by text outside it.
func needsContext(f format, part string) bool {
	const longLine = 200
	body := strings.TrimSpace(part)
	if body == "" {
		return false
	}
	first := strings.TrimSpace(body[:lineEnd(body, 0)])
	last := body[strings.LastIndexByte(body, '\n')+1:]
	switch {
	case f.separator != 0, len(first) >= longLine, len(last) >= longLine, len(first) == len(body):
		return true
	case isQuote(first[0]) && !strings.Contains(first, `":`) && !strings.HasPrefix(first, `"""`):
		return true // the value of a name on the line before
	case hasAnyPrefix(strings.TrimLeft(first, `"<`), valueNames...), containsAny(part, "-----END", "-----BEGIN", "</auth-user-pass>"):
		return true
	case (f.json || f.terraform) && containsAny(part, `"value"`, `"result"`, " default "):
		return true
	case f.yaml:
		top := strings.TrimLeft(part, "\r\n")
		if top[0] == ' ' || !strings.HasSuffix(first, ":") || strings.Contains(part, "ata:") {
			return true
		}
	case f.json:
		if _, value, ok := strings.Cut(first, `": "`); ok && isBase64(strings.TrimRight(value, `",`)) {
			return true
		}
	}
	for word := range strings.FieldsFuncSeq(first, func(r rune) bool { return r > 127 || !is(byte(r), base64Char) }) {
		if len(word) >= 16 && isRandom(word) {
			return true
		}
	}
	return f.syntax != code && !strings.ContainsAny(first, " :=<[{}") // a bare value
}

// findAround finds the secrets that may touch text[start:end].
func findAround(path, text string, start, end int) []Span {
	from, to := max(start-nearby, 0), min(end+nearby, len(text))
	far := max(start-maxKeyBlock, 0)
	if line := strings.LastIndexByte(text[far:from], '\n'); line >= 0 {
		from = far + line + 1
	} else {
		from = far
	}
	if block := strings.Index(text[far:from], "BEGIN "); block >= 0 {
		from = max(far+block-len("-----"), 0)
	}
	s := scanner{text: text[from:to], format: formatOf(path)}
	s.scan()
	for i := range s.spans {
		s.spans[i].Start += from
		s.spans[i].End += from
	}
	file := scanner{text: text, format: s.format, spans: s.spans}
	if file.secretColumns(); s.format.yaml || s.format.json {
		file.kubernetesSecrets()
	}
	return file.spans
}
