package retrieve

import (
	"context"
	"sort"

	"github.com/codeindex-go/indexer/internal/format/ngram"
	"github.com/codeindex-go/indexer/internal/search/change"
	"github.com/codeindex-go/indexer/internal/search/installed"
	"github.com/codeindex-go/indexer/internal/search/resolve"
	"github.com/codeindex-go/indexer/rerank"
)

// Corpus is one version of some repositories, as one query sees them. The local
// index and the cluster each provide one, and every verb is written over it.
// Programs use [Verbs]; this interface grows with the verbs.
type Corpus interface {
	// Sources returns a source for each group of repositories that share a model.
	Sources(ctx context.Context, query Query) ([]Source, error)
	// Holders returns the files that pass the query's filters and may hold the
	// bare name, or with defined only those that may define it, as a component's
	// file does by its name. Source code comes first.
	Holders(ctx context.Context, query Query, name string, defined bool) ([]File, error)
	// Locate returns the file at a path or the files below it, which must all be of one repository.
	Locate(ctx context.Context, path string) (Listing, error)
	// Usage tells how widely each name is used in the repository of some files.
	// With rough, it may give any number that grows with the use, and must be quick.
	Usage(ctx context.Context, among []File, names []string, rough bool) ([]Usage, error)
	// Code returns the repositories whose files can be parsed, so that names can be resolved. A cluster has none.
	Code(ctx context.Context, query Query) ([]Code, error)
	// Sift returns the files that pass the query's filters and may meet a need, by repository and path, and what it cannot search.
	// If most is above 0 and it cannot narrow them to so few, it returns none.
	Sift(ctx context.Context, query Query, need ngram.Need, most int) ([]File, []Unsearched, error)
	// Texts calls use with the text of each file, which is valid only meanwhile. The calls may run at once.
	// It leaves out, with a warning, a file that is no longer what was indexed.
	Texts(ctx context.Context, files []File, use func(i int, text []byte)) error
	// Load is that of [Source]. It takes the candidates of any source or file of the corpus.
	Load(ctx context.Context, candidates []rerank.Candidate) (loaded []rerank.Candidate, warnings []string, err error)
	// WhyNone explains an answer with no results. It is empty if the query alone is the cause.
	WhyNone(ctx context.Context, query Query) (string, error)
}

// File is a file of a [Corpus]. Its fragments are numbered from 0.
type File interface {
	// Span describes the fragments from first up to end as one candidate, without its text.
	// Loading an empty span only checks that the file is unchanged.
	Span(first, end int) rerank.Candidate
	// Len returns the number of fragments.
	Len() int
	// Symbols returns the file's symbols in source order.
	Symbols() []Symbol
	// Holding returns the fragments that may hold the name which found the file, and those that define it.
	Holding() (holding, defining []int)
}

// Code is a repository of a [Corpus], as the resolver reads it.
type Code interface {
	resolve.Repo
	// Name returns the repository as results name it.
	Name() string
	// File returns nil for a path that is not indexed.
	File(path string) File
	// Dependencies returns a new finder for what the repository imports.
	Dependencies(ctx context.Context) *installed.Finder
	// Changes returns the files that differ, by git, in the range of [ImpactQuery.Rev]. Excluded files are not among them.
	Changes(ctx context.Context, revisions string) (files []change.File, warnings []string, err error)
	// Excluded returns the reason for each path that a rule leaves out, whether or not a file is there.
	Excluded(paths []string) (map[string]string, error)
	// Outline returns the symbols of another version of a file.
	Outline(ctx context.Context, path string, src []byte) ([]Symbol, error)
	// Subdirectory returns the path from the top of the git repository to the root, or ".".
	Subdirectory() string
}

// Listing is what lies at a path of a [Corpus].
type Listing struct {
	Repo   string
	Files  []File
	Single bool // the path is a file's
	Unseen int  // symbols of files that are too many to be listed
}

// Usage is how widely a name is used, in files.
type Usage struct {
	Users     float64
	Namesakes float64 // those that define it too, other than the files asked about
}

// Reader lends a [Corpus] of the query's Repos, under its Buffers. It may call
// use again if the files changed meanwhile, or if use found nothing and a second
// look may. It returns what the user should know of the corpus.
type Reader func(ctx context.Context, query Query, use func(context.Context, Corpus) (found bool, err error)) (warnings []string, err error)

// fragmentAt returns the first fragment that ends at or after a line, or else Len.
func fragmentAt(file File, line int) int {
	return sort.Search(file.Len(), func(i int) bool { return file.Span(i, i+1).EndLine >= line })
}

// fragmentAfter returns the first fragment that starts after a line, or else Len.
func fragmentAfter(file File, line int) int {
	return sort.Search(file.Len(), func(i int) bool { return file.Span(i, i+1).StartLine > line })
}

// linesOf returns the last line that is in a fragment.
func linesOf(file File) int {
	if file.Len() == 0 {
		return 0
	}
	return file.Span(file.Len()-1, file.Len()).EndLine
}

func pathOf(file File) string { return file.Span(0, 0).Path }

// explainNone returns the corpus's reason for an empty answer, or else the verb's own.
func explainNone(ctx context.Context, corpus Corpus, query Query, otherwise string) (string, error) {
	why, err := corpus.WhyNone(ctx, query)
	if why == "" {
		why = otherwise
	}
	return why, err
}
