package chunker

import "github.com/codeindex-go/indexer/internal/search/language"

// Languages returns every name that [Detect] can return, sorted.
func Languages() []string { return language.Names() }

// Lookup returns the language that a name, a common alias or an extension
// stands for, in any case: "C++", "py" and ".rs" are all understood.
func Lookup(name string) (string, bool) { return language.Lookup(name) }

// Detect returns a file's language, or "text". It goes by the file's name, its
// extension, then its #! line; the content also tells C++ headers from C ones.
// src may be nil.
func Detect(path string, src []byte) string { return language.Detect(path, src) }
