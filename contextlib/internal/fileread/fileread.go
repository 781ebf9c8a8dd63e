// Package fileread defines the result of read_file, which the workspace writes
// and the builder may shorten.
package fileread

import (
	"encoding/json"
	"strings"
)

// CutMarker stands where the budget took out the middle of a text.
const CutMarker = "\n[... cut to fit the context window ...]\n"

// Result is some lines of a file. Content begins with lines StartLine to EndLine, whole.
type Result struct {
	Scope      string `json:"scope"`
	Path       string `json:"path"`
	StartLine  int    `json:"start_line"`
	EndLine    int    `json:"end_line"`
	TotalLines int    `json:"total_lines"`
	Truncated  bool   `json:"truncated,omitempty"`
	Redacted   bool   `json:"redacted,omitempty"`
	Content    string `json:"content"`
}

// Parse reads a tool's result, if it is that of a read.
func Parse(text string) (r Result, ok bool) {
	if !strings.HasPrefix(text, `{"scope":`) || !strings.Contains(text, `,"total_lines":`) {
		return r, false
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	return r, decoder.Decode(&r) == nil && decoder.InputOffset() == int64(len(text)) && r.StartLine > 0
}

// Shortened returns the result with a content that has lost its middle, and an EndLine that covers only the lines before the cut.
func (r Result) Shortened(content string) Result {
	head, _, _ := strings.Cut(content, CutMarker)
	lines := strings.Count(head, "\n")
	if head != "" && strings.HasPrefix(r.Content, head+"\n") {
		lines++
	}
	r.Content, r.Truncated, r.EndLine = content, true, min(r.EndLine, r.StartLine+lines-1)
	return r
}
