package read

import (
	"strings"

	"github.com/codeindex-go/indexer/export"
	"github.com/codeindex-go/indexer/internal/files/secrets"
)

// maskFile masks the secrets in the file's text and in the names of its symbols,
// and returns the fragments that changed. Their vectors are left as they are.
func maskFile(f *export.File, path string) (changed []int) {
	original := string(f.Text)
	mask := secrets.Fragments(path, original)
	text := make([]byte, 0, len(f.Text))
	var hiddenNames []string // each followed by the marker, for a Replacer
	symbols, done := f.Symbols, 0
	for row := range f.Fragments {
		fragment := &f.Fragments[row]
		before := original[fragment.StartByte:fragment.EndByte]
		after, found := mask(fragment.StartByte, fragment.EndByte)
		if found {
			changed = append(changed, row)
		}
		// A heading or a key can have a secret in its name.
		for ; len(symbols) > 0 && symbols[0].StartLine <= fragment.EndLine; symbols = symbols[1:] {
			if name := symbols[0].Name; found && !strings.Contains(after, name) && (strings.Contains(before, name) || len(name) > 16) {
				hiddenNames = append(hiddenNames, name, secrets.Marker)
			}
		}
		// Only the length of what lies between fragments is published.
		text = append(text, original[min(done, fragment.StartByte):fragment.StartByte]...)
		done, fragment.StartByte = fragment.EndByte, len(text)
		text = append(text, after...)
		fragment.EndByte = len(text)
	}
	f.Text = append(text, original[done:]...)
	if hiddenNames != nil {
		renameSymbols(f, strings.NewReplacer(hiddenNames...))
	}
	return changed
}

func renameSymbols(f *export.File, names *strings.Replacer) {
	for i := range f.Symbols {
		symbol := &f.Symbols[i]
		symbol.Name, symbol.Parent = names.Replace(symbol.Name), names.Replace(symbol.Parent)
	}
	for i := range f.Fragments {
		f.Fragments[i].Symbol = names.Replace(f.Fragments[i].Symbol)
	}
}
