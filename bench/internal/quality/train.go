package quality

import (
	"context"

	"github.com/codeindex-go/indexer/rerank"
	"github.com/codeindex-go/indexer/rerank/learned"
)

// suiteWeight is what a query counts in training, if not 1. Those that repositories supply count less than labelled ones.
var suiteWeight = map[string]float64{docSuite: 0.1, literalSuite: 0.25, historySuite: 0.2}

// The epochs of each stage. The first has ten times the rows, and need only be roughly right.
var epochs = map[learned.Stage]int{learned.Unread: 4, learned.Read: 20}

func (r *recording) lesson(column learned.Column, rows [][]float32, candidates []rerank.Candidate) *lesson {
	column.Files = r.files
	l := newLesson(column, rows, candidates, r.answer)
	if l == nil || r.testOnly || r.files && r.suite == docSuite {
		return nil
	}
	if weight, ok := suiteWeight[r.suite]; ok {
		l.weight = weight
	}
	l.anyOne = r.suite != sembleSuite && r.suite != issueSuite
	return l
}

// prepareUnread computes the lessons of the first stage.
func prepareUnread(recordings []*recording) {
	var column learned.Column
	var rows [][]float32
	for i, r := range recordings {
		if i == 0 || r.found != recordings[i-1].found {
			column, rows = learned.Features(r.against(), r.found.Candidates, learned.Unread)
		}
		r.lessons = map[learned.Stage]*lesson{learned.Unread: r.lesson(column, rows, r.found.Candidates)}
	}
}

// prepareRead has a model choose the shortlist, and computes the lesson of the second stage.
func (r *recording) prepareRead(model *learned.Model) {
	r.short, _ = model.Shortlist(r.against(), r.found.Candidates)
	column, rows := learned.Features(r.against(), r.short, learned.Read)
	r.lessons[learned.Read] = r.lesson(column, rows, r.short)
}

func lessonsOf(recordings []*recording, stage learned.Stage) (lessons []*lesson) {
	for _, r := range recordings {
		if l := r.lessons[stage]; l != nil {
			lessons = append(lessons, l)
		}
	}
	return lessons
}

// fit trains one stage of a mode.
func fit(model *learned.Model, recordings []*recording, stage learned.Stage, without ...string) {
	for column, weights := range fitLinear(lessonsOf(recordings, stage), epochs[stage], without...) {
		model.Set(column, weights)
	}
}

const folds = 4

// eachFold calls do with the recordings of some repositories, and those of all others. Each suite's repositories are dealt in turn.
func eachFold(recordings []*recording, do func(heldOut, others []*recording)) {
	foldOf, dealt := map[string]int{}, map[string]int{}
	for _, r := range recordings {
		if _, known := foldOf[r.corpus.origin]; !known {
			foldOf[r.corpus.origin] = dealt[r.suite] % folds
			dealt[r.suite]++
		}
	}
	for fold := range folds {
		var heldOut, others []*recording
		for _, r := range recordings {
			if foldOf[r.corpus.origin] == fold {
				heldOut = append(heldOut, r)
			} else {
				others = append(others, r)
			}
		}
		do(heldOut, others)
	}
}

// shortlistHeldOut has each query's shortlist chosen by a model that was trained without its repository.
func shortlistHeldOut(recordings []*recording, without ...string) {
	eachFold(recordings, func(heldOut, others []*recording) {
		model := &learned.Model{}
		fit(model, others, learned.Unread, without...)
		for _, r := range heldOut {
			r.prepareRead(model)
		}
	})
}

// rankHeldOut has each shortlist ordered likewise.
func rankHeldOut(ctx context.Context, recordings []*recording, wanted func(*recording) bool, without ...string) (found answers, err error) {
	found = answers{}
	eachFold(recordings, func(heldOut, others []*recording) {
		model := &learned.Model{}
		fit(model, others, learned.Read, without...)
		for _, r := range heldOut {
			if err == nil && wanted(r) {
				found[r.labelled], err = r.replay(ctx, model)
			}
		}
	})
	return found, err
}

// crossValidate ranks each repository's queries by a model that was trained without that repository.
func crossValidate(ctx context.Context, recordings []*recording, without ...string) (answers, error) {
	prepareUnread(recordings)
	shortlistHeldOut(recordings, without...)
	return rankHeldOut(ctx, recordings, func(*recording) bool { return true }, without...)
}
