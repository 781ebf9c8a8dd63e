package retrieve

import (
	"context"
	"fmt"

	"github.com/codeindex-go/indexer/rerank"
	"github.com/codeindex-go/indexer/rerank/learned"
)

// Source is where candidates, their text and term statistics come from.
type Source interface {
	// Candidates returns the fragments that pass the query's filters and may
	// answer it: several times its Limit, in any order, with evidence and no text.
	Candidates(ctx context.Context, query Query) (Retrieved, error)
	// Load fills in Content. It leaves out, with a warning, a candidate whose
	// text is no longer what was indexed.
	Load(ctx context.Context, candidates []rerank.Candidate) (loaded []rerank.Candidate, warnings []string, err error)
}

// Retrieved is a search between two stages.
type Retrieved struct {
	Candidates []rerank.Candidate
	Model      string
	Warnings   []string
	Total      int  // see [Result]
	Guess      bool // no candidate is likely to be the answer

	// These become the [rerank.Query]. Mode is the one really used, such as Lexical where there are no vectors.
	Mode   Mode
	Rarity map[string]float32
	Embed  func(word string) []float32
}

func (r Retrieved) against(query Query) rerank.Query {
	return rerank.Query{Text: query.Text, Mode: r.Mode, Rarity: r.Rarity, Embed: r.Embed, Explain: query.Explain}
}

// Search searches the query's Repos, or all, as one corpus, so that scores compare.
func (v Verbs) Search(ctx context.Context, query Query) (Result, error) {
	return run(ctx, v, "search", query.withDefaults(), func(ctx context.Context, corpus Corpus, query Query) (Result, bool, error) {
		if isOperator(query.Text) {
			if result, exact, err := definitions(ctx, corpus, query); exact || err != nil {
				return result, exact, err
			}
		}
		ranked, err := acrossModels(ctx, corpus, query, func(source Source) (Retrieved, error) {
			return retrieveAndRank(ctx, source, v.reranker, query)
		})
		return Fragments(query, ranked), len(ranked.Candidates) > 0 && !ranked.Guess, err
	})
}

// Search runs the three stages. A nil reranker is the built-in one.
func Search(ctx context.Context, source Source, reranker rerank.Reranker, query Query) (Result, error) {
	ranked, err := retrieveAndRank(ctx, source, reranker, query)
	if err != nil {
		return Result{}, err
	}
	return Fragments(query, ranked), nil
}

func retrieveAndRank(ctx context.Context, source Source, reranker rerank.Reranker, query Query) (Retrieved, error) {
	found, err := shortlist(ctx, source, query)
	if err != nil {
		return Retrieved{}, err
	}
	if reranker != nil { // the built-in one sends nothing anywhere, so only its winners need masking
		maskAll(found.Candidates)
	}
	return Rank(ctx, reranker, query, found)
}

// Retrieve finds candidates, and loads and verifies the most promising. Their secrets are masked.
func Retrieve(ctx context.Context, source Source, query Query) (Retrieved, error) {
	found, err := shortlist(ctx, source, query)
	maskAll(found.Candidates)
	return found, err
}

func shortlist(ctx context.Context, source Source, query Query) (Retrieved, error) {
	if err := query.Validate(); err != nil {
		return Retrieved{}, err
	}
	query = query.withDefaults()
	found, err := source.Candidates(ctx, query)
	if err != nil {
		return Retrieved{}, err
	}
	if found.Mode == "" {
		found.Mode = query.Mode
	}
	creditComponents(query.Text, found)
	loaded, warnings, err := source.Load(ctx, learned.Builtin().Shortlist(found.against(query), found.Candidates, query.Limit, query.Files))
	if err != nil {
		return Retrieved{}, err
	}
	found.Candidates, found.Warnings = loaded, append(found.Warnings, warnings...)
	return found, nil
}

type fileKey struct{ repo, path string }

func fileOf(c *rerank.Candidate) fileKey { return fileKey{c.Repo, c.Path} }

// guesses is how many results a query gets that nothing seems to answer.
const guesses = 3

// Rank orders loaded candidates, and keeps only a few if none seems to answer
// the query. A nil reranker is the built-in one.
func Rank(ctx context.Context, reranker rerank.Reranker, query Query, found Retrieved) (Retrieved, error) {
	builtin := reranker == nil
	if builtin {
		reranker = learned.Builtin()
	}
	against := found.against(query)
	against.Warn = func(warning string) { found.Warnings = append(found.Warnings, warning) }
	ranked, err := reranker.Rerank(ctx, against, found.Candidates)
	if err != nil {
		return Retrieved{}, fmt.Errorf("rerank: %w", err)
	}
	if found.Candidates = ranked; builtin && raiseComponent(query.Text, ranked) {
		return found, nil
	}
	if len(ranked) > guesses && found.Rarity != nil && !learned.Answered(against, ranked) {
		found.Candidates, found.Guess = ranked[:guesses], true
		found.Warnings = append(found.Warnings, "no code holds much of this query, so these few results are guesses; try other words, or the semantic mode")
	}
	return found, nil
}
