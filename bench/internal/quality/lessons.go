package quality

import (
	"math"
	"slices"

	"github.com/codeindex-go/indexer/rerank"
	"github.com/codeindex-go/indexer/rerank/learned"
)

// lesson is a query reduced to its candidates' signals, and which of them answer it.
// An answer, such as a function or a file, scores as its best candidate.
type lesson struct {
	column  learned.Column
	weight  float64
	rows    [][]float32
	answers []int  // by row
	right   []bool // by answer
	anyOne  bool   // one right answer is as good as all
}

// newLesson groups candidates by the answer that each is part of. It is nil if none is right.
func newLesson(column learned.Column, rows [][]float32, candidates []rerank.Candidate, answer func(*rerank.Candidate) (name any, right bool)) *lesson {
	l := &lesson{column: column, weight: 1, rows: rows, answers: make([]int, len(rows))}
	numbers := make(map[any]int, len(rows))
	for i := range candidates {
		name, right := answer(&candidates[i])
		if _, known := numbers[name]; !known {
			numbers[name], l.right = len(l.right), append(l.right, right)
		}
		l.answers[i] = numbers[name]
	}
	if !slices.Contains(l.right, true) {
		return nil
	}
	return l
}

// leastSlope is the slope below which a row does not matter.
const leastSlope = 2e-5

// softmax computes the gradient of a lesson's loss. Keep one for each goroutine.
type softmax struct {
	odds []float64
	best []int
}

// gradient calls pull for each row whose score matters, with the slope of the loss.
func (s *softmax) gradient(l *lesson, scores []float32, pull func(row int, slope float64)) {
	odds, best := s.odds[:0], s.best[:0]
	for i, score := range scores {
		if answer := l.answers[i]; answer == len(odds) {
			odds, best = append(odds, float64(score)), append(best, i)
		} else if float64(score) > odds[answer] {
			odds[answer], best[answer] = float64(score), i
		}
	}
	s.odds, s.best = odds, best
	top, wrong, right, rights := slices.Max(odds), 0.0, 0.0, 0.0
	for answer := range odds {
		if odds[answer] = math.Exp(max(odds[answer]-top, -50)); l.right[answer] {
			right, rights = right+odds[answer], rights+1
		} else {
			wrong += odds[answer]
		}
	}
	// Unless any one will do, each right answer competes with the wrong ones alone.
	perWrong := 1 / (right + wrong)
	if !l.anyOne {
		perWrong = 0
		for answer, o := range odds {
			if l.right[answer] {
				perWrong += 1 / (o + wrong) / rights
			}
		}
	}
	for answer, o := range odds {
		slope := o * perWrong
		if l.right[answer] && l.anyOne {
			slope -= o / right
		} else if l.right[answer] {
			slope = -wrong / (o + wrong) / rights
		}
		if math.Abs(slope) > leastSlope {
			pull(best[answer], l.weight*slope)
		}
	}
}

func dot(a, b []float32) float32 {
	var s0, s1, s2, s3 float32
	for b = b[:len(a)]; len(a) >= 4 && len(b) >= 4; a, b = a[4:], b[4:] {
		s0, s1, s2, s3 = s0+a[0]*b[0], s1+a[1]*b[1], s2+a[2]*b[2], s3+a[3]*b[3]
	}
	for i := range a {
		s0 += a[i] * b[i]
	}
	return s0 + s1 + s2 + s3
}

func (l *lesson) appendScores(scores, weights []float32) []float32 {
	for _, row := range l.rows {
		scores = append(scores, dot(weights, row))
	}
	return scores
}
