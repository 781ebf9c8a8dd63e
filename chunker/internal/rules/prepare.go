package rules

import (
	"bytes"
	"regexp"
)

// maskLines returns a copy of text in which mask has seen each line without its indentation.
func maskLines(text []byte, mask func(line []byte)) []byte {
	text = bytes.Clone(text)
	for line := range bytes.Lines(text) {
		mask(bytes.TrimSpace(line))
	}
	return text
}

// maskLuaDocs makes plain comments of doc comments, whose annotations the grammar often fails on.
func maskLuaDocs(text []byte) []byte {
	return maskLines(text, func(line []byte) {
		if bytes.HasPrefix(line, []byte("---")) {
			line[2] = ' '
		}
	})
}

// maskDirectives hides C#'s # lines, which the grammar allows in few places. An
// #else goes too unless it holds whole members, since it may repeat half of one.
func maskDirectives(text []byte) []byte {
	var alternative [][]byte
	inElse := false
	return maskLines(text, func(line []byte) {
		if !bytes.HasPrefix(line, []byte("#")) {
			if inElse && len(line) > 0 {
				alternative = append(alternative, line)
			}
			return
		}
		if !isWhole(alternative) {
			for _, line := range alternative {
				blank(line)
			}
		}
		alternative, inElse = alternative[:0], bytes.HasPrefix(line, []byte("#el"))
		blank(line)
	})
}

func isWhole(lines [][]byte) bool {
	depth, last := 0, byte(';')
	for _, line := range lines {
		depth += bytes.Count(line, []byte("{")) - bytes.Count(line, []byte("}"))
		if !bytes.HasPrefix(line, []byte("//")) {
			last = line[len(line)-1]
		}
	}
	return depth == 0 && (last == ';' || last == '}')
}

func blank(line []byte) {
	for i := range line {
		line[i] = ' '
	}
}

// novelty is syntax that is newer than its grammar. The first group of the pattern is blanked out.
type novelty struct {
	clue    string // a text without it is spared the pattern
	pattern *regexp.Regexp
}

func newNovelty(clue, pattern string) novelty { return novelty{clue, regexp.MustCompile(pattern)} }

func maskNovelties(text []byte, novelties []novelty) []byte {
	var present []novelty
	for _, n := range novelties {
		if bytes.Contains(text, []byte(n.clue)) {
			present = append(present, n)
		}
	}
	if len(present) == 0 {
		return text
	}
	return maskLines(text, func(line []byte) {
		for _, n := range present {
			if bytes.Contains(line, []byte(n.clue)) && !bytes.HasPrefix(line, []byte("//")) {
				for _, at := range n.pattern.FindAllSubmatchIndex(line, -1) {
					blank(line[at[2]:at[3]])
				}
			}
		}
	})
}

var swiftNovelties = []novelty{
	newNovelty("~", `[:,&]\s*(~)[A-Z]`),
	newNovelty("throws(", `\bthrows(\([^()]*\))`),
	newNovelty("each ", `[<,(:>]\s*((?:repeat )?each )\w`),
	newNovelty("consuming ", `\b(consuming )\w`),
	newNovelty("borrowing ", `\b(borrowing )\w`),
	newNovelty("sending ", `[:>] (sending )[\w(\[]`),
	newNovelty("package ", `^(package )\w`),
	newNovelty("nonisolated(", `\b(nonisolated\(\w+\))`),
	newNovelty("@isolated(", `(@isolated\(any\))`),
	newNovelty("@retroactive", `(@retroactive)`),
}

func maskSwift(text []byte) []byte { return maskNovelties(text, swiftNovelties) }

var kotlinNovelties = []novelty{
	newNovelty("fun interface", `\b(fun )interface\b`),
	newNovelty("context(", `^(context\([^()]*\))(?:$| +(?:fun|va[lr]|public|internal|private|suspend)\b)`),
	newNovelty(`$$"`, `[\s=(](\$\$+)"`),
	newNovelty(" if ", `^!?is [\w.<>*]+( if [^{}]*?) ->`),
	newNovelty("..<", `\.\.(<)`),
	newNovelty("& Any", `\w( & Any)\b`),
}

func maskKotlin(text []byte) []byte { return maskNovelties(text, kotlinNovelties) }

var csharpNovelties = []novelty{
	newNovelty("allows ref", `:\s*(allows ref )struct`),
	newNovelty("allows ref", `(,\s*allows ref struct)`),
	newNovelty("params ", `\b(params )[\w.]+<[^\[]*$`),
}

// MaskCSharpInPlace returns a copy of C# without what the grammar trips over. It moves nothing.
func MaskCSharpInPlace(text []byte) []byte {
	return maskNovelties(maskDirectives(text), csharpNovelties)
}

func maskCSharp(text []byte) []byte {
	text = maskDirectives(text)
	if bytes.Contains(text, []byte(" extension")) || bytes.Contains(text, []byte("\textension")) {
		maskExtensionBlocks(text)
	}
	return text
}

func repairCSharp(text []byte) []byte {
	text = maskNovelties(text, csharpNovelties)
	for _, keyword := range []string{"class ", "struct ", "interface "} {
		text = addEmptyBodies(text, keyword)
	}
	return text
}

var onlyModifiers = regexp.MustCompile(`^[ \t]*(?:[a-z]+ )*$`)

// addEmptyBodies turns C# 12's "class Name(int n);" into "class Name(int n){}".
func addEmptyBodies(text []byte, keyword string) []byte {
	var out []byte
	copied := 0
	for at := 0; ; {
		found := bytes.Index(text[at:], []byte(keyword))
		if found < 0 {
			break
		}
		start := at + found
		size := bytes.IndexAny(text[start:], "{;\"")
		if size < 0 {
			break
		}
		at = start + size
		if before := text[max(0, start-80):start]; text[at] == ';' && onlyModifiers.Match(before[bytes.LastIndexByte(before, '\n')+1:]) {
			out, copied = append(append(out, text[copied:at]...), "{}"...), at+1
		}
	}
	if out == nil {
		return text
	}
	return append(out, text[copied:]...)
}

var extensionBlock = regexp.MustCompile(`^[ \t]+extension(?:<.*>)?\(.*\)[^;]*$`)

// maskExtensionBlocks leaves the members of C# 14's extension blocks to the class around them.
func maskExtensionBlocks(text []byte) {
	var indent []byte // of the open block
	for line := range bytes.Lines(text) {
		line = bytes.TrimRight(line, " \n")
		if rest, ok := bytes.CutPrefix(line, indent); ok && indent != nil && (is(rest, "{") || is(rest, "}")) {
			if is(rest, "}") {
				indent = nil
			}
			blank(rest)
		} else if rest := bytes.TrimSpace(line); bytes.HasPrefix(rest, []byte("extension")) && extensionBlock.Match(line) {
			indent = line[:len(line)-len(rest)]
			blank(rest)
		}
	}
}

var goNovelties = []novelty{
	newNovelty("] = ", `^type \w+(\[.*?\]) = `),
	newNovelty("new(", `\bnew(\((?:[^()]|\([^()]*\))*\))`), // of a value, and not a type
}

func maskGo(text []byte) []byte { return maskNovelties(text, goNovelties) }
