package ranking

import (
	"math"
	"slices"

	"github.com/codeindex-go/indexer/internal/search/query"
	"github.com/codeindex-go/indexer/rerank"
)

// Example is a query with its loaded candidates, and which of them answer it.
type Example struct {
	Query      rerank.Query
	Candidates []rerank.Candidate
	Weight     float64
	// Answer names the answer that a candidate is part of, such as its file, and
	// says whether it is a right one. An answer scores as its best candidate.
	Answer func(*rerank.Candidate) (name string, right bool)
}

// Lesson is an example reduced to its signals.
type Lesson struct {
	column  string
	group   string // the columns that share most of their weights
	weight  float64
	rows    []values
	answers []int // by row
	right   []bool
}

// Lesson computes the example's signals at a stage. It is nil if no candidate is right.
func (e Example) Lesson(stage Stage) *Lesson {
	r := newReader(e.Query, e.Candidates, stage)
	l := &Lesson{column: key(e.Query.Mode, stage, r.query.Kind), group: key(e.Query.Mode, stage, query.Prose), weight: e.Weight}
	l.rows = make([]values, len(e.Candidates))
	numbers := map[string]int{}
	for i := range e.Candidates {
		r.read(i, &l.rows[i])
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
	value, gradient, mean, variance [signalCount]float64
	decay                           float64
}

// Fit learns the weights of the lessons' modes and stages, by the softmax loss
// over answers. The signals of the families in without get no weight.
func (m *Model) Fit(lessons []*Lesson, without ...string) {
	shared, own, groups := map[string]*parameters{}, map[string]*parameters{}, map[string]string{}
	for _, l := range lessons {
		if own[l.column] == nil {
			own[l.column], groups[l.column] = &parameters{decay: ownDecay}, l.group
			shared[l.group] = &parameters{decay: sharedDecay}
		}
	}
	if m.weights == nil {
		m.weights = map[string]*[signalCount]float32{}
	}
	combine := func() {
		for column, p := range own {
			m.weights[column] = new([signalCount]float32)
			for s := range signalCount {
				if !slices.Contains(without, signals[s].family) {
					m.weights[column][s] = float32(shared[groups[column]].value[s] + p.value[s])
				}
			}
		}
	}
	var scratch gradientScratch
	for epoch := 1; epoch <= epochs; epoch++ {
		combine()
		for _, l := range lessons {
			l.addGradient(m.weights[l.column], &own[l.column].gradient, &scratch)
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
	for s := range signalCount {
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

func (l *Lesson) addGradient(weights *[signalCount]float32, gradient *[signalCount]float64, scratch *gradientScratch) {
	scores, best := scratch.scores[:0], scratch.best[:0]
	for i := range l.rows {
		var score float32
		for s, value := range &l.rows[i] {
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
			for s, value := range &l.rows[best[answer]] {
				gradient[s] += pull * float64(value)
			}
		}
	}
}
