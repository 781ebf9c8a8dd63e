package quality

import (
	"context"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/codeindex-go/indexer/rerank/learned"
)

// lessonWeight makes the pairs that repositories supply count less than labelled queries.
var lessonWeight = map[string]float64{"doc": 0.2, "literal": 0.1}

// fit trains both stages of a mode, the second on the shortlists of the first.
func fit(model *learned.Model, recordings []*recording, without ...string) {
	for _, stage := range []learned.Stage{learned.Unread, learned.Read} {
		var lessons []*lesson
		for _, r := range recordings {
			e := example{Query: r.Query, Candidates: r.candidates, Weight: 1, Answer: r.answer}
			if weight, ok := lessonWeight[r.category]; ok {
				e.Weight = weight
			}
			if stage == learned.Read {
				e.Candidates = r.shortlist(model)
			}
			if l := e.lesson(stage); l != nil {
				lessons = append(lessons, l)
			}
		}
		fitLinear(model, lessons, without...)
	}
}

const folds = 4

// crossValidate ranks each repository's queries by a model that was trained without that repository.
func crossValidate(ctx context.Context, recordings []*recording, without ...string) (answers, error) {
	foldOf, counts := map[string]int{}, map[bool]int{}
	for _, r := range recordings {
		if _, dealt := foldOf[r.corpus.name]; !dealt {
			foldOf[r.corpus.name] = counts[r.files] % folds
			counts[r.files]++
		}
	}
	var mu sync.Mutex
	found := answers{}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for fold := range folds {
		group.Go(func() error {
			heldOut := func(r *recording) bool { return foldOf[r.corpus.name] == fold }
			model := &learned.Model{}
			fit(model, slices.DeleteFunc(slices.Clone(recordings), heldOut), without...)
			for _, r := range recordings {
				if !heldOut(r) {
					continue
				}
				fragments, err := r.replay(ctx, model)
				if err != nil {
					return err
				}
				mu.Lock()
				found[r.labelled] = fragments
				mu.Unlock()
			}
			return nil
		})
	}
	return found, group.Wait()
}
