package rules

import (
	"bytes"
	"regexp"

	"github.com/codeindex-go/indexer/chunker/internal/outline"
	"github.com/codeindex-go/indexer/chunker/internal/syntax"
)

// Templates that are HTML around code.
var (
	Astro = &Grammar{name: "html", refine: refineHTML, kinds: htmlKinds, prepare: maskFrontMatter, embedded: astroCode}
	Razor = &Grammar{name: "html", refine: refineHTML, kinds: htmlKinds, prepare: maskRazorCode, embedded: razorCode}
)

// frontMatter returns where the code between an Astro file's two lines of dashes starts and ends.
func frontMatter(text []byte) (start, end int) {
	rest, ok := bytes.CutPrefix(bytes.TrimLeft(text, " \n"), []byte("---"))
	size := bytes.Index(rest, []byte("\n---"))
	if !ok || size < 0 {
		return 0, 0
	}
	return len(text) - len(rest), len(text) - len(rest) + size
}

func maskFrontMatter(text []byte) []byte {
	start, end := frontMatter(text)
	text = bytes.Clone(text)
	blankLines(text[start:end])
	return text
}

func astroCode(o *outline.Outline) []embedded {
	start, end := frontMatter(o.Src)
	if start == end {
		return nil
	}
	return []embedded{{TypeScript, o.Src[start:end], bytes.Count(o.Src[:start], []byte("\n"))}}
}

var razorBlock = regexp.MustCompile(`(?m)^[ \t]*@(?:code|functions)\s*\{`)

// razorBlocks returns where each block of members starts, where its brace is, and where it ends.
func razorBlocks(text []byte) (blocks [][3]int) {
	for at := 0; ; {
		head := razorBlock.FindIndex(text[at:])
		if head == nil {
			return blocks
		}
		start, brace := at+head[0], at+head[1]-1
		at = brace + 1
		for depth := 1; depth > 0 && at < len(text); at++ {
			switch text[at] {
			case '{':
				depth++
			case '}':
				depth--
			}
		}
		blocks = append(blocks, [3]int{start, brace, at})
	}
}

func maskRazorCode(text []byte) []byte {
	text = bytes.Clone(text)
	for _, block := range razorBlocks(text) {
		blankLines(text[block[1]:block[2]])
	}
	return text
}

// razorClass is put around a block, and is no symbol.
const razorClass = "__Razor"

var razorMembers = &Grammar{name: "csharp", kinds: csharpKinds, list: listCSharp, listed: csharpListed, refine: func(n syntax.Node, m *match) {
	if refineCSharp(n, m); is(m.name, razorClass) {
		m.kind = ""
	}
}}

func razorCode(o *outline.Outline) (code []embedded) {
	at, line := 0, 0
	for _, block := range razorBlocks(o.Src) {
		at, line = block[1], line+bytes.Count(o.Src[at:block[1]], []byte("\n"))
		code = append(code, embedded{razorMembers, append([]byte("class "+razorClass), maskCSharp(repairCSharp(o.Src[at:block[2]]))...), line})
	}
	return code
}

func blankLines(text []byte) {
	for line := range bytes.SplitSeq(text, []byte("\n")) {
		blank(line)
	}
}
