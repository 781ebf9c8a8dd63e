package quality

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/codeindex-go/indexer/internal/search/query"
	"github.com/codeindex-go/indexer/rerank/learned"
)

// A column's weights are the sum of those that all share, those of its kind of query, and
// those of asking for files or not. The last two are held nearer to zero.
const (
	batches      = 40 // in an epoch
	learningRate = 0.08
	sharedDecay  = 2.0 // against the sum of the lessons' weights
	kindDecay    = 4.0
	filesDecay   = 8.0
)

var families = learned.Families() // by signal

// parameters is a vector of weights, with the state of its Adam optimiser.
type parameters struct {
	value, gradient, mean, variance []float64
	decay                           float64
}

func newParameters(decay float64) *parameters {
	n := len(families)
	return &parameters{make([]float64, n), make([]float64, n), make([]float64, n), make([]float64, n), decay}
}

// fitLinear learns the weights of one mode and stage, by the softmax loss
// over answers. The signals of the families in without get no weight.
func fitLinear(lessons []*lesson, epochs int, without ...string) map[learned.Column][]float32 {
	if len(lessons) == 0 {
		return nil
	}
	all := []*parameters{newParameters(sharedDecay), newParameters(filesDecay), newParameters(filesDecay)}
	parts, weights := map[learned.Column][]*parameters{}, map[learned.Column][]float32{}
	for _, kind := range []query.Kind{query.Prose, query.Identifier, query.Report} {
		all = append(all, newParameters(kindDecay))
		for i, files := range []bool{false, true} {
			column := lessons[0].column
			column.Kind, column.Files = kind, files
			parts[column], weights[column] = []*parameters{all[0], all[1+i], all[len(all)-1]}, make([]float32, len(families))
		}
	}
	var loss softmax
	var scores []float32
	sum := make([]float64, len(families))
	order, random, step := slices.Clone(lessons), rand.New(rand.NewPCG(1, 1)), 0
	for range epochs {
		random.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
		for batch := range batches {
			for _, l := range order[batch*len(order)/batches : (batch+1)*len(order)/batches] {
				clear(sum)
				scores = l.appendScores(scores[:0], weights[l.column])
				loss.gradient(l, scores, func(row int, slope float64) {
					for s, value := range l.rows[row] {
						sum[s] += slope * float64(value)
					}
				})
				for _, p := range parts[l.column] {
					for s, g := range sum {
						p.gradient[s] += g
					}
				}
			}
			step++
			for _, p := range all {
				p.step(step, learningRate*(1-float64(step-1)/float64(epochs*batches)))
			}
			for column, own := range parts {
				for s, family := range families {
					if !slices.Contains(without, family) {
						weights[column][s] = float32(own[0].value[s] + own[1].value[s] + own[2].value[s])
					}
				}
			}
		}
	}
	return weights
}

func (p *parameters) step(count int, rate float64) {
	const beta1, beta2 = 0.9, 0.99
	unbias1, unbias2 := 1-math.Pow(beta1, float64(count)), 1-math.Pow(beta2, float64(count))
	for s := range families {
		g := p.gradient[s] + p.decay*p.value[s]/batches
		p.mean[s], p.variance[s] = beta1*p.mean[s]+(1-beta1)*g, beta2*p.variance[s]+(1-beta2)*g*g
		p.value[s] -= rate * p.mean[s] / unbias1 / (math.Sqrt(p.variance[s]/unbias2) + 1e-6)
		p.gradient[s] = 0
	}
}
