package query

import (
	"fmt"
	"strconv"
	"strings"
)

// Place reads PATH:LINE, or the PATH:START-END that heads a result.
func Place(place string) (path string, line int, err error) {
	colon := strings.LastIndexByte(place, ':')
	start, _, _ := strings.Cut(place[colon+1:], "-")
	line, err = strconv.Atoi(strings.TrimSpace(start))
	if colon < 1 || err != nil || line < 1 {
		return "", 0, fmt.Errorf("%q is not PATH:LINE; write it like src/main.go:42", place)
	}
	return place[:colon], line, nil
}
