package query

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Frame is a place in a stack trace or a compiler's message.
type Frame struct {
	Path  string
	Line  int
	Depth int // 0 where the failure happened, rising towards the callers
}

// framePattern matches `File "a/b.py", line 3`, `a/b.go:3` and `B.cs:line 3`.
var framePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`([\w./\\-]+\.[A-Za-z]{1,5})(", line |:line |:)(\d{1,7})`)
})

func findFrames(text string) []Frame {
	if !strings.ContainsAny(text, `:"`) {
		return nil
	}
	var frames []Frame
	innermostLast := false
	for _, match := range framePattern().FindAllStringSubmatch(text, -1) {
		line, _ := strconv.Atoi(match[3]) // at most seven digits
		frames = append(frames, Frame{Path: strings.ReplaceAll(match[1], `\`, "/"), Line: line})
		innermostLast = innermostLast || strings.HasSuffix(match[1], ".py")
	}
	if innermostLast {
		slices.Reverse(frames)
	}
	for i := range frames {
		frames[i].Depth = i
	}
	return frames
}
