// Package refs parses the references in a query, such as <block:12> and <change:main.go:10-20>.
package refs

import (
	"strconv"
	"strings"
)

// Reference is one reference in a query.
type Reference struct {
	Kind string
	// ID is all that follows the first colon. For a change it is FILE:START-END.
	ID string
	// Offset is the byte in the query where it starts.
	Offset int
}

// String returns the reference as it was written.
func (r Reference) String() string { return "<" + r.Kind + ":" + r.ID + ">" }

// Parse returns the references of a query, in order. Other text in angle
// brackets, such as List<String> or Vec<block::Header>, is not one.
func Parse(query string) []Reference {
	var found []Reference
	for at := 0; ; {
		open := strings.IndexByte(query[at:], '<')
		if open < 0 {
			return found
		}
		at += open + 1
		length := strings.IndexAny(query[at:], "<>\r\n")
		if length < 0 || query[at+length] != '>' {
			continue
		}
		kind, id, _ := strings.Cut(query[at:at+length], ":")
		if id == "" || id[0] == ':' || id[0] == ' ' {
			continue
		}
		switch kind {
		case "block", "workflow", "notebook", "plan", "rule", "change":
			found = append(found, Reference{kind, id, at - 1})
		}
	}
}

// SplitChange reads FILE:START-END or FILE:LINE. The file's name may have colons.
func SplitChange(id string) (path string, start, end int, ok bool) {
	colon := strings.LastIndexByte(id, ':')
	first, last, isRange := strings.Cut(id[colon+1:], "-")
	if !isRange {
		last = first
	}
	start, startErr := strconv.Atoi(first)
	end, endErr := strconv.Atoi(last)
	return id[:max(colon, 0)], start, end, colon > 0 && startErr == nil && endErr == nil && 1 <= start && start <= end
}
