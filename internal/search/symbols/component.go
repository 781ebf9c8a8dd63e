package symbols

import (
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// componentLanguages are named as their files' extensions are.
var componentLanguages = []string{"astro", "razor", "svelte", "vue"}

// ComponentLanguages returns the languages in which each file is a component.
func ComponentLanguages() []string { return componentLanguages }

// Component returns the name of the component that a file is, as other files write it:
// RainGauge for rain-gauge.vue. It is "" for any other file. No stored symbol
// has that name, since what is stored does not depend on a file's path.
func Component(file string) string {
	extension := path.Ext(file)
	if !slices.Contains(componentLanguages, strings.TrimPrefix(extension, ".")) {
		return ""
	}
	var name strings.Builder
	for part := range strings.FieldsFuncSeq(strings.TrimSuffix(path.Base(file), extension), func(r rune) bool { return r == '-' || r == '_' }) {
		first, size := utf8.DecodeRuneInString(part)
		name.WriteString(string(unicode.ToUpper(first)) + part[size:])
	}
	return name.String()
}
