package train

import (
	"context"
	"math"

	"github.com/codeindex-go/indexer/bench/internal/model/vec"
	"github.com/codeindex-go/indexer/embed"
)

// The two sides of a pair.
const querySide, textSide = 0, 1

// A Model is a static model in float32.
type Model struct {
	vocabulary
	Options
	dimension int
	rows      [2][]float32 // by side; both may be the same
	weights   [2][]float32
}

// A pooler turns tokens into the terms of a sum.
type pooler struct {
	counts []float32
	terms  []vec.Term
}

// pool returns each distinct token, in Offset, with its count's weight. The
// result is valid until the next call.
func (p *pooler) pool(m *Model, side int, ids []int32) []vec.Term {
	if p.counts == nil {
		p.counts = make([]float32, m.size())
	}
	p.terms = p.terms[:0]
	count := func(id int32, amount float32) {
		if p.counts[id] == 0 {
			p.terms = append(p.terms, vec.Term{Offset: uint32(id)})
		}
		p.counts[id] += amount
	}
	for i, id := range ids {
		amount := float32(1)
		if side == textSide && i < m.LeadTokens {
			amount += float32(m.LeadWeight) * float32(m.LeadTokens-i) / float32(m.LeadTokens)
		}
		count(id, amount)
		if i > 0 && len(m.phrases) > 0 && (side == querySide || m.TextPhrases) {
			if phrase, ok := m.phrase[[2]int32{ids[i-1], id}]; ok {
				count(phrase, amount)
			}
		}
	}
	for i, t := range p.terms {
		weight := p.counts[t.Offset]
		if m.SquareRoot {
			weight = float32(math.Sqrt(float64(weight)))
		}
		p.terms[i].Weight, p.counts[t.Offset] = weight, 0
	}
	return p.terms
}

// Info identifies the model.
func (m *Model) Info() embed.Info { return embed.Info{Name: "trained", Dimension: m.dimension} }

// Documents embeds texts as package embed will, but for the rounding and the
// letters outside ASCII.
func (m *Model) Documents(_ context.Context, texts []string) ([][]float32, error) {
	return m.embed(textSide, texts), nil
}

// Query is like [Model.Documents] for a query.
func (m *Model) Query(_ context.Context, text string) ([]float32, error) {
	return m.embed(querySide, []string{text})[0], nil
}

func (m *Model) embed(side int, texts []string) [][]float32 {
	var p pooler
	var ids []int32
	vectors, spellings := make([][]float32, len(texts)), map[string][]int32{}
	for i, text := range texts {
		ids = ids[:0]
		eachWord(text, func(word []byte) {
			spelling, known := spellings[string(word)]
			if !known {
				spelling = m.spell(string(word))
				spellings[string(word)] = spelling
			}
			ids = append(ids, spelling...)
		})
		terms := p.pool(m, side, ids)
		for j, t := range terms {
			terms[j] = vec.Term{Offset: t.Offset * uint32(m.dimension), Weight: t.Weight * m.weights[side][t.Offset]}
		}
		vectors[i] = make([]float32, m.dimension)
		vec.Sum(vectors[i], m.rows[side], terms)
		vec.Normalize(vectors[i])
	}
	return vectors
}

func (m *Model) row(side int, id int32) []float32 {
	return m.rows[side][int(id)*m.dimension:][:m.dimension]
}
