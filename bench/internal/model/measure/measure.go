// Package measure scores a model's vectors without the ranker: alone, and added to plain BM25.
package measure

import (
	"context"
	"fmt"
	"math"

	"github.com/codeindex-go/indexer/bench/internal/model/vec"
	"github.com/codeindex-go/indexer/embed"
	"github.com/codeindex-go/indexer/internal/search/terms"
)

// lexicalShare is BM25's part in a fused score. Its standard scores have the longer tail.
const lexicalShare = 0.3

// nameShare is what the vector of a name adds to that.
const nameShare = 0.3

// A Score is the shares of queries with a right text first and in the top 10,
// and the mean reciprocal rank.
type Score struct{ First, Top10, MRR float64 }

func (s Score) String() string { return fmt.Sprintf("%.3f %.3f %.3f", s.First, s.Top10, s.MRR) }

// A Result holds the scores of one model on one set.
type Result struct {
	Vectors, Words, Fused Score
	// Rescued is the score of vectors on the queries that BM25 misses in its top 10.
	Rescued Score
	// Named adds the vector of each text's symbol and file name to Fused, as a ranker can.
	Named Score
}

// Run measures a model.
func (s Set) Run(ctx context.Context, model embed.Embedder) (Result, error) {
	var r Result
	share, missed := 1/float64(s.Len()), 0.0
	for _, t := range s.tasks {
		vectors, err := model.Documents(ctx, t.texts)
		if err != nil {
			return r, err
		}
		names, err := model.Documents(ctx, t.names)
		if err != nil {
			return r, err
		}
		for i := range vectors {
			vectors[i], names[i] = pad(vectors[i]), pad(names[i])
		}
		scores, nameScores := make([]float32, len(vectors)), make([]float32, len(vectors))
		for _, q := range t.queries {
			vector, err := model.Query(ctx, q.text)
			if err != nil {
				return r, err
			}
			vector = pad(vector)
			for i := range scores {
				scores[i], nameScores[i] = vec.Dot(vector, vectors[i]), vec.Dot(vector, names[i])
			}
			standardize(scores)
			r.Vectors.add(scores, q.answers, share)
			found := r.Words.Top10
			if r.Words.add(q.lexical, q.answers, share); r.Words.Top10 == found {
				r.Rescued.add(scores, q.answers, 1)
				missed++
			}
			for i, lexical := range q.lexical {
				scores[i] += lexicalShare * (lexical - scores[i])
			}
			r.Fused.add(scores, q.answers, share)
			standardize(nameScores)
			for i := range scores {
				scores[i] += nameShare * nameScores[i]
			}
			r.Named.add(scores, q.answers, share)
		}
	}
	missed = max(missed, 1)
	r.Rescued = Score{r.Rescued.First / missed, r.Rescued.Top10 / missed, r.Rescued.MRR / missed}
	return r, nil
}

func pad(vector []float32) []float32 {
	return append(vector[:len(vector):len(vector)], make([]float32, -len(vector)&(vec.Lanes-1))...)
}

// add counts one query. A wrong text that ties with the answer goes before it.
func (s *Score) add(scores []float32, answers []int, share float64) {
	if len(answers) == 0 {
		return
	}
	best, rank := scores[answers[0]], 1
	for _, i := range answers {
		best = max(best, scores[i])
	}
	for _, score := range scores {
		if score >= best {
			rank++
		}
	}
	for _, i := range answers {
		if scores[i] == best {
			rank--
		}
	}
	if rank == 1 {
		s.First += share
	}
	if rank <= 10 {
		s.Top10 += share
	}
	s.MRR += share / float64(rank)
}

func standardize(scores []float32) {
	var sum, squares float64
	for _, x := range scores {
		sum, squares = sum+float64(x), squares+float64(x)*float64(x)
	}
	mean := sum / float64(len(scores))
	factor := 1 / math.Sqrt(max(squares/float64(len(scores))-mean*mean, 1e-12))
	for i, x := range scores {
		scores[i] = float32((float64(x) - mean) * factor)
	}
}

// scoreWords gives each query its BM25 scores, with the index's terms and the usual constants.
func (s Set) scoreWords() {
	const k1, b = 1.2, 0.75
	for _, t := range s.tasks {
		counts, lengths, mean := map[terms.Term]map[int]float64{}, make([]float64, len(t.texts)), 0.0
		for _, q := range t.queries {
			for _, term := range terms.Append(nil, []byte(q.text)) {
				counts[term] = map[int]float64{}
			}
		}
		for i, text := range t.texts {
			for _, term := range terms.Append(nil, []byte(text)) {
				if inTexts := counts[term]; inTexts != nil {
					inTexts[i]++
				}
				lengths[i]++
			}
			mean += lengths[i] / float64(len(lengths))
		}
		for n, q := range t.queries {
			scores := make([]float32, len(t.texts))
			for _, term := range terms.Append(nil, []byte(q.text)) {
				rarity := math.Log((float64(len(t.texts)) + 1) / (float64(len(counts[term])) + 0.5))
				for i, count := range counts[term] {
					scores[i] += float32(rarity * count / (count + k1*(1-b+b*lengths[i]/mean)))
				}
			}
			standardize(scores)
			t.queries[n].lexical = scores
		}
	}
}
