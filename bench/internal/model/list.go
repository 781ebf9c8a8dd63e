// Package model trains the built-in model, and measures it and its variants.
package model

import (
	_ "embed"
	"fmt"
	"strings"

	"github.com/codeindex-go/indexer/bench/internal/model/mine"
)

//go:embed repositories.txt
var committedList string

// ParseList returns the repositories to train on, and those that only measure.
func ParseList(list string) (training, heldOut []mine.Repository, err error) {
	for line := range strings.Lines(list) {
		switch fields := strings.Fields(line); {
		case len(fields) == 0 || strings.HasPrefix(line, "#"):
		case len(fields) == 3:
			training = append(training, mine.Repository{URL: fields[0], Revision: fields[1]})
		case len(fields) == 4 && fields[3] == "held-out":
			heldOut = append(heldOut, mine.Repository{URL: fields[0], Revision: fields[1]})
		default:
			return nil, nil, fmt.Errorf(`%q: a repository needs a URL, a revision, a licence and perhaps "held-out"`, strings.TrimSpace(line))
		}
	}
	return training, heldOut, nil
}
