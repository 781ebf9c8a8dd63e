package train

import (
	"math"
	"slices"

	"github.com/codeindex-go/indexer/bench/internal/model/vec"
)

// negligible is the probability below which a negative adds nothing to the
// gradient. Most are, which makes the backward pass sparse.
const negligible = 3e-4

// A batchSide holds the descriptions or the texts of a batch.
type batchSide struct {
	tokens []int32 // the distinct ones
	slots  []int32 // by token: 1 + its place in tokens, or 0
	rows   []float32
	uses   [][]vec.Term // by place in tokens: the vectors that it is part of

	vectors, gradients []float32
	factors            []float32    // that normalized the vectors
	pulls              [][]vec.Term // by vector: its gradient, in the other side's vectors
}

type scratch struct {
	ids              []int32
	masked           []bool
	logits, gradient []float32
	texts            vec.Matrix
}

// step learns from one batch, and returns its summed loss.
func (t *trainer) step(batch []*example) float64 {
	t.forward(querySide, batch)
	t.forward(textSide, batch)
	t.compare()
	loss := t.softmax(batch)
	t.backward(querySide)
	t.backward(textSide)
	return loss
}

// forward computes one side's unit vectors. It copies the rows that it needs
// side by side, where they stay in the CPU's cache.
func (t *trainer) forward(side int, batch []*example) {
	s, dim := &t.sides[side], t.dimension
	s.slots = vec.Resize(s.slots, t.size())
	s.uses = vec.Resize(s.uses, t.size())
	s.tokens, s.rows = s.tokens[:0], s.rows[:0]
	s.vectors, s.factors, s.pulls = vec.Resize(s.vectors, len(batch)*dim), vec.Resize(s.factors, len(batch)), vec.Resize(s.pulls, len(batch))
	for i, e := range batch {
		terms := t.pool(t.Model, side, t.tokensOf(side, e))
		for j, term := range terms {
			id := int32(term.Offset)
			if s.slots[id] == 0 {
				s.uses[len(s.tokens)] = s.uses[len(s.tokens)][:0]
				s.tokens, s.rows = append(s.tokens, id), slices.Grow(s.rows, dim)[:len(s.rows)+dim]
				s.slots[id] = int32(len(s.tokens))
				t.compose(s.rows[len(s.rows)-dim:], side, id)
			}
			slot, weight := int(s.slots[id]-1), term.Weight*t.weights[side][id]
			terms[j] = vec.Term{Offset: uint32(slot * dim), Weight: weight}
			s.uses[slot] = append(s.uses[slot], vec.Term{Offset: uint32(i * dim), Weight: weight})
		}
		vector := s.vectors[i*dim:][:dim]
		vec.Sum(vector, s.rows, terms)
		s.factors[i], s.pulls[i] = vec.Normalize(vector), s.pulls[i][:0]
	}
}

// tokensOf is valid until the next call.
func (t *trainer) tokensOf(side int, e *example) []int32 {
	if side == querySide {
		t.ids = t.reword(t.ids[:0], e.query)
		return t.ids
	}
	t.ids = t.tokenize(t.ids[:0], e.query)
	n := len(t.ids)
	t.ids, t.masked = t.tokenize(t.ids, e.text), vec.Resize(t.masked, t.size())
	for _, id := range t.ids[:n] {
		t.masked[id] = t.random.Float64() < t.Masking
	}
	text := slices.DeleteFunc(t.ids[n:], func(id int32) bool { return t.masked[id] })
	for _, id := range t.ids[:n] {
		t.masked[id] = false
	}
	return text
}

// compare sets the logits to the cosine of each description with each text.
func (t *trainer) compare() {
	t.texts.Set(t.sides[textSide].vectors, t.dimension)
	t.logits = t.texts.Dots(t.logits, t.sides[querySide].vectors)
}

// softmax returns the cross-entropy of picking each description's text, and sets the pulls.
func (t *trainer) softmax(batch []*example) (loss float64) {
	queries, texts, n, scale := &t.sides[querySide], &t.sides[textSide], len(batch), float32(t.Scale)
	for i, e := range batch {
		row := t.logits[i*t.texts.Width:][:n]
		var total float32
		for j, other := range batch {
			if j != i && (other.place == e.place || other.wording == e.wording) {
				row[j] = 0
				continue
			}
			row[j] = vec.Exp(row[j] * scale)
			total += row[j]
		}
		loss -= math.Log(float64(row[i] / total))
		var others float32
		pull := func(j int, weight float32) {
			weight *= scale / total
			queries.pulls[i] = append(queries.pulls[i], vec.Term{Offset: uint32(j * t.dimension), Weight: weight})
			texts.pulls[j] = append(texts.pulls[j], vec.Term{Offset: uint32(i * t.dimension), Weight: weight})
		}
		for j, share := range row {
			if share > negligible*total && j != i {
				pull(j, share)
				others += share
			}
		}
		pull(i, -others)
	}
	return loss
}

// backward moves one side's rows and weights by Adagrad, with one sum of squares for each row.
func (t *trainer) backward(side int) {
	s, dim := &t.sides[side], t.dimension
	s.gradients, t.gradient = vec.Resize(s.gradients, len(s.vectors)), vec.Resize(t.gradient, dim)
	for i, pulls := range s.pulls {
		gradient, vector := s.gradients[i*dim:][:dim], s.vectors[i*dim:][:dim]
		for j := range pulls {
			pulls[j].Weight *= s.factors[i]
		}
		vec.Sum(gradient, t.sides[1-side].vectors, pulls)
		vec.Add(gradient, vector, -vec.Dot(gradient, vector)) // Normalizing undoes any move along the vector.
	}
	for slot, id := range s.tokens {
		s.slots[id] = 0
		vec.Sum(t.gradient, s.gradients, s.uses[slot])
		squared := vec.Dot(t.gradient, t.gradient)
		for _, part := range t.parts[side][id] {
			t.rowSquares[part] += squared
			vec.Add(t.parameter(part), t.gradient, -float32(t.RowRate/math.Sqrt(float64(t.rowSquares[part]))))
		}
		// A weight is learnt by its logarithm, so it stays positive.
		slope := vec.Dot(t.gradient, s.rows[slot*dim:])
		t.weightSquare[side][id] += slope * slope
		t.weights[side][id] *= float32(math.Exp(-t.WeightRate * float64(slope) / math.Sqrt(float64(t.weightSquare[side][id]))))
	}
}
