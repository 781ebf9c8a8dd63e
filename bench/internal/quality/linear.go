package quality

import (
	"math"
	"slices"
	"strings"

	"github.com/codeindex-go/indexer/rerank"
	"github.com/codeindex-go/indexer/rerank/learned"
)

// example is a query with its loaded candidates, and which of them answer it.
type example struct {
	Query      rerank.Query
	Candidates []rerank.Candidate
	Weight     float64
	// Answer names the answer that a candidate is part of, such as its file, and
	// says whether it is a right one. An answer scores as its best candidate.
	Answer func(*rerank.Candidate) (name string, right bool)
}

// lesson is an example reduced to its signals.
type lesson struct {
	column  string
	group   string // the columns that share most of their weights
	weight  float64
	rows    [][]float32
	answers []int // by row
	right   []bool
}

// lesson computes the example's signals at a stage. It is nil if no candidate is right.
func (e example) lesson(stage learned.Stage) *lesson {
	l := &lesson{weight: e.Weight}
	l.column, l.rows = learned.Features(e.Query, e.Candidates, stage)
	l.group = l.column[:strings.LastIndexByte(l.column, ' ')]
	numbers := map[string]int{}
	for i := range e.Candidates {
		name, right := e.Answer(&e.Candidates[i])
		if _, known := numbers[name]; !known {
			numbers[name], l.right = len(l.right), append(l.right, right)
		}
		l.answers = append(l.answers, numbers[name])
	}
	if !slices.Contains(l.right, true) {
		return nil
	}
	return l
}

// Training settings. Each kind of query has the shared weights plus its own, which are held nearer to zero.
const (
	epochs       = 60
	learningRate = 0.15
	sharedDecay  = 0.5 // against the sum of the lessons' weights
	ownDecay     = 5.0
)

// parameters is a vector of weights, with the state of its Adam optimiser.
type parameters struct {
	value, gradient, mean, variance []float64
	decay                           float64
}

var families = learned.Families() // by signal

func newParameters(decay float64) *parameters {
	n := len(families)
	return &parameters{make([]float64, n), make([]float64, n), make([]float64, n), make([]float64, n), decay}
}

// fitLinear learns the weights of the lessons' modes and stages, by the softmax loss
// over answers. The signals of the families in without get no weight.
func fitLinear(model *learned.Model, lessons []*lesson, without ...string) {
	shared, own, groups := map[string]*parameters{}, map[string]*parameters{}, map[string]string{}
	for _, l := range lessons {
		if own[l.column] == nil {
			own[l.column], groups[l.column] = newParameters(ownDecay), l.group
			shared[l.group] = newParameters(sharedDecay)
		}
	}
	weights := map[string][]float32{}
	combine := func() {
		for column, p := range own {
			weights[column] = make([]float32, len(families))
			model.Set(column, weights[column])
			for s := range families {
				if !slices.Contains(without, families[s]) {
					weights[column][s] = float32(shared[groups[column]].value[s] + p.value[s])
				}
			}
		}
	}
	var scratch gradientScratch
	for epoch := 1; epoch <= epochs; epoch++ {
		combine()
		for _, l := range lessons {
			l.addGradient(weights[l.column], own[l.column].gradient, &scratch)
		}
		for column, p := range own {
			for s, g := range p.gradient {
				shared[groups[column]].gradient[s] += g
			}
			p.step(epoch)
		}
		for _, p := range shared {
			p.step(epoch)
		}
	}
	combine()
}

func (p *parameters) step(epoch int) {
	const beta1, beta2 = 0.9, 0.99
	rate := learningRate * min(1, 2*float64(epochs-epoch+1)/float64(epochs))
	for s := range families {
		g := p.gradient[s] + p.decay*p.value[s]
		p.mean[s], p.variance[s] = beta1*p.mean[s]+(1-beta1)*g, beta2*p.variance[s]+(1-beta2)*g*g
		mean, variance := p.mean[s]/(1-math.Pow(beta1, float64(epoch))), p.variance[s]/(1-math.Pow(beta2, float64(epoch)))
		p.value[s] -= rate * mean / (math.Sqrt(variance) + 1e-8)
		p.gradient[s] = 0
	}
}

type gradientScratch struct {
	scores []float64
	best   []int
}

func (l *lesson) addGradient(weights []float32, gradient []float64, scratch *gradientScratch) {
	scores, best := scratch.scores[:0], scratch.best[:0]
	for i := range l.rows {
		var score float32
		for s, value := range l.rows[i] {
			score += weights[s] * value
		}
		if answer := l.answers[i]; answer == len(scores) {
			scores, best = append(scores, float64(score)), append(best, i)
		} else if float64(score) > scores[answer] {
			scores[answer], best[answer] = float64(score), i
		}
	}
	scratch.scores, scratch.best = scores, best
	top, wrong, rights := slices.Max(scores), 0.0, 0.0
	for answer := range scores {
		if scores[answer] = math.Exp(scores[answer] - top); l.right[answer] {
			rights++
		} else {
			wrong += scores[answer]
		}
	}
	// Each right answer competes with the wrong ones alone.
	perWrong := 0.0
	for answer, odds := range scores {
		if l.right[answer] {
			perWrong += 1 / (odds + wrong)
		}
	}
	for answer, odds := range scores {
		pull := odds * perWrong
		if l.right[answer] {
			pull = -wrong / (odds + wrong)
		}
		if pull *= l.weight / rights; math.Abs(pull) > 1e-5 {
			for s, value := range l.rows[best[answer]] {
				gradient[s] += pull * float64(value)
			}
		}
	}
}
