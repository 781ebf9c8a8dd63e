package harness

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/codeindex-go/indexer/chunker"
	"github.com/codeindex-go/indexer/internal/files/text"
	"github.com/codeindex-go/indexer/internal/files/walk"
	"github.com/codeindex-go/indexer/retrieve"
)

// Marker returns a word that no corpus and no earlier edit has. All have one length.
func Marker() string {
	const consonants = "bcdfghjkmnpqrtvz" // a word that stemming leaves alone
	word := make([]byte, 14)
	rand.Read(word)
	for i := range word {
		word[i] = consonants[word[i]%16]
	}
	return string(word)
}

// Comment returns a line that holds words as a comment of the language.
func Comment(language, words string) string {
	switch language {
	case "c", "css":
		return "/* " + words + " */\n"
	case "python", "ruby", "bash", "elixir", "yaml", "toml", "make":
		return "# " + words + "\n"
	case "lua", "sql", "elm", "haskell":
		return "-- " + words + "\n"
	}
	return "// " + words + "\n"
}

// Edit returns src with a comment of words inside one function, chosen by turn, or else at its end.
func Edit(file File, src []byte, turn int, words string) []byte {
	cutter := chunker.New()
	defer cutter.Close()
	functions := slices.DeleteFunc(cutter.Chunk(file.Language, src).Fragments, func(f chunker.Fragment) bool {
		return f.Kind != "function" && f.Kind != "method" || f.EndLine-f.StartLine < 2
	})
	if len(functions) == 0 {
		return slices.Concat(src, []byte("\n"+Comment(file.Language, words)))
	}
	lastLine := bytes.LastIndexByte(src[:functions[turn%len(functions)].EndByte], '\n') + 1
	return slices.Concat(src[:lastLine], []byte(Comment(file.Language, words)), src[lastLine:])
}

// Editable returns a seeded sample of at most n files to edit: code if there is any, and none near the size limit.
func (b *Bench) Editable(files []File, n int) ([]File, error) {
	files = slices.DeleteFunc(slices.Clone(files), func(f File) bool {
		return f.Size == 0 || f.Size > 900<<10 || walk.IsRuleFile(f.Path) || text.IsNotebook(f.Path)
	})
	if code := slices.DeleteFunc(slices.Clone(files), func(f File) bool { return Grammars[f.Language] == nil }); len(code) > 0 {
		files = code
	}
	if len(files) == 0 {
		return nil, errors.New("the corpus has no file to edit; choose a directory with source code")
	}
	return Sample(files, n, b.Seed), nil
}

// Save replaces the file at path by a rename, as editors do. Another hard link to it keeps the old text.
func (b *Bench) Save(path string, data []byte) error {
	temp := b.Temp(Marker())
	if err := os.WriteFile(temp, data, 0o644); err != nil {
		return err
	}
	return os.Rename(temp, path)
}

// Change edits one function of a file in root, and returns the word that it added and when the save began.
func (b *Bench) Change(root string, file File) (marker string, began time.Time, err error) {
	src, err := file.Text(root)
	if err != nil {
		return "", began, err
	}
	marker = Marker()
	src = Edit(file, src, len(src), marker)
	return marker, time.Now(), b.Save(file.In(root), src)
}

// Holds reports whether a result has a fragment of path with the marker.
func Holds(result retrieve.Result, path, marker string) bool {
	return slices.ContainsFunc(result.Fragments, func(f retrieve.Fragment) bool {
		return f.Path == path && strings.Contains(f.Content, marker)
	})
}

// Find searches until the marker is found in path. Only a search that warns may miss it.
// The search is lexical, so that a miss cannot be blamed on ranking.
func Find(ctx context.Context, searcher retrieve.Searcher, path, marker string) error {
	return Until(ctx, time.Millisecond, func() (bool, error) {
		result, err := searcher.Search(ctx, retrieve.Query{Text: marker, Mode: retrieve.Lexical})
		found := Holds(result, path, marker)
		if err == nil && !found && len(result.Warnings) == 0 {
			err = fmt.Errorf("a search missed the word %s, just saved in %s, and gave no warning", marker, path)
		}
		return found, err
	})
}

// SavesFound changes each file in turn, and times it from the save until wait has returned and a search has found it.
func (b *Bench) SavesFound(ctx context.Context, searcher retrieve.Searcher, root string, files []File, wait func() error) (Times, error) {
	return Repeat(len(files), time.Minute, func(i int) (time.Duration, error) {
		marker, began, err := b.Change(root, files[i])
		if err == nil && wait != nil {
			err = wait()
		}
		if err == nil {
			err = Find(ctx, searcher, files[i].Path, marker)
		}
		took := time.Since(began)
		return took, errors.Join(err, Sleep(ctx, 20*time.Millisecond))
	})
}
