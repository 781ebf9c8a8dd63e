// Package mine finds pairs of a description and the code that it describes in a
// git repository. It reads git objects as text, and runs nothing of them.
package mine

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/codeindex-go/indexer/chunker"
	"github.com/codeindex-go/indexer/internal/files/text"
	"github.com/codeindex-go/indexer/internal/search/filekind"
)

// Version changes whenever the same repository would give other pairs.
const Version = 1

// Kind says where a pair comes from.
type Kind string

// The kinds of pairs. A description is always cut out of its text.
const (
	Doc       Kind = "doc"       // a doc comment, and its definition
	Comment   Kind = "comment"   // a comment inside a fragment, and the fragment
	Name      Kind = "name"      // a function's name, and its body
	Message   Kind = "message"   // an error or help text, and the fragment that holds it
	Test      Kind = "test"      // a test's name, and its body
	Prose     Kind = "prose"     // a sentence of the manual, and the rest of its section
	Commit    Kind = "commit"    // a commit's subject, and the lines that it changed
	Reason    Kind = "reason"    // the first sentence of a commit's body, and the same
	Changelog Kind = "changelog" // the line that a commit added to a changelog, and the same
	Survivor  Kind = "survivor"  // a commit's subject, and the fragment where its lines are today
)

// Kinds lists every kind.
var Kinds = []Kind{Doc, Comment, Name, Message, Test, Prose, Commit, Reason, Changelog, Survivor}

// A Pair is a description, and the text that a search for it should find.
type Pair struct {
	Kind              Kind
	Query, Text, Path string
	Symbol            string
	Line              int // where the text starts in its version of the file
}

// A Fragment is a piece of a source file, as the index would cut it.
type Fragment struct {
	Path, Symbol, Text string
	StartLine, EndLine int
}

// Limits on one repository's share.
const (
	maxPairsOfKind = 8000
	maxFiles       = 3000
)

// Pairs returns a repository's pairs, by kind and then by path. No two of a kind
// have the same description.
func Pairs(ctx context.Context, gitDir, revision string) ([]Pair, error) {
	var pairs []Pair
	var source []Fragment
	err := eachFragment(ctx, gitDir, revision, maxFiles, []fileClass{sourceFile, testFile, proseFile}, func(class fileClass, f Fragment, kind string) {
		switch class {
		case sourceFile:
			source = append(source, f)
			pairs = appendSourcePairs(pairs, f, kind)
		case testFile:
			pairs = appendTestPair(pairs, f, kind)
		default:
			pairs = appendProsePairs(pairs, f)
		}
	})
	if err != nil {
		return nil, err
	}
	history, err := historyPairs(ctx, gitDir, revision, source)
	return selectPairs(append(pairs, history...)), err
}

// Fragments returns the fragments of all source files but tests and examples.
func Fragments(ctx context.Context, gitDir, revision string) ([]Fragment, error) {
	var all []Fragment
	err := eachFragment(ctx, gitDir, revision, 1<<30, []fileClass{sourceFile}, func(_ fileClass, f Fragment, _ string) { all = append(all, f) })
	return all, err
}

// selectPairs drops repeated descriptions, and keeps a sample of each kind.
func selectPairs(pairs []Pair) []Pair {
	var kept []Pair
	for _, kind := range Kinds {
		byHash := map[uint64]Pair{}
		var hashes []uint64
		for _, p := range pairs {
			if p.Kind != kind {
				continue
			}
			hash := xxh3.HashString(strings.ToLower(p.Query))
			if _, seen := byHash[hash]; !seen {
				byHash[hash], hashes = p, append(hashes, hash)
			}
		}
		slices.Sort(hashes)
		first := len(kept)
		for _, hash := range hashes[:min(len(hashes), maxPairsOfKind)] {
			kept = append(kept, byHash[hash])
		}
		slices.SortStableFunc(kept[first:], func(a, b Pair) int { return cmp.Or(cmp.Compare(a.Path, b.Path), a.Line-b.Line) })
	}
	return kept
}

type fileClass int

const (
	otherFile fileClass = iota
	sourceFile
	testFile
	proseFile
	changelogFile
)

var (
	programming = strings.Fields("bash c cpp csharp dart elixir erlang go groovy haskell java javascript kotlin lua objc " +
		"perl php powershell python ruby rust scala svelte swift tsx typescript vue zig")
	// foreignFolders hold other projects' code, besides those that the ranker knows.
	foreignFolders = strings.Fields("node_modules third-party 3rd-party externals pods typeshed bower_components contrib tempfork")
	changelogNames = strings.Fields("changelog changes history news release-notes release_notes releasenotes changelog.d newsfragments")
)

func classify(file string) fileClass {
	roles, language := filekind.Of(file), chunker.Detect(file, nil)
	parts := strings.Split(strings.ToLower(strings.TrimSuffix(file, path.Ext(file))), "/")
	isIn := func(names []string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return slices.Contains(names, part) })
	}
	switch isCode := slices.Contains(programming, language); {
	case roles&(filekind.Foreign|filekind.Generated) != 0 || isIn(foreignFolders):
		return otherFile
	case isCode && roles&filekind.Test != 0:
		return testFile
	case isCode && roles == 0:
		return sourceFile
	case !isCode && isIn(changelogNames):
		return changelogFile
	case (language == "markdown" || language == "rst") && roles&filekind.Test == 0:
		return proseFile
	}
	return otherFile
}

// eachFragment cuts up to limit files of each of the classes.
func eachFragment(ctx context.Context, gitDir, revision string, limit int, classes []fileClass, use func(class fileClass, f Fragment, kind string)) error {
	listing, err := git(ctx, gitDir, "", "ls-tree", "-r", "-z", revision)
	if err != nil {
		return err
	}
	type file struct{ id, path string }
	byClass := map[fileClass][]file{}
	for entry := range strings.SplitSeq(listing, "\x00") {
		if meta, name, _ := strings.Cut(entry, "\t"); strings.HasPrefix(meta, "100") { // no links or submodules
			class := classify(name)
			byClass[class] = append(byClass[class], file{strings.Fields(meta)[2], name})
		}
	}
	cutter := chunker.New()
	defer cutter.Close()
	for _, class := range classes {
		files, share := byClass[class], limit
		if class != sourceFile {
			share /= 6 // These have many pairs to a file.
		}
		slices.SortStableFunc(files, func(a, b file) int { return cmp.Compare(a.id, b.id) })
		var ids []string
		for _, f := range files[:min(len(files), share)] {
			ids = append(ids, f.id)
		}
		err := readBlobs(ctx, gitDir, ids, func(i int, raw []byte) {
			name := files[i].path
			src, skip := text.Source(name, raw, maxFileSize)
			if skip != "" {
				return
			}
			whole := string(src)
			for _, f := range cutter.Chunk(chunker.Detect(name, src), src).Fragments {
				use(class, Fragment{name, f.Symbol, whole[f.StartByte:f.EndByte], f.StartLine, f.EndLine}, f.Kind)
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}
