// Package train fits a static model to pairs, so that each description is nearer
// to its own text than to the others of its batch.
//
// It runs on one core, and the same input gives the same bytes on the same kind of CPU.
package train

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/codeindex-go/indexer/bench/internal/model/mine"
	"github.com/codeindex-go/indexer/bench/internal/model/vec"
	"github.com/codeindex-go/indexer/internal/search/terms"
)

// Options are the choices of a training run.
type Options struct {
	Seed    uint64
	Share   float64     // of the pairs that are used
	Without []mine.Kind // kinds that are not
	Epochs  int
	// Rehearsal is the share of an epoch that is spent first, only to learn
	// how the teacher's vectors are best brought down to Dimension.
	Rehearsal  float64
	Dimension  int
	InputTable bool // start from the teacher's token table, and not from its outputs
	Batch      int
	// Neighbours is how many pairs from one place in a file go into a batch
	// together, to be each other's hard negatives.
	Neighbours int
	Scale      float64 // of the cosines: the inverse of the temperature
	// The rates are Adagrad's. Damping is its first sum of squares, which keeps
	// a rare token from being fitted to a few pairs.
	RowRate, WeightRate, Damping float64
	// Masking is the chance that a description's token is taken out of its text,
	// so that related words must do the work.
	Masking float64
	// Rewording is the chance that a description's word, if the glossary has it, is said in
	// everyday words. Asking is the chance that a description opens as a question does.
	Rewording, Asking float64
	// Naming is the chance that a batch is followed by one with only the symbols and file names of its texts.
	Naming float64

	Words, Phrases int // added to the base's vocabulary
	TextPhrases    bool
	SharedStems    bool // the forms of a word learn together
	QueryWeights   bool // queries weigh tokens in their own way
	QueryRows      bool // and have their own table
	SquareRoot     bool // of a token's count
	// The first of a text's LeadTokens counts 1+LeadWeight times, and the
	// following less and less. That is where a definition has its name.
	LeadTokens int
	LeadWeight float64
}

// Defaults returns the options of the built-in model.
func Defaults() Options {
	return Options{
		Seed: 1, Dimension: 256, Share: 1, Epochs: 1, Batch: 512, Neighbours: 4, Scale: 16,
		Rehearsal: 0.15, RowRate: 0.1, WeightRate: 0.1, Damping: 1,
		Masking: 0.15, Rewording: 0.3, Asking: 0.3, Naming: 0.3,
		Words: 16000, SharedStems: true, QueryWeights: true, SquareRoot: true, LeadTokens: 24, LeadWeight: 3,
	}
}

// Train returns a model of the corpus. It reports the mean loss of each epoch.
func Train(ctx context.Context, base *Base, c *Corpus, o Options, report func(pairs int, loss float64)) (*Model, error) {
	t := newTrainer(base, c, o)
	features, err := base.features(ctx, t.tokens, o.InputTable)
	if err != nil {
		return nil, err
	}
	width := base.transformer.Width
	t.dimension = min(o.Dimension, width)
	axes, err := principalAxes(features, width, t.dimension)
	if err != nil {
		return nil, err
	}
	groups := t.sample(c)
	if o.Rehearsal > 0 {
		t.start(c, project(features, axes))
		batches := t.batches(groups)
		if err := t.learn(ctx, batches[:int(math.Ceil(o.Rehearsal*float64(len(batches))))], report); err != nil {
			return nil, err
		}
		trained, trust := t.progress()
		if axes, err = fitAxes(features, trained, trust); err != nil {
			return nil, err
		}
	}
	t.start(c, project(features, axes))
	for range o.Epochs {
		if err := t.learn(ctx, t.batches(groups), report); err != nil {
			return nil, err
		}
	}
	return t.finish(), nil
}

func (t *trainer) learn(ctx context.Context, batches [][]*example, report func(pairs int, loss float64)) error {
	var loss float64
	var pairs int
	for _, batch := range batches {
		if err := ctx.Err(); err != nil {
			return err
		}
		loss, pairs = loss+t.step(batch), pairs+len(batch)
		if t.random.Float64() < t.Naming {
			if named := namesOf(batch); len(named) > 1 {
				t.step(named)
			}
		}
	}
	report(pairs, loss/float64(max(pairs, 1)))
	return nil
}

// progress returns each token's row at unit length, and from 0 to 1 how much training has seen of it.
func (t *trainer) progress() (rows, seen []float32) {
	rows, seen = t.finish().rows[textSide][:len(t.tokens)*t.dimension], make([]float32, len(t.tokens))
	for id := range seen {
		vec.Normalize(t.row(textSide, int32(id)))
		seen[id] = 1 - float32(math.Sqrt(t.Damping/float64(t.rowSquares[id])))
	}
	return rows, seen
}

type trainer struct {
	*Model
	random    *rand.Rand
	spellings [][]int32 // by word of the corpus
	// A token's vector on a side is its weight times the sum of some parameter rows.
	parts        [2][][]int32
	parameters   []float32
	rowSquares   []float32 // Adagrad's sums
	weightSquare [2][]float32

	rewording
	pooler
	sides [2]batchSide
	scratch
}

func newTrainer(base *Base, c *Corpus, o Options) *trainer {
	t := &trainer{Model: &Model{Options: o}, random: rand.New(rand.NewPCG(o.Seed, 0))}
	t.add(unknownToken)
	for _, token := range base.words() {
		t.add(token)
	}
	t.addWords(c, o.Words)
	t.spellings = make([][]int32, len(c.words))
	for i, w := range c.words {
		t.spellings[i] = t.spell(w.text)
	}
	t.rewording = newRewording(c, t.Model)
	t.addPhrases(c, t.spellings, t.everyday, o.Phrases)
	return t
}

// start forgets all that was learnt, and gives the tokens their first rows.
func (t *trainer) start(c *Corpus, first []float32) {
	rows := t.assignParts()
	t.parameters = make([]float32, rows*t.dimension)
	copy(t.parameters, first)
	t.rowSquares = slices.Repeat([]float32{float32(t.Damping)}, rows)
	weights, squares := t.rarities(c), slices.Repeat([]float32{float32(t.Damping)}, t.size())
	t.weights, t.weightSquare = [2][]float32{weights, weights}, [2][]float32{squares, squares}
	if t.QueryWeights {
		t.weights[querySide], t.weightSquare[querySide] = slices.Clone(weights), slices.Clone(squares)
	}
}

func (t *trainer) parameter(row int32) []float32 {
	return t.parameters[int(row)*t.dimension:][:t.dimension]
}

// assignParts returns the number of parameter rows. The first are the tokens' own.
func (t *trainer) assignParts() int {
	t.parts = [2][][]int32{}
	rows, stems := int32(t.size()), map[string]int32{}
	for id := range int32(t.size()) {
		parts := []int32{id}
		if t.SharedStems && int(id) < len(t.tokens) && !strings.HasPrefix(t.tokens[id], piecePrefix) {
			stem := terms.Stem(t.tokens[id])
			if stems[stem] == 0 {
				stems[stem] = rows
				rows++
			}
			parts = append(parts, stems[stem])
		}
		t.parts[textSide] = append(t.parts[textSide], parts)
		if t.QueryRows {
			parts = append(slices.Clone(parts), rows)
			rows++
		}
		t.parts[querySide] = append(t.parts[querySide], parts)
	}
	return int(rows)
}

// rarities returns the first weights: inverse frequencies in a sample of the texts.
func (t *trainer) rarities(c *Corpus) []float32 {
	const (
		rarest      = 1e-3 // Rarer tokens are no more telling.
		pieceWeight = 0.6  // A word should not outweigh others by its length.
	)
	texts, counts := 1.0, make([]float64, t.size())
	for _, group := range c.groups {
		for i := 0; i < len(group); i += 16 {
			for _, term := range t.pool(t.Model, textSide, t.tokenize(nil, group[i].text)) {
				counts[term.Offset]++
			}
			texts++
		}
	}
	weights := make([]float32, t.size())
	for id := 1; id < len(weights); id++ { // The unknown token has none.
		weights[id] = float32(math.Log(1+1/(counts[id]/texts+rarest)) / math.Log(1/rarest))
		if id >= len(t.tokens) || strings.HasPrefix(t.tokens[id], piecePrefix) {
			weights[id] *= pieceWeight
		}
	}
	return weights
}

func (t *trainer) tokenize(ids []int32, words []uint32) []int32 {
	for _, word := range words {
		ids = append(ids, t.spellings[word]...)
	}
	return ids
}

// sample returns the pairs to train on. A smaller share has fewer repositories,
// not thinner ones, so that its batches are as hard.
func (t *trainer) sample(c *Corpus) [][]*example {
	var groups [][]*example
	order := rand.New(rand.NewPCG(0, 0)).Perm(c.repositories)
	for g, group := range c.groups {
		var kept []*example
		for i := range group {
			if float64(order[g/4]) < t.Share*float64(c.repositories) && !slices.Contains(t.Without, group[i].kind) {
				kept = append(kept, &group[i])
			}
		}
		groups = append(groups, kept)
	}
	return groups
}

// batches deals one epoch. Each batch comes from one group.
func (t *trainer) batches(groups [][]*example) [][]*example {
	var batches [][]*example
	for _, group := range groups {
		if len(group) < 2 {
			continue
		}
		runs := slices.Collect(slices.Chunk(group, t.Neighbours))
		t.random.Shuffle(len(runs), func(i, j int) { runs[i], runs[j] = runs[j], runs[i] })
		count := (len(group) + t.Batch - 1) / t.Batch
		batches = slices.AppendSeq(batches, slices.Chunk(slices.Concat(runs...), (len(group)+count-1)/count))
	}
	t.random.Shuffle(len(batches), func(i, j int) { batches[i], batches[j] = batches[j], batches[i] })
	return batches
}

// compose writes the sum of a token's parameter rows to dst.
func (t *trainer) compose(dst []float32, side int, id int32) {
	parts := t.parts[side][id]
	copy(dst, t.parameter(parts[0]))
	for _, part := range parts[1:] {
		vec.Add(dst, t.parameter(part), 1)
	}
}

func (t *trainer) finish() *Model {
	for side := range t.rows {
		t.rows[side] = make([]float32, t.size()*t.dimension)
		for id := range int32(t.size()) {
			t.compose(t.row(side, id), side, id)
		}
	}
	return t.Model
}
