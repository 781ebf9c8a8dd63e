// Package rerank orders the candidates of a search.
//
// A candidate is plain data: where a fragment lies, its text, and the evidence
// that retrieval gathered for it. The sub-package learned turns those into
// signals and weighs them, and remote adds a cross-encoder's opinion; any other
// [Reranker] can take their place.
package rerank

import "context"

// Reranker orders candidates.
type Reranker interface {
	// Rerank returns the candidates worth showing, best first, with Score set.
	// It may reorder its argument.
	Rerank(ctx context.Context, query Query, candidates []Candidate) ([]Candidate, error)
}

// Mode says which evidence a search uses.
type Mode string

// The modes. The zero Mode is Hybrid.
const (
	Hybrid   Mode = "hybrid"   // all of it
	Lexical  Mode = "lexical"  // terms, symbols and paths
	Semantic Mode = "semantic" // vectors
	Outline  Mode = "outline"  // symbols and paths
)

// Query is what candidates are ranked against.
type Query struct {
	Text string
	Mode Mode
	// Rarity is the inverse document frequency of the query's words, by their
	// lower-case form. Without it all words count alike.
	Rarity map[string]float32
	// Files says that each file will be shown once, by its best candidate.
	Files bool
	// Embed, if set, cheaply returns the unit vector of one word, or nil.
	Embed func(word string) []float32
	// Explain asks for each candidate's Signals.
	Explain bool
	// Warn, if set, is told of trouble that a reranker works around, before Rerank returns.
	Warn func(string)
}

// Candidate is a fragment that may answer a query.
type Candidate struct {
	Repo, Path, Language string
	Symbol, Kind         string // the enclosing symbol, and its kind
	StartLine, EndLine   int
	Position             int    // among the file's fragments, from 0
	Content              string // empty until it is loaded
	Commit               string // in a cluster, the one that holds the file as it was published
	Evidence             Evidence

	// Function is the first line of the function, if the fragment is one of its several parts.
	Function int
	// Adjoins says that only line breaks lie between such a part and the fragment before it.
	Adjoins bool
	// Behind is 0 in the shortlist. A long result needs more candidates, and this is their order, from 1.
	// A reranker that leaves them behind the shortlist gives the same first results for any limit.
	Behind int

	Score   float64
	Signals []Signal

	// Ref belongs to the source of the candidate, which needs it to load the text.
	Ref any
}

// Signal is one signal's share of a score.
type Signal struct {
	Name  string  `json:"name"`
	Share float64 `json:"share"`
}

// Evidence is what retrieval knows of a fragment without its text. A source
// leaves at zero what it does not have. "Share" is of the query's words, each
// weighted by its rarity, from 0 to 1.
type Evidence struct {
	Match // of the fragment itself
	// File is the same for its file, taken as one document. Its Similarity is
	// the mean over the fragments.
	File Match
	// Best holds the highest value of each field among the file's fragments.
	Best Match
	// Whole is that of the whole function, for one of its parts. It has no Similarity.
	Whole Match

	Fragments int // in the file
	Lines     int // in that whole function
}

// Match says how well some text fits a query.
type Match struct {
	BM25       float32
	Similarity float32 // cosine of the vectors
	Words      float32 // share in the text
	Symbols    float32 // share in the names of symbols
	Defines    float32 // rarity of the names that the query writes like code, and that are defined here
	Spells     float32 // the same for names that its plain words spell
	Title      float32 // the part of BM25 that comes from a report's first line
	Compounds  float32 // the part of BM25 that comes from whole identifiers
	Local      float32 // BM25 with each term weighed by its rarity in the file too
	Rarest     float32 // rarity of the rarest word or identifier that matches
}

// Highest returns the higher value of each field.
func (m Match) Highest(other Match) Match {
	return Match{
		BM25: max(m.BM25, other.BM25), Similarity: max(m.Similarity, other.Similarity), Words: max(m.Words, other.Words),
		Symbols: max(m.Symbols, other.Symbols), Defines: max(m.Defines, other.Defines), Spells: max(m.Spells, other.Spells),
		Title: max(m.Title, other.Title), Compounds: max(m.Compounds, other.Compounds), Rarest: max(m.Rarest, other.Rarest),
		Local: max(m.Local, other.Local),
	}
}
