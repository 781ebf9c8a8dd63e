package language

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Mapping gives a language to extensions and file names, ahead of what [Detect] would say.
// It is text such as "blade.php=html,inc=php", so that it can be stored and compared.
type Mapping string

// With returns the mapping with more pairs, which replace those of the same extension.
func (m Mapping) With(pairs map[string]string) (Mapping, error) {
	all := map[string]string{}
	for pair := range strings.SplitSeq(string(m), ",") {
		if ending, name, ok := strings.Cut(pair, "="); ok {
			all[ending] = name
		}
	}
	for _, key := range slices.Sorted(maps.Keys(pairs)) {
		ending := strings.TrimPrefix(strings.TrimPrefix(strings.ToLower(strings.TrimSpace(key)), "*"), ".")
		if ending == "" || strings.ContainsAny(ending, `,=*?/\`) {
			return "", fmt.Errorf(`%q is not an extension or a file's name; write one such as "inc", "blade.php" or "Tiltfile"`, key)
		}
		name, ok := Lookup(pairs[key])
		if !ok {
			return "", fmt.Errorf("%q is not a known language; write one of %s", pairs[key], strings.Join(Names(), ", "))
		}
		all[ending] = name
	}
	// The longest ending wins.
	endings := slices.SortedFunc(maps.Keys(all), func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) })
	for i, ending := range endings {
		endings[i] += "=" + all[ending]
	}
	return Mapping(strings.Join(endings, ",")), nil
}

// Detect is like the function of that name.
func (m Mapping) Detect(path string, src []byte) string {
	if m != "" {
		base := "." + strings.ToLower(path[strings.LastIndexAny(path, `/\`)+1:])
		for pair := range strings.SplitSeq(string(m), ",") {
			ending, name, _ := strings.Cut(pair, "=")
			if stem, ok := strings.CutSuffix(base, ending); ok && strings.HasSuffix(stem, ".") {
				return name
			}
		}
	}
	return Detect(path, src)
}
