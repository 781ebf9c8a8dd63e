package text

import "bytes"

const (
	// longLine is longer than people write code.
	longLine = 1000
	// minPackedBytes spares small one-line files, which cost little to index.
	minPackedBytes = 2048
)

type lineKind int

const (
	proseLine lineKind = iota
	dataLine
	packedCodeLine
)

// isMinified reports whether src is mostly long machine-written lines, with
// next to nothing beside them that a person would read.
func isMinified(src []byte) bool {
	if !hasLongLine(src) {
		return false
	}
	var dataBytes, codeBytes, codeLines, ordinaryLines int
	inComment := false
	for line := range bytes.Lines(src) {
		if len(line) > longLine {
			inComment = false
			switch classify(line) {
			case proseLine:
				ordinaryLines++
			case dataLine:
				dataBytes += len(line)
			case packedCodeLine:
				codeBytes += len(line)
				codeLines++
			}
			continue
		}
		// Minifiers keep licence comments, so comments and prologues prove nothing.
		line = bytes.TrimSpace(line)
		if inComment || hasPrefix(line, "/*") {
			inComment = !bytes.Contains(line, []byte("*/"))
		} else if len(line) > 2 && !hasAnyPrefix(line, "//", "<?xml", "<!") {
			ordinaryLines++
		}
	}
	packed := dataBytes + codeBytes
	if packed < minPackedBytes || packed*2 < len(src) {
		return false
	}
	return ordinaryLines == 0 || codeBytes*5 > len(src)*4 && ordinaryLines < 5*codeLines
}

// hasLongLine jumps a window at a time, so it reads only a few bytes of each.
func hasLongLine(src []byte) bool {
	for len(src) > longLine {
		end := bytes.LastIndexByte(src[:longLine], '\n')
		if end < 0 {
			return true
		}
		src = src[end+1:]
	}
	return false
}

func classify(line []byte) lineKind {
	var letters, spaces, nonASCII, syntax, quotes int
	for _, c := range line {
		switch {
		case c >= 0x80:
			nonASCII++
		case 'a' <= c|0x20 && c|0x20 <= 'z':
			letters++
		case c == ' ':
			spaces++
		case c == ';' || c == '=' || c == '(' || c == '{':
			syntax++
		case c == '"':
			quotes++
		}
	}
	percent := func(count int) int { return count * 100 / len(line) }
	switch {
	case percent(syntax+quotes) < 4 && percent(letters+nonASCII) >= 50 && (percent(spaces) >= 4 || percent(nonASCII) >= 30):
		return proseLine
	case percent(syntax) >= 3 && percent(letters) >= 25 && quotes < 2*syntax && bytes.IndexByte(line[:len(line)*9/10], ';') >= 0:
		return packedCodeLine
	}
	return dataLine
}
