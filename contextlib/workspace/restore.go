package workspace

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/codeindex-go/indexer/contextlib/internal/mask"
	"github.com/codeindex-go/indexer/internal/files/secrets"
)

var errMarker = errors.New("the content has " + secrets.Marker + ", which only stands in for a value that you cannot see, so nothing is written; " +
	"keep such a line exactly as you read it, in its own file, or ask the user to fill in the value")

// A lineKey tells apart masked lines that read alike, by the nearest line above that the file has only once.
type lineKey struct {
	text, anchor string
	repeat       int
}

// lineKeys returns a key for each masked line, by its index. Counts says how often the old file has each line.
func lineKeys(lines []string, counts map[string]int) map[int]lineKey {
	keys, repeats, anchor := map[int]lineKey{}, map[lineKey]int{}, ""
	for i, line := range lines {
		line = strings.TrimSuffix(line, "\n")
		if counts[line] == 1 {
			anchor = line
		}
		if secrets.HasMask(line) {
			key := lineKey{text: line, anchor: anchor}
			keys[i] = lineKey{line, anchor, repeats[key]}
			repeats[key]++
		}
	}
	return keys
}

// restoreSecrets puts the real values back on the masked lines that a rewrite kept, and refuses
// one that would lose a value. Shown and plain are the old lines, with and without masks.
func restoreSecrets(lines, shown, plain []string, views []view, holdsMarker bool) ([]string, error) {
	counts := map[string]int{}
	for _, line := range shown {
		counts[strings.TrimSuffix(line, "\n")]++
	}
	missing := map[lineKey]int{}
	for i, key := range lineKeys(shown, counts) {
		if shown[i] != plain[i] {
			missing[key] = i
		}
	}
	restored, stray := slices.Clone(lines), false
	for i, key := range lineKeys(lines, counts) {
		old, known := missing[key]
		if !known {
			stray = true
			continue
		}
		restored[i] = strings.TrimSuffix(plain[old], "\n") + lines[i][len(key.text):]
		delete(missing, key)
	}
	// A model that was told the value may give the line as it really is, and one that wrote it may change it.
	maps.DeleteFunc(missing, func(_ lineKey, old int) bool {
		return slices.Contains(lines, plain[old]) || slices.ContainsFunc(views, func(v view) bool { return strings.Contains(v.text, plain[old]) })
	})
	if len(missing) > 0 {
		lost := shown[slices.Min(slices.Collect(maps.Values(missing)))]
		return nil, fmt.Errorf("the write would lose the secret on the line %.200q, so nothing is written; keep that line and the one above it exactly as you read them, "+
			"or replace only other lines with start_line and end_line, or ask the user to change it", strings.TrimSpace(lost))
	}
	if stray && !holdsMarker {
		return nil, errMarker
	}
	return restored, nil
}

// checkStillMasked refuses a text in which a secret would no longer be detected, since the lines around it have changed.
func checkStillMasked(path, text string, shown []string) error {
	i := 0
	for line := range strings.Lines(mask.File(path, text)) {
		if i < len(shown) && strings.Count(line, secrets.Marker) < strings.Count(shown[i], secrets.Marker) {
			return fmt.Errorf("the secret on line %d would no longer be masked, so nothing is written; keep the lines around it", i+1)
		}
		i++
	}
	return nil
}
